// Asks the forge about worktrees' pull requests, and tells the user what is new.

import { Cancelled, UserError } from '../../../store/errors.ts';
import { log } from '../../core/log.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import { fetchBases } from '../remote/index.ts';
import type { Connection } from './connection.ts';
import type { PullRequest, Search } from './forge/forge.ts';
import { sameName } from './forge/locate.ts';
import { freshnessOf, isOpen, markFresh, markStale, recordOf, saveRecords } from './records.ts';

declare module '../../core/host.ts' {
  interface HostEvents {
    /** The forge has answered about these worktrees. */
    pullRequestsChecked: [worktrees: Worktree[]];
  }
}

/** A check that is required and never starts stays pending for good. GitHub ends a job after this long. */
const LONGEST_CHECK_MS = 6 * 3600_000;
/** How long after a push its checks may take to appear. */
export const CHECKS_START_MS = 3 * 60_000;

/** The number of the worktree's pull request, if its branch is not to be searched for. A rebase leaves it on no branch. */
function fixedNumber(worktree: Worktree): number | undefined {
  const { opened, pr } = recordOf(worktree);
  if (opened?.branch === worktree.branch) return opened.number;
  return worktree.branch === null ? pr?.number : undefined;
}

/** A branch may have been pushed under another name. One that follows its base is not that base's pull request. */
function searchesFor({ tracked }: Connection, worktree: Worktree): Search[] {
  const { branch, base } = worktree;
  const { pr } = recordOf(worktree);
  const known = pr && { id: pr.id, pages: pr.pages };
  const number = fixedNumber(worktree);
  if (number !== undefined) return [{ number, known }];
  if (branch === null) return [];
  const follows = (name: string) => tracked.find((one) => one.branch === name);
  const own = follows(branch);
  const isBase =
    own && [own.name, `${own.remote}/${own.name}`].some((name) => name === base || name === follows(base)?.name);
  return own && !isBase && own.name !== branch ? [{ branch, known }, { branch: own.name }] : [{ branch, known }];
}

function choose(
  forge: Connection,
  worktree: Worktree,
  head: string | undefined,
  viewer: string,
  matches: PullRequest[],
) {
  if (fixedNumber(worktree) !== undefined) return matches[0];
  const { pr: before } = recordOf(worktree);
  const owners = [viewer, ...forge.location.remotes.map(({ pushOwner }) => pushOwner)];
  const ours = matches.filter(
    ({ fromFork, headOwner }) => !fromFork || owners.some((owner) => sameName(owner, headOwner)),
  );
  const found = ours.find(isOpen) ?? ours[0];
  if (!found || isOpen(found) || found.id === before?.id) return found;
  // Names are used again. One that ended before the worktree was made is its own only if it is of this very commit.
  return Date.parse(found.closedAt ?? '') >= worktree.createdAt || found.head === head ? found : undefined;
}

/** Each thing that needs the user, by a key that changes when it happens anew. */
function troubles(pr: PullRequest | undefined): Map<string, string> {
  const found = new Map<string, string>();
  if (!pr || !isOpen(pr)) return found;
  if (pr.checks === 'failing') found.set(`checks ${pr.head}`, 'checks failed');
  const requests = pr.changeRequests.length > 0 ? pr.changeRequests : [pr.id];
  if (pr.review === 'changes_requested') for (const id of requests) found.set(`review ${id}`, 'changes requested');
  return found;
}

/** Until when the checks are worth following with nobody attached. Undefined if that has not changed. */
function awaitedUntil(before: PullRequest | undefined, pr: PullRequest | undefined): number | undefined {
  if (!pr || !isOpen(pr)) return 0;
  if (pr.head === before?.head && pr.checks === before.checks) return undefined;
  if (pr.checks === 'pending') return Date.now() + LONGEST_CHECK_MS;
  // The last head had checks, so this one will.
  return pr.checks === 'none' && before && before.checks !== 'none' ? Date.now() + CHECKS_START_MS : 0;
}

