// How xterm and kitty spell the keys that are not characters. The decoder and the encoder read the same tables.

/** Keys sent as one control byte; that byte is also their number in `CSI number u`. */
export const CONTROL_KEYS: Record<string, number> = { Tab: 9, Enter: 13, Escape: 27, Backspace: 127 };

/** `CSI 1 ; modifiers letter`, or `SS3 letter`. */
export const LETTER_KEYS: Record<string, string> = {
  Up: 'A',
  Down: 'B',
  Right: 'C',
  Left: 'D',
  End: 'F',
  Home: 'H',
  F1: 'P',
  F2: 'Q',
  F3: 'R',
  F4: 'S',
};

const FUNCTION_NUMBERS = [11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 23, 24, 25, 26, 28, 29, 31, 32, 33, 34];

/** `CSI number ; modifiers ~`. */
export const TILDE_KEYS: Record<string, number> = {
  Insert: 2,
  Delete: 3,
  PageUp: 5,
  PageDown: 6,
  ...Object.fromEntries(FUNCTION_NUMBERS.map((number, index) => [`F${index + 1}`, number])),
};

/** F13 to F20 in the kitty protocol: `CSI number ; modifiers u`. */
export const KITTY_FUNCTION_KEYS: Record<string, number> = Object.fromEntries(
  Array.from({ length: 8 }, (_, index) => [`F${13 + index}`, 57376 + index]),
);
