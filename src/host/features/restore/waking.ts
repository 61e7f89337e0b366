// When sleeping panes wake by themselves.
import { messageOf } from '../../../store/refusal.ts';
import type { AttachedClient } from '../../core/clients/attached-client.ts';
import type { Host } from '../../core/host.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { wakePane } from './sleep.ts';

/** Each start reads the process table and forks, so a large project wakes a few panes at a time. */
const AT_ONCE = 4;

function wakeFor({ client }: AttachedClient, pane: Pane): Promise<void> {
  return wakePane(pane, client.env).catch((error) => {
    const text = messageOf(error);
    client.send('notice', { text, tone: 'warning' });
  });
}

/** Those in view come first. One that was put to sleep in this host's time sleeps on until it is focused. */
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
  const keptFocus = new WeakSet<Pane>();
  host.on('paneState', (pane) =>
    pane.state === 'asleep' && focusedBy(pane) ? keptFocus.add(pane) : keptFocus.delete(pane),
  );
  host.on('paneAdded', (pane) => {
    let waking = false;
    pane.on('disturbed', async (event) => {
      const attached = focusedBy(pane);
      if (!attached) return void keptFocus.delete(pane);
      const arrives = event.type === 'focus' && event.focused && pane.launch && !keptFocus.has(pane);
      if (!arrives && event.type !== 'key' && event.type !== 'paste') return;
      if (waking) return;
      waking = true;
      await wakeFor(attached, pane);
      waking = false;
    });
  });
}
