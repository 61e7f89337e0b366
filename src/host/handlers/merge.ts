import type { WorktreeInfo } from '../../protocol/merging.ts';
import type { mergeRequests } from '../../protocol/requests/merge.ts';
import { Refusal } from '../../store/refusal.ts';
import { prepareRewind, rewind, takeCheckpoint } from '../merge/checkpoints.ts';
import { commit } from '../merge/commit.ts';
import { delegateConflicts, forecast } from '../merge/conflicts.ts';
import { errandDone } from '../merge/errands.ts';
import { merge } from '../merge/land.ts';
import { Operation } from '../merge/operation.ts';
import { push } from '../merge/push.ts';
import { readiness } from '../merge/readiness.ts';
import { keepAttempt, otherAttempts } from '../merge/removal/attempts.ts';
import { describeRemoved, exists, removalsOf } from '../merge/removal/records.ts';
import { removeWorktree, unmergedWork } from '../merge/removal/remove.ts';
import { restoreWorktree } from '../merge/removal/restore.ts';
import { whereIs } from '../merge/subject.ts';
import { update } from '../merge/update.ts';
import { findPane } from '../projects/lookup.ts';
import type { Worktree } from '../projects/worktree.ts';
import type { Context, Handlers } from './context.ts';

async function describe(worktree: Worktree): Promise<WorktreeInfo> {
  const { name, path, branch, base, panes } = worktree;
  return { name, path, branch, base, panes: panes.map((pane) => pane.name), missing: !(await exists(path)) };
}

const warner =
  ({ client }: Context) =>
  (text: string) =>
    client.send('notice', { text, tone: 'warning' });

export const mergeHandlers: Handlers<typeof mergeRequests> = {
  'checkpoint.take': async ({ worktree, label }, context) =>
    takeCheckpoint(await context.worktree(worktree), context.requester, label),
  async 'checkpoint.list'({ worktree: target }, context) {
    const worktree = await context.worktree(target);
    return worktree.project.git('listCheckpoints', whereIs(worktree), context.requester);
  },
  async 'checkpoint.preview'({ worktree: target, id }, context) {
    const worktree = await context.worktree(target);
    const { project, base } = worktree;
    await prepareRewind(worktree, id, context.requester);
    return (await project.git('planRewind', { ...whereIs(worktree), id, base, preview: true }, context.requester))
      .preview;
  },
  async 'checkpoint.rewind'(order, context) {
    await prepareRewind(await context.worktree(order.worktree), order.id, context.requester);
    return Operation.start(order, context, rewind);
  },

  'conflicts.list': async (_, context) => forecast(await context.project()),
  async 'conflicts.hunks'(request, context) {
    const project = await context.project();
    return project.git('conflictHunks', { ...request, root: project.root });
  },
  'conflicts.delegate': async ({ worktree, base, files }, context) =>
    delegateConflicts(await context.worktree(worktree), base, files),

  async 'merge.preview'({ worktree: target, into, tree }, context) {
    const worktree = await context.worktree(target);
    const { project, name, base } = worktree;
    const request = { ...whereIs(worktree), name, into: into ?? base, tree, preview: true };
    const plan = await project.git('planMerge', request, context.requester);
    return { ...plan.preview, ...(await readiness(worktree, plan)) };
  },
  'merge.land': (order, context) => Operation.start(order, context, merge),
  'merge.update': (order, context) => Operation.start(order, context, update),
  async 'commit.preview'({ worktree: target }, context) {
    const worktree = await context.worktree(target);
    const { work, ...preview } = await worktree.project.git(
      'planCommit',
      { ...whereIs(worktree), preview: true },
      context.requester,
    );
    return { ...preview, tree: work.files.tree };
  },
  'merge.commit': (order, context) => Operation.start(order, context, commit),
  async 'push.preview'({ worktree: target, remote }, context) {
    const worktree = await context.worktree(target);
    const { project, base } = worktree;
    return project.git('planPush', { ...whereIs(worktree), remote, base }, context.requester);
  },
  'merge.push': (order, context) => Operation.start(order, context, push),
  'errand.done': ({ ticket, ...outcome }, { client }) => errandDone(client, ticket, outcome),

  async 'worktree.list'(_, context) {
    const project = await context.project();
    await removalsOf(project).recover();
    const worktrees = [...project.worktrees];
    const listed = worktrees.length > 0 ? await project.git('listWorktrees', { root: project.root }) : [];
    for (const worktree of worktrees) {
      const entry = listed.find(({ path }) => path === worktree.path);
      if (entry) worktree.branch = entry.branch;
    }
    return Promise.all(worktrees.map(describe));
  },
  'worktree.unmerged': async ({ worktree }, context) =>
    unmergedWork(await context.worktree(worktree), context.requester),
  async 'worktree.remove'({ worktree: target, ...order }, context) {
    const pane = findPane(await context.project(), target);
    if (pane && !pane.worktree) {
      throw new Refusal(`${pane.name} is not in a worktree that canopy made. "canopy close ${pane.name}" closes it.`);
    }
    return removeWorktree(await context.worktree(target), {
      ...order,
      pane,
      warn: warner(context),
      requester: context.requester,
    });
  },
  'worktree.attempts': async ({ worktree }, context) =>
    otherAttempts(await context.worktree(worktree)).map(({ name }) => name),
  async 'worktree.keep'({ worktree, others, closePanes }, context) {
    const kept = await context.worktree(worktree);
    const named = await Promise.all(others.map((name) => context.worktree(name)));
    return keepAttempt(kept, named.length > 0 ? named : otherAttempts(kept), {
      closePanes,
      warn: warner(context),
      requester: context.requester,
    });
  },
  async 'worktree.removed'(_, context) {
    const removals = removalsOf(await context.project());
    await removals.expire();
    return removals.records.map(describeRemoved);
  },
  'worktree.restore': async ({ name }, context) =>
    describe(await restoreWorktree(await context.project(), name, context.requester)),
};
