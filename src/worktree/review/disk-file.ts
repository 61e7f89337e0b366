import { chmod, lstat, mkdir, readFile, readlink, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { codeOf, UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { formatSize } from '../../text/words.ts';
import { parentsOf } from '../git/raw-path.ts';

const LARGEST_FILE = 100 * 2 ** 20;

export interface DiskFile {
  /** The content, or a link's target. */
  bytes: Buffer;
  symlink: boolean;
  permissions: number;
}

export const sameContent = (a: DiskFile | null, b: DiskFile | null): boolean =>
  a && b ? a.symlink === b.symlink && a.bytes.equals(b.bytes) : a === b;

const statOrNull = (file: string) =>
  lstat(file).catch((error) => (codeOf(error) === 'ENOENT' ? null : Promise.reject(error)));

/** Reads a path that is about to be replaced, and refuses one that could not be replaced safely. */
export async function readDiskFile(worktree: string, path: string): Promise<DiskFile | null> {
  const refuse = (reason: string) => new UserError(`${visibleText(path)} ${reason}. Nothing was changed.`);
  if (path.split('/').some((part) => ['', '.', '..', '.git'].includes(part.toLowerCase()))) {
    throw refuse('is not a file of this worktree');
  }
  for (const parent of parentsOf(path)) {
    const stats = await statOrNull(join(worktree, parent.slice(0, -1)));
    if (stats && !stats.isDirectory()) throw refuse('lies behind a link or a file; move that away first');
  }
  const file = join(worktree, path);
  const stats = await statOrNull(file);
  if (!stats) return null;
  const permissions = stats.mode & 0o777;
  if (stats.isSymbolicLink()) return { bytes: await readlink(file, 'buffer'), symlink: true, permissions };
  if (!stats.isFile()) throw refuse('is now a directory or a special file; move it away first');
  if (stats.size > LARGEST_FILE) throw refuse(`is over ${formatSize(LARGEST_FILE)}, too large to save for undo`);
  return { bytes: await readFile(file), symlink: false, permissions };
}

/** Makes a new file. */
export async function writeDiskFile(file: string, content: DiskFile): Promise<void> {
  await mkdir(dirname(file), { recursive: true });
  if (content.symlink) return symlink(content.bytes, file);
  await writeFile(file, content.bytes, { flag: 'wx', mode: 0o600 });
  await chmod(file, content.permissions);
}
