import { ALT, CTRL, type KeyEvent, SHIFT, SUPER } from '../../terminal/input.ts';
import { characterKey, isCharacter } from '../../terminal/key-names.ts';
import { CONTROL_KEYS } from '../../terminal/key-sequences.ts';
import { controlByte } from './legacy-keys.ts';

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
