import type { DiffLine } from '../../../../protocol/diff.ts';
import { visibleText } from '../../../../terminal/visible-text.ts';
import { graphemes, widthOf } from '../../../core/compositor/text.ts';

const TAB_COLS = 4;
const PRINTABLE = /^[ -~]*$/;
/** These characters take no cell, so they could hide text or a difference from the reader. */
const INVISIBLE = /[\u00ad\u200b\u2060-\u2064\ufeff\u{e0000}-\u{e007f}]/gu;
/** Lines are coloured a block at a time. Larger blocks would cut fewer long strings in two, and hold up a key. */
const BLOCK_LINES = { least: 40, usual: 80, most: 140 };

/** A part of a line's text, from one offset up to another. */
export interface Span {
  start: number;
  end: number;
}

export interface Token extends Span {
  /** The highlighter's word for it, such as `keyword`. */
  kind: string;
}

/** A line of a diff or of a file. Its `text` is safe to draw; colours are worked out when it is first seen. */
export interface Line extends DiffLine {
  /** The text exactly as it is in the file. */
  raw: string;
  /** The line on the other side that it replaces, or is replaced by. */
  partner?: Line;
  block?: Line[];
  tokens?: Token[];
  changes?: Span[];
}

function displayText(raw: string): string {
  if (PRINTABLE.test(raw)) return raw;
  return raw
    .replace(INVISIBLE, (one) => `<U+${one.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}>`)
    .split('\t')
    .map(visibleText)
    .reduce((shown, part) => shown + ' '.repeat(TAB_COLS - (shown.length % TAB_COLS)) + part);
}

/** With `hideReturns`, the carriage return of a CRLF line end is left out. */
export function linesFrom(source: DiffLine[], hideReturns: boolean): Line[] {
  const shown = (text: string) => displayText(hideReturns ? text.replace(/\r$/, '') : text);
  const lines = source.map((line): Line => ({ ...line, raw: line.text, text: shown(line.text) }));
  for (const { removed, added } of runsOf(lines)) {
    for (const [index, before] of removed.slice(0, added.length).entries()) {
      const after = added[index] as Line;
      before.partner = after;
      after.partner = before;
    }
  }
  for (const absent of ['added', 'removed']) {
    let block: Line[] = [];
    for (const line of lines.filter(({ kind }) => kind !== absent)) {
      if (endsBefore(block, line)) block = [];
      block.push(line);
      line.block = block;
    }
  }
  return lines;
}

/** A block is best ended before a top-level statement, and next best after any blank line. */
function endsBefore(block: Line[], next: Line): boolean {
  const { length } = block;
  if (length >= BLOCK_LINES.most) return true;
  return block.at(-1)?.text === '' && length >= (/^\S/.test(next.text) ? BLOCK_LINES.least : BLOCK_LINES.usual);
}

/** The lines of a whole file. */
export function linesOfText(text: string): Line[] {
  const raw = text === '' ? [] : text.replace(/\n$/, '').split('\n');
  const lines = raw.map((one, index): DiffLine => ({ kind: 'context', text: one, oldLine: null, newLine: index + 1 }));
  return linesFrom(lines, true);
}

interface Run {
  context: Line[];
  removed: Line[];
  added: Line[];
}

/** Groups the lines into changes, each with the unchanged lines before it. */
export function runsOf(lines: Line[]): Run[] {
  const runs: Run[] = [];
  for (const line of lines) {
    let run = runs.at(-1);
    const over =
      run && (run.added.length > 0 ? line.kind !== 'added' : run.removed.length > 0 && line.kind === 'context');
    if (!run || over) {
      run = { context: [], removed: [], added: [] };
      runs.push(run);
    }
    run[line.kind].push(line);
  }
  return runs;
}

/** Cuts text into rows of at most `cols` cells, after a space where there is one near the end. */
export function wrap(text: string, cols: number): Span[] {
  if (text.length * 2 <= cols) return [{ start: 0, end: text.length }];
  const spans: Span[] = [];
  for (let start = 0; start < text.length; ) {
    const plain = PRINTABLE.test(text.slice(start, start + cols + 1));
    let end = start + (plain ? cols : lengthThatFits(text.slice(start, start + cols * 3), cols));
    if (end < text.length) {
      const space = text.slice(start, end).lastIndexOf(' ') + 1;
      if (space > (end - start) * 0.6) end = start + space;
    }
    spans.push({ start, end: Math.min(end, text.length) });
    start = end;
  }
  return spans;
}

function lengthThatFits(text: string, cols: number): number {
  let [length, used] = [0, 0];
  for (const cluster of graphemes(text)) {
    used += widthOf(cluster);
    if (used > cols && length > 0) break;
    length += cluster.length;
  }
  return length;
}
