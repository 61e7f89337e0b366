// Another machine's host: reached over ssh, and reached again whenever the link is lost.
import { EventEmitter } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import type { HostGreeting } from '../../protocol/requests/client.ts';
import { PROTOCOL } from '../../protocol/wire.ts';
import { messageOf } from '../../store/errors.ts';
import type { Connection } from '../connect.ts';
import { HostClient } from '../host-client.ts';
import { Bridge } from '../ssh/bridge.ts';
import type { MachineRecord } from './list.ts';
import { MachineProblem, OtherVersion } from './problem.ts';

/** `connecting` is the first attempt, or the moment that a host takes to restart. Later attempts stay `unreachable`. */
export type MachineState = 'connecting' | 'connected' | 'unreachable';

const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 15_000;
/** For what only the user can mend. Failed logins in quick succession get an address banned. */
const LONG_WAIT_MS = 120_000;
/** A connection that ends sooner than this counts as a failed attempt. */
const STABLE_MS = 10_000;

export interface MachineOptions {
  /** The project's directory there. By default it is the home. */
  directory?: string | undefined;
  /** Whether ssh may use the terminal for the first login. It never does for those that follow by themselves. */
  ask?: boolean;
  /** How long requests wait for a lost link. By default they fail at once, so none takes effect long after it was made. */
  patienceMs?: number;
}

interface MachineEvents {
  /** `state`, `problem` or `retryAt` has changed. */
  change: [];
  /** A program there asks to set the clipboard, which is for the user to allow. */
  copyOffered: [text: string];
}

/** How long to wait after this many failures in a row. Chance keeps clients from coming back all at once. */
export function backOffMs(failures: number, kind: MachineProblem['kind'], chance = Math.random()): number {
  const mendsItself = kind === 'link' || kind === 'stopped' || kind === 'message';
  const longest = mendsItself ? LONGEST_WAIT_MS : LONG_WAIT_MS;
  const first = mendsItself ? FIRST_WAIT_MS : LONGEST_WAIT_MS;
  return Math.min(longest, first * 2 ** (failures - 1)) * (1 - chance / 4);
}

export class Machine extends EventEmitter<MachineEvents> {
  /** It is the same object across connections. Its `session` is resumed on each, the first included. */
  readonly host = new HostClient();
  readonly name: string;
  /** Whether the user has named a project there. */
  readonly hasDirectory: boolean;
  state: MachineState = 'connecting';
  /** Set while it is unreachable. */
  problem: MachineProblem | undefined;
  /** When the next attempt begins, by this machine's clock. It is undefined during one. */
  retryAt: number | undefined;
  /** That of the latest host. */
  greeting: HostGreeting | undefined;
  private readonly closing = new AbortController();
  private waiting = new AbortController();
  private attempt = new AbortController();
  private patience: NodeJS.Timeout | undefined;
  private failures = 0;
  private mayAsk: boolean;
  /** A host that the user has stopped is not started again behind their back. */
  private mayStart = true;

  constructor(
    readonly record: MachineRecord,
    private readonly options: MachineOptions = {},
  ) {
    super();
    this.name = record.name;
    this.hasDirectory = options.directory !== undefined;
    this.mayAsk = options.ask ?? false;
    this.host.isRemote = true;
    this.host.connectThrough({ open: () => this.open(), greet: async () => {}, close: () => this.stop() });
    void this.host.closed.then((reason) => {
      if (reason) this.becomeUnreachable(new MachineProblem('refused', `On ${this.name}: ${reason.message}`));
      this.stop();
    });
  }

  /** Resolves when it is connected, and rejects with the `MachineProblem` if the attempt that is under way fails. */
  ready(): Promise<Connection> {
    return new Promise((resolve, reject) => {
      const check = () => {
        if (this.state === 'connected' && this.greeting) resolve({ host: this.host, greeting: this.greeting });
        else if (this.retryAt !== undefined || this.closing.signal.aborted) reject(this.problem);
        else this.once('change', check);
      };
      check();
    });
  }

