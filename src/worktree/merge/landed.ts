import { fromRaw } from '../git/raw-path.ts';
import type { Git } from '../git/runner.ts';
import { pathsBetween, treeOf } from '../git/trees.ts';
import type { Base } from './base.ts';
import { mergeSinceFork, requireMergeTree } from './merge-tree.ts';

const MOST_CANDIDATES = 30;

/** Whether the base has this commit's work, by ancestry or by content: now, or at some point since they parted. */
export async function hasLanded(git: Git, work: string, base: Base): Promise<boolean> {
  const { fork, tip } = base;
  const [path] = await pathsBetween(git, fork, work);
  if (path === undefined) return true;
  // A squash of the work must touch each of its paths, so any one of them finds it.
  const history = await git.text(['rev-list', '--reverse', `${fork}..${tip}`, '--', `:(top,literal)${fromRaw(path)}`]);
  if (history === '') return false;
  await requireMergeTree(git, 'Recognising a squash merge');
  for (const commit of new Set([tip, ...history.split('\n').slice(0, MOST_CANDIDATES)])) {
    const { tree, conflicts } = await mergeSinceFork(git, commit, work, base);
    if (conflicts.length === 0 && tree === (await treeOf(git, commit))) return true;
  }
  return false;
}
