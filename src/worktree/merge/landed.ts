import { fromRaw } from '../git/raw-path.ts';
import type { Git } from '../git/runner.ts';
import { mergeBase, pathsBetween, treeOf } from '../git/trees.ts';
import { mergeTrees, requireMergeTree } from './merge-tree.ts';

const MOST_CANDIDATES = 30;

/** Whether the base has this commit's work, by ancestry or by content: now, or at some point since they parted. */
export async function hasLanded(git: Git, work: string, base: string): Promise<boolean> {
  const fork = await mergeBase(git, work, base);
  if (!fork) return false;
  const [path] = await pathsBetween(git, fork, work);
  if (path === undefined) return true;
  // A squash of the work must touch each of its paths, so any one of them finds it.
  const history = await git.text(['rev-list', '--reverse', `${fork}..${base}`, '--', `:(top,literal)${fromRaw(path)}`]);
  if (history === '') return false;
  await requireMergeTree(git, 'Recognising a squash merge');
  for (const commit of new Set([base, ...history.split('\n').slice(0, MOST_CANDIDATES)])) {
    const { tree, conflicts } = await mergeTrees(git, commit, work);
    if (conflicts.length === 0 && tree === (await treeOf(git, commit))) return true;
  }
  return false;
}
