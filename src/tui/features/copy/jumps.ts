import type { FrozenText, Point } from './frozen-text.ts';

/** vi's `f`, `F`, `t` and `T`, which take the next key as their character. */
export class Jumps {
  private begun: string | undefined;
  private last: { step: number; short: boolean; character: string } | undefined;

  get awaitsCharacter(): boolean {
    return this.begun !== undefined;
  }

  begin(key: string): void {
    this.begun = key;
  }

  /** A key that is no character, such as Escape, matches no cell and so goes nowhere. */
  finish(key: string, text: FrozenText, from: Point): Point {
    const { begun = '' } = this;
    this.begun = undefined;
    this.last = { step: /[ft]/.test(begun) ? 1 : -1, short: /t/i.test(begun), character: key === 'Space' ? ' ' : key };
    return this.again(1, text, from);
  }

  again(direction: 1 | -1, text: FrozenText, from: Point): Point {
    if (!this.last) return from;
    const step = this.last.step * direction;
    const short = this.last.short ? step : 0;
    const columns = text.columns(from.y);
    for (let x = from.x + step + short; x >= 0 && (step < 0 || x < columns.length); x += step)
      if (columns[x] === this.last.character) return { x: x - short, y: from.y };
    return from;
  }
}
