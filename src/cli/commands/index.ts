import type { CliCommand } from '../command.ts';
import { accountCommands } from './accounts.ts';
import { checkCommand } from './check.ts';
import { checkpointCommands } from './checkpoints.ts';
import { completion } from './completion.ts';
import { detectionCommands } from './detection.ts';
import { hostCommands } from './host.ts';
import { logCommand } from './log.ts';
import { mergeCommands } from './merge.ts';
import { newCommand } from './new.ts';
import { paneCommands } from './panes.ts';
import { promptCommands } from './prompts.ts';
import { resourceCommands } from './resources.ts';
import { restoreCommands } from './restore.ts';
import { reviewCommands } from './review.ts';
import { sendCommand } from './send.ts';
import { setupCommands } from './setup.ts';
import { trustCommand } from './trust.ts';
import { worktreeCommands } from './worktrees.ts';

export const COMMANDS: CliCommand[] = [
  newCommand,
  ...paneCommands,
  ...hostCommands,
  sendCommand,
  ...promptCommands,
  ...detectionCommands,
  ...reviewCommands,
  ...mergeCommands,
  ...checkpointCommands,
  ...worktreeCommands,
  ...setupCommands,
  trustCommand,
  checkCommand,
  logCommand,
  ...restoreCommands,
  ...resourceCommands,
  completion,
  ...accountCommands,
];
