// Lines that ran over several rows: finding them whole, and wrapping them to another width.
import { continuesPrevious, forEachCell, type PackedRow, RowPacker, rowText, startsPrompt } from './packed-row.ts';

export interface Point {
  x: number;
  y: number;
}

/** A cell by the number of its line and its column in that whole line, which no width changes. */
export interface Place {
  line: number;
  column: number;
}

/** Yields the rows of each line. */
export function* linesOf(rows: readonly PackedRow[]): Generator<PackedRow[]> {
  let line: PackedRow[] = [];
  for (const row of rows) {
    if (line.length > 0 && !continuesPrevious(row)) {
      yield line;
      line = [];
    }
    line.push(row);
  }
  if (line.length > 0) yield line;
}

export const lineText = (line: PackedRow[]): string => line.map(rowText).join('');

/** Case matters in a search only if the query has a capital. This returns what makes text comparable with it. */
export const foldingFor = (query: string): ((text: string) => string) =>
  query === query.toLowerCase() ? (text) => text.toLowerCase() : (text) => text;

function widthOf(row: PackedRow): number {
  let cols = 0;
  forEachCell(row, (_, width) => {
    cols += width;
  });
  return cols;
}

function wrapLine(line: PackedRow[], cols: number, packer: RowPacker): PackedRow[] {
  const rows: PackedRow[] = [];
  let used = 0;
  packer.begin(false);
  for (const row of line) {
    if (startsPrompt(row)) packer.markPrompt();
    forEachCell(row, (glyph, width, { fg, bg, underline, link }) => {
      if (used + width > cols) {
        rows.push(Buffer.from(packer.peek()));
        packer.begin(true);
        used = 0;
      }
      packer.style(fg, bg, underline, link);
      packer.cell(glyph, width);
      used += width;
    });
  }
  return [...rows, Buffer.from(packer.peek())];
}

/** Wraps every line anew, but for those that reach into the last `kept` rows and fit as they are. */
export function rewrap(rows: readonly PackedRow[], cols: number, kept = 0): PackedRow[] {
  const packer = new RowPacker();
  const wrapped: PackedRow[] = [];
  // A row has at least a byte for each column, and one more.
  const fits = (row: PackedRow) => row.length <= cols + 1 || widthOf(row) <= cols;
  let left = rows.length;
  for (const line of linesOf(rows)) {
    left -= line.length;
    const stays = (line.length === 1 || left < kept) && line.every(fits);
    for (const row of stays ? line : wrapLine(line, cols, packer)) wrapped.push(row);
  }
  return wrapped;
}

export function placeOf(rows: readonly PackedRow[], { x, y }: Point): Place {
  let [line, top] = [0, 0];
  for (const own of linesOf(rows)) {
    if (y < top + own.length)
      return { line, column: own.slice(0, y - top).reduce((sum, row) => sum + widthOf(row), x) };
    top += own.length;
    line++;
  }
  return { line, column: x };
}

export function pointOf(rows: readonly PackedRow[], { line, column }: Place): Point {
  let [number, y] = [0, 0];
  for (const own of linesOf(rows)) {
    if (number++ < line) {
      y += own.length;
      continue;
    }
    let x = column;
    for (const width of own.slice(0, -1).map(widthOf)) {
      if (x < width) break;
      x -= width;
      y++;
    }
    return { x, y };
  }
  return { x: column, y: Math.max(0, y - 1) };
}
