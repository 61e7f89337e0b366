import type { Rect, Size } from '../../layout/rect.ts';
import { ALT, CTRL, type KeyEvent, SUPER } from '../../terminal/input.ts';
import { isCharacter } from '../../terminal/key-names.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import type { Canvas } from '../core/compositor/canvas.ts';
import { graphemes, widthOf } from '../core/compositor/text.ts';
import type { Hint } from '../core/widget.ts';
import { drawLine } from './line.tsx';
import type { Block, Control } from './stack.ts';

const NEWLINE_KEYS = ['S-Enter', 'M-Enter', 'C-Enter', 'C-j'];
/** Each of readline's movements, and the ordinary key that does the same. */
const MOVES_AS: Record<string, string> = {
  ...{ 'C-b': 'Left', 'M-b': 'C-Left', 'C-a': 'Home' },
  ...{ 'C-f': 'Right', 'M-f': 'C-Right', 'C-e': 'End' },
};
/** Each key that erases, and the movement whose text it takes. */
const ERASES_AS: Record<string, string> = {
  ...{ Backspace: 'Left', 'S-Backspace': 'Left', 'C-h': 'Left', Delete: 'Right', 'C-d': 'Right' },
  ...{ 'C-w': 'C-Left', 'M-Backspace': 'C-Left', 'C-Backspace': 'C-Left', 'M-d': 'C-Right' },
  ...{ 'C-u': 'Home', 'C-k': 'End' },
};
/** Enough text to hold any one cluster. */
const NEARBY = 64;

/** Where the character at an offset in the text is drawn. */
interface Place {
  x: number;
  y: number;
  offset: number;
}

/** Editable text with readline's keys. It looks only at the text near the cursor, so a huge paste stays quick. */
export class TextField implements Control {
  /** Muted text that is offered after the value. */
  suggestion = '';
  private cursor: number;
  /** As it was last drawn. */
  private size: Size = { cols: 80, rows: 1 };

  constructor(
    public value = '',
    private readonly multiline = false,
  ) {
    this.cursor = value.length;
  }

  set(value: string): void {
    this.value = value;
    this.cursor = value.length;
  }

  /** Puts the cursor at the start, so that a long text is read from there. */
  fromTop(): this {
    this.cursor = 0;
    return this;
  }

  insert(text: string): void {
    const lines = text.replace(/\r\n?/g, '\n');
    this.replace(this.cursor, this.cursor, this.multiline ? lines : lines.replace(/\n+$/, '').replaceAll('\n', ' '));
  }

  /** Returns whether it had a use for the key. */
  key(name: string, { key, mods }: KeyEvent): boolean {
    const to = this.destination(ERASES_AS[name] ?? MOVES_AS[name] ?? name);
    if (to !== undefined && name in ERASES_AS) this.replace(Math.min(to, this.cursor), Math.max(to, this.cursor), '');
    else if (to !== undefined) this.cursor = to;
    else if (this.multiline && NEWLINE_KEYS.includes(name)) this.insert('\n');
    else if (isCharacter(key) && !(mods & (CTRL | ALT | SUPER))) this.insert(key);
    else return false;
    return true;
  }

  hints(): Hint[] {
    return this.multiline ? [['M-Enter', 'new line']] : [];
  }

  /** The field as a part of a dialog's body. */
  block(rows = 1, placeholder = ''): Block {
    return {
      height: () => rows,
      leastRows: rows,
      draw: (canvas, rect, focused) => this.draw(canvas, rect, focused, placeholder),
    };
  }

