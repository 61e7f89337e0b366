import { isDeepStrictEqual } from 'node:util';
import type { Request, Session } from '../../client/host-client.ts';
import type { Size } from '../../layout/rect.ts';
import type { Method } from '../../protocol/requests/index.ts';
import { counted } from '../../text/words.ts';
import type { App } from './app.ts';

/** Keys that were sent this shortly before the connection broke may never have been read. */
const IN_FLIGHT_MS = 250;
const DROPPING = 'Reconnecting to the host. What you type is dropped.';

/**
 * Takes the interface through a time without a connection, whatever the cause. Keys for a pane are dropped and counted,
 * never replayed: by then the pane may show a dialog that the user has not seen.
 */
export class Reconnection implements Session {
  private droppedKeys = 0;
  private typedAt = -Infinity;
  private warned = false;
  private wasBroadcasting = false;
  private unconfirmedFrames = 0;
  private sentSize: Size | undefined;
  private mayHaveLostKeys = false;

  constructor(private readonly app: App) {
    app.terminal.on('input', () => {
      this.typedAt = performance.now();
    });
    app.host.on('restarting', () => {
      this.warned = true;
    });
  }

  lost(): void {
    this.mayHaveLostKeys = performance.now() - this.typedAt < IN_FLIGHT_MS;
    this.wasBroadcasting = this.app.view.broadcast !== null;
    this.app.redraw();
  }

  dropped(method: Method, params: unknown): void {
    if (method === 'client.painted') this.unconfirmedFrames++;
    if (method === 'client.input') this.droppedKeys += (params as { events: unknown[] }).events.length;
    else if (method === 'popup.input') this.droppedKeys++;
    else return;
    this.app.say(DROPPING, 'warning');
  }

  async resume(request: Request): Promise<void> {
    const { app } = this;
    const { project, focused, alone } = app.view;
    const place = { project: project.root, focused, zoomed: alone === 'zoomed', sidebar: app.sidebarWanted };
    this.sentSize = app.terminal.size;
    await request('client.colours', app.terminal.abilities.colours);
    await request('client.attach', { size: this.sentSize, resume: { ...place, watching: app.isWatching } });
    for (const task of app.resumptions) await task(request);
  }

  resumed(): void {
    const { host, terminal } = this.app;
    if (!isDeepStrictEqual(terminal.size, this.sentSize)) host.tell('client.resize', { size: terminal.size });
    for (; this.unconfirmedFrames > 0; this.unconfirmedFrames--) host.tell('client.painted', {});
    this.report();
    this.app.emit('reconnected');
  }

  private report(): void {
    const losses = [
      this.droppedKeys > 0 && `Dropped ${counted(this.droppedKeys, 'key')} typed meanwhile.`,
      this.mayHaveLostKeys && !this.warned && 'The last keys before it may have been dropped.',
      this.wasBroadcasting && 'Broadcast is off.',
    ].filter(Boolean);
    this.app.notices.remove(DROPPING);
    this.app.say(['Reconnected to the host.', ...losses].join(' '), losses.length > 0 ? 'warning' : 'good');
    this.droppedKeys = 0;
    this.warned = false;
  }
}
