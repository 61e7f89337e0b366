// When a push may replace what a remote has: after a rebase by canopy, and only commits that the branch had before it.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { currentBranch, lookUp, refTip } from '../git/objects.ts';
import { Git, type InWorktree } from '../git/runner.ts';
import { reflog } from '../merge/base.ts';
import { listCommits, pushedSetting } from '../merge/commits.ts';
import { askForTip } from './fetch.ts';
import { hasRemote, tracking } from './upstream.ts';

/** Holds the commit that a branch was at when the user asked canopy for a rebase that git itself had to make. */
const askedSetting = (branch: string): string => `branch.${branch}.canopyrebase`;

/** Lets the next push replace the commits that the branch has now, once git has rebased them. */
export async function expectRebase(request: InWorktree): Promise<void> {
  const git = await Git.open(request);
  // During a rebase HEAD is on no branch, and the branch has not moved yet.
  const rebased = await readFile(join(git.directories.own, 'rebase-merge/head-name'), 'utf8').catch(() => '');
  const branch = (await currentBranch(git)) ?? /^refs\/heads\/(.+)/.exec(rebased)?.[1];
  const tip = branch && hasRemote(git) && (await refTip(git, `refs/heads/${branch}`));
  if (tip) await git.text(['config', askedSetting(branch), tip]);
}

interface Push {
  remote: string;
  branch: string;
  head: string;
}

async function holds(git: Git, heads: string[], commit: string): Promise<boolean> {
  const [found] = await lookUp(git, [commit]);
  return !!found && (await listCommits(git, [commit, ...heads.map((head) => `^${head}`)], '-1')).length === 0;
}

/** It goes by the reflog, which ends with the branch, so a later branch of the same name replaces nothing. */
async function wasRebasedAway(git: Git, branch: string, commit: string): Promise<boolean> {
  const entries = await reflog(git, `refs/heads/${branch}`);
  const asked = git.setting(askedSetting(branch));
  const before = entries.filter(({ id }, index) => {
    const next = entries.slice(0, index);
    return (
      next.at(-1)?.reason === 'canopy: rebase' ||
      (id === asked && next.some(({ reason }) => /^(rebase|pull)/.test(reason)))
    );
  });
  return holds(
    git,
    before.map(({ id }) => id),
    commit,
  );
}

/** The remote's commit that the push is to replace, or null if it needs no force or may not use any. */
export async function leaseFor(git: Git, { remote, branch, head }: Push): Promise<string | null> {
  const followed = tracking(git, remote, `refs/heads/${branch}`);
  const known = followed ? await refTip(git, followed.ref) : git.setting(pushedSetting(branch));
  if (!known || (await holds(git, [head], known))) return null;
  return (await wasRebasedAway(git, branch, known)) ? known : null;
}

/**
 * Asks the remote why it may have refused a push. It has commits that are `unseen`, or that were `rewritten` by somebody
 * else; or it has moved to where the push is safe with another lease. Returns null if its branch is not the reason.
 */
export async function examineRefusal(
  request: InWorktree & Push & { lease: string | null },
): Promise<'unseen' | 'rewritten' | { lease: string | null } | null> {
  const { remote, branch, head, lease } = request;
  const git = await Git.open(request);
  const tip = await askForTip(git, remote, branch).catch(() => undefined);
  if (tip === undefined || tip === lease) return null;
  if (tip === null || (await holds(git, [head], tip))) return lease ? { lease: null } : null;
  if (await wasRebasedAway(git, branch, tip)) return { lease: tip };
  const past = (await reflog(git, `refs/heads/${branch}`)).map(({ id }) => id);
  return (await holds(git, past, tip)) ? 'rewritten' : 'unseen';
}
