// Runs the user's own ssh. Keys, host keys, jump hosts, shared connections and agent forwarding are left to its config.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { codeOf, messageOf } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { complain } from '../complain.ts';
import type { MachineRecord } from '../machines/list.ts';
import { MachineProblem } from '../machines/problem.ts';

/** The first two make ssh give up on a dead link. The others undo settings that are meant for an interactive login. */
const SETTINGS = ['ConnectTimeout=10', 'ServerAliveInterval=5', 'RemoteCommand=none', 'ExitOnForwardFailure=no'];
const LOGIN_PATIENCE_MS = 12_000;
/** After this long ssh is probably waiting for the user, for instance to touch a key, and has said so on stderr. */
const QUIET_MS = 3000;
const MAX_NOISE_BYTES = 1024 * 1024;
const MAX_STDERR_LENGTH = 4096;
const LAST_WORDS_MS = 100;
const SSH_FAILED = 255;
const NEEDS_USER = /Permission denied|Host key verification failed|Too many authentication failures/;
/** Behind a jump host or a proxy, ssh ends with a line that names no address. The cause comes before it. */
const NAMES_NOTHING = /UNKNOWN port 65535|^kex_exchange_identification|^stdio forwarding failed/;

export interface SshOptions {
  /** Lets ssh ask for a password or about a host key on the terminal. Otherwise a login that needs either fails. */
  ask: boolean;
  /** The argument of `-L`. */
  forward?: string;
  signal?: AbortSignal | undefined;
}

/** Whether ssh has a terminal to ask on, even if the command's input and output are pipes. */
export const canAsk = (): boolean => Boolean(process.stdin.isTTY || process.stderr.isTTY);

/** One login, which runs one script. */
export class Ssh {
  /** Resolves once it has ended, to why. */
  readonly ended: Promise<MachineProblem>;
  /** The end of what ssh and the login have printed on stderr. */
  stderr = '';
  private readonly child: ChildProcessWithoutNullStreams;
  private unread: Buffer = Buffer.alloc(0);
  private reader: ((chunk: Buffer) => void) | undefined;
  private reason: MachineProblem | undefined;
  private isLoggedIn = false;

  /** The user's shell may be fish or csh, so `script` must hold no single quote, backslash, `!` or line break. */
  constructor(
    readonly machine: MachineRecord,
    script: string,
    private readonly options: SshOptions,
  ) {
    const { ask, forward, signal } = options;
    // The ports of the user's config belong to their own logins, which would find them taken.
    const settings = [...SETTINGS, ...(forward ? [] : ['ClearAllForwardings=yes']), ...(ask ? [] : ['BatchMode=yes'])];
    const args = ['-T', ...settings.flatMap((setting) => ['-o', setting]), ...(forward ? ['-L', forward] : [])];
    // A jump host's ssh does not inherit BatchMode, so it is also kept from the terminal and from opening a window.
    const unattended = { detached: true, env: { ...process.env, SSH_ASKPASS_REQUIRE: 'never' } };
    this.child = spawn('ssh', [...args, machine.destination, `sh -c '${script}'`], ask ? {} : unattended);
    const { child } = this;
    child.stdin.on('error', () => {});
    child.stdout.on('data', (chunk) => this.receive(chunk));
    child.stderr.setEncoding('utf8').on('data', (text) => {
      this.stderr = (this.stderr + text).slice(-MAX_STDERR_LENGTH);
    });
    const abort = () => this.kill();
    signal?.addEventListener('abort', abort);
    this.ended = new Promise<MachineProblem>((resolve) => {
      child.on('error', (error) => {
        const cause = codeOf(error) === 'ENOENT' ? 'ssh is not on your PATH' : `ssh failed (${messageOf(error)})`;
        resolve(new MachineProblem('login', `Cannot reach ${machine.name}: ${cause}. Install OpenSSH's client.`));
      });
      // A shared connection that stays in the background may hold the pipes open.
      const explain = () => resolve(this.reason ?? this.explainExit());
      child.on('close', explain).on('exit', () => setTimeout(() => setImmediate(explain), LAST_WORDS_MS).unref());
    }).finally(() => {
      signal?.removeEventListener('abort', abort);
      child.stdout.destroy();
      child.stderr.destroy();
    });
  }

  /** Whether the script has ended by itself, and well. */
  get succeeded(): boolean {
    return this.child.exitCode === 0;
  }

  write(bytes: Buffer | string): void {
    if (this.child.stdin.writable) this.child.stdin.write(bytes);
  }

  /** Ends the script's input. */
  end(): void {
    this.child.stdin.end();
  }

