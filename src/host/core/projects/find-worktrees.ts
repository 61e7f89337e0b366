import type { FoundRecord } from '../../../worktree/store/find.ts';
import { isStrangersBranch, unusedPort } from './create-worktree.ts';
import type { Project } from './project.ts';
import type { SavedWorktree } from './saved-project.ts';
import { Worktree } from './worktree.ts';
import { worktreesFolder } from './worktrees-folder.ts';

/** What the jobs that search a repository's store need to know. */
export const searchIn = (project: Project) => ({
  root: project.root,
  folder: worktreesFolder(project),
  branchPrefix: project.host.config.worktrees.branch_prefix,
});

/**
 * The record may be a stranger's, so the worktree opens with a shell, and a sandbox commits only on canopy's branch.
 */
export function fromRecord({ host, worktrees }: Project, record: FoundRecord): SavedWorktree {
  const { key, name, path, branch, base, external, sandboxed } = record;
  const sandbox = sandboxed && { sandbox: true, sandboxBranch: host.config.worktrees.branch_prefix + name };
  // The time is the key of a worktree's checkpoints, so no two may share one.
  const createdAt = key ? Number(key) : Math.max(Date.now(), ...worktrees.map((each) => each.createdAt + 1));
  const program = { agent: null, command: [], ...sandbox };
  const stranger =
    [branch ?? '', base].some(isStrangersBranch) && ({ stranger: true, pendingSetup: 'touched' } as const);
  return { name, path, branch, base, external, ...stranger, createdAt, program, port: unusedPort(host) };
}

/** Finds the worktrees of a project that has no saved state. `known` says that there are signs of canopy here. */
export async function findWorktrees(project: Project, known: boolean): Promise<void> {
  const { worktrees } = project;
  const listed = worktrees.map(({ path }) => path);
  for (const record of await project.gitAtOnce('findWorktrees', { ...searchIn(project), known, listed })) {
    const isListed = worktrees.some(({ name, createdAt }) => name === record.name || `${createdAt}` === record.key);
    if (!isListed) worktrees.push(new Worktree(project, fromRecord(project, record)));
  }
}
