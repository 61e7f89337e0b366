import type { Host } from '../../core/host.ts';
import { panesNamed } from '../../core/projects/lookup.ts';
import { Broadcast } from './broadcast.ts';
import { typeInto } from './type.ts';

export function register(host: Host): void {
  host.handle('client.broadcast', ({ to }, { attached }) => {
    const turnsOff = attached.broadcast && (to === 'targets' || attached.broadcast.to === to);
    attached.broadcast = turnsOff ? undefined : new Broadcast(attached, to);
    host.changed();
  });
  host.handle('pane.type', async ({ panes, text, enter }, context) => {
    const guarded = panes.includes(',') || panes === 'all';
    return typeInto(panesNamed(await context.project(), panes), text, enter, guarded);
  });
}
