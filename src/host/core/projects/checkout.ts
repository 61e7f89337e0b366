// The user's own checkout, from which settings, ignored files and their identity come.

import { realpath } from 'node:fs/promises';
import { dirname, isAbsolute } from 'node:path';
import type { ProjectLocation } from '../../../protocol/git-facts.ts';
import { isWithin } from '../../../store/within.ts';
import type { Project } from './project.ts';

/**
 * A bare repository has no main checkout. The one from which the user last made a worktree stands in for it.
 * A worktree that canopy lists never does, because an agent can edit it.
 */
export function chooseCheckout(project: Project, { checkouts = [], current }: ProjectLocation): void {
  const own = checkouts.filter((path) => !project.worktrees.some((worktree) => worktree.path === path));
  const firstOwn = (...paths: (string | undefined)[]) => paths.find((path) => path && own.includes(path));
  project.ownCheckouts = own;
  project.visited = firstOwn(current, project.visited);
  project.standIn = firstOwn(project.standIn, current, own[0]);
}

/** Call before a worktree is made from `cwd`. */
export async function adoptCheckout(project: Project, cwd: string): Promise<void> {
  const real = await realpath(cwd).catch(() => cwd);
  const around = project.ownCheckouts.filter((path) => isWithin(real, path));
  project.standIn = around.sort().at(-1) ?? project.standIn;
}

/** The path, links and all, by which a shell that is in `typed` reached this folder. */
export async function typedPathTo(folder: string, typed = ''): Promise<string | undefined> {
  for (let path = typed; isAbsolute(path) && path !== dirname(path); path = dirname(path))
    if ((await realpath(path).catch(() => '')) === folder) return path;
  return undefined;
}
