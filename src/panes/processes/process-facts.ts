// What a process has open, where it is and what it was started with: from /proc, or else from lsof.
import { constants } from 'node:fs';
import { open, readdir, readFile, readlink } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import type { Environment } from '../environment.ts';

export interface OpenFile {
  path: string;
  /** Where the process last read or wrote. */
  offset(): Promise<number>;
}

const hasProc = process.platform === 'linux';
const procText = (path: string) => readFile(path, 'utf8').catch(() => '');

/** Reads up to `length` bytes, ending at `end` if given. An unreadable file gives '', and a FIFO is not waited on. */
export async function readPart(path: string, length: number, end?: number): Promise<string> {
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK).catch(() => undefined);
  try {
    const from = end === undefined ? 0 : Math.max(0, end - length);
    const read = await file?.read(Buffer.allocUnsafe(length), 0, Math.min(length, end ?? length), from);
    return read?.buffer.toString('utf8', 0, read.bytesRead) ?? '';
  } catch {
    return '';
  } finally {
    await file?.close();
  }
}

export const pathsIn = async (folder: string): Promise<string[]> =>
  (await readdir(folder).catch(() => [])).map((name) => join(folder, name));

async function filesByLsof(pid: number, ...filter: string[]): Promise<OpenFile[]> {
  const args = ['-nPw', '-a', '-p', `${pid}`, ...filter, '-o', '-Ffon'];
  const { stdout = '' } = await execa('lsof', args, { timeout: 5000, reject: false });
  const files = stdout.matchAll(/^(?:o(?:0t)?(\w+)\n)?n(\/.*)$/gm);
  return Array.from(files, ([, offset = 0, path = '']) => ({ path, offset: async () => Number(offset) }));
}

async function filesByProc(pid: number): Promise<OpenFile[]> {
  const describe = async (link: string) => ({
    path: await readlink(link).catch(() => ''),
    offset: async () => Number(/^pos:\s*(\d+)/.exec(await procText(link.replace('/fd/', '/fdinfo/')))?.[1] ?? 0),
  });
  return Promise.all((await pathsIn(`/proc/${pid}/fd`)).map(describe));
}

export async function openFiles(pids: number[]): Promise<OpenFile[]> {
  const files = await Promise.all(pids.map((pid) => (hasProc ? filesByProc(pid) : filesByLsof(pid))));
  return files.flat();
}

export async function directoryOf(pid: number): Promise<string | undefined> {
  if (!hasProc) return (await filesByLsof(pid, '-d', 'cwd'))[0]?.path;
  return readlink(`/proc/${pid}/cwd`).then(
    (path) => path.replace(/ \(deleted\)$/, ''),
    () => undefined,
  );
}

/** Returns no variables on a system without /proc. */
export async function environmentOf(pid: number): Promise<Environment> {
  const variables = (await procText(`/proc/${pid}/environ`)).matchAll(/([^=\0]+)=([^\0]*)/g);
  return Object.fromEntries(Array.from(variables, ([, name, value]) => [name, value]));
}

/** The id by which a process knows itself, which differs in a sandbox, and its start time in ticks since boot. */
export async function identityOf(pid: number): Promise<{ ownPid: string; started: string | undefined }> {
  const [status, stat] = await Promise.all([procText(`/proc/${pid}/status`), procText(`/proc/${pid}/stat`)]);
  const ownPid = /^NSpid:.*\s(\d+)$/m.exec(status)?.[1] ?? `${pid}`;
  return { ownPid, started: stat.slice(stat.lastIndexOf(')') + 2).split(' ')[19] };
}

/** A process's exact arguments. Returns none without /proc, since `ps` does not show where an argument ends. */
export const argumentsOf = async (pid: number): Promise<string[]> =>
  (await procText(`/proc/${pid}/cmdline`)).split('\0').slice(0, -1);
