import { access, constants, stat } from 'node:fs/promises';
import { delimiter, resolve } from 'node:path';
import type { Environment } from './environment.ts';

async function isProgram(path: string): Promise<boolean> {
  try {
    await access(path, constants.X_OK);
    return (await stat(path)).isFile();
  } catch {
    return false;
  }
}

/** Where a shell with this environment and directory would find `name`. */
export async function findProgram(name: string, env: Environment, cwd: string): Promise<string | undefined> {
  const folders = name.includes('/') ? [''] : (env.PATH ?? '/usr/bin:/bin').split(delimiter);
  for (const folder of folders) {
    const path = resolve(cwd, folder, name);
    if (await isProgram(path)) return path;
  }
  return undefined;
}
