import { InputDecoder } from '../../src/tui/core/input/decoder.ts';

export const key = (name, mods = 0) => ({ type: 'key', key: name, mods });
export const mouse = (action, button, x, y, mods = 0) => ({ type: 'mouse', action, button, x, y, mods });

export const modes = (asked = {}) => ({
  applicationCursor: false,
  applicationKeypad: false,
  bracketedPaste: false,
  focusEvents: false,
  mouse: 'off',
  sgrMouse: false,
  alternateScroll: false,
  alternateScreen: false,
  kittyFlags: 0,
  modifyOtherKeys: 0,
  ...asked,
});

/** Decodes reads on a virtual clock, flushing as the client does. A number is a pause in ms; silence follows. */
export function decode(...steps) {
  const events = [];
  let now = 0;
  const decoder = new InputDecoder(
    (event) => events.push(event),
    () => now,
  );
  for (const step of [...steps, Number.POSITIVE_INFINITY]) {
    if (typeof step !== 'number') {
      decoder.push(Buffer.from(step));
      continue;
    }
    now += step;
    if (step >= decoder.patienceMs) decoder.flush();
  }
  return events;
}
