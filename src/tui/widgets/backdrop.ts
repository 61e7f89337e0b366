import type { Rect } from '../../layout/rect.ts';
import { BOLD, COLOUR, DIM, PLAIN } from '../../terminal/style.ts';
import type { Canvas } from '../core/compositor/canvas.ts';
import { CELL_WORDS, SPACE } from '../core/compositor/grid.ts';

/** Programs pad a background with these. Without their colour, they would be the brightest thing on screen. */
const [UPPER_HALF, LOWER_HALF] = [0x2580, 0x2584];
/** No colour is kept, since many terminals dim only the default one. */
const KEPT = ~(COLOUR | BOLD);

/**
 * Dims what lies behind a dialog. Among tiles, and agents' own boxes, one more frame would not stand out. Every key in
 * a dialog has this done to the whole window, so it works on the cells' words.
 */
export function fadeBackdrop({ grid }: Canvas, { x, y, cols, rows }: Rect): void {
  const { cells } = grid;
  const [left, right] = [Math.max(0, x), Math.min(x + cols, grid.cols)];
  for (let row = Math.max(0, y); row < Math.min(y + rows, grid.rows); row++) {
    for (let col = left, at = (row * grid.cols + left) * CELL_WORDS; col < right; col++, at += CELL_WORDS) {
      if (cells[at] === UPPER_HALF || cells[at] === LOWER_HALF) grid.put(col, row, SPACE, 1, PLAIN);
      cells[at + 1] = (cells[at + 1] ?? 0) & KEPT;
      cells[at + 2] = DIM;
    }
    grid.touched[row] = 1;
  }
}
