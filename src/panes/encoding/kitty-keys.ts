// The kitty keyboard protocol. Every key is a press, which flag 2 reports in the same form as without it.

import { type KeyEvent, SHIFT } from '../../terminal/input.ts';
import { characterKey, isCharacter } from '../../terminal/key-names.ts';
import { CONTROL_KEYS, KITTY_FUNCTION_KEYS } from '../../terminal/key-sequences.ts';
import { functionKey, numberedKey } from './legacy-keys.ts';

const DISAMBIGUATE = 1;
const ALTERNATE_KEYS = 4;
const ALL_KEYS = 8;
const WITH_TEXT = 16;

/** The other flags only add to sequences that one of these two brings about. */
export const wantsKittyKeys = (flags: number): boolean => (flags & (DISAMBIGUATE | ALL_KEYS)) !== 0;

export function kittyKey(event: KeyEvent, flags: number): string {
  const { key, mods } = event;
  if (isCharacter(key)) return kittyCharacter(event, flags);
  const control = CONTROL_KEYS[key];
  // Enter, Tab and Backspace keep their usual bytes, so that `reset` can be typed after a program dies with the mode
  // on.
  if (control && key !== 'Escape' && !mods && !(flags & ALL_KEYS)) return String.fromCharCode(control);
  const code = control ?? KITTY_FUNCTION_KEYS[key];
  if (code) return numberedKey(code, mods, 'u');
  // `CSI R` would look like a cursor report.
  return key === 'F3' ? numberedKey(13, mods, '~') : functionKey(event);
}

function kittyCharacter({ key, mods }: KeyEvent, flags: number): string {
  const isText = (mods & ~SHIFT) === 0;
  if (isText && !(flags & ALL_KEYS)) return key;
  const lower = key.toLowerCase();
  const unshifted = characterKey(lower, SHIFT).key === key ? lower : key;
  const held = unshifted === key ? mods : mods | SHIFT;
  const produced = characterKey(key, held & SHIFT).key;
  const alternate = flags & ALTERNATE_KEYS && produced !== unshifted ? `:${produced.codePointAt(0)}` : '';
  const codes = `${unshifted.codePointAt(0)}${alternate}`;
  if (isText && flags & WITH_TEXT) return `\x1b[${codes};${held ? held + 1 : ''};${produced.codePointAt(0)}u`;
  return numberedKey(codes, held, 'u');
}
