// Where a worktree's own work begins. That is its merge base, unless the base has been rewritten since: a commit that
// was dropped or amended there is still in the worktree's history, and only the reflogs tell it from the worktree's own.
// The base's reflog also tells which of the worktree's commits have landed as a squash, and so are no longer its own.

import { UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { currentBranch, olderThan } from '../git/objects.ts';
import type { Git } from '../git/runner.ts';
import { isAncestor, mergeBase, wrapTree } from '../git/trees.ts';
import { type BaseTips, requireTips } from '../remote/upstream.ts';
import { listCommits } from './commits.ts';
import { mergeTrees, wasReverted } from './merge-tree.ts';

const MOST_REFLOG_ENTRIES = 1000;
/** How a reflog describes a commit that was made on its branch, rather than taken from elsewhere. */
export const MADE_HERE =
  /^(commit|cherry-pick|revert|am|canopy: (merge|commit|rebase))\b|\((pick|reword|squash|fixup|continue)\)|Merge made by/;

export interface Base {
  /** Where the base is now, or its upstream if it is only behind that. */
  tip: string;
  /** Where its upstream is, if the two have diverged. */
  diverged?: string | undefined;
  /** The last commit that the worktree has from either. If it has several such, this is a stand-in for their merge. */
  fork: string;
  /** The base's history lacks that commit, because it was dropped or has landed as a copy. */
  rewritten: boolean;
  /** The base's commit that holds that copy, if canopy has landed the worktree's work by a squash or a rebase. */
  landedAs?: string | undefined;
}

type ForkPoint = Pick<Base, 'rewritten' | 'landedAs'> & { fork: string | null };

/** How the base's reflog describes the landing of a copy of `tip`. Nothing in the history links the two. */
export const copyReason = (tip: string): string => `merge (a copy of ${tip})`;
const COPY_REASON = /^canopy: merge \(a copy of ([0-9a-f]+)\)$/;

/** `branch` is the worktree's, and is looked up if `git` is opened there. */
export async function findBase(git: Git, name: string, head: string, branch?: string | null): Promise<Base> {
  return baseAt(git, await requireTips(git, name), head, branch);
}

export async function baseAt(git: Git, tips: BaseTips, head: string, branch?: string | null): Promise<Base> {
  const { fork, ...rest } = await forkPoint(git, tips, [head], branch);
  if (fork) return { tip: tips.tip, diverged: tips.diverged, fork, ...rest };
  throw new UserError(`This worktree shares no history with ${visibleText(tips.name)}.`);
}

/** One commit with all that the heads have from the base and its upstream. */
async function sharedCommit(git: Git, { tip, diverged }: BaseTips, heads: string[]): Promise<string | null> {
  const tips = diverged ? [tip, diverged] : [tip];
  const ask = (...args: string[]) => git.lines(['merge-base', ...args], undefined, { answersWith: 1 });
  const found = (await Promise.all(heads.map((head) => ask('--all', head, ...tips)))).flat();
  const [first = null, ...others] = found.length > 1 ? await ask('--independent', ...found) : found;
  if (!first || others.length === 0 || (await olderThan(git, 38))) return first;
  let merged = first;
  for (const other of others) merged = await wrapTree(git, (await mergeTrees(git, merged, other)).tree, merged, other);
  return merged;
}

/** `heads` are HEAD and whatever is being merged into it. The fork is null if they share no history with the base. */
export async function forkPoint(git: Git, base: BaseTips, heads: string[], branch?: string | null): Promise<ForkPoint> {
  const { fork, rewritten } = await lastTaken(git, base, heads, branch);
  const hasMoved = fork && fork !== base.tip;
  const landed = hasMoved && (await lastCopied(git, base.name, heads, { tip: base.tip, fork, rewritten }));
  return landed || { fork, rewritten };
}

/**
 * The worktree's newest commit of which the base has a copy. Merged from any earlier commit, later edits to the same
 * lines would conflict with the copy, and an edit that takes some of the work back would be lost without a word.
 */
async function lastCopied(git: Git, name: string, heads: string[], base: Base): Promise<ForkPoint | undefined> {
  const copies = (await reflog(git, `refs/heads/${name}`)).flatMap(({ id, reason }) => {
    const original = COPY_REASON.exec(reason)?.[1];
    return original ? { id, original } : [];
  });
  if (copies.length === 0) return undefined;
  const own = new Set(await listCommits(git, [...heads, `^${base.fork}`]));
  for (const { id, original } of copies.filter((copy) => own.has(copy.original))) {
    const holds = await Promise.all([isAncestor(git, id, base.tip), isAncestor(git, base.fork, original)]);
    if (holds.includes(false)) continue;
    if (id !== base.tip && (await wasReverted(git, original, base))) continue;
    return { fork: original, rewritten: true, landedAs: id };
  }
  return undefined;
}

/** The last commit that the worktree has taken from the base. */
async function lastTaken(git: Git, base: BaseTips, heads: string[], branch?: string | null): Promise<ForkPoint> {
  const [head = 'HEAD'] = heads;
  const names = base.upstream ? [base.name, base.upstream.ref] : [base.name];
  const [shared, hints] = await Promise.all([
    sharedCommit(git, base, heads),
    // These alone would also take a worktree's own commits for the base's, once their merge has been undone.
    Promise.all(names.map((name) => git.textOrNull(['merge-base', '--fork-point', '--end-of-options', name, head]))),
  ]);
  // Where the two have diverged, a commit that one has dropped may still be the other's.
  const suspects = hints.flatMap((hint) => (hint === null || hint === (base.diverged ? base.tip : shared) ? [] : hint));
  const isHeld = suspects.length === 0 || (await listCommits(git, [...suspects, `^${base.tip}`], '-1')).length === 0;
  if (isHeld) return { fork: shared, rewritten: false };
  const [newest] = await droppedCommits(git, base, head, branch);
  const follows = newest && (!shared || (await mergeBase(git, shared, newest)) === shared);
  return follows ? { fork: newest, rewritten: true } : { fork: shared, rewritten: false };
}

/** Where the base and its upstream have been. What a diverged upstream still holds has not been dropped by it. */
async function pastOf(git: Git, { name, upstream, diverged }: BaseTips) {
  const [local, remote] = await Promise.all([
    reflog(git, `refs/heads/${name}`).then((found) => (found.length > 0 ? found : reflog(git, name))),
    reflog(git, upstream?.ref ?? null),
  ]);
  if (!diverged) return [...local, ...remote];
  const gone = new Set(await listCommits(git, [...remote.map(({ id }) => id), `^${diverged}`]));
  return [...local, ...remote.filter(({ id }) => gone.has(id))];
}

/** Commits that the worktree took from the base, and that the base no longer has. The newest comes first. */
export async function droppedCommits(
  git: Git,
  base: BaseTips,
  head: string,
  branch?: string | null,
): Promise<string[]> {
  const own = branch === undefined ? await currentBranch(git) : branch;
  const [ours, theirs] = await Promise.all([
    reflog(git, own ? `refs/heads/${own}` : branch === undefined ? 'HEAD' : null),
    pastOf(git, base),
  ]);
  if (ours.length === 0 || theirs.length === 0) return [];
  const outsideBase = (ids: string[], option: string) => listCommits(git, [...ids, `^${base.tip}`], option);
  const ids = [...ours, ...theirs].map(({ id }) => id);
  const [graph, ahead] = await Promise.all([outsideBase(ids, '--parents'), outsideBase([head], '--topo-order')]);
  const parents = new Map(graph.map((line) => line.split(' ')).map(([id, ...rest]) => [id, rest]));

  // A commit belongs to the side that had it first. Within one second, that is the base, unless it was made here.
  const madeHere = new Set(ours.filter(({ reason }) => MADE_HERE.test(reason)).map(({ id }) => id));
  const fromBase = new Set<string>();
  for (const entry of [...theirs, ...ours].sort((a, b) => a.at - b.at)) {
    const pending = [entry.id];
    for (const id of pending) {
      const next = parents.get(id);
      if (!next) continue;
      parents.delete(id);
      if (theirs.includes(entry) && !madeHere.has(id)) fromBase.add(id);
      pending.push(...next);
    }
  }
  // What builds on the worktree's own work, as a merge of it does, cannot be left behind without that work.
  for (const id of ahead.filter((each) => fromBase.has(each))) {
    const dropped = await outsideBase([id], '--topo-order');
    if (dropped.every((each) => fromBase.has(each))) return dropped;
  }
  return [];
}

/** Where a ref has been, the latest first. */
export async function reflog(git: Git, ref: string | null) {
  const options = ['--walk-reflogs', `-${MOST_REFLOG_ENTRIES}`, '--date=unix', '--format=%H %gd %gs'];
  const listing = ref && (await git.textOrNull(['log', ...options, '--end-of-options', ref, '--']));
  return Array.from((listing ?? '').matchAll(/^(\w+) \S*@\{(\d+)\} (.*)$/gm), ([, id = '', at, reason = '']) => ({
    id,
    at: Number(at),
    reason,
  }));
}
