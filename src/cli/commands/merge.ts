import type { CliCommand } from '../command.ts';

export const mergeCommands: CliCommand[] = [];
