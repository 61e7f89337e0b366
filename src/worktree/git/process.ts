// Runs one git process. A merge starts hundreds, and execa would more than double what each costs the worker.
import { spawn } from 'node:child_process';
import { setPriority } from 'node:os';
import type { Readable } from 'node:stream';
import { codeOf } from '../../store/errors.ts';
import type { Environment } from './environment.ts';

const BACKGROUND_NICENESS = 10;
export const OUTPUT_CAP = 128 * 2 ** 20;

interface Call {
  argv: string[];
  cwd: string;
  env: Environment;
  input?: string | Uint8Array;
  timeoutMs: number;
  /** Whether the time counts from its last output rather than from its start. */
  whileSilent: boolean;
  outputCap: number;
  background: boolean;
  /** Whether it changes something, and so must run on when the worker ends. */
  changes: boolean;
}

interface Outcome {
  /** The exit status, or else the name of the signal that ended it or of the error that kept it from starting. */
  status: number | string;
  stdout: Buffer;
  stderr: Buffer;
  /** The limit that it was stopped for passing. */
  exceeded?: 'time' | 'output';
}

/** The running gits that change nothing. */
const readers = new Set<number | undefined>();

/** For the worker's last moment, after which no timeout would end a hung git. One that is making a change runs on. */
export function endReadingGits(): void {
  for (const pid of readers) killGroup(pid);
}

export async function runGit(call: Call): Promise<Outcome> {
  const { argv, cwd, env, input } = call;
  const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
  let exceeded: Outcome['exceeded'];
  const status = await new Promise<Outcome['status']>((resolve, reject) => {
    const stdin = input === undefined ? 'ignore' : 'pipe';
    // Its own process group, so that a timeout also ends the filters that hold its pipes.
    const child = spawn('git', argv, { cwd, env, stdio: [stdin, 'pipe', 'pipe'], detached: true }).on('error', reject);
    const { pid } = child;
    if (pid === undefined) return;
    if (call.background) lowerPriority(pid);
    if (!call.changes) readers.add(pid);
    const collect = (stream: Readable | null, chunks: Buffer[], room: number) =>
      stream?.on('error', reject).on('data', (chunk: Buffer) => {
        room -= chunk.length;
        if (room >= 0) return void chunks.push(chunk);
        exceeded ??= 'output';
        // A closed pipe ends git, and lets it remove its lock files.
        stream.destroy();
      });
    collect(child.stdout, stdout, call.outputCap);
    collect(child.stderr, stderr, OUTPUT_CAP);
    // Git may exit before it has read its input, and then its status says why.
    child.stdin?.on('error', () => {}).end(input);
    const timer = setTimeout(() => {
      exceeded ??= 'time';
      killGroup(pid);
    }, call.timeoutMs);
    if (call.whileSilent) child.stderr?.on('data', () => exceeded || timer.refresh());
    child.on('close', (code, signal) => {
      clearTimeout(timer);
      readers.delete(pid);
      resolve(code ?? String(signal));
    });
  }).catch((error) => codeOf(error) ?? String(error));
  return { status, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr), exceeded };
}

function killGroup(pid: number | undefined): void {
  try {
    if (pid) process.kill(-pid, 'SIGKILL');
  } catch {
    // It ended by itself in the meantime.
  }
}

function lowerPriority(pid: number): void {
  try {
    setPriority(pid, BACKGROUND_NICENESS);
  } catch {
    // It has ended already.
  }
}
