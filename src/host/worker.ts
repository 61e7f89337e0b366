// The entry of the worker process, which runs git and whatever else is too slow for the host's event loop.

import { signalProcess } from '../panes/processes/trees.ts';
import { coreJobs } from './core/worker/jobs.ts';
import { serveJobs } from './core/worker/serve.ts';
import { runNotifier } from './features/attention/notifier.ts';
import * as mergeJobs from './features/merge/jobs.ts';
import * as pullRequestJobs from './features/pull-requests/jobs.ts';
import { askMachineState } from './features/resources/jobs.ts';
import { restoreJobs } from './features/restore/jobs.ts';
import * as setupJobs from './features/setup/jobs.ts';
import { readUsage } from './features/usage/jobs.ts';

const featureJobs = {
  runNotifier,
  askMachineState,
  signalProcess,
  readUsage,
  ...mergeJobs,
  ...pullRequestJobs,
  ...restoreJobs,
  ...setupJobs,
};

type FeatureJobs = typeof featureJobs;

declare module './core/worker/jobs.ts' {
  interface Jobs extends FeatureJobs {}
}

serveJobs({ ...coreJobs, ...featureJobs });
