import type { CliCommand } from '../command.ts';

export const restoreCommands: CliCommand[] = [];
