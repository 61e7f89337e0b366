import type { Request, Session } from '../../client/host-client.ts';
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
    this.app.emit('disconnected');
    this.app.redraw();
  }

  dropped(method: Method, params: unknown): void {
    if (method === 'client.input') this.droppedKeys += (params as { events: unknown[] }).events.length;
    else if (method === 'popup.input') this.droppedKeys++;
    else return;
    this.app.say(DROPPING, 'warning');
  }

  async resume(request: Request): Promise<void> {
    const { app } = this;
    const { project, focused, alone, broadcast } = app.view;
    const place = { project: project.root, focused, zoomed: alone === 'zoomed', sidebar: app.sidebarWanted };
    await request('client.colours', app.terminal.abilities.colours);
    await request('client.attach', { size: app.terminal.size, resume: { ...place, watching: app.isWatching } });
    // The client counts as connected once this has resolved.
    setImmediate(() => {
      // The window may have changed since, and the frames that have come since were not confirmed.
      app.host.tell('client.resize', { size: app.terminal.size });
      app.host.tell('client.painted', {});
      app.host.tell('client.painted', {});
      this.report(broadcast !== null);
      app.emit('reconnected');
    });
  }

  private report(wasBroadcasting: boolean): void {
    const losses = [
      this.droppedKeys > 0 && `Dropped ${counted(this.droppedKeys, 'key')} typed meanwhile.`,
      this.mayHaveLostKeys && !this.warned && 'The last keys before it may have been dropped.',
      wasBroadcasting && 'Broadcast is off.',
    ].filter(Boolean);
    this.app.notices.remove(DROPPING);
    this.app.say(['Reconnected to the host.', ...losses].join(' '), losses.length > 0 ? 'warning' : 'good');
    this.droppedKeys = 0;
    this.warned = false;
  }
}
