export { headTree, touchedPaths } from '../../../worktree/diff/files.ts';
export { describeExisting, existingWork } from '../../../worktree/lifecycle/existing.ts';
export { copyIncluded } from '../../../worktree/lifecycle/include.ts';
export { commandOutput, runCommand, stopCommand } from './background-command.ts';
