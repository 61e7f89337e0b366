// What colours say: which text is only a placeholder, and which of several options is selected.
import { paletteColour } from '../../terminal/screen.ts';
import { BOLD, COLOUR, COLOUR_MODE, COLOUR_RGB, DIM, INVERSE, type Style } from '../../terminal/style.ts';
import type { Cell } from './line.ts';

/** Typed text is near white or near black; between these it is greyed out. */
const GREY = { darkest: 0x50, lightest: 0xb8, spread: 0x30 };

/** The lowest and the highest of a colour's red, green and blue. */
function range(colour: number): [number, number] {
  const rgb = (colour & COLOUR_MODE) === COLOUR_RGB ? colour & 0xffffff : paletteColour(colour & 0xff);
  const channels = [rgb >> 16, (rgb >> 8) & 0xff, rgb & 0xff];
  return [Math.min(...channels), Math.max(...channels)];
}

export function isFaint({ fg, bg }: Style): boolean {
  if (bg & DIM) return true;
  if (!(fg & COLOUR_MODE)) return false;
  const [low, high] = range(fg);
  return low >= GREY.darkest && high <= GREY.lightest && high - low <= GREY.spread;
}

/** Whether these cells, from the caret on, are a placeholder or a suggestion rather than typed text. */
export function isPlaceholder(cells: readonly Cell[]): boolean {
  const inked = cells.filter(({ text }) => text.trim());
  // The first letter may have the caret's colours.
  const rest = inked.length > 1 ? inked.filter((cell) => !isCaretColoured(cell, inked)) : inked;
  return rest.length > 0 && rest.every(({ style }) => isFaint(style));
}

const isCaretColoured = (cell: Cell, [first, second]: readonly Cell[]) =>
  cell.style.fg & INVERSE || (cell === first && (cell.style.bg & COLOUR) !== ((second?.style.bg ?? 0) & COLOUR));

/** What a cell's background looks like. Inverse video counts as one colour of its own. */
export const backdrop = ({ fg, bg }: Style): number => (fg & INVERSE ? -1 : bg & COLOUR);

function vividness(colour: number): number {
  if (colour <= 0) return colour === 0 ? 0 : Infinity;
  const [low, high] = range(colour);
  return high - low;
}

/** Returns the index of the one style that is highlighted among them, or -1. `around` is the panel's background. */
export function highlighted(styles: readonly Style[], around: number): number {
  const colours = styles.map(backdrop);
  const kinds = [...new Set(colours)];
  if (kinds.length !== 2) return -1;
  const lone = kinds.filter((kind) => kind !== around && colours.indexOf(kind) === colours.lastIndexOf(kind));
  // Of two buttons that both have a background, the selected one has the brighter colour.
  const [chosen] = lone.sort((one, other) => vividness(other) - vividness(one));
  return chosen === undefined ? -1 : colours.indexOf(chosen);
}

const EMPHASES: ((style: Style) => boolean)[] = [
  ({ fg }) => (fg & BOLD) !== 0,
  (style) => !isFaint(style),
  ({ fg }) => (fg & COLOUR_MODE) !== 0 && vividness(fg & COLOUR) > GREY.spread,
];

/** Returns the index of the one style whose letters stand out, as the only bold, bright or coloured ones, or -1. */
export function emphasised(styles: readonly Style[]): number {
  const lone = EMPHASES.find((has) => styles.filter(has).length === 1);
  return lone ? styles.findIndex(lone) : -1;
}
