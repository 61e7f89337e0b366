import type { Host } from '../host.ts';
import { wakeOnArrival, wakeOnUse } from './waking.ts';

const SAVE_EVERY_MS = 1000;

/** Tabs, focus and exits change without a word to the project. */
function keepSaving(host: Host): void {
  setInterval(() => {
    for (const project of host.projects) if (project.worthSaving) void project.save();
  }, SAVE_EVERY_MS).unref();
}

export const restoreFollowers: ((host: Host) => void)[] = [keepSaving, wakeOnArrival, wakeOnUse];
