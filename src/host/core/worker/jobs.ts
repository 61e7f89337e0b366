import { endTree, sampleTrees, treeProcesses } from '../../../panes/processes/trees.ts';
import * as gitJobs from '../../../worktree/jobs.ts';
import type { WatchRequest } from '../../../worktree/watch.ts';

/** The core's own jobs. A job is a function that is slow enough to be kept off the host's event loop. */
export const coreJobs = { ...gitJobs, sampleTrees, treeProcesses, endTree };

type CoreJobs = typeof coreJobs;

/** Every job. The worker's entry, host/worker.ts, adds those of the features. */
export interface Jobs extends CoreJobs {}

export type JobName = keyof Jobs;
export type JobInput<Name extends JobName> = Parameters<Jobs[Name]>[0];
export type JobResult<Name extends JobName> = Awaited<ReturnType<Jobs[Name]>>;

export type ToWorker =
  | { id: number; job: JobName; input: unknown; cancellable: boolean }
  | { id: number; cancel: true }
  | { id: number; watch: WatchRequest }
  | { id: number; unwatch: true }
  | { id: number; ping: true }
  | { id: number; mayLeave: true };

/** The answer to `mayLeave`, unless the worker has work of its own. The folders outlive it, and end with the host. */
export type Leaving = { scratch: string[] } | undefined;

export type FromWorker = {
  id: number;
  result?: unknown;
  userError?: string;
  failure?: string;
  warning?: string;
  withdrawn?: string;
};
