import { lstatSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { onDisk } from '../../git/raw-path.ts';

export interface Written {
  /** A raw path inside the worktree. */
  path: string;
  /** Its modification time, which `mv` and `cp -p` bring along from elsewhere. */
  at: number;
  /** When it came to be here as it is, by the times that no program can set. A new hard link to it counts too. */
  arrivedAt: number;
  /** When it was created, or its modification time on a file system that does not record that. */
  bornAt: number;
  /** It is a hard link, as to a file in an installer's own cache. */
  isLinked: boolean;
}

/**
 * Lists the plain files under `folder`, a raw path with a final slash, but for the folders whose paths match. Returns
 * null if a git repository is among them, since copies of single files would not keep its history.
 */
export async function listFiles(top: string, folder: string, leftOut: RegExp): Promise<Written[] | null> {
  const files: Written[] = [];
  const folders = [{ path: folder, movedAt: 0 }];
  for (const { path: parent, movedAt } of folders) {
    for (const name of await readdir(onDisk(top, parent), 'latin1')) {
      if (name === '.git') return null;
      const path = parent + name;
      const found = lstatSync(onDisk(top, path));
      const { mtimeMs, ctimeMs, birthtimeMs } = found;
      const times = { at: mtimeMs, arrivedAt: Math.max(ctimeMs, movedAt), bornAt: birthtimeMs || mtimeMs };
      if (found.isFile()) files.push({ path, ...times, isLinked: found.nlink > 1 });
      // Moving a folder changes none of the times of its files, and only one of its own.
      else if (found.isDirectory() && !leftOut.test(path))
        folders.push({ path: `${path}/`, movedAt: Math.max(movedAt, ctimeMs > mtimeMs ? ctimeMs : 0) });
    }
  }
  return files;
}
