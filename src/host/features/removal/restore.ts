import { RESTORABLE_DAYS } from '../../../protocol/merging.ts';
import { Refusal } from '../../../store/refusal.ts';
import { log } from '../../core/log.ts';
import { freePort } from '../../core/projects/create-worktree.ts';
import { takenNames } from '../../core/projects/names.ts';
import type { Project } from '../../core/projects/project.ts';
import { Worktree } from '../../core/projects/worktree.ts';
import type { Requester } from '../../core/socket/requester.ts';
import { keyOf, report } from '../merge/index.ts';
import { type RemovalRecord, removalsOf } from './records.ts';

async function restore(project: Project, record: RemovalRecord, requester: Requester): Promise<Worktree> {
  const { root, host, worktrees } = project;
  const { remains, worktree: before } = record;
  const key = keyOf(before);
  const { gitName, ...place } = await project.gitAtOnce(
    'assembleRemoved',
    {
      root,
      key,
      remains,
      name: before.name,
      path: before.path,
      taken: takenNames(project),
    },
    requester,
  );
  const portIsTaken = [...host.projects].some((each) => each.worktrees.some(({ port }) => port === before.port));
  const port = portIsTaken ? await freePort(host) : before.port;
  // Its caches went with the removal.
  const saved = { ...before, ...place, port, pendingSetup: 'touched' as const };

  // Listed before it is moved into place, so that no kill leaves a worktree that canopy does not know.
  const placeholder = new Worktree(project, saved);
  worktrees.push(placeholder);
  if (!(await project.save())) throw new Refusal("canopy's state cannot be saved. Check the disk, and try again.");
  await project.git('unparkWorktree', { remains, path: place.path, gitName });
  // Whatever began to watch the placeholder found no folder.
  const worktree = new Worktree(project, saved);
  worktrees[worktrees.indexOf(placeholder)] = worktree;
  project.changed();

  await removalsOf(project).drop(record);
  await project.git('releaseRemains', { root, key }).catch(log);
  report(worktree, { kind: 'restore', text: `in ${worktree.path}` });
  return worktree;
}

export async function restoreWorktree(project: Project, wish: string, requester: Requester): Promise<Worktree> {
  const removals = removalsOf(project);
  await removals.recover();
  const find = () => removals.records.findLast(({ worktree }) => worktree.name === wish || keyOf(worktree) === wish);
  const name = find()?.worktree.name ?? wish;
  return removals.change(name, { doing: `the restoring of ${name}`, requester }, () => {
    const record = find();
    if (record) return restore(project, record, requester);
    throw new Refusal(
      `No worktree named "${wish}" was removed in the last ${RESTORABLE_DAYS} days. "canopy worktrees --removed" lists them.`,
    );
  });
}
