import type { Rect } from '../../../layout/rect.ts';
import { PLAIN } from '../../../protocol/style.ts';
import { styleOf, type Tone } from '../../chrome/theme.ts';
import type { Canvas } from '../../compositor/canvas.ts';
import { widthOf } from '../../compositor/text.ts';
import type { Line, Span } from '../document/line.ts';
import type { CodeRow, Columns, Piece } from '../document/rows.ts';
import { matchesIn } from '../document/search.ts';
import type { Syntax } from '../document/syntax.ts';
import { changedWords } from '../document/words.ts';
import { EMPHASIS, matchStyle, type Palette, type Tint } from './palette.ts';
import { Pen } from './pen.ts';

/** What the rows of one frame are drawn with. */
export interface Brush {
  canvas: Canvas;
  palette: Palette;
  syntax: Syntax;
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
  where: { path: string; columns: Columns; standing: Standing },
): void {
  const { canvas, palette } = brush;
  const { columns, standing, path } = where;
  for (const [side, piece] of row.pieces.entries()) {
    const x = rect.x + (columns.starts[side] ?? 0);
    if (side === 1) canvas.text(x - 1, rect.y, 1, '│', styleOf('muted'));
    const tint = piece ? tintOf(piece.line, standing) : 'absent';
    const pen = new Pen(canvas, palette, { ...rect, x, cols: columns.cols }, tint);
    if (!piece || piece.start < 0) continue;
    const { kind, oldLine, newLine } = piece.line;
    const own = row.pieces.length === 2 && side === 0 ? oldLine : (newLine ?? oldLine);
    const numbers = (columns.bothNumbers ? [oldLine, newLine] : [own])
      .map((number) => `${String(row.continues ? '' : (number ?? '')).padStart(columns.digits)} `)
      .join('');
    pen.write(
      { text: numbers, tone: standing ? 'plain' : 'muted', bold: !!standing },
      row.continues ? { text: '↪', tone: 'muted' } : { text: SIGNS[kind], tone: TONES[kind], bold: true },
    );
    const room = { ...rect, x: x + columns.gutter, cols: columns.cols - columns.gutter };
    drawText(brush, room, piece, path, tint);
  }
}

function drawText(
  { canvas, palette, syntax, query, shift }: Brush,
  rect: Rect,
  piece: Piece,
  path: string,
  tint: Tint | undefined,
): void {
  const { line } = piece;
  const start = Math.min(piece.start + shift, piece.end);
  // Enough for the row, however many marks its letters carry.
  const end = Math.min(piece.end, start + rect.cols * 8);
  const tokens = palette.hasTints ? syntax.tokens(line, path) : [];
  const changes = changedWords(line);
  const from = Math.max(0, start - query.length);
  const matches = matchesIn(line.text.slice(from, end + query.length), query).map((span) => ({
    start: span.start + from,
    end: span.end + from,
  }));
  const edges = [...tokens, ...changes, ...matches].flatMap((span) => [span.start, span.end]);
  const cuts = [...new Set([start, ...edges.filter((edge) => edge > start && edge < end), end])].sort((a, b) => a - b);
  const wordTint = line.kind === 'added' ? 'addedWord' : 'removedWord';

  let used = 0;
  for (const [index, at] of cuts.slice(0, -1).entries()) {
    const holds = (span: Span) => span.start <= at && at < span.end;
    const changed = changes.some(holds);
    const kind = tokens.find(holds)?.kind ?? '';
    // A comment's grey is too faint on the stronger tint.
    const ink = changed && kind === 'comment' ? 0 : palette.ink(kind);
    const style = palette.hasTints
      ? { ...PLAIN, fg: ink, bg: palette.tint(changed ? wordTint : tint) }
      : { ...PLAIN, fg: styleOf(TONES[line.kind]).fg | (changed ? EMPHASIS : 0) };
    const text = line.text.slice(at, cuts[index + 1]);
    const drawn = canvas.text(
      rect.x + used,
      rect.y,
      rect.cols - used,
      text,
      matches.some(holds) ? matchStyle() : style,
    );
    used += drawn;
    if (used >= rect.cols - 1 && widthOf(line.text.slice(start, end)) > rect.cols) {
      canvas.text(rect.x + rect.cols - 1, rect.y, 1, '›', palette.on(tint, styleOf('accent', { bold: true })));
      return;
    }
  }
}
