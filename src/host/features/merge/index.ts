import type { Host } from '../../core/host.ts';
import { checkpointTurns, prepareRewind, rewind, takeCheckpoint } from './checkpoints.ts';
import { commit, requireSeen } from './commit.ts';
import { delegateConflicts, followConflicts, forecast } from './conflicts.ts';
import { finish } from './finish.ts';
import { merge, update } from './land.ts';
import { Operation } from './operation.ts';
import { push } from './push.ts';
import { readiness } from './readiness.ts';
import { maskedSubject } from './task.ts';

export { commit, maskedSubject, Operation, push, requireSeen };

export function register(host: Host): void {
  host.handle('checkpoint.take', async ({ worktree, label }, context) =>
    takeCheckpoint(await context.worktree(worktree), context.requester, label),
  );
  host.handle('checkpoint.list', async ({ worktree: target }, context) => {
    const { project, where } = await context.worktree(target);
    return project.git('listCheckpoints', where, context.requester);
  });
  host.handle('checkpoint.preview', async ({ worktree: target, id }, context) => {
    const worktree = await context.worktree(target);
    const { project, base } = worktree;
    await prepareRewind(worktree, id, context.requester);
    return (await project.git('planRewind', { ...worktree.where, id, base, preview: true }, context.requester)).preview;
  });
  host.handle('checkpoint.rewind', async (order, context) => {
    await prepareRewind(await context.worktree(order.worktree), order.id, context.requester);
    return Operation.start(order, context, rewind);
  });
  host.handle('conflicts.list', async (_, context) => forecast(await context.project()));
  host.handle('conflicts.hunks', async (request, context) => {
    const project = await context.project();
    return project.git('conflictHunks', { ...request, root: project.root });
  });
  host.handle('conflicts.delegate', async ({ worktree, ...conflict }, context) =>
    delegateConflicts(await context.worktree(worktree), conflict),
  );
  host.handle('merge.preview', async ({ worktree: target, into, tree }, context) => {
    const worktree = await context.worktree(target);
    const { project, name, base } = worktree;
    const request = {
      ...worktree.where,
      name,
      into: into ?? base,
      tree,
      task: await maskedSubject(worktree),
      preview: true,
    };
    const plan = await project.git('planMerge', request, context.requester);
    return { ...plan.preview, ...(await readiness(worktree, plan)) };
  });
  host.handle('merge.land', (order, context) => Operation.start(order, context, merge));
  host.handle('merge.update', (order, context) => Operation.start(order, context, update));
  host.handle('merge.stopped', async ({ worktree: target }, context) => {
    const { project, where } = await context.worktree(target);
    return project.git('findStopped', where, context.requester);
  });
  host.handle('merge.finish', (order, context) => Operation.start(order, context, finish));
  host.handle('commit.preview', async ({ worktree: target }, context) => {
    const worktree = await context.worktree(target);
    const request = { ...worktree.where, task: await maskedSubject(worktree), preview: true };
    const { work, ...preview } = await worktree.project.git('planCommit', request, context.requester);
    return { ...preview, tree: work.files.tree };
  });
  host.handle('merge.commit', (order, context) => Operation.start(order, context, commit));
  host.handle('push.preview', async ({ worktree: target, remote }, context) => {
    const worktree = await context.worktree(target);
    const { project, base, where } = worktree;
    return project.git('planPush', { ...where, remote, base, task: await maskedSubject(worktree) }, context.requester);
  });
  host.handle('merge.push', (order, context) => Operation.start(order, context, push));

  checkpointTurns(host);
  followConflicts(host);
}