function adopt(worktree: Worktree, pr: PullRequest | undefined): void {
  const { project, base } = worktree;
  const record = recordOf(worktree);
  const { pr: before, told } = record;
  const now = troubles(pr);
  const isNews = [...now.keys()].some((key) => !told.includes(key));
  Object.assign(record, { pr, told: [...now.keys()] });
  record.awaitedUntil = awaitedUntil(before, pr) ?? record.awaitedUntil;

  const unseen = now.size > 0 && (isNews || worktree.pr?.news);
  const news = unseen ? `#${pr?.number}: ${[...new Set(now.values())].join(' and ')}` : null;
  markFresh(worktree, news);
  if (isNews) {
    worktree.report({ kind: 'pr', text: `${news}` });
    project.host.emit('pullRequestNews', worktree);
  }
  if (pr && !isOpen(pr) && before?.state !== pr.state) {
    worktree.report({ kind: 'pr', text: `#${pr.number}: ${pr.state}` });
    if (pr.state === 'merged') void fetchBases(project, { bases: [base] }).catch(log);
  }
}

/** Records a pull request that is known by other means than a check. */
export async function adoptPullRequest(worktree: Worktree, pr: PullRequest): Promise<void> {
  freshnessOf(worktree).askedAt = performance.now();
  adopt(worktree, pr);
  await saveRecords(worktree.project);
  worktree.project.host.emit('pullRequestsChecked', [worktree]);
}

/** Brings the worktrees' records up to date, in one request. On a failure they are marked as old. */
export async function checkPullRequests(forge: Connection, worktrees: Worktree[]): Promise<void> {
  const askedAt = performance.now();
  const { project, requester } = forge;
  // An agent may have switched branches, and nothing scans a worktree while nobody is attached.
  const listed = await project.gitAtOnce('listWorktrees', { root: project.root }, requester);
  const entries = worktrees.map((worktree) => listed.find(({ path }) => path === worktree.path));
  for (const [index, worktree] of worktrees.entries()) worktree.branch = (entries[index] ?? worktree).branch;
  const searches = worktrees.map((worktree) => searchesFor(forge, worktree));
  const { viewer, found } = await forge.ask('find', searches.flat()).catch((error) => {
    if (!(error instanceof Cancelled)) for (const worktree of worktrees) markStale(worktree);
    throw error;
  });
  for (const [index, worktree] of worktrees.entries()) {
    const pr = choose(
      forge,
      worktree,
      entries[index]?.head,
      viewer,
      found.splice(0, searches[index]?.length ?? 0).flat(),
    );
    const freshness = freshnessOf(worktree);
    // A slow answer must not undo a later one.
    if (askedAt < freshness.askedAt || !project.worktrees.includes(worktree)) continue;
    freshness.askedAt = askedAt;
    adopt(worktree, pr);
  }
  await saveRecords(project);
  project.host.emit('pullRequestsChecked', worktrees);
}

/** The worktree's pull request as it is now. */
export async function currentPullRequest(forge: Connection, worktree: Worktree): Promise<PullRequest | undefined> {
  await checkPullRequests(forge, [worktree]);
  return recordOf(worktree).pr;
}

export async function requireOpen(forge: Connection, worktree: Worktree): Promise<PullRequest> {
  const { name } = worktree;
  const pr = await currentPullRequest(forge, worktree);
  if (!pr) throw new UserError(`${name} has no pull request. "canopy pr create ${name}" opens one.`);
  if (!isOpen(pr)) throw notOpen(worktree, pr);
  return pr;
}

export function notOpen({ name }: Worktree, { number, state, url }: PullRequest): UserError {
  const remedy = state === 'merged' ? `Remove the worktree with "canopy rm ${name}"` : `Reopen it at ${url}`;
  return new UserError(
    `The pull request of ${name}, #${number}, ${state === 'merged' ? 'has been merged' : 'is closed'}. ${remedy}, or open another with "canopy pr create ${name} --new".`,
  );
}
