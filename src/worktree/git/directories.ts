import { existsSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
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
