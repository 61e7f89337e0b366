// The host reads /proc itself, so nothing here may hold up its event loop. What the kernel has at hand is read directly, a
// millisecond at a time. What comes from a process's own memory, which may be locked or swapped out, is left to a thread.
import { closeSync, openSync, read, readdirSync, readFileSync, readlinkSync, readSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { SocketAddress } from 'node:net';
import { endianness } from 'node:os';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Mutex } from 'async-mutex';
import type { Listener } from '../../protocol/processes.ts';
import { PANE_MARK } from '../environment.ts';
import type { PaneHints, ProcessEntry, ProcessTable } from './process-table.ts';
import { listener } from './process-table.ts';

/**
 * Only this many descriptors are read. A server with thousands of connections opened its listening sockets before them.
 */
const MOST_DESCRIPTORS = 1024;
const MAX_TRUST_MS = 60_000;
const SLICE_MS = 1;
/** The local address and port, the state `0A`, and the inode. */
const LISTENING_ROW = /^ *\d+: (\w+):(\w+) \S+ 0A(?: +\S+){5} +(\d+)/gm;

/** Parses an address from /proc/net, where each 32-bit word is in the machine's byte order. */
function addressFrom(hex: string): string {
  const bytes = Buffer.from(hex, 'hex');
  if (endianness() === 'LE') bytes.swap32();
  if (bytes.length === 4) return bytes.join('.');
  const full = bytes.toString('hex').replace(/.{4}(?!$)/g, '$&:');
  return new SocketAddress({ address: full, family: 'ipv6' }).address.replace(/^::ffff:(?=.*\.)/, '');
}

function orElse<Result>(read: () => Result, fallback: Result): Result {
  try {
    return read();
  } catch {
    return fallback; // There is no IPv6, or the process or descriptor has gone.
  }
}

/** Like `flatMap`, but lets other work in after each slice of time. */
async function inSlices<Item, Result>(items: Item[], each: (item: Item) => Result[]): Promise<Result[]> {
  const results: Result[] = [];
  let began = performance.now();
  for (const item of items) {
    results.push(...each(item));
    if (performance.now() - began < SLICE_MS) continue;
    await nextTurn();
    began = performance.now();
  }
  return results;
}

function socketsOf(pid: number): string[] {
  return orElse(() => readdirSync(`/proc/${pid}/fd`), [])
    .filter((descriptor) => Number(descriptor) < MOST_DESCRIPTORS)
    .map((descriptor) => orElse(() => readlinkSync(`/proc/${pid}/fd/${descriptor}`), ''))
    .filter((target) => target.startsWith('socket:'));
}

async function listeningSockets(): Promise<Map<string, Listener>> {
  const tables = await Promise.all(
    ['tcp', 'tcp6'].map((name) => readFile(`/proc/net/${name}`, 'latin1').catch(() => '')),
  );
  const rows = [...tables.join('').matchAll(LISTENING_ROW)];
  return new Map(
    rows.map(([, address = '', port = '', inode]) => [
      `socket:[${inode}]`,
      listener(addressFrom(address), Number.parseInt(port, 16)),
    ]),
  );
}

/**
 * The kernel takes some milliseconds to list its TCP sockets, however few they are, so it is asked only about a socket
 * that is new. One may start to listen a while after it was made, so the question is repeated, ever less often.
 */
class ProcPorts {
  private firstSeen = new Map<string, number>();
  private listening = new Map<string, Listener>();
  private listedAt = -Infinity;

  async of(pids: number[]): Promise<Map<number, Listener[]>> {
    const now = performance.now();
    const held = await inSlices(pids, (pid) => [[pid, socketsOf(pid)] as const]);
    const sockets = held.flatMap(([, own]) => own);
    this.firstSeen = new Map(sockets.map((socket) => [socket, this.firstSeen.get(socket) ?? now]));
    const isDue = ([socket, since]: [string, number]) =>
      !this.listening.has(socket) && now - this.listedAt >= Math.min(MAX_TRUST_MS, this.listedAt - since);
    if ([...this.firstSeen].some(isDue)) {
      this.listening = await listeningSockets();
      this.listedAt = now;
    }
    return new Map(held.map(([pid, own]) => [pid, own.flatMap((socket) => this.listening.get(socket) ?? [])]));
  }
}

