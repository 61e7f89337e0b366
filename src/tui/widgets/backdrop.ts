import type { Rect } from '../../layout/rect.ts';
import type { Glyph } from '../../terminal/packed-row.ts';
import { BOLD, COLOUR, DIM, PLAIN, type Style } from '../../terminal/style.ts';
import type { Canvas } from '../core/compositor/canvas.ts';
import { CELL_WORDS, SPACE } from '../core/compositor/grid.ts';

/** Programs pad a background with these. Without their colour, they would be the brightest thing on screen. */
const HALF_BLOCKS: Glyph[] = [0x2580, 0x2584];

/** No colour is kept, since many terminals dim only the default one. */
const fade = (style: Style): Style => ({ ...style, fg: style.fg & ~(COLOUR | BOLD), bg: DIM });

/** Dims what lies behind a dialog. Among tiles, and agents' own boxes, one more frame would not stand out. */
export function fadeBackdrop({ grid }: Canvas, { x, y, cols, rows }: Rect): void {
  for (let row = Math.max(0, y); row < Math.min(y + rows, grid.rows); row++) {
    for (let col = Math.max(0, x); col < Math.min(x + cols, grid.cols); col++) {
      const glyph = grid.glyphAt((row * grid.cols + col) * CELL_WORDS);
      if (HALF_BLOCKS.includes(glyph)) grid.put(col, row, SPACE, 1, PLAIN);
    }
    grid.restyle(x, row, cols, fade);
  }
}
