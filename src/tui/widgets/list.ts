import { clamp, type Rect } from '../../layout/rect.ts';
import { BOLD, type Style } from '../../terminal/style.ts';
import type { Canvas } from '../core/compositor/canvas.ts';
import { drawLine, type Line } from './line.tsx';
import { type ListBehaviour, ListModel } from './list-model.ts';
import type { Block } from './stack.ts';
import { styleOf, type Tone } from './theme.ts';

const MARKER = '▸ ';

/** The usual look of the selected row. */
export const highlightIn = (tone: Tone) => {
  const highlight = styleOf(tone, { inverse: true });
  return ({ fg }: Style): Style => ({ ...highlight, fg: highlight.fg | (fg & BOLD) });
};

export interface ListOptions<Item> extends ListBehaviour<Item> {
  /** Called only for the rows in view. */
  row(item: Item, place: { above: Item | undefined; cols: number }): Line;
  /** What a click on the selected row does. With `typeToSearch` or `scrollOnly`, a click on any row does. */
  choose?(item: Item): unknown;
  /** Shown when there are no items. */
  empty?: string;
  /** Bounds on the rows that it asks for. It asks for as many as it has items, so it keeps still during a search. */
  minRows?: number;
  maxRows?: number;
  /** The look of the selected row. With `scrollOnly` it is asked of every row, so the caller says which stand out. */
  highlight?(item: Item): ((style: Style) => Style) | undefined;
}

/** Rows that are moved through, paged and searched with the same keys everywhere. Only those in view are laid out. */
export class List<Item> extends ListModel<Item> implements Block {
  readonly leastRows = 5;

  constructor(private readonly options: ListOptions<Item>) {
    super(options);
  }

  height(_cols: number): number {
    const { minRows = 1, maxRows = Number.POSITIVE_INFINITY, typeToSearch } = this.options;
    return clamp(this.items.length, minRows, maxRows) + (typeToSearch ? 2 : Number(this.showsQuery));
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
      drawLine(canvas, room, [{ text: this.items.length > 0 ? 'Nothing matches.' : empty, tone: 'muted' }]);
    else if (room.rows > 0) this.drawRows(canvas, room);
  }

  protected get markerCols(): number {
    return this.options.scrollOnly ? 0 : MARKER.length;
  }

  protected drawRows(canvas: Canvas, rect: Rect): void {
    const {
      row,
      scrollOnly,
      choose,
      highlight = () => (scrollOnly ? undefined : highlightIn('accent')),
    } = this.options;
    const { markerCols } = this;
    const cols = rect.cols - markerCols;
    const inView = this.shown.slice(this.top, this.top + rect.rows);
    for (const [offset, item] of inView.entries()) {
      const index = this.top + offset;
      const selected = !scrollOnly && index === this.index;
      const place = { ...rect, y: rect.y + offset, rows: 1 };
      const restyle = scrollOnly || selected ? highlight(item) : undefined;
      if (!scrollOnly || choose) canvas.button(place, () => this.click(index, item));
      if (selected) drawLine(canvas, { ...place, cols: markerCols }, [{ text: MARKER, tone: 'accent' }], restyle);
      const line = row(item, { above: inView[offset - 1], cols });
      drawLine(canvas, { ...place, x: rect.x + markerCols, cols }, line, restyle);
    }
  }

  private click(index: number, item: Item): unknown {
    const chosen = index === this.index || this.options.typeToSearch || this.options.scrollOnly;
    this.select(index);
    return chosen && this.options.choose?.(item);
  }
}
