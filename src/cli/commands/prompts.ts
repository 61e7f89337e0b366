import type { CliCommand } from '../command.ts';

export const promptCommands: CliCommand[] = [];
