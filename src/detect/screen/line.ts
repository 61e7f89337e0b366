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
/** The sides of a box that is drawn in ASCII. A row of a table has further bars. */
export const ASCII_SIDES = /^( *)\|( [^|]*)\|$/;
const BLANK: Cell = { text: ' ', style: PLAIN };

/** One screen row, which is decoded only as far as its callers need. */
export class Line {
  private static readonly known = new WeakMap<PackedRow, Line>();
  readonly text: string;
  /** The row's text, if every character in it takes exactly one column. */
  private readonly flat: string | undefined;
  private decoded: Cell[] | undefined;
  private cropped: { from: number; to: number; line: Line } | undefined;

  private constructor(
    readonly row: PackedRow,
    private readonly from = 0,
    private readonly to = Infinity,
  ) {
    const whole = rowText(row);
    if (ONE_CELL_EACH.test(whole)) this.flat = whole.slice(from, to).replace(SPARKLE, ' ');
    const text = to === Infinity ? whole : this.columns(0);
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
    this.decoded = cells.slice(this.from, this.to);
    return this.decoded;
  }

  /** The part of the row between two columns. */
  crop(from: number, to: number): Line {
    if (this.cropped?.from !== from || this.cropped.to !== to)
      this.cropped = { from, to, line: new Line(this.row, this.from + from, this.from + to) };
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
export const unboxed = (text: string): string => text.replace(/[│┃║]/g, ' ').replace(ASCII_SIDES, '$1 $2').trimEnd();

export const withoutScrollBar = (text: string): string => text.replace(/(?<=\S|^) *[▀▄█](?: +[▀▄█])?$/, '');

/** A horizontal rule, or the top or bottom of a box, with or without a label in it. */
export const isEdge = (text: string): boolean =>
  /^\s*[╭╰┌└╻╹┏┗╔╚+]?([─━═▄▀▔╌┄]{3}|─\.\.\.|-{8}|[─━]{1,2} .* [─━]{3})/.test(text);

/** Some programs show their status in the edge of their input box. */
export const isLabelledEdge = (text: string): boolean => isEdge(text) && /\p{L}/u.test(text);

export const collapse = (text: string): string => text.replace(/\s+/g, ' ').trim();

/** The last `count` lines that are not blank. */
export function lastLines(lines: readonly Line[], count: number): string[] {
  return lines
    .map(({ text }) => text)
    .filter(Boolean)
    .slice(-count);
}

/** Removes the margin that the lines share, and the blank lines at either end, or only at the bottom. */
export function dedent(texts: readonly string[], keepTop = false): string[] {
  const trimmed = texts.map((text) => text.trimEnd());
  const margin = Math.min(...trimmed.filter(Boolean).map((text) => text.search(/\S/)));
  const kept = trimmed.slice(keepTop ? 0 : trimmed.findIndex(Boolean), trimmed.findLastIndex(Boolean) + 1);
  return kept.map((text) => text.slice(margin));
}

interface Box {
  top: number;
  bottom: number;
  left: number;
  right: number;
}

/** The closed boxes on these lines, from the top down, without those that are inside another. */
export function boxesIn(lines: readonly Line[]): Box[] {
  const boxes: Box[] = [];
  for (const [top, line] of lines.entries()) {
    if (!/[╭┌╔┏]/.test(line.text) || (boxes.at(-1)?.bottom ?? -1) > top) continue;
    const left = line.cells.findIndex(({ text }) => /[╭┌╔┏]/.test(text));
    const right = line.cells.findIndex(({ text }, x) => x > left && /[╮┐╗┓]/.test(text));
    const bottom = lines.findIndex((below, y) => y > top && !/[│║┃├╟╠┣]/.test(below.cell(left).text));
    if (right > left && /[╰└╚┗]/.test(lines[bottom]?.cell(left).text ?? '')) boxes.push({ top, bottom, left, right });
  }
  return boxes;
}
