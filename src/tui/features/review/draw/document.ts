import type { Rect } from '../../../../layout/rect.ts';
import type { Comment } from '../../../../protocol/diff.ts';
import { counted } from '../../../../text/words.ts';
import { shorten } from '../../../core/compositor/text.ts';
import { lineWidth, type Span } from '../../../widgets/line.tsx';
import { styleOf } from '../../../widgets/theme.ts';
import { commentBox, type Row, type RowOf } from '../document/rows.ts';
import type { Section } from '../document/section.ts';
import type { Viewport } from '../document/viewport.ts';
import { type DrawContext, drawCodeRow, drawTinted, type RowState } from './code-row.ts';
import { fileCounts, fromRight, statusLetter } from './file-look.ts';

export function drawDocument(context: DrawContext, rect: Rect, viewport: Viewport, focused: boolean): void {
  const { cursor, selection, selectedFrom, layout } = viewport;
  const barStyle = styleOf(focused ? 'accent' : 'muted', { bold: true });
  for (const [y, place] of viewport.visible().entries()) {
    const section = viewport.sections[place.section] as Section;
    const here = place.section === cursor.section;
    const isCursor = here && place.row === cursor.row;
    const within = here && place.row >= selection[0] && place.row <= selection[1];
    const selected = within && selectedFrom !== undefined;
    const state = selected ? 'selected' : within && focused ? 'cursor' : undefined;
    const { rows, columns } = section.laidOut(layout);
    const own = rows[place.row] as Row;
    // The file's name stays at the top while its lines scroll under it.
    const row: Row = y === 0 && section.file && !isCursor && own.kind !== 'blank' ? { kind: 'header' } : own;
    const line = { ...rect, y: rect.y + y, rows: 1 };
    const body = { ...line, x: line.x + 1, cols: line.cols - 1 };
    if (row.kind === 'code') drawCodeRow(context, line, row, columns, state);
    else if (row.kind === 'header') drawHeader(context, body, section, state);
    else if (row.kind === 'gap') drawGap(context, body, row, columns.gutter, state);
    else if (row.kind === 'comment') {
      const box = commentBox(rect.cols, columns);
      const chosen = here && viewport.row?.kind === 'comment' && viewport.row.comment === row.comment;
      drawComment(context, { ...line, x: line.x + box.x, cols: Math.min(box.cols, line.cols - box.x) }, row, chosen);
    } else if (row.kind === 'note') {
      drawTinted(context, body, state, [{ text: `  ${row.text}`, tone: row.bad ? 'bad' : 'muted' }]);
    }
    if (isCursor || selected) context.canvas.text(line.x, line.y, 1, isCursor ? '▌' : '┃', barStyle);
  }
}

function drawHeader(context: DrawContext, rect: Rect, section: Section, state: RowState): void {
  const { file, path, viewed, folded, comments } = section;
  if (!file) return;
  const marks: Span[] = [{ text: folded ? '▸ ' : '▾ ', tone: 'muted' }, statusLetter(file), { text: ' ' }];
  const room = rect.cols - lineWidth(marks);
  const counts = fromRight([[...fileCounts(file), { text: ' ' }]], room - 8);
  const remarks = fromRight(
    [
      viewed === 'yes' && [{ text: '  ✓ viewed ', tone: 'good' }],
      viewed === 'changed since' && [{ text: '  changed since viewed ', tone: 'warning' }],
      comments.length > 0 && [{ text: `  ${counted(comments.length, 'comment')} `, tone: 'muted' }],
    ],
    room - lineWidth(counts) - Math.min(path.length, 28),
  );
  const right = [...remarks, ...counts];
  const shown = shorten(path, room - lineWidth(right), 'start');
  const name = shown.lastIndexOf('/') + 1;
  const left = [...marks, { text: shown.slice(0, name) }, { text: shown.slice(name), bold: true }];
  // Without tints, a rule sets the header apart from the lines.
  if (!context.palette.hasTints) left.push({ text: ` ${'─'.repeat(rect.cols)}`, tone: 'muted' });
  drawTinted(context, rect, state ? 'selected' : 'bar', left, right);
}

function drawGap(context: DrawContext, rect: Rect, row: RowOf<'gap'>, gutter: number, state: RowState): void {
  const count = row.last === undefined ? 'the rest of the file' : counted(row.last - row.first + 1, 'line');
  drawTinted(context, rect, state ?? 'gap', [
    { text: `${'⋯'.padStart(gutter - 3)}   ${count}`, tone: 'accent' },
    { text: `  ${row.heading.replaceAll('\t', ' ').trim()}`, tone: 'muted' },
  ]);
}

export function commentTitle({ line, endLine, side }: Pick<Comment, 'line' | 'endLine' | 'side'>): string {
  const lines = endLine > line ? `lines ${line}-${endLine}` : `line ${line}`;
  return line === 0 ? 'this file' : side === 'old' ? `removed ${lines}` : lines;
}

function drawComment(context: DrawContext, rect: Rect, row: RowOf<'comment'>, chosen: boolean): void {
  const { comment, part, text } = row;
  const { thread, sent } = comment;
  const tone = chosen ? 'accent' : thread ? 'busy' : sent ? 'muted' : 'warning';
  const edge = (text: string): Span => ({ text, tone });
  const rule = edge('─'.repeat(Math.max(0, rect.cols)));
  const draw = (left: Span[], right: string) => drawTinted(context, rect, undefined, left, [edge(right)]);
  if (part === 'text') return draw([edge('│'), { text: ` ${text}`, tone: sent && !thread ? 'muted' : 'plain' }], '│');
  if (part === 'bottom') return draw([edge('╰'), rule], '╯');
  const author: Span = { text: `${text} `, tone, bold: true };
  if (part === 'reply') return draw([edge('├─ '), author, rule], '┤');
  const fate = comment.state === 'unchanged' ? '' : `, ${comment.state} since`;
  const title: Span = { text: `${commentTitle(comment)}${fate} `, tone, bold: !sent };
  if (thread)
    return draw([edge('╭─ '), author, edge('on '), title, rule], thread.outdated ? ' outdated ─╮' : ' unresolved ─╮');
  draw([edge('╭─ '), title, rule], sent ? ' ✓ sent ─╮' : ' unsent ─╮');
}
