import type { Snapshot } from '../../protocol/git-facts.ts';
import { withMutex } from '../git/mutex.ts';
import { directoriesOf, fromRaw } from '../git/raw-path.ts';
import type { Git, InWorktree } from '../git/runner.ts';
import { filtersLacking } from '../git/trust.ts';
import { openToSave } from '../open.ts';
import { hold } from '../store/keep.ts';
import { withScanFolder } from '../store/scratch.ts';
import { skip } from './caps.ts';
import { withIndexCopy } from './private-index.ts';
import { isRepository, type WorkingTree, workingTree, writeWorkingTree } from './tree.ts';

/** A snapshot that lasts long enough to be given a name. */
export async function snapshot(where: InWorktree): Promise<Snapshot> {
  const git = await openToSave(where);
  const files = await withMutex(git.path, () => takeSnapshot(git));
  await hold(git, [files.tree]);
  return files;
}

/** Listing the ignored files takes a second walk through the checkout, which a caller can do without. */
export function takeSnapshot(worktree: Git, { listsIgnored = true } = {}): Promise<Snapshot> {
  return withIndexCopy(worktree, async (git, _, head) => {
    const { tree, skipped, submodules } = await writeWorkingTree(git);
    const [files, ignored] = await Promise.all([
      git.records(['ls-files', '-z']),
      listsIgnored ? ignoredPaths(git) : [],
    ]);
    // Git says nothing of a `git init` in a directory that already has tracked files.
    const hidden = [...directoriesOf(files)].filter((directory) => isRepository(git, directory));
    return {
      tree,
      head,
      skipped: [...skipped, ...hidden.map((directory) => skip(`${directory}.git/`, 'nested-repository'))],
      ignored: ignored.map(fromRaw),
      submodules,
      withheldFilters: await filtersLacking(git, files),
    };
  });
}

/** Raw paths that match an ignore pattern. A directory that does ends in `/`, and is not looked into. */
async function ignoredPaths(git: Git): Promise<string[]> {
  const options = ['--ignored=matching', '--untracked-files=all', '--ignore-submodules=all', '--no-renames'];
  const records = await git.records(['status', '--porcelain', '-z', ...options]);
  return records.filter((record) => record.startsWith('!! ')).map((record) => record.slice(3));
}

/** One scan of a worktree at a time, however many readers there are besides the sidebar. */
export const scan = (git: Git): Promise<WorkingTree> => withMutex(git.path, () => withScanFolder(git, workingTree));
