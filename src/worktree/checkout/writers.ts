import { readdirSync, readFileSync, readlinkSync, realpathSync } from 'node:fs';
import { execa } from 'execa';
import { toRaw } from '../git/raw-path.ts';

export interface Writer {
  pid: number;
  program: string;
  /** Raw, from the folder. */
  path: string;
}

const ACCESS_MODE = 0o3;

/** Leaves out a process that has ended, or that is another user's. */
function unlessGone<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch {
    return [];
  }
}

function fromProc(prefix: string): Writer[] {
  const writerOf = (pid: string, descriptor: string): Writer[] => {
    const file = readlinkSync(`/proc/${pid}/fd/${descriptor}`, 'latin1');
    if (!file.startsWith(prefix)) return [];
    const flags = /^flags:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/fdinfo/${descriptor}`, 'utf8'))?.[1] ?? '0';
    if ((Number.parseInt(flags, 8) & ACCESS_MODE) === 0) return [];
    const program = readFileSync(`/proc/${pid}/comm`, 'utf8').trim();
    return [{ pid: Number(pid), program, path: file.slice(prefix.length) }];
  };
  return readdirSync('/proc')
    .filter(Number)
    .flatMap((pid) =>
      unlessGone(() => readdirSync(`/proc/${pid}/fd`)).flatMap((descriptor) =>
        unlessGone(() => writerOf(pid, descriptor)),
      ),
    );
}

/** With `-F`, lsof prints one field a line, each after its letter: process id, command, access mode and name. */
async function fromLsof(prefix: string): Promise<Writer[]> {
  const { stdout = '' } = await execa('lsof', ['-nPw', '-Fpcan'], {
    reject: false,
    encoding: 'latin1',
    timeout: 10_000,
  });
  const fields: Record<string, string> = {};
  return stdout.split('\n').flatMap((line) => {
    fields[line.charAt(0)] = line.slice(1);
    if (!line.startsWith(`n${prefix}`) || !/[wu]/.test(fields.a ?? '')) return [];
    return { pid: Number(fields.p), program: fields.c ?? '', path: line.slice(1 + prefix.length) };
  });
}

/** The processes that have a file below this folder open for writing. */
export async function writersIn(folder: string): Promise<Writer[]> {
  const prefix = `${toRaw(realpathSync(folder))}/`;
  return process.platform === 'linux' ? fromProc(prefix) : fromLsof(prefix);
}

export const nameWriters = (writers: Writer[]): string[] => [
  ...new Set(writers.map(({ program, pid }) => `${program} (process ${pid})`)),
];
