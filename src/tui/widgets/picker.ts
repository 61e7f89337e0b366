import fuzzysort from 'fuzzysort';
import { clamp, type Rect } from '../../layout/rect.ts';
import type { KeyEvent, MouseEvent, PasteEvent } from '../../terminal/input.ts';
import type { App } from '../core/app.ts';
import type { Canvas } from '../core/compositor/canvas.ts';
import { widthOf } from '../core/compositor/text.ts';
import type { Hint, Overlay } from '../core/widget.ts';
import { drawBox, isCancel } from './box.ts';
import { TextField } from './text-field.ts';
import { styleOf, type Tone } from './theme.ts';

const MAX_ROWS = 16;
const MAX_MATCHES = 500;
const MAX_LABEL_COLUMN = 28;
const STEPS: Record<string, number> = {
  Up: -1,
  'C-p': -1,
  'S-Tab': -1,
  Down: 1,
  'C-n': 1,
  Tab: 1,
  PageUp: -MAX_ROWS,
  PageDown: MAX_ROWS,
};

export interface PickerItem {
  label: string;
  tone?: Tone | undefined;
  detail?: string;
  /** At the right edge, and not searched. */
  aside?: string;
  /** Searched, and not shown. */
  alias?: string | undefined;
  choose(): unknown;
}

class Picker implements Overlay {
  private readonly query = new TextField();
  private matches: PickerItem[];
  private selected = 0;
  private top = 0;

  constructor(
    private readonly app: App,
    private readonly title: string,
    private readonly items: PickerItem[],
  ) {
    this.matches = items;
  }

  hints(): Hint[] {
    return [
      ['Enter', 'choose'],
      ['↑↓', 'move'],
      ['Esc', 'cancel'],
    ];
  }

  draw(canvas: Canvas, window: Rect, focused: boolean): void {
    const box = drawBox(canvas, window, this.title, { cols: 88, rows: clamp(this.items.length, 1, MAX_ROWS) + 2 });
    canvas.text(box.x, box.y, 2, '›', styleOf('accent', { bold: true }));
    const rows = Math.max(0, box.rows - 2);
    const place = this.matches.length > rows ? ` ${this.selected + 1} of ${this.matches.length}` : '';
    const cols = Math.max(1, box.cols - 2 - place.length);
    this.query.draw(canvas, { x: box.x + 2, y: box.y, cols, rows: 1 }, focused, 'type to search');
    canvas.text(box.x + 2 + cols, box.y, box.cols - 2 - cols, place, styleOf('muted'));
    if (this.matches.length === 0 && rows > 0)
      canvas.text(box.x + 2, box.y + 2, box.cols - 2, 'Nothing matches.', styleOf('muted'));
    this.top = clamp(this.top, this.selected - rows + 1, this.selected);
    const shown = this.matches.slice(this.top, this.top + rows);
    const column = Math.min(MAX_LABEL_COLUMN, Math.max(0, ...shown.map(({ label }) => widthOf(label))));
    for (const [index, item] of shown.entries()) {
      this.drawItem(
        canvas,
        { ...box, y: box.y + 2 + index, rows: 1 },
        item,
        column,
        this.top + index === this.selected,
      );
    }
  }

  key(name: string, event: KeyEvent): unknown {
    if (name === 'Enter') return this.choose(this.matches[this.selected]);
    if (isCancel(name)) return this.app.close(this);
    const step = STEPS[name];
    if (step) return this.move(step);
    return this.query.key(name, event) && this.search();
  }

  paste({ text }: PasteEvent): void {
    this.query.insert(text);
    this.search();
  }

  mouse({ button }: MouseEvent): void {
    if (button === 'wheelUp' || button === 'wheelDown') this.move(button === 'wheelUp' ? -1 : 1);
  }

  private drawItem(canvas: Canvas, rect: Rect, item: PickerItem, column: number, selected: boolean): void {
    const { label, tone = 'plain', detail = '', aside = '' } = item;
    const style = (own: Tone) =>
      selected ? styleOf(tone === 'plain' ? 'accent' : tone, { inverse: true }) : styleOf(own);
    const room = rect.cols - (aside ? widthOf(aside) + 2 : 0);
    canvas.grid.fill(rect, style('plain'));
    const used =
      Math.max(column + 2, canvas.text(rect.x, rect.y, room, `${selected ? '▸' : ' '} ${label}`, style(tone))) + 2;
    canvas.text(rect.x + used, rect.y, room - used, detail, style('muted'));
    canvas.text(rect.x + room + 1, rect.y, rect.cols - room - 1, aside, style('accent'));
    canvas.button(rect, () => this.choose(item));
  }

  private move(by: number): void {
    this.selected = clamp(this.selected + by, 0, Math.max(0, this.matches.length - 1));
  }

  private search(): void {
    const query = this.query.value.trim().slice(0, 200);
    const keys = ['label', 'alias'];
    const named = fuzzysort.go(query, this.items, { keys, limit: MAX_MATCHES, threshold: 0 }).map(({ obj }) => obj);
    // A sentence holds almost any few letters in order, so a detail must have the very words.
    const words = query.toLowerCase().split(/\s+/);
    const described = this.items.filter(
      ({ detail }) => detail && words.every((word) => detail.toLowerCase().includes(word)),
    );
    this.matches = query ? [...new Set([...named, ...described])] : this.items;
    this.selected = 0;
  }

  private choose(item: PickerItem | undefined): unknown {
    if (!item) return undefined;
    this.app.close(this);
    return item.choose();
  }
}

/** A list with fuzzy search. */
export function pick(app: App, { title, items }: { title: string; items: PickerItem[] }): void {
  app.open(new Picker(app, title, items));
}
