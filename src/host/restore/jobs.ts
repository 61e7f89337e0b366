import { programName } from '../../agents/recognise.ts';
import { treeProcesses } from '../../panes/processes/trees.ts';
import { findWorktrees, keysIn, latestFilesOn, reviewRecords } from '../../worktree/store/find.ts';
import { followWorktrees } from '../../worktree/store/links.ts';
import { FINDERS } from './finders/builtin.ts';
import { type Clues, stateVariables } from './finders/clues.ts';
import { directoryOf, environmentOf } from './finders/process-facts.ts';
import { typedArguments } from './typed-options.ts';

/** The conversation of the built-in agent that runs under `root`. */
async function findConversation({ builtin, root, ...clues }: Omit<Clues, 'pids'> & { builtin: string; root: number }) {
  const tree = await treeProcesses({ root });
  // The agent, with the child that does its work; not another of its kind that it has started as a tool.
  const pids = tree
    .filter(({ argv }) => programName(argv) === builtin)
    .map(({ pid }) => pid)
    .slice(0, 2);
  const [first = root] = pids;
  return FINDERS[builtin]?.({
    ...clues,
    pids: pids.length > 0 ? pids : tree.map(({ pid }) => pid),
    // A shell's start-up files may have moved its state.
    env: { ...clues.env, ...stateVariables(await environmentOf(first)) },
    cwd: (await directoryOf(first)) ?? clues.cwd,
  });
}

/** Where the shell under `root` is. In a sandbox, the root is not the shell. */
async function shellDirectory({ root, shell }: { root: number; shell: string | undefined }) {
  const found = shell ? (await treeProcesses({ root })).find(({ argv }) => argv[0] === shell) : undefined;
  return directoryOf(found?.pid ?? root);
}

export const restoreJobs = {
  findConversation,
  shellDirectory,
  typedArguments,
  findWorktrees,
  followWorktrees,
  keysIn,
  latestFilesOn,
  reviewRecords,
};
