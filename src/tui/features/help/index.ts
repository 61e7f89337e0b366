import { ACTIONS, GROUPS } from '../../../commands/index.ts';
import { type Keymap, keysLabel } from '../../../commands/keymap.ts';
import type { App } from '../../core/app.ts';
import type { Hint } from '../../core/widget.ts';
import { type KeySection, KeySheet } from '../../widgets/key-sheet.ts';
import { pick } from '../../widgets/picker.ts';
import { copyKeySection } from '../copy/index.ts';
import { reviewKeySections } from '../review/index.ts';
import { paneItems } from '../sidebar/index.ts';
import { drawKeyMenu } from './key-menu.ts';

/** The keys that need no prefix. */
export const modeSections: KeySection[] = [...reviewKeySections, copyKeySection];

function prefixSections(keymap: Keymap): KeySection[] {
  const sections = GROUPS.map((title) => ({
    title,
    keys: ACTIONS.filter(({ group }) => group === title)
      .map(({ name, help }): Hint => [keysLabel(keymap.keysOf(name)), help])
      .filter(([keys]) => keys !== ''),
  }));
  sections.at(-1)?.keys.push([keymap.prefix, `Send ${keymap.prefix} to the pane`]);
  return sections;
}

export function register(app: App): void {
  app.keys.drawMenu = (canvas, window) => drawKeyMenu(app.keymap, canvas, window);
  app.handle('help', () => {
    const sections = [...prefixSections(app.keymap), ...modeSections];
    app.open(new KeySheet(app, `Keys: press ${app.keymap.prefix} first`, sections));
  });
  app.handle('palette', () => {
    const items = ACTIONS.map(({ name, help, tmux }) => ({
      label: name,
      detail: help,
      aside: keysLabel(app.keymap.keysOf(name)),
      alias: tmux,
      choose: () => app.run(name),
    }));
    pick(app, { title: 'Commands', items: [...items, ...paneItems(app)] });
  });
}
