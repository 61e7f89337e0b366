import type { Rect } from '../../layout/rect.ts';
import type { Canvas } from '../core/compositor/canvas.ts';
import type { Hint } from '../core/widget.ts';
import { drawLine, type Line, lineWidth, SPACER, type Span } from './line.tsx';

const TYPING_PAUSE_MS = 1000;
const MORE: Span = { text: ' …', tone: 'muted' };

/** One of a few words in a row, chosen with the arrows or by typing its start. Space ticks any of `several`. */
export class Choice {
  private index: number;
  private readonly ticked = new Set<string>();
  private typed = { text: '', at: 0 };

  constructor(
    private readonly options: string[],
    initial: string,
    private readonly extras: {
      ownKey?: string;
      several?: string[];
      /** A few words to show after an option, which may change. */
      note?(index: number): string;
      onChange?(before: string): void;
    } = {},
  ) {
    this.index = Math.max(0, options.indexOf(initial));
  }

  get value(): string {
    return this.options[this.index] ?? '';
  }

  /** The words that are ticked, or else the one at the cursor. */
  get values(): string[] {
    return this.ticked.size > 0 ? this.options.filter((option) => this.ticked.has(option)) : [this.value];
  }

  /** In a form, this key turns it from anywhere, and it is drawn as radio buttons. */
  get ownKey(): string | undefined {
    return this.extras.ownKey;
  }

  /** Chooses those of `values` that it has. */
  adopt(values: string[]): void {
    const known = values.filter((value) => this.options.includes(value));
    this.index = Math.max(0, this.options.indexOf(known[0] ?? ''));
    if (known.length > 1) for (const value of known) this.ticked.add(value);
  }

  turn(by: number): void {
    this.select((this.index + by + this.options.length) % this.options.length);
  }

  hints(): Hint[] {
    const choose: Hint = ['← →', 'choose'];
    return (this.extras.several?.length ?? 0) > 1 ? [choose, ['Space', 'tick several']] : [choose];
  }

  /** Returns whether it had a use for the key. */
  key(name: string): boolean {
    const { options, ticked, value } = this;
    const { several } = this.extras;
    if (name === 'Space' && several) {
      if (!several.includes(value)) ticked.clear();
      else if (!ticked.delete(value)) ticked.add(value);
      return true;
    }
    const step = name === 'Right' || name === 'Space' ? 1 : name === 'Left' ? -1 : 0;
    this.turn(step);
    if (name.length > 1) return step !== 0;
    const text = (Date.now() - this.typed.at < TYPING_PAUSE_MS ? this.typed.text : '') + name.toLowerCase();
    const match = options.findIndex((option) => option.toLowerCase().startsWith(text));
    this.typed = { text, at: Date.now() };
    if (match >= 0) this.select(match);
    return true;
  }

  draw(canvas: Canvas, rect: Rect, focused: boolean): void {
    const { ownKey, ticked, values } = this;
    const spans = this.options.map((option, index) => {
      const chosen = index === this.index;
      const counts = values.includes(option);
      const note = this.extras.note?.(index);
      const word = `${ticked.has(option) ? '✓' : ''}${option}${note ? ` (${note})` : ''}`;
      const bracketed = chosen && (focused || ticked.size === 0);
      const text = ownKey ? `${chosen ? '●' : '○'} ${option}   ` : bracketed ? `[${word}]` : ` ${word} `;
      const look = { tone: counts ? 'accent' : 'plain', bold: counts && !ownKey, inverse: chosen && focused } as const;
      return { text, ...look, press: () => this.select(index) };
    });
    let [first, end] = [0, spans.length];
    const shown = (): Line => [first > 0 && MORE, ...spans.slice(first, end), end < spans.length && MORE];
    // Whole words go, from the end until the chosen one is the last, and then from the start.
    while (end - first > 1 && lineWidth(shown()) > rect.cols + Number(!ownKey)) {
      if (end > this.index + 1) end--;
      else first++;
    }
    const line: Line = [...shown(), SPACER, ownKey && { text: ownKey, tone: 'muted' }];
    // The bracket hangs in the margin, so that the words line up with the other fields.
    drawLine(canvas, ownKey ? rect : { ...rect, x: rect.x - 1, cols: rect.cols + 1 }, line);
  }

  private select(index: number): void {
    const before = this.value;
    this.index = index;
    if (this.value !== before) this.extras.onChange?.(before);
  }
}
