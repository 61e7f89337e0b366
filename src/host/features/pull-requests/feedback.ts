// What checks and reviewers say of a pull request: as threads in review, and as a prompt for the agent.
import type { Comment } from '../../../protocol/diff.ts';
import type { Feedback } from '../../../protocol/pull-requests.ts';
import type { CheckedParams } from '../../../protocol/requests/index.ts';
import { Cancelled, messageOf, UserError } from '../../../store/errors.ts';
import { stateFor } from '../../core/feature-state.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { findPane } from '../../core/projects/lookup.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import type { Context } from '../../core/socket/context.ts';
import { isAgentPane } from '../prompts/index.ts';
import { redact } from '../timeline/index.ts';
import { Connection } from './connection.ts';
import type { FailedCheck, PullRequest, Thread } from './forge/forge.ts';
import { isOpen, markSeen, recordOf } from './records.ts';
import { requireOpen } from './status.ts';
import { feedbackPrompt, type Objections, plain } from './text.ts';

const MOST_LOGS = 8;
const RETRY_MS = 30_000;
/** More than a prompt takes of a log, so that a credential is never cut in two before it is hidden. */
const REDACTED_LENGTH = 40_000;
const SHOWN_POST_LENGTH = 4000;

/** Review asks again whenever the files change, so threads are kept until the pull request does. */
const cacheOf = stateFor((_: Worktree): { key?: string; threads?: Promise<Thread[]> } => ({}));

const versionOf = ({ id, head, updatedAt, unresolved }: PullRequest) => [id, head, updatedAt, unresolved].join();

export async function threadsIn(context: Context, order: CheckedParams<'pr.threads'>): Promise<Comment[]> {
  const worktree = await context.worktree(order.worktree);
  const { project, path } = worktree;
  const { pr } = recordOf(worktree);
  if (!pr || !isOpen(pr) || pr.unresolved === 0) return [];
  const cache = cacheOf(worktree);
  if (cache.key !== versionOf(pr) || !cache.threads) {
    const asked = Connection.open(project, context.client.env).then((forge) => forge.ask('threads', pr.number));
    Object.assign(cache, { key: versionOf(pr), threads: asked });
    // A failure is kept for a while too, or each edit would ask a forge that is down.
    asked.catch(() =>
      setTimeout(() => cache.threads === asked && Object.assign(cache, { key: undefined }), RETRY_MS).unref(),
    );
  }
  const threads = (await cache.threads) ?? [];
  const places = threads.map(({ path, side, lines, origin: { commit, ...origin } }) => ({
    path,
    places:
      side === 'old'
        ? []
        : [...(lines ? [{ ...lines, commit: pr.head }] : []), ...(commit ? [{ ...origin, commit }] : [])],
  }));
  const placed = await project.gitAtOnce('placeThreads', { path, threads: places, tree: order.tree });
  return threads.map(({ path, side, lines, posts, more }, index): Comment => {
    const { start, end, state } = placed[index] ?? { start: 0, end: 0, ...lines, state: 'unchanged' };
    const shown = posts.map(({ author, trusted, body }) => ({
      author,
      trusted,
      text: plain(body.slice(0, SHOWN_POST_LENGTH)).trim() + (body.length > SHOWN_POST_LENGTH ? '…' : ''),
    }));
    return {
      ...{ id: -1 - index, path, line: start, endLine: end, side, state, blob: null, quote: [], sent: true },
      text: shown[0]?.text ?? '',
      thread: { posts: shown, more, outdated: lines === null },
    };
  });
}

/** Never a shell, which would run what is quoted. */
function recipient({ project, panes, name }: Worktree, target: string): Pane {
  const agents = panes.filter((pane) => isAgentPane(pane) && pane.state !== 'exited');
  const pane = agents.find((each) => each === findPane(project, target)) ?? agents[0];
  if (pane) return pane;
  throw new UserError(
    `No agent runs in ${name}, so nothing was sent. Start one with "canopy new --in ${name} --agent AGENT".`,
  );
}

async function logOf(forge: Connection, { job }: FailedCheck): Promise<Objections['checks'][number]['log']> {
  if (job === null) return undefined;
  try {
    return { text: redact((await forge.ask('log', job)).slice(-REDACTED_LENGTH)) };
  } catch (error) {
    if (error instanceof Cancelled) throw error;
    return { problem: `Its log could not be read. ${messageOf(error)}` };
  }
}

export async function feedback(
  { worktree: target, allAuthors }: CheckedParams<'pr.feedback'>,
  context: Context,
): Promise<Feedback> {
  const worktree = await context.worktree(target);
  const forge = await Connection.for(context, worktree.project);
  const pr = await requireOpen(forge, worktree);
  const { id, name } = recipient(worktree, target);
  const [{ checks: failed, changeRequests }, threads] = await Promise.all([
    forge.ask('objections', pr.number),
    pr.unresolved > 0 ? forge.ask('threads', pr.number) : [],
  ]);
  // The checks of a stranger's pull request print what the stranger's code tells them to.
  const hidesLogs = worktree.stranger && !allAuthors;
  const checks = await Promise.all(
    failed.map(async (check, index) =>
      hidesLogs
        ? { ...check, summary: '', log: undefined }
        : { ...check, log: index < MOST_LOGS ? await logOf(forge, check) : undefined },
    ),
  );
  const { text, leftOut } = feedbackPrompt(pr.number, { checks, changeRequests, threads }, allAuthors);
  if (hidesLogs && checks.length > 0) leftOut.push(`the checks of ${pr.headOwner ?? 'a stranger'}'s code`);
  markSeen(worktree);
  if (text || leftOut.length > 0) return { number: pr.number, pane: { id, name }, text, leftOut };
  throw new UserError(`#${pr.number} has no failed check and no unresolved thread, so there is nothing to send.`);
}
