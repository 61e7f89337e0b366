// What git never lists, though a pattern may name it.
import { readdir, stat } from 'node:fs/promises';
import { isolated } from '../git/isolation.ts';
import { onDisk } from '../git/raw-path.ts';
import type { Git } from '../git/runner.ts';
import { indexRecord, setEntries } from '../snapshot/private-index.ts';

/** A folder is matched by way of a file of this name that is imagined in it. */
const IMAGINED = '/-';

async function candidates(top: string, folder: string): Promise<string[]> {
  const entries = await readdir(onDisk(top, folder), { withFileTypes: true, encoding: 'latin1' }).catch(() => null);
  if (!entries || (folder !== '' && entries.some(({ name }) => name === '.git'))) return [];
  if (entries.length === 0) return [folder.slice(0, -1) + IMAGINED];
  const found = entries.map(async (entry) => {
    const path = folder + entry.name;
    if (entry.isFile() || entry.name === '.git') return [];
    // Installed packages are many, and have none of these.
    if (entry.isDirectory()) return entry.name === 'node_modules' ? [] : candidates(top, `${path}/`);
    if (!entry.isSymbolicLink()) return [path];
    return (await stat(onDisk(top, path)).catch(() => null))?.isDirectory() ? [path + IMAGINED] : [];
  });
  return (await Promise.all(found)).flat();
}

/** The raw paths of the pipes, sockets, empty folders and links to folders that these `--exclude` options match. */
export async function matchingUnlisted(git: Git, excludes: string[]): Promise<string[]> {
  const paths = await candidates(git.path, '');
  if (paths.length === 0) return [];
  const matching = await isolated(git, async (scratch) => {
    const blob = await scratch.text(['hash-object', '--stdin'], { input: '' });
    await setEntries(
      scratch,
      paths.map((path) => indexRecord('100644', blob, path)),
    );
    return scratch.records(['ls-files', '-z', '--cached', '--ignored', ...excludes]);
  });
  return matching.map((path) => (path.endsWith(IMAGINED) ? path.slice(0, -IMAGINED.length) : path));
}
