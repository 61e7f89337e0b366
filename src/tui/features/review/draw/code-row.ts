import type { Rect } from '../../../../layout/rect.ts';
import { PLAIN } from '../../../../terminal/style.ts';
import type { Canvas } from '../../../core/compositor/canvas.ts';
import { widthOf } from '../../../core/compositor/text.ts';
import { lineWidth, type Span as ToneSpan } from '../../../widgets/line.tsx';
import { styleOf, type Tone } from '../../../widgets/theme.ts';
import type { Line, Span } from '../document/line.ts';
import type { CodeRow, Columns, Piece } from '../document/rows.ts';
import { matchesIn } from '../document/search.ts';
import { changedWords } from '../document/words.ts';
import { EMPHASIS, matchStyle, type Palette, type Tint } from './palette.ts';

/** What the rows of one frame are drawn with. */
export interface DrawContext {
  canvas: Canvas;
  palette: Palette;
  query: string;
  /** How far unwrapped lines are scrolled to the left. */
  shift: number;
}

export type RowState = 'cursor' | 'selected' | undefined;

const SIGNS = { context: ' ', added: '+', removed: '-' };
const TONES: Record<Line['kind'], Tone> = { context: 'plain', added: 'good', removed: 'bad' };

/** The sign of each side of a conflict is the key that takes it. */
const CONFLICT_LOOKS: Record<NonNullable<Line['conflict']>, { sign: string; tone: Tone; tint: Tint }> = {
  marker: { sign: ' ', tone: 'muted', tint: 'bar' },
  ours: { sign: '<', tone: 'good', tint: 'added' },
  base: { sign: '|', tone: 'muted', tint: 'absent' },
  theirs: { sign: '>', tone: 'accent', tint: 'theirs' },
};

const lookOf = ({ kind, conflict }: Line) =>
  conflict ? CONFLICT_LOOKS[conflict] : { sign: SIGNS[kind], tone: TONES[kind] };

/** Draws a row of the diff straight onto the canvas, over a tint. `right` stands at the right edge. */
export function drawTinted(
  { canvas, palette }: DrawContext,
  rect: Rect,
  tint: Tint | undefined,
  left: ToneSpan[],
  right: ToneSpan[] = [],
): void {
  const write = (spans: ToneSpan[], from: number, to: number) => {
    let x = from;
    for (const { text, tone = 'plain', bold } of spans)
      x += canvas.text(rect.x + x, rect.y, to - x, text, palette.on(tint, styleOf(tone, { bold })));
  };
  const leftCols = Math.max(0, rect.cols - lineWidth(right));
  if (tint) canvas.grid.fill(rect, palette.on(tint));
  write(left, 0, leftCols);
  write(right, leftCols, rect.cols);
}

function tintOf({ kind, conflict }: Line, state: RowState): Tint | undefined {
  if (conflict) return state ?? CONFLICT_LOOKS[conflict].tint;
  if (kind === 'context' || state === 'selected') return state;
  return state ? `${kind}Cursor` : kind;
}

export function drawCodeRow(context: DrawContext, rect: Rect, row: CodeRow, columns: Columns, state: RowState): void {
  const { canvas } = context;
  for (const [side, piece] of row.pieces.entries()) {
    const x = rect.x + (columns.starts[side] ?? 0);
    if (side === 1) canvas.text(x - 1, rect.y, 1, '│', styleOf('muted'));
    const tint = piece ? tintOf(piece.line, state) : 'absent';
    const half = { ...rect, x, cols: columns.cols };
    if (!piece || piece.start < 0) {
      drawTinted(context, half, tint, []);
      continue;
    }
    const { oldLine, newLine } = piece.line;
    const { sign, tone } = lookOf(piece.line);
    const own = row.pieces.length === 2 && side === 0 ? oldLine : (newLine ?? oldLine);
    const numbers = (columns.bothNumbers ? [oldLine, newLine] : [own])
      .map((number) => `${String(row.continues && number ? '↪' : (number ?? '')).padStart(columns.digits)} `)
      .join('');
    drawTinted(context, half, tint, [
      { text: numbers, tone: state ? 'plain' : 'muted', bold: !!state },
      { text: sign, tone, bold: !row.continues },
    ]);
    const room = { ...rect, x: x + columns.gutter, cols: columns.cols - columns.gutter };
    drawText(context, room, piece, tint);
  }
}

/** Walks along spans that are in order and do not overlap. */
class SpanWalker<Kind extends Span> {
  /** The offset up to which the last result of `at` holds. */
  until = 0;
  private index = 0;

  constructor(private readonly spans: Kind[]) {}

  at(offset: number): Kind | undefined {
    let span = this.spans[this.index];
    while (span && span.end <= offset) span = this.spans[++this.index];
    const within = span && span.start <= offset;
    this.until = (within ? span?.end : span?.start) ?? Number.MAX_SAFE_INTEGER;
    return within ? span : undefined;
  }
}

function drawText({ canvas, palette, query, shift }: DrawContext, rect: Rect, piece: Piece, tint?: Tint): void {
  const { line } = piece;
  const start = Math.min(piece.start + shift, piece.end);
  // This much text fills the row, even if its letters carry many combining marks.
  const end = Math.min(piece.end, start + rect.cols * 8);
  const from = Math.max(0, start - query.length);
  const tokens = new SpanWalker(line.tokens ?? []);
  const changes = new SpanWalker(changedWords(line));
  const matches = new SpanWalker(matchesIn(line.text.slice(from, end + query.length), query));
  const [ground, wordGround] = [palette.tint(tint), palette.tint(line.kind === 'added' ? 'addedWord' : 'removedWord')];
  const style = { ...PLAIN };

  let used = 0;
  for (let at = start; at < end; ) {
    const kind = tokens.at(at)?.kind ?? '';
    const changed = changes.at(at);
    const matched = matches.at(at - from);
    const next = Math.min(tokens.until, changes.until, matches.until + from, end);
    if (!palette.hasTints) style.fg = styleOf(lookOf(line).tone).fg | (changed ? EMPHASIS : 0);
    else if (line.conflict === 'marker') style.fg = palette.tokenColour('comment');
    // A comment's grey is too faint on the stronger tint.
    else style.fg = changed && kind === 'comment' ? 0 : palette.tokenColour(kind);
    style.bg = changed ? wordGround : ground;
    const text = line.text.slice(at, next);
    used += canvas.text(rect.x + used, rect.y, rect.cols - used, text, matched ? matchStyle() : style);
    if (used >= rect.cols - 1 && widthOf(line.text.slice(start, end)) > rect.cols) {
      canvas.text(rect.x + rect.cols - 1, rect.y, 1, '›', palette.on(tint, styleOf('accent', { bold: true })));
      return;
    }
    at = next;
  }
}
