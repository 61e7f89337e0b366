import { Box } from 'ink';
import type { Rect } from '../../../layout/rect.ts';
import { Label } from '../../widgets/label.tsx';
import { styleOf, type Tone } from '../../widgets/theme.ts';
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
  const { title, detail = '', status, footer, focused } = look;
  canvas.border(rect, styleOf(look.tone), look.border);
  let room = rect.cols - 4;
  if (status) {
    // In a narrow tile the mark alone, which is the first character, has to do.
    const fits = widthOf(status.text) + 3 + Math.min(widthOf(title) + 2, 12) <= room;
    const text = ` ${fits ? status.text : status.text[0]} `;
    const style = styleOf(status.tone, { bold: status.loud, inverse: status.loud });
    room -= canvas.text(rect.x + 2 + room - widthOf(text), rect.y, room, text, style) + 1;
  }
  const shownDetail = detail && widthOf(title) + widthOf(detail) + 4 <= room ? `${detail} ` : '';
  const tone = look.titleTone ?? 'plain';
  canvas.ink({ x: rect.x + 2, y: rect.y, cols: room, rows: 1 }, Title, { title, detail: shownDetail, tone, focused });
  if (footer) {
    const style = styleOf(footer.tone, { bold: true, inverse: true });
    canvas.text(rect.x + 2, rect.y + rect.rows - 1, rect.cols - 4, ` ${footer.text} `, style);
  }
}