/** USER_HZ is 100 on every Linux that Node runs on. */
const MS_PER_TICK = 10;

const statBytes = Buffer.allocUnsafe(1024);
let pageBytes: number | undefined;

/** Node does not tell the size of a page, which is not 4 KB on every ARM machine. */
function measurePage(): number {
  const pages = Number(readFileSync('/proc/self/statm', 'latin1').split(' ')[0]);
  const kilobytes = Number(/^VmSize:\s*(\d+)/m.exec(readFileSync('/proc/self/status', 'latin1'))?.[1]);
  return 2 ** Math.round(Math.log2((kilobytes * 1024) / pages));
}

function readEntry(pid: number): ProcessEntry[] {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(`/proc/${pid}/stat`, 'r');
    const stat = statBytes.toString('latin1', 0, readSync(descriptor, statBytes));
    // The fields start after the last bracket, since the process's name may hold spaces and brackets.
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ', 22);
    const field = (index: number) => Number(fields[index] ?? 0);
    pageBytes ??= measurePage();
    return [
      {
        pid,
        started: `${field(19)}`,
        parent: field(1),
        group: field(2),
        session: field(3),
        foregroundGroup: field(5),
        cpuMs: (field(11) + field(12) + field(13) + field(14)) * MS_PER_TICK,
        memory: field(21) * pageBytes,
        // A process whose first thread has ended shows as a zombie while the others run.
        zombie: fields[0] === 'Z' && field(17) <= 1,
      },
    ];
  } catch {
    return []; // It has exited since the listing.
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** One read at a time, so that a process whose memory is stuck holds no more than one of Node's threads. */
const oneAtATime = new Mutex();
const wordBytes = Buffer.allocUnsafeSlow(16 * 1024);

const readPiece = (descriptor: number) =>
  new Promise<number>((resolve) => read(descriptor, wordBytes, (error, length) => resolve(error ? 0 : length)));

/** There are none if the process has exited, or is another user's. */
const readWords = (pid: number, file: string): Promise<string[]> =>
  oneAtATime.runExclusive(async () => {
    const descriptor = orElse(() => openSync(`/proc/${pid}/${file}`, 'r'), undefined);
    if (descriptor === undefined) return [];
    const pieces: Buffer[] = [];
    do pieces.push(Buffer.from(wordBytes.subarray(0, await readPiece(descriptor))));
    while (pieces.at(-1)?.length === wordBytes.length);
    closeSync(descriptor);
    return Buffer.concat(pieces).toString().replace(/\0+$/, '').split('\0');
  });

async function readClues(pid: number): Promise<PaneHints> {
  const directory = orElse(() => readlinkSync(`/proc/${pid}/cwd`), undefined);
  if (directory === undefined) return {};
  return { directory, marker: (await readWords(pid, 'environ')).find((word) => word.startsWith(`${PANE_MARK}=`)) };
}

/** The process table on Linux, read from /proc. */
export class ProcTable implements ProcessTable {
  private latest = new Map<number, ProcessEntry>();
  private readonly ports = new ProcPorts();

  async snapshot(mayBeStale?: (pid: number) => boolean): Promise<ProcessEntry[]> {
    const pids = readdirSync('/proc').map(Number).filter(Number.isInteger);
    const entries = await inSlices(pids, (pid) => {
      const known = mayBeStale?.(pid) && this.latest.get(pid);
      return known ? [known] : readEntry(pid);
    });
    this.latest = new Map(entries.map((entry) => [entry.pid, entry]));
    return entries;
  }

  async lookUp(pids: number[]): Promise<ProcessEntry[]> {
    return pids.flatMap(readEntry);
  }

  argv(pid: number): Promise<string[]> {
    return readWords(pid, 'cmdline');
  }

  async hints(pids: number[]): Promise<Map<number, PaneHints>> {
    const hints = new Map<number, PaneHints>();
    for (const pid of pids) hints.set(pid, await readClues(pid));
    return hints;
  }

  async listeners(pids: number[]): Promise<Map<number, Listener[]>> {
    return this.ports.of(pids);
  }
}
