import { endTree, signalProcess } from '../../panes/processes/trees.ts';
import { machineState } from './machine.ts';

export const resourceJobs = { machineState, endTree, signalProcess };
