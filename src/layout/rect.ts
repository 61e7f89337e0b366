export interface Size {
  cols: number;
  rows: number;
}

export interface Rect extends Size {
  x: number;
  y: number;
}

export type Direction = 'left' | 'right' | 'up' | 'down';

export const contains = (rect: Rect, { x, y }: { x: number; y: number }): boolean =>
  x >= rect.x && x < rect.x + rect.cols && y >= rect.y && y < rect.y + rect.rows;

export const atLeast = (size: Size, least: Size): boolean => size.cols >= least.cols && size.rows >= least.rows;

/** What a tile's frame leaves for its content. */
export const inside = ({ x, y, cols, rows }: Rect): Rect => ({
  x: x + 1,
  y: y + 1,
  cols: Math.max(0, cols - 2),
  rows: Math.max(0, rows - 2),
});

export const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(most, value));
