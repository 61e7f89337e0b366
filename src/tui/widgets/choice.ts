import type { Rect } from '../../layout/rect.ts';
import type { Canvas } from '../core/compositor/canvas.ts';
import { widthOf } from '../core/compositor/text.ts';
import { styleOf } from './theme.ts';

const TYPING_PAUSE_MS = 1000;

/** One of a few words in a row, chosen with the arrows or by typing its start. */
export class Choice {
  private index: number;
  private typed = { text: '', at: 0 };

  constructor(
    private readonly options: string[],
    initial: string,
  ) {
    this.index = Math.max(0, options.indexOf(initial));
  }

  get value(): string {
    return this.options[this.index] ?? '';
  }

  /** Returns whether it had a use for the key. */
  key(name: string): boolean {
    const { options } = this;
    const step = name === 'Right' || name === 'Space' ? 1 : name === 'Left' ? -1 : 0;
    this.index = (this.index + step + options.length) % options.length;
    if (name.length > 1) return step !== 0;
    const text = (Date.now() - this.typed.at < TYPING_PAUSE_MS ? this.typed.text : '') + name.toLowerCase();
    const match = options.findIndex((option) => option.toLowerCase().startsWith(text));
    this.typed = { text, at: Date.now() };
    if (match >= 0) this.index = match;
    return true;
  }

  draw(canvas: Canvas, rect: Rect, focused: boolean): void {
    const labels = this.options.map((option, index) => (index === this.index ? `[${option}]` : ` ${option} `));
    let first = 0;
    while (first < this.index && widthOf(labels.slice(first, this.index + 1).join('')) > rect.cols) first++;
    let x = rect.x - 1;
    for (const [index, label] of labels.entries()) {
      if (index < first) continue;
      const chosen = index === this.index;
      const cols = canvas.text(
        x,
        rect.y,
        rect.x + rect.cols - x,
        label,
        styleOf(chosen ? 'accent' : 'plain', { bold: chosen, inverse: chosen && focused }),
      );
      canvas.button({ x, y: rect.y, cols, rows: 1 }, () => {
        this.index = index;
      });
      x += cols;
    }
  }
}
