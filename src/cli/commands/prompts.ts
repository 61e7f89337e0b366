import type { CliCommand } from '../command.ts';
import { detectionCommands } from './detection.ts';

export const promptCommands: CliCommand[] = [...detectionCommands];
