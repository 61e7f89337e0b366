import { clamp, type Rect } from '../../layout/rect.ts';
import type { KeyEvent, MouseEvent } from '../../terminal/input.ts';
import type { Canvas } from '../core/compositor/canvas.ts';
import type { Hint } from '../core/widget.ts';
import { isCancel } from './dialog.ts';
import { drawLine, SPACER } from './line.tsx';
import type { Control } from './stack.ts';
import { TextField } from './text-field.ts';

const ALL = 1e9;
const ROWS: Record<string, number> = {
  ...{ j: 1, Down: 1, 'C-n': 1, Tab: 1, G: ALL, End: ALL },
  ...{ k: -1, Up: -1, 'C-p': -1, 'S-Tab': -1, g: -ALL, Home: -ALL },
};
const PAGES: Record<string, number> = { Space: 1, PageDown: 1, 'C-d': 0.5, PageUp: -1, 'C-u': -0.5 };
const MAX_QUERY = 200;

/** How many rows a key moves by, in every list. */
export const keyStep = (key: string, page: number): number => ROWS[key] ?? Math.round((PAGES[key] ?? 0) * page);

/** How many rows a mouse event scrolls text by. It is 0 unless the wheel was turned. */
export const wheelStep = ({ button }: MouseEvent): number =>
  button === 'wheelUp' ? -3 : button === 'wheelDown' ? 3 : 0;

/** Whether the text has every word of the query, in any case. */
export function hasWords(text: string, query: string): boolean {
  const lower = text.toLowerCase();
  return query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => lower.includes(word));
}

export interface ListBehaviour<Item> {
  /** Keeps the selection on an item when the items are replaced. By default an item is known by its identity. */
  id?(item: Item): unknown;
  /** The text in which `/` looks for words. Without this or `filter`, the list has no search. */
  text?(item: Item): string;
  filter?(items: Item[], query: string): Item[];
  /** Letters go straight to a search field above the list, as in a picker. */
  typeToSearch?: boolean;
  /** No row is selected, and the keys scroll. */
  scrollOnly?: boolean;
}

/** What every list does: its selection, its search and their keys. `List` draws it as rows. */
export class ListModel<Item> implements Control {
  readonly query = new TextField();
  /** The items that match the search. */
  shown: Item[] = [];
  /** The selected row, and the first in view, as indexes of `shown`. */
  index = 0;
  top = 0;
  /** How many rows were in view when it was last drawn. */
  page = 1;
  capturesKeys = false;
  private all: Item[] = [];

  constructor(private readonly behaviour: ListBehaviour<Item>) {}

  get items(): Item[] {
    return this.all;
  }

  /** The selection stays on its item if that is still there, and otherwise in its place. */
  set items(items: Item[]) {
    if (items === this.all) return;
    const { id = (item: Item) => item } = this.behaviour;
    const { selected } = this;
    this.all = items;
    this.shown = this.matches();
    if (selected === undefined || !this.selectWhere((item) => id(item) === id(selected))) this.select(this.index);
  }

  get selected(): Item | undefined {
    return this.shown[this.index];
  }

  /** Whether some rows are out of view. */
  get scrolls(): boolean {
    return this.shown.length > this.page;
  }

  get atEnd(): boolean {
    return this.top + this.page >= this.shown.length;
  }

  select(index: number): void {
    this.index = clamp(index, 0, this.shown.length - 1);
  }

  /** Returns whether there is such an item. */
  selectWhere(wanted: (item: Item) => boolean): boolean {
    const index = this.shown.findIndex(wanted);
    if (index >= 0) this.index = index;
    return index >= 0;
  }

  move(by: number): void {
    if (this.behaviour.scrollOnly) this.top = clamp(this.top + by, 0, this.shown.length - this.page);
    else this.select(this.index + by);
  }

  hints(): Hint[] {
    const { typeToSearch, scrollOnly } = this.behaviour;
    if (typeToSearch) return [['↑↓', 'move']];
    if (this.all.length === 0) return [];
    if (this.capturesKeys) return Object.entries({ Enter: 'keep these', Esc: 'show all' });
    const hints: Hint[] = !scrollOnly ? [['j k', 'move']] : this.scrolls ? [['j k Space', 'scroll']] : [];
    return this.searchable ? [...hints, ['/', 'search']] : hints;
  }

  key(name: string, event: KeyEvent): boolean {
    if (this.capturesKeys && (name === 'Enter' || isCancel(name))) {
      this.capturesKeys = false;
      if (name !== 'Enter') this.editQuery(() => this.query.set(''));
      return true;
    }
    if (this.typing && this.editQuery(() => this.query.key(name, event))) return true;
    this.capturesKeys ||= name === '/' && this.searchable;
    const step = keyStep(name, this.page);
    this.move(step);
    return step !== 0 || this.capturesKeys;
  }

  insert(text: string): void {
    if (this.typing) this.editQuery(() => this.query.insert(text));
  }

  mouse(event: MouseEvent): void {
    this.move(this.behaviour.scrollOnly ? wheelStep(event) : Math.sign(wheelStep(event)));
  }

  private get searchable(): boolean {
    return !!(this.behaviour.text ?? this.behaviour.filter);
  }

  private get typing(): boolean {
    return this.capturesKeys || !!this.behaviour.typeToSearch;
  }

  get showsQuery(): boolean {
    return this.capturesKeys || this.query.value !== '';
  }

  drawQuery(canvas: Canvas, rect: Rect, focused: boolean): void {
    const { typeToSearch, scrollOnly } = this.behaviour;
    const prompt = typeToSearch ? '› ' : '/';
    const count = this.scrolls && !scrollOnly ? ` ${this.index + 1} of ${this.shown.length}` : '';
    drawLine(canvas, rect, [{ text: prompt, tone: 'accent', bold: true }, SPACER, { text: count, tone: 'muted' }]);
    const field = { ...rect, x: rect.x + prompt.length, cols: rect.cols - prompt.length - count.length };
    this.query.draw(canvas, field, focused && this.typing, typeToSearch ? 'type to search' : '');
  }

  /** A new search starts from the first match. Ending one leaves the selection on its item. */
  private editQuery<Result>(edit: () => Result): Result {
    const { selected, query } = this;
    const before = query.value;
    const result = edit();
    if (query.value === before) return result;
    this.shown = this.matches();
    this.index = this.top = 0;
    if (!this.typing) this.selectWhere((item) => item === selected);
    return result;
  }

  private matches(): Item[] {
    const { text, filter } = this.behaviour;
    const query = this.query.value.trim().slice(0, MAX_QUERY);
    if (!query) return this.all;
    return filter?.(this.all, query) ?? this.all.filter((item) => hasWords(text?.(item) ?? '', query));
  }
}
