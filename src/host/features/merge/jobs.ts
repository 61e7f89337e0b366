// The worker's jobs for merging and for removal, which share the checkpoints.
export { checkpointTurn, listCheckpoints, takeCheckpoint } from '../../../worktree/checkpoints/jobs.ts';
export { applyRewind, planRewind } from '../../../worktree/checkpoints/rewind.ts';
export { forecast } from '../../../worktree/conflicts/forecast.ts';
export { conflictHunks } from '../../../worktree/conflicts/hunks.ts';
export { applyCommit, makeCommit, planCommit } from '../../../worktree/merge/commit.ts';
export { hookCommands, requireTrustedHooks } from '../../../worktree/merge/hooks.ts';
export { landMerge } from '../../../worktree/merge/land.ts';
export { planMerge } from '../../../worktree/merge/plan.ts';
export { planPush, pushCommand, rememberPush } from '../../../worktree/merge/push.ts';
export { applyUpdate, planUpdate } from '../../../worktree/merge/update.ts';
export { listStandings } from '../../../worktree/remote/standing.ts';
export { requireOwnWorktree, unmergedWork } from '../../../worktree/removal/assess.ts';
export { parkWorktree } from '../../../worktree/removal/park.ts';
export { assembleRemoved, unparkWorktree } from '../../../worktree/removal/revive.ts';
export { releaseRemains, secureWorktree } from '../../../worktree/removal/secure.ts';
export { forgetRemoved, tidyRemoved } from '../../../worktree/removal/tidy.ts';
export { submoduleTrees } from '../../../worktree/snapshot/submodules.ts';
