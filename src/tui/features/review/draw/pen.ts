import type { Rect } from '../../../../layout/rect.ts';
import type { Style } from '../../../../terminal/style.ts';
import { visibleText } from '../../../../terminal/visible-text.ts';
import type { Canvas, Handler } from '../../../core/compositor/canvas.ts';
import { graphemes, widthOf } from '../../../core/compositor/text.ts';
import { styleOf, type Tone } from '../../../widgets/theme.ts';
import type { Palette, Tint } from './palette.ts';

export interface Stroke {
  text: string;
  tone?: Tone;
  bold?: boolean;
  inverse?: boolean;
  press?: Handler;
}

export const widthOfStrokes = (strokes: Stroke[]): number =>
  strokes.reduce((sum, { text }) => sum + widthOf(visibleText(text)), 0);

/** Shortens text to `cols` cells, with an ellipsis for what is lost. */
export function shorten(raw: string, cols: number, lose: 'start' | 'end'): string {
  const text = visibleText(raw);
  if (widthOf(text) <= cols) return text;
  const clusters = lose === 'end' ? graphemes(text) : graphemes(text).reverse();
  let used = 1;
  const kept = clusters.filter((cluster) => {
    used += widthOf(cluster);
    return used <= cols;
  });
  return lose === 'end' ? `${kept.join('')}…` : `…${kept.reverse().join('')}`;
}

/** Writes on one row of one tint, from both ends towards the middle. */
export class Pen {
  private left: number;
  private right: number;
  private readonly y: number;

  constructor(
    private readonly canvas: Canvas,
    private readonly palette: Palette,
    rect: Rect,
    private readonly tint?: Tint | undefined,
  ) {
    [this.left, this.right, this.y] = [rect.x, rect.x + rect.cols, rect.y];
    if (tint) canvas.grid.fill({ ...rect, rows: 1 }, palette.on(tint));
  }

  get room(): number {
    return Math.max(0, this.right - this.left);
  }

  write(...strokes: Stroke[]): this {
    for (const stroke of strokes) this.left += this.draw(this.left, this.room, stroke);
    return this;
  }

  /** At the right end, if that leaves `spare` cells. */
  writeLast(strokes: Stroke[], spare = 0): this {
    const cols = widthOfStrokes(strokes);
    if (cols + spare > this.room) return this;
    this.right -= cols;
    let x = this.right;
    for (const stroke of strokes) x += this.draw(x, cols, stroke);
    return this;
  }

  /** Fills what is left with a character. */
  rule(character: string, tone: Tone = 'muted'): void {
    this.write({ text: character.repeat(this.room), tone });
  }

  private draw(x: number, cols: number, { text, tone = 'plain', bold, inverse, press }: Stroke): number {
    const own: Style = styleOf(tone, { bold, inverse });
    const used = this.canvas.text(x, this.y, cols, text, inverse ? own : this.palette.on(this.tint, own));
    if (press) this.canvas.button({ x, y: this.y, cols: used, rows: 1 }, press);
    return used;
  }
}
