import { keysLabel } from '../../../commands/keymap.ts';
import type { App } from '../../core/app.ts';
import type { KeySection } from '../../widgets/key-sheet.ts';
import { editHistory } from '../popup/index.ts';
import { COPY_KEYS } from './copy-keys.ts';
import { enterCopyMode } from './copy-mode.ts';

export const copyKeySection: KeySection = {
  title: 'In copy mode',
  keys: COPY_KEYS.map(({ keys, help }) => [keysLabel(keys.slice(0, 3)), help]),
};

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
