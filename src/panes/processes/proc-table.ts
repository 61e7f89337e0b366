import { closeSync, openSync, readdirSync, readFileSync, readSync } from 'node:fs';
import { type ProcessEntry, type ProcessTable, treesOf } from './process-table.ts';

/** USER_HZ is 100 on every Linux that Node runs on. */
const MS_PER_TICK = 10;
/** How long a pid is trusted not to have been reused. */
const STRANGER_MS = 10_000;

const statBytes = Buffer.allocUnsafe(1024);

const listPids = () => readdirSync('/proc').map(Number).filter(Number.isInteger);

function readEntry(pid: number): ProcessEntry[] {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(`/proc/${pid}/stat`, 'r');
    const stat = statBytes.toString('latin1', 0, readSync(descriptor, statBytes));
    // The name before it may hold spaces and brackets.
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ', 15);
    const field = (index: number) => Number(fields[index] ?? 0);
    const cpuMs = (field(11) + field(12) + field(13) + field(14)) * MS_PER_TICK;
    const zombie = fields[0] === 'Z';
    return [{ pid, parent: field(1), group: field(2), session: field(3), foregroundGroup: field(5), cpuMs, zombie }];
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

/** Linux. A process outside every tree never joins one, so most of the machine is read only now and then. */
export class ProcTable implements ProcessTable {
  private strangers = new Set<number>();
  private roots = new Set<number>();
  private fullReadAt = 0;

  async snapshot(roots?: readonly number[]): Promise<ProcessEntry[]> {
    const pids = listPids();
    if (!roots) return pids.flatMap(readEntry);
    if (roots.some((root) => !this.roots.has(root)) || performance.now() - this.fullReadAt > STRANGER_MS) {
      this.strangers.clear();
      this.fullReadAt = performance.now();
    }
    const entries = pids.filter((pid) => !this.strangers.has(pid)).flatMap(readEntry);
    const members = new Set([...treesOf(entries, roots).values()].flat().map(({ pid }) => pid));
    this.strangers = new Set(pids.filter((pid) => !members.has(pid)));
    this.roots = new Set(roots);
    return entries;
  }

  argv(pid: number): string[] {
    return readWords(pid, 'cmdline');
  }

  async withVariable(assignment: string): Promise<number[]> {
    return listPids().filter((pid) => readWords(pid, 'environ').includes(assignment));
  }
}
