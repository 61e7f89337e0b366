import type { Host } from '../../core/host.ts';
import { raiseAlerts } from './alerts.ts';
import { catchUpOnArrival } from './catch-up.ts';
import { alertStates, isMuted, loadAlertStates, setAlertStates } from './preferences.ts';
import { registerVisits } from './visits.ts';

const BELL_GAP_MS = 500;

/** Passes a pane's bell on to the clients that show its project, unless the pane is muted. */
function relayBells(host: Host): void {
  let lastBellAt = 0;
  host.on('paneAdded', (pane) => {
    pane.emulator.on('bell', () => {
      if (isMuted(pane) || Date.now() - lastBellAt < BELL_GAP_MS) return;
      lastBellAt = Date.now();
      for (const { project, client } of host.attachedClients) if (project === pane.project) client.send('bell', {});
    });
  });
}

export function register(host: Host): void {
  host.handle('attention.states', async ({ pane: target, states }, context) => {
    const pane = await context.pane(target);
    if (states) await setAlertStates(pane, states === 'default' ? undefined : states);
    return { pane: pane.name, states: alertStates(pane) };
  });

  host.hook('projectRestoring', loadAlertStates);
  registerVisits(host);
  relayBells(host);
  raiseAlerts(host);
  catchUpOnArrival(host);
}
