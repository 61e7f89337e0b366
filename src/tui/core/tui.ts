import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import type { HostClient } from '../../client/host-client.ts';
import type { Machine } from '../../client/machines/machine.ts';
import { Keymap } from '../../commands/keymap.ts';
import type { Alert } from '../../protocol/alerts.ts';
import type { ClientSettings } from '../../protocol/requests/client.ts';
import type { View } from '../../protocol/view.ts';
import { UserError } from '../../store/errors.ts';
import type { Attachment } from '../start/attach.ts';
import { App } from './app.ts';
import { Notices } from './chrome/notices.tsx';
import type { Grid } from './compositor/grid.ts';
import { Display } from './display.ts';
import { KnownMachine } from './known-machine.ts';
import type { Terminal } from './terminal/terminal.ts';

interface TuiEvents {
  leave: [message: string];
  alert: [alert: Alert];
  /** A machine's app has been made, for the features to register with. */
  app: [app: App];
  /** Keys that wait behind an action were typed for a screen that is not there. */
  keysAstray: [];
  settings: [];
}

/**
 * What belongs to the terminal, whichever machine it shows. Each machine has an `App` of its own, so a dialog or a late
 * answer can only ever act on the machine that it came from.
 */
export class Tui extends EventEmitter<TuiEvents> {
  readonly terminal: Terminal;
  readonly notices = new Notices(() => this.display.redraw());
  readonly display: Display;
  readonly local: KnownMachine;
  /** The client's own machine comes first. */
  readonly machines: KnownMachine[] = [];
  /** The machine on screen. */
  current: KnownMachine;
  /** They come from the client's own machine, and never from another. */
  settings: ClientSettings;
  keymap: Keymap;
  /** False once the user has hidden the sidebar. A host forgets that when the client leaves it. */
  sidebarWanted = true;
  windowFocused = true;
  /** When the user last typed, by `performance.now()`. */
  typedAt = -Infinity;
  /** Whether keys for a pane are waiting behind the action that is under way. The input queue supplies it. */
  hasTypedAhead = (): boolean => false;
  /** What was last put on the clipboard, and from which machine. */
  copied: { text: string; from: KnownMachine } | undefined;
  /** The last text that came to the clipboard from another machine. */
  foreignCopy: string | undefined;
  /** Counts the times that the user has stopped waiting for an action. What ends after one must not act on the screen. */
  waitsGivenUp = 0;

  /** `grid` is what the terminal shows already. */
  constructor({ terminal, settings, local, remote }: Attachment, grid: Grid) {
    super();
    this.terminal = terminal;
    this.settings = settings;
    this.keymap = new Keymap(settings);
    this.display = new Display(this, grid);
    this.local = this.add(local);
    this.current = remote ? this.add(remote.host, remote) : this.local;
  }

  get app(): App {
    if (this.current.app) return this.current.app;
    throw new Error('The machine on screen has no app.');
  }

  add(host: HostClient, remote?: Machine): KnownMachine {
    const machine = new KnownMachine(this, host, remote);
    this.machines.push(machine);
    this.machines.sort((a, b) => (a.remote?.name ?? '').localeCompare(b.remote?.name ?? ''));
    return machine;
  }

  makeApp(machine: KnownMachine, view: View): App {
    const app = new App(this, machine, view);
    this.emit('app', app);
    return app;
  }

  async reloadSettings(): Promise<void> {
    this.settings = await this.local.host.request('client.settings', {});
    this.keymap = new Keymap(this.settings);
    this.display.reloadTheme();
    // The host lays the grid out anew, as the sidebar may have moved.
    this.tellSize();
    this.emit('settings');
  }

  tellSize(): void {
    const { host, looks } = this.current;
    host.tell('client.resize', { size: this.terminal.size, looks });
  }

  /**
   * Shows a project of any machine. `act` is a request that moves the client there by itself, such as to a pane. Another
   * machine comes on screen only once that is done, and not at all if the user has stopped waiting.
   */
  async goTo(machine: KnownMachine, directory: string, act?: (app: App) => Promise<unknown>): Promise<App> {
    if (machine.isOnScreen) {
      const { app } = this;
      await (act ? act(app) : app.host.request('client.project', { directory }));
      return app;
    }
    const { waitsGivenUp, current } = this;
    const { size } = this.terminal;
    const isWanted = () => waitsGivenUp === this.waitsGivenUp && current === this.current;
    let app: App | undefined;
    try {
      app = await machine.attach(directory);
      if (isWanted()) await act?.(app);
      if (!isWanted()) throw new UserError(`Stayed here, as ${machine.name} was slow to answer.`);
    } catch (error) {
      if (app) machine.follow();
      if (isWanted()) this.emit('keysAstray');
      throw error;
    }
    this.show(app);
    if (!isDeepStrictEqual(size, this.terminal.size)) this.tellSize();
    return app;
  }

  private show(app: App): void {
    const before = this.app;
    before.keys.flush();
    before.keys.cancel();
    this.display.confirmFrames();
    this.current = app.machine;
    before.machine.hide();
    // What holds typed text is there again when the user comes back.
    for (const overlay of before.overlays.filter(({ keeps }) => !keeps)) before.close(overlay);
    before.attentionChanged();
    app.attentionChanged();
    app.emit('shown');
  }
}
