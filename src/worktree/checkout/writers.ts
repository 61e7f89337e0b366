// Who can still write to a file that has been moved out of the way, and so can no longer be reached by its old path.
import { readdirSync, readFileSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { execa } from 'execa';
import { toRaw } from '../git/raw-path.ts';

export interface Writer {
  pid: number;
  program: string;
  /** Raw, from the folder. A directory, from which the process can open any file, ends in `/` or is empty. */
  path: string;
}

export const isInDirectory = ({ path }: Writer): boolean => path === '' || path.endsWith('/');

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
  const read = (pid: string, name: string) => readFileSync(`/proc/${pid}/${name}`, 'latin1');
  const behind = (pid: string, link: string): string[] => {
    const file = readlinkSync(`/proc/${pid}/${link}`, 'latin1');
    if (!`${file}/`.startsWith(prefix)) return [];
    if (statSync(`/proc/${pid}/${link}`).isDirectory()) return [`${file}/`];
    const flags = /^flags:\s*(\d+)/m.exec(read(pid, link.replace('fd', 'fdinfo')))?.[1] ?? '0';
    return (Number.parseInt(flags, 8) & ACCESS_MODE) === 0 ? [] : [file];
  };
  // A database may map its file into memory, and then close it.
  const mapped = (pid: string): string[] => {
    const maps = read(pid, 'maps');
    if (!maps.includes(prefix)) return [];
    const files = Array.from(maps.matchAll(/^\S+ .w.s [^/\n]*(\/.*)$/gm), ([, file = '']) => file);
    return files.filter((file) => file.startsWith(prefix));
  };
  const writersOf = (pid: string): Writer[] => {
    const links = ['cwd', ...readdirSync(`/proc/${pid}/fd`).map((descriptor) => `fd/${descriptor}`)];
    const files = [...links.flatMap((link) => unlessGone(() => behind(pid, link))), ...unlessGone(() => mapped(pid))];
    if (files.length === 0) return [];
    const [, program = '', parent] = /\((.*)\) \S+ (\d+)/s.exec(read(pid, 'stat')) ?? [];
    return files
      .map((file) => ({ pid: Number(pid), program, path: file.slice(prefix.length) }))
      .filter((writer) => !isOwnLook(writer, Number(parent)));
  };
  return readdirSync('/proc')
    .filter(Number)
    .flatMap((pid) => unlessGone(() => writersOf(pid)));
}

/** This process watches directories, and its gits scan them. */
const isOwnLook = (writer: Writer, parent: number): boolean =>
  isInDirectory(writer) && (writer.pid === process.pid || (parent === process.pid && writer.program === 'git'));

/** With `-F`, lsof prints one field a line, each after its letter: process id, parent, command, descriptor, access mode and name. */
async function fromLsof(prefix: string): Promise<Writer[]> {
  const { stdout = '' } = await execa('lsof', ['-nPw', '-FpRcfan'], {
    reject: false,
    encoding: 'latin1',
    timeout: 10_000,
  });
  const fields: Record<string, string> = {};
  return stdout.split('\n').flatMap((line) => {
    fields[line.charAt(0)] = line.slice(1);
    const name = fields.f === 'cwd' ? `${line}/` : line;
    if (!name.startsWith(`n${prefix}`) || !(fields.f === 'cwd' || /[wu]/.test(fields.a ?? ''))) return [];
    const writer = { pid: Number(fields.p), program: fields.c ?? '', path: name.slice(1 + prefix.length) };
    return isOwnLook(writer, Number(fields.R)) ? [] : writer;
  });
}

/** The processes that have a file below this folder open for writing, or that work in a directory there. */
export async function writersIn(folder: string): Promise<Writer[]> {
  const prefix = `${toRaw(realpathSync(folder))}/`;
  return process.platform === 'linux' ? fromProc(prefix) : fromLsof(prefix);
}

/** An editor has a file open for a moment. Whatever has it open for longer is a log or a database. */
const PATIENCE_MS = 1000;

/** As `writersIn`, after giving those that have a file open a moment to close it. */
export async function lastingWriters(folder: string): Promise<Writer[]> {
  for (const deadline = Date.now() + PATIENCE_MS; ; await delay(25)) {
    const writers = await writersIn(folder);
    if (writers.every(isInDirectory) || Date.now() >= deadline) return writers;
  }
}

export const nameWriters = (writers: Writer[]): string[] => [
  ...new Set(writers.map(({ program, pid }) => `${program} (process ${pid})`)),
];
