// Runs in the worker, whose children inherit no pane's terminal.
import { spawn } from 'node:child_process';
import stripAnsi from 'strip-ansi';
import type { OutputTail } from '../../../protocol/project-setup.ts';
import { UserError } from '../../../store/errors.ts';

const KEPT_CHARACTERS = 64 * 1024;
/** For the last output to arrive, and for a process that is asked to end to do so. */
const GRACE_MS = 1000;

export interface CommandOutcome extends OutputTail {
  /** Null if it was ended by a signal. */
  exitCode: number | null;
  timedOut: boolean;
  /** By `stopCommand`. */
  stopped: boolean;
}

interface Order {
  id: string;
  file: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
  timeoutMs: number;
}

const running = new Map<string, { tail(): OutputTail; signal(name: NodeJS.Signals): void; stop(): Promise<void> }>();

process.on('exit', () => {
  for (const command of running.values()) command.signal('SIGKILL');
});

/** Of a line that was redrawn, such as a progress bar, only the last version stays. */
const plain = (output: string): string =>
  stripAnsi(output)
    .split('\n')
    .map((line) => line.trimEnd().split('\r').at(-1))
    .join('\n');

/** With no terminal and no input. Whatever it leaves running in its process group is ended with it. */
export async function runCommand({ id, file, args, cwd, env, timeoutMs }: Order): Promise<CommandOutcome> {
  const child = spawn(file, args, { cwd, env, stdio: ['ignore', 'pipe', 'pipe'], detached: true });
  let output = '';
  let firstLine = 0;
  const tail = () => ({ output: plain(output), firstLine });
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text) => {
      output += text;
      firstLine += output.slice(0, -KEPT_CHARACTERS).split('\n').length - 1;
      output = output.slice(-KEPT_CHARACTERS);
    });
  }
  const signal = (name: NodeJS.Signals) => {
    try {
      if (child.pid) process.kill(-child.pid, name);
    } catch {
      // Nothing is left of it.
    }
  };
  const closed = new Promise((resolve) => child.on('close', resolve));
  const stop = async () => {
    signal('SIGTERM');
    await Promise.race([closed, new Promise((resolve) => setTimeout(resolve, GRACE_MS))]);
    signal('SIGKILL');
  };
  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    void stop();
  }, timeoutMs);
  let stopped = false;
  const stopOnRequest = () => {
    stopped = true;
    return stop();
  };
  running.set(id, { tail, signal, stop: stopOnRequest });
  try {
    const exitCode = await new Promise<number | null>((resolve, reject) => {
      child
        .on('exit', resolve)
        .on('error', ({ message }) => reject(new UserError(`Cannot start in ${cwd}: ${message}.`)));
    });
    await stop();
    return { exitCode, timedOut, stopped, firstLine, output: plain(output).trimEnd() };
  } finally {
    clearTimeout(timer);
    running.delete(id);
    child.stdout.destroy();
    child.stderr.destroy();
  }
}

export const commandOutput = ({ id }: { id: string }): OutputTail | null => running.get(id)?.tail() ?? null;

export const stopCommand = async ({ id }: { id: string }): Promise<void> => running.get(id)?.stop();
