// `git push --force-with-lease` goes by the remote-tracking branch, so moving one can let it replace unseen commits.
import type { Git } from '../git/runner.ts';
import { allWorktrees } from '../lifecycle/list.ts';
import { MADE_HERE, reflog } from '../merge/base.ts';
import { listCommits } from '../merge/commits.ts';
import { findTips, pushedFrom, type Upstream } from './upstream.ts';

/** The usual names of branches that everybody builds on, and that nobody rewrites. */
const SHARED = /^(main|master|trunk|dev|develop|development|next|staging|production|stable|release([/-].*)?)$/;

type Target = Pick<Upstream, 'source' | 'ref'>;

const nameThere = ({ source }: Pick<Upstream, 'source'>) => source.replace(/^refs\/heads\//, '');

/** Whether a ref once held any of the commits that `other` has and `tip` lacks. It has then been rewritten. */
export async function hasDropped(git: Git, ref: string, tip: string, other: string): Promise<boolean> {
  const past = (await reflog(git, ref)).map(({ id }) => `^${id}`);
  const [[lacking], [neverHad]] = await Promise.all([
    listCommits(git, [other, `^${tip}`], '--count'),
    listCommits(git, [other, `^${tip}`, ...past], '--count'),
  ]);
  return lacking !== neverHad;
}

/** The local branch, if any, on which the user has rewritten pushed commits, and so has a forced push ahead. */
export async function awaitingForcedPush(git: Git, target: Target): Promise<string | undefined> {
  for (const branch of pushedFrom(git, target)) {
    const { tip, diverged } = (await findTips(git, branch)) ?? {};
    if (tip && diverged && (await hasDropped(git, `refs/heads/${branch}`, tip, diverged))) return branch;
  }
  return undefined;
}

/** Whether each local branch that might be pushed there has the commit, so that no push can replace it unseen. */
export async function isTakenIn(git: Git, target: Target, commit: string): Promise<boolean> {
  const branches = pushedFrom(git, target).map((branch) => `refs/heads/${branch}`);
  const lacking = await git.lines(['for-each-ref', '--format=%(refname)', `--no-contains=${commit}`, ...branches]);
  return !lacking.some((ref) => branches.includes(ref));
}

/** Whether it is the remote's copy of a feature branch that the user works on, and so may rewrite at any time. */
export async function isUsersOwn(git: Git, base: string, upstream: Upstream): Promise<boolean> {
  const name = nameThere(upstream);
  if (SHARED.test(name)) return false;
  const usual = await git.textOrNull(['symbolic-ref', '--quiet', `refs/remotes/${upstream.remote}/HEAD`]);
  if (usual === upstream.ref) return false;
  const locals = [...new Set([base, name])];
  if ((await allWorktrees(git)).some(({ branch }) => branch !== null && locals.includes(branch))) return true;
  const entries = await Promise.all(locals.map((branch) => reflog(git, `refs/heads/${branch}`)));
  return entries.flat().some(({ reason }) => MADE_HERE.test(reason));
}
