import { clamp, type Rect } from '../../layout/rect.ts';
import type { MouseEvent } from '../../terminal/input.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import type { Canvas } from '../core/compositor/canvas.ts';
import { graphemes, widthOf } from '../core/compositor/text.ts';
import { styleOf, type Tone } from './theme.ts';

const LINES: Record<string, number> = { j: 1, Down: 1, k: -1, Up: -1, G: 1e9, End: 1e9, g: -1e9, Home: -1e9 };
const PAGES: Record<string, number> = { Space: 1, PageDown: 1, 'C-d': 0.5, PageUp: -1, 'C-u': -0.5 };

/** How many rows a key moves by, with the keys of a pager. */
export const keyStep = (key: string, page: number): number => LINES[key] ?? Math.round((PAGES[key] ?? 0) * page);

export const wheelStep = ({ button }: MouseEvent): number =>
  button === 'wheelUp' ? -3 : button === 'wheelDown' ? 3 : 0;

export interface TextLine {
  text: string;
  tone?: Tone;
  bold?: boolean;
  /** Before each of its rows. */
  margin?: string;
}

/** Breaks at the edge and not at spaces, so that nothing of a command is dropped or cut off. */
export function wrapLines(lines: TextLine[], cols: number): TextLine[] {
  return lines.flatMap(({ text, margin = '', ...look }) => {
    const rows = [];
    let row = margin;
    let used = margin.length;
    for (const cluster of graphemes(visibleText(text.replaceAll('\t', '    ')))) {
      const width = widthOf(cluster);
      if (used + width > cols && row !== margin) {
        rows.push(row);
        [row, used] = [margin, margin.length];
      }
      row += cluster;
      used += width;
    }
    return [...rows, row].map((one) => ({ ...look, text: one }));
  });
}

/** A window on wrapped lines. */
export class ScrollingText {
  atEnd = true;
  scrolls = false;
  private top = 0;
  private page = 1;

  draw(canvas: Canvas, box: Rect, rows: TextLine[]): void {
    const last = Math.max(0, rows.length - box.rows);
    this.page = box.rows;
    this.top = clamp(this.top, 0, last);
    this.atEnd = this.top === last;
    this.scrolls = last > 0;
    for (const [index, { text, tone = 'plain', bold }] of rows.slice(this.top, this.top + box.rows).entries())
      canvas.text(box.x, box.y + index, box.cols, text, styleOf(tone, { bold }));
  }

  key(name: string): void {
    this.top += keyStep(name, this.page);
  }

  mouse(event: MouseEvent): void {
    this.top += wheelStep(event);
  }
}
