import { MOUSE_BUTTONS, type MouseEvent } from '../../terminal/input.ts';
import type { MouseMode } from '../../terminal/screen.ts';
import type { InputModes } from '../emulator/modes.ts';
import { legacyKey } from './legacy-keys.ts';

const NO_BUTTON = 3;
const MOTION = 32;
const WHEEL = 64;
const X10_OFFSET = 32;
const X10_MAX = 223;
const ARROWS_PER_NOTCH = 3;

/** One character for each byte. */
export function encodeMouse(event: MouseEvent, modes: InputModes): string {
  if (modes.mouse === 'off') return wheelAsArrows(event, modes);
  if (!isReported(event, modes.mouse)) return '';

  const index = MOUSE_BUTTONS.indexOf(event.button);
  const button = index > NO_BUTTON ? WHEEL + (index & 3) : index;
  const extras = (event.action === 'move' ? MOTION : 0) + (modes.mouse === 'press' ? 0 : (event.mods & 7) << 2);
  const released = event.action === 'release';
  const column = Math.max(0, event.x) + 1;
  const row = Math.max(0, event.y) + 1;
  if (modes.sgrMouse) {
    // An X10 terminal does not say which button it released, and SGR must name one.
    const named = released && button === NO_BUTTON ? 0 : button;
    return `\x1b[<${named + extras};${column};${row}${released ? 'm' : 'M'}`;
  }
  // A press out of range would land on the wrong cell; a lost release would leave the button down.
  if (!released && Math.max(column, row) > X10_MAX) return '';
  const values = [(released ? NO_BUTTON : button) + extras, Math.min(column, X10_MAX), Math.min(row, X10_MAX)];
  return `\x1b[M${String.fromCharCode(...values.map((value) => value + X10_OFFSET))}`;
}

function isReported({ action, button }: MouseEvent, mode: MouseMode): boolean {
  if (mode === 'press') return action === 'press' && !button.startsWith('wheel');
  return action !== 'move' || mode === 'any' || (mode === 'drag' && button !== 'none');
}

function wheelAsArrows({ action, button }: MouseEvent, modes: InputModes): string {
  const key = button === 'wheelUp' ? 'Up' : button === 'wheelDown' ? 'Down' : undefined;
  if (!key || action !== 'press' || !modes.alternateScreen || !modes.alternateScroll) return '';
  return legacyKey({ type: 'key', key, mods: 0 }, modes.applicationCursor).repeat(ARROWS_PER_NOTCH);
}
