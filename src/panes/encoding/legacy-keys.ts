// Keys as xterm sends them to a program that has asked for nothing better.

import { ALT, CTRL, type KeyEvent, SHIFT, SUPER } from '../../terminal/input.ts';
import { characterKey, isCharacter } from '../../terminal/key-names.ts';
import { CONTROL_KEYS, LETTER_KEYS, TILDE_KEYS } from '../../terminal/key-sequences.ts';

/** The control bytes that the VT220 put on the digit row, and their neighbours. */
const CTRL_SYMBOLS: Record<string, number> = {
  ' ': 0,
  2: 0,
  3: 0x1b,
  4: 0x1c,
  5: 0x1d,
  6: 0x1e,
  7: 0x1f,
  8: 0x7f,
  '~': 0x1e,
  '/': 0x1f,
  '-': 0x1f,
  '?': 0x7f,
};

export function legacyKey(event: KeyEvent, applicationCursor: boolean): string {
  const { key, mods } = event;
  const letter = LETTER_KEYS[key];
  if (letter && !mods && (applicationCursor || key.startsWith('F'))) return `\x1bO${letter}`;
  if (letter || TILDE_KEYS[key]) return functionKey(event);
  // Cmd+C is a shortcut that nothing handled, so it must not type the letter c.
  if (mods & SUPER) return '';
  const bytes = withoutAlt(event);
  return bytes && mods & ALT ? `\x1b${bytes}` : bytes;
}

/** The CSI form of an arrow, editing or function key; empty for an unknown name. */
export function functionKey({ key, mods }: KeyEvent): string {
  const letter = LETTER_KEYS[key];
  if (letter) return mods ? `\x1b[1;${mods + 1}${letter}` : `\x1b[${letter}`;
  const number = TILDE_KEYS[key];
  return number ? numberedKey(number, mods, '~') : '';
}

export function numberedKey(number: number | string, mods: number, final: string): string {
  return `\x1b[${number}${mods ? `;${mods + 1}` : ''}${final}`;
}

/** The byte for Ctrl and this character, if there is one. */
export function controlByte(character: string): number | undefined {
  return /^[@-}]$/.test(character) ? character.charCodeAt(0) & 0x1f : CTRL_SYMBOLS[character];
}

function withoutAlt({ key, mods }: KeyEvent): string {
  if (key === 'Tab' && mods & SHIFT) return '\x1b[Z';
  if (key === 'Backspace' && mods & CTRL) return '\b';
  const byte = CONTROL_KEYS[key] ?? (mods & CTRL ? controlByte(key) : undefined);
  if (typeof byte === 'number') return String.fromCharCode(byte);
  return isCharacter(key) ? key : '';
}

/** xterm's `CSI 27 ; modifiers ; code ~`, or undefined for a key that keeps its legacy form at this level. */
export function modifiedOtherKey(event: KeyEvent, level: number): string | undefined {
  const { key, mods } = event;
  if (level === 0 || mods === 0 || (key === 'Tab' && mods === SHIFT)) return undefined;
  if (level === 1 && isWellKnown(event)) return undefined;
  if (!isCharacter(key)) return CONTROL_KEYS[key] ? sequence(mods, CONTROL_KEYS[key]) : undefined;
  // Here a letter carries both its case and the Shift bit.
  const produced = characterKey(key, mods & SHIFT).key;
  const isCapital = produced !== produced.toLowerCase();
  return sequence(isCapital ? mods | SHIFT : mods, produced.codePointAt(0));
}

const sequence = (mods: number, code: number | undefined) => `\x1b[27;${mods + 1};${code}~`;

/** Level 1 leaves alone the chords that programs have always known. */
function isWellKnown({ key, mods }: KeyEvent): boolean {
  if (mods & SUPER) return false;
  if (key === 'Enter' || key === 'Tab') return mods === ALT;
  return !isCharacter(key) || !(mods & CTRL) || controlByte(key) !== undefined;
}
