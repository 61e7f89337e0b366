// What a process has open, where it is and what it was started with: from /proc, or else from lsof.
import { execFile } from 'node:child_process';
import { readFile, readlink } from 'node:fs/promises';
import type { Environment } from '../../../../panes/environment.ts';
import { pathsIn } from './clues.ts';

export interface OpenFile {
  path: string;
  /** Where the process last read or wrote. */
  offset(): Promise<number>;
}

const hasProc = process.platform === 'linux';
const procText = (path: string) => readFile(path, 'utf8').catch(() => '');

function filesByLsof(pid: number, ...filter: string[]): Promise<OpenFile[]> {
  return new Promise((resolve) => {
    const args = ['-nPw', '-a', '-p', `${pid}`, ...filter, '-o', '-Ffon'];
    execFile('lsof', args, { timeout: 5000 }, (_, listing) => {
      const files = listing.matchAll(/^(?:o(?:0t)?(\w+)\n)?n(\/.*)$/gm);
      resolve(Array.from(files, ([, offset = 0, path = '']) => ({ path, offset: async () => Number(offset) })));
    });
  });
}

async function filesByProc(pid: number): Promise<OpenFile[]> {
  const describe = async (link: string) => ({
    path: await readlink(link).catch(() => ''),
    offset: async () => Number(/^pos:\s*(\d+)/.exec(await procText(link.replace('/fd/', '/fdinfo/')))?.[1] ?? 0),
  });
  return Promise.all((await pathsIn(`/proc/${pid}/fd`)).map(describe));
}

export async function openFiles(pids: number[], pattern: RegExp): Promise<OpenFile[]> {
  const files = await Promise.all(pids.map((pid) => (hasProc ? filesByProc(pid) : filesByLsof(pid))));
  return files.flat().filter(({ path }) => pattern.test(path));
}

export async function directoryOf(pid: number): Promise<string | undefined> {
  if (!hasProc) return (await filesByLsof(pid, '-d', 'cwd'))[0]?.path;
  return readlink(`/proc/${pid}/cwd`).then(
    (path) => path.replace(/ \(deleted\)$/, ''),
    () => undefined,
  );
}

/** Empty where the system does not tell. */
export async function environmentOf(pid: number): Promise<Environment> {
  const variables = (await procText(`/proc/${pid}/environ`)).matchAll(/([^=\0]+)=([^\0]*)/g);
  return Object.fromEntries(Array.from(variables, ([, name, value]) => [name, value]));
}

/** The id by which it knows itself, which differs in a sandbox, and its start in ticks since boot if the system tells. */
export async function identityOf(pid: number): Promise<{ ownPid: string; started: string | undefined }> {
  const [status, stat] = await Promise.all([procText(`/proc/${pid}/status`), procText(`/proc/${pid}/stat`)]);
  const ownPid = /^NSpid:.*\s(\d+)$/m.exec(status)?.[1] ?? `${pid}`;
  return { ownPid, started: stat.slice(stat.lastIndexOf(')') + 2).split(' ')[19] };
}

/** Exactly as they were given. Empty where the system does not tell, as `ps` loses where an argument ends. */
export const argumentsOf = async (pid: number): Promise<string[]> =>
  (await procText(`/proc/${pid}/cmdline`)).split('\0').slice(0, -1);
