import type { Rect } from '../../../../layout/rect.ts';
import { PLAIN } from '../../../../terminal/style.ts';
import type { Canvas } from '../../../core/compositor/canvas.ts';
import { widthOf } from '../../../core/compositor/text.ts';
import { styleOf, type Tone } from '../../../widgets/theme.ts';
import type { Line, Span } from '../document/line.ts';
import type { CodeRow, Columns, Piece } from '../document/rows.ts';
import { matchesIn } from '../document/search.ts';
import { changedWords } from '../document/words.ts';
import { EMPHASIS, matchStyle, type Palette, type Tint } from './palette.ts';
import { Pen } from './pen.ts';

/** What the rows of one frame are drawn with. */
export interface Brush {
  canvas: Canvas;
  palette: Palette;
  query: string;
  /** How far unwrapped lines are scrolled to the left. */
  shift: number;
}

export type Standing = 'cursor' | 'selected' | undefined;

const SIGNS = { context: ' ', added: '+', removed: '-' };
const TONES: Record<Line['kind'], Tone> = { context: 'plain', added: 'good', removed: 'bad' };

function tintOf({ kind }: Line, standing: Standing): Tint | undefined {
  if (kind === 'context' || standing === 'selected') return standing;
  return standing ? `${kind}Cursor` : kind;
}

export function drawCodeRow(
  brush: Brush,
  rect: Rect,
  row: CodeRow,
  where: { columns: Columns; standing: Standing },
): void {
  const { canvas, palette } = brush;
  const { columns, standing } = where;
  for (const [side, piece] of row.pieces.entries()) {
    const x = rect.x + (columns.starts[side] ?? 0);
    if (side === 1) canvas.text(x - 1, rect.y, 1, '│', styleOf('muted'));
    const tint = piece ? tintOf(piece.line, standing) : 'absent';
    const pen = new Pen(canvas, palette, { ...rect, x, cols: columns.cols }, tint);
    if (!piece || piece.start < 0) continue;
    const { kind, oldLine, newLine } = piece.line;
    const own = row.pieces.length === 2 && side === 0 ? oldLine : (newLine ?? oldLine);
    const numbers = (columns.bothNumbers ? [oldLine, newLine] : [own])
      .map((number) => `${String(row.continues && number ? '↪' : (number ?? '')).padStart(columns.digits)} `)
      .join('');
    pen.write(
      { text: numbers, tone: standing ? 'plain' : 'muted', bold: !!standing },
      { text: SIGNS[kind], tone: TONES[kind], bold: !row.continues },
    );
    const room = { ...rect, x: x + columns.gutter, cols: columns.cols - columns.gutter };
    drawText(brush, room, piece, tint);
  }
}

/** Walks along spans that are in order and do not overlap. */
class Walk<Kind extends Span> {
  /** Where what `at` last returned stops being true. */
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

function drawText({ canvas, palette, query, shift }: Brush, rect: Rect, piece: Piece, tint: Tint | undefined): void {
  const { line } = piece;
  const start = Math.min(piece.start + shift, piece.end);
  // Enough for the row, however many marks its letters carry.
  const end = Math.min(piece.end, start + rect.cols * 8);
  const from = Math.max(0, start - query.length);
  const tokens = new Walk(line.tokens ?? []);
  const changes = new Walk(changedWords(line));
  const matches = new Walk(matchesIn(line.text.slice(from, end + query.length), query));
  const [ground, wordGround] = [palette.tint(tint), palette.tint(line.kind === 'added' ? 'addedWord' : 'removedWord')];
  const style = { ...PLAIN };

  let used = 0;
  for (let at = start; at < end; ) {
    const kind = tokens.at(at)?.kind ?? '';
    const changed = changes.at(at);
    const matched = matches.at(at - from);
    const next = Math.min(tokens.until, changes.until, matches.until + from, end);
    if (!palette.hasTints) style.fg = styleOf(TONES[line.kind]).fg | (changed ? EMPHASIS : 0);
    // A comment's grey is too faint on the stronger tint.
    else style.fg = changed && kind === 'comment' ? 0 : palette.ink(kind);
    style.bg = changed ? wordGround : ground;
    used += canvas.text(
      rect.x + used,
      rect.y,
      rect.cols - used,
      line.text.slice(at, next),
      matched ? matchStyle() : style,
    );
    if (used >= rect.cols - 1 && widthOf(line.text.slice(start, end)) > rect.cols) {
      canvas.text(rect.x + rect.cols - 1, rect.y, 1, '›', palette.on(tint, styleOf('accent', { bold: true })));
      return;
    }
    at = next;
  }
}
