import { ACTIONS, GROUPS } from '../../../commands/index.ts';
import { type Binding, type Keymap, keysLabel } from '../../../commands/keymap.ts';
import type { App } from '../../core/app.ts';
import type { Hint } from '../../core/widget.ts';
import { type KeySection, KeySheet } from '../../widgets/key-sheet.ts';
import { copyKeySection } from '../copy/index.ts';
import { reviewKeySections } from '../review/index.ts';
import { drawKeyMenu } from './key-menu.ts';

/** The keys that need no prefix. */
export const modeSections: KeySection[] = [...reviewKeySections, copyKeySection];

function boundSections({ bound, root }: Keymap): KeySection[] {
  const hintOf = ([key, { help, passTo }]: [string, Binding]): Hint => [
    keysLabel([key]),
    passTo.length > 0 ? `${help} (passed on to ${passTo.join(', ')})` : help,
  ];
  return [
    { title: 'Your keys', keys: [...bound].map(hintOf) },
    { title: 'Your keys, with no prefix', keys: [...root].map(hintOf) },
  ];
}

function prefixSections(keymap: Keymap): KeySection[] {
  const sections = GROUPS.map((title) => ({
    title,
    keys: ACTIONS.filter(({ group }) => group === title)
      .map(({ name, help }): Hint => [keysLabel(keymap.keysOf(name)), help])
      .filter(([keys]) => keys !== ''),
  }));
  if (!keymap.bound.has(keymap.prefix))
    sections.at(-1)?.keys.push([keymap.prefix, `Send ${keymap.prefix} to the pane`]);
  return sections;
}

export function register(app: App): void {
  app.keys.drawMenu = (canvas, window) => drawKeyMenu(app.keymap, canvas, window);
  app.handle('help', () => {
    const sections = [...boundSections(app.keymap), ...prefixSections(app.keymap), ...modeSections];
    app.open(new KeySheet(app, `Keys: press ${app.keymap.prefix} first`, sections));
  });
}