  /** Tries at once, and starts the host if it is stopped. With `ask`, the caller must leave the terminal to ssh. */
  retry(ask = false): Promise<Connection> {
    if (this.state !== 'connected' && !this.closing.signal.aborted) {
      this.mayAsk = ask;
      this.mayStart = true;
      this.retryAt = undefined;
      this.waiting.abort();
      if (ask) this.attempt.abort();
    }
    return this.ready();
  }

  close(): void {
    this.host.close();
  }

  private stop(): void {
    clearTimeout(this.patience);
    this.problem ??= new MachineProblem('link', `The connection to ${this.name} was closed.`);
    for (const controller of [this.closing, this.waiting, this.attempt]) controller.abort();
    this.emit('change');
  }

  private async open(): Promise<Bridge | undefined> {
    for (;;) {
      const { signal } = this.waiting;
      await delay(Math.max(0, (this.retryAt ?? 0) - Date.now()), undefined, { signal }).catch(() => {});
      if (this.closing.signal.aborted) return undefined;
      this.attempt = new AbortController();
      this.retryAt = undefined;
      this.emit('change');
      try {
        return await this.join(this.attempt.signal);
      } catch (error) {
        if (this.attempt.signal.aborted) continue;
        this.failed(error instanceof MachineProblem ? error : new MachineProblem('link', messageOf(error)));
      }
    }
  }

  private async join(signal: AbortSignal): Promise<Bridge> {
    const { name, mayAsk: ask, mayStart: start } = this;
    this.mayAsk = false;
    // Only a login that is still under way is killed when the attempt is given up.
    const login = new AbortController();
    const giveUp = () => login.abort();
    signal.addEventListener('abort', giveUp);
    const bridge = await Bridge.open(this.record, { ask, signal: login.signal });
    try {
      const answer = await bridge.order({ directory: this.options.directory ?? '~', protocol: PROTOCOL, start });
      const theirs = answer.bridge === 'joined' ? answer.greeting : answer;
      if ('protocol' in theirs && theirs.protocol !== PROTOCOL) throw new OtherVersion(name, theirs);
      if (answer.bridge !== 'joined') throw new MachineProblem('stopped', `canopy is not running on ${name}.`);
      this.greeting = answer.greeting;
    } catch (error) {
      bridge.destroy();
      throw error;
    }
    signal.removeEventListener('abort', giveUp);
    this.adopt(bridge);
    return bridge;
  }

  private adopt(bridge: Bridge): void {
    const connectedAt = performance.now();
    bridge.onCopy = (text) => this.emit('copyOffered', text);
    // This listener comes before the HostClient's, so the next attempt finds its time set.
    bridge.once('close', () => {
      if (this.closing.signal.aborted) return;
      // After a crash or a restart its keeper starts the next. If none comes, it was stopped.
      if (bridge.hostLeft) this.mayStart = false;
      if (performance.now() - connectedAt > STABLE_MS) this.failures = 0;
      if (bridge.restarting && this.failures++ === 0) this.state = 'connecting';
      else this.failed(bridge.problem ?? new MachineProblem('link', `The connection to ${this.name} was lost.`));
    });
    clearTimeout(this.patience);
    this.patience = this.problem = undefined;
    this.host.refuseWith(undefined);
    this.mayStart = true;
    this.state = 'connected';
    this.emit('change');
  }

  private failed(problem: MachineProblem): void {
    if (problem.kind === 'stopped') this.mayStart = false;
    this.waiting = new AbortController();
    this.retryAt = Date.now() + backOffMs(++this.failures, problem.kind);
    this.becomeUnreachable(problem);
  }

  private becomeUnreachable(problem: MachineProblem): void {
    this.state = 'unreachable';
    this.problem = problem;
    const refuse = () => this.host.refuseWith(this.problem);
    if (!this.options.patienceMs || problem.kind !== 'link') refuse();
    else this.patience ??= setTimeout(refuse, this.options.patienceMs);
    this.emit('change');
  }
}
