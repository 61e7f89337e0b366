import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { SocketAddress } from 'node:net';
import { endianness } from 'node:os';
import type { Listener, ProcessId } from '../../protocol/processes.ts';
import { identity, listener } from './process-table.ts';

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

/** Finds who holds each listening socket. Descriptors are read only of new processes, or when a socket comes or goes. */
export class ProcPorts {
  private sockets = '';
  private held = new Map<string, Listener[]>();

  of(processes: ProcessId[]): Map<number, Listener[]> {
    const tables = ['tcp', 'tcp6'].map((name) => orElse(() => readFileSync(`/proc/net/${name}`, 'latin1'), ''));
    const rows = new Map([...tables.join('').matchAll(LISTENING_ROW)].map((row) => [`socket:[${row[3]}]`, row]));
    const sockets = [...rows.keys()].join();
    if (sockets !== this.sockets) this.held.clear();
    this.sockets = sockets;

    const search = (pid: number) =>
      orElse(() => (rows.size > 0 ? readdirSync(`/proc/${pid}/fd`) : []), []).flatMap((descriptor) => {
        const [, address, port] = rows.get(orElse(() => readlinkSync(`/proc/${pid}/fd/${descriptor}`), '')) ?? [];
        return address && port ? listener(addressFrom(address), Number.parseInt(port, 16)) : [];
      });
    const found = processes.map((each) => [each, this.held.get(identity(each)) ?? search(each.pid)] as const);
    this.held = new Map(found.map(([each, ports]) => [identity(each), ports]));
    return new Map(found.map(([{ pid }, ports]) => [pid, ports]));
  }
}
