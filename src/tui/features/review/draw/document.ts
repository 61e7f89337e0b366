import type { Rect } from '../../../../layout/rect.ts';
import type { Comment } from '../../../../protocol/diff.ts';
import { counted } from '../../../core/chrome/states.ts';
import { styleOf } from '../../../widgets/theme.ts';
import { commentBox, type Row } from '../document/rows.ts';
import type { Section } from '../document/section.ts';
import type { Viewport } from '../document/viewport.ts';
import { type Brush, drawCodeRow, type Standing } from './code-row.ts';
import { fileCounts, statusLetter } from './file-look.ts';
import { Pen, type Stroke, shorten } from './pen.ts';

export function drawDocument(brush: Brush, rect: Rect, viewport: Viewport, focused: boolean): void {
  const { cursor, selection, selectedFrom, layout } = viewport;
  for (const [y, place] of viewport.visible().entries()) {
    const section = viewport.sections[place.section] as Section;
    const here = place.section === cursor.section;
    const isCursor = here && place.row === cursor.row;
    const within = here && place.row >= selection[0] && place.row <= selection[1];
    const selected = within && selectedFrom !== undefined;
    const standing = selected ? 'selected' : within && focused ? 'cursor' : undefined;
    const { rows, columns } = section.laidOut(layout);
    const own = rows[place.row] as Row;
    // The file's name stays at the top while its lines scroll under it.
    const row: Row = y === 0 && section.file && !isCursor && own.kind !== 'blank' ? { kind: 'header' } : own;
    const line = { ...rect, y: rect.y + y, rows: 1 };
    const body = { ...line, x: line.x + 1, cols: line.cols - 1 };
    if (row.kind === 'code') drawCodeRow(brush, line, row, { columns, standing });
    else if (row.kind === 'header') drawHeader(brush, body, section, standing);
    else if (row.kind === 'gap') drawGap(brush, body, row, columns.gutter, standing);
    else if (row.kind === 'comment') {
      const box = commentBox(rect.cols, columns);
      const chosen = here && viewport.row?.kind === 'comment' && viewport.row.comment === row.comment;
      drawComment(brush, { ...line, x: line.x + box.x, cols: Math.min(box.cols, line.cols - box.x) }, row, chosen);
    } else if (row.kind === 'note') {
      new Pen(brush.canvas, brush.palette, body, standing).write({
        text: `  ${row.text}`,
        tone: row.bad ? 'bad' : 'muted',
      });
    }
    if (isCursor || selected) {
      brush.canvas.text(line.x, line.y, 1, isCursor ? '▌' : '┃', styleOf(focused ? 'accent' : 'muted', { bold: true }));
    }
  }
}

function drawHeader({ canvas, palette }: Brush, rect: Rect, section: Section, standing: Standing): void {
  const { file, path, viewed, folded, comments } = section;
  if (!file) return;
  const pen = new Pen(canvas, palette, rect, standing ? 'selected' : 'bar');
  pen.write({ text: folded ? '▸ ' : '▾ ', tone: 'muted' }, statusLetter(file), { text: ' ' });
  const remarks: (Stroke | false)[] = [
    viewed === 'yes' && { text: '  ✓ viewed', tone: 'good' },
    viewed === 'changed since' && { text: '  changed since viewed', tone: 'warning' },
    comments.length > 0 && { text: `  ${counted(comments.length, 'comment')}`, tone: 'muted' },
  ];
  const spare = Math.min(path.length, 28);
  pen.writeLast([...fileCounts(file), { text: ' ' }], 8);
  for (const remark of remarks) if (remark) pen.writeLast([remark, { text: ' ' }], spare);
  const shown = shorten(path, pen.room, 'start');
  const name = shown.lastIndexOf('/') + 1;
  pen.write({ text: shown.slice(0, name) }, { text: shown.slice(name), bold: true });
  if (!palette.hasTints) pen.write({ text: ' ' }).rule('─');
}

function drawGap(
  { canvas, palette }: Brush,
  rect: Rect,
  row: Extract<Row, { kind: 'gap' }>,
  gutter: number,
  standing: Standing,
): void {
  const count = row.last === undefined ? 'the rest of the file' : counted(row.last - row.first + 1, 'line');
  new Pen(canvas, palette, rect, standing ?? 'gap').write(
    { text: `${'⋯'.padStart(gutter - 3)}   `, tone: 'accent' },
    { text: count, tone: 'accent' },
    { text: `  ${row.heading.replaceAll('\t', ' ').trim()}`, tone: 'muted' },
  );
}

export function commentTitle({ line, endLine, side }: Pick<Comment, 'line' | 'endLine' | 'side'>): string {
  const lines = endLine > line ? `lines ${line}-${endLine}` : `line ${line}`;
  return line === 0 ? 'this file' : side === 'old' ? `removed ${lines}` : lines;
}

function drawComment(
  { canvas, palette }: Brush,
  rect: Rect,
  row: Extract<Row, { kind: 'comment' }>,
  chosen: boolean,
): void {
  const { comment, part, text } = row;
  const tone = chosen ? 'accent' : comment.sent ? 'muted' : 'warning';
  const [left = '', right = ''] = { top: '╭╮', text: '││', bottom: '╰╯' }[part];
  const pen = new Pen(canvas, palette, rect).write({ text: left, tone }).writeLast([{ text: right, tone }]);
  if (part === 'text') return void pen.write({ text: ` ${text}`, tone: comment.sent ? 'muted' : 'plain' });
  if (part === 'top') {
    const fate = comment.state === 'unchanged' ? '' : `, ${comment.state} since`;
    pen.writeLast([
      { text: comment.sent ? ' ✓ sent ' : ' unsent ', tone },
      { text: '─', tone },
    ]);
    pen.write({ text: '─ ', tone }, { text: `${commentTitle(comment)}${fate} `, tone, bold: !comment.sent });
  }
  pen.rule('─', tone);
}
