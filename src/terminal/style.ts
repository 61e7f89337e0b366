// A cell's look. The bits are xterm.js's own, so that rows are packed without translation.

export interface Style {
  /** A colour and the flags below. */
  readonly fg: number;
  readonly bg: number;
  /** The underline's colour, and its shape (2 double, 3 curly, 4 dotted, 5 dashed) above UNDERLINE_SHAPE_SHIFT. */
  readonly underline: number;
  /** An OSC 8 target, or empty. */
  readonly link: string;
}

export const PLAIN: Style = { fg: 0, bg: 0, underline: 0, link: '' };

/** A colour is a mode and a value; 0 is the terminal's default. */
export const COLOUR = 0x3ffffff;
export const COLOUR_MODE = 0x3000000;
export const COLOUR_16 = 0x1000000;
export const COLOUR_256 = 0x2000000;
export const COLOUR_RGB = 0x3000000;

// In `fg`.
export const INVERSE = 0x4000000;
export const BOLD = 0x8000000;
export const UNDERLINE = 0x10000000;
export const BLINK = 0x20000000;
export const INVISIBLE = 0x40000000;
export const STRIKETHROUGH = 0x80000000 | 0;

// In `bg`.
export const ITALIC = 0x4000000;
export const DIM = 0x8000000;
export const OVERLINE = 0x40000000;

export const UNDERLINE_SHAPE_SHIFT = 26;
