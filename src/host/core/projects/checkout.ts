// The user's own checkout, from which settings, ignored files and their identity come.
import { realpath } from 'node:fs/promises';
import { dirname, isAbsolute } from 'node:path';
import type { ProjectLocation } from '../../../protocol/git-facts.ts';
import type { Project } from './project.ts';

/**
 * A bare repository has no main checkout. The one that the user is in stands in for it, or else the last that did.
 * A worktree that canopy lists never does, because an agent can edit it.
 */
export function chooseCheckout(project: Project, { checkouts = [], current }: ProjectLocation): void {
  const own = checkouts.filter((path) => !project.worktrees.some((worktree) => worktree.path === path));
  project.standIn = [current, project.standIn].find((path) => path && own.includes(path)) ?? own[0];
}

/** The path, links and all, by which a shell that is in `typed` reached this folder. */
export async function typedPathTo(folder: string, typed = ''): Promise<string | undefined> {
  for (let path = typed; isAbsolute(path) && path !== dirname(path); path = dirname(path))
    if ((await realpath(path).catch(() => '')) === folder) return path;
  return undefined;
}
