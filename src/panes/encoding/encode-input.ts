import { type InputEvent, type KeyEvent, SHIFT } from '../../terminal/input.ts';
import type { InputModes } from '../emulator/modes.ts';
import { kittyKey, wantsKittyKeys } from './kitty-keys.ts';
import { legacyKey } from './legacy-keys.ts';
import { modifiedOtherKey } from './modify-other-keys.ts';
import { encodeMouse } from './mouse.ts';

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
