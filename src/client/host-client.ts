import type { Socket } from 'node:net';
import type { Method, Params, Result } from '../protocol/requests/index.ts';
import type { HostEvents } from '../protocol/view.ts';
import { encodeMessage, MAX_REQUEST_BYTES, readMessages } from '../protocol/wire.ts';
import { writeDirectly } from '../runtime/direct-io.ts';
import { UserError } from '../store/errors.ts';
import { paths } from '../store/paths.ts';

type HostMessage =
  { id: number; result?: unknown; error?: string; binary?: true } | { event: keyof HostEvents; data: never };

const LOST =
  'The connection to the canopy host was lost. Run the command again; "canopy status" says whether the host is up.';

export class HostSilent extends UserError {
  constructor() {
    super(
      `The canopy host does not answer. It may be suspended or overloaded; see ${paths.log}. "canopy stop --force" ends it.`,
    );
  }
}

/** The client's end of the socket. */
export class HostClient {
  readonly closed: Promise<void>;
  /** While an event is handled: whether more have been read already. */
  moreFollow = false;
  private readonly pending = new Map<number, { resolve(result: never): void; reject(error: Error): void }>();
  private readonly listeners = new Map<keyof HostEvents, (data: never, bytes: Buffer) => void>();
  private lastId = 0;

  constructor(private readonly socket: Socket) {
    readMessages(socket, (message, bytes, moreFollow) => {
      this.moreFollow = moreFollow;
      this.receive(message as HostMessage, bytes);
    });
    this.closed = new Promise((resolve) => {
      socket.on('close', () => {
        for (const { reject } of this.pending.values()) reject(new UserError(LOST));
        resolve();
      });
    });
  }

  request<M extends Method>(method: M, params: Params<M>): Promise<Result<M>> {
    return new Promise((resolve, reject) => {
      if (this.socket.destroyed) throw new UserError(LOST);
      const id = ++this.lastId;
      this.write({ id, method, params });
      this.pending.set(id, { resolve, reject });
    });
  }

  /** The id of the request just made. */
  get lastRequest(): number {
    return this.lastId;
  }

  /** Cancels the unanswered requests in a range of ids. One that has begun to change something still finishes. */
  cancel(first: number, last = this.lastId): void {
    for (const id of this.pending.keys()) if (id >= first && id <= last) this.tell('request.cancel', { id });
  }

  /** A request with no reply. If it fails, the host sends a notice. */
  tell<M extends Method>(method: M, params: Params<M>): void {
    this.write({ method, params });
  }

  on<E extends keyof HostEvents>(event: E, listener: (data: HostEvents[E], bytes: Buffer) => void): void {
    this.listeners.set(event, listener);
  }

  close(): void {
    this.socket.destroySoon();
  }

  private write(message: unknown): void {
    const encoded = encodeMessage(message);
    if (encoded.length > MAX_REQUEST_BYTES)
      throw new UserError('That is too much to send at once (64 MB). Put it in a file.');
    writeDirectly(this.socket, encoded);
  }

  private receive(message: HostMessage, bytes: Buffer): void {
    if ('event' in message) {
      this.listeners.get(message.event)?.(message.data, bytes);
      return;
    }
    const waiter = this.pending.get(message.id);
    this.pending.delete(message.id);
    if (message.error !== undefined) waiter?.reject(new UserError(message.error));
    else waiter?.resolve((message.binary ? bytes : message.result) as never);
  }
}
