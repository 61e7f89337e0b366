// A POSIX shell on another machine, for several steps in one login, so that a password is asked for only once.
import type { MachineRecord } from '../machines/list.ts';
import { Bridge, START_BRIDGE } from './bridge.ts';
import { Ssh } from './ssh.ts';

/** `read` takes no more than its line, so a command can go on to read what follows it. */
const SCRIPT = 'echo; echo canopy-shell; while IFS= read -r line; do eval "$line"; done';
const STEP_PATIENCE_MS = 60_000;

export class RemoteShell {
  static async open(machine: MachineRecord, ask: boolean): Promise<RemoteShell> {
    const ssh = new Ssh(machine, SCRIPT, { ask });
    await ssh.loggedIn('\ncanopy-shell\n');
    return new RemoteShell(ssh);
  }

  private constructor(private readonly ssh: Ssh) {}

  /** Runs one line, and resolves to what it printed and whether it succeeded. */
  async run(line: string): Promise<{ ok: boolean; output: string }> {
    this.ssh.write(`(${line}) </dev/null 2>&1; printf '\\ncanopy-%s\\n%s\\n' status $?\n`);
    const output = await this.ssh.until('\ncanopy-status\n', STEP_PATIENCE_MS);
    return { ok: (await this.ssh.until('\n', STEP_PATIENCE_MS)) === '0', output };
  }

  /** Runs a command that reads exactly `input`. If it fails the shell ends, or it would take the rest for commands. */
  async feed(command: string, input: Buffer): Promise<void> {
    this.ssh.write(`${command} || exit 1; printf '\\ncanopy-%s\\n' fed\n`);
    this.ssh.write(input);
    await this.ssh.until('\ncanopy-fed\n');
  }

  get stderr(): string {
    return this.ssh.stderr;
  }

  becomeBridge(): Promise<Bridge> {
    this.ssh.write(`${START_BRIDGE}\n`);
    return Bridge.over(this.ssh);
  }

  close(): void {
    this.ssh.release();
  }
}
