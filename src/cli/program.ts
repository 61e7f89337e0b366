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
    .configureHelp({
      // By default it gives up wrapping at 80 columns, where the terms leave too little room.
      minWidthToWrap: 20,
      subcommandTerm: (command) => `${command.name()} ${command.usage().replace(/\[options\] ?| \[-- .*/g, '')}`.trim(),
    })
    .exitOverride()
    .showHelpAfterError('Add --help for usage and examples.');
  for (const command of COMMANDS) addCommand(program, command);
  return program;
}
