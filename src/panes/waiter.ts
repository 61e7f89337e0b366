// Only a process's parent can learn its exit code, and a pane outlives the host that started it. So each program is
// started by a waiter: a /bin/sh that does nothing but wait for it, and then tells the code to whichever host asks.
//
// The host talks to the waiter through a second pty. node-pty's fork is the only way to start a process that inherits
// no other pane's master, and a pty is all that it gives.

import { closeSync, existsSync, readSync, writeSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { ReadStream } from 'node:tty';
import { WAITER_NAME } from '../protocol/processes.ts';
import { codeOf, UserError } from '../store/errors.ts';
import { restoreCoreDumps } from './core-dumps.ts';
import { nodePty } from './native-pty.ts';

/** The code of a program whose waiter was killed. */
const UNKNOWN_EXIT_CODE = 255;
const START_LIMIT_MS = 10_000;
const ORPHAN_POLL_MS = 250;

/** It answers every line, so that a host which dies with the answer takes nothing from the next. */
const WAITER = `trap : HUP INT TERM; /bin/sh -c 'eval "$CANOPY_START"'; c=$?; while read -r _; do echo "exit $c."; done`;

/** Variables that a shell would drop, change or obey, and those by which the waiter would pass for the pane's own. */
const NOT_FOR_THE_WAITER =
  /\W|^\d|^(CANOPY_(PANE|MARK|START|\d+)|BASH.*|SHELLOPTS|POSIXLY_CORRECT|PS\d|IFS|OPT(IND|ERR)|(OLD)?PWD|SHLVL|_|LINENO|PPID|E?UID|RANDOM|SECONDS)$/;

/** macOS has no `setsid`. There a session's leader gets the first terminal that it opens. */
const SETSID_IN_PERL = 'setsid; open my $t, "+<", ttyname 0; close $t; exec {$ARGV[0]} @ARGV; die "$ARGV[0]: $!\\n"';

export interface Command {
  file: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
}

function systemProgram(name: string): string | undefined {
  const folders = ['/usr/bin', '/bin', ...(process.env.PATH ?? '').split(delimiter).filter(isAbsolute)];
  return folders.map((folder) => join(folder, name)).find(existsSync);
}

/** Returns the words that run a command as the leader of a new session, whose terminal is its standard input. */
function inNewSession(): string[] {
  const setsid = systemProgram('setsid');
  if (setsid) return [setsid, '-c'];
  const perl = systemProgram('perl');
  if (perl) return [perl, '-MPOSIX', '-e', SETSID_IN_PERL];
  throw new UserError('canopy needs "setsid" or "perl" to start a pane, and found neither. Install util-linux.');
}

/**
 * Every word reaches the script in a variable. So nothing is quoted, and a search of the process table for the program's
 * command line does not find its waiter.
 */
function waiterEnvironment({ file, args, cwd, env }: Command, device: string): string[] {
  const words: string[] = [];
  const word = (text: string) => `"$CANOPY_${words.push(text)}"`;
  const variables = Object.entries(env);
  const late = variables.filter(([name]) => NOT_FOR_THE_WAITER.test(name));
  const assignments = late.map(([name, value]) => `${word(name)}=${word(value)}`);
  const script = [
    'echo "pid $$."',
    `exec 0<>${word(device)} >&0 2>&0`,
    `${word(systemProgram('stty') ?? 'stty')} iutf8 ixany imaxbel brkint 2>/dev/null`,
    restoreCoreDumps(),
    `cd -P ${word(cwd)} || exit 1`,
    `set -- ${[...assignments, ...[...inNewSession(), file, ...args].map(word)].join(' ')}`,
    `unset CANOPY_START ${words.map((_, index) => `CANOPY_${index + 1}`).join(' ')}`,
    'exec /usr/bin/env -u PWD -u OLDPWD -u SHLVL -u _ -- "$@"',
  ];
  return [
    ...variables.filter((variable) => !late.includes(variable)).map(([name, value]) => `${name}=${value}`),
    ...words.map((text, index) => `CANOPY_${index + 1}=${text}`),
    `CANOPY_START=${script.join('\n')}`,
  ];
}

/** Blocks for the millisecond or two that a shell takes to start, as a fork would. */
function readPid(channel: number): number {
  const buffer = Buffer.alloc(1024);
  const never = new Int32Array(new SharedArrayBuffer(4));
  let said = '';
  for (const deadline = performance.now() + START_LIMIT_MS; performance.now() < deadline; ) {
    try {
      const length = readSync(channel, buffer);
      if (length === 0) break;
      said += buffer.toString('utf8', 0, length);
    } catch (error) {
      if (codeOf(error) !== 'EAGAIN') break;
      Atomics.wait(never, 0, 0, 0.2);
    }
    const pid = /pid (\d+)\./.exec(said)?.[1];
    if (pid) return Number(pid);
    // The waiter lives on if only its fork has failed.
    if (/too long|fork/i.test(said)) break;
  }
  closeSync(channel);
  throw new UserError(`The program could not be started (${said.trim() || '/bin/sh did not answer'}).`);
}

/** Starts a program on the terminal `device`. Returns its pid, and the descriptor that leads to its waiter. */
export function startWithWaiter(command: Command, device: string): { pid: number; waiter: number } {
  const { native, folder } = nodePty();
  const env = waiterEnvironment(command, device);
  const helper = join(folder, 'spawn-helper');
  const { fd } = native.fork('/bin/sh', ['-c', WAITER, WAITER_NAME], env, '/', 80, 24, -1, -1, true, helper, () => {});
  return { pid: readPid(fd), waiter: fd };
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

/**
 * Calls back once, when the program has ended. `onClosed` comes first, when `waiter` has been closed. That is long before
 * the end if the waiter is killed.
 */
export function awaitExit(pid: number, waiter: number | null, onClosed: () => void, onExit: (code: number) => void) {
  const watchOrphan = () => (isAlive(pid) ? setTimeout(watchOrphan, ORPHAN_POLL_MS) : onExit(UNKNOWN_EXIT_CODE));
  if (waiter === null) return void setImmediate(watchOrphan);
  const stream = new ReadStream(waiter);
  let said = '';
  let over = false;
  const finish = (code?: string) => {
    if (over) return;
    over = true;
    stream.destroy();
    onClosed();
    if (code) onExit(Number(code));
    else watchOrphan();
  };
  stream.on('data', (chunk: Buffer) => {
    said += chunk.toString('latin1');
    const code = /exit (\d+)\./.exec(said)?.[1];
    if (code) finish(code);
  });
  stream.on('error', () => finish()).on('end', () => finish());
  try {
    writeSync(waiter, '\n');
  } catch {
    // The waiter has gone, which the stream reports too.
  }
}
