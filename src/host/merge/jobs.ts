import { rewind } from '../../worktree/checkpoints/rewind.ts';
import { checkpointTurn, listCheckpoints, takeCheckpoint } from '../../worktree/checkpoints/store.ts';
import { forecast } from '../../worktree/conflicts/forecast.ts';
import { conflictHunks } from '../../worktree/conflicts/hunks.ts';
import { makeCommit } from '../../worktree/merge/commit.ts';
import { hookErrand } from '../../worktree/merge/hooks.ts';
import { landMerge } from '../../worktree/merge/land.ts';
import { planMerge } from '../../worktree/merge/plan.ts';
import { planPush } from '../../worktree/merge/push.ts';
import { applyUpdate, planUpdate } from '../../worktree/merge/update.ts';
import { unmergedWork } from '../../worktree/removal/assess.ts';
import { parkWorktree } from '../../worktree/removal/park.ts';
import { assembleRemoved, unparkWorktree } from '../../worktree/removal/revive.ts';
import { releaseRemains, secureWorktree } from '../../worktree/removal/secure.ts';
import { forgetRemoved, tidyRemoved } from '../../worktree/removal/tidy.ts';

export const mergeJobs = {
  takeCheckpoint,
  checkpointTurn,
  listCheckpoints,
  rewind,
  forecast,
  conflictHunks,
  planMerge,
  makeCommit,
  hookErrand,
  landMerge,
  planUpdate,
  applyUpdate,
  planPush,
  unmergedWork,
  secureWorktree,
  releaseRemains,
  parkWorktree,
  tidyRemoved,
  forgetRemoved,
  assembleRemoved,
  unparkWorktree,
};
