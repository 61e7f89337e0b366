// Git keeps only a file's executable bit, so a private file that it writes again would be open to everybody.
import { chmodSync, statSync } from 'node:fs';
import { onDisk } from '../git/raw-path.ts';
import { inspect } from '../snapshot/caps.ts';

const OTHERS_READ = 0o044;

/** Raw paths, each with its permissions. */
export type PrivateFiles = [path: string, mode: number][];

/** Whether fewer people may read a file than may read the checkout's folder. */
export const isPrivate = (mode: number, folderMode: number): boolean => (folderMode & ~mode & OTHERS_READ) !== 0;

export function privateAmong(checkout: string, paths: string[]): PrivateFiles {
  const folderMode = statSync(checkout).mode;
  return paths.flatMap((path): PrivateFiles => {
    const found = inspect(checkout, path);
    const counts = typeof found !== 'string' && found.isFile() && isPrivate(found.mode, folderMode);
    return counts ? [[path, found.mode & 0o777]] : [];
  });
}

/** Closes the files below `folder` to the group and to others, wherever `files` were closed to them. */
export function keepPrivate(folder: string, files: PrivateFiles): void {
  for (const [path, mode] of files) {
    const found = inspect(folder, path);
    const closed = (mode & 0o040 ? 0 : 0o070) | (mode & 0o004 ? 0 : 0o007);
    if (typeof found !== 'string' && found.isFile()) chmodSync(onDisk(folder, path), found.mode & ~closed);
  }
}
