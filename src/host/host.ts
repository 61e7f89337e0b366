import { EventEmitter, setMaxListeners } from 'node:events';
import type { Agent } from '../agents/agent.ts';
import { agentCatalogue } from '../agents/catalogue.ts';
import type { Snapshot } from '../protocol/git-facts.ts';
import type { PaneState } from '../protocol/pane-info.ts';
import type { Colours } from '../protocol/screen.ts';
import type { Happening } from '../protocol/timeline.ts';
import type { Notice } from '../protocol/view.ts';
import { defaultConfig, loadConfig } from '../store/config.ts';
import { paths } from '../store/paths.ts';
import type { Viewer } from './clients/viewer.ts';
import { log } from './log.ts';
import type { Pane } from './panes/pane.ts';
import { Sampler } from './panes/sampler.ts';
import { Freshness } from './projects/freshness.ts';
import type { Project } from './projects/project.ts';
import { Projects } from './projects/projects.ts';
import type { Worktree } from './projects/worktree.ts';
import type { Turn } from './review/turns.ts';
import { shutDown } from './stop.ts';
import { Worker } from './worker/worker.ts';

interface HostEvents {
  projectOpened: [project: Project];
  projectSaved: [project: Project];
  /** The state folder may have been deleted, and has been made again. */
  stateLost: [];
  paneAdded: [pane: Pane];
  paneState: [pane: Pane, before: PaneState];
  paneClosed: [pane: Pane];
  /** Its files or its HEAD. */
  worktreeChanged: [worktree: Worktree];
  /** Made anew, and not brought back. */
  worktreeCreated: [worktree: Worktree];
  worktreeRemoved: [worktree: Worktree];
  turnStarted: [turn: Turn];
  turnEnded: [turn: Turn, after: Snapshot];
  /** A client has attached to a project, or switched to it. */
  arrived: [viewer: Viewer];
  /** For the timeline. */
  happened: [project: Project, happening: Happening];
}

/** Holds the host's parts together, and tells each of them what happens in the others. */
export class Host extends EventEmitter<HostEvents> {
  config = defaultConfig;
  agents: Map<string, Agent> = agentCatalogue({});
  readonly worker = new Worker();
  readonly projects = new Projects(this);
  readonly sampler = new Sampler(this);
  readonly freshness = new Freshness();
  readonly viewers = new Set<Viewer>();
  /** The default colours of the last client's terminal. */
  colours: Colours = {};
  pasteBuffer = '';
  /** Awaited when the host stops, before any process is ended. */
  readonly lastTasks: (() => Promise<unknown>)[] = [];
  /** Resolves when saved state has been read. No request is answered before. */
  readonly ready: Promise<void>;
  private becomeReady = () => {};
  private readonly unheardWarnings: string[] = [];
  private settling: NodeJS.Immediate | undefined;
  private readonly stopper = new AbortController();

  constructor() {
    super();
    setMaxListeners(0, this, this.stopping);
    this.ready = new Promise((resolve) => {
      this.becomeReady = resolve;
    });
  }

  async start(): Promise<void> {
    this.worker.start();
    await this.reloadConfig();
    await this.projects.load();
    this.becomeReady();
  }

  /** Returns what is wrong with the file. */
  async reloadConfig(): Promise<string[]> {
    const { config, warnings } = await loadConfig(paths.config, this.config);
    this.config = config;
    this.agents = agentCatalogue(config.agents);
    return warnings;
  }

  /** Call after anything that clients show, or that sizes panes, has changed. */
  changed(): void {
    this.settling ??= setImmediate(() => this.settle());
  }

  settle(): void {
    if (!this.settling) return;
    clearImmediate(this.settling);
    this.settling = undefined;
    for (const project of this.projects) project.fitPanes();
    for (const viewer of this.viewers) viewer.look();
    for (const viewer of this.viewers) viewer.refresh();
    this.freshness.follow([...this.viewers].map((viewer) => viewer.project));
  }

  notify(notice: Notice): void {
    for (const viewer of this.viewers) viewer.client.send('notice', notice);
  }

  /** Shown to whoever is attached, or else to the next client. */
  warn(text: string): void {
    log(text);
    if (this.viewers.size === 0) this.unheardWarnings.push(text);
    this.notify({ text, tone: 'warning' });
  }

  takeWarnings(): string[] {
    return this.unheardWarnings.splice(0);
  }

  /** Aborts when the host begins to stop. */
  get stopping(): AbortSignal {
    return this.stopper.signal;
  }

  /** Saves what it can, and exits. */
  stop(): void {
    if (this.stopping.aborted) return;
    this.stopper.abort();
    void shutDown(this);
  }
}
