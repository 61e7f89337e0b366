import { MOUSE_BUTTONS, type MouseEvent } from '../../../terminal/input.ts';

const MOTION = 32;
const WHEEL = 64;
const EXTRA_BUTTONS = 128;
const X10_OFFSET = 32;

/** `CSI < code ; column ; row M`, or `m` for a release. */
export function sgrMouse(parameters: string, final: string): MouseEvent | undefined {
  const match = /^<(\d{1,3});(-?\d{1,5});(-?\d{1,5})$/.exec(parameters);
  return match ? mouseEvent(Number(match[1]), Number(match[2]), Number(match[3]), final === 'm') : undefined;
}

/** The three bytes after `CSI M`. A release does not say of which button. */
export function x10Mouse(bytes: string): MouseEvent | undefined {
  // Past 223 the byte wraps around to 0.
  const value = (index: number) => (bytes.charCodeAt(index) - X10_OFFSET) & 0xff;
  return mouseEvent(value(0), value(1), value(2), (value(0) & (WHEEL | MOTION | 3)) === 3);
}

function mouseEvent(code: number, column: number, row: number, released: boolean): MouseEvent | undefined {
  const button = MOUSE_BUTTONS[(code & 3) + (code & WHEEL ? 4 : 0)];
  if (!button || code >= EXTRA_BUTTONS || (released && code & WHEEL)) return undefined;
  const action = released ? 'release' : code & MOTION && !(code & WHEEL) ? 'move' : 'press';
  return { type: 'mouse', action, button, x: Math.max(0, column - 1), y: Math.max(0, row - 1), mods: (code >> 2) & 7 };
}
