import type { Host } from '../../core/host.ts';
import type { Pane } from '../../core/panes/pane.ts';

/** Keeps on each pane's card the lowest port that it listens on, and how many more there are. */
export function showPorts(host: Host): void {
  const update = ({ meter, pty, badges }: Pane) => {
    const [port, ...more] = pty ? meter.usage.ports : [];
    const text = port ? `:${port}${more.length > 0 ? ` +${more.length}` : ''}` : '';
    if ((badges.get('ports')?.text ?? '') === text) return;
    if (text) badges.set('ports', { text, tone: 'muted' });
    else badges.delete('ports');
    host.changed();
  };
  host.sampler.on('figures', () => host.projects.panes().forEach(update));
  host.on('paneState', update);
}
