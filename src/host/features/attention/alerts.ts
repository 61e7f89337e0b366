import { z } from 'zod';
import { maskText } from '../../../panes/masking.ts';
import type { Alert, AlertState } from '../../../protocol/alerts.ts';
import { messageOf } from '../../../store/errors.ts';
import { receiptLine } from '../../../text/reports.ts';
import { carriedFor } from '../../core/handover/carried-state.ts';
import type { Host } from '../../core/host.ts';
import type { Pane } from '../../core/panes/pane.ts';
import type { Project } from '../../core/projects/project.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import { queueOf } from '../prompts/index.ts';
import { alertStates } from './preferences.ts';

declare module '../../core/host.ts' {
  interface HostEvents {
    /** A check has failed, or changes have been requested. `worktree.pr.news` says which. */
    pullRequestNews: [worktree: Worktree];
  }
}

/** An alert waits this long. News that has stopped being true is dropped, and later news joins the same alert. */
const GATHER_MS = 800;
const MIN_GAP_MS = 3000;
/** A shell raises no alert when it finishes a command that took less than this. */
const LONG_COMMAND_MS = 10_000;
const MAX_LISTED = 5;

/** When a pane's latest run of working and waiting began. */
const busyPeriodOf = carriedFor('busy period', z.object({ since: z.number().default(0) }));

/** `detail` is the question, why a prompt failed, or what has happened to the pull request. */
export type News =
  | { pane: Pane; state: Exclude<AlertState, 'pr'>; detail: string | null }
  /** A parked worktree has no pane. */
  | { pane: Pane | undefined; worktree: Worktree; state: 'pr'; detail: string };

const subjectOf = (news: News): Pane | Worktree => (news.state === 'pr' ? news.worktree : news.pane);

export function pullRequestNews(worktree: Worktree): News | undefined {
  const { panes, pr } = worktree;
  const pane = panes.find(({ agent }) => agent) ?? panes[0];
  return pr?.news ? { pane, worktree, state: 'pr', detail: pr.news } : undefined;
}

/** Returns what the user should be told of the pane's state, if anything. */
export function newsOf(pane: Pane): News | undefined {
  if (pane.state === 'waiting') return { pane, state: 'waiting', detail: pane.question };
  if (pane.state === 'exited') return { pane, state: 'exited', detail: null };
  return pane.state === 'idle' && pane.unseen ? { pane, state: 'done', detail: null } : undefined;
}

/** Returns the news in a few words. The pane's project is named unless it is `here`. */
function headline(news: News, here?: Project): string {
  const { name, project } = subjectOf(news);
  const says = {
    waiting: 'is waiting',
    done: 'is done',
    exited: `exited with code ${news.pane?.exitCode}`,
    undelivered: 'did not get a prompt',
    pr: 'needs you',
  };
  return `${name}${project === here ? '' : ` (${project.name})`} ${says[news.state]}`;
}

export const inFull = (news: News, here?: Project): string =>
  `${headline(news, here)}${news.detail ? `: ${news.detail}` : ''}`;

/** A notification may go to a phone or a lock screen, and a question may quote a credential. */
const masked = (news: News): News => (news.detail ? { ...news, detail: maskText(news.detail) } : news);

function alertFor(burst: News[], first: News): Alert {
  if (burst.length === 1) return { title: headline(first), body: first.detail ?? '' };
  const listed = burst.slice(0, MAX_LISTED).map((news) => inFull(news, subjectOf(first).project));
  return { title: `${burst.length} panes need you`, body: listed.join('; ') };
}

/** Notifies of panes that need their user and that nobody is looking at. */
class Alerts {
  /** The news that is waiting to be sent, for each pane and each pull request's worktree. */
  private readonly pending = new Map<Pane | Worktree, News>();
  private timer: NodeJS.Timeout | undefined;
  private lastAt = Number.NEGATIVE_INFINITY;
  private lastTrouble = '';

