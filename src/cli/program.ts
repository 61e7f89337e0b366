import { Command } from 'commander';
import { version } from '../../package.json';
import { addCommand } from './command.ts';
import { COMMANDS } from './commands/index.ts';

export function buildProgram(): Command {
  const program = new Command('canopy')
    .description(
      'Run several coding agents at once, each in its own terminal and git worktree.\nWith no command, opens this project.',
    )
    .version(version)
    .exitOverride()
    .showHelpAfterError('Add --help for usage and examples.');
  for (const command of COMMANDS) addCommand(program, command);
  return program;
}
