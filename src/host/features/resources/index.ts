import type { Host } from '../../core/host.ts';
import { sleepUnderPressure } from './auto-sleep.ts';
import { showFigures } from './badges.ts';
import { followMachine, governor } from './governor.ts';
import { killProcess, listProcesses } from './process-list.ts';

/** Where a watcher cannot see every directory, a pane's output is the best sign that files are changing. */
function scanOnOutput(host: Host): void {
  host.on('paneAdded', ({ worktree, emulator }) => {
    if (worktree) emulator.on('change', () => host.freshness.sawActivity(worktree));
  });
}

export function register(host: Host): void {
  host.handle('host.profile', () => governor.look(host));
  host.handle('process.list', async ({ pane, all }, context) => {
    if (pane !== undefined) return listProcesses(host, [await context.pane(pane)]);
    return listProcesses(host, all ? host.projects.panes() : (await context.project()).panes);
  });
  host.handle('process.kill', (request) => killProcess(host, request));

  followMachine(host);
  scanOnOutput(host);
  showFigures(host);
  sleepUnderPressure(host);
}
