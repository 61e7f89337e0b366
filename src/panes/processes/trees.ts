// The worker's jobs on the process table.
import type { ProcessId } from '../../protocol/processes.ts';
import type { Claim } from './attribution.ts';
import { ProcTable } from './proc-table.ts';
import { PsTable } from './ps-table.ts';
import { type Depth, ProcessScanner } from './scanner.ts';
import { endAll, signalProcesses } from './signals.ts';

export type { TreeSample } from './scanner.ts';

const scanner = new ProcessScanner(process.platform === 'linux' ? new ProcTable() : new PsTable(), process.ppid);

export const sampleTrees = ({ claims, depth }: { claims: Claim[]; depth: Depth }) => scanner.read(claims, depth);

export const treeProcesses = (claim: Claim) => scanner.members(claim);

export const endTree = (tree: Parameters<typeof endAll>[1]) => endAll(scanner, tree);

/** Resolves to whether the signal reached it. */
export const signalProcess = async ({ signal, ...id }: ProcessId & { signal: NodeJS.Signals }) =>
  (await signalProcesses(scanner.table, [id], signal)).length > 0;
