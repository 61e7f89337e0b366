import { lstatSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { onDisk } from '../../git/raw-path.ts';

export interface Written {
  /** A raw path inside the worktree. */
  path: string;
  at: number;
  /** It is a hard link, as to a file in an installer's own cache. */
  isLinked: boolean;
}

/** Lists the plain files under `folder`, a raw path with a final slash, but for the folders whose names match. */
export async function listFiles(
  top: string,
  folder: string,
  leftOut: RegExp,
  files: Written[] = [],
): Promise<Written[]> {
  for (const name of await readdir(onDisk(top, folder), 'latin1')) {
    const found = lstatSync(onDisk(top, folder + name));
    if (found.isFile()) files.push({ path: folder + name, at: found.mtimeMs, isLinked: found.nlink > 1 });
    else if (found.isDirectory() && !leftOut.test(name)) await listFiles(top, `${folder}${name}/`, leftOut, files);
  }
  return files;
}
