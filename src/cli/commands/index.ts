import type { CliCommand } from '../command.ts';
import { accountCommands } from './accounts.ts';
import { hostCommands } from './host.ts';
import { mergeCommands } from './merge.ts';
import { newCommand } from './new.ts';
import { paneCommands } from './panes.ts';
import { promptCommands } from './prompts.ts';
import { resourceCommands } from './resources.ts';
import { restoreCommands } from './restore.ts';
import { reviewCommands } from './review.ts';
import { setupCommands } from './setup.ts';

export const COMMANDS: CliCommand[] = [
  newCommand,
  ...paneCommands,
  ...hostCommands,
  ...promptCommands,
  ...reviewCommands,
  ...mergeCommands,
  ...setupCommands,
  ...restoreCommands,
  ...resourceCommands,
  ...accountCommands,
];
