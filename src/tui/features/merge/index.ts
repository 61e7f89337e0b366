import type { App } from '../../core/app.ts';
import { listCheckpoints, takeCheckpoint } from './checkpoints.ts';
import { listConflicts } from './conflicts.ts';
import { startCommit, startFetch, startMerge, startPush, startUpdate } from './merging.ts';
import { keepAttempt, listRemoved, startRemoval } from './removal.ts';

export { confirmBlockers } from './merging.ts';
export { removeMerged } from './removal.ts';
export { whenAnswered, whenDone } from './waiting.ts';

export function register(app: App): void {
  // Review passes the tree that is on screen, so that the merge can tell whether the work has changed since.
  app.handle('merge', ({ worktree, argument: reviewedTree }) => startMerge(app, worktree.name, reviewedTree));
  app.handle('conflicts', ({ worktree }) => listConflicts(app, worktree?.name));
  app.handle('checkpoints', ({ worktree }) => listCheckpoints(app, worktree.name));
  app.handle('checkpoint', ({ worktree }) => takeCheckpoint(app, worktree.name));
  app.handle('update', ({ worktree }) => startUpdate(app, worktree.name, worktree.base));
  app.handle('fetch', () => startFetch(app));
  app.handle('commit', ({ worktree }) => startCommit(app, worktree.name));
  app.handle('push', ({ worktree }) => startPush(app, worktree.name));
  app.handle('remove-worktree', ({ worktree }) => startRemoval(app, worktree.name));
  app.handle('keep-attempt', ({ worktree }) => keepAttempt(app, worktree.name));
  app.handle('restore-worktree', () => listRemoved(app));
}
