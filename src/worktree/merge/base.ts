// Where a worktree's own work begins. That is its merge base, unless the base has been rewritten since: a commit that
// was dropped or amended there is still in the worktree's history, and only the reflogs tell it from the worktree's own.

import { UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { currentBranch, olderThan } from '../git/objects.ts';
import type { Git } from '../git/runner.ts';
import { mergeBase, wrapTree } from '../git/trees.ts';
import { type BaseTips, requireTips } from '../remote/upstream.ts';
import { listCommits } from './commits.ts';
import { mergeTrees } from './merge-tree.ts';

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
  /** The base no longer has that commit. */
  rewritten: boolean;
}

/** `branch` is the worktree's, and is looked up if `git` is opened there. */
export async function findBase(git: Git, name: string, head: string, branch?: string | null): Promise<Base> {
  return baseAt(git, await requireTips(git, name), head, branch);
}

export async function baseAt(git: Git, tips: BaseTips, head: string, branch?: string | null): Promise<Base> {
  const { fork, rewritten } = await forkPoint(git, tips, [head], branch);
  if (fork) return { tip: tips.tip, diverged: tips.diverged, fork, rewritten };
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
export async function forkPoint(git: Git, base: BaseTips, heads: string[], branch?: string | null) {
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
