import {
  continuesPrevious,
  forEachCell,
  glyphText,
  type PackedRow,
  RowPacker,
  rowText,
} from '../../../terminal/packed-row.ts';

export interface Point {
  x: number;
  y: number;
}

export interface Match extends Point {
  cols: number;
}

export const isBefore = (a: Point, b: Point): boolean => a.y < b.y || (a.y === b.y && a.x < b.x);

/** History keeps the width that it was printed at, so rows from a wider time are wrapped again. */
function wrapTo(cols: number, rows: PackedRow[]): PackedRow[] {
  const packer = new RowPacker();
  return rows.flatMap((row) => {
    if (row.length <= cols + 1) return [row];
    const pieces: PackedRow[] = [];
    let used = 0;
    packer.begin(continuesPrevious(row));
    forEachCell(row, (glyph, width, { fg, bg, underline, link }) => {
      if (used + width > cols) {
        pieces.push(Buffer.from(packer.peek()));
        packer.begin(true);
        used = 0;
      }
      packer.style(fg, bg, underline, link);
      packer.cell(glyph, width);
      used += width;
    });
    return pieces.length > 0 ? [...pieces, Buffer.from(packer.peek())] : [row];
  });
}

/** A pane's history and screen as they were when copy mode began. New output moves nothing here. */
export class FrozenText {
  readonly rows: PackedRow[];

  constructor(rows: PackedRow[], cols: number) {
    this.rows = wrapTo(cols, rows);
  }

  get lastRow(): number {
    return this.rows.length - 1;
  }

  /** A row's text for each column. The second column of a wide character has none. */
  columns(y: number): string[] {
    const columns: string[] = [];
    const row = this.rows[y];
    if (row) forEachCell(row, (glyph, width) => columns.push(glyphText(glyph), ...(width === 2 ? [''] : [])));
    return columns;
  }

  /** Whether row `y` runs on into the next. */
  wraps(y: number): boolean {
    const next = this.rows[y + 1];
    return next !== undefined && continuesPrevious(next);
  }

  /** Returns the text between two points, both included. Soft wraps are joined, except in a rectangle. */
  between(from: Point, to: Point, rectangle: boolean): string {
    let text = '';
    for (let y = from.y; y <= to.y; y++) {
      const columns = this.columns(y);
      const left = rectangle ? Math.min(from.x, to.x) : y === from.y ? from.x : 0;
      const right = rectangle ? Math.max(from.x, to.x) : y === to.y ? to.x : columns.length;
      const piece = columns.slice(columns[left] === '' ? left - 1 : left, right + 1).join('');
      if (!rectangle && this.wraps(y)) text += piece;
      else text += piece.trimEnd() + (y < to.y ? '\n' : '');
    }
    return text;
  }

  /** Finds the matches that start in row `y`, and may end below it. Case matters only if the query has a capital. */
  matchesIn(y: number, query: string): Match[] {
    const fold = (text: string) => (query === query.toLowerCase() ? text.toLowerCase() : text);
    const textOf = (index: number) => fold(rowText(this.rows[index] ?? Buffer.alloc(0)));
    const own = textOf(y);
    let text = own;
    for (let next = y; this.wraps(next) && text.length < own.length + query.length; next++) text += textOf(next + 1);
    if (!query || !text.includes(query)) return [];
    const columns = this.columns(y);
    const columnOf = columns.flatMap((cell, x) => Array.from({ length: fold(cell).length }, () => x));
    const matches: Match[] = [];
    for (let at = text.indexOf(query); at >= 0 && at < own.length; at = text.indexOf(query, at + query.length)) {
      const x = columnOf[at] ?? 0;
      matches.push({ x, y, cols: (columnOf[at + query.length] ?? columns.length) - x });
    }
    return matches;
  }

  /** The nearest match after or before a point, going round at the ends. */
  find(query: string, from: Point, step: 1 | -1): Match | undefined {
    const count = this.rows.length;
    for (let offset = 0; offset <= count; offset++) {
      const matches = this.matchesIn((from.y + step * offset + count) % count, query);
      const ahead = matches.filter(({ x }) => offset > 0 || (x - from.x) * step > 0);
      const nearest = step > 0 ? ahead[0] : ahead.at(-1);
      if (nearest) return nearest;
    }
    return undefined;
  }
}
