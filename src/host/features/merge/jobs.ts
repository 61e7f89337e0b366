import { checkpointTurn, listCheckpoints, takeCheckpoint } from '../../../worktree/checkpoints/jobs.ts';
import { applyRewind, planRewind } from '../../../worktree/checkpoints/rewind.ts';
import { forecast } from '../../../worktree/conflicts/forecast.ts';
import { conflictHunks } from '../../../worktree/conflicts/hunks.ts';
import { applyCommit, makeCommit, planCommit } from '../../../worktree/merge/commit.ts';
import { hookCommands, requireTrustedHooks } from '../../../worktree/merge/hooks.ts';
import { landMerge } from '../../../worktree/merge/land.ts';
import { planMerge } from '../../../worktree/merge/plan.ts';
import { planPush, pushCommand, rememberPush } from '../../../worktree/merge/push.ts';
import { applyUpdate, planUpdate } from '../../../worktree/merge/update.ts';
import { requireOwnWorktree, unmergedWork } from '../../../worktree/removal/assess.ts';
import { parkWorktree } from '../../../worktree/removal/park.ts';
import { assembleRemoved, unparkWorktree } from '../../../worktree/removal/revive.ts';
import { releaseRemains, secureWorktree } from '../../../worktree/removal/secure.ts';
import { forgetRemoved, tidyRemoved } from '../../../worktree/removal/tidy.ts';

export const mergeJobs = {
  takeCheckpoint,
  checkpointTurn,
  listCheckpoints,
  planRewind,
  applyRewind,
  forecast,
  conflictHunks,
  planMerge,
  makeCommit,
  planCommit,
  applyCommit,
  hookCommands,
  requireTrustedHooks,
  landMerge,
  planUpdate,
  applyUpdate,
  planPush,
  pushCommand,
  rememberPush,
  requireOwnWorktree,
  unmergedWork,
  secureWorktree,
  releaseRemains,
  parkWorktree,
  tidyRemoved,
  forgetRemoved,
  assembleRemoved,
  unparkWorktree,
};
