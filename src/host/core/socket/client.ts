import { once, setMaxListeners } from 'node:events';
import type { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import type { Environment } from '../../../panes/environment.ts';
import type { HostEvents } from '../../../protocol/view.ts';
import { encodeMessage } from '../../../protocol/wire.ts';
import { writeDirectly } from '../../../runtime/direct-io.ts';
import type { AttachedClient } from '../clients/attached-client.ts';
import type { Follower } from '../clients/follower.ts';
import type { Painted } from '../clients/painter.ts';
import type { Project } from '../projects/project.ts';
import type { Requester } from './requester.ts';

const MAX_UNREAD_BYTES = 4 * 1024 * 1024;
/** A client that keeps asking and never reads is dropped. */
const MAX_UNREAD_REPLY_BYTES = 64 * 1024 * 1024;
/** Frames have their own flow control, and the others decide where the user's keys go. */
const NEVER_DROPPED = new Set<keyof HostEvents>(['paint', 'popupOpened', 'popupClosed']);

/** One connection: a command, or a terminal once it attaches. */
export class Client {
  /** The client's protocol version, which is undefined until it has said hello. */
  protocol: number | undefined;
  /** The value of CANOPY_TICKET, if the client runs in a pane. */
  token: string | undefined;
  cwd = '/';
  /** The user's own environment, even if the client runs in an account's pane. */
  env: Environment = {};
  /** Where `--env NAME` finds its value. */
  passable: Environment = {};
  project: Project | undefined;
  attached: AttachedClient | undefined;
  /** Set instead of `attached` while its terminal shows another machine. */
  follower: Follower | undefined;
  /** The popups that it shows. They stay open while it is at another machine. */
  readonly popups = new Set<Painted>();
  /** The client's requests that are not answered yet, by id. */
  readonly requests = new Map<number, Requester>();
  readonly featureState = new Map<symbol, unknown>();
  private readonly leaving = new AbortController();

  constructor(private readonly socket: Socket) {
    // Each request that waits listens to this signal.
    setMaxListeners(0, this.gone);
    socket.on('close', () => this.leaving.abort());
  }

  get gone(): AbortSignal {
    return this.leaving.signal;
  }

  reply(id: number, outcome: { result: unknown } | { error: string } | { again: true }): void {
    if (this.socket.writableLength > MAX_UNREAD_REPLY_BYTES) this.socket.destroy();
    else if ('result' in outcome && Buffer.isBuffer(outcome.result)) this.write({ id, binary: true }, outcome.result);
    else this.write({ id, ...outcome });
  }

  /** Tells the client that the host is handing over. Resolves when it has hung up. */
  async sendAway(): Promise<void> {
    // One that has not been greeted has nothing under way, and tries again when the connection ends.
    if (this.protocol === undefined || this.gone.aborted) return;
    this.write({ event: 'restarting', data: {} });
    await once(this.gone, 'abort');
  }

  /** Holds up a stream whose bytes go to this client, if the client has not yet read the earlier ones. */
  throttle(source: Readable): void {
    if (!this.socket.writableNeedDrain) return;
    source.pause();
    this.socket.once('drain', () => source.resume());
  }

  /** Most events are dropped while the client is not reading. Returns whether this one was sent. */
  send<E extends keyof HostEvents>(event: E, data: HostEvents[E], bytes?: Buffer): boolean {
    const sends = NEVER_DROPPED.has(event) || this.socket.writableLength < MAX_UNREAD_BYTES;
    if (sends) this.write({ event, data }, bytes);
    return sends;
  }

  private write(message: unknown, bytes?: Buffer): void {
    if (this.socket.writable) writeDirectly(this.socket, encodeMessage(message, bytes));
  }
}
