// A project's `.env` files hold credentials that no environment shows, and that an agent or a test often prints.
import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { Environment } from './environment.ts';
import { secrets } from './secrets.ts';

const ENV_FILE = /^\.(env(rc|[._-].+)?|dev\.vars|flaskenv)$|\.env$/;
const TEMPLATE = /(^|[._-])(example|sample|template|dist|defaults)(\.env)?$/;
const MOST_BYTES = 256 * 1024;
/** These hold other people's files, and most of a checkout's folders. */
const PASSED_OVER = new Set(['.git', 'node_modules', 'site-packages', '__pycache__']);
/** The nearest folders are read first, and no more than this many. */
const MOST_FOLDERS = 5000;
const ASSIGNMENT = /^[ \t]*(?:export[ \t]+)?([A-Za-z_]\w*)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|(\S+))/gm;
/** Matches a stand-in such as `postgres` or `change-me`, which would be masked wherever the word is used, or a `$REFERENCE`. */
const NO_SECRET = /^[a-z]{1,12}([_-][a-z]{1,12})*$|^\$[({A-Z]/;

/** What each file was like when it was last read. */
const stamps = new LRUCache<string, string>({ max: 1000 });

/** Returns nothing for a file that has not changed since it was last read. */
async function variablesIn(file: string): Promise<Environment> {
  // A password manager may serve the file through a pipe, and ask the user before each read.
  const found = await stat(file);
  if (!found.isFile() || found.size > MOST_BYTES) return {};
  const stamp = `${found.ino} ${found.size} ${found.ctimeMs}`;
  if (stamps.get(file) === stamp) return {};
  const assignments = Array.from(
    (await readFile(file, 'utf8')).matchAll(ASSIGNMENT),
    ([, name = '', double, single, bare]) => [name, double ?? single ?? bare ?? ''] as const,
  );
  stamps.set(file, stamp);
  return Object.fromEntries(assignments.filter(([, value]) => !NO_SECRET.test(value)));
}

/** The folders in which a search has begun or has found a file. People go on adding keys to those. */
const followed = new LRUCache<string, true>({ max: 100 });

/** Learns the credentials in the files at the top of a folder, and returns the folders in it. */
async function learnIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  for (const { name } of entries.filter(({ name }) => ENV_FILE.test(name) && !TEMPLATE.test(name))) {
    followed.set(folder, true);
    secrets.learn(await variablesIn(join(folder, name)).catch(() => ({})));
  }
  return entries.flatMap((entry) =>
    entry.isDirectory() && !PASSED_OVER.has(entry.name) ? join(folder, entry.name) : [],
  );
}

export async function learnEnvFiles(folder: string): Promise<void> {
  followed.set(folder, true);
  await learnIn(folder);
}

let relearning: Promise<unknown> | undefined;

/** Reads the followed folders again. While a hung disk holds up one reading, no other is begun. */
export function relearnEnvFiles(): Promise<unknown> {
  relearning ??= Promise.all([...followed.keys()].map(learnIn)).finally(() => {
    relearning = undefined;
  });
  return relearning;
}

async function search(checkout: string, leftOut: string[]): Promise<void> {
  followed.set(checkout, true);
  let room = MOST_FOLDERS;
  for (let folders = [checkout]; folders.length > 0; ) {
    room -= folders.length;
    const inner = await Promise.all(folders.map(learnIn));
    folders = inner
      .flat()
      .filter((folder) => !leftOut.includes(folder))
      .slice(0, room);
  }
}

/** Panes that start together, as after a reboot, share one search. */
const searches = new Map<string, Promise<void>>();

/** Learns the credentials in a checkout's files at any depth, apart from those in the folders that are left out. */
export function learnNestedEnvFiles(checkout: string, leftOut: string[]): Promise<void> {
  const searching = searches.get(checkout) ?? search(checkout, leftOut).finally(() => searches.delete(checkout));
  searches.set(checkout, searching);
  return searching;
}
