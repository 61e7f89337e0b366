import type { Hint } from '../core/widget.ts';
import { COPY_KEYS } from '../features/copy/copy-keys.ts';
import type { KeySection } from '../features/help/key-sheet.ts';
import { reviewKeySections } from '../features/review/key-sections.ts';
import { GROUPS } from './action.ts';
import { type Keymap, keysLabel } from './keymap.ts';

/** The keys that need no prefix. */
export const modeSections: KeySection[] = [
  ...reviewKeySections,
  { title: 'In copy mode', keys: COPY_KEYS.map(({ keys, help }) => [keysLabel(keys.slice(0, 3)), help]) },
];

/** What the help screen lists. */
export function keySections(keymap: Keymap): KeySection[] {
  const bound = keymap.actions.filter((action) => keymap.keysOf(action).length > 0);
  const sections = GROUPS.map((title) => ({
    title,
    keys: bound
      .filter(({ group }) => group === title)
      .map((action): Hint => [keysLabel(keymap.keysOf(action)), action.help]),
  }));
  sections.at(-1)?.keys.push([keymap.prefix, `Send ${keymap.prefix} to the pane`]);
  return [...sections, ...modeSections];
}
