import type { Rect, Size } from '../../../layout/rect.ts';
import { forEachCell, type Glyph, type PackedRow } from '../../../terminal/packed-row.ts';
import type { Cursor } from '../../../terminal/screen.ts';
import { PLAIN, type Style } from '../../../terminal/style.ts';

/** A cell is five words: glyph, fg, bg, underline, link. */
export const CELL_WORDS = 5;
export const SPACE = 0x20;
/** The glyph word of a wide character's second cell. */
export const TAIL = -1;
export const WIDE = 1 << 29;
const CLUSTER = 1 << 28;
const MAX_TEXTS = 20_000;
const WEB_LINK = /^https?:\/\//i;

/** What the terminal should show: the chrome and every visible pane, merged. Drawing outside it is ignored. */
export class Grid {
  readonly cols: number;
  readonly rows: number;
  readonly cells: Int32Array;
  /** Holds 1 for each row drawn on since the writer last looked. */
  readonly touched: Uint8Array;
  cursor: Cursor | undefined;
  /** Set for another machine's panes. A click on any other link would open a file or a program on this one. */
  webLinksOnly = false;
  /** Clusters and link targets, which do not fit in a word. */
  private readonly texts = [''];
  private readonly textIds = new Map([['', 0]]);

  constructor({ cols, rows }: Size) {
    this.cols = cols;
    this.rows = rows;
    this.cells = new Int32Array(cols * rows * CELL_WORDS);
    this.touched = new Uint8Array(rows);
    this.clear();
  }

  /** Whether the grid should be replaced, since its table of texts never shrinks. */
  get wornOut(): boolean {
    return this.texts.length > MAX_TEXTS;
  }

  clear(): void {
    this.cells.fill(0, 0, CELL_WORDS)[0] = SPACE;
    this.repeat(0, this.cells.length);
    this.touched.fill(1);
    this.cursor = undefined;
  }

  put(x: number, y: number, glyph: Glyph, width: number, style: Style): void {
    if (x < 0 || x >= this.cols || y < 0 || y >= this.rows) return;
    if (x + width > this.cols) return this.put(x, y, SPACE, 1, style);
    const { cells } = this;
    const at = (y * this.cols + x) * CELL_WORDS;
    const after = at + width * CELL_WORDS;
    // Half a wide character cannot be shown.
    if (cells[at] === TAIL) cells[at - CELL_WORDS] = SPACE;
    if (cells[after] === TAIL) cells[after] = SPACE;
    const word = typeof glyph === 'string' ? CLUSTER | this.idOf(glyph) : glyph;
    const link = style.link && (!this.webLinksOnly || WEB_LINK.test(style.link)) ? this.idOf(style.link) : 0;
    for (let cell = at; cell < after; cell += CELL_WORDS) {
      cells[cell] = cell > at ? TAIL : width === 2 ? word | WIDE : word;
      cells[cell + 1] = style.fg;
      cells[cell + 2] = style.bg;
      cells[cell + 3] = style.underline;
      cells[cell + 4] = link;
    }
    this.touched[y] = 1;
  }

  fill({ x, y, cols, rows }: Rect, style = PLAIN, glyph = SPACE): void {
    const [left, right] = [Math.max(0, x), Math.min(x + cols, this.cols) - 1];
    for (let row = Math.max(0, y); row < Math.min(y + rows, this.rows) && left <= right; row++) {
      this.put(right, row, glyph, 1, style);
      if (left === right) continue;
      this.put(left, row, glyph, 1, style);
      this.repeat((row * this.cols + left) * CELL_WORDS, (row * this.cols + right) * CELL_WORDS);
    }
  }

  /** Draws at most `cols` cells of a row, and returns how many. `adapt` sees each change of style. */
  row(row: PackedRow, x: number, y: number, cols: number, adapt?: (style: Style) => Style): number {
    let used = 0;
    let source: Style | undefined;
    let drawn = PLAIN;
    forEachCell(row, (glyph, width, style) => {
      if (used >= cols) return;
      if (style !== source) {
        source = style;
        drawn = adapt ? adapt(style) : style;
      }
      if (used + width <= cols) this.put(x + used, y, glyph, width, drawn);
      else this.put(x + used, y, SPACE, 1, drawn);
      used += width;
    });
    return Math.min(used, cols);
  }

  /** Changes the colours and attributes of cells that are drawn already. `change` is called once for each run. */
  restyle(x: number, y: number, cols: number, change: (style: Style) => Style): void {
    if (y < 0 || y >= this.rows) return;
    const { cells } = this;
    let before: Style | undefined;
    let after = PLAIN;
    for (let col = Math.max(0, x); col < Math.min(x + cols, this.cols); col++) {
      const at = (y * this.cols + col) * CELL_WORDS;
      if (!before || cells[at + 1] !== before.fg || cells[at + 2] !== before.bg) {
        before = this.styleAt(at);
        after = change(before);
      }
      cells[at + 1] = after.fg;
      cells[at + 2] = after.bg;
    }
    this.touched[y] = 1;
  }

  glyphAt(at: number): Glyph {
    const word = (this.cells[at] ?? SPACE) & ~WIDE;
    return word & CLUSTER ? (this.texts[word & ~CLUSTER] ?? ' ') : word;
  }

  styleAt(at: number): Style {
    const { cells } = this;
    const link = this.texts[cells[at + 4] ?? 0] ?? '';
    return { fg: cells[at + 1] ?? 0, bg: cells[at + 2] ?? 0, underline: cells[at + 3] ?? 0, link };
  }

  /** Copies the cell at `from` over those after it, doubling each time. */
  private repeat(from: number, to: number): void {
    for (let done = CELL_WORDS; from + done < to; done *= 2) {
      this.cells.copyWithin(from + done, from, from + Math.min(done, to - from - done));
    }
  }

  private idOf(text: string): number {
    let id = this.textIds.get(text);
    if (id === undefined) {
      id = this.texts.push(text) - 1;
      this.textIds.set(text, id);
    }
    return id;
  }
}
