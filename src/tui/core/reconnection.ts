import { isDeepStrictEqual } from 'node:util';
import type { Request, Session } from '../../client/host-client.ts';
import type { Size } from '../../layout/rect.ts';
import { CLIENT_PATIENCE_MS } from '../../protocol/bridge.ts';
import type { Method } from '../../protocol/requests/index.ts';
import { paths } from '../../store/paths.ts';
import { counted } from '../../text/words.ts';
import type { App } from './app.ts';

/** Keys that were sent this shortly before the connection broke may never have been read. */
const IN_FLIGHT_MS = 250;
/** A host on this machine that stays away so long is failing to start. */
const OVERDUE_MS = 10_000;
const OVERDUE = `No host has started yet, and the panes are waiting for one. Run "canopy restart-host" in another terminal, or see ${paths.log}.`;

/**
 * Takes the interface through a time without a connection, whatever the cause. Keys for a pane are dropped and counted,
 * never replayed: by then the pane may show a dialog that the user has not seen.
 */
export class Reconnection implements Session {
  /** How the messages name the other end. */
  private readonly name: string;
  private readonly dropping: string;
  /** What the user was told of the loss, which is taken back when it is over. */
  private cause = '';
  private warned = false;
  private wasBroadcasting = false;
  private unconfirmedFrames = 0;
  private sentSize: Size | undefined;
  private mayHaveLostKeys = false;
  private reminder: NodeJS.Timeout | undefined;

  constructor(private readonly app: App) {
    this.name = app.machine.remote?.name ?? 'the host';
    this.dropping = `Reconnecting to ${this.name}. What you type is dropped.`;
    app.host.on('restarting', () => {
      this.warned = true;
    });
  }

  lost(): void {
    const { machine, tui } = this.app;
    // A link that stalls goes on taking keys until its silence is noticed.
    const unsureMs = IN_FLIGHT_MS + (machine.remote ? CLIENT_PATIENCE_MS : 0);
    this.mayHaveLostKeys = performance.now() - tui.typedAt < unsureMs;
    this.cause = machine.remote?.problem?.message ?? '';
    if (this.cause) this.app.say(this.cause, 'warning');
    if (!machine.remote) this.reminder ??= setInterval(() => this.app.say(OVERDUE, 'warning'), OVERDUE_MS).unref();
    this.wasBroadcasting = this.app.view.broadcast !== null;
    this.app.redraw();
  }

  dropped(method: Method, params: unknown): void {
    if (method === 'client.painted') this.unconfirmedFrames++;
    if (method === 'client.input') this.app.droppedKeys += (params as { events: unknown[] }).events.length;
    else if (method === 'popup.input') this.app.droppedKeys++;
    else return;
    this.app.say(this.dropping, 'warning');
  }

  async resume(request: Request): Promise<void> {
    const { app } = this;
    const { project, focused, alone } = app.view;
    const place = { project: project.root, focused, zoomed: alone === 'zoomed', sidebar: app.tui.sidebarWanted };
    this.sentSize = app.terminal.size;
    await request('client.colours', app.terminal.abilities.colours);
    const arrival = { size: this.sentSize, looks: app.machine.looks };
    await request('client.attach', { ...arrival, resume: { ...place, watching: app.isWatching } }).catch((error) => {
      // A project that has gone meanwhile must not cost the whole machine.
      if (!app.machine.remote) throw error;
      return request('client.attach', { ...arrival, resume: { ...place, project: '/', watching: app.isWatching } });
    });
    for (const task of app.resumptions) await task(request);
  }

  resumed(): void {
    const { host, terminal, tui } = this.app;
    if (!isDeepStrictEqual(terminal.size, this.sentSize)) tui.tellSize();
    for (; this.unconfirmedFrames > 0; this.unconfirmedFrames--) host.tell('client.painted', {});
    this.report();
    tui.emit('keysAstray');
  }

  /** The user has gone to another machine, so there will be nothing to report. */
  abandon(): void {
    this.clearNotices();
    this.app.droppedKeys = this.unconfirmedFrames = 0;
    this.warned = false;
  }

  private clearNotices(): void {
    clearInterval(this.reminder);
    this.reminder = undefined;
    for (const text of [this.cause, this.dropping, OVERDUE]) this.app.notices.remove(text);
  }

  private report(): void {
    const losses = [
      this.app.droppedKeys > 0 && `Dropped ${counted(this.app.droppedKeys, 'key')} typed meanwhile.`,
      this.mayHaveLostKeys && !this.warned && 'The last keys before it may have been dropped.',
      this.wasBroadcasting && 'Broadcast is off.',
    ].filter(Boolean);
    this.clearNotices();
    this.app.say([`Reconnected to ${this.name}.`, ...losses].join(' '), losses.length > 0 ? 'warning' : 'good');
    this.app.droppedKeys = 0;
    this.warned = false;
  }
}
