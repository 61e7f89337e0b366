// The ways in which a file gets into an account's home. None replaces a file that the user has put there.
import { randomUUID } from 'node:crypto';
import { lstat, mkdir, readFile, readlink, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { exists } from '../../store/paths.ts';

const HEADER = '# Written by canopy before each start. Remove this line to keep changes of your own.\n';

export const textOf = (path: string) => readFile(path, 'utf8').catch(() => '');

export async function link(target: string, path: string): Promise<void> {
  if (!(await exists(target))) return;
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await symlink(target, path).catch((error) => {
    if (error.code !== 'EEXIST') throw error;
  });
}

export async function generate(path: string, text: string): Promise<void> {
  const old = await textOf(path);
  const isUsers = !old.startsWith(HEADER) && (await lstat(path).catch(() => undefined));
  if (isUsers || old === HEADER + text) return;
  await replace(path, HEADER + text);
}

export async function replace(path: string, text: string): Promise<void> {
  const draft = `${path}.${randomUUID()}`;
  await writeFile(draft, text, { mode: 0o600 });
  await rename(draft, path);
}

/** An account of an earlier version has links where it now has files of its own. Any other link is the user's. */
export async function dropLink(target: string, path: string): Promise<void> {
  if ((await readlink(path).catch(() => undefined)) === target) await rm(path, { force: true }).catch(() => {});
}
