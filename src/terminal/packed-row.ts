// One screen row as bytes: the form of history, of frames on the socket, and of copy mode's text.
// A flag byte comes first. After it a printable ASCII byte is one cell, and any other byte is one of the tags below.
import { PLAIN, type Style } from './style.ts';

export type PackedRow = Buffer;
/** A code point, or a cluster of several. */
export type Glyph = number | string;

const CONTINUES_PREVIOUS = 1;
const STARTS_PROMPT = 2;
const Tag = { colours: 1, underline: 2, link: 3, narrow: 4, wide: 5, narrowCluster: 6, wideCluster: 7 } as const;
const MAX_CLUSTER_UNITS = 32;
const MAX_LINK_UNITS = 4096;
const MAX_STEP_BYTES = 32 + 3 * MAX_LINK_UNITS;

/** Builds rows one at a time in a reused buffer. */
export class RowPacker {
  private bytes = Buffer.allocUnsafeSlow(4 * MAX_STEP_BYTES);
  private length = 0;
  private fg = 0;
  private bg = 0;
  private underline = 0;
  private link = '';

  begin(continuesPrevious: boolean): void {
    this.bytes[0] = continuesPrevious ? CONTINUES_PREVIOUS : 0;
    this.length = 1;
    this.fg = this.bg = this.underline = 0;
    this.link = '';
  }

  markPrompt(): void {
    this.bytes[0] = (this.bytes[0] ?? 0) | STARTS_PROMPT;
  }

  style(fg: number, bg: number, underline: number, link: string): void {
    this.makeRoom();
    if (fg !== this.fg || bg !== this.bg) {
      this.bytes[this.length] = Tag.colours;
      this.bytes.writeInt32LE(fg, this.length + 1);
      this.length = this.bytes.writeInt32LE(bg, this.length + 5);
      this.fg = fg;
      this.bg = bg;
    }
    if (underline !== this.underline) {
      this.bytes[this.length] = Tag.underline;
      this.length = this.bytes.writeInt32LE(underline, this.length + 1);
      this.underline = underline;
    }
    if (link !== this.link) {
      this.text(Tag.link, link.length > MAX_LINK_UNITS ? '' : link);
      this.link = link;
    }
  }

  cell(glyph: Glyph, width: number): void {
    this.makeRoom();
    if (typeof glyph === 'string') {
      this.text(width === 2 ? Tag.wideCluster : Tag.narrowCluster, glyph.slice(0, MAX_CLUSTER_UNITS));
    } else if (glyph < 0x7f) {
      this.bytes[this.length++] = glyph < 0x20 ? 0x20 : glyph;
    } else {
      this.bytes[this.length] = width === 2 ? Tag.wide : Tag.narrow;
      this.length = this.bytes.writeUIntLE(glyph, this.length + 1, 3);
    }
  }

  /**
   * Adds the run of printable ASCII that begins at `from`, for as long as its style is that of the cell before it, and
   * returns where the run ends. A cell is three words: its code point plus `narrow`, and two of style.
   */
  asciiRun(cells: Uint32Array, from: number, to: number, narrow: number): number {
    this.makeRoom();
    const { bytes } = this;
    const fg = cells[from - 2];
    const bg = cells[from - 1];
    let { length } = this;
    let at = from;
    for (const end = Math.min(to, from + 3 * MAX_STEP_BYTES); at < end; at += 3) {
      const code = (cells[at] ?? 0) - narrow;
      if (code < 0x20 || code >= 0x7f || cells[at + 1] !== fg || cells[at + 2] !== bg) break;
      bytes[length++] = code;
    }
    this.length = length;
    return at;
  }

  /** Whether the row being built equals `row`. Most rows are too short to be worth a call into Node, hence the loop. */
  holds(row: PackedRow): boolean {
    if (row.length !== this.length) return false;
    for (let at = 0; at < row.length; at++) if (row[at] !== this.bytes[at]) return false;
    return true;
  }

  /** The row, valid until the next `begin`. */
  peek(): PackedRow {
    return this.bytes.subarray(0, this.length);
  }

  private text(tag: number, text: string): void {
    const size = this.bytes.write(text, this.length + 3);
    this.bytes[this.length] = tag;
    this.length = this.bytes.writeUInt16LE(size, this.length + 1) + size;
  }

  private makeRoom(): void {
    if (this.length + MAX_STEP_BYTES > this.bytes.length)
      this.bytes = Buffer.concat([this.bytes], this.bytes.length * 2);
  }
}

/** Whether the row above ran over into this one. */
export const continuesPrevious = (row: PackedRow): boolean => ((row[0] ?? 0) & CONTINUES_PREVIOUS) !== 0;

/** Whether a shell said, with OSC 133, that its prompt begins in this row. */
export const startsPrompt = (row: PackedRow): boolean => ((row[0] ?? 0) & STARTS_PROMPT) !== 0;

/** Visits each cell from the left. `style` stays the same object for as long as it does not change. */
export function forEachCell(row: PackedRow, visit: (glyph: Glyph, width: number, style: Style) => void): void {
  let style = PLAIN;
  let at = 1;
  while (at < row.length) {
    const byte = row[at++] ?? 0;
    if (byte >= 0x20) {
      visit(byte, 1, style);
    } else if (byte === Tag.colours) {
      style = { fg: row.readInt32LE(at), bg: row.readInt32LE(at + 4), underline: style.underline, link: style.link };
      at += 8;
    } else if (byte === Tag.underline) {
      style = { ...style, underline: row.readInt32LE(at) };
      at += 4;
    } else if (byte === Tag.narrow || byte === Tag.wide) {
      visit(row.readUIntLE(at, 3), byte === Tag.wide ? 2 : 1, style);
      at += 3;
    } else {
      const end = at + 2 + row.readUInt16LE(at);
      const text = row.toString('utf8', at + 2, end);
      if (byte === Tag.link) style = { ...style, link: text };
      else visit(text, byte === Tag.wideCluster ? 2 : 1, style);
      at = end;
    }
  }
}

export const glyphText = (glyph: Glyph): string => (typeof glyph === 'string' ? glyph : String.fromCodePoint(glyph));

export function rowText(row: PackedRow): string {
  let text = '';
  forEachCell(row, (glyph) => {
    text += glyphText(glyph);
  });
  return text;
}

/** Rows end to end, each after its length. */
export function joinRows(rows: readonly PackedRow[]): Buffer {
  const bytes = Buffer.allocUnsafe(rows.reduce((size, row) => size + 4 + row.length, 0));
  let at = 0;
  for (const row of rows) at = appendRow(bytes, at, row);
  return bytes;
}

/** Writes one row of `joinRows` and returns the offset after it. */
export function appendRow(bytes: Buffer, at: number, row: PackedRow): number {
  bytes.set(row, bytes.writeUInt32LE(row.length, at));
  return at + 4 + row.length;
}

export function* eachRow(bytes: Buffer): Generator<PackedRow> {
  for (let at = 0; at < bytes.length; ) {
    const end = at + 4 + bytes.readUInt32LE(at);
    yield bytes.subarray(at + 4, end);
    at = end;
  }
}

export const splitRows = (bytes: Buffer): PackedRow[] => [...eachRow(bytes)];

/** As the end of `splitRows`, without making the rows before it. */
export function lastRows(bytes: Buffer, count: number): PackedRow[] {
  const starts: number[] = [];
  for (let at = 0; at < bytes.length; at += 4 + bytes.readUInt32LE(at)) starts.push(at);
  return splitRows(bytes.subarray(starts.at(-count) ?? 0));
}
