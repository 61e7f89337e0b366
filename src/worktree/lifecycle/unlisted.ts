// What git never lists, though a pattern may name it.
import { readdir, stat } from 'node:fs/promises';
import { isolated } from '../git/isolation.ts';
import { onDisk } from '../git/raw-path.ts';
import type { Git } from '../git/runner.ts';
import { indexRecord, setEntries } from '../snapshot/private-index.ts';

/** Those of these raw paths that the `--exclude` options match. A folder's has a final slash. */
export async function matching(git: Git, excludes: string[], paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  // An index holds no folders, so a file is imagined in each.
  const byEntry = new Map(paths.map((path) => [path.endsWith('/') ? `${path}-` : path, path]));
  const entries = await isolated(git, async (scratch) => {
    const blob = await scratch.text(['hash-object', '--stdin'], { input: '' });
    const records = [...byEntry.keys()].map((path) => indexRecord('100644', blob, path));
    await setEntries(scratch, records);
    return scratch.records(['ls-files', '-z', '--cached', '--ignored', ...excludes]);
  });
  return entries.flatMap((entry) => byEntry.get(entry) ?? []);
}

async function unlisted(top: string, folder: string, links: Set<string>): Promise<string[]> {
  const entries = await readdir(onDisk(top, folder), { withFileTypes: true, encoding: 'latin1' }).catch(() => null);
  if (!entries || (folder !== '' && entries.some(({ name }) => name === '.git'))) return [];
  if (entries.length === 0) return [folder];
  const found = entries.map(async (entry) => {
    const path = folder + entry.name;
    if (entry.isFile() || entry.name === '.git') return [];
    // Installed packages are many, and have none of these.
    if (entry.isDirectory()) return entry.name === 'node_modules' ? [] : unlisted(top, `${path}/`, links);
    if (!entry.isSymbolicLink()) return [path];
    if ((await stat(onDisk(top, path)).catch(() => null))?.isDirectory()) links.add(`${path}/`);
    return [];
  });
  return (await Promise.all(found)).flat();
}

/** As `matching`, among a checkout's pipes, sockets, empty folders and links to folders. */
export async function matchingUnlisted(git: Git, excludes: string[]): Promise<string[]> {
  const links = new Set<string>();
  const others = await unlisted(git.path, '', links);
  return (await matching(git, excludes, [...others, ...links])).map((raw) => (links.has(raw) ? raw.slice(0, -1) : raw));
}
