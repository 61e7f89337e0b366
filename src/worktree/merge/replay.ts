// A rebase, worked out in the object store alone: the tree that each commit would have on top of the base.
import { UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { someOf } from '../../text/words.ts';
import { fromRaw } from '../git/raw-path.ts';
import type { Git } from '../git/runner.ts';
import { mergeBase, pathsBetween, treeOf, wrapTree } from '../git/trees.ts';
import { outside } from '../remote/upstream.ts';
import type { Base } from './base.ts';
import { listCommits } from './commits.ts';
import { hasLanded, mergeSinceFork, mergeTrees, wasReverted } from './merge-tree.ts';
import type { Work } from './work.ts';

/** How far back to look for commits that have landed under other ids. */
const MOST_LANDED = 50;

export interface Replay {
  /** The commit that the copies go on: the base's, or the last of the branch's that is in place already. */
  start: string;
  copies: { original: string; tree: string }[];
  /** The tree after the last commit, and that with the uncommitted work. */
  committed: string;
  files: string;
  /** The files in which the first commit that does not apply conflicts. With any, the rest means nothing. */
  conflicts: string[];
}

async function withParents(git: Git, revisions: string[], ...options: string[]) {
  const lines = await listCommits(git, revisions, '--parents', ...options);
  return lines.map((line) => line.split(' ')).map(([id = '', ...parents]) => ({ id, parents }));
}

/** The newest commit whose work the base has, with all before it, as after a squash. One by one, they would conflict. */
async function lastLanded(
  git: Git,
  range: string[],
  { tip, fork, rewritten, landedAs }: Base,
): Promise<string | undefined> {
  for (const { id, parents } of await withParents(git, range, '--first-parent', `-${MOST_LANDED}`)) {
    const start = (rewritten ? null : await mergeBase(git, id, tip)) ?? fork;
    // A commit and its revert have not landed, though they change nothing.
    if (parents.length < 2 && (start === tip || (await pathsBetween(git, start, id)).length === 0)) continue;
    if (await hasLanded(git, id, { tip, fork: start, rewritten, landedAs })) return id;
  }
  return undefined;
}

/**
 * The base to merge from, once some of the commits have been squashed into it elsewhere, as on a forge. From the old fork,
 * a later edit to the same lines would conflict, and one that takes some of that work back would be left out.
 */
export async function afterSquash(git: Git, work: Work, base: Base): Promise<Base> {
  if (base.fork === base.tip || base.fork === work.head || base.diverged) return base;
  const own = [work.head, `^${base.fork}`, ...outside(base)];
  const [theirs, ours] = await Promise.all([
    pathsBetween(git, base.fork, base.tip),
    git.records(['log', '--format=', '-z', '--name-only', '--no-renames', '--ignore-missing', ...own, '--']),
  ]);
  const touched = new Set(ours);
  const landed = theirs.some((path) => touched.has(path)) && (await lastLanded(git, own, base));
  return landed && !(await wasReverted(git, landed, base)) ? { ...base, fork: landed, rewritten: true } : base;
}

/** Applies to a tree what a commit did to its parent. */
async function pick(git: Git, tree: string, commit: string, parent: string) {
  const [before, after] = await Promise.all([treeOf(git, parent), treeOf(git, commit)]);
  const wasEmpty = before === after;
  if (tree === before || wasEmpty) return { tree: wasEmpty ? tree : after, conflicts: [], wasEmpty };
  return { ...(await mergeTrees(git, await wrapTree(git, tree, parent), commit)), wasEmpty };
}

/** As git does, it leaves out merge commits, and commits whose change the base has already. */
export async function planReplay(git: Git, work: Work, base: Base): Promise<Replay> {
  const own = [work.head, `^${base.fork}`, ...outside(base)];
  const landed = await lastLanded(git, own, base);
  const commits = await withParents(git, landed ? [...own, `^${landed}`] : own, '--topo-order', '--reverse');
  const copies: Replay['copies'] = [];
  let [start, tree] = [base.tip, await treeOf(git, base.tip)];
  const stop = (conflicts: string[]): Replay => ({ start, copies, committed: tree, files: tree, conflicts });

  for (const { id, parents } of commits.filter((commit) => commit.parents.length < 2)) {
    const [parent] = parents;
    if (!parent)
      throw new UserError('This branch has merged an unrelated history, which cannot be rebased. Merge it instead.');
    const picked = await pick(git, tree, id, parent);
    if (picked.conflicts.length > 0) return stop(picked.conflicts);
    if (copies.length === 0 && parent === start) start = id;
    else if (picked.tree !== tree || picked.wasEmpty) copies.push({ original: id, tree: picked.tree });
    ({ tree } = picked);
  }

  // Git would silently lose whatever was changed in a merge commit itself.
  if (commits.some(({ parents }) => parents.length > 1)) {
    const whole = await mergeSinceFork(git, base.tip, work.head, base);
    if (whole.conflicts.length > 0) return stop(whole.conflicts);
    const lost = (await pathsBetween(git, tree, whole.tree)).map(fromRaw);
    if (lost.length > 0) {
      throw new UserError(
        `A rebase would lose what this branch's merge commits did to ${visibleText(someOf(lost))}, so nothing was changed. Merge or squash it instead.`,
      );
    }
  }
  const { tree: files, conflicts } =
    work.tip === work.head ? { tree, conflicts: [] } : await pick(git, tree, work.tip, work.head);
  return { start, copies, committed: tree, files, conflicts };
}
