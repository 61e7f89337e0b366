import { keysLabel } from '../../../commands/keymap.ts';
import { inside } from '../../../layout/rect.ts';
import { paneIdOf, paneSurface } from '../../../layout/tree.ts';
import type { HistoryMatch } from '../../../protocol/requests/search.ts';
import { splitRows } from '../../../terminal/packed-row.ts';
import type { App } from '../../core/app.ts';
import type { KeySection } from '../../widgets/key-sheet.ts';
import { editHistory } from '../popup/index.ts';
import { COPY_KEYS } from './copy-keys.ts';
import { CopyMode, type Entry } from './copy-mode.ts';
import { FrozenText } from './frozen-text.ts';
import { searchAllPanes } from './search-all.ts';

export const copyKeySection: KeySection = {
  title: 'In copy mode',
  keys: COPY_KEYS.map(({ keys, help }) => [keysLabel(keys.slice(0, 3)), help]),
};

/** Freezes a visible pane's text for this client. The pane runs on behind it. */
async function enterCopyMode(app: App, surface: string, entry: Entry, always = false): Promise<CopyMode | undefined> {
  const pane = paneIdOf(surface);
  const open = app.copyModes.get(surface);
  if (open instanceof CopyMode) return open;
  if (!pane) return undefined;
  const rows = splitRows(await app.host.request('pane.rows', { pane, always }));
  const tile = app.view.tiles.find((shown) => shown.surface === surface);
  const screen = app.screens.get(pane);
  if (!tile || !screen) return undefined;
  const rect = inside(tile.rect);
  const text = new FrozenText(rows, { cols: screen.cols, rows: screen.rows.length });
  const mode = new CopyMode(app, COPY_KEYS, surface, text, screen, rect, entry);
  app.copyModes.set(surface, mode);
  app.redraw();
  return mode;
}

async function visitMatch(app: App, match: HistoryMatch, query: string): Promise<void> {
  const surface = paneSurface(match.id);
  await app.host.request('pane.focus', { pane: match.id });
  // The frame that shows the pane may come after the answer.
  if (app.view.focused !== surface) await new Promise<void>((resolve) => app.once('view', () => resolve()));
  // Text that was frozen earlier may lack the line.
  app.copyModes.delete(surface);
  (await enterCopyMode(app, surface, 'keys', true))?.showMatch(query, match);
}

export function register(app: App): void {
  const enter = () => enterCopyMode(app, app.view.focused ?? '', 'keys');
  app.enterCopyMode = (surface, cause) => enterCopyMode(app, surface, cause);
  app.handle('copy-mode', enter);
  app.handle('search', () => searchAllPanes(app, (match, query) => visitMatch(app, match, query)));
  app.handle('page-up', async () => (await enter())?.key('PageUp'));
  app.handle('paste', async () => {
    const { copied } = app.tui;
    // Each host has a buffer of its own, which knows nothing of a later copy on another machine.
    const text = copied && copied.from !== app.machine ? copied.text : await app.host.request('buffer.get', {});
    return text ? app.keys.paste({ type: 'paste', text }) : app.say('Nothing has been copied yet.');
  });
  app.handle('edit-history', ({ pane }) => editHistory(app, pane.id));
}
