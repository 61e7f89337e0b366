import { treeProcesses } from '../../../panes/processes/trees.ts';
import { findConversation } from './finders/find-conversation.ts';
import { directoryOf } from './finders/process-facts.ts';
import { typedArguments } from './typed-options.ts';

/** Returns the directory of the shell under `root`. In a sandbox, the root is not the shell. */
async function shellDirectory({ root, shell }: { root: number; shell: string | undefined }) {
  const found = shell ? (await treeProcesses({ root })).find(({ argv }) => argv[0] === shell) : undefined;
  return directoryOf(found?.pid ?? root);
}

export const restoreJobs = {
  findConversation,
  shellDirectory,
  typedArguments,
};
