import type { Host } from '../../core/host.ts';
import { sleepUnderPressure } from './auto-sleep.ts';
import { showFigures } from './badges.ts';
import { Governor } from './governor.ts';
import { killProcess, listProcesses } from './process-list.ts';

export function register(host: Host): void {
  const governor = new Governor(host);
  host.handle('host.profile', () => governor.look());
  host.handle('process.list', async ({ pane, all }, context) => {
    if (pane !== undefined) return listProcesses(host, [await context.pane(pane)]);
    return listProcesses(host, all ? host.projects.panes() : (await context.project()).panes);
  });
  host.handle('process.kill', (request) => killProcess(host, request));

  showFigures(host);
  sleepUnderPressure(host, governor);
}
