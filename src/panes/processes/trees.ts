// The worker's jobs on the process table.
import type { ProcessId } from '../../protocol/processes.ts';
import type { Claim } from './attribution.ts';
import { Census, type Depth } from './census.ts';
import { ProcTable } from './proc-table.ts';
import { PsTable } from './ps-table.ts';
import { endAll, signalProcesses } from './signals.ts';

export type { TreeSample } from './census.ts';

const census = new Census(process.platform === 'linux' ? new ProcTable() : new PsTable(), process.ppid);

export const sampleTrees = ({ claims, depth }: { claims: Claim[]; depth: Depth }) => census.read(claims, depth);

export const treeProcesses = (claim: Claim) => census.members(claim);

export const endTree = (tree: Parameters<typeof endAll>[1]) => endAll(census, tree);

/** Resolves to whether the signal reached it. */
export const signalProcess = async ({ signal, ...id }: ProcessId & { signal: NodeJS.Signals }) =>
  (await signalProcesses(census.table, [id], signal)).length > 0;
