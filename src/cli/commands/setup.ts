import type { CliCommand } from '../command.ts';

export const setupCommands: CliCommand[] = [];
