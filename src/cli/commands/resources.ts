import type { CliCommand } from '../command.ts';

export const resourceCommands: CliCommand[] = [];
