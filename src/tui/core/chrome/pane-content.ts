import { clamp, type Rect } from '../../../layout/rect.ts';
import type { Colours, Screen } from '../../../terminal/screen.ts';
import { COLOUR, COLOUR_RGB, PLAIN, type Style } from '../../../terminal/style.ts';
import type { Grid } from '../compositor/grid.ts';

/** The first row shown. Another client may have made the pane taller than this tile; the cursor then stays in view. */
export const firstRowShown = ({ cursor, rows }: Screen, rect: Rect): number =>
  clamp(cursor.y - rect.rows + 1, 0, Math.max(0, rows.length - rect.rows));

/** Gives a pane's cells the default colours that its program set. */
export function withDefaults({ fg, bg }: Colours): ((style: Style) => Style) | undefined {
  if (fg === undefined && bg === undefined) return undefined;
  const fill = (word: number, rgb: number | undefined) =>
    rgb === undefined || word & COLOUR ? word : word | COLOUR_RGB | rgb;
  return (style) => ({ ...style, fg: fill(style.fg, fg), bg: fill(style.bg, bg) });
}

/** Draws the rows that differ from `drawn`, which is what the grid has there now. */
export function drawPaneContent(grid: Grid, rect: Rect, screen: Screen, focused: boolean, drawn?: Screen): void {
  const top = firstRowShown(screen, rect);
  const adapt = withDefaults(screen.colours);
  const blank = adapt?.(PLAIN) ?? PLAIN;
  const sameFrame =
    drawn &&
    firstRowShown(drawn, rect) === top &&
    drawn.colours.fg === screen.colours.fg &&
    drawn.colours.bg === screen.colours.bg;
  for (let y = 0; y < rect.rows; y++) {
    const row = screen.rows[top + y];
    if (sameFrame && row === drawn.rows[top + y]) continue;
    const used = row ? grid.row(row, rect.x, rect.y + y, rect.cols, adapt) : 0;
    grid.fill({ x: rect.x + used, y: rect.y + y, cols: rect.cols - used, rows: 1 }, blank);
  }
  if (!focused) return;
  const { cursor } = screen;
  const inView = cursor.x < rect.cols && rect.rows > 0;
  grid.cursor = inView ? { ...cursor, x: rect.x + cursor.x, y: rect.y + cursor.y - top } : undefined;
}
