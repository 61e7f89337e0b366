// Where a worktree's own work begins. That is its merge base, unless the base has been rewritten since: a commit that
// was dropped or amended there is still in the worktree's history, and only the reflogs tell it from the worktree's own.

import { UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { currentBranch } from '../git/objects.ts';
import type { Git } from '../git/runner.ts';
import { baseCommit } from '../git/trees.ts';
import { listCommits } from './commits.ts';

const MOST_REFLOG_ENTRIES = 1000;
/** How a reflog describes a commit that was made on its branch, rather than taken from elsewhere. */
const MADE_HERE =
  /^(commit|cherry-pick|revert|am|canopy: (merge|commit))\b|\((pick|reword|squash|fixup|continue)\)|Merge made by/;

export interface Base {
  /** Where the base is now. */
  tip: string;
  /** The last commit that the worktree has from it. */
  fork: string;
  /** The base no longer has that commit. */
  rewritten: boolean;
}

interface Named {
  name: string;
  tip: string;
}

/** `branch` is the worktree's, and is looked up if `git` is opened there. */
export async function findBase(git: Git, name: string, head: string, branch?: string | null): Promise<Base> {
  return baseAt(git, { name, tip: await baseCommit(git, name) }, head, branch);
}

export async function baseAt(git: Git, named: Named, head: string, branch?: string | null): Promise<Base> {
  const { fork, rewritten } = await forkPoint(git, named, [head], branch);
  if (fork) return { tip: named.tip, fork, rewritten };
  throw new UserError(`This worktree shares no history with ${visibleText(named.name)}.`);
}

/** `heads` are HEAD and whatever is being merged into it. The fork is null if they share no history with the base. */
export async function forkPoint(git: Git, base: Named, heads: string[], branch?: string | null) {
  const [head = 'HEAD'] = heads;
  const [shared, hint] = await Promise.all([
    git.textOrNull(['merge-base', base.tip, ...heads]),
    // This alone would also take a worktree's own commits for the base's, once their merge has been undone.
    git.textOrNull(['merge-base', '--fork-point', '--end-of-options', base.name, head]),
  ]);
  if (hint === null || hint === shared) return { fork: shared, rewritten: false };
  const [newest] = await droppedCommits(git, base, head, branch);
  const follows = newest && (!shared || (await git.textOrNull(['merge-base', shared, newest])) === shared);
  return follows ? { fork: newest, rewritten: true } : { fork: shared, rewritten: false };
}

/** Commits that the worktree took from the base, and that the base no longer has. The newest comes first. */
export async function droppedCommits(git: Git, base: Named, head: string, branch?: string | null): Promise<string[]> {
  const own = branch === undefined ? await currentBranch(git) : branch;
  const [ours, theirs] = await Promise.all([
    reflog(git, own ? `refs/heads/${own}` : branch === undefined ? 'HEAD' : null),
    reflog(git, `refs/heads/${base.name}`).then((found) => (found.length > 0 ? found : reflog(git, base.name))),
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

async function reflog(git: Git, ref: string | null) {
  const options = ['--walk-reflogs', `-${MOST_REFLOG_ENTRIES}`, '--date=unix', '--format=%H %gd %gs'];
  const listing = ref && (await git.textOrNull(['log', ...options, '--end-of-options', ref, '--']));
  return Array.from((listing ?? '').matchAll(/^(\w+) \S*@\{(\d+)\} (.*)$/gm), ([, id = '', at, reason = '']) => ({
    id,
    at: Number(at),
    reason,
  }));
}
