import { Mutex } from 'async-mutex';
import { stateFor } from '../../core/feature-state.ts';
import type { Host } from '../../core/host.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { answer } from './choose.ts';
import { isCramped, steadyAsking, withWholeDialog } from './enlarge.ts';

export { watch } from './enlarge.ts';

/** Requests about one pane take turns, so that two answers cannot both reach its dialog. */
const turnsOf = stateFor((_: Pane) => new Mutex());

export function register(host: Host): void {
  host.handle('dialog.read', async ({ pane: target }, context) => {
    const pane = await context.pane(target);
    return turnsOf(pane).runExclusive(async () => {
      const asking = await steadyAsking(pane);
      await withWholeDialog(pane, asking !== undefined && isCramped(asking.dialog), async () => {});
      return pane.dialog;
    });
  });
  host.handle('dialog.answer', async ({ pane: target, id, choice }, context) => {
    const pane = await context.pane(target);
    return turnsOf(pane).runExclusive(() => answer(pane, id, choice));
  });
  host.handle('pane.ending', async ({ pane: target, lines }, context) => {
    const { monitor } = await context.pane(target);
    return monitor?.ending(lines) ?? [];
  });
}
