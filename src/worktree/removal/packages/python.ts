// Finds the files that somebody has changed or added in a Python environment. Each package's RECORD lists its files,
// with their hashes, and is written after them.

import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { onDisk } from '../../git/raw-path.ts';
import { listFiles, type Written } from './files.ts';

/** A line of CSV: the path, which may be quoted, then the hash and the size, which may be empty. */
const RECORD_LINE = /^(?:"(.*)"|(.*)),(?:sha256=([\w-]+)|[^,\n]*),\d*\r?$/gm;
/** The environment's own files, which no package lists. */
const OWN_FILE =
  /^(pyvenv\.cfg|CACHEDIR\.TAG|\.gitignore|\.lock|bin\/((de)?activate|python|pydoc)[^/]*|.*\/_virtualenv\.(py|pth))$/i;
/** The scripts that activate it are written within this time of one another. People add variables to them later. */
const CREATION_MS = 1000;

interface Listed {
  hash: string | undefined;
  record: Written;
}

async function readRecords(top: string, files: Written[]): Promise<Map<string, Listed>> {
  const listed = new Map<string, Listed>();
  for (const record of files.filter((file) => file.path.endsWith('.dist-info/RECORD'))) {
    const { path, at } = record;
    for (const [, quoted, plain, hash] of (await readFile(onDisk(top, path), 'latin1')).matchAll(RECORD_LINE)) {
      const file = join(dirname(dirname(path)), quoted?.replaceAll('""', '"') ?? plain ?? '');
      // Of two packages that have the same file, the later has written it.
      if (at >= (listed.get(file)?.record.at ?? 0)) listed.set(file, { hash, record });
    }
  }
  return listed;
}

export async function editedPythonFiles(top: string, folder: string): Promise<string[] | null> {
  const files = await listFiles(top, folder, /\/__pycache__$/);
  if (!files) return null;
  const records = await readRecords(top, files);
  const isOwn = ({ path }: Written) => OWN_FILE.test(path.slice(folder.length));
  const scripts = files.filter(({ path }) => path.toLowerCase().startsWith(`${folder.toLowerCase()}bin/activate`));
  const createdAt = Math.min(...scripts.map(({ at }) => at));

  const isEdited = async (file: Written) => {
    const listed = records.get(file.path);
    if (!listed) return !isOwn(file) || (scripts.includes(file) && file.at > createdAt + CREATION_MS);
    const { hash, record } = listed;
    // To hash every file would take seconds for each gigabyte.
    if (file.at <= record.at && (!hash || file.arrivedAt <= record.arrivedAt)) return false;
    const content = await readFile(onDisk(top, file.path));
    return createHash('sha256').update(content).digest('base64url') !== hash;
  };
  const edited: string[] = [];
  for (const file of files) if (await isEdited(file)) edited.push(file.path);
  return edited;
}
