// A worktree's `.git` file and its git directory name each other by absolute paths, which a move breaks. `git worktree
// repair` is no use here: in a copy of a repository, it takes the original's worktrees.
import { existsSync, lstatSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { writeAtomically } from '../../store/stored-file.ts';
import { gitDirectories } from '../git/directories.ts';

export const realPath = (path: string): string => (existsSync(path) ? realpathSync(path) : path);
export const namesIn = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder) : []);

/** Empty unless it is a regular file. */
export function textOf(file: string): string {
  try {
    return lstatSync(file).isFile() ? readFileSync(file, 'utf8').trimEnd() : '';
  } catch {
    return '';
  }
}

function pathIn(folder: string, name: string): string | undefined {
  const text = textOf(join(folder, name)).replace(/^gitdir: /, '');
  return text ? realPath(resolve(folder, text)) : undefined;
}

function checkoutOf(directory: string): string | undefined {
  const link = pathIn(directory, 'gitdir');
  return link && dirname(link);
}

export const belongsTo = (common: string, directory: string): boolean =>
  realPath(directory) === join(realPath(common), basename(dirname(directory)), basename(directory)) &&
  pathIn(directory, 'commondir') === realPath(common);

/** The worktrees that git knows. One is `linked` if its folder agrees that it is this repository's. */
export function registered(common: string): { directory: string; path: string; linked: boolean }[] {
  return namesIn(join(common, 'worktrees')).flatMap((name) => {
    const directory = join(common, 'worktrees', name);
    const path = belongsTo(common, directory) && checkoutOf(directory);
    return path ? { directory, path, linked: pathIn(path, '.git') === realPath(directory) } : [];
  });
}

export const isLinked = (common: string, path: string): boolean =>
  registered(common).some((each) => each.linked && each.path === path);

/** Finds the worktree that was at `was` in one of these places, and mends its links. Nothing else is written to. */
export async function relink(common: string, was: string, places: string[]): Promise<string | undefined> {
  const all = registered(common);
  for (const path of places) {
    if (all.some((each) => each.linked && each.path === path)) return path;
    const target = realPath(path) === path && pathIn(path, '.git');
    // One that is at home in another repository is that repository's.
    if (!target || checkoutOf(target) === path) continue;
    const entry = all.find(
      (each) => !each.linked && [was, ...places].includes(each.path) && basename(each.directory) === basename(target),
    );
    if (!entry) continue;
    await writeAtomically(join(entry.directory, 'gitdir'), `${join(path, '.git')}\n`, 0o666);
    await writeAtomically(join(path, '.git'), `gitdir: ${entry.directory}\n`, 0o666);
    return path;
  }
  return undefined;
}

interface Search {
  /** Where the state folder says that it is. */
  path: string;
  /** Where it may have gone. */
  places: string[];
  /** Its place from now on, if it is nowhere. */
  otherwise?: string | undefined;
}

/** Where each of these worktrees is now. It is `elsewhere` if only git knew. */
export async function followWorktrees({ root, worktrees }: { root: string; worktrees: Search[] }) {
  const { common } = gitDirectories(root);
  const follow = async ({ path, places, otherwise }: Search): Promise<{ path: string; elsewhere?: true }> => {
    const found = await relink(common, path, [path, ...places]);
    if (found || existsSync(path)) return { path: found ?? path };
    const all = registered(common).filter((each) => each.path === path || !worktrees.some((w) => w.path === each.path));
    const moved = all.find(({ directory, linked }) => linked && basename(directory) === basename(path));
    if (moved) return { path: moved.path, elsewhere: true };
    if (!otherwise || existsSync(otherwise)) return { path };
    // Its index and HEAD are still in its git directory.
    const entry = all.find((each) => each.path === path);
    if (entry) await writeAtomically(join(entry.directory, 'gitdir'), `${join(otherwise, '.git')}\n`, 0o666);
    return { path: otherwise };
  };
  const found = [];
  for (const worktree of worktrees) found.push(await follow(worktree));
  return found;
}
