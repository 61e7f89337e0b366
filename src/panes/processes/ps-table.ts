import { execa } from 'execa';
import type { Listener } from '../../protocol/processes.ts';
import { PANE_MARK } from '../environment.ts';
import { listener, type PaneHints, type ProcessEntry, type ProcessTable } from './process-table.ts';

const COLUMNS = ['pid', 'ppid', 'pgid', 'tpgid', 'tty', 'stat', 'time', 'rss', 'lstart', 'args'];
/** Where `args` begins among a line's words: `lstart` is five of them. */
const FIRST_ARGUMENT = 13;

/** Runs `ps` or `lsof`. Both exit with 1 when a process has gone or has nothing to show, so that is no failure. */
async function linesFrom(file: string, args: string[]): Promise<string[]> {
  // lsof is in /usr/sbin on macOS. Dates must come in the C locale's form, and paths as they are.
  const env = { PATH: `${process.env.PATH}:/usr/sbin`, LC_CTYPE: process.platform === 'darwin' ? 'UTF-8' : 'C.UTF-8' };
  const result = await execa(file, args, { env, extendEnv: false, timeout: 10_000, reject: false });
  if (result.failed && result.exitCode !== 1) throw result;
  return result.stdout.split('\n').filter(Boolean);
}

/** One array of words for each process. */
async function ps(options: string[], columns: string[]): Promise<string[][]> {
  const lines = await linesFrom('ps', ['-ww', ...options, ...columns.flatMap((column) => ['-o', `${column}=`])]);
  return lines.map((line) => line.trim().split(/\s+/));
}

/** The names of the files of each process that `selection` picks. Without lsof there are none. */
async function lsof(pids: number[], selection: string[]): Promise<Map<number, string[]>> {
  const files = new Map<number, string[]>();
  if (pids.length === 0) return files;
  let names: string[] = [];
  for (const line of await linesFrom('lsof', ['-nPw', '-Fpn', '-a', '-p', pids.join(), ...selection]).catch(() => [])) {
    if (line.startsWith('n')) names.push(line.slice(1));
    if (!line.startsWith('p')) continue;
    names = [];
    files.set(Number(line.slice(1)), names);
  }
  return files;
}

/** Reads `[[DAYS-]HOURS:]MINUTES:SECONDS[.HUNDREDTHS]`. */
export function parseCpuTime(time: string): number {
  const [seconds = 0, minutes = 0, hours = 0, days = 0] = time.split(/[-:]/).map(Number).reverse();
  return Math.round((((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000);
}

function entryFrom(row: string[], session = 0): ProcessEntry {
  const [pid, parent, group, foregroundGroup, , state = '', time = '0', kilobytes, ...rest] = row;
  return {
    pid: Number(pid),
    started: rest.slice(0, 5).join(' '),
    parent: Number(parent),
    group: Number(group),
    session,
    foregroundGroup: Number(foregroundGroup),
    cpuMs: parseCpuTime(time),
    memory: Number(kilobytes) * 1024,
    zombie: state.startsWith('Z'),
  };
}

/** macOS and the BSDs. Their `ps` names no session, so the leader of a process's terminal stands in for it. */
export class PsTable implements ProcessTable {
  private commands = new Map<number, string[]>();

  async snapshot(): Promise<ProcessEntry[]> {
    const rows = await ps(process.platform === 'linux' ? ['-A'] : ['-A', '-S'], COLUMNS);
    this.commands = new Map(rows.map((row) => [Number(row[0]), row.slice(FIRST_ARGUMENT)]));
    const leaders = new Map<string | undefined, number>();
    for (const [pid, , , , tty = '?', state] of rows)
      if (!/^[?-]/.test(tty) && state?.includes('s')) leaders.set(tty, Number(pid));
    return rows.map((row) => entryFrom(row, leaders.get(row[4])));
  }

  async lookUp(pids: number[]): Promise<ProcessEntry[]> {
    return pids.length > 0 ? (await ps(['-p', pids.join()], COLUMNS)).map((row) => entryFrom(row)) : [];
  }

  async argv(pid: number): Promise<string[]> {
    return this.commands.get(pid) ?? [];
  }

  async hints(pids: number[]): Promise<Map<number, PaneHints>> {
    if (pids.length === 0) return new Map();
    const [rows, directories] = await Promise.all([
      ps([process.platform === 'darwin' ? '-E' : 'e', '-p', pids.join()], ['pid', 'args']),
      lsof(pids, ['-d', 'cwd']),
    ]);
    const cluesIn = ([first, ...words]: string[]): [number, PaneHints] => {
      const pid = Number(first);
      // `ps` prints the environment after the arguments. A marker among the arguments does not count.
      const marker = words.slice(this.commands.get(pid)?.length).find((word) => word.startsWith(`${PANE_MARK}=`));
      return [pid, { marker, directory: directories.get(pid)?.[0] }];
    };
    return new Map(rows.map(cluesIn));
  }

  async listeners(pids: number[]): Promise<Map<number, Listener[]>> {
    const parse = (name: string) => {
      const [, address, port] = /^\[?(.*?)\]?:(\d+)$/.exec(name) ?? [];
      return address ? listener(address, Number(port)) : [];
    };
    return new Map(
      [...(await lsof(pids, ['-iTCP', '-sTCP:LISTEN']))].map(([pid, names]) => [pid, names.flatMap(parse)]),
    );
  }
}
