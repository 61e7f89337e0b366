import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { gitDirectories } from '../git/directories.ts';
import type { Environment } from '../git/environment.ts';
import { findProject } from '../project.ts';

/** The store of the project that holds a directory, if it has one. A file that the repository shares takes no room. */
export async function describeStore(cwd: string, env: Environment): Promise<{ path: string; bytes: number } | null> {
  const { root, isRepository } = await findProject({ cwd, env });
  const path = isRepository && gitDirectories(root).store;
  if (!path || !existsSync(path)) return null;
  const files = new Map<number, { bytes: number; namesOutside: number }>();
  for (const name of readdirSync(path, { recursive: true, encoding: 'utf8' })) {
    const found = lstatSync(join(path, name), { throwIfNoEntry: false });
    if (!found?.isFile()) continue;
    const namesOutside = (files.get(found.ino)?.namesOutside ?? found.nlink) - 1;
    files.set(found.ino, { bytes: found.blocks * 512, namesOutside });
  }
  const own = [...files.values()].filter(({ namesOutside }) => namesOutside === 0);
  return { path, bytes: own.reduce((sum, { bytes }) => sum + bytes, 0) };
}
