// Polls a project's pull requests while somebody is attached, or checks are running.
import { messageOf } from '../../../store/errors.ts';
import { stateFor } from '../../core/feature-state.ts';
import type { Host } from '../../core/host.ts';
import { log } from '../../core/log.ts';
import type { Project } from '../../core/projects/project.ts';
import { Connection } from './connection.ts';
import { ForgeError } from './forge/forge.ts';
import { isOpen, markStale, recordOf } from './records.ts';
import { checkPullRequests } from './status.ts';

/** No minute then holds more than two requests, and a change shows within one even if the forge is slow. */
const EVERY_MS = 40_000;
const LONGEST_PAUSE_MS = 5 * 60_000;
/** A failure or two is usually a blip, and is no reason to ask less often. */
const FAILURES_BEFORE_BACKING_OFF = 2;

class Watcher {
  private timer: NodeJS.Timeout | undefined;
  private polling = false;
  /** By `performance.now()`. */
  private dueAt = 0;
  private failures = 0;
  /** There is no forge, so nothing is tried until the user does something. */
  private absent = false;
  private toldOfFailure = false;

  constructor(private readonly project: Project) {}

  /** Starts or stops the timer. Call it after anything that may change whether polling is needed. */
  adjust(): void {
    clearTimeout(this.timer);
    if (this.polling || this.absent || !this.isNeeded) return;
    this.timer = setTimeout(() => void this.poll(), Math.max(0, this.dueAt - performance.now())).unref();
  }

  lookAgain(): void {
    this.absent = false;
    this.adjust();
  }

  /** The forge has answered. If that covered every worktree, it serves as a poll. */
  answered(count: number): void {
    const next = performance.now() + EVERY_MS;
    if (!this.polling) this.dueAt = count === this.project.worktrees.length ? next : Math.min(this.dueAt || next, next);
    this.failures = 0;
    this.toldOfFailure = false;
    this.lookAgain();
  }

  private get isNeeded(): boolean {
    const { project } = this;
    const { host, worktrees } = project;
    if (!host.config.pull_requests.watch || host.stopping.aborted || worktrees.length === 0) return false;
    const clients = host.audience;
    if (clients.some(({ attached }) => attached?.project === project)) return true;
    const open = worktrees.map(recordOf).filter(({ pr }) => isOpen(pr));
    return open.some(({ awaitedUntil }) => clients.length > 0 || (awaitedUntil > Date.now() && this.env !== undefined));
  }

  /** A project has no environment until a client has used it. */
  private get env() {
    const { env, host, panes } = this.project;
    if (env.PATH) return env;
    return host.audience[0]?.env ?? panes.find(({ launch }) => launch)?.launch?.userEnv;
  }

  private async poll(): Promise<void> {
    const { project, env } = this;
    if (!this.isNeeded || !env) return;
    this.polling = true;
    this.dueAt = performance.now() + EVERY_MS;
    try {
      await checkPullRequests(await Connection.open(project, env), [...project.worktrees]);
    } catch (error) {
      this.failed(error);
    }
    this.polling = false;
    this.adjust();
  }

  private failed(error: unknown): void {
    const { worktrees, host, name } = this.project;
    const { absent = false, retryAt = 0 } = error instanceof ForgeError ? error.trouble : {};
    const pauseMs = Math.min(EVERY_MS * 2 ** (++this.failures - FAILURES_BEFORE_BACKING_OFF), LONGEST_PAUSE_MS);
    this.dueAt = Math.max(this.dueAt, performance.now() + Math.max(pauseMs - EVERY_MS / 2, retryAt - Date.now()));
    this.absent = absent;
    for (const worktree of worktrees) markStale(worktree);
    if (this.toldOfFailure || absent) return;
    this.toldOfFailure = true;
    const text = `The pull requests of ${name} may be out of date. ${messageOf(error)}`;
    // Somebody who has no pull request has not asked for any of this.
    if (worktrees.some(({ pr }) => isOpen(pr))) host.notify({ text, tone: 'warning' });
    log(text);
  }
}

export const watcherOf = stateFor((project: Project) => new Watcher(project));

export function watchPullRequests(host: Host): void {
  const adjustAll = () => {
    for (const project of host.projects) watcherOf(project).adjust();
  };
  host.on('arrived', (attached) => {
    watcherOf(attached.project).lookAgain();
    adjustAll();
    attached.client.gone.addEventListener('abort', adjustAll);
  });
  host.on('followed', (client) => {
    adjustAll();
    client.gone.addEventListener('abort', adjustAll);
  });
  // A host that has taken over goes on following the checks that were running.
  host.on('projectOpened', (project) => void host.ready.then(() => watcherOf(project).adjust()));
  host.on('worktreeCreated', ({ project }) => watcherOf(project).lookAgain());
  host.on('worktreeChanged', ({ project }) => watcherOf(project).adjust());
  host.on(
    'pullRequestsChecked',
    (worktrees) => worktrees[0] && watcherOf(worktrees[0].project).answered(worktrees.length),
  );
}
