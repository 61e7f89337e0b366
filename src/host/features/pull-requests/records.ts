// What is known of each worktree's pull request. It is saved, so that a new host shows it and repeats no notification.
import { z } from 'zod';
import type { PullRequestInfo, PullRequestSummary } from '../../../protocol/pull-requests.ts';
import { stateFor } from '../../core/feature-state.ts';
import type { Project } from '../../core/projects/project.ts';
import { keyOf } from '../../core/projects/saved-project.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import type { PullRequest } from './forge/forge.ts';

/** A status that the forge has not confirmed for this long is marked as old. */
const FRESH_MS = 120_000;

const pullRequest: z.ZodType<PullRequest> = z.object({
  id: z.string(),
  number: z.int(),
  url: z.string(),
  title: z.string(),
  state: z.enum(['open', 'draft', 'merged', 'closed']),
  checks: z.enum(['passing', 'failing', 'pending', 'none']),
  review: z.enum(['approved', 'changes_requested', 'required', 'none']),
  unresolved: z.int(),
  conflict: z.boolean(),
  head: z.string(),
  base: z.string(),
  branch: z.string(),
  headOwner: z.string().nullable(),
  fromFork: z.boolean(),
  updatedAt: z.string(),
  closedAt: z.string().nullable(),
  changeRequests: z.array(z.string()),
  pages: z.array(z.string()),
});

const record = z.object({
  /** The issue that the worktree was started from. */
  issue: z.int().optional(),
  /** The pull request that it was opened on. It counts for as long as the worktree is on that branch. */
  opened: z.object({ number: z.int(), branch: z.string().nullable() }).optional(),
  pr: pullRequest.optional(),
  /** The head that the user last pushed or was told of, and the files that they last had on screen. */
  seenHead: z.string().optional(),
  seenTree: z.string().optional(),
  /** The failures and requests for changes that the user has been told of. */
  told: z.array(z.string()).default([]),
  /** Those of them that the user has yet to look at, in words. */
  news: z.string().nullable().default(null),
  /** Until this time, its checks are followed even with nobody attached. */
  awaitedUntil: z.number().default(0),
});

const format = { version: 1, schema: z.object({ worktrees: z.record(z.string(), record) }) };

const fileOf = stateFor((project: Project) => project.storedFile('pull-requests.json', format));
/** By the worktree's key, so that one which is removed and restored keeps its record. */
const recordsOf = stateFor((_: Project) => new Map<string, z.output<typeof record>>());

/** `askedAt` is when the latest answer was asked for, by `performance.now()`. */
export const freshnessOf = stateFor((_: Worktree): { askedAt: number; expiry?: NodeJS.Timeout } => ({ askedAt: -1 }));

export function recordOf(worktree: Worktree): z.output<typeof record> {
  const records = recordsOf(worktree.project);
  const found = records.get(keyOf(worktree)) ?? record.parse({});
  records.set(keyOf(worktree), found);
  return found;
}

export async function saveRecords(project: Project): Promise<void> {
  const worth = project.worktrees.filter((worktree) => {
    const { issue, opened, pr } = recordOf(worktree);
    return issue ?? opened ?? pr;
  });
  for (const worktree of worth) recordOf(worktree).news = worktree.pr?.news ?? null;
  const saved = savedAny(project);
  saved.yes ||= worth.length > 0;
  if (saved.yes)
    await fileOf(project).save({ worktrees: Object.fromEntries(worth.map((one) => [keyOf(one), recordOf(one)])) });
}

/** A project that has never had a pull request gets no file. */
const savedAny = stateFor((_: Project) => ({ yes: false }));

export async function loadRecords(project: Project): Promise<void> {
  const saved = await fileOf(project).load();
  savedAny(project).yes = saved !== undefined;
  for (const [key, value] of Object.entries(saved?.worktrees ?? {})) recordsOf(project).set(key, value);
  for (const worktree of project.worktrees) show(worktree, true, recordOf(worktree).news);
}

export const isOpen = (pr: Pick<PullRequest, 'state'> | null | undefined): boolean =>
  pr?.state === 'open' || pr?.state === 'draft';

export function summaryOf(pr: Omit<PullRequestSummary, 'stale'>, stale = false): PullRequestSummary {
  const { number, url, title, state, checks, review, unresolved, conflict, head, updatedAt } = pr;
  return { number, url, title, state, checks, review, unresolved, conflict, head, updatedAt, stale };
}

export const infoOf = ({ name }: Worktree, pr: PullRequest): PullRequestInfo => ({ worktree: name, ...summaryOf(pr) });

function show(worktree: Worktree, stale: boolean, news: string | null): void {
  const { pr } = recordOf(worktree);
  // Nothing can happen to a merged one, so it never gets old.
  const view = pr ? { ...summaryOf(pr, stale && pr.state !== 'merged'), news } : null;
  if (JSON.stringify(view) === JSON.stringify(worktree.pr)) return;
  worktree.pr = view;
  worktree.project.host.changed();
}

export const markStale = (worktree: Worktree): void => show(worktree, true, worktree.pr?.news ?? null);

export const markSeen = (worktree: Worktree): void => show(worktree, worktree.pr?.stale ?? true, null);

/** Shows a record that the forge has just confirmed. */
export function markFresh(worktree: Worktree, news: string | null): void {
  const freshness = freshnessOf(worktree);
  show(worktree, false, news);
  clearTimeout(freshness.expiry);
  if (worktree.pr) freshness.expiry = setTimeout(() => markStale(worktree), FRESH_MS).unref();
}
