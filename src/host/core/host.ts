import { EventEmitter, setMaxListeners } from 'node:events';
import type { Agent } from '../../agents/agent.ts';
import { agentCatalogue } from '../../agents/catalogue.ts';
import type { PaneState } from '../../protocol/pane-info.ts';
import { type Method, requests } from '../../protocol/requests/index.ts';
import type { TimelineEvent } from '../../protocol/timeline.ts';
import type { Notice } from '../../protocol/view.ts';
import { defaultConfig, loadConfig } from '../../store/config.ts';
import { paths } from '../../store/paths.ts';
import type { Colours } from '../../terminal/screen.ts';
import type { AttachedClient } from './clients/attached-client.ts';
import { Carrier } from './handover/carrier.ts';
import { programFiles } from './handover/program.ts';
import { log } from './log.ts';
import type { Pane } from './panes/pane.ts';
import { Sampler } from './panes/sampler.ts';
import type { Project } from './projects/project.ts';
import { Projects } from './projects/projects.ts';
import { WorktreeScanner } from './projects/scanner.ts';
import type { Worktree } from './projects/worktree.ts';
import type { Client } from './socket/client.ts';
import type { Context, Handler } from './socket/context.ts';
import { shutDown } from './stop.ts';
import { Worker } from './worker/worker.ts';

const MAX_CARRIED_PASTE = 1024 * 1024;

/** A feature adds events of its own by declaring this interface again, as features/turns/index.ts does. */
export interface HostEvents {
  projectOpened: [project: Project];
  projectSaved: [project: Project];
  /** The state folder may have been deleted, and has been made again. */
  stateLost: [];
  /** The host has loaded its state and taken over from any earlier one. It is about to answer requests. */
  takenOver: [];
  /** A feature with work that cannot be handed over adds a sentence that says so, and the host is not restarted. */
  restartAsked: [objections: string[]];
  paneAdded: [pane: Pane];
  paneState: [pane: Pane, before: PaneState];
  paneClosed: [pane: Pane];
  /** The pane's agent is in another conversation, or in none. */
  conversationChanged: [pane: Pane];
  /** The worktree's files or its HEAD have changed. */
  worktreeChanged: [worktree: Worktree];
  /** The worktree has been scanned, whether or not the scan found a change. */
  worktreeScanned: [worktree: Worktree];
  /** A worktree has been made or adopted. Restoring a removed one does not count. */
  worktreeCreated: [worktree: Worktree];
  worktreeRemoved: [worktree: Worktree];
  /** A sandbox is about to start in this worktree. */
  sandboxPrepared: [worktree: Worktree];
  /** A client has attached to a project, or switched to it. With `again`, it has only reconnected. */
  arrived: [attached: AttachedClient, again: boolean];
  /** A client has begun to follow the host, while it shows another machine. */
  followed: [client: Client];
  /** `currentProfile()` has changed. */
  profileChanged: [];
  /** Something has happened that belongs in the project's timeline. */
  timelineEvent: [project: Project, event: TimelineEvent];
}

/** Moments at which the host waits for the features before it goes on. */
interface HostHooks {
  /** A client has said hello, and has made no other request yet. */
  greeting: [client: Client];
  /** A project is being opened, and no git job has run in it yet. */
  projectOpening: [project: Project];
  /** A project has its saved panes back. No request about it is answered until this is over. */
  projectRestoring: [project: Project];
  /** A project has moved to a folder that may be only a copy of its old one. */
  projectReplaced: [project: Project];
  /** A feature that knows of worktrees which the project does not list adds their keys. */
  collectingKeys: [project: Project, keys: string[]];
  /** The host is stopping or handing over, and has ended no process yet. */
  stopping: [];
}

/** Holds the host's parts together, and tells each of them what happens in the others. */
export class Host extends EventEmitter<HostEvents> {
  config = defaultConfig;
  agents: Map<string, Agent> = agentCatalogue({});
  readonly carrier = new Carrier((text) => this.warn(text));
  readonly worker = new Worker();
  readonly projects = new Projects(this);
  readonly sampler = new Sampler(this);
  readonly scanner = new WorktreeScanner();
  readonly clients = new Set<Client>();
  /** The requests that a hand-over waits for. */
  readonly requestsUnderWay = new Set<Promise<unknown>>();
  readonly attachedClients = new Set<AttachedClient>();
  /** The default colours of the last client's terminal. */
  colours: Colours = {};
  /** Set once the host is on its way out: whether it will be followed by another. */
  successor: 'restart' | 'none' | undefined;
  /** Resolves when saved state has been read. No request is answered before. */
  readonly ready: Promise<void>;
  private readonly handlers = new Map<Method, (params: never, context: Context) => unknown>();
  private readonly hooks = new EventEmitter().setMaxListeners(0);
  private copied = `${this.carrier.received.values.get('paste buffer') ?? ''}`;
  private becomeReady = () => {};
  private unheardWarnings: string[] = [];
  private settling: NodeJS.Immediate | undefined;
  private readonly stopper = new AbortController();

