import { type InputEvent, type KeyEvent, MOUSE_BUTTONS, type MouseEvent, SHIFT } from '../../terminal/input.ts';
import type { MouseMode } from '../../terminal/screen.ts';
import type { InputModes } from '../emulator/modes.ts';
import { kittyKey, wantsKittyKeys } from './kitty-keys.ts';
import { legacyKey, modifiedOtherKey } from './legacy-keys.ts';

const NO_BUTTON = 3;
const MOTION = 32;
const WHEEL = 64;
const X10_OFFSET = 32;
const X10_MAX = 223;
const ARROWS_PER_NOTCH = 3;

/** Returns the report as a string with one character for each byte. */
function encodeMouse(event: MouseEvent, modes: InputModes): string {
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

/**
 * The bytes that a pane with these modes should get; empty if none. Mouse coordinates are the pane's own.
 * `newline` is what Shift+Enter sends to an agent that has not asked for kitty keys.
 */
export function encodeInput(event: InputEvent, modes: InputModes, newline?: string): Buffer {
  switch (event.type) {
    case 'key':
      return Buffer.from(encodeKey(event, modes, newline));
    case 'paste':
      return Buffer.from(modes.bracketedPaste ? bracketed(event.text) : event.text);
    case 'mouse':
      return Buffer.from(encodeMouse(event, modes), 'latin1');
    case 'focus':
      return Buffer.from(modes.focusEvents ? `\x1b[${event.focused ? 'I' : 'O'}` : '');
  }
}

function encodeKey(event: KeyEvent, modes: InputModes, newline: string | undefined): string {
  if (wantsKittyKeys(modes.kittyFlags)) return kittyKey(event, modes.kittyFlags);
  if (newline && event.key === 'Enter' && event.mods === SHIFT) return newline;
  return modifiedOtherKey(event, modes.modifyOtherKeys) ?? legacyKey(event, modes.applicationCursor);
}

/** An end marker in the text is made visible: deleting it could join its neighbours into another. */
function bracketed(text: string): string {
  return `\x1b[200~${text.replace(/(?:\x1b\[|\x9b)(?=201~)/g, '␛[')}\x1b[201~`;
}