  draw(canvas: Canvas, rect: Rect, focused: boolean, placeholder = ''): void {
    if (rect.cols < 2 || rect.rows < 1) return;
    this.size = rect;
    const { rows, cursor } = this.wrap(rect);
    const top = Math.max(0, cursor.y - rect.rows + 1);
    const offer = this.value ? this.suggestion : placeholder;
    for (const [index, text] of rows.slice(top, top + rect.rows).entries()) {
      // The last row ends in a space, which is there for the cursor.
      const last = top + index === rows.length - 1;
      drawLine(canvas, { ...rect, y: rect.y + index }, [
        { text: last ? text.slice(0, -1) : text },
        last && offer && { text: offer, tone: 'muted', yields: 'truncate-end' },
      ]);
    }
    if (focused) canvas.cursor(rect.x + cursor.x, rect.y + cursor.y - top);
  }

  /** Lays out the text near the cursor. A field of several lines breaks between words. */
  private wrap({ cols, rows: height }: Size): { rows: string[]; cursor: Place; places: Place[] } {
    const reach = cols * (height + 1);
    // The text in view starts at fixed steps, so that the rows do not shift with every key.
    const from = Math.max(0, (Math.floor(this.cursor / reach) - 1) * reach);
    const before = graphemes(this.value.slice(from, this.cursor));
    const clusters = [...before, ...graphemes(this.value.slice(this.cursor, this.cursor + reach)), ' '];
    const texts = clusters.map((cluster) => (cluster === '\n' ? ' ' : cluster === '\t' ? '  ' : visibleText(cluster)));
    const widths = texts.map(widthOf);
    /** The room that a cluster needs in its row: at the start of a word, the word's and that of the space after it. */
    const needed = (index: number) => {
      const own = widths[index] ?? 0;
      if (!this.multiline || texts[index] === ' ' || texts[index - 1] !== ' ') return own;
      const word = widths.slice(index, texts.indexOf(' ', index) + 1).reduce((sum, width) => sum + width, 0);
      return word <= cols ? word : own;
    };
    const rows = [''];
    const places: Place[] = [];
    let [x, offset] = [0, from];
    for (const [index, cluster] of clusters.entries()) {
      if (clusters[index - 1] === '\n' || x + needed(index) > cols) {
        rows.push('');
        x = 0;
      }
      places.push({ x, y: rows.length - 1, offset });
      rows[rows.length - 1] += texts[index] ?? '';
      x += widths[index] ?? 0;
      offset += cluster.length;
    }
    return { rows, cursor: places[before.length] ?? { x: 0, y: 0, offset: 0 }, places };
  }

  /** Returns the offset that is drawn one row above or below the cursor, if there is such a row. */
  private inNextRow(step: number): number | undefined {
    if (!this.multiline) return undefined;
    const { cursor, places } = this.wrap(this.size);
    return places.findLast(({ x, y }) => y === cursor.y + step && x <= cursor.x)?.offset;
  }

  private replace(from: number, to: number, text: string): void {
    this.value = this.value.slice(0, from) + text + this.value.slice(to);
    this.cursor = from + text.length;
  }

  private lineStart(at: number): number {
    return at === 0 ? 0 : this.value.lastIndexOf('\n', at - 1) + 1;
  }

  private lineEnd(at: number): number {
    const end = this.value.indexOf('\n', at);
    return end < 0 ? this.value.length : end;
  }

  private destination(key: string): number | undefined {
    const { value, cursor } = this;
    const before = value.slice(Math.max(0, cursor - NEARBY), cursor);
    const after = value.slice(cursor, cursor + NEARBY);
    const start = this.lineStart(cursor);
    const end = this.lineEnd(cursor);
    if (key === 'Left') return cursor - (graphemes(before).at(-1)?.length ?? 0);
    if (key === 'Right') return cursor + (graphemes(after)[0]?.length ?? 0);
    if (key === 'C-Left') return cursor - (/\S*\s*$/.exec(before)?.[0].length ?? 0);
    if (key === 'C-Right') return cursor + (/^\s*\S*/.exec(after)?.[0].length ?? 0);
    if (key === 'Up' || key === 'Down') return this.inNextRow(key === 'Up' ? -1 : 1);
    return key === 'Home' ? start : key === 'End' ? end : undefined;
  }
}
