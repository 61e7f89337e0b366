import { continuesPrevious, forEachCell, glyphText, type PackedRow } from '../../../../terminal/packed-row.ts';

/** A word with a dot or a slash in it, or any word before a line number, in the ways that tools write them. */
const MENTION = /([\p{L}\p{N}_./%@+~=[\]-]+)(?:(?::|#L|\(|", line |,? line )(\d{1,9}))?/gu;

/** Something on a pane's screen that may name a file. */
export interface Mention {
  word: string;
  line: number | undefined;
  /** Its cells, which may run over two rows. */
  cells: { x: number; y: number }[];
}

export function mentionsIn(rows: readonly PackedRow[]): Mention[] {
  let text = '';
  const cells: Mention['cells'] = [];
  for (const [y, row] of rows.entries()) {
    let x = 0;
    const add = (piece: string) => {
      text += piece;
      while (cells.length < text.length) cells.push({ x, y });
    };
    if (!continuesPrevious(row)) add('\n');
    forEachCell(row, (glyph, width) => {
      add(glyphText(glyph));
      x += width;
    });
  }
  return [...text.matchAll(MENTION)].flatMap(({ 0: whole, 1: raw = '', 2: line, index }) => {
    // Brackets are part of some names, but not those around one; nor is a sentence's full stop.
    const [, lead = '', word = ''] = /^(\[(?![^\]]*\].)|@|[\w-]+=|)(.*?)[.\]]*$/.exec(raw) ?? [];
    if (word.length > 1024 || !/\p{L}/u.test(word) || !(line || /[./]/.test(word))) return [];
    const end = index + (line ? whole.length : lead.length + word.length);
    return { word, line: line ? Number(line) : undefined, cells: cells.slice(index + lead.length, end) };
  });
}
