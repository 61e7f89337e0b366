// Keys as people write them: in the config, on the help screen, in the key reference.

import { ALT, CTRL, type KeyEvent, SHIFT, SUPER } from './input.ts';

const MODIFIERS = [
  { bit: CTRL, prefix: 'C-', typed: /^(?:(?:c|ctrl|control)[-+]|\^)(?=.)/i },
  { bit: ALT, prefix: 'M-', typed: /^(?:m|a|alt|meta|opt|option)[-+](?=.)/i },
  { bit: SHIFT, prefix: 'S-', typed: /^(?:s|shift)[-+](?=.)/i },
  { bit: SUPER, prefix: 'Super-', typed: /^(?:super|cmd)[-+](?=.)/i },
];

const ALIASES: Record<string, string[]> = {
  Enter: ['return', 'ret', 'cr'],
  Tab: [],
  Escape: ['esc'],
  Backspace: ['bspace', 'bs'],
  Up: [],
  Down: [],
  Left: [],
  Right: [],
  Home: [],
  End: [],
  PageUp: ['pgup', 'ppage'],
  PageDown: ['pgdn', 'pgdown', 'npage'],
  Insert: ['ins', 'ic'],
  Delete: ['del', 'dc'],
  ' ': ['space', 'spc'],
};

/** The keys that have a name, but for the function keys. */
export const KEY_NAMES = Object.keys(ALIASES).map((key) => (key === ' ' ? 'Space' : key));

/** A legacy terminal sends these Ctrl chords as another key. */
const CTRL_TWINS: Record<string, string> = { i: 'Tab', m: 'Enter', '[': 'Escape' };

/** Whether a `KeyEvent.key` is a character rather than a name. */
export function isCharacter(key: string): boolean {
  return key.length === 1 || (key.length === 2 && (key.codePointAt(0) ?? 0) > 0xffff);
}

/** The one form of a character with modifiers: Shift is folded into a letter's case, unless Ctrl is held too. */
export function characterKey(character: string, mods: number): KeyEvent {
  const lower = character.toLowerCase();
  const upper = character.toUpperCase();
  if (lower === upper || !isCharacter(lower) || !isCharacter(upper)) return { type: 'key', key: character, mods };
  if (mods & CTRL) return { type: 'key', key: lower, mods };
  return { type: 'key', key: mods & SHIFT ? upper : character, mods: mods & ~SHIFT };
}

/** The canonical name, in tmux's style: `C-b`, `M-Left`, `S-Enter`, `Space`, `%`. */
export function keyName({ key, mods }: KeyEvent): string {
  const prefixes = mods ? MODIFIERS.map(({ bit, prefix }) => (mods & bit ? prefix : '')).join('') : '';
  return prefixes + (key === ' ' ? 'Space' : key);
}

/** The event that the decoder gives for the key of that name, or undefined if there is no such key. */
export function parseKeyName(text: string): KeyEvent | undefined {
  const { name, mods } = splitModifiers(text.trim() || text);
  if (/^(btab|backtab)$/i.test(name)) return { type: 'key', key: 'Tab', mods: mods | SHIFT };
  if (!isCharacter(name)) {
    const key = namedKey(name.toLowerCase());
    return key === undefined ? undefined : { type: 'key', key, mods };
  }
  if (/[\p{Cc}\p{Cs}]/u.test(name)) return undefined;
  return asLegacyKey(characterKey(name, mods));
}

/** The key that a legacy terminal sends in place of this one, such as Escape for Ctrl+[. */
export function asLegacyKey(event: KeyEvent): KeyEvent {
  const { key, mods } = event;
  if ((mods & ~ALT) !== CTRL) return event;
  if (key === '@') return { type: 'key', key: ' ', mods };
  const twin = CTRL_TWINS[key];
  return twin ? { type: 'key', key: twin, mods: mods & ~CTRL } : event;
}

function splitModifiers(name: string, mods = 0): { name: string; mods: number } {
  const found = MODIFIERS.find(({ bit, typed }) => !(mods & bit) && typed.test(name));
  return found ? splitModifiers(name.replace(found.typed, ''), mods | found.bit) : { name, mods };
}

function namedKey(name: string): string | undefined {
  if (/^f([1-9]|1\d|20)$/.test(name)) return name.toUpperCase();
  return Object.keys(ALIASES).find((key) => key.toLowerCase() === name || ALIASES[key]?.includes(name));
}
