import { NO_STANDING } from '../../../protocol/git-facts.ts';
import type { WorktreeInfo } from '../../../protocol/merging.ts';
import type { PullRequestView } from '../../../protocol/pull-requests.ts';
import { UserError } from '../../../store/errors.ts';
import { exists } from '../../../store/paths.ts';
import type { Host } from '../../core/host.ts';
import { findPane } from '../../core/projects/lookup.ts';
import type { Project } from '../../core/projects/project.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import type { Context } from '../../core/socket/context.ts';
import { fetchErrorOf, fetchIfDue } from '../remote/index.ts';
import { describeRemoved, followRemovals, removalsOf } from './records.ts';
import { keepAttempt, otherAttempts, removeWorktree, unmergedWork } from './remove.ts';
import { restoreWorktree } from './restore.ts';

export { bringBack } from './restore.ts';

/** Brings the branches and their counts up to date. Scans do so only while somebody is attached. */
async function measure(project: Project, worktrees: Worktree[]): Promise<void> {
  if (worktrees.length === 0) return;
  const asked = worktrees.map(({ path, base }) => ({ path, base }));
  const found = await project.gitAtOnce('listStandings', { root: project.root, worktrees: asked });
  for (const [index, worktree] of worktrees.entries()) {
    const entry = found[index];
    if (entry) worktree.branch = entry.branch;
    worktree.standing = entry?.standing ?? NO_STANDING;
  }
  project.host.changed();
}

const withoutNews = ({ news, ...summary }: PullRequestView) => summary;

async function describe(worktree: Worktree): Promise<WorktreeInfo> {
  const { name, path, branch, base, panes, standing } = worktree;
  return {
    name,
    path,
    branch,
    base,
    panes: panes.map((pane) => pane.name),
    pr: worktree.pr && withoutNews(worktree.pr),
    missing: !(await exists(path)),
    ...standing,
    fetchError: fetchErrorOf(worktree),
  };
}

/** The part of a removal's order that says who asked for it. */
const askedBy = ({ client, requester }: Context) => ({
  requester,
  warn: (text: string) => client.send('notice', { text, tone: 'warning' }),
});

export function register(host: Host): void {
  host.handle('worktree.list', async (_, context) => {
    const project = await context.project();
    await removalsOf(project).recover();
    const worktrees = [...project.worktrees];
    await measure(project, worktrees);
    if (worktrees.length > 0) fetchIfDue(project);
    return Promise.all(worktrees.map(describe));
  });
  host.handle('worktree.unmerged', async ({ worktree }, context) =>
    unmergedWork(await context.worktree(worktree), context.requester),
  );
  host.handle('worktree.remove', async ({ worktree: target, ...order }, context) => {
    const pane = findPane(await context.project(), target);
    if (pane && !pane.worktree) {
      throw new UserError(`${pane.name} is not in a worktree that canopy made. "canopy close ${pane.name}" closes it.`);
    }
    return removeWorktree(await context.worktree(target), { ...order, pane, ...askedBy(context) });
  });
  host.handle('worktree.attempts', async ({ worktree }, context) =>
    otherAttempts(await context.worktree(worktree)).map(({ name }) => name),
  );
  host.handle('worktree.keep', async ({ worktree, others, closePanes }, context) => {
    const kept = await context.worktree(worktree);
    const named = await Promise.all(others.map((name) => context.worktree(name)));
    return keepAttempt(kept, named.length > 0 ? named : otherAttempts(kept), { closePanes, ...askedBy(context) });
  });
  host.handle('worktree.removed', async (_, context) => {
    const removals = removalsOf(await context.project());
    await removals.expire();
    return removals.records.map(describeRemoved);
  });
  host.handle('worktree.restore', async ({ name }, context) => {
    const worktree = await restoreWorktree(await context.project(), name, context.requester);
    await measure(worktree.project, [worktree]);
    return describe(worktree);
  });

  followRemovals(host);
}
