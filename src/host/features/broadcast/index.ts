import type { Host } from '../../core/host.ts';
import { Broadcast } from './broadcast.ts';

export function register(host: Host): void {
  host.handle('client.broadcast', ({ to }, { viewer }) => {
    const turnsOff = viewer.broadcast && (to === 'targets' || viewer.broadcast.to === to);
    viewer.broadcast = turnsOff ? undefined : new Broadcast(viewer, to);
    host.changed();
  });
}
