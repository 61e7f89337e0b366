import { readBlob } from '../git/objects.ts';
import { fromRaw } from '../git/raw-path.ts';
import type { Git } from '../git/runner.ts';

/** The middle marker is left out: a row of `=` also underlines a heading. */
const MARKER = /^(<{7,}|>{7,})(?: [^\n]*|\r?)$/gm;

/** A longer marker, as `conflict-marker-size` makes them, counts only in a pair. Alone, it is somebody's decoration. */
function markersIn(text: string): number {
  const found = Array.from(text.matchAll(MARKER), ([, signs = '']) => signs);
  const partner = (signs: string) => (signs.startsWith('<') ? '>' : '<').repeat(signs.length);
  const kinds = new Set(found);
  return found.filter((signs) => signs.length === 7 || kinds.has(partner(signs))).length;
}

/** The files that have more conflict markers in one tree than they had in another. */
export async function addedMarkers(git: Git, from: string, to: string): Promise<string[]> {
  // With `--text`, since a lockfile is often marked as binary, and conflicts like any other.
  const options = ['-r', '-z', '--raw', '--no-abbrev', '-M', '--text', '--diff-filter=d', '-G^(<<<<<<<|>>>>>>>)'];
  const records = (await git.records(['diff-tree', ...options, from, to, '--'])).values();
  const count = async (blob = '') =>
    /[^0]/.test(blob) ? markersIn((await readBlob(git, blob)).toString('latin1')) : 0;
  const files: string[] = [];
  for (const record of records) {
    const [, , before, after, status = ''] = record.split(' ');
    if (status.startsWith('R')) records.next();
    const path = records.next().value ?? '';
    if ((await count(after)) > (await count(before))) files.push(fromRaw(path));
  }
  return files;
}
