import type { FunctionComponent } from 'react';
import { contains, type Rect } from '../../../layout/rect.ts';
import type { PackedRow } from '../../../terminal/packed-row.ts';
import { PLAIN, type Style } from '../../../terminal/style.ts';
import { visibleText } from '../../../terminal/visible-text.ts';
import type { Grid } from './grid.ts';
import { layOut } from './ink-panels.ts';
import { forEachGlyph } from './text.ts';

export type Handler = () => unknown;

/** The one pen with which everything is drawn on the grid. It also notes what a click on each part does. */
export class Canvas {
  private buttons: { rect: Rect; press: Handler }[] = [];

  constructor(readonly grid: Grid) {}

  /** Draws an Ink component at the top of `rect`. */
  ink<Props extends object>(rect: Rect, component: FunctionComponent<Props>, props: Props): void {
    if (rect.cols > 0 && rect.rows > 0) this.rows(rect, layOut(component, props, rect.cols).rows);
  }

  rows({ x, y, cols, rows }: Rect, packed: readonly PackedRow[]): void {
    for (const [index, row] of packed.slice(0, Math.max(0, rows)).entries()) this.grid.row(row, x, y + index, cols);
  }

  /** Draws any text, however untrusted, in at most `cols` cells. Returns how many it took. */
  text(x: number, y: number, cols: number, text: string, style: Style = PLAIN): number {
    let used = 0;
    let full = false;
    forEachGlyph(visibleText(text), (glyph, width) => {
      full ||= used + width > cols;
      if (full) return;
      this.grid.put(x + used, y, glyph, width, style);
      used += width;
    });
    return used;
  }

  cursor(x: number, y: number): void {
    this.grid.cursor = { x, y, visible: true, shape: 0 };
  }

  button(rect: Rect, press: Handler): void {
    this.buttons.push({ rect, press });
  }

  buttonAt(point: { x: number; y: number }): Handler | undefined {
    return this.buttons.findLast(({ rect }) => contains(rect, point))?.press;
  }

  /** What is drawn next takes the cursor and the mouse from everything beneath it. */
  beginLayer(): void {
    this.buttons = [];
    this.grid.cursor = undefined;
  }
}
