import type { Host } from '../host.ts';
import { checkpointTurns } from './checkpoints.ts';
import { followConflicts } from './conflicts.ts';
import { followRemovals } from './removal/records.ts';

export const mergeFollowers: ((host: Host) => void)[] = [checkpointTurns, followConflicts, followRemovals];
