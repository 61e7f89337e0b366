// vi's movements over frozen text.
import { startsPrompt } from '../../../terminal/packed-row.ts';
import type { Point } from '../../../terminal/wrapping.ts';
import type { FrozenText } from './frozen-text.ts';

type Kind = 'space' | 'word' | 'mark';
type Step = 1 | -1;

/** Walks cell by cell. A line's end counts as a space, but a soft wrap as nothing. */
class Walker {
  x: number;
  y: number;
  private columns: string[];

  constructor(
    private readonly text: FrozenText,
    { x, y }: Point,
    private readonly big: boolean,
  ) {
    this.columns = text.columns(y);
    this.x = Math.min(x, this.lastColumn(y));
    this.y = y;
  }

  get kind(): Kind {
    const cell = this.columns[this.x] === '' ? this.columns[this.x - 1] : this.columns[this.x];
    if (!cell?.trim()) return 'space';
    return this.big || /[\p{L}\p{N}_]/u.test(cell) ? 'word' : 'mark';
  }

  get point(): Point {
    return { x: this.x, y: this.y };
  }

  step(by: Step): boolean {
    if (this.x + by >= 0 && this.x + by <= this.lastColumn(this.y)) {
      this.x += by;
      return true;
    }
    if (!this.text.rows[this.y + by]) return false;
    this.y += by;
    this.columns = this.text.columns(this.y);
    this.x = by > 0 ? 0 : this.lastColumn(this.y);
    return true;
  }

  skip(kind: Kind, by: Step): void {
    while (this.kind === kind && this.step(by));
  }

  /** Walks to the last cell, in that direction, of the current run of like characters. */
  toEdge(by: Step): void {
    const { kind } = this;
    this.skip(kind, by);
    if (this.kind !== kind) this.step(by > 0 ? -1 : 1);
  }

  private lastColumn(y: number): number {
    return Math.max(0, this.columns.length - (this.text.wraps(y) ? 1 : 0));
  }
}

/** `big` takes any run of non-blanks as a word, as vi's capital letters do. */
export function nextWord(text: FrozenText, from: Point, big: boolean): Point {
  const walker = new Walker(text, from, big);
  if (walker.kind !== 'space') walker.skip(walker.kind, 1);
  walker.skip('space', 1);
  return walker.point;
}

/** The next end of a word going forwards, or start of one going backwards. */
export function nextWordEdge(text: FrozenText, from: Point, big: boolean, by: Step): Point {
  const walker = new Walker(text, from, big);
  walker.step(by);
  walker.skip('space', by);
  walker.toEdge(by);
  return walker.point;
}

/** The run of non-blanks around a point, so that a double click takes a whole path or URL. */
export function wordAround(text: FrozenText, point: Point): [Point, Point] {
  const edge = (by: Step) => {
    const walker = new Walker(text, point, true);
    if (walker.kind !== 'space') walker.toEdge(by);
    return walker.point;
  };
  return [edge(-1), edge(1)];
}

/** The whole line around a row, with its soft wraps. */
export function lineAround(text: FrozenText, y: number): [Point, Point] {
  let first = y;
  let last = y;
  while (first > 0 && text.wraps(first - 1)) first--;
  while (text.wraps(last)) last++;
  const end = text.columns(last).findLastIndex((cell) => cell !== ' ');
  return [
    { x: 0, y: first },
    { x: Math.max(0, end), y: last },
  ];
}

export function nextBlankLine(text: FrozenText, from: number, by: Step): Point {
  const blank = (y: number) => text.columns(y).join('').trim() === '';
  let y = from;
  while (text.rows[y + by] && blank(y)) y += by;
  while (text.rows[y + by] && !blank(y)) y += by;
  return { x: 0, y };
}

/** The nearest row above or below in which a shell's prompt begins. */
export function nextPrompt({ rows }: FrozenText, from: number, by: Step): number | undefined {
  for (let y = from + by, row = rows[y]; row; y += by, row = rows[y]) if (startsPrompt(row)) return y;
  return undefined;
}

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
