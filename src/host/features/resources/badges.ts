import { byteSize } from '../../../text/words.ts';
import { stateFor } from '../../core/feature-state.ts';
import type { Host } from '../../core/host.ts';
import type { Pane } from '../../core/panes/pane.ts';

/** A figure is shown from the first value, until it falls below the second. A shell at rest shows none. */
const CPU = { from: 10, until: 5 };
const MEMORY = { from: 50 * 2 ** 20, until: 40 * 2 ** 20 };

type Shown = Pick<Pane['usage'], 'cpu' | 'memory'>;

const shownFor = stateFor((_: Pane): Shown => ({ cpu: 0, memory: 0 }));

/** Returns the figures to show. They follow only large changes in usage, because each change redraws every client. */
export function steadied(shown: Shown, { cpu, memory }: Shown): Shown {
  const steady = (before: number, now: number, { from, until }: typeof CPU, slack: number) => {
    if (now < (before > 0 ? until : from)) return 0;
    return before > 0 && Math.abs(now - before) <= slack ? before : now;
  };
  return {
    cpu: steady(shown.cpu, cpu, CPU, Math.max(10, shown.cpu / 5)),
    memory: steady(shown.memory, memory, MEMORY, shown.memory / 10),
  };
}

export function showFigures(host: Host): void {
  const update = (pane: Pane) => {
    const { cpu, memory } = steadied(shownFor(pane), pane.usage);
    Object.assign(shownFor(pane), { cpu, memory });
    const load = [memory > 0 && byteSize(memory), cpu > 0 && `${cpu}%`].filter(Boolean).join(' ');
    const [port, ...more] = pane.usage.ports;
    const ports = port ? `:${port}${more.length > 0 ? ` +${more.length}` : ''}` : '';
    const { badges } = pane;
    if ((badges.get('load')?.text ?? '') === load && (badges.get('ports')?.text ?? '') === ports) return;
    // Set anew together, so that they keep their order.
    for (const key of ['load', 'ports']) badges.delete(key);
    if (load) badges.set('load', { text: load, tone: 'muted' });
    if (ports) badges.set('ports', { text: ports, tone: 'plain' });
    host.changed();
  };
  host.sampler.on('figures', () => host.projects.panes().forEach(update));
  host.on('paneState', update);
}
