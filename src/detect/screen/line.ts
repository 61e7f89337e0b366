import { forEachCell, glyphText, type PackedRow, rowText } from '../../terminal/packed-row.ts';
import { COLOUR, PLAIN, type Style } from '../../terminal/style.ts';

export interface Cell {
  /** Empty for the second half of a wide character. */
  text: string;
  style: Style;
}

/** Scattered single Braille dots are decoration. One that leads a line of words is a spinner. */
const SPARKLE = /[⠁⠂⠄⠈⠐⠠⡀⢀\u00a0]/g;
const SPINNER = /^\s*[⠁-⣿] \p{L}/u;
/** ASCII, arrows, lines, blocks and Braille: none is wide or joins its neighbour. */
const ONE_CELL_EACH = /^[ -~←-⇿─-▟⠀-⣿]*$/;
const BLANK: Cell = { text: ' ', style: PLAIN };

/** One screen row, which is decoded only as far as its callers need. */
export class Line {
  private static readonly known = new WeakMap<PackedRow, Line>();
  readonly text: string;
  /** The row's text, if every character in it takes exactly one column. */
  private readonly flat: string | undefined;
  private decoded: Cell[] | undefined;
  private cropped: { width: number; line: Line } | undefined;

  private constructor(
    readonly row: PackedRow,
    private readonly width = Infinity,
  ) {
    const whole = rowText(row);
    if (ONE_CELL_EACH.test(whole)) this.flat = whole.slice(0, width).replace(SPARKLE, ' ');
    const text = width === Infinity ? whole : this.columns(0);
    this.text = (SPINNER.test(text) ? text : text.replace(SPARKLE, ' ')).trimEnd();
  }

  static of(row: PackedRow): Line {
    let line = Line.known.get(row);
    if (!line) {
      line = new Line(row);
      Line.known.set(row, line);
    }
    return line;
  }

  /** The row's cells, one for each column. */
  get cells(): Cell[] {
    if (this.decoded) return this.decoded;
    const cells: Cell[] = [];
    forEachCell(this.row, (glyph, width, style) => {
      cells.push({ text: glyphText(glyph).replace(SPARKLE, ' '), style });
      if (width === 2) cells.push({ text: '', style });
    });
    this.decoded = cells.slice(0, this.width);
    return this.decoded;
  }

  upTo(width: number): Line {
    if (this.cropped?.width !== width) this.cropped = { width, line: new Line(this.row, width) };
    return this.cropped.line;
  }

  cell(x: number): Cell {
    return this.cells[x] ?? BLANK;
  }

  background(x: number): number {
    return this.cell(x).style.bg & COLOUR;
  }

  columns(from: number, to?: number): string {
    return this.flat?.slice(from, to) ?? textOf(this.cells.slice(from, to));
  }
}

export const textOf = (cells: readonly Cell[]): string => cells.map(({ text }) => text).join('');

/** A line without the sides of the boxes around it, or a scroll bar. Its columns stay where they were. */
export const unboxed = (text: string): string => text.replace(/[│┃║]/g, ' ').trimEnd();

/** A horizontal rule, or the top or bottom of a box, with or without a label in it. */
export const isEdge = (text: string): boolean =>
  /^\s*[╭╰┌└╻╹┏┗╔╚+]?([─━═▄▀▔╌┄]{3}|─\.\.\.|-{8}|[─━] .* [─━]{3})/.test(text);

export const collapse = (text: string): string => text.replace(/\s+/g, ' ').trim();

/** The last `count` lines that are not blank. */
export function lastLines(lines: readonly Line[], count: number): string[] {
  return lines
    .map(({ text }) => text)
    .filter(Boolean)
    .slice(-count);
}

/** Removes the margin that the lines share, and the blank lines at either end. */
export function dedent(texts: readonly string[]): string[] {
  const trimmed = texts.map((text) => text.trimEnd());
  const margin = Math.min(...trimmed.filter(Boolean).map((text) => text.search(/\S/)));
  return trimmed
    .slice(trimmed.findIndex(Boolean), trimmed.findLastIndex(Boolean) + 1)
    .map((text) => text.slice(margin));
}
