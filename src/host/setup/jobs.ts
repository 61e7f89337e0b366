import { commandOutput, runCommand, stopCommand } from './background-command.ts';

export const setupJobs = { runCommand, commandOutput, stopCommand };
