import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';

export interface GitDirectories {
  /** The checkout's own, with its HEAD and index. */
  own: string;
  /** The one that all of the repository's worktrees share. */
  common: string;
  /** canopy's store, which is inside the common one. */
  store: string;
}

const firstLine = (file: string): string => readFileSync(file, 'utf8').replace(/\r?\n$/, '');

/** Whether this is a git directory itself, as a bare repository is. */
export const isGitDirectory = (path: string): boolean =>
  !existsSync(join(path, '.git')) && ['HEAD', 'objects', 'refs'].every((name) => existsSync(join(path, name)));

/** The repositories that have this path inside them, the nearest first. */
export function checkoutsAround(path: string): string[] {
  const parent = dirname(path);
  if (parent === path) return [];
  return [...(existsSync(join(parent, '.git')) ? [parent] : []), ...checkoutsAround(parent)];
}

/** Reads them from the files that git would, since every job needs them and starting git takes longer. */
export function gitDirectories(checkout: string): GitDirectories {
  const link = join(checkout, '.git');
  const found = statSync(link, { throwIfNoEntry: false });
  // The project of a bare repository's worktrees is that repository.
  const own = found?.isFile() ? resolve(checkout, firstLine(link).replace(/^gitdir: /, '')) : found ? link : checkout;
  const pointer = join(own, 'commondir');
  const common = existsSync(pointer) ? resolve(own, firstLine(pointer)) : own;
  if (existsSync(join(own, 'HEAD')) && existsSync(join(common, 'objects'))) {
    return { own, common, store: join(common, 'canopy') };
  }
  throw new UserError(
    `${visibleText(checkout)} is not a git repository, or has lost its link to one. If it or its repository was moved, run "git worktree repair".`,
  );
}
