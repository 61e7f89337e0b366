import type { Host } from '../../core/host.ts';
import { followRemovals } from '../removal/records.ts';
import { checkpointTurns } from './checkpoints.ts';
import { followConflicts } from './conflicts.ts';

export const mergeFollowers: ((host: Host) => void)[] = [checkpointTurns, followConflicts, followRemovals];
