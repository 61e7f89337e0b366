import type { Rect } from '../../../layout/rect.ts';
import type { Style } from '../../../terminal/style.ts';
import type { Grid } from './grid.ts';

const BORDERS = { light: '╭╮╰╯─│', heavy: '┏┓┗┛━┃', double: '╔╗╚╝═║' };
export type Border = keyof typeof BORDERS;

export function drawBorder(grid: Grid, { x, y, cols, rows }: Rect, style: Style, border: Border): void {
  const [topLeft, topRight, bottomLeft, bottomRight, across, down] = Array.from(BORDERS[border]);
  const right = x + cols - 1;
  const bottom = y + rows - 1;
  const draw = (glyph: string | undefined, rect: Rect) => grid.fill(rect, style, glyph?.charCodeAt(0));
  for (const edge of [y, bottom]) draw(across, { x, y: edge, cols, rows: 1 });
  for (const edge of [x, right]) draw(down, { x: edge, y, cols: 1, rows });
  draw(topLeft, { x, y, cols: 1, rows: 1 });
  draw(topRight, { x: right, y, cols: 1, rows: 1 });
  draw(bottomLeft, { x, y: bottom, cols: 1, rows: 1 });
  draw(bottomRight, { x: right, y: bottom, cols: 1, rows: 1 });
}
