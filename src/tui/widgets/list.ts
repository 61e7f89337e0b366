import { clamp, type Rect } from '../../layout/rect.ts';
import type { KeyEvent, MouseEvent } from '../../terminal/input.ts';
import { BOLD, type Style } from '../../terminal/style.ts';
import type { Canvas } from '../core/compositor/canvas.ts';
import type { Hint } from '../core/widget.ts';
import { isCancel } from './dialog.ts';
import { drawLine, type Line, SPACER } from './line.tsx';
import type { Block, Control } from './stack.ts';
import { TextField } from './text-field.ts';
import { styleOf, type Tone } from './theme.ts';

const ALL = 1e9;
const ROWS: Record<string, number> = {
  ...{ j: 1, Down: 1, 'C-n': 1, Tab: 1, G: ALL, End: ALL },
  ...{ k: -1, Up: -1, 'C-p': -1, 'S-Tab': -1, g: -ALL, Home: -ALL },
};
const PAGES: Record<string, number> = { Space: 1, PageDown: 1, 'C-d': 0.5, PageUp: -1, 'C-u': -0.5 };
const MARKER_COLS = 2;
const MAX_QUERY = 200;

/** How many rows a key moves by, in every list. */
export const keyStep = (key: string, page: number): number => ROWS[key] ?? Math.round((PAGES[key] ?? 0) * page);

/** Whether the text has every word of the query, in any case. */
export function hasWords(text: string, query: string): boolean {
  const lower = text.toLowerCase();
  return query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => lower.includes(word));
}

/** The usual look of the selected row. */
export const highlightIn = (tone: Tone) => {
  const highlight = styleOf(tone, { inverse: true });
  return ({ fg }: Style): Style => ({ ...highlight, fg: highlight.fg | (fg & BOLD) });
};

export interface ListOptions<Item> {
  /** Called only for the rows in view. */
  row(item: Item, place: { selected: boolean; above: Item | undefined; cols: number }): Line;
  /** Keeps the selection on an item when the items are replaced. By default an item is known by its identity. */
  id?(item: Item): unknown;
  /** The text in which `/` looks for words. Without this or `filter`, the list has no search. */
  text?(item: Item): string;
  filter?(items: Item[], query: string): Item[];
  /** Letters go straight to a search field above the list, as in a picker. */
  typeToSearch?: boolean;
  /** What a click on the selected row does. With `typeToSearch`, a click on any row does. */
  choose?(item: Item): unknown;
  /** Shown when there are no items. */
  empty?: string;
  /** Bounds on the rows that it asks for. It asks for as many as it has items, so it keeps still during a search. */
  minRows?: number;
  maxRows?: number;
  /** No row is selected, and the keys scroll. */
  scrollOnly?: boolean;
  /** The look of the selected row, and what stands before it. An empty marker takes no room. */
  highlight?(item: Item): (style: Style) => Style;
  marker?: string;
}

/** Rows that are moved through, paged and searched with the same keys everywhere. Only those in view are laid out. */
export class List<Item> implements Block, Control {
  readonly leastRows = 5;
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

  constructor(
    private readonly options: ListOptions<Item>,
    items: Item[] = [],
  ) {
    this.all = this.shown = items;
  }

  get items(): Item[] {
    return this.all;
  }

  /** The selection stays on its item if that is still there, and otherwise in its place. */
  set items(items: Item[]) {
    if (items === this.all) return;
    const { id = (item: Item) => item } = this.options;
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
    if (this.options.scrollOnly) this.top = clamp(this.top + by, 0, this.shown.length - this.page);
    else this.select(this.index + by);
  }

  hints(): Hint[] {
    const { typeToSearch, scrollOnly } = this.options;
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

  mouse({ button }: MouseEvent): void {
    const rows = this.options.scrollOnly ? 3 : 1;
    this.move(button === 'wheelUp' ? -rows : button === 'wheelDown' ? rows : 0);
  }

  height(_cols: number): number {
    const { minRows = 1, maxRows = ALL, typeToSearch } = this.options;
    return clamp(this.all.length, minRows, maxRows) + (typeToSearch ? 2 : Number(this.showsQuery));
  }

  draw(canvas: Canvas, rect: Rect, focused = false): void {
    const { typeToSearch, scrollOnly, empty = '' } = this.options;
    const above = typeToSearch ? clamp(rect.rows - 1, 1, 2) : 0;
    const below = Number(!typeToSearch && this.showsQuery);
    const room = { ...rect, y: rect.y + above, rows: rect.rows - above - below };
    this.page = Math.max(1, room.rows);
    if (!scrollOnly) this.top = clamp(this.top, this.index - this.page + 1, this.index);
    this.top = clamp(this.top, 0, this.shown.length - this.page);
    if (above || below) this.drawQuery(canvas, { ...rect, y: above ? rect.y : room.y + room.rows, rows: 1 }, focused);
    if (this.shown.length === 0)
      drawLine(canvas, room, [{ text: this.all.length > 0 ? 'Nothing matches.' : empty, tone: 'muted' }]);
    else if (room.rows > 0) this.drawRows(canvas, room);
  }

  protected get markerCols(): number {
    const { scrollOnly, marker } = this.options;
    return scrollOnly ? 0 : (marker?.length ?? MARKER_COLS);
  }

  protected drawRows(canvas: Canvas, rect: Rect): void {
    const { row, scrollOnly, marker = '▸ ', highlight = () => highlightIn('accent') } = this.options;
    const { markerCols } = this;
    const cols = rect.cols - markerCols;
    const inView = this.shown.slice(this.top, this.top + rect.rows);
    for (const [offset, item] of inView.entries()) {
      const index = this.top + offset;
      const selected = !scrollOnly && index === this.index;
      const place = { ...rect, y: rect.y + offset, rows: 1 };
      const restyle = selected ? highlight(item) : undefined;
      if (!scrollOnly) canvas.button(place, () => this.click(index, item));
      if (selected) drawLine(canvas, { ...place, cols: markerCols }, [{ text: marker, tone: 'accent' }], restyle);
      drawLine(
        canvas,
        { ...place, x: rect.x + markerCols, cols },
        row(item, { selected, above: inView[offset - 1], cols }),
        restyle,
      );
    }
  }

  private get searchable(): boolean {
    return !!(this.options.text ?? this.options.filter);
  }

  private get typing(): boolean {
    return this.capturesKeys || !!this.options.typeToSearch;
  }

  private get showsQuery(): boolean {
    return this.capturesKeys || this.query.value !== '';
  }

  private drawQuery(canvas: Canvas, rect: Rect, focused: boolean): void {
    const { typeToSearch, scrollOnly } = this.options;
    const prompt = typeToSearch ? '› ' : '/';
    const count = this.scrolls && !scrollOnly ? ` ${this.index + 1} of ${this.shown.length}` : '';
    drawLine(canvas, rect, [{ text: prompt, tone: 'accent', bold: true }, SPACER, { text: count, tone: 'muted' }]);
    const field = { ...rect, x: rect.x + prompt.length, cols: rect.cols - prompt.length - count.length };
    this.query.draw(canvas, field, focused && this.typing, typeToSearch ? 'type to search' : '');
  }

  private click(index: number, item: Item): unknown {
    const chosen = index === this.index || this.options.typeToSearch;
    this.select(index);
    return chosen && this.options.choose?.(item);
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
    const { text, filter } = this.options;
    const query = this.query.value.trim().slice(0, MAX_QUERY);
    if (!query) return this.all;
    return filter?.(this.all, query) ?? this.all.filter((item) => hasWords(text?.(item) ?? '', query));
  }
}
