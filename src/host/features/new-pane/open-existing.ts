// Opens branches and worktrees that canopy did not make.
import { readdir, realpath } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { UserError } from '../../../store/errors.ts';
import { nearest } from '../../../store/nearest.ts';
import { expandHome } from '../../../store/paths.ts';
import { loadProjectConfig } from '../../../store/project-config.ts';
import type { Program } from '../../core/panes/program.ts';
import { creationTime, freePort, holdsStrangersCode } from '../../core/projects/create-worktree.ts';
import { takenNames } from '../../core/projects/names.ts';
import type { Project } from '../../core/projects/project.ts';
import { Worktree } from '../../core/projects/worktree.ts';
import { worktreesFolder } from '../../core/projects/worktrees-folder.ts';

async function existingWork(project: Project) {
  if (project.isRepository) return project.git('existingWork', { root: project.root });
  throw new UserError(`${project.root} is not in a git repository, so it has no branches or worktrees.`);
}

export const openable = async (project: Project) =>
  (await existingWork(project)).filter(
    ({ path }, index) =>
      (index > 0 || project.standIn) &&
      path !== project.checkout &&
      !project.worktrees.some((known) => known.path === path),
  );

/** Finds the branch or worktree that a branch name, a worktree's name, or a path from `cwd` refers to. */
export async function findExisting(project: Project, wanted: string, cwd: string) {
  const work = await existingWork(project);
  const known = project.worktrees.find(({ name }) => name === wanted)?.path;
  const place = known ?? (await realpath(resolve(cwd, expandHome(wanted))).catch(() => undefined));
  const found =
    work.find(({ branch, remote }) => branch === wanted || remote === wanted) ??
    work.find(({ path }) => path === place) ??
    work.find(({ branch }) => branch === wanted.replace(/^origin\//, ''));
  if (found?.path === project.checkout) {
    throw new UserError(
      `"${wanted}" is the main checkout. Work there with "canopy new --no-worktree", or branch from it with "canopy new NAME".`,
    );
  }
  if (found) return found;
  const meant = nearest(
    wanted,
    work.flatMap(({ branch }) => branch ?? []),
  );
  throw new UserError(
    `"${wanted}" is not a branch or worktree of ${project.name}. ${meant ? `Did you mean "${meant}"?` : '"canopy open" lists them.'}`,
  );
}

/** Lists a worktree that somebody else made. Nothing in it is touched, and it gets no set-up. */
export async function adoptWorktree(
  project: Project,
  { path, branch, program }: { path: string; branch: string | null; program: Program },
): Promise<Worktree> {
  const { root, host, worktrees } = project;
  const usualBase = (await loadProjectConfig(project.checkout)).config.base || undefined;
  return host.worker.queues.run(`adoptions ${root}`, { doing: `the opening of ${path}` }, async () => {
    const known = worktrees.find((worktree) => worktree.path === path);
    if (known) return known;
    // A worktree that is still being checked out has its folder, but is not listed yet.
    const folders = await readdir(worktreesFolder(project)).catch(() => []);
    const taken = [...takenNames(project), ...folders.filter((name) => join(worktreesFolder(project), name) !== path)];
    const order = { root, checkout: project.checkout, env: project.env, name: basename(path), usualBase, taken };
    const saved = { ...(await host.worker.run('describeExisting', order)), path, branch, program, external: true };
    const stranger = await holdsStrangersCode(project, [branch]);
    const port = await freePort(host);
    const worktree = new Worktree(project, { ...saved, stranger, createdAt: creationTime(project), port });
    worktrees.push(worktree);
    project.changed();
    host.emit('worktreeCreated', worktree);
    return worktree;
  });
}

export function forgetWorktree(worktree: Worktree): void {
  const { project, name, panes } = worktree;
  if (!worktree.external) throw new UserError(`canopy made ${name}. Remove it with "canopy rm ${name}".`);
  if (panes.length > 0) throw new UserError(`Close its panes first: ${panes.map((pane) => pane.name).join(', ')}.`);
  project.worktrees.splice(project.worktrees.indexOf(worktree), 1);
  project.host.emit('worktreeRemoved', worktree);
  project.changed();
}
