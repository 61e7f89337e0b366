import { Box } from 'ink';
import type { Rect } from '../../../layout/rect.ts';
import { Label } from '../../widgets/label.tsx';
import { drawLine, type Span } from '../../widgets/line.tsx';
import { styleOf, type Tone } from '../../widgets/theme.ts';
import { drawBorder } from '../compositor/border.ts';
import type { Canvas } from '../compositor/canvas.ts';
import { widthOf } from '../compositor/text.ts';
import type { FrameLook } from './frame-look.ts';

function Title({ title, detail, tone, focused }: { title: string; detail: string; tone: Tone; focused: boolean }) {
  return (
    <Box>
      <Label text={` ${title} `} tone={tone} bold inverse={focused} yields="truncate-end" />
      {detail !== '' && <Label text={`${focused ? ' ' : ''}${detail}`} tone="muted" />}
    </Box>
  );
}

export function drawFrame(canvas: Canvas, rect: Rect, look: FrameLook): void {
  const { title, detail = '', status, footer, warning, focused } = look;
  drawBorder(canvas.grid, rect, styleOf(look.tone), look.border);
  let room = rect.cols - 4;
  const write = (x: number, y: number, span: Span) =>
    drawLine(canvas, { x: rect.x + 2 + x, y, cols: Math.min(widthOf(span.text), rect.cols - 4 - x), rows: 1 }, [span]);
  if (status) {
    // In a narrow tile the mark alone, which is the first character, has to do.
    const fits = widthOf(status.text) + 3 + Math.min(widthOf(title) + 2, 12) <= room;
    const text = ` ${fits ? status.text : status.text[0]} `;
    room -= widthOf(text) + 1;
    write(Math.max(0, room + 1), rect.y, { text, tone: status.tone, bold: status.loud, inverse: status.loud });
  }
  const shownDetail = detail && widthOf(title) + widthOf(detail) + 4 <= room ? `${detail} ` : '';
  const tone = look.titleTone ?? 'plain';
  canvas.ink({ x: rect.x + 2, y: rect.y, cols: room, rows: 1 }, Title, { title, detail: shownDetail, tone, focused });
  if (footer) write(0, rect.y + rect.rows - 1, { ...footer, text: ` ${footer.text} `, bold: true, inverse: true });
  if (!warning) return;
  const withHint = ` ${warning.text}: ${warning.hint} `;
  const spare = rect.cols - 4 - (footer ? widthOf(footer.text) + 3 : 0);
  const text = warning.hint && widthOf(withHint) <= spare ? withHint : ` ${warning.text} `;
  const x = Math.max(0, rect.cols - 4 - widthOf(text));
  write(x, rect.y + rect.rows - 1, { text, tone: 'bad', bold: true, inverse: true });
}

/** Draws an empty box above the grid, for a dialog, a popup or a menu. */
export function drawBox(canvas: Canvas, rect: Rect, look: Pick<FrameLook, 'title'> & Partial<FrameLook>): void {
  const { tone = 'accent' } = look;
  canvas.grid.fill(rect);
  drawFrame(canvas, rect, { titleTone: tone, tone, border: 'light', focused: true, ...look });
}
