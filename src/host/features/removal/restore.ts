import { RESTORABLE_DAYS } from '../../../protocol/merging.ts';
import { UserError } from '../../../store/errors.ts';
import { exists } from '../../../store/paths.ts';
import { log } from '../../core/log.ts';
import { freePort } from '../../core/projects/create-worktree.ts';
import { takenNames } from '../../core/projects/names.ts';
import type { Project } from '../../core/projects/project.ts';
import { keyOf } from '../../core/projects/saved-project.ts';
import { Worktree } from '../../core/projects/worktree.ts';
import type { Requester } from '../../core/socket/requester.ts';
import { type RemovalRecord, removalsOf, whereNow } from './records.ts';

async function restore(project: Project, record: RemovalRecord, requester: Requester): Promise<Worktree> {
  const { root, host, worktrees } = project;
  const { remains, worktree: before } = await whereNow(project, record);
  const key = keyOf(before);
  const wanted = { root, key, remains, name: before.name, path: before.path, taken: takenNames(project) };
  const { gitName, ...place } = await project.gitAtOnce('assembleRemoved', wanted, requester);
  const portIsTaken = [...host.projects].some((each) => each.worktrees.some(({ port }) => port === before.port));
  const port = portIsTaken ? await freePort(host) : before.port;
  // Its caches went with the removal.
  const saved = { ...before, ...place, port, pendingSetup: 'touched' as const };

  // Listed before it is moved into place, so that no kill leaves a worktree that canopy does not know.
  const placeholder = new Worktree(project, saved);
  worktrees.push(placeholder);
  if (!(await project.save())) throw new UserError("canopy's state cannot be saved. Check the disk, and try again.");
  await project.git('unparkWorktree', { remains, path: place.path, gitName });
  // Whatever began to watch the placeholder found no folder.
  const worktree = new Worktree(project, saved);
  worktrees[worktrees.indexOf(placeholder)] = worktree;
  project.changed();

  await removalsOf(project).drop(record);
  await project.git('releaseRemains', { root, key }).catch(log);
  worktree.report({ kind: 'restore', text: `in ${worktree.path}` });
  return worktree;
}

/** It is removed and restored in one go, so a kill in between leaves a removed worktree. Its panes stay. */
async function rebuild(worktree: Worktree, requester: Requester): Promise<void> {
  const { project, name, base } = worktree;
  const where = worktree.where;
  const { root, key, path } = where;
  const secured = await project.git('secureWorktree', { ...where, base, branch: worktree.branch }, requester);
  if ('unmerged' in secured) throw new Error('Unmerged work was reported unasked.');
  const tree = await project.git('latestFilesOn', { root, key, head: secured.remains.head });
  const remains = { ...secured.remains, tree: tree ?? secured.remains.tree };
  if (!remains.head) throw new UserError(`${name} has no folder, no branch and no checkpoint: nothing is left of it.`);
  const record = { at: Date.now(), worktree: worktree.saved(), remains };
  await removalsOf(project).add(record);
  await project.git('parkWorktree', { ...remains, path });
  const { gitName, ...place } = await project.gitAtOnce('assembleRemoved', { ...where, remains, name, taken: [] });
  if (place.path !== path) throw new UserError(`${path} was taken meanwhile. Run "canopy restore ${name}".`);
  await project.git('unparkWorktree', { remains, path, gitName });
  worktree.branch = place.branch;
  // Its caches went with its folder.
  worktree.pendingSetup = worktree.external ? undefined : 'touched';
  project.host.scanner.restart(project);
  project.changed();
  await removalsOf(project).drop(record);
  await project.git('releaseRemains', { root, key }).catch(log);
  worktree.report({ kind: 'restore', text: `in ${path}` });
}

/** Makes a listed worktree again if its folder was deleted by hand, with the files that were last saved. */
export async function bringBack(worktree: Worktree, requester: Requester): Promise<void> {
  const { project, name } = worktree;
  if (await exists(worktree.path)) return;
  await removalsOf(project).change(name, { doing: `the restoring of ${name}`, requester }, async () => {
    if (!project.worktrees.includes(worktree))
      throw new UserError(`${name} has been removed. Run "canopy restore ${name}".`);
    if (!(await exists(worktree.path))) await rebuild(worktree, requester);
  });
}

export async function restoreWorktree(project: Project, wish: string, requester: Requester): Promise<Worktree> {
  const removals = removalsOf(project);
  await removals.recover();
  await removals.reviewStore();
  const listed = project.worktrees.find(({ name }) => name === wish);
  if (listed && !(await exists(listed.path))) return bringBack(listed, requester).then(() => listed);
  const find = () => removals.records.findLast(({ worktree }) => worktree.name === wish || keyOf(worktree) === wish);
  const name = find()?.worktree.name ?? wish;
  return removals.change(name, { doing: `the restoring of ${name}`, requester }, async () => {
    const record = find();
    if (record) return restore(project, record, requester);
    throw new UserError(
      `No worktree named "${wish}" was removed in the last ${RESTORABLE_DAYS} days. "canopy worktrees --removed" lists them.`,
    );
  });
}
