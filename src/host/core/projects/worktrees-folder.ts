import { accessSync, constants, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, relative, resolve } from 'node:path';
import { expandHome } from '../../../store/paths.ts';
import { checkoutsAround } from '../../../worktree/git/directories.ts';
import type { Project } from './project.ts';

/** There is no room beside the home folder, which some people keep in git, or in a folder that is not the user's. */
function hasRoomBeside(folder: string): boolean {
  try {
    accessSync(dirname(folder), constants.W_OK);
    return folder !== '/' && !`${realpathSync(homedir())}/`.startsWith(`${folder}/`);
  } catch {
    return false;
  }
}

/** A folder beside a project that lies in another repository, as a submodule does, goes beside that one instead. */
export function worktreesFolder({ folder, name, host }: Project): string {
  const { directory } = host.config.worktrees;
  const outer = directory.startsWith('../') ? checkoutsAround(folder).findLast(hasRoomBeside) : undefined;
  const repo = outer ? relative(dirname(outer), folder).replaceAll('/', '-') : name;
  return resolve(outer ?? folder, expandHome(directory.replaceAll('{repo}', () => repo)));
}
