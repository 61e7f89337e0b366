import type { Rect } from '../../../../layout/rect.ts';
import { widthOf } from '../../../core/compositor/text.ts';
import { styleOf, type Tone } from '../../../widgets/theme.ts';
import { paragraphs } from '../document/rows.ts';
import type { Brush } from './code-row.ts';

/** In the middle of where the lines would be. */
export function drawMessage({ canvas }: Brush, rect: Rect, text: string, tone: Tone): void {
  const lines = paragraphs(text, Math.min(rect.cols - 2, 72)).slice(0, Math.max(0, rect.rows));
  const indent = Math.max(0, (rect.cols - Math.max(0, ...lines.map(widthOf))) >> 1);
  const top = rect.y + Math.floor((rect.rows - lines.length) * 0.4);
  for (const [index, line] of lines.entries())
    canvas.text(rect.x + indent, top + index, rect.cols - indent, line, styleOf(tone));
}
