import type { PackedRow } from './packed-row.ts';

export interface Cursor {
  x: number;
  y: number;
  visible: boolean;
  /** As DECSCUSR numbers it; 0 is the terminal's default. */
  shape: number;
}

/** Default colours as 0xRRGGBB. */
export interface Colours {
  fg?: number | undefined;
  bg?: number | undefined;
}

export type MouseMode = 'off' | 'press' | 'click' | 'drag' | 'any';

/** A pane's screen at one moment. Never changed: a row that is the same in the next screen is the same object. */
export interface Screen {
  readonly cols: number;
  readonly rows: readonly PackedRow[];
  readonly cursor: Cursor;
  readonly title: string;
  readonly alternate: boolean;
  readonly mouse: MouseMode;
  /** Set by the pane's program, for its own cells only. */
  readonly colours: Colours;
}

/** Reads `rgb:R/G/B` and `#RGB`, with one to four digits a channel. */
export function parseColour(text: string): number | undefined {
  const hash = /^#((?:[\da-f]{3}){1,4})$/i.exec(text)?.[1];
  const channels = hash
    ? hash.match(new RegExp(`.{${hash.length / 3}}`, 'g'))
    : /^rgba?:([\da-f]{1,4})\/([\da-f]{1,4})\/([\da-f]{1,4})/i.exec(text)?.slice(1);
  const byte = (digits: string) => Math.round((255 * Number.parseInt(digits, 16)) / (16 ** digits.length - 1));
  return channels?.reduce((rgb, digits) => (rgb << 8) | byte(digits), 0);
}

export const isLight = (rgb: number): boolean =>
  0.299 * (rgb >> 16) + 0.587 * ((rgb >> 8) & 0xff) + 0.114 * (rgb & 0xff) > 128;

const FIRST_16 = [
  0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd, 0x00cdcd, 0xe5e5e5, 0x7f7f7f, 0xff0000, 0x00ff00,
  0xffff00, 0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff,
];

/** xterm's 256 colours. */
export function paletteColour(index: number): number {
  if (index < 16) return FIRST_16[index] ?? 0;
  if (index >= 232) return (8 + 10 * (index - 232)) * 0x010101;
  const level = (step: number) => (step ? 55 + 40 * step : 0);
  const cube = index - 16;
  return (level(Math.floor(cube / 36)) << 16) | (level(Math.floor(cube / 6) % 6) << 8) | level(cube % 6);
}

/** Where copied text goes, as OSC 52 names it: the clipboard, the primary selection, or both. */
export type Selections = 'c' | 'p' | 'cp';
