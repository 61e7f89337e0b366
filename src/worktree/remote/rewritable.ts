// `git push --force-with-lease` goes by the remote-tracking branch, so moving one can let it replace unseen commits.
import { UserError } from '../../store/errors.ts';
import { withMutex } from '../git/mutex.ts';
import { olderThan } from '../git/objects.ts';
import { type Git, GitFailure } from '../git/runner.ts';
import { allWorktrees } from '../lifecycle/list.ts';
import { MADE_HERE, reflog } from '../merge/base.ts';
import { listCommits } from '../merge/commits.ts';
import { findTips, type Upstream } from './upstream.ts';

/** The usual names of branches that everybody builds on, and that nobody rewrites. */
const SHARED = /^(main|master|trunk|dev|develop|development|next|staging|production|stable|release([/-].*)?)$/;

const INCLUDES = 'push.useForceIfIncludes';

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

/** Whether the user has rewritten commits that a branch's upstream has, and so has a forced push ahead. */
export async function awaitsForcedPush(git: Git, branch: string): Promise<boolean> {
  const { tip, diverged } = (await findTips(git, branch)) ?? {};
  return !!tip && !!diverged && hasDropped(git, `refs/heads/${branch}`, tip, diverged);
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

/**
 * Call before moving a remote-tracking branch. With this setting, which git has for the sake of background fetches, a
 * lease also requires that the local branch has had the commits that it replaces. A value of the user's stays.
 */
export async function guardLeases(git: Git): Promise<void> {
  if (git.setting(INCLUDES.toLowerCase()) !== undefined) return;
  const version = await olderThan(git, 30);
  if (version)
    throw new UserError(
      `With git ${version}, a fetch by canopy would defeat --force-with-lease. Run "git fetch", or upgrade git.`,
    );
  await withMutex(`${git.directories.common} config`, () => git.text(['config', '--local', INCLUDES, 'true'])).catch(
    (error) => {
      if (!(error instanceof GitFailure)) throw error;
      throw new UserError(`${INCLUDES} could not be set (${error.message}). Set it with "git config", and try again.`);
    },
  );
}
