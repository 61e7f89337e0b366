import type { Rect } from '../../layout/rect.ts';
import type { Canvas } from '../core/compositor/canvas.ts';
import { drawLine, type Line, lineWidth } from './line.tsx';
import { List, type ListOptions } from './list.ts';

const GAP_COLS = 2;
/** A table or window with fewer columns than this is narrow, as on a phone. */
export const NARROW_COLS = 60;

export interface Column<Item> {
  heading?: string;
  /** `above` is the item in the row above, if that is in view. */
  cell(item: Item, above: Item | undefined): string | Line;
  /** A fixed width. Without one, a column is as wide as its widest cell in view, up to `maxCols`. */
  cols?: number;
  maxCols?: number;
  align?: 'right';
  /** In a narrow table, the column has this other limit, or is left out. */
  narrow?: { maxCols: number } | 'hidden';
}

const lineOf = (cell: string | Line): Line => (typeof cell === 'string' ? [{ text: cell }] : cell);

const narrowed = <Item>(column: Column<Item>): Column<Item>[] =>
  column.narrow === 'hidden' ? [] : [{ ...column, ...column.narrow }];

/** Appends a cell to a row, padded or cut to its column. This runs for every cell in view, so it copies little. */
function appendCell(row: Line, cell: Line, cols: number, align: 'right' | undefined): void {
  let left = cols;
  const spare = Math.max(0, cols - lineWidth(cell));
  if (align) row.push({ text: '', cols: spare });
  for (const span of cell) {
    if (!span) continue;
    const wanted = lineWidth([span]);
    const own = Math.min(wanted, left);
    row.push(own < wanted || span.yields ? { ...span, cols: own } : span);
    left -= own;
  }
  row.push({ text: '', cols: GAP_COLS + (align ? 0 : spare) });
}

/** A list whose rows are in columns, under headings if any column has one. The last column takes what is left. */
export class Table<Item> extends List<Item> {
  private widths: number[] = [];
  /** The columns at the width that it is drawn at. */
  private columns: Column<Item>[];

  constructor(
    private readonly allColumns: Column<Item>[],
    options: Omit<ListOptions<Item>, 'row'>,
  ) {
    super({
      ...options,
      row: (item, { above }) => this.row(this.columns.map(({ cell }) => lineOf(cell(item, above)))),
    });
    this.columns = allColumns;
  }

  /** The width that shows every cell, for a table that is short enough to be measured whole. */
  get wantedCols(): number {
    return this.measure(this.items, this.allColumns).reduce(
      (sum, cols) => sum + cols + GAP_COLS,
      this.markerCols - GAP_COLS,
    );
  }

  override height(cols: number): number {
    return super.height(cols) + this.headingRows;
  }

  override draw(canvas: Canvas, rect: Rect, focused = false): void {
    const { headingRows, markerCols, allColumns } = this;
    this.columns = rect.cols < NARROW_COLS ? allColumns.flatMap(narrowed) : allColumns;
    super.draw(canvas, { ...rect, y: rect.y + headingRows, rows: rect.rows - headingRows }, focused);
    if (headingRows === 0 || this.shown.length === 0) return;
    const headings = this.columns.map(({ heading = '' }): Line => [{ text: heading, tone: 'muted' }]);
    drawLine(canvas, { ...rect, x: rect.x + markerCols, cols: rect.cols - markerCols }, this.row(headings));
  }

  protected override drawRows(canvas: Canvas, rect: Rect): void {
    this.widths = this.measure(this.shown.slice(this.top, this.top + rect.rows), this.columns.slice(0, -1));
    super.drawRows(canvas, rect);
  }

  private get headingRows(): number {
    return Number(this.allColumns.some(({ heading }) => heading));
  }

  private measure(items: Item[], columns: Column<Item>[]): number[] {
    return columns.map(({ heading = '', cell, cols, maxCols = Number.POSITIVE_INFINITY }) => {
      const widest = () =>
        Math.max(heading.length, ...items.map((item, index) => lineWidth(lineOf(cell(item, items[index - 1])))));
      return cols ?? Math.min(maxCols, widest());
    });
  }

  private row(cells: Line[]): Line {
    const row: Line = [];
    for (const [index, cols] of this.widths.entries())
      appendCell(row, cells[index] ?? [], cols, this.columns[index]?.align);
    for (const span of cells.at(-1) ?? []) row.push(span && { yields: 'truncate-end', ...span });
    return row;
  }
}
