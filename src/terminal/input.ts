// What the user did, decoded once by the client and encoded again for each pane that gets it.

/** Modifier bits, as the kitty and xterm protocols number them. Lock keys are never included. */
export const SHIFT = 1;
export const ALT = 2;
export const CTRL = 4;
export const SUPER = 8;

export interface KeyEvent {
  type: 'key';
  /**
   * One code point, or a name: `Enter`, `Tab`, `Escape`, `Backspace`, `Up`, `Down`, `Left`, `Right`, `Home`, `End`,
   * `PageUp`, `PageDown`, `Insert`, `Delete`, `F1` to `F20`. Shift is folded into a character (`A`, `%`), except
   * that Ctrl+Shift+letter is the lower-case letter with both bits.
   */
  key: string;
  mods: number;
}

export interface PasteEvent {
  type: 'paste';
  text: string;
}

export const MOUSE_BUTTONS = [
  'left',
  'middle',
  'right',
  'none',
  'wheelUp',
  'wheelDown',
  'wheelLeft',
  'wheelRight',
] as const;

export interface MouseEvent {
  type: 'mouse';
  /** A turn of the wheel is a `press`; a drag is a `move` with a button. */
  action: 'press' | 'release' | 'move';
  button: (typeof MOUSE_BUTTONS)[number];
  /** Cells, from 0. */
  x: number;
  y: number;
  mods: number;
}

interface FocusEvent {
  type: 'focus';
  focused: boolean;
}

export type InputEvent = KeyEvent | PasteEvent | MouseEvent | FocusEvent;
