// Following a repository, or its worktrees, to wherever the user has moved them.

import { realpath, stat } from 'node:fs/promises';
import { basename, join, relative, resolve } from 'node:path';
import type { Environment } from '../../../panes/environment.ts';
import type { ProjectLocation } from '../../../protocol/git-facts.ts';
import { exists } from '../../../store/paths.ts';
import { visibleText } from '../../../terminal/visible-text.ts';
import type { Host } from '../host.ts';
import { log } from '../log.ts';
import type { Project } from './project.ts';
import { keyOf } from './saved-project.ts';
import { worktreesFolder } from './worktrees-folder.ts';

/**
 * Returns an id that a folder keeps when it is renamed, and that no copy has. It is undefined on a disk that cannot
 * tell a reused inode from the old one.
 */
export async function identityOf({ root, isRepository }: ProjectLocation): Promise<string | undefined> {
  const look = (path: string) => stat(path, { bigint: true }).catch(() => undefined);
  const found = (isRepository && (await look(join(root, '.git')))) || (await look(root));
  return found?.birthtimeNs ? `${found.ino}-${found.birthtimeNs}` : undefined;
}

async function hasLeft({ root }: Project): Promise<boolean> {
  if ((await realpath(root).catch(() => '')) !== root) return true;
  return !(await exists(join(root, '.git'))) && !(await exists(join(root, 'HEAD')));
}

/** Returns the known project that has moved here. A project that is still where it was has only been copied. */
export async function movedProject(host: Host, location: ProjectLocation, env: Environment) {
  const identity = await identityOf(location);
  let keys: string[] | undefined;
  for (const project of host.projects) {
    if (!identity || project.identity !== identity) continue;
    if ((await hasLeft(project)) || (await identityOf(project)) !== identity) return project;
  }
  // A move to another disk makes every file anew, but the store still has the keys of the project's worktrees.
  for (const project of host.projects) {
    if (!location.isRepository || !project.isRepository || !(await hasLeft(project))) continue;
    keys ??= (await host.worker.run('keysIn', { root: location.root, env }).catch(log)) ?? [];
    const own = project.worktrees.map(keyOf);
    await host.runHooks('collectingKeys', project, own);
    if (own.some((key) => keys?.includes(key))) return project;
  }
  return undefined;
}

/** Gives a project its new place. Approvals go with it only if it is certainly the same folder. */
export async function moveProject(project: Project, root: string): Promise<void> {
  const from = project.root;
  project.root = root;
  if (!project.identity || project.identity !== (await identityOf(project)))
    await project.host.runHooks('projectReplaced', project);
  await followWorktrees(project, from);
  project.host.warn(`${visibleText(from)} has moved to ${visibleText(root)}. Its panes and worktrees have followed.`);
}

/** Looks for the worktrees that are not where they were. `from` is where the repository was, if it has moved. */
export async function followWorktrees(project: Project, from?: string): Promise<void> {
  const { root, host, panes } = project;
  const worktrees = [...project.worktrees];
  if (!from && (await Promise.all(worktrees.map(({ path }) => exists(path)))).every(Boolean)) return;
  const folder = await realpath(worktreesFolder(project)).catch(() => worktreesFolder(project));
  const searches = worktrees.map(({ path, external }) => {
    const home = external ? [] : [join(folder, basename(path))];
    const alongside = from ? [resolve(root, relative(from, path))] : [];
    return { path, places: [...home, ...alongside], otherwise: from && home[0] };
  });
  const request = { root, worktrees: searches };
  const found = (project.isRepository && (await host.worker.run('followWorktrees', request).catch(log))) || [];

  const moves: [from: string, to: string][] = [];
  for (const [index, worktree] of worktrees.entries()) {
    const { path = worktree.path, elsewhere } = found[index] ?? {};
    if (path === worktree.path) continue;
    moves.push([worktree.path, path]);
    worktree.path = path;
    // This may be another worktree of the same name, so canopy never removes it.
    if (elsewhere) worktree.external = true;
  }
  if (from) moves.push([from, root]);
  if (moves.length === 0) return;
  for (const pane of panes) {
    const move = moves.find(([old]) => `${pane.cwd}/`.startsWith(`${old}/`));
    if (move) pane.update({ cwd: move[1] + pane.cwd.slice(move[0].length) });
  }
  host.scanner.restart(project);
  host.changed();
  await project.save();
}
