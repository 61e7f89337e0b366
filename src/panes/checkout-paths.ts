// Finds where a path in another checkout of a repository lies in one of its worktrees.
import { readFile, realpath, stat } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';

async function textOf(path: string): Promise<string> {
  // Reading a named pipe would never end.
  const isFile = (await stat(path).catch(() => undefined))?.isFile();
  return isFile ? (await readFile(path, 'utf8').catch(() => '')).trimEnd() : '';
}

/** Returns the common git directory if `folder` is the top of a checkout. A bare repository's folder is none. */
async function repositoryAt(folder: string): Promise<string | undefined> {
  const entry = await realpath(join(folder, '.git')).catch(() => undefined);
  if (!entry) return undefined;
  const gitDirectory = resolve(folder, /^gitdir: (.+)/.exec(await textOf(entry))?.[1] ?? entry);
  const common = await textOf(join(gitDirectory, 'commondir'));
  if (!common && /^\s*bare\s*=\s*true/m.test(await textOf(join(gitDirectory, 'config')))) return undefined;
  return realpath(resolve(gitDirectory, common)).catch(() => undefined);
}

/** A folder as some path spells it, and the same folder in the worktree. */
export type Counterpart = [from: string, to: string];

/**
 * Returns a function that finds the counterpart of the checkout that holds a path. Checkouts are known by their `.git`
 * entry, so those that canopy did not make count too, as does any spelling through a symbolic link.
 */
export function counterpartsIn(worktree: string): (path: string) => Promise<Counterpart | undefined> {
  const own = repositoryAt(worktree);
  const known = new Map<string, Promise<string | undefined>>();

  async function search(path: string): Promise<string | undefined> {
    const repository = await repositoryAt(path);
    if (repository && repository === (await own)) return path;
    return path === dirname(path) ? undefined : topOf(dirname(path));
  }
  function topOf(path: string): Promise<string | undefined> {
    const top = known.get(path) ?? search(path);
    known.set(path, top);
    return top;
  }

  return async (path) => {
    const top = await topOf(resolve(path));
    if (top) return [top, worktree];
    const real = await realpath(path).catch(() => undefined);
    const realTop = real && (await topOf(real));
    return real && realTop ? [resolve(path), join(worktree, relative(realTop, real))] : undefined;
  };
}

/** Returns the folder of the worktree that stands where `cwd` does in its own checkout. It may not exist. */
export async function sameFolderIn(worktree: string, cwd: string): Promise<string> {
  const real = await realpath(cwd).catch(() => cwd);
  const found = await counterpartsIn(worktree)(real);
  return found ? join(found[1], relative(found[0], real)) : worktree;
}
