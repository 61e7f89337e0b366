// Runs what may prompt: a hook, a signed commit or a push.
import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { closeSync, constants, openSync, readdirSync, readSync } from 'node:fs';
import { Socket } from 'node:net';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { isatty } from 'node:tty';
import { promisify } from 'node:util';
import { PANE_MARK } from '../../../panes/environment.ts';
import type { CliTerminal } from '../../../protocol/requests/popup.ts';
import { Cancelled, UserError } from '../../../store/errors.ts';
import type { TerminalCommand } from '../../../worktree/git/runner.ts';
import type { Host } from '../../core/host.ts';
import { log } from '../../core/log.ts';
import type { Client } from '../../core/socket/client.ts';
import type { Context } from '../../core/socket/context.ts';
import { Requester } from '../../core/socket/requester.ts';
import { Popup } from './popup.ts';

/** Long, since a hook may run a test suite and a prompt waits for a person. */
const TIMEOUT_MINUTES = 60;
/** How long an interrupted command gets to tidy up before it is made to end. */
const GRACE_MS = 2000;
const LINES_REPEATED = 6;
/** As much as a pipe can be made to hold. */
const PIPE_BYTES = 1024 * 1024;

export interface RunOptions {
  title: string;
  /** The first line of the error if the command fails. */
  failure: string;
  /** Picks the lines of its output that say why it failed. If there are none, the error has its last lines. */
  reasons?: (lines: string[]) => string[];
  /** A private folder, which the caller removes. */
  scratch: string;
  /** The CLI's terminal, if it has one. */
  terminal: CliTerminal | undefined;
  /** Without one, the command is cancelled only when the client goes or the host stops. */
  requester: Requester | undefined;
  /** Sends the command's stdout to this file, apart from whatever it shows on the terminal. */
  stdoutFile?: string | undefined;
}

/** Makes a named pipe whose bytes go to the client's stderr. Returns the function that sends the rest and closes it. */
async function pipeToClient(client: Client, path: string): Promise<() => void> {
  await promisify(execFile)('mkfifo', [path], { env: { PATH: `/usr/bin:/bin:${client.env.PATH}` } });
  // Opened for writing too, the pipe does not report its end before the command has opened it.
  const fd = openSync(path, constants.O_RDWR | constants.O_NONBLOCK);
  const send = (bytes: Buffer) => client.send('commandOutput', { to: 'stderr' }, bytes);
  const pipe = new Socket({ fd, writable: false }).on('error', log);
  pipe.on('data', (bytes) => {
    send(bytes);
    client.throttle(pipe);
  });
  return () => {
    // Reading emits what the paused stream holds. The rest is still in the pipe itself.
    while (pipe.read() !== null);
    const rest = Buffer.allocUnsafe(PIPE_BYTES);
    try {
      send(rest.subarray(0, readSync(fd, rest)));
    } catch {
      // The pipe is empty.
    }
    pipe.destroy();
  };
}

/** Starts a command in a session with no terminal, so that a prompt fails at once rather than wait for nobody. */
function startWithoutTerminal({ file, args, cwd, env }: TerminalCommand) {
  const nothing = openSync(devNull, 'r+');
  // Children inherit the panes' pty masters, and would keep a closed pane from hanging up. Each is replaced.
  const highest = Math.max(...readdirSync('/dev/fd').map(Number));
  const stdio = Array.from({ length: highest + 1 }, (_, fd) => (isatty(fd) ? nothing : ('ignore' as const)));
  const child = spawn(file, args, { cwd, env, stdio, detached: true });
  closeSync(nothing);
  const exited = new Promise<number | null>((resolve, reject) => {
    child
      .on('exit', resolve)
      .on('error', ({ message }) => reject(new UserError(`Cannot start in ${cwd}: ${message}.`)));
  });
  return { pid: child.pid, exited };
}

/** Interrupts a command as Ctrl+C would, and then ends all that is left of what it started. */
async function endCommand({ worker }: Host, root: number, marker: string, exited: Promise<unknown>): Promise<void> {
  const signalGroup = (signal: NodeJS.Signals) => {
    try {
      process.kill(-root, signal);
    } catch {
      // The group has ended already.
    }
  };
  // The processes are found first, because the interrupt breaks the ties of descent and session.
  const found = (await worker.run('treeProcesses', { root, marker }).catch(log)) ?? [];
  signalGroup('SIGINT');
  await Promise.race([exited, delay(GRACE_MS)]);
  signalGroup('SIGTERM');
  await worker.run('endTree', { found, marker }).catch(() => signalGroup('SIGKILL'));
}

/** Wraps a command in a shell that redirects its output and marks its descendants. */
function wrap({ file, args, cwd, env }: TerminalCommand, mark: string, output = '', stdout = ''): TerminalCommand {
  // The pty hangs up when the command exits. A job that a hook leaves in the background outlives that, as under git.
  const script = `trap '' HUP; [ -z "$1" ] || exec >"$1" 2>&1; [ -z "$2" ] || exec >"$2"; shift 2; exec "$@"`;
  const wrapped = ['-c', script, 'sh', output, stdout, file, ...args];
  return { file: '/bin/sh', args: wrapped, cwd, env: { ...env, [PANE_MARK]: mark } };
}

/** Runs a command for the client that made a request. Throws if it fails, is interrupted or takes too long. */
export async function runTerminalCommand(context: Context, command: TerminalCommand, options: RunOptions) {
  const { host, client } = context;
  const { title, terminal, requester = new Requester(client, host.stopping) } = options;
  const mark = randomUUID();
  const hasTerminal = client.attached !== undefined || terminal !== undefined;
  const pipe = !hasTerminal || terminal?.redirected ? join(options.scratch, mark) : undefined;
  const closePipe = pipe ? await pipeToClient(client, pipe) : undefined;

  let stop = (_why: UserError) => {};
  const stopped = new Promise<UserError>((resolve) => {
    stop = resolve;
  });
  const fail = (...lines: string[]) => new UserError([options.failure, ...lines].join('\n'));
  const tooLong = () => stop(fail(`It took over ${TIMEOUT_MINUTES} minutes and was stopped.`));
  const timer = setTimeout(tooLong, TIMEOUT_MINUTES * 60_000);
  const unsubscribe = requester.onCancel(() => stop(new Cancelled()));
  let popup: Popup | undefined;
  try {
    requester.throwIfCancelled();
    const wrapped = wrap(command, mark, pipe, options.stdoutFile);
    const onInterrupt = () => stop(fail('It was interrupted.'));
    if (hasTerminal) popup = new Popup(context, wrapped, { title, relayed: terminal?.size, onInterrupt });
    const { pid, exited } = popup ? { pid: popup.pty.pid, exited: popup.exited } : startWithoutTerminal(wrapped);
    const outcome = await Promise.race([exited, stopped]);
    if (outcome instanceof UserError) {
      const ended = pid ? endCommand(host, pid, `${PANE_MARK}=${mark}`, exited) : exited;
      host.emit('commandEnding', ended);
      await ended;
      throw outcome;
    }
    if (outcome === 0) return;
    // The TUI closes the popup before it shows the error, so the error repeats what the command printed.
    const printed = popup?.lines().filter(Boolean) ?? [];
    const reasons = options.reasons?.(printed) ?? [];
    throw fail(...(reasons.length > 0 ? reasons : printed.slice(-LINES_REPEATED)));
  } finally {
    clearTimeout(timer);
    unsubscribe();
    closePipe?.();
    popup?.close();
  }
}