  constructor() {
    super();
    setMaxListeners(0, this, this.stopping);
    this.ready = new Promise((resolve) => {
      this.becomeReady = resolve;
    });
    this.carrier.follow('paste buffer', () => (this.copied.length > MAX_CARRIED_PASTE ? '' : this.copied));
  }

  /** The clients that have a user to tell: those that are attached, and those that follow. */
  get audience(): Client[] {
    return [...this.clients].filter(({ attached, follower, gone }) => (attached ?? follower) && !gone.aborted);
  }

  get pasteBuffer(): string {
    return this.copied;
  }

  set pasteBuffer(text: string) {
    this.copied = text;
    this.carrier.touch('paste buffer');
  }

  /** Registers the handler of a request. Each request has exactly one. */
  handle<M extends Method>(method: M, handler: Handler<M>): void {
    if (this.handlers.has(method)) throw new Error(`The request "${method}" has two handlers.`);
    this.handlers.set(method, handler);
  }

  /** Calls a request's handler. Only the gate may do so, once it has checked the parameters and the sender's rights. */
  dispatch(method: Method, params: object, context: Context): unknown {
    return this.handlers.get(method)?.(params as never, context);
  }

  /** Registers a task that the host waits for at one of the moments in `HostHooks`. */
  hook<Name extends keyof HostHooks>(name: Name, task: (...args: HostHooks[Name]) => Promise<unknown>): void {
    this.hooks.on(name, task);
  }

  /** Runs a hook's tasks side by side. A task that fails is logged, and does not stop the others. */
  async runHooks<Name extends keyof HostHooks>(name: Name, ...args: HostHooks[Name]): Promise<void> {
    const tasks = this.hooks.listeners(name).map(async (task) => task(...args));
    await Promise.all(tasks.map((task) => task.catch(log)));
  }

  async start(): Promise<void> {
    const unhandled = Object.keys(requests).filter((method) => !this.handlers.has(method as Method));
    if (unhandled.length > 0) throw new Error(`These requests have no handler: ${unhandled.join(', ')}.`);
    // They are opened now, while the package certainly holds this version.
    programFiles();
    await this.reloadConfig();
    await this.projects.load();
    this.carrier.begin();
    this.emit('takenOver');
    this.becomeReady();
  }

  /** Reads the config again, and returns warnings about what is wrong with it. */
  async reloadConfig(): Promise<string[]> {
    const { config, warnings } = await loadConfig(paths.config, this.config);
    this.config = config;
    this.agents = agentCatalogue(config.agents, config.resume);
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
    for (const attached of this.attachedClients) attached.look();
    for (const attached of this.attachedClients) attached.refresh();
    for (const { follower } of this.clients) follower?.refresh();
    this.scanner.follow([...this.attachedClients].map((attached) => attached.project));
  }

  notify(notice: Notice): void {
    for (const client of this.audience) client.send('notice', notice);
  }

  /** Shows a warning in every terminal, or to the next client if there is none. */
  warn(text: string): void {
    log(text);
    if (this.audience.length === 0) this.unheardWarnings.push(text);
    this.notify({ text, tone: 'warning' });
  }

  /** Keeps a warning that is no longer true from the next client. */
  withdrawWarning(text: string): void {
    this.unheardWarnings = this.unheardWarnings.filter((each) => each !== text);
  }

  takeWarnings(): string[] {
    return this.unheardWarnings.splice(0);
  }

  /** Aborts when the host begins to stop or to hand over. */
  get stopping(): AbortSignal {
    return this.stopper.signal;
  }

  /** Cancels the work that has changed nothing yet. */
  windDown(): void {
    this.stopper.abort();
  }

  /** Saves what can be saved, ends the panes' processes, and exits. */
  stop(): void {
    if (this.successor === 'none') return;
    this.successor = 'none';
    this.carrier.dismiss();
    this.windDown();
    void shutDown(this);
  }
}
