// Joins the CLI's terminal to the popups in which the host runs hooks, signing and pushes.
import { spawnSync } from 'node:child_process';
import { existsSync, openSync, readFileSync } from 'node:fs';
import { isatty, ReadStream, WriteStream } from 'node:tty';
import type { Size } from '../layout/rect.ts';
import type { Params, Result } from '../protocol/requests/index.ts';
import { DrawingFilter } from '../terminal/drawing.ts';
import type { HostClient } from './host-client.ts';

type Prompting = 'merge.land' | 'merge.update' | 'merge.commit' | 'merge.push' | 'pr.create' | 'checkpoint.rewind';

const CTRL_C = 0x03;
const MAX_SIDE = 2000;
const FATAL_SIGNALS = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM'] as const;

/** A background job that read its terminal or changed its modes would be stopped. Without a terminal this is false. */
function isInForeground(): boolean {
  if (existsSync('/proc/self/stat')) {
    const stat = readFileSync('/proc/self/stat', 'utf8');
    const [, , group, , , foregroundGroup] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return group === foregroundGroup;
  }
  const { stdout } = spawnSync('ps', ['-o', 'pgid=', '-o', 'tpgid=', '-p', `${process.pid}`], { encoding: 'utf8' });
  return /^\s*(\d+)\s+\1\s*$/.test(stdout ?? '');
}

function openScreen(): WriteStream | undefined {
  if (!(isatty(0) || isatty(2)) || !isInForeground()) return undefined;
  return isatty(2) ? process.stderr : new WriteStream(openSync('/dev/tty', 'w'));
}

/** Asks the terminal each time, because only the standard streams follow its size by themselves. */
function sizeOf(screen: WriteStream): Size {
  const measured = screen === process.stderr ? screen : new WriteStream(openSync('/dev/tty', 'w'));
  const { columns, rows } = measured;
  if (measured !== screen) measured.destroy();
  return { cols: Math.min(columns || 80, MAX_SIDE), rows: Math.min(rows || 24, MAX_SIDE) };
}

/** Passes keys and the window's size to a popup. Returns the function that puts the terminal back as it was. */
function relayInput(host: HostClient, id: string, screen: WriteStream): () => void {
  const keyboard = new ReadStream(openSync('/dev/tty', 'r')).setRawMode(true);
  // Node's raw mode still adds a carriage return to each line feed, which the popup's pty has done already.
  if (isatty(2)) spawnSync('stty', ['-opost'], { stdio: [2, 'ignore', 'ignore'] });
  const resize = () => host.tell('popup.resize', { id, size: sizeOf(screen) });
  const restore = () => {
    process.off('SIGWINCH', resize).off('exit', restore);
    for (const signal of FATAL_SIGNALS) process.off(signal, dieOf);
    if (!keyboard.destroyed) keyboard.setRawMode(false).destroy();
  };
  const dieOf = (signal: NodeJS.Signals) => {
    restore();
    process.kill(process.pid, signal);
  };
  process.on('SIGWINCH', resize).on('exit', restore);
  for (const signal of FATAL_SIGNALS) process.on(signal, dieOf);
  keyboard.on('error', () => {});
  keyboard.on('data', (bytes: Buffer) => {
    if (!bytes.includes(CTRL_C)) return host.tell('popup.write', { id, base64: bytes.toString('base64') });
    // As the terminal would outside raw mode, this interrupts the whole job. The host then ends the command.
    restore();
    process.kill(0, 'SIGINT');
  });
  resize();
  return restore;
}

/** Makes a request that may run commands which prompt. What they print never goes to stdout, which is left to `--json`. */
export async function requestWithTerminal<M extends Prompting>(
  host: HostClient,
  method: M,
  params: Params<M>,
): Promise<Result<M>> {
  const screen = openScreen();
  let restore = () => {};
  const outputs = { stderr: process.stderr, terminal: screen };
  const filters = host.isRemote
    ? { stderr: new DrawingFilter('log'), terminal: new DrawingFilter('screen') }
    : undefined;
  host.on('commandOutput', ({ to }, bytes) => outputs[to]?.write(filters ? filters[to].push(bytes) : bytes));
  host.on('popupOpened', ({ id }) => {
    restore();
    if (screen) restore = relayInput(host, id, screen);
  });
  host.on('popupClosed', () => restore());
  const terminal = screen && { size: sizeOf(screen), redirected: !isatty(2) };
  try {
    return await host.request(method, { ...params, terminal });
  } finally {
    // The host gets neither the keyboard nor the screen once it has answered.
    host.on('popupOpened', () => {});
    host.on('commandOutput', () => {});
    if (filters) for (const to of ['stderr', 'terminal'] as const) outputs[to]?.write(filters[to].end());
    restore();
  }
}
