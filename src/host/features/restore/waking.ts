// Decides when sleeping panes wake by themselves.
import { messageOf } from '../../../store/errors.ts';
import type { AttachedClient } from '../../core/clients/attached-client.ts';
import { stateFor } from '../../core/feature-state.ts';
import type { Host } from '../../core/host.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { wakePane } from './sleep.ts';

/** Each start reads the process table and forks, so a large project wakes a few panes at a time. */
const AT_ONCE = 4;

/** `keptFocus` is set for a pane that had the focus when it fell asleep, and has had it since. */
const wakingOf = stateFor((_: Pane) => ({ keptFocus: false, underWay: false }));

const wakeFor = ({ client }: AttachedClient, pane: Pane): Promise<void> =>
  wakePane(pane, client.env).catch((error) => client.send('notice', { text: messageOf(error), tone: 'warning' }));

/** Wakes restored panes when a client arrives, visible ones first. A pane that was put to sleep waits for the focus. */
export function wakeOnArrival(host: Host): void {
  host.on('arrived', (attached) => {
    const restored = attached.project.panes.filter((pane) => !pane.launch);
    const inView = attached.tabPanes().filter((pane) => !pane.launch || pane === attached.focused);
    const due = new Set([...inView, ...restored].filter(({ state }) => state === 'asleep')).values();
    const work = async () => {
      for (const pane of due) await wakeFor(attached, pane);
    };
    for (let lane = 0; lane < AT_ONCE; lane++) void work();
  });
}

/** A key wakes a pane, and so does the focus coming to it. A dialog that closes over it does not. */
export function wakeOnUse(host: Host): void {
  const focusedBy = (pane: Pane) => [...host.attachedClients].find((attached) => attached.focused === pane);
  host.on('paneState', (pane) => {
    wakingOf(pane).keptFocus = pane.state === 'asleep' && focusedBy(pane) !== undefined;
  });
  host.on('paneAdded', (pane) => {
    const waking = wakingOf(pane);
    pane.on('disturbed', async (event) => {
      const attached = focusedBy(pane);
      if (!attached) {
        waking.keptFocus = false;
        return;
      }
      const arrives = event.type === 'focus' && event.focused && pane.launch && !waking.keptFocus;
      if (!arrives && event.type !== 'key' && event.type !== 'paste') return;
      if (waking.underWay) return;
      waking.underWay = true;
      await wakeFor(attached, pane);
      waking.underWay = false;
    });
  });
}
