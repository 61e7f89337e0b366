// Takes the values of known credentials out of text, screen rows and raw output, before they are saved.
import {
  continuesPrevious,
  eachRow,
  forEachCell,
  type Glyph,
  glyphText,
  lastRows,
  type PackedRow,
  RowPacker,
  rowText,
  startsPrompt,
} from '../terminal/packed-row.ts';
import { isSearchable, type Search, searchableOf, secrets } from './secrets.ts';
import { LONGEST_KEY } from './token-shapes.ts';

export const HIDDEN = '[hidden]';
const STAR = '*';
const IN_TEXT: Search = { unfinished: false, shortest: 0 };
/** Short values are not masked in terminal output, where they would turn up by chance. */
const IN_TERMINAL: Search = { unfinished: true, shortest: 8 };
/** How much earlier output a stream remembers, to recognise a value that began there. */
const STREAM_MEMORY = 2048;
/** How many saved rows are remembered for the same reason, and how many after the first line of a private key. */
const ROWS_MEMORY = 16;
const KEY_ROWS = 300;
const KEY_MARK = '-----BEGIN';
/** Matches a style or a cursor movement, even one that is cut off at the end of the output so far. */
const ESCAPE_SEQUENCE = /\x1b(\[[0-?]*[ -/]*([@-~]|$)|\([0-~]?|$)/g;

/** The offsets of the characters that are part of a value, in order. */
function secretOffsets(text: string, search: Search): number[] {
  // A change of style is not a gap between words, and any other sequence may be.
  const plain = text.replace(ESCAPE_SEQUENCE, (sequence) =>
    (sequence.endsWith('m') ? '\0' : ' ').repeat(sequence.length),
  );
  const { searchable, offsets } = searchableOf(plain);
  const startsWord = (at: number) => /[^\0]/.test(plain.slice((offsets[at - 1] ?? -1) + 1, offsets[at]));
  const found = secrets.find({ bytes: searchable, startsWord }, search);
  return found ? offsets.filter((_, index) => found[index]) : [];
}

/** A value that runs over several lines is hidden on each, so the number of lines stays the same. */
export function maskText(text: string): string {
  let masked = '';
  let next = 0;
  for (const at of secretOffsets(text, IN_TEXT)) {
    const between = text.slice(next, at);
    if (next === 0 || !/^ ?$/.test(between)) masked += between + HIDDEN;
    next = at + 1;
  }
  return masked + text.slice(next);
}

/** Masks terminal output or keys piece by piece, without holding any back. Every character keeps its column. */
export class StreamMask {
  private earlier = '';

  mask(piece: string): string {
    const { length } = this.earlier;
    const text = this.earlier + piece;
    this.earlier = text.slice(-LONGEST_KEY);
    if (!this.earlier.includes(KEY_MARK)) this.earlier = text.slice(-STREAM_MEMORY);
    const offsets = secretOffsets(text, IN_TERMINAL).filter((at) => at >= length);
    if (offsets.length === 0) return piece;
    const characters = piece.split('');
    for (const at of offsets) characters[at - length] = STAR;
    return characters.join('');
  }
}

/** Visits the searchable characters of a cell, as `searchableOf` does for text. */
function forEachSearchable(glyph: Glyph, visit: (code: number) => void): void {
  if (typeof glyph === 'number' && glyph <= 0xffff) {
    if (isSearchable(glyph)) visit(glyph);
  } else for (const code of searchableOf(glyphText(glyph)).searchable) visit(code);
}

/** Looks for values in rows that take `bytes` in all. `starts` says where in `found` each row begins. */
function searchRows(rows: Iterable<PackedRow>, bytes: number) {
  const searchable = Buffer.allocUnsafe(bytes);
  const wordStarts = new Uint8Array(bytes + 1);
  const starts: number[] = [];
  const links = new Set<string>();
  let size = 0;
  const add = (code: number) => {
    searchable[size++] = code;
  };
  for (const row of rows) {
    starts.push(size);
    if (!continuesPrevious(row)) wordStarts[size] = 1;
    forEachCell(row, (glyph, _, { link }) => {
      const before = size;
      forEachSearchable(glyph, add);
      if (size === before) wordStarts[size] = 1;
      if (link) links.add(link);
    });
  }
  const found = secrets.find(
    { bytes: searchable.subarray(0, size), startsWord: (at) => wordStarts[at] === 1 },
    IN_TERMINAL,
  );
  return { found, starts, leakyLinks: new Set([...links].filter((link) => maskText(link) !== link)) };
}

/** Whether `maskRows` would change any of these joined rows. It keeps no object for each row, so it takes less memory. */
export function needsMask(joined: Buffer): boolean {
  const { found, leakyLinks } = searchRows(eachRow(joined), joined.length);
  return found !== undefined || leakyLinks.size > 0;
}

/**
 * The rows with a star in each cell of a value, and without the links that hold one. A row that needs no change is
 * returned as it is. The last row may end in the middle of a value.
 */
export function maskRows(rows: PackedRow[]): PackedRow[] {
  const bytes = rows.reduce((size, row) => size + row.length, 0);
  const { found, starts, leakyLinks } = searchRows(rows, bytes);
  let packer: RowPacker | undefined;
  return rows.map((row, index) => {
    const from = starts[index] ?? 0;
    let hasLeakyLink = false;
    if (leakyLinks.size > 0)
      forEachCell(row, (_, __, { link }) => {
        hasLeakyLink ||= leakyLinks.has(link);
      });
    if (!hasLeakyLink && !found?.subarray(from, starts[index + 1]).includes(1)) return row;
    packer ??= new RowPacker();
    const masked = packer;
    let at = from;
    masked.begin(continuesPrevious(row));
    if (startsPrompt(row)) masked.markPrompt();
    forEachCell(row, (glyph, width, { fg, bg, underline, link }) => {
      const isSecret = found?.[at] === 1;
      const before = at;
      forEachSearchable(glyph, () => at++);
      masked.style(fg, bg, underline, leakyLinks.has(link) ? '' : link);
      if (!isSecret || at === before) masked.cell(glyph, width);
      else for (let cell = 0; cell < width; cell++) masked.cell(STAR.charCodeAt(0), 1);
    });
    return Buffer.from(masked.peek());
  });
}

/** Of the rows that have been saved, those in which a secret may have begun that later rows go on with. */
export function rowsToRemember(earlier: PackedRow[], added: Buffer): PackedRow[] {
  const recent = [...earlier, ...lastRows(added, KEY_ROWS)].slice(-KEY_ROWS);
  const keyStart = recent.findLastIndex((row) => rowText(row).includes(KEY_MARK));
  return recent.slice(keyStart < 0 ? -ROWS_MEMORY : Math.min(keyStart, Math.max(0, recent.length - ROWS_MEMORY)));
}
