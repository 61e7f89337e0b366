import { clamp, type Rect } from '../../layout/rect.ts';
import type { KeyEvent, MouseEvent } from '../../terminal/input.ts';
import type { App } from '../core/app.ts';
import type { Canvas } from '../core/compositor/canvas.ts';
import { widthOf } from '../core/compositor/text.ts';
import type { Hint, Overlay } from '../core/widget.ts';
import { wrap } from '../features/review/document/line.ts';
import { contentCols, drawBox, isCancel } from './box.ts';
import { keyStep, wheelStep } from './old-scrolling-text.ts';
import { TextField } from './text-field.ts';
import { styleOf } from './theme.ts';

const COLUMN_COLS = 76;
const MIN_KEYS_COLS = 5;
const MIN_TEXT_COLS = 8;

export interface KeySection {
  title: string;
  keys: Hint[];
}

/** With no indent, it is a heading. */
interface Line {
  keys?: string;
  indent: number;
  text: string;
}

function linesOf(sections: KeySection[], cols: number): Line[] {
  const section = ({ title, keys: hints }: KeySection): Line[] => {
    const indent = Math.max(MIN_KEYS_COLS, ...hints.map(([keys]) => widthOf(keys))) + 2;
    const rows = hints.flatMap(([keys, does]) =>
      wrap(does, Math.max(MIN_TEXT_COLS, cols - indent)).map(({ start, end }) => ({
        keys: start === 0 ? keys : '',
        indent,
        text: does.slice(start, end),
      })),
    );
    return rows.length > 0 ? [{ indent: 0, text: '' }, { indent: 0, text: title }, ...rows] : [];
  };
  return sections.flatMap(section).slice(1);
}

/** A scrolling list of keys, in as many columns as there is room for. `/` narrows it. */
export class KeySheet implements Overlay {
  private readonly query = new TextField();
  private searching = false;
  private top = 0;
  private page = 1;
  private more = false;

  constructor(
    private readonly app: App,
    private readonly title: string,
    private readonly sections: KeySection[],
  ) {}

  hints(): Hint[] {
    if (this.searching)
      return [
        ['Enter', 'keep these'],
        ['Esc', 'show all'],
      ];
    return [['q', 'back'], ['/', 'search'], ...(this.more ? [['j k Space', 'scroll for more'] satisfies Hint] : [])];
  }

  draw(canvas: Canvas, window: Rect, focused: boolean): void {
    const columnCols = Math.min(COLUMN_COLS, contentCols(window, COLUMN_COLS));
    // The box is sized for every key, so that it keeps still during a search.
    const all = linesOf(this.sections, columnCols).length;
    const columns = clamp(Math.floor((window.cols - 4) / columnCols), 1, Math.ceil(all / Math.max(1, window.rows - 2)));
    const box = drawBox(canvas, window, this.title, { cols: columns * columnCols, rows: Math.ceil(all / columns) });
    const asks = this.searching || this.query.value !== '';
    const rows = Math.max(0, box.rows - Number(asks));
    const lines = linesOf(this.matching(), columnCols);
    const height = Math.max(rows, Math.ceil(lines.length / columns));
    this.page = rows;
    this.more = height > rows;
    this.top = clamp(this.top, 0, height - rows);
    for (let column = 0; column < columns; column++) {
      const first = column * height + this.top;
      const x = box.x + column * columnCols;
      for (const [row, { keys = '', indent, text }] of lines.slice(first, first + rows).entries()) {
        canvas.text(x + 1, box.y + row, columnCols - 1, keys, styleOf('accent', { bold: true }));
        canvas.text(x + indent, box.y + row, columnCols - indent, text, styleOf('plain', { bold: indent === 0 }));
      }
    }
    if (lines.length === 0) canvas.text(box.x, box.y, box.cols, 'Nothing matches.');
    if (!asks) return;
    canvas.text(box.x, box.y + rows, 1, '/');
    this.query.draw(canvas, { x: box.x + 1, y: box.y + rows, cols: box.cols - 1, rows: 1 }, focused && this.searching);
  }

  key(name: string, event: KeyEvent): void {
    if (this.searching) this.search(name, event);
    else if (name === '/') this.searching = true;
    else if (isCancel(name) || ['q', '?', 'Enter'].includes(name)) this.app.close(this);
    else this.top += keyStep(name, this.page);
  }

  mouse(event: MouseEvent): void {
    this.top += wheelStep(event);
  }

  private search(name: string, event: KeyEvent): void {
    if (isCancel(name)) this.query.set('');
    this.searching = name !== 'Enter' && !isCancel(name);
    if (this.searching) this.query.key(name, event);
    this.top = 0;
  }

  private matching(): KeySection[] {
    const words = this.query.value.toLowerCase().split(/\s+/);
    return this.sections.map(({ title, keys }) => ({
      title,
      keys: keys.filter((hint) => words.every((word) => `${title} ${hint.join(' ')}`.toLowerCase().includes(word))),
    }));
  }
}
