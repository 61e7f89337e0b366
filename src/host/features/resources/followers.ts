import type { Host } from '../../core/host.ts';
import { sleepUnderPressure } from './auto-sleep.ts';
import { showFigures } from './badges.ts';
import { followMachine } from './governor.ts';

/** Where a watcher cannot see every directory, a pane's output is the best sign that files are changing. */
function scanOnOutput(host: Host): void {
  host.on('paneAdded', ({ worktree, emulator }) => {
    if (worktree) emulator.on('change', () => host.freshness.sawActivity(worktree));
  });
}

export const resourceFollowers: ((host: Host) => void)[] = [
  followMachine,
  scanOnOutput,
  showFigures,
  sleepUnderPressure,
];
