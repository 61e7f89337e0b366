import { objectId } from '../git/objects.ts';
import { fromRaw } from '../git/raw-path.ts';
import { Git, type InProject, type InWorktree } from '../git/runner.ts';
import { openToLook } from '../open.ts';

/** The paths that differ between two trees. A rename touches both of its names. */
export async function touchedPaths(request: InProject & { from: string; to: string }): Promise<string[]> {
  const git = await openToLook({ ...request, path: request.root });
  const trees = [objectId(request.from), objectId(request.to)];
  return (await git.records(['diff-tree', '-r', '-z', '--name-only', '--no-renames', ...trees, '--'])).map(fromRaw);
}

export const headTree = async (where: InWorktree): Promise<string> =>
  (await Git.open(where)).text(['rev-parse', 'HEAD^{tree}']);
