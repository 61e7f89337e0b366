// A project's `.env` files hold credentials that no environment shows, and that an agent or a test often prints.
import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Environment } from './environment.ts';

const ENV_FILE = /^\.env(rc|\..+)?$/;
const TEMPLATE = /\.(example|sample|template|dist|defaults)$/;
const MOST_BYTES = 256 * 1024;
const ASSIGNMENT = /^[ \t]*(?:export[ \t]+)?([A-Za-z_]\w*)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|(\S+))/gm;
/** Matches a stand-in such as `postgres` or `change-me`, which would be masked wherever the word is used, or a `$REFERENCE`. */
const NO_SECRET = /^[a-z]{1,12}([_-][a-z]{1,12})*$|^\$[({A-Z]/;

async function variablesIn(file: string): Promise<Environment> {
  // A password manager may serve the file through a pipe, and ask the user before each read.
  const found = await stat(file);
  if (!found.isFile() || found.size > MOST_BYTES) return {};
  const assignments = Array.from(
    (await readFile(file, 'utf8')).matchAll(ASSIGNMENT),
    ([, name = '', double, single, bare]) => [name, double ?? single ?? bare ?? ''] as const,
  );
  return Object.fromEntries(assignments.filter(([, value]) => !NO_SECRET.test(value)));
}

/** Returns the variables of each such file at the top of a folder. One that cannot be read gives none. */
export async function readEnvFiles(folder: string): Promise<Environment[]> {
  const names = (await readdir(folder).catch(() => [])).filter((name) => ENV_FILE.test(name) && !TEMPLATE.test(name));
  return Promise.all(names.map((name) => variablesIn(join(folder, name)).catch(() => ({}))));
}