  /** Lets ssh leave by itself, since other logins may share its connection, and does not wait for that. */
  release(): void {
    this.reader = () => {};
    this.end();
    this.child.unref();
    for (const pipe of [this.child.stdin, this.child.stdout, this.child.stderr]) (pipe as Socket).unref();
  }

  kill(reason?: MachineProblem): void {
    this.reason ??= reason;
    this.reader = () => {};
    this.child.stdin.destroy();
    // Unlike SIGKILL, this lets ssh restore the terminal after a prompt. A stopped ssh must run to act on it.
    this.child.kill('SIGTERM');
    this.child.kill('SIGCONT');
  }

  /** Hands the rest of the output to `reader`. */
  read(reader: (chunk: Buffer) => void): void {
    const { unread } = this;
    this.reader = reader;
    this.unread = Buffer.alloc(0);
    if (unread.length > 0) reader(unread);
  }

  /** Resolves to what is printed before `mark`. If that takes too long, ssh is killed. */
  until(mark: string, patienceMs?: number): Promise<string> {
    const { name } = this.machine;
    const late = () => this.kill(new MachineProblem('link', `Cannot reach ${name}: it does not answer.`));
    const timer = patienceMs === undefined ? undefined : setTimeout(late, patienceMs);
    return new Promise<string>((resolve, reject) => {
      void this.ended.then(reject);
      let output = Buffer.alloc(0);
      this.read((chunk) => {
        output = Buffer.concat([output, chunk]);
        const at = output.indexOf(mark, Math.max(0, output.length - chunk.length - mark.length));
        if (at < 0) return this.limitNoise(output);
        this.reader = undefined;
        this.unread = output.subarray(at + mark.length);
        resolve(output.toString('utf8', 0, at));
      });
    }).finally(() => clearTimeout(timer));
  }

  /** Waits until the script has printed `mark`. A user who is being asked something can take any time. */
  async loggedIn(mark: string): Promise<void> {
    const { ask } = this.options;
    const passOn = setInterval(() => {
      if (!ask) return;
      if (this.stderr.trim()) complain(`${this.machine.name}: ${this.stderr.replaceAll('\r', '').trim()}`);
      this.stderr = '';
    }, QUIET_MS);
    await this.until(mark, ask ? undefined : LOGIN_PATIENCE_MS).finally(() => clearInterval(passOn));
    this.isLoggedIn = true;
  }

  private receive(chunk: Buffer): void {
    if (this.reader) return this.reader(chunk);
    this.unread = Buffer.concat([this.unread, chunk]);
    this.limitNoise(this.unread);
  }

  private limitNoise(output: Buffer): void {
    if (output.length <= MAX_NOISE_BYTES) return;
    const text = `Logging in to ${this.machine.name} prints over 1 MB. Check the shell's start-up files there.`;
    this.kill(new MachineProblem('message', text));
  }

  private explainExit(): MachineProblem {
    const { name, destination } = this.machine;
    const { exitCode } = this.child;
    const lost = new MachineProblem('link', `The connection to ${name} was lost.`);
    // After the login, stderr holds whatever the start-up files have printed, which is not why ssh has failed.
    if (exitCode === SSH_FAILED ? this.isLoggedIn : !exitCode || exitCode > 128) return lost;
    const lines = this.stderr.split(/[\r\n]+/).filter((line) => line.trim() && !NAMES_NOTHING.test(line));
    const said = visibleText(lines.at(-1) ?? '')
      .slice(0, 300)
      .replace(/\.?$/, '.');
    if (exitCode === SSH_FAILED && this.stderr.includes('IDENTIFICATION HAS CHANGED'))
      return new MachineProblem(
        'login',
        `The host key of ${name} has changed, so ssh refuses it. "ssh ${destination}" says more.`,
      );
    if (exitCode === SSH_FAILED && NEEDS_USER.test(this.stderr)) {
      const remedy = this.options.ask
        ? `Check that "ssh ${destination}" works.`
        : `ssh cannot ask you anything in the background. Make "ssh ${destination}" work without questions, with a key or a shared connection.`;
      return new MachineProblem('login', `Cannot log in to ${name}: ${said} ${remedy}`);
    }
    const cause = lines.length > 0 ? `: ${said}` : '.';
    if (exitCode === SSH_FAILED)
      return new MachineProblem('link', `Cannot reach ${name}${cause} Check that "ssh ${destination}" works.`);
    return new MachineProblem(
      'install',
      `canopy does not run on ${name}${cause} "canopy machine add ${name}" installs it.`,
    );
  }
}
