// A linked worktree is two folders: its files, and its own git directory, which holds its HEAD, its index and its
// submodules' repositories. Removal moves both out of the way, so that restoring brings back all of it.
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rename } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';

export interface Parking {
  /** The git directory that the repository's worktrees share. */
  common: string;
  /** Where the files go: beside the worktrees, so that one rename moves them. */
  aside: string;
}

export const asideFor = (path: string, key: string): string =>
  join(dirname(path), '.removed', `${basename(path)}-${key}`);

export const parkingOf = (common: string): string => join(common, 'canopy-removed');

/** As deep in the repository as before, so that it still works as a git directory. */
export const parkedGitDirectory = ({ common, aside }: Parking): string => join(parkingOf(common), basename(aside));

/** Caches are moved here to be deleted, so that no kill leaves half of one to be restored. */
export const trashOf = ({ aside }: Parking): string => `${aside}.trash`;

/** The worktree's own git directory, by git's records and not by the `.git` file, which may be gone. */
export async function gitDirectoryOf(common: string, path: string): Promise<string | undefined> {
  for (const name of await readdir(join(common, 'worktrees')).catch(() => [])) {
    const directory = join(common, 'worktrees', name);
    const link = await readFile(join(directory, 'gitdir'), 'utf8').catch(() => '');
    if (resolve(directory, link.replace(/\n$/, '')) === join(path, '.git')) return directory;
  }
  return undefined;
}

export async function move(from: string, to: string): Promise<void> {
  await mkdir(dirname(to), { recursive: true, mode: 0o700 });
  await rename(from, to);
}

/** Once `aside` exists the worktree counts as removed, and calling this again finishes the job. */
export async function parkWorktree(request: Parking & { path: string }): Promise<void> {
  const { path, aside, common } = request;
  const [directory, parked] = [await gitDirectoryOf(common, path), parkedGitDirectory(request)];
  // A full disk fails here, while nothing has moved.
  if (directory) await mkdir(dirname(parked), { recursive: true, mode: 0o700 });
  const movesFiles = !existsSync(aside) && existsSync(path);
  await (movesFiles ? move(path, aside) : mkdir(aside, { recursive: true }));
  try {
    if (directory) await rename(directory, parked);
  } catch (error) {
    if (movesFiles) await rename(aside, path);
    throw error;
  }
}
