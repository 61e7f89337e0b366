import { clamp, inside, type Rect, type Size } from '../../layout/rect.ts';
import type { Glyph } from '../../terminal/packed-row.ts';
import { BOLD, COLOUR, DIM, PLAIN, type Style } from '../../terminal/style.ts';
import { drawFrame } from '../core/chrome/frame.tsx';
import type { Canvas } from '../core/compositor/canvas.ts';
import { CELL_WORDS, SPACE } from '../core/compositor/grid.ts';
import type { Tone } from './theme.ts';

/** The width that a dialog's content gets: all that there is, rather than leave slivers of the grid at its sides. */
export const contentCols = (window: Size, wanted: number): number =>
  wanted + 16 <= window.cols ? wanted : Math.max(1, window.cols - 4);

/** Programs pad a background with these. Without their colour, they would be the brightest thing on screen. */
const HALF_BLOCKS: Glyph[] = [0x2580, 0x2584];

/** No colour is kept, since many terminals dim only the default one. */
const fade = (style: Style): Style => ({ ...style, fg: style.fg & ~(COLOUR | BOLD), bg: DIM });

/** Among tiles, and agents' own boxes, one more frame would not stand out. */
export function fadeBackdrop({ grid }: Canvas, { x, y, cols, rows }: Rect): void {
  for (let row = y; row < y + rows; row++) {
    for (let col = x; col < x + cols; col++) {
      const glyph = grid.glyphAt((row * grid.cols + col) * CELL_WORDS);
      if (HALF_BLOCKS.includes(glyph)) grid.put(col, row, SPACE, 1, PLAIN);
    }
    grid.restyle(x, row, cols, fade);
  }
}

/** Draws an empty dialog for content of about this size, a little above the middle, and returns the room inside it. */
export function drawBox(
  canvas: Canvas,
  window: Rect,
  title: string,
  content: Size,
  tone: Tone = 'accent',
  keyRows = 0,
): Rect {
  const cols = contentCols(window, content.cols) + 4;
  const rows = Math.min(content.rows + keyRows + 2, window.rows);
  const rect = {
    x: window.x + Math.floor((window.cols - cols) / 2),
    // The keys do not count, so that the body keeps still when they take another row.
    y: window.y + clamp(Math.floor((window.rows - content.rows - 2) * 0.4), 0, window.rows - rows),
    cols,
    rows,
  };
  // A muted box is up for a moment only, and the whole screen would flash.
  if (tone !== 'muted') fadeBackdrop(canvas, window);
  canvas.grid.fill(rect);
  drawFrame(canvas, rect, { title, titleTone: tone, tone, border: 'light', focused: true });
  return { ...inside(rect), x: rect.x + 2, cols: cols - 4 };
}

export const isCancel = (key: string): boolean => key === 'Escape' || key === 'C-c' || key === 'C-g';
