// Turns a complete key sequence into a key event.

import { ALT, CTRL, type KeyEvent, SHIFT, SUPER } from '../../../terminal/input.ts';
import { characterKey, isCharacter } from '../../../terminal/key-names.ts';
import { CONTROL_KEYS, KITTY_FUNCTION_KEYS, LETTER_KEYS, TILDE_KEYS } from '../../../terminal/key-sequences.ts';

const KITTY_META = 32;
const KITTY_RELEASE = 3;
const KITTY_KEYPAD_START = 57399;
const KITTY_KEYPAD = [
  ...'0123456789./*-+',
  ...'Enter = , Left Right Up Down PageUp PageDown Home End Insert Delete'.split(' '),
];

const inverse = <T>(table: Record<string, T>) => new Map(Object.entries(table).map(([name, code]) => [code, name]));

const BY_CONTROL = inverse(CONTROL_KEYS);
const BY_LETTER = inverse(LETTER_KEYS);
const BY_TILDE = inverse(TILDE_KEYS).set(1, 'Home').set(4, 'End').set(7, 'Home').set(8, 'End');
const BY_CODE = new Map<number, string>([
  ...BY_CONTROL,
  [8, 'Backspace'],
  ...inverse(KITTY_FUNCTION_KEYS),
  ...KITTY_KEYPAD.map((name, index) => [KITTY_KEYPAD_START + index, name] as const),
]);

/** rxvt tells modifiers by the last byte. */
const TILDE_MODS: Record<string, number> = { '~': 0, $: SHIFT, '^': CTRL, '@': CTRL | SHIFT };
const SS3_KEYPAD: Record<string, string> = { M: 'Enter', X: '=' };

export const keyEvent = (key: string, mods = 0): KeyEvent => ({ type: 'key', key, mods });

const keyIfKnown = (key: string | undefined, mods: number) => (key === undefined ? undefined : keyEvent(key, mods));

/** Decodes a character or control byte that came by itself. */
export function plainKey(character: string): KeyEvent {
  const code = character.charCodeAt(0);
  const name = BY_CONTROL.get(code);
  if (name) return keyEvent(name);
  if (code >= 0x20) return keyEvent(character);
  return keyEvent(code === 0 ? ' ' : String.fromCharCode(code + 0x40).toLowerCase(), CTRL);
}

export function ss3Key(parameters: string, final: string): KeyEvent | undefined {
  const mods = modifiers(Number(parameters.split(';').at(-1)));
  if (/[a-d]/.test(final)) return keyIfKnown(BY_LETTER.get(final.toUpperCase()), CTRL);
  if (/[j-y]/.test(final)) return keyEvent(String.fromCharCode(final.charCodeAt(0) - 0x40));
  return keyIfKnown(BY_LETTER.get(final) ?? SS3_KEYPAD[final], mods);
}

/** Returns `ignored` for a key's release or a lone modifier, and undefined if the sequence is not a key. */
export function csiKey(parameters: string, final: string): KeyEvent | 'ignored' | undefined {
  if (!/^[\d:;]*$/.test(parameters)) return undefined;
  const [codes = [], [modifier = 0, action] = [], [otherKey] = []] = parameters
    .split(';')
    .map((field) => field.split(':').map(Number));
  const [code = 0, shifted, base] = codes;
  const mods = modifiers(modifier);
  const tildeMods = TILDE_MODS[final];

  if (action === KITTY_RELEASE) return 'ignored';
  if (final === 'u' && parameters) return kittyKey(code, shifted, base, mods) ?? 'ignored';
  if (final === '~' && code === 27 && otherKey) return producedKey(otherKey, mods) ?? 'ignored';
  if (tildeMods !== undefined && parameters) return keyIfKnown(BY_TILDE.get(code), mods | tildeMods) ?? 'ignored';
  // A cursor report on the first row looks like F3 with modifiers, which stop at 16.
  if (code > 1 || (final === 'R' && (modifier < 2 || modifier > 16))) return undefined;
  if (final === 'Z') return keyEvent('Tab', mods | SHIFT);
  // The keypad's middle key.
  if (final === 'E' || final === 'G') return 'ignored';
  if (/[a-d]/.test(final) && !parameters) return keyIfKnown(BY_LETTER.get(final.toUpperCase()), SHIFT);
  return keyIfKnown(BY_LETTER.get(final), mods);
}

function modifiers(parameter: number): number {
  const bits = parameter > 0 ? parameter - 1 : 0;
  return (bits & (SHIFT | ALT | CTRL | SUPER)) | (bits & KITTY_META ? ALT : 0);
}

function kittyKey(code: number, shifted: number | undefined, base: number | undefined, mods: number) {
  // Ctrl+C must interrupt under a Cyrillic layout too.
  if (base && mods & CTRL && code > 0x7f) return codeKey(base, mods);
  if (shifted && mods & SHIFT) return producedKey(shifted, mods);
  // tmux and xterm put the shifted symbol where kitty puts the unshifted one.
  const isShiftedSymbol = code < 0x7f && '~!@#$%^&*()_+{}|:"<>?'.includes(String.fromCharCode(code));
  return isShiftedSymbol ? producedKey(code, mods) : codeKey(code, mods);
}

/** Returns the key for a code that Shift has already acted on. */
function producedKey(code: number, mods: number): KeyEvent | undefined {
  const event = codeKey(code, mods);
  if (!event || !isCharacter(event.key) || event.key === ' ') return event;
  const isLetter = event.key !== event.key.toUpperCase();
  return isLetter && mods & CTRL ? event : keyEvent(event.key, event.mods & ~SHIFT);
}

function codeKey(code: number, mods: number): KeyEvent | undefined {
  const name = BY_CODE.get(code);
  if (name) return keyEvent(name, mods);
  if (code > 0x10ffff) return undefined;
  const character = String.fromCodePoint(code);
  // Kitty numbers its lock, media and modifier keys in the private use area.
  return /[\p{Cc}\p{Cs}\p{Co}]/u.test(character) ? undefined : characterKey(character, mods);
}
