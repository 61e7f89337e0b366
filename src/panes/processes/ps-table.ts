import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { ProcessEntry, ProcessTable } from './process-table.ts';

const COLUMNS = ['pid', 'ppid', 'pgid', 'tpgid', 'tty', 'state', 'time', 'args'];

/** One array of words for each process. */
async function ps(options: string[], columns: string[]): Promise<string[][]> {
  const args = ['-A', '-ww', ...options, ...columns.flatMap((column) => ['-o', `${column}=`])];
  const { stdout } = await promisify(execFile)('ps', args, { maxBuffer: 64 << 20, timeout: 10_000 });
  return stdout
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/));
}

/** Reads `[[DAYS-]HOURS:]MINUTES:SECONDS[.HUNDREDTHS]`. */
export function parseCpuTime(time: string): number {
  const [seconds = 0, minutes = 0, hours = 0, days = 0] = time.split(/[-:]/).map(Number).reverse();
  return Math.round((((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000);
}

/** macOS and the BSDs. Their `ps` names no session, so a terminal's eldest process stands in for its leader. */
export class PsTable implements ProcessTable {
  private commands = new Map<number, string[]>();

  async snapshot(): Promise<ProcessEntry[]> {
    const rows = await ps(process.platform === 'linux' ? [] : ['-S'], COLUMNS);
    this.commands = new Map(rows.map((row) => [Number(row[0]), row.slice(COLUMNS.length - 1)]));
    const terminals = new Map(rows.map(([pid, , , , tty]) => [pid, tty]));
    const leaders = new Map<string | undefined, number>();
    for (const [pid, parent, , , tty = '?'] of rows) {
      if (!/^[?-]/.test(tty) && parent !== '1' && terminals.get(parent) !== tty) leaders.set(tty, Number(pid));
    }
    return rows.map(([pid, parent, group, foregroundGroup, tty, state = '', time = '0']) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      session: leaders.get(tty) ?? 0,
      foregroundGroup: Number(foregroundGroup),
      cpuMs: parseCpuTime(time),
      zombie: state.startsWith('Z'),
    }));
  }

  argv(pid: number): string[] {
    return this.commands.get(pid) ?? [];
  }

  async withVariable(assignment: string): Promise<number[]> {
    const rows = await ps([process.platform === 'darwin' ? '-E' : 'e'], ['pid', 'args']);
    return rows.filter((words) => words.includes(assignment)).map(([pid]) => Number(pid));
  }
}
