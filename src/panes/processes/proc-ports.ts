import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { SocketAddress } from 'node:net';
import { endianness } from 'node:os';
import type { Listener } from '../../protocol/processes.ts';
import { listener } from './process-table.ts';

/** A server with thousands of connections opened its listening sockets before them. */
const MOST_DESCRIPTORS = 1024;
const MAX_TRUST_MS = 60_000;
/** The local address and port, the state `0A`, and the inode. */
const LISTENING_ROW = /^ *\d+: (\w+):(\w+) \S+ 0A(?: +\S+){5} +(\d+)/gm;

/** The kernel prints each 32 bits of it in the machine's byte order. */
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

function socketsOf(pid: number): string[] {
  return orElse(() => readdirSync(`/proc/${pid}/fd`), [])
    .filter((descriptor) => Number(descriptor) < MOST_DESCRIPTORS)
    .map((descriptor) => orElse(() => readlinkSync(`/proc/${pid}/fd/${descriptor}`), ''))
    .filter((target) => target.startsWith('socket:'));
}

function listeningSockets(): Map<string, Listener> {
  const tables = ['tcp', 'tcp6'].map((name) => orElse(() => readFileSync(`/proc/net/${name}`, 'latin1'), ''));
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
export class ProcPorts {
  private firstSeen = new Map<string, number>();
  private listening = new Map<string, Listener>();
  private listedAt = -Infinity;

  of(pids: number[]): Map<number, Listener[]> {
    const now = performance.now();
    const held = pids.map((pid) => [pid, socketsOf(pid)] as const);
    const sockets = held.flatMap(([, own]) => own);
    this.firstSeen = new Map(sockets.map((socket) => [socket, this.firstSeen.get(socket) ?? now]));
    const isDue = ([socket, since]: [string, number]) =>
      !this.listening.has(socket) && now - this.listedAt >= Math.min(MAX_TRUST_MS, this.listedAt - since);
    if ([...this.firstSeen].some(isDue)) {
      this.listening = listeningSockets();
      this.listedAt = now;
    }
    return new Map(held.map(([pid, own]) => [pid, own.flatMap((socket) => this.listening.get(socket) ?? [])]));
  }
}
