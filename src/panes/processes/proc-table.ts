import { closeSync, openSync, readdirSync, readFileSync, readlinkSync, readSync } from 'node:fs';
import type { Listener } from '../../protocol/processes.ts';
import { PANE_MARK } from '../environment.ts';
import { ProcPorts } from './proc-ports.ts';
import type { Clues, ProcessEntry, ProcessTable } from './process-table.ts';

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
    // The name before it may hold spaces and brackets.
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

function readWords(pid: number, file: string): string[] {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8').replace(/\0+$/, '').split('\0');
  } catch {
    return []; // It has exited, or is another user's.
  }
}

function readClues(pid: number): Clues {
  try {
    const directory = readlinkSync(`/proc/${pid}/cwd`);
    return { directory, marker: readWords(pid, 'environ').find((word) => word.startsWith(`${PANE_MARK}=`)) };
  } catch {
    return {};
  }
}

/** Linux. */
export class ProcTable implements ProcessTable {
  private latest = new Map<number, ProcessEntry>();
  private readonly ports = new ProcPorts();

  async snapshot(mayBeStale?: (pid: number) => boolean): Promise<ProcessEntry[]> {
    const pids = readdirSync('/proc').map(Number).filter(Number.isInteger);
    const entries = pids.flatMap((pid) => (mayBeStale?.(pid) && this.latest.get(pid)) || readEntry(pid));
    this.latest = new Map(entries.map((entry) => [entry.pid, entry]));
    return entries;
  }

  async lookUp(pids: number[]): Promise<ProcessEntry[]> {
    return pids.flatMap(readEntry);
  }

  argv(pid: number): string[] {
    return readWords(pid, 'cmdline');
  }

  async clues(pids: number[]): Promise<Map<number, Clues>> {
    return new Map(pids.map((pid) => [pid, readClues(pid)]));
  }

  async listeners(pids: number[]): Promise<Map<number, Listener[]>> {
    return this.ports.of(pids);
  }
}
