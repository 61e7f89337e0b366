// A file that a sparse checkout leaves out is not on disk, and only its mark in the index tells it from a deleted one.
import type { Git } from '../git/runner.ts';
import { pathsBetween } from '../git/trees.ts';

const isSparse = async (git: Git): Promise<boolean> =>
  (await git.textOrNull(['config', '--type=bool', 'core.sparseCheckout'])) === 'true';

/** Raw paths that are left out, of a worktree whose files are `tree`. */
export async function sparsePaths(git: Git, tree: string): Promise<Set<string>> {
  if (!(await isSparse(git))) return new Set();
  const edited = new Set(await pathsBetween(git, 'HEAD', tree));
  const skipped = (await git.records(['ls-files', '-z', '-t'])).filter((record) => record.startsWith('S '));
  return new Set(skipped.map((record) => record.slice(2)).filter((path) => !edited.has(path)));
}

/** Marks what has just come into the index, and is one of the worktree's `files` though it was not written. */
export async function markLeftOut(git: Git, files: string): Promise<void> {
  if (!(await isSparse(git))) return;
  const [absent, edited] = await Promise.all([
    git.records(['ls-files', '-z', '--deleted']),
    pathsBetween(git, 'HEAD', files).then((paths) => new Set(paths)),
  ]);
  await git.records(
    ['update-index', '--skip-worktree', '-z', '--stdin'],
    absent.filter((path) => !edited.has(path)),
  );
}
