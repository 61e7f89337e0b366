import { keysLabel } from '../../../commands/keymap.ts';
import { inside } from '../../../layout/rect.ts';
import { paneIdOf } from '../../../layout/tree.ts';
import { splitRows } from '../../../terminal/packed-row.ts';
import type { App } from '../../core/app.ts';
import type { KeySection } from '../../widgets/key-sheet.ts';
import { editHistory } from '../popup/index.ts';
import { COPY_KEYS } from './copy-keys.ts';
import { CopyMode, type Entry } from './copy-mode.ts';
import { FrozenText } from './frozen-text.ts';

export const copyKeySection: KeySection = {
  title: 'In copy mode',
  keys: COPY_KEYS.map(({ keys, help }) => [keysLabel(keys.slice(0, 3)), help]),
};

/** Freezes a visible pane's text for this client. The pane runs on behind it. */
async function enterCopyMode(app: App, surface: string, entry: Entry): Promise<CopyMode | undefined> {
  const pane = paneIdOf(surface);
  const open = app.copyModes.get(surface);
  if (open instanceof CopyMode) return open;
  if (!pane) return undefined;
  const rows = splitRows(await app.host.request('pane.rows', { pane }));
  const tile = app.view.tiles.find((shown) => shown.surface === surface);
  const screen = app.screens.get(pane);
  if (!tile || !screen) return undefined;
  const rect = inside(tile.rect);
  const mode = new CopyMode(app, COPY_KEYS, surface, new FrozenText(rows, Math.max(2, rect.cols)), screen, rect, entry);
  app.copyModes.set(surface, mode);
  app.redraw();
  return mode;
}

export function register(app: App): void {
  const enter = () => enterCopyMode(app, app.view.focused ?? '', 'keys');
  app.enterCopyMode = (surface, cause) => enterCopyMode(app, surface, cause);
  app.handle('copy-mode', enter);
  app.handle('page-up', async () => (await enter())?.key('PageUp'));
  app.handle('paste', async () => {
    const text = await app.host.request('buffer.get', {});
    return text ? app.keys.paste({ type: 'paste', text }) : app.say('Nothing has been copied yet.');
  });
  app.handle('edit-history', ({ pane }) => editHistory(app, pane.id));
}
