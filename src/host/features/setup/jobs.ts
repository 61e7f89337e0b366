import { headTree, touchedPaths } from '../../../worktree/diff/touched.ts';
import { describeExisting, existingWork } from '../../../worktree/lifecycle/existing.ts';
import { copyIncluded } from '../../../worktree/lifecycle/include.ts';
import { commandOutput, runCommand, stopCommand } from './background-command.ts';

export const setupJobs = {
  copyIncluded,
  existingWork,
  describeExisting,
  runCommand,
  commandOutput,
  stopCommand,
  headTree,
  touchedPaths,
};
