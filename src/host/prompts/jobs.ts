import { runNotifier } from '../attention/notifier.ts';

export const promptJobs = { runNotifier };
