// The rows of the screen that a file turns into. Each is one cell high.
import type { Comment, Hunk } from '../../../../protocol/diff.ts';
import { visibleText } from '../../../../terminal/visible-text.ts';
import { type Line, runsOf, type Span, wrap } from './line.ts';

/** What one row shows of a line. */
export interface Piece extends Span {
  line: Line;
}

export interface CodeRow {
  kind: 'code';
  /** A unified row has one piece. A side-by-side row has the old and the new, and either may be absent. */
  pieces: (Piece | undefined)[];
  /** The line that the row stands for, which is the new one where there are two. */
  line: Line;
  /** Whether this row continues a wrapped line. */
  continues: boolean;
  hunk: Hunk | undefined;
}

export type Row =
  | CodeRow
  | { kind: 'header' | 'blank' | 'loading' }
  | { kind: 'note'; text: string; bad?: boolean }
  /** Unchanged lines that are not shown. At the end of a file their number is not known at first. */
  | { kind: 'gap'; first: number; last: number | undefined; heading: string }
  | { kind: 'comment'; comment: Comment; part: CommentPart; text: string };

/** A `reply` row names the author of a thread's next post. */
type CommentPart = 'top' | 'text' | 'reply' | 'bottom';

export type RowOf<Kind> = Extract<Row, { kind: Kind }>;

export interface Layout {
  cols: number;
  sideBySide: boolean;
  wraps: boolean;
}

/** Where the parts of a code row go. Column 0 is the cursor's. */
export interface Columns {
  /** Where each side begins, and how wide it is with its gutter. */
  starts: number[];
  cols: number;
  digits: number;
  /** Whether there is room for the old line number beside the new. */
  bothNumbers: boolean;
  /** The width of the line numbers, the sign and their spaces. */
  gutter: number;
}

const LEAST_COLS_FOR_BOTH_NUMBERS = 90;
const WIDEST_COMMENT = 96;

export function columnsFor({ cols, sideBySide }: Layout, lastLine: number, isDiff: boolean): Columns {
  const digits = Math.max(3, String(lastLine).length);
  const bothNumbers = isDiff && !sideBySide && cols >= LEAST_COLS_FOR_BOTH_NUMBERS;
  const gutter = (digits + 1) * (bothNumbers ? 2 : 1) + (isDiff ? 2 : 1);
  const half = Math.floor((cols - 2) / 2);
  const sides = sideBySide ? { starts: [1, half + 2], cols: half } : { starts: [1], cols: cols - 1 };
  return { ...sides, digits, bothNumbers, gutter };
}

/** Puts each line in a row alone, or side by side with its partner. */
export function arrange(lines: Line[], sideBySide: boolean): (Line | undefined)[][] {
  if (!sideBySide) return lines.map((line) => [line]);
  return runsOf(lines).flatMap(({ context, removed, added }) => [
    ...context.map((line) => [line, line]),
    ...Array.from({ length: Math.max(removed.length, added.length) }, (_, index) => [removed[index], added[index]]),
  ]);
}

export function codeRows(sides: (Line | undefined)[], hunk: Hunk | undefined, cols: number | undefined): CodeRow[] {
  const line = (sides[1] ?? sides[0]) as Line;
  const spans = sides.map((side) => {
    if (!side) return [];
    return cols === undefined ? [{ start: 0, end: side.text.length }] : wrap(side.text, Math.max(cols, 4));
  });
  const rows: CodeRow[] = [];
  for (let part = 0; spans.some(({ length }) => part < length); part++) {
    const pieces = sides.map(
      (side, index) => side && { line: side, ...(spans[index]?.[part] ?? { start: -1, end: -1 }) },
    );
    rows.push({ kind: 'code', pieces, line, continues: part > 0, hunk });
  }
  return rows;
}

/** Where a comment's box goes within the row. */
export function commentBox(cols: number, { gutter }: Columns): { x: number; cols: number } {
  const x = cols > 50 ? gutter - 1 : 1;
  return { x, cols: Math.max(8, Math.min(cols - x - 1, WIDEST_COMMENT)) };
}

export const paragraphs = (text: string, cols: number): string[] =>
  text
    .split('\n')
    .map((line) => visibleText(line.replaceAll('\t', '  ')))
    .flatMap((line) => wrap(line, Math.max(cols, 4)).map(({ start, end }) => line.slice(start, end)));

export function commentRows(comment: Comment, cols: number): Row[] {
  const row = (part: CommentPart, text = ''): Row => ({ kind: 'comment', comment, part, text });
  const body = (text: string) => paragraphs(text, cols - 4).map((line) => row('text', line));
  const { thread } = comment;
  if (!thread) return [row('top'), ...body(comment.text), row('bottom')];
  const posts = thread.posts.flatMap(({ author, trusted, text }, index) => [
    row(index === 0 ? 'top' : 'reply', visibleText(trusted ? author : `${author} (no known write access)`)),
    ...body(text),
  ]);
  return [...posts, ...(thread.more > 0 ? [row('reply', `${thread.more} more on GitHub`)] : []), row('bottom')];
}
