import { paletteColour } from '../../terminal/screen.ts';
import { COLOUR_MODE, COLOUR_RGB, DIM, INVERSE, type Style } from '../../terminal/style.ts';
import type { Cell } from './line.ts';

/** Typed text is near white or near black; between these it is greyed out. */
const GREY = { darkest: 0x50, lightest: 0xb8, spread: 0x30 };

function isFaint({ fg, bg }: Style): boolean {
  if (bg & DIM) return true;
  if (!(fg & COLOUR_MODE)) return false;
  const rgb = (fg & COLOUR_MODE) === COLOUR_RGB ? fg & 0xffffff : paletteColour(fg & 0xff);
  const channels = [rgb >> 16, (rgb >> 8) & 0xff, rgb & 0xff];
  const [low, high] = [Math.min(...channels), Math.max(...channels)];
  return low >= GREY.darkest && high <= GREY.lightest && high - low <= GREY.spread;
}

/** Whether these cells, from the caret on, are a placeholder or a suggestion rather than typed text. */
export function isGhostText(cells: readonly Cell[]): boolean {
  const inked = cells.filter(({ text }) => text.trim());
  const rest = inked.length > 1 ? inked.filter(({ style }) => !(style.fg & INVERSE)) : inked;
  return rest.length > 0 && rest.every(({ style }) => isFaint(style));
}
