import type { Host } from '../../core/host.ts';
import { raiseAlerts } from './alerts.ts';
import { attend } from './attend.ts';
import { catchUpOnArrival } from './catch-up.ts';
import { alertStates, keepAlertStates, setAlertStates } from './preferences.ts';

export function register(host: Host): void {
  host.handle('attention.next', (_, { viewer }) => attend(viewer));
  host.handle('attention.states', async ({ pane: target, states }, context) => {
    const pane = await context.pane(target);
    if (states) await setAlertStates(pane, states === 'default' ? undefined : states);
    return { pane: pane.name, states: alertStates(pane) };
  });

  keepAlertStates(host);
  raiseAlerts(host);
  catchUpOnArrival(host);
}
