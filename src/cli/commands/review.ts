import type { CliCommand } from '../command.ts';

export const reviewCommands: CliCommand[] = [];
