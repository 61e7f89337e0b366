import type { HostClient, Request, Session } from '../../client/host-client.ts';
import type { Machine } from '../../client/machines/machine.ts';
import type { Method } from '../../protocol/requests/index.ts';
import type { HostEvents, Notice, PaneSummary, ProjectSummary, View } from '../../protocol/view.ts';
import { UserError } from '../../store/errors.ts';
import type { App } from './app.ts';
import { Reconnection } from './reconnection.ts';
import type { Tui } from './tui.ts';

/** Updates add up, so this bounds what a host can make the client keep. */
const MAX_SUMMARY_LENGTH = 8 * 1024 * 1024;
/** A remote machine that is not on screen gets one notice in this time, and any gets one notification. */
const QUIET_MS = 1000;

/** The project of a view, and then the others. */
function summariesIn({ project, panes, worktrees, otherProjects }: View): ProjectSummary[] {
  const news = worktrees.flatMap(({ name, pr }) => (pr?.news ? { worktree: name, text: pr.news } : []));
  return [{ ...project, members: panes, news }, ...otherProjects];
}

/** A machine's host, this one's included. The client is attached to the one on screen, and follows the others. */
export class KnownMachine implements Session {
  /** It is made when the machine is first shown. */
  app: App | undefined;
  /** Whether the host is to send frames, rather than summaries. */
  attached = false;
  private reconnection: Reconnection | undefined;
  private followed: ProjectSummary[] = [];
  private outline: NonNullable<HostEvents['summaries']['projects']> = [];
  private panes = new Map<string, { pane: PaneSummary; length: number }>();
  /** The host has lost what the app had open there. */
  private hasReconnected = false;
  private readonly lastAt = { notice: -Infinity, alert: -Infinity };

  /** `remote` is undefined for the client's own machine. */
  constructor(
    private readonly tui: Tui,
    readonly host: HostClient,
    readonly remote?: Machine,
  ) {
    host.session = this;
    host.on('paint', (frame, bytes) => this.receive(frame, bytes));
    host.on('summaries', (update) => this.update(update));
    host.on('notice', (notice) => this.say(notice));
    host.on('alert', ({ title, body }) => {
      if (this.mayInterrupt('alert')) tui.emit('alert', { title: this.signed(title), body });
    });
    remote?.on('change', () => tui.display.redraw());
  }

  get name(): string {
    const isTaken = () => this.tui.machines.some(({ remote }) => remote?.name === 'local');
    return this.remote?.name ?? (isTaken() ? 'this machine' : 'local');
  }

  get isOnScreen(): boolean {
    return this.tui.current === this;
  }

  /** What is known of it is then its last state. A host that only restarts is back too soon to count. */
  get isUnreachable(): boolean {
    return this.remote?.state === 'unreachable';
  }

  /** On screen, the project that is shown comes first. */
  get projects(): ProjectSummary[] {
    return this.isOnScreen && this.app ? summariesIn(this.app.view) : this.followed;
  }

  keyOf(root: string): string {
    return `${this.remote?.name ?? ''}\0${root}`;
  }

  /** Whatever a remote host says is marked with its machine, so that it cannot pass for another's. */
  say({ text, tone }: Notice): void {
    if (this.isOnScreen || this.mayInterrupt('notice')) this.tui.notices.add({ text: this.signed(text), tone });
  }

  /** Runs a task once the machine is reachable and on screen, and again if it loses its link. It must be safe to repeat. */
  async whenReachable<Result>(task: () => Promise<Result>): Promise<Result> {
    for (;;) {
      await this.isBack();
      try {
        return await task();
      } catch (error) {
        if (!this.isUnreachable) throw error;
      }
    }
  }

  /** Makes the app for a view that has come. */
  adopt(view: View): App {
    this.attached = true;
    this.app = this.tui.makeApp(this, view);
    this.reconnection = new Reconnection(this.app);
    return this.app;
  }

  /** Has the host send a project's frames. No pane there counts as seen until the app is shown. */
  async attach(directory: string): Promise<App> {
    const { host, tui } = this;
    if (!host.isConnected) throw this.remote?.problem ?? new UserError(`${this.name} is not connected yet.`);
    if (this.attached) throw new UserError(`${this.name} has not answered yet.`);
    const earlier = this.app;
    const enter = { directory, sidebar: tui.sidebarWanted };
    this.attached = true;
    try {
      host.tell('client.colours', tui.terminal.abilities.colours);
      await host.request('client.attach', { size: tui.terminal.size, looks: this.looks, enter });
      if (!this.app) throw new UserError(`${this.name} sent no view.`);
      const tasks = this.hasReconnected && earlier ? earlier.resumptions : [];
      this.hasReconnected = false;
      for (const task of tasks) await task(host.request.bind(host));
      return this.app;
    } catch (error) {
      this.follow();
      throw error;
    }
  }

  /** Has the host send only summaries. Nothing waits for its answer. */
  follow(): void {
    this.attached = false;
    this.app?.screens.clear();
    this.host.tell('client.follow', { project: this.app?.view.project.root });
  }

  /** The settings that a host lays a client out by. This machine's host reads them from the config itself. */
  get looks() {
    const { sidebar, first_tab: firstTab } = this.tui.settings;
    return this.remote && { sidebar, firstTab };
  }

  lost(): void {
    this.hasReconnected = true;
    if (this.isOnScreen) this.reconnection?.lost();
  }

  dropped(method: Method, params: unknown): void {
    if (this.isOnScreen) this.reconnection?.dropped(method, params);
  }

  async resume(request: Request): Promise<void> {
    if (!this.isOnScreen) return;
    await this.reconnection?.resume(request);
    this.hasReconnected = false;
  }

  resumed(): void {
    if (this.isOnScreen) this.reconnection?.resumed();
    else this.follow();
    this.tui.display.redraw();
  }

  /** Call when it leaves the screen. */
  hide(): void {
    const view = this.app?.view;
    if (view) this.followed = summariesIn(view).slice(view.panes.length + view.worktrees.length > 0 ? 0 : 1);
    this.reconnection?.abandon();
    this.follow();
  }

  private isBack(): Promise<void> {
    const { app, remote } = this;
    return new Promise((resolve) => {
      const check = () => {
        if (this.isUnreachable || !this.isOnScreen) return;
        remote?.off('change', check);
        app?.off('shown', check);
        resolve();
      };
      remote?.on('change', check);
      app?.on('shown', check);
      check();
    });
  }

  private signed(text: string): string {
    return this.remote ? `${this.name}: ${text}` : text;
  }

  private mayInterrupt(kind: 'notice' | 'alert'): boolean {
    const now = performance.now();
    if (this.remote && now - this.lastAt[kind] < QUIET_MS) return false;
    this.lastAt[kind] = now;
    return true;
  }

  private receive(frame: HostEvents['paint'], bytes: Buffer): void {
    if (!this.attached) return;
    const app = this.app ?? (frame.view && this.adopt(frame.view));
    app?.receive(frame, bytes);
  }

  private update({ projects = this.outline, panes: changed }: HostEvents['summaries']): void {
    const known = this.panes;
    for (const pane of changed) known.set(pane.id, { pane, length: JSON.stringify(pane).length });
    let room = MAX_SUMMARY_LENGTH;
    const take = (id: string) => {
      const entry = known.get(id);
      if (!entry || !known.delete(id) || entry.length > room) return [];
      room -= entry.length;
      this.panes.set(id, entry);
      return entry.pane;
    };
    this.panes = new Map();
    this.outline = projects;
    this.followed = projects.map((project) => ({ ...project, members: project.members.flatMap(take) }));
    this.tui.display.redraw();
  }
}
