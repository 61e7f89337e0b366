import type { Size } from '../../../layout/rect.ts';
import { continuesPrevious, forEachCell, glyphText, type PackedRow, rowText } from '../../../terminal/packed-row.ts';
import { foldingFor, linesOf, lineText, type Point, placeOf, pointOf, rewrap } from '../../../terminal/wrapping.ts';

export interface Match extends Point {
  cols: number;
}

export const isBefore = (a: Point, b: Point): boolean => a.y < b.y || (a.y === b.y && a.x < b.x);

/** A pane's history and screen as they were when copy mode began. New output moves nothing here. */
export class FrozenText {
  rows: PackedRow[];

  /** `screen` is the size of the screen with which `printed` ends. */
  constructor(
    private readonly printed: PackedRow[],
    private readonly screen: Size,
  ) {
    this.rows = printed;
  }

  /** Wraps the text to a width, and returns the function that tells where a point of it is now. */
  wrapTo(cols: number): (point: Point) => Point {
    const before = this.rows;
    // At its own width the screen must look as it did, whatever a program has made of its wrapped lines.
    this.rows = rewrap(this.printed, Math.max(2, cols), cols === this.screen.cols ? this.screen.rows : 0);
    return (point) => pointOf(this.rows, placeOf(before, point));
  }

  /** The first row of a line that holds `text`. Old lines may have expired since it was line number `near`, from 0. */
  rowOfLine(text: string, near: number): number | undefined {
    let [line, y] = [0, 0];
    let found: number | undefined;
    for (const rows of linesOf(this.rows)) {
      if (line++ > near && found !== undefined) break;
      if (lineText(rows).includes(text)) found = y;
      y += rows.length;
    }
    return found;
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
    const fold = foldingFor(query);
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
