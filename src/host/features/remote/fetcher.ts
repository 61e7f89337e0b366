import type { Fetched } from '../../../protocol/merging.ts';
import { loadProjectConfig } from '../../../store/project-config.ts';
import { stateFor } from '../../core/feature-state.ts';
import { log } from '../../core/log.ts';
import type { Project } from '../../core/projects/project.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import type { Requester } from '../../core/socket/requester.ts';

/** Each failure in a row doubles the wait, up to this many times. */
const MOST_DOUBLINGS = 5;

interface FetchOrder {
  /** By default every worktree's base, and the one that new work would get. */
  bases?: string[];
  env?: Project['env'];
  requester?: Requester | undefined;
  /** The user wants this fetch, and so knows of it. */
  asked?: boolean;
}

/** Keeps the upstreams of one project's bases fresh. Its timer runs only while somebody is attached. */
class Fetcher {
  /** By base, why its last fetch failed. */
  readonly errors = new Map<string, string>();
  private failures = 0;
  private lastAt = Number.NEGATIVE_INFINITY;
  private isRunning = false;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly project: Project) {}

  /** Returns null if the repository has no remote. */
  async fetch(
    { bases, env = this.project.env, requester, asked = false }: FetchOrder,
    background = false,
  ): Promise<Fetched[] | null> {
    const { project } = this;
    const request = { root: project.root, bases: bases ?? (await this.bases()), env, asked, background };
    const outcomes = await project.gitAtOnce('fetchUpstreams', request, requester);
    for (const { base, error } of outcomes ?? []) {
      if (error) this.errors.set(base, error);
      else this.errors.delete(base);
    }
    if (!outcomes) this.errors.clear();
    for (const { base, badges } of project.worktrees) {
      if (this.errors.has(base)) badges.set('fetch', { text: 'fetch failed', tone: 'muted' });
      else badges.delete('fetch');
    }
    project.host.changed();
    if (outcomes?.some(({ error, skipped }) => !error && !skipped)) this.failures = 0;
    if (!background && this.timer) this.wake();
    return outcomes;
  }

  /** Fetches in the background if that is due, and otherwise waits for its time. */
  wake(): void {
    const { host, isRepository } = this.project;
    const { background, interval_seconds: seconds } = host.config.fetch;
    clearTimeout(this.timer);
    this.timer = undefined;
    if (!background || !isRepository || this.isRunning || host.stopping.aborted) return;
    const wait = this.lastAt + seconds * 1000 * 2 ** Math.min(this.failures, MOST_DOUBLINGS) - performance.now();
    if (wait <= 0) void this.run();
    else if (this.isWatched) this.timer = setTimeout(() => this.isWatched && this.wake(), wait).unref();
  }

  private get isWatched(): boolean {
    return [...this.project.host.attachedClients].some(({ project }) => project === this.project);
  }

  private async bases(): Promise<string[]> {
    const { checkout, worktrees } = this.project;
    const usual = await loadProjectConfig(checkout).then(
      ({ config }) => config.base,
      () => undefined,
    );
    return [...new Set([usual || 'HEAD', ...worktrees.map(({ base }) => base)])];
  }

  private async run(): Promise<void> {
    this.isRunning = true;
    this.failures++;
    const outcomes = await this.fetch({}, true).catch(log);
    if (outcomes !== undefined && !outcomes?.some(({ error }) => error)) this.failures = 0;
    this.lastAt = performance.now();
    this.isRunning = false;
    // With nothing to fetch, no timer runs. The next change in the project makes it look again.
    if (outcomes?.some(({ upstream }) => upstream)) this.wake();
  }
}

export const fetcherOf = stateFor((project: Project) => new Fetcher(project));

/** Fetches now, whatever the settings say. A failure is part of the result. */
export async function fetchBases(project: Project, order: FetchOrder = {}): Promise<Fetched[]> {
  return (await fetcherOf(project).fetch(order)) ?? [];
}

export const fetchErrorOf = ({ project, base }: Worktree): string | null => fetcherOf(project).errors.get(base) ?? null;
