import { isMuted } from '../../features/attention/preferences.ts';
import type { Host } from '../host.ts';

const BELL_GAP_MS = 500;

/** Passes what panes do on to the attached clients. */
export function relayPanes(host: Host): void {
  let lastBellAt = 0;
  host.on('paneAdded', (pane) => {
    const audience = () => [...host.viewers].filter((viewer) => viewer.project === pane.project);
    pane.emulator.on('change', () => {
      for (const viewer of host.viewers) viewer.painter.screenChanged(pane);
    });
    pane.emulator.on('copy', (text) => {
      if (!text) return;
      host.pasteBuffer = text;
      // Only the client that last used the pane: the others may be on other people's machines.
      const viewer = audience().find(({ seat }) => seat === pane.seat) ?? audience().at(-1);
      viewer?.client.send('copy', { text });
    });
    pane.emulator.on('bell', () => {
      if (isMuted(pane) || Date.now() - lastBellAt < BELL_GAP_MS) return;
      lastBellAt = Date.now();
      for (const viewer of audience()) viewer.client.send('bell', {});
    });
  });
}
