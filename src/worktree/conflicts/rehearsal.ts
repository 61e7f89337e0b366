// The merges that `canopy merge` would make, tried in the object store alone.
import { parentsOf, toRaw } from '../git/raw-path.ts';
import type { Git } from '../git/runner.ts';
import { isAncestor, treeOf, wrapTree } from '../git/trees.ts';
import type { Base } from '../merge/base.ts';
import { hasLanded, mergeTrees } from '../merge/merge-tree.ts';

const FOLDER_MODE = '040000';

export interface Attempt {
  tree: string;
  conflicts: string[];
}

/** One worktree's work, and what merging it into its base would do. */
export interface Side {
  /** A stand-in commit of its files. */
  commit: string;
  /** The base's commit. */
  tip: string;
  /** Raw paths of the files that it changes and the folders that it removes, before or by its merge. */
  touched: Set<string>;
  /** Whether the base has removed something that it touches. The base may have it under any other name by now. */
  displaced: boolean;
  /** Its merge into the base, if that conflicts. */
  withBase: Attempt | null;
  /** A stand-in for the base after its merge, unless that conflicts. */
  landed: string | null;
}

/** A folder counts only where it has gone, as git may then move the other side's new files to where it went. */
async function changes(git: Git, from: string, to: string): Promise<{ touched: Set<string>; removed: Set<string> }> {
  const options = ['-r', '-t', '-z', '--raw', '--no-renames', '--ignore-submodules=none'];
  const records = await git.records(['diff-tree', ...options, from, to, '--']);
  const [touched, removed] = [new Set<string>(), new Set<string>()];
  for (let at = 0; at < records.length; at += 2) {
    const [record = '', path = ''] = records.slice(at, at + 2);
    const isRemoved = record.endsWith('D');
    if (isRemoved) removed.add(path);
    if (isRemoved || !record.slice(1).split(' ', 2).includes(FOLDER_MODE)) touched.add(path);
  }
  return { touched, removed };
}

const covers = (paths: Set<string>, path: string): boolean =>
  paths.has(path) || parentsOf(path).some((parent) => paths.has(parent.slice(0, -1)));

const overlap = (a: Set<string>, b: Set<string>): boolean =>
  [...a].some((path) => covers(b, path)) || [...b].some((path) => covers(a, path));

/** A base that has diverged from its upstream will be reconciled with it, and conflicts between the two are not the agent's. */
async function reconciled(git: Git, base: Base): Promise<Base> {
  const { tip, diverged, fork, rewritten } = base;
  if (!diverged || rewritten) return base;
  const { tree, conflicts } = await mergeTrees(git, tip, diverged);
  if (conflicts.length === 0) return { ...base, tip: await wrapTree(git, tree, tip, diverged) };
  if (await isAncestor(git, fork, tip)) return base;
  return (await isAncestor(git, fork, diverged))
    ? { ...base, tip: diverged, diverged: tip }
    : { ...base, rewritten: true };
}

/**
 * `repository` is git in the main checkout. A merge runs in the worktree, as the real one does, since its attributes and
 * settings can decide the result.
 */
export async function rehearse(
  repository: Git,
  openWorktree: () => Promise<Git>,
  { tree, head, base: found }: { tree: string; head: string; base: Base },
): Promise<Side> {
  const base = await reconciled(repository, found);
  const { tip, fork, rewritten } = base;
  const commit = await wrapTree(repository, tree, rewritten ? fork : head);
  const { touched } = await changes(repository, fork, tree);
  const side: Side = { commit, tip, touched, displaced: false, withBase: null, landed: commit };
  if (fork === tip || touched.size === 0) return side;

  const git = await openWorktree();
  const onto = rewritten ? await wrapTree(git, await treeOf(git, tip), fork) : tip;
  const [merged, ofBase] = await Promise.all([mergeTrees(git, commit, onto), changes(git, fork, tip)]);
  const brought = (await changes(git, tip, merged.tree)).touched;
  const isClean = merged.conflicts.length === 0;
  if (isClean ? brought.size === 0 : await hasLanded(git, commit, base)) return { ...side, touched: new Set() };
  // What the base has dropped must not meet the other worktrees either.
  const own = rewritten && isClean ? await wrapTree(git, merged.tree, tip) : commit;
  return {
    ...side,
    commit: own,
    touched: new Set([...touched, ...brought]),
    displaced: overlap(touched, ofBase.removed),
    withBase: isClean ? null : merged,
    landed: isClean ? await wrapTree(git, merged.tree, tip, own) : null,
  };
}

/** False where a merge cannot conflict, which spares most pairs a try. */
export function mayConflict(a: Side, b: Side): boolean {
  if (a.touched.size === 0 || b.touched.size === 0) return false;
  return overlap(a.touched, b.touched) || (a.tip === b.tip && (a.displaced || b.displaced));
}

/**
 * Merges one into the base and then the other, in either order. Returns the conflicts that the second would not have
 * had by itself, or that are in files which both have changed. In the tree's conflict markers, `a` comes first.
 */
export async function rehearsePair(
  [a, openA]: [Side, () => Promise<Git>],
  [b, openB]: [Side, () => Promise<Git>],
): Promise<Attempt | null> {
  const orders: [() => Promise<Git>, string, string][] = [];
  if (a.tip === b.tip && a.landed) orders.push([openB, a.landed, b.commit]);
  if (a.tip === b.tip && b.landed) orders.push([openA, a.commit, b.landed]);
  // Neither can land yet, or they have different bases. Their work may still meet later.
  if (orders.length === 0) orders.push([openB, a.commit, b.commit]);

  const withBase = [a, b].flatMap((side) => side.withBase?.conflicts ?? []);
  const isTheirs = (file: string) => {
    const touchers = [a, b].filter(({ touched }) => covers(touched, toRaw(file))).length;
    return touchers === 2 || (!withBase.includes(file) && (a.tip === b.tip || touchers === 1));
  };
  for (const [open, ours, theirs] of orders) {
    const { tree, conflicts } = await mergeTrees(await open(), ours, theirs);
    if (conflicts.some(isTheirs)) return { tree, conflicts: conflicts.filter(isTheirs) };
  }
  return null;
}
