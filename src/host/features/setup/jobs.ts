export { headTree, touchedPaths } from '../../../worktree/diff/files.ts';
export { describeExisting, existingWork } from '../../../worktree/lifecycle/existing.ts';
export { copyHooks, copyIncluded } from '../../../worktree/lifecycle/include.ts';
export { remainingSteps } from '../../../worktree/lifecycle/remaining.ts';
export { fillSubmodules } from '../../../worktree/lifecycle/submodules.ts';
export { commandOutput, runCommand, stopCommand } from './background-command.ts';
