import { listCheckpoints, takeCheckpoint } from '../features/merge/checkpoints.ts';
import { listConflicts } from '../features/merge/conflicts.ts';
import { startCommit, startMerge, startPush, startUpdate } from '../features/merge/merging.ts';
import { keepAttempt, listRemoved, startRemoval } from '../features/merge/removal.ts';
import { type Action, targetWorktree } from './action.ts';

const group = 'Review';

export const mergeActions: Action[] = [
  {
    name: 'merge',
    keys: ['M'],
    group,
    help: "Merge the worktree's work into its base",
    brief: 'merge',
    overOverlays: true,
    run: (app, argument) => startMerge(app, targetWorktree(app).name, /^tree:(.*)/.exec(argument ?? '')?.[1]),
  },
  {
    name: 'conflicts',
    keys: ['K'],
    group,
    help: 'Show what would conflict, between worktrees and with their bases',
    brief: 'conflicts',
    overOverlays: true,
    run: (app) => listConflicts(app, app.target.worktree?.name),
  },
  {
    name: 'checkpoints',
    keys: ['h'],
    group,
    help: "List the worktree's checkpoints, to see their diffs or rewind",
    brief: 'checkpoints',
    run: (app) => listCheckpoints(app, targetWorktree(app).name),
  },
  {
    name: 'checkpoint',
    keys: ['k'],
    group,
    help: "Save the worktree's files as a checkpoint",
    brief: 'checkpoints',
    overOverlays: true,
    run: (app) => takeCheckpoint(app, targetWorktree(app).name),
  },
  {
    name: 'update',
    keys: ['U'],
    group,
    help: 'Merge the base into the worktree',
    overOverlays: true,
    run: (app) => startUpdate(app, targetWorktree(app).name, targetWorktree(app).base),
  },
  {
    name: 'commit',
    keys: [],
    group,
    help: "Commit the worktree's uncommitted work",
    overOverlays: true,
    run: (app) => startCommit(app, targetWorktree(app).name),
  },
  {
    name: 'push',
    keys: ['P'],
    group,
    help: "Push the worktree's branch, after committing its work",
    overOverlays: true,
    run: (app) => startPush(app, targetWorktree(app).name),
  },
  {
    name: 'remove-worktree',
    keys: ['X'],
    group,
    help: "Close the worktree's panes and remove it; it can be restored",
    brief: 'remove worktree',
    run: (app) => startRemoval(app, targetWorktree(app).name),
  },
  {
    name: 'keep-attempt',
    keys: [],
    group,
    help: 'Keep this attempt at a task, and remove the others',
    overOverlays: true,
    run: (app) => keepAttempt(app, targetWorktree(app).name),
  },
  { name: 'restore-worktree', keys: [], group, help: 'Bring back a removed worktree', run: listRemoved },
];
