import { inside, type Rect, type Size } from '../../layout/rect.ts';
import { drawFrame } from '../chrome/frame.tsx';
import type { Tone } from '../chrome/theme.ts';
import type { Canvas } from '../compositor/canvas.ts';

/** The width that a dialog's content gets: all that there is, rather than leave slivers of the grid at its sides. */
export const contentCols = (window: Size, wanted: number): number =>
  wanted + 16 <= window.cols ? wanted : Math.max(1, window.cols - 4);

/** Draws an empty dialog for content of about this size, a little above the middle, and returns the room inside it. */
export function drawBox(canvas: Canvas, window: Rect, title: string, content: Size, tone: Tone = 'accent'): Rect {
  const cols = contentCols(window, content.cols) + 4;
  const rows = Math.min(content.rows + 2, window.rows);
  const rect = {
    x: window.x + Math.floor((window.cols - cols) / 2),
    y: window.y + Math.floor((window.rows - rows) * 0.4),
    cols,
    rows,
  };
  canvas.grid.fill(rect);
  drawFrame(canvas, rect, { title, titleTone: tone, tone, border: 'light', focused: true });
  return { ...inside(rect), x: rect.x + 2, cols: cols - 4 };
}

export const isCancel = (key: string): boolean => key === 'Escape' || key === 'C-c' || key === 'C-g';
