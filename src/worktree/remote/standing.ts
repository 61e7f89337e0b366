import type { Standing } from '../../protocol/git-facts.ts';
import { lookUp } from '../git/objects.ts';
import type { Git, InProject } from '../git/runner.ts';
import { allWorktrees } from '../lifecycle/list.ts';
import { type Base, findBase } from '../merge/base.ts';
import { listCommits, notPushed } from '../merge/commits.ts';
import { openToLook } from '../open.ts';
import { hasRemote, outside } from './upstream.ts';

/** A branch that follows a ref such as `refs/pull/7/head` lives in a fork, of which no remote-tracking branch tells. */
function knowsPushes(git: Git, branch: string | null): boolean {
  const follows = (branch && git.setting(`branch.${branch}.merge`)) || '';
  return hasRemote(git) && !/^refs\/(?!heads\/)/.test(follows);
}

/** Counts the commits between a branch, its base and the remotes. */
export async function standingOf(git: Git, head: string, branch: string | null, base: Base): Promise<Standing> {
  const { tip, diverged, fork } = base;
  const tips = diverged ? [tip, diverged] : [tip];
  const [own, [behind = 0]] = await Promise.all([
    fork === head ? [] : listCommits(git, [head, `^${fork}`, ...outside(base)]),
    fork === tip && !diverged ? [] : listCommits(git, [...tips, `^${head}`], '--count'),
  ]);
  const unpushed = knowsPushes(git, branch) ? (await notPushed(git, own, branch)).length : null;
  return { ahead: own.length, behind: Number(behind), unpushed };
}

/** Each worktree's branch and standing, without a look at its files. There is no standing if its base is gone. */
export async function listStandings(request: InProject & { worktrees: { path: string; base: string }[] }) {
  const git = await openToLook({ ...request, path: request.root });
  const listed = await allWorktrees(git);
  const heads = await lookUp(
    git,
    listed.map(({ head }) => head),
  );
  return Promise.all(
    request.worktrees.map(async ({ path, base }) => {
      const index = listed.findIndex((each) => each.path === path);
      const [entry, head] = [listed[index], heads[index]?.id];
      if (!entry) return undefined;
      const { branch } = entry;
      const found = head && (await findBase(git, base, head, branch).catch(() => undefined));
      return { branch, standing: found ? await standingOf(git, head, branch, found) : undefined };
    }),
  );
}
