// The client's end of `canopy bridge`. To a HostClient it is a socket, on which only checked messages arrive.
import { Duplex } from 'node:stream';
import {
  BEAT_ID,
  BEAT_MS,
  BRIDGE_READY,
  CLIENT_PATIENCE_MS,
  HELLO_ID,
  type Order,
  Silence,
} from '../../protocol/bridge.ts';
import { type Answer, Inspector, opening } from '../../protocol/replies/inspector.ts';
import { encodeMessage, MessageReader } from '../../protocol/wire.ts';
import { messageOf } from '../../store/errors.ts';
import type { MachineRecord } from '../machines/list.ts';
import { howToInstall, MachineProblem } from '../machines/problem.ts';
import { Ssh, type SshOptions } from './ssh.ts';

/** Where `machine add` puts canopy, from the home. */
export const INSTALL_FOLDER = '.local/share/canopy';
/** Runs the copy that `machine add` made, or else the canopy that the user has installed. */
export const START_BRIDGE = [
  `c="$HOME/${INSTALL_FOLDER}/canopy"`,
  '[ -x "$c" ] && exec "$c" bridge',
  'command -v canopy >/dev/null && exec canopy bridge',
  'exec "$SHELL" -l -c "exec canopy bridge"',
].join('; ');

/** Time for a slow login shell and a host that has to start, or for `stop`. */
const ANSWER_PATIENCE_MS = 90_000;
/** A timer may fire a millisecond early. */
const TIMER_SLACK_MS = 10;

export class Bridge extends Duplex {
  /** Why it ended. It is undefined if this end hung up. */
  problem: MachineProblem | undefined;
  /** Whether the host has said that it is handing over to another. */
  restarting = false;
  /** Gets what a program there wants on the clipboard. It never reaches the HostClient. */
  onCopy: ((text: string) => void) | undefined;
  private readonly inspector: Inspector;
  private readonly incoming = new MessageReader();
  private readonly outgoing = new MessageReader();
  private readonly beat = setInterval(() => this.sendBeat(), BEAT_MS);
  private readonly watchdog = setTimeout(() => this.checkSilence(), CLIENT_PATIENCE_MS + TIMER_SLACK_MS);
  private readonly silence = new Silence();
  private awaited: { resolve(answer: Answer): void; reject(error: Error): void } | undefined;
  private over = false;

  /** Logs in, and starts the bridge. */
  static async open(machine: MachineRecord, options: SshOptions): Promise<Bridge> {
    return Bridge.over(new Ssh(machine, START_BRIDGE, options));
  }

  /** For a login that is about to run the bridge. */
  static async over(ssh: Ssh): Promise<Bridge> {
    await ssh.loggedIn(BRIDGE_READY);
    return new Bridge(ssh);
  }

  private constructor(private readonly ssh: Ssh) {
    super();
    this.inspector = new Inspector(ssh.machine.name);
    void ssh.ended.then((problem) => this.finish(problem));
  }

  /** Gives the bridge its one order. If the answer is a greeting, the stream now leads to that host. */
  order(order: Order): Promise<Answer> {
    const late = () => this.fail('link', `The host on ${this.name} did not answer in time.`);
    const timer = setTimeout(late, ANSWER_PATIENCE_MS);
    return new Promise<Answer>((resolve, reject) => {
      if (this.problem) throw this.problem;
      this.awaited = { resolve, reject };
      this.ssh.write(encodeMessage(order));
      this.ssh.read((chunk) => this.receive(chunk));
    }).finally(() => clearTimeout(timer));
  }

  /** Whether it was the host that hung up, with the link still good. */
  get hostLeft(): boolean {
    return this.ssh.succeeded;
  }

  destroySoon(): void {
    this.destroy();
  }

  override _read(): void {}

  override _write(chunk: Buffer, _: unknown, done: () => void): void {
    for (const { message } of this.outgoing.push(chunk)) this.ssh.write(encodeMessage(this.inspector.sending(message)));
    done();
  }

  override _final(done: () => void): void {
    this.ssh.end();
    done();
  }

  override _destroy(_: unknown, done: () => void): void {
    this.stopTimers();
    this.ssh.release();
    done();
  }

  private get name(): string {
    return this.ssh.machine.name;
  }

  private receive(chunk: Buffer): void {
    if (this.over) return;
    this.silence.end();
    this.watchdog.refresh();
    const passed: Buffer[] = [];
    try {
      this.incoming.limit = this.inspector.messageLimit;
      try {
        for (const { message, bytes } of this.incoming.push(chunk)) this.admit(message, bytes, passed);
      } finally {
        if (passed.length > 0) this.push(Buffer.concat(passed));
      }
    } catch (error) {
      const what = `${this.name} sent a message that canopy does not accept (${this.inspector.describe(error)})`;
      this.fail('message', `${what}, so the connection was closed. If the versions differ: ${howToInstall(this.name)}`);
    }
    if (this.inspector.hostStopped) this.fail('stopped', `canopy was stopped on ${this.name}.`);
  }

  private admit(message: unknown, bytes: Buffer, passed: Buffer[]): void {
    if (this.awaited) return this.takeAnswer(message);
    const checked = this.inspector.receiving(message, bytes);
    if (!checked) return;
    if ('event' in checked && checked.event === 'copy') return this.onCopy?.((checked.data as { text: string }).text);
    if ('event' in checked && checked.event === 'restarting') this.restarting = true;
    passed.push(encodeMessage(checked, bytes));
  }

  private takeAnswer(message: unknown): void {
    const { id, event } = message as { id?: unknown; event?: unknown };
    // A host may send a notice before it has replied to `hello`.
    if (id === BEAT_ID || event === 'notice') return;
    const answer = opening(message, id === HELLO_ID);
    if (answer.bridge === 'joined') this.inspector.setClock(answer.greeting.now);
    if (answer.bridge === 'again') return this.fail('link', `The host on ${this.name} is restarting. Try again.`);
    if (answer.bridge === 'refused') return this.fail('refused', `On ${this.name}: ${answer.text}`);
    this.awaited?.resolve(answer);
    this.awaited = undefined;
  }

  private sendBeat(): void {
    this.ssh.write(encodeMessage({ id: BEAT_ID }));
    // The watchdog's timer does not count a sleep of this machine.
    this.checkSilence();
  }

  /** If it is this process that was held up, what has come meanwhile is read first. */
  private checkSilence(): void {
    setImmediate(() => {
      if (this.silence.ms > CLIENT_PATIENCE_MS) this.fail('link', `${this.name} has stopped answering.`);
    });
  }

  private fail(kind: MachineProblem['kind'], text: string): void {
    if (this.over) return;
    this.finish(new MachineProblem(kind, text));
    this.ssh.kill();
  }

  private finish(problem: MachineProblem): void {
    if (this.over) return;
    this.problem = problem;
    this.stopTimers();
    this.awaited?.reject(problem);
    // Asking again would only get the same answer, so these requests are not kept for the next connection.
    if (problem.kind === 'message') {
      const error = messageOf(problem);
      for (const id of this.inspector.unanswered) this.push(encodeMessage({ id, error }));
    }
    this.once('end', () => this.destroy()).push(null);
  }

  private stopTimers(): void {
    this.over = true;
    clearInterval(this.beat);
    clearTimeout(this.watchdog);
  }
}
