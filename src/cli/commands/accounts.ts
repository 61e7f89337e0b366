import type { CliCommand } from '../command.ts';

export const accountCommands: CliCommand[] = [];