  constructor(private readonly host: Host) {}

  add(news: News): void {
    const wanted = news.pane ? alertStates(news.pane) : this.host.config.notifications.states;
    // Looking at a pane shows nothing of its pull request.
    if (!wanted.includes(news.state) || (news.state !== 'pr' && this.isSeen(news.pane))) return;
    this.pending.set(subjectOf(news), news);
    const dueInMs = Math.max(GATHER_MS, this.lastAt + MIN_GAP_MS - performance.now());
    this.timer ??= setTimeout(() => this.flush(), dueInMs);
  }

  private isSeen(pane: Pane): boolean {
    return [...this.host.attachedClients].some((attached) => attached.sees(pane));
  }

  private stillTrue(news: News): News[] {
    if (news.state === 'pr') return [pullRequestNews(news.worktree) ?? []].flat();
    const { pane, state } = news;
    const now = state === 'undelivered' ? news : newsOf(pane);
    const moreToDo = state === 'done' && queueOf(pane.project).isAboutToPrompt(pane);
    return now?.state === state && !moreToDo && !this.isSeen(pane) && !pane.closed ? [now] : [];
  }

  private flush(): void {
    const burst = [...this.pending.values()].flatMap((news) => this.stillTrue(news)).map(masked);
    this.pending.clear();
    this.timer = undefined;
    const [first] = burst.sort((a, b) => Number(b.state === 'waiting') - Number(a.state === 'waiting'));
    if (!first) return;
    this.lastAt = performance.now();
    const alert = alertFor(burst, first);
    for (const client of this.host.audience) client.send('alert', alert);
    void this.runCommand(alert, burst, first);
  }

  private async runCommand({ title, body }: Alert, burst: News[], first: News): Promise<void> {
    const { host } = this;
    const { pane, state, detail } = first;
    const { name, project } = subjectOf(first);
    const { command } = host.config.notifications;
    if (!command) return;
    const env = {
      ...project.env,
      CANOPY_TITLE: title,
      CANOPY_MESSAGE: body ? `${title}: ${body}` : title,
      CANOPY_COUNT: String(burst.length),
      CANOPY_PANES: burst.map((news) => subjectOf(news).name).join(','),
      CANOPY_PANE: pane?.id ?? '',
      CANOPY_NAME: name,
      CANOPY_STATE: state,
      CANOPY_DETAIL: detail ?? '',
      CANOPY_AGENT: pane?.agent?.name ?? '',
      CANOPY_PROJECT: project.root,
      CANOPY_WORKTREE: (first.state === 'pr' ? first.worktree : first.pane.worktree)?.path ?? '',
    };
    const trouble = await host.worker.run('runNotifier', { command, env }).then(() => '', messageOf);
    if (trouble && trouble !== this.lastTrouble) host.warn(trouble);
    this.lastTrouble = trouble;
  }
}

export function raiseAlerts(host: Host): void {
  const alerts = new Alerts(host);
  host.on('paneState', (pane, before) => {
    if (before !== 'working' && before !== 'waiting') busyPeriodOf(pane).since = pane.since;
    const news = newsOf(pane);
    const quickCommand = !pane.monitor?.actsAsAgent && pane.since - busyPeriodOf(pane).since < LONG_COMMAND_MS;
    const routine = quickCommand && (news?.state === 'done' || pane.exitCode === 0);
    if (news && !routine) alerts.add(news);
  });
  host.on('pullRequestNews', (worktree) => {
    const news = pullRequestNews(worktree);
    if (news) alerts.add(news);
  });
  host.on('projectOpened', (project) => {
    queueOf(project).on('failed', (prompt) => {
      const { pane } = prompt;
      const receipt = prompt.receipt();
      const text = `${receiptLine(receipt)} The prompt queue keeps the text.`;
      host.notify({ text, tone: 'bad' });
      if (pane) alerts.add({ pane, state: 'undelivered', detail: receipt.reason });
    });
  });
}
