import { endTree, sampleTrees, signalProcess, treeProcesses } from '../../../panes/processes/trees.ts';
import { jobs as gitJobs } from '../../../worktree/jobs.ts';
import type { WatchRequest } from '../../../worktree/watch.ts';
import { runNotifier } from '../../features/attention/notifier.ts';
import { mergeJobs } from '../../features/merge/jobs.ts';
import { machineState } from '../../features/resources/machine.ts';
import { restoreJobs } from '../../features/restore/jobs.ts';
import { setupJobs } from '../../features/setup/jobs.ts';

/** Everything slow enough to be kept off the host's event loop. */
export const jobs = {
  ...gitJobs,
  sampleTrees,
  treeProcesses,
  endTree,
  signalProcess,
  machineState,
  runNotifier,
  ...mergeJobs,
  ...setupJobs,
  ...restoreJobs,
};

export type JobName = keyof typeof jobs;
export type JobInput<Name extends JobName> = Parameters<(typeof jobs)[Name]>[0];
export type JobResult<Name extends JobName> = Awaited<ReturnType<(typeof jobs)[Name]>>;

export type ToWorker =
  | { id: number; job: JobName; input: unknown; cancellable: boolean }
  | { id: number; cancel: true }
  | { id: number; watch: WatchRequest }
  | { id: number; unwatch: true }
  | { id: number; ping: true };

export type FromWorker = { id: number; result?: unknown; refusal?: string; failure?: string; warning?: string };
