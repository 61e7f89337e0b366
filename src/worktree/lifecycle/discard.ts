import { rmdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { NewWorktree } from '../../protocol/git-facts.ts';
import { currentBranch, objectId } from '../git/objects.ts';
import { Git, type InProject } from '../git/runner.ts';
import { openToLook } from '../open.ts';
import { takeSnapshot } from '../snapshot/snapshot.ts';
import { allWorktrees, changingWorktreeList } from './list.ts';

/** Takes back a `createWorktree`. A worktree in which anything has happened, even an ignored file, is kept. */
export async function discardNewWorktree(made: InProject & NewWorktree): Promise<{ discarded: boolean }> {
  const git = await Git.open({ ...made, path: made.root });
  const listed = (await allWorktrees(git)).slice(1).find(({ path }) => path === made.path);
  const unmoved = listed && !listed.missing && listed.head === made.head;
  if (!unmoved || !(await isUntouched(made))) return { discarded: false };
  await changingWorktreeList(made.root, async () => {
    // Unforced, git would repeat the check with a `git status` that knows nothing of this worktree's own config.
    await git.text(['worktree', 'remove', '--force', made.path]);
    if (made.createdBranch) await deleteBranchAt(git, made.branch, made.head);
    await removeEmptyFolders(dirname(made.path), made.createdDirectory);
  });
  return { discarded: true };
}

async function isUntouched(made: InProject & NewWorktree): Promise<boolean> {
  const git = await openToLook(made);
  const [now, branch, original, staged] = await Promise.all([
    takeSnapshot(git),
    currentBranch(git),
    git.text(['rev-parse', `${objectId(made.head)}^{tree}`]),
    git.text(['diff-index', '--cached', '--name-only', made.head, '--']),
  ]);
  const extras = now.skipped.length + now.ignored.length + now.submodules.length;
  return now.tree === original && extras === 0 && staged === '' && branch === made.branch;
}

/** Fails, deleting nothing, if the branch has moved. */
export const deleteBranchAt = (git: Git, branch: string, commit: string): Promise<string> =>
  git.text(['update-ref', '-d', `refs/heads/${branch}`, commit]);

/** Removes `innermost` and its parents up to `outermost`, as far as they are empty. */
export async function removeEmptyFolders(innermost: string, outermost: string | null): Promise<void> {
  if (outermost === null) return;
  for (let folder = innermost; `${folder}/`.startsWith(`${outermost}/`); folder = dirname(folder)) {
    await rmdir(folder).catch(() => {});
  }
}
