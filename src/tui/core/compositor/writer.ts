import { glyphText } from '../../../terminal/packed-row.ts';
import { type ColourDepth, styleChange } from '../../../terminal/sgr.ts';
import { PLAIN, type Style } from '../../../terminal/style.ts';
import { asciiFor, widestDrawing } from './glyphs.ts';
import { CELL_WORDS, Grid, SPACE, TAIL, WIDE } from './grid.ts';

/** A shorter run of blanks is cheaper to print than to erase. */
const MIN_ERASE = 8;
/** A shorter run of unchanged cells is cheaper to print again than to step over. */
const MIN_SKIP = 4;
const UNKNOWN = -1;

export interface OutputAbilities {
  depth: ColourDepth;
  utf8: boolean;
}

/** Turns a grid into the bytes that bring the terminal up to date. It assumes that autowrap is off. */
export class Writer {
  private grid: Grid | undefined;
  private shown: Int32Array = new Int32Array(0);
  private out = '';
  private x = UNKNOWN;
  private y = UNKNOWN;
  private pen: Style = PLAIN;
  /** The current style as a cell's five words, so that a cell can be compared with it cheaply. */
  private readonly penWords = new Int32Array(CELL_WORDS);
  private cursorVisible = false;
  private cursorShape = 0;

  constructor(private readonly abilities: OutputAbilities) {}

  /** Makes the next frame start from a cleared screen. */
  forget(): void {
    this.grid = undefined;
  }

  frame(grid: Grid): string {
    this.out = '';
    if (grid !== this.grid) this.startOver(grid);
    let rowsDrawn = 0;
    for (let y = 0; y < grid.rows; y++) {
      if (!grid.touched[y] || this.showsRow(grid, y)) continue;
      const before = this.out.length;
      this.drawRow(grid, y);
      if (this.out.length > before) rowsDrawn++;
    }
    grid.touched.fill(0);
    if (this.pen.link) this.usePen(PLAIN);
    // A terminal without synchronized output would show the cursor darting about.
    if (rowsDrawn > 1 && this.cursorVisible) {
      this.out = `\x1b[?25l${this.out}`;
      this.cursorVisible = false;
    }
    this.placeCursor(grid);
    return this.out && `\x1b[?2026h${this.out}\x1b[?2026l`;
  }

  private startOver(grid: Grid): void {
    this.grid = grid;
    this.shown = new Grid(grid).cells;
    grid.touched.fill(1);
    this.out = '\x1b[?25l\x1b[0m\x1b[2J';
    this.pen = PLAIN;
    this.penWords.fill(0);
    this.x = this.y = this.cursorShape = UNKNOWN;
    this.cursorVisible = false;
  }

  private showsRow({ cells, cols }: Grid, y: number): boolean {
    const { shown } = this;
    const length = cols * CELL_WORDS;
    for (let at = y * length; at < (y + 1) * length; at++) if (cells[at] !== shown[at]) return false;
    return true;
  }

  private drawRow(grid: Grid, y: number): void {
    const { cells, cols } = grid;
    const start = y * cols * CELL_WORDS;
    // Cells before this column may have been drawn over by a glyph that the terminal takes to be wider.
    let damagedUntil = 0;
    for (let x = 0; x < cols; ) {
      const at = start + x * CELL_WORDS;
      const word = cells[at] ?? SPACE;
      if (word === TAIL || (x >= damagedUntil && this.isShown(cells, at))) {
        x++;
        continue;
      }
      this.bridgeTo(grid, start, x, y);
      this.takePenFrom(grid, at);
      const blanks = word === SPACE ? blankRun(cells, at, cols - x) : 0;
      if (blanks >= MIN_ERASE) {
        this.out += x + blanks === cols ? '\x1b[K' : `\x1b[${blanks}X`;
        x += blanks;
      } else if (word < 0x7f) {
        this.out += String.fromCharCode(word);
        this.x = ++x < cols ? x : UNKNOWN;
      } else {
        const width = word & WIDE ? 2 : 1;
        damagedUntil = Math.max(damagedUntil, x + this.drawGlyph(grid, at, width));
        x += width;
        if (x >= cols) this.x = UNKNOWN;
      }
    }
    this.shown.set(cells.subarray(start, start + cols * CELL_WORDS), start);
  }

  /** Writes one glyph, and returns how many cells it may have covered. */
  private drawGlyph(grid: Grid, at: number, width: number): number {
    const glyph = grid.glyphAt(at);
    const widest = this.abilities.utf8 ? widestDrawing(glyph) : 0;
    // A terminal that draws the glyph narrower would leave the old content of its second cell.
    if (widest && width === 2) this.out += '\x1b[2X';
    this.out += this.abilities.utf8 ? glyphText(glyph) : asciiFor(glyphText(glyph), width);
    this.x = widest ? UNKNOWN : this.x + width;
    return widest;
  }

  private isShown(cells: Int32Array, at: number): boolean {
    return cells[at] === this.shown[at] && sameStyle(cells, at, this.shown, at);
  }

  private bridgeTo({ cells }: Grid, start: number, x: number, y: number): void {
    while (y === this.y && this.x !== UNKNOWN && this.x < x && x - this.x < MIN_SKIP) {
      const at = start + this.x * CELL_WORDS;
      const word = cells[at] ?? TAIL;
      if (word < SPACE || word >= 0x7f || !sameStyle(cells, at, this.penWords, 0)) break;
      this.out += String.fromCharCode(word);
      this.x++;
    }
    this.moveTo(x, y);
  }

  private moveTo(x: number, y: number): void {
    if (y !== this.y) this.out += `\x1b[${y + 1};${x + 1}H`;
    else if (this.x !== UNKNOWN && x > this.x) this.out += `\x1b[${x - this.x}C`;
    else if (x !== this.x) this.out += `\x1b[${x + 1}G`;
    this.x = x;
    this.y = y;
  }

  private takePenFrom(grid: Grid, at: number): void {
    if (sameStyle(grid.cells, at, this.penWords, 0)) return;
    this.usePen(grid.styleAt(at));
    for (let word = 1; word < CELL_WORDS; word++) this.penWords[word] = grid.cells[at + word] ?? 0;
  }

  private usePen(style: Style): void {
    this.out += styleChange(this.pen, style, this.abilities.depth);
    this.pen = style;
    this.penWords.fill(0);
  }

  private placeCursor({ cursor }: Grid): void {
    // Even a hidden cursor is put in its place: an input method shows its candidates there.
    if (cursor) this.moveTo(cursor.x, cursor.y);
    if (cursor?.visible && cursor.shape !== this.cursorShape) {
      this.out += `\x1b[${cursor.shape} q`;
      this.cursorShape = cursor.shape;
    }
    const visible = cursor?.visible ?? false;
    if (visible !== this.cursorVisible) this.out += visible ? '\x1b[?25h' : '\x1b[?25l';
    this.cursorVisible = visible;
  }
}

const sameStyle = (a: Int32Array, i: number, b: Int32Array, j: number): boolean =>
  a[i + 1] === b[j + 1] && a[i + 2] === b[j + 2] && a[i + 3] === b[j + 3] && a[i + 4] === b[j + 4];

const NO_STYLE = new Int32Array(CELL_WORDS);

/** Only plain blanks count: not every terminal erases in the current background colour. */
function blankRun(cells: Int32Array, from: number, most: number): number {
  let count = 0;
  for (let at = from; count < most && cells[at] === SPACE && sameStyle(cells, at, NO_STYLE, 0); at += CELL_WORDS)
    count++;
  return count;
}
