import type { Duplex } from 'node:stream';
import { REPEATABLE } from '../protocol/repeatable.ts';
import type { Method, Params, Result } from '../protocol/requests/index.ts';
import type { HostEvents } from '../protocol/view.ts';
import { encodeMessage, MAX_REQUEST_BYTES, readMessages } from '../protocol/wire.ts';
import { writeDirectly } from '../runtime/direct-io.ts';
import { UserError } from '../store/errors.ts';
import { paths } from '../store/paths.ts';

type HostMessage =
  | { id: number; result?: unknown; error?: string; binary?: true; again?: true }
  | { event: keyof HostEvents; data: never };

const LOST =
  'The connection to the canopy host was lost. Run the command again; "canopy status" says whether the host is up.';

/** A request was sent, and the connection broke before its answer. */
export class Interrupted extends UserError {
  /** Another bundle has its own copy of the class, so `instanceof` would not do. */
  readonly wasInterrupted = true;

  constructor() {
    super(
      'The connection to the canopy host broke before it answered. Panes keep running, but this may or may not have been done. ' +
        'Look ("canopy ls", "canopy queue") before you try again.',
    );
  }
}

export class HostSilent extends UserError {
  constructor() {
    super(
      `The canopy host does not answer. It may be suspended or overloaded, or fail to start; see ${paths.log}. ` +
        '"canopy restart-host" replaces it while the panes run on, and "canopy stop --force" ends it and them.',
    );
  }
}

export type Request = <M extends Method>(method: M, params: Params<M>) => Promise<Result<M>>;

/** A socket, or the bridge to another machine. */
export type Channel = Duplex & { destroySoon(): void };

/** A way to reach a host again. It alone knows how the connection is made, and how long to keep trying. */
export interface Link {
  /** Resolves to a new connection, or to undefined if no host is to be expected. */
  open(): Promise<Channel | undefined>;
  /** Makes the first requests on a new connection. If it rejects while that is up, the client gives up. */
  greet(request: Request, socket: Channel): Promise<void>;
  /** The client has been closed, so `open` is to give up. */
  close?(): void;
}

/** Whoever has state on the host's side of the connection. */
export interface Session {
  lost(): void;
  /** Puts that state back. Other requests wait until it has. */
  resume(request: Request): Promise<void>;
  /** The client is connected again, and has made none of the requests that were waiting yet. */
  resumed(): void;
  /** A request without a reply was made while there was no connection, and will never be sent. */
  dropped(method: Method, params: unknown): void;
}

interface Pending {
  method: Method;
  params: unknown;
  madeAt: number;
  /** A `greeting` belongs to one connection. What is `unsent` has certainly not been acted on. */
  stage: 'greeting' | 'unsent' | 'sent';
  resolve(result: never): void;
  reject(error: Error): void;
}

/** The client's end of the socket. With a link, it goes on over a new connection when one ends. */
export class HostClient {
  /** Resolves when there will be no more connections: to the reason, if a host refused the last one. */
  readonly closed: Promise<Error | undefined>;
  link: Link | undefined;
  session: Session | undefined;
  /** Whether the host is on another machine, and so not trusted with this one. */
  isRemote = false;
  /** While an event is handled: whether more have been read already. */
  moreFollow = false;
  private readonly pending = new Map<number, Pending>();
  private readonly listeners = new Map<keyof HostEvents, (data: never, bytes: Buffer) => void>();
  private state: 'connected' | 'away' | 'closed' = 'connected';
  private socket: Channel | undefined;
  private refusal: Error | undefined;
  private reconnecting = false;
  private lastId = 0;
  private becomeClosed = (_reason?: Error) => {};

  /** Without a socket, it waits for `connectThrough`. */
  constructor(socket?: Channel) {
    this.closed = new Promise((resolve) => {
      this.becomeClosed = resolve;
    });
    if (socket) this.listen(socket);
    else this.state = 'away';
  }

  /** Makes the first connection as it would any later one. The caller has until then to set `session`. */
  connectThrough(link: Link): void {
    this.link = link;
    this.reconnect().catch((error) => this.end(error));
  }

  /** While there is a refusal, a request that would wait for the next connection fails with it instead. */
  refuseWith(refusal: Error | undefined): void {
    this.refusal = refusal;
    for (const [id, { stage }] of this.pending) if (refusal && stage === 'unsent') this.fail(id, refusal);
  }

  get isConnected(): boolean {
    return this.state === 'connected' && !this.socket?.destroyed;
  }

  /** While there is no connection, a request waits for the next. */
  request<M extends Method>(method: M, params: Params<M>): Promise<Result<M>> {
    return this.ask(method, params, this.isConnected ? 'sent' : 'unsent');
  }

  /** The id of the request just made. */
  get lastRequest(): number {
    return this.lastId;
  }

  /** Cancels the unanswered requests in a range of ids. One that has begun to change something still finishes. */
  cancel(first: number, last = this.lastId): void {
    for (const [id, { stage }] of this.pending) {
      if (id < first || id > last || stage === 'greeting') continue;
      if (stage === 'sent') this.tell('request.cancel', { id });
      else this.fail(id, new UserError('Cancelled.'));
    }
  }

  /** A request with no reply. If it fails, the host sends a notice. It is never kept for a later connection. */
  tell<M extends Method>(method: M, params: Params<M>): void {
    if (this.isConnected) this.write({ method, params });
    else this.session?.dropped(method, params);
  }

  on<E extends keyof HostEvents>(event: E, listener: (data: HostEvents[E], bytes: Buffer) => void): void {
    this.listeners.set(event, listener);
  }

  close(): void {
    this.link?.close?.();
    this.link = undefined;
    this.socket?.destroySoon();
  }

  private ask<M extends Method>(method: M, params: Params<M>, stage: Pending['stage']): Promise<Result<M>> {
    return new Promise((resolve, reject) => {
      if (this.state === 'closed' || (stage === 'greeting' && this.socket?.destroyed)) throw new UserError(LOST);
      if (stage === 'unsent' && this.refusal) throw this.refusal;
      const id = ++this.lastId;
      if (stage !== 'unsent') this.write({ id, method, params });
      this.pending.set(id, { method, params, madeAt: performance.now(), stage, resolve, reject });
    });
  }

  private listen(socket: Channel): void {
    this.socket = socket;
    readMessages(socket, (message, bytes, moreFollow) => {
      this.moreFollow = moreFollow;
      this.receive(message as HostMessage, bytes);
    });
    socket.on('close', () => this.onClose());
  }

  private goAway(): void {
    if (this.state !== 'connected') return;
    this.state = 'away';
    if (this.link) this.session?.lost();
  }

  private onClose(): void {
    if (!this.link) return this.end();
    this.goAway();
    for (const [id, request] of this.pending) {
      if (request.stage === 'greeting') this.fail(id, new UserError(LOST));
      else if (REPEATABLE.has(request.method)) request.stage = 'unsent';
      // A request whose answer was lost is never made twice.
      else if (request.stage === 'sent') this.fail(id, new Interrupted());
    }
    this.refuseWith(this.refusal);
    if (!this.reconnecting) this.reconnect().catch((error) => this.end(error));
  }

  private async reconnect(): Promise<void> {
    const request: Request = (method, params) => this.ask(method, params, 'greeting');
    this.reconnecting = true;
    for (let socket = await this.link?.open(); socket; socket = await this.link?.open()) {
      const closed = new Promise((resolve) => socket.once('close', resolve));
      this.listen(socket);
      // The client may have been closed meanwhile.
      if (!this.link) break;
      try {
        await this.link.greet(request, socket);
        await this.session?.resume(request);
      } catch (error) {
        if (socket.writable) throw error;
      }
      if (socket.writable) return this.goOn();
      await closed;
    }
    this.end();
  }

  private goOn(): void {
    this.state = 'connected';
    this.reconnecting = false;
    this.session?.resumed();
    for (const [id, request] of this.pending) {
      if (request.stage !== 'unsent') continue;
      const { method, params, madeAt } = request;
      const { timeoutMs } = params as { timeoutMs?: number };
      const rest = timeoutMs === undefined ? {} : { timeoutMs: Math.max(0, timeoutMs - (performance.now() - madeAt)) };
      request.stage = 'sent';
      this.write({ id, method, params: { ...(params as object), ...rest } });
    }
  }

  private end(reason?: Error): void {
    this.state = 'closed';
    this.link = undefined;
    this.socket?.destroy();
    for (const id of this.pending.keys()) this.fail(id, reason ?? new UserError(LOST));
    this.becomeClosed(reason);
  }

  private fail(id: number, error: Error): void {
    this.pending.get(id)?.reject(error);
    this.pending.delete(id);
  }

  private write(message: unknown): void {
    const encoded = encodeMessage(message);
    if (encoded.length > MAX_REQUEST_BYTES)
      throw new UserError('That is too much to send at once (64 MB). Put it in a file.');
    if (this.socket?.writable) writeDirectly(this.socket, encoded);
  }

  private receive(message: HostMessage, bytes: Buffer): void {
    if ('event' in message) {
      if (message.event === 'goodbye') this.link = undefined;
      if (message.event === 'restarting') {
        this.goAway();
        this.socket?.end();
      }
      this.listeners.get(message.event)?.(message.data, bytes);
      return;
    }
    const waiter = this.pending.get(message.id);
    if (waiter && message.again) {
      if (waiter.stage === 'sent') waiter.stage = 'unsent';
      return;
    }
    this.pending.delete(message.id);
    if (message.error !== undefined) waiter?.reject(new UserError(message.error));
    else waiter?.resolve((message.binary ? bytes : message.result) as never);
  }
}
