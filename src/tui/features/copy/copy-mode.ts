import { clamp, type Rect } from '../../../layout/rect.ts';
import { paneIdOf } from '../../../layout/tree.ts';
import type { HistoryMatch } from '../../../protocol/requests/search.ts';
import type { MouseEvent, PasteEvent } from '../../../terminal/input.ts';
import { startsPrompt } from '../../../terminal/packed-row.ts';
import type { Screen } from '../../../terminal/screen.ts';
import { INVERSE, PLAIN } from '../../../terminal/style.ts';
import type { Point } from '../../../terminal/wrapping.ts';
import { counted } from '../../../text/words.ts';
import type { App } from '../../core/app.ts';
import { firstRowShown, withDefaults } from '../../core/chrome/pane-content.ts';
import type { Canvas } from '../../core/compositor/canvas.ts';
import type { Hint, Widget } from '../../core/widget.ts';
import { ask } from '../../widgets/ask.ts';
import { wheelStep } from '../../widgets/list-model.ts';
import { styleOf } from '../../widgets/theme.ts';
import { editHistory } from '../popup/index.ts';
import { type FrozenText, isBefore } from './frozen-text.ts';
import { Jumps, lineAround, nextPrompt, wordAround } from './motions.ts';

const MAX_COUNT = 99_999;
/** Repeats stop after this long, because each repeat of a search may read the whole history. */
const MAX_REPEAT_MS = 1000;

type Shape = 'characters' | 'lines' | 'rectangle';
/** How copy mode was entered. After the wheel it ends at the bottom, and after a drag it ends on release. */
export type Entry = 'keys' | 'wheel' | 'drag';

export interface CopyKey {
  keys: string[];
  help: string;
  /** A number typed before the key repeats it. */
  counts?: true;
  run(mode: CopyMode, key: string): unknown;
}

/** The last search is kept from one visit to the next, as in tmux. */
let search: { query: string; step: 1 | -1 } | undefined;

export class CopyMode implements Widget {
  readonly mode = 'COPY';
  readonly jumps = new Jumps();
  cursor: Point;
  top: number;
  private selection: { anchor: Point; shape: Shape } | undefined;
  private pressedAt: Point | undefined;
  private highlighted = '';
  private count = 0;

  constructor(
    private readonly app: App,
    private readonly keys: CopyKey[],
    private readonly surface: string,
    readonly text: FrozenText,
    private readonly screen: Screen,
    private rect: Rect,
    private readonly entry: Entry,
  ) {
    const screenTop = Math.max(0, text.rows.length - screen.rows.length);
    this.top = screenTop + firstRowShown(screen, rect);
    this.cursor = { x: screen.cursor.x, y: screenTop + screen.cursor.y };
    // History keeps the width that it was printed at.
    this.wrapTo(rect.cols);
  }

  get height(): number {
    return Math.max(1, this.rect.rows);
  }

  private get lowestTop(): number {
    return Math.max(0, this.text.rows.length - this.height);
  }

  hints(): Hint[] {
    if (this.selection) return Object.entries({ y: 'copy', Esc: 'drop', o: 'other end', q: 'leave' });
    return Object.entries({
      q: 'leave',
      v: 'select',
      '? /': 'search',
      '[ ]': 'prompts',
      O: 'editor',
      'g G': 'top, bottom',
    });
  }

  draw(canvas: Canvas, rect: Rect, focused: boolean): void {
    const { grid } = canvas;
    if (rect.cols !== this.rect.cols) this.wrapTo(rect.cols);
    if (rect.rows !== this.rect.rows) this.top += this.rect.rows - rect.rows;
    this.rect = rect;
    this.moveTo(this.cursor);
    const adapt = withDefaults(this.screen.colours);
    const found = styleOf('warning', { inverse: true });
    grid.fill(rect, adapt?.(PLAIN));
    for (const [index, row] of this.text.rows.slice(this.top, this.top + rect.rows).entries()) {
      const y = this.top + index;
      const paint = (from: number, cols: number, change: Parameters<typeof grid.restyle>[3]) =>
        grid.restyle(rect.x + from, rect.y + index, Math.min(cols, rect.cols - from), change);
      grid.row(row, rect.x, rect.y + index, rect.cols, adapt);
      for (const { x, cols } of this.highlighted ? this.text.matchesIn(y, this.highlighted) : [])
        paint(x, cols, () => found);
      const [left, right] = this.selectedColumns(y) ?? [0, -1];
      paint(left, right - left + 1, (style) => ({ ...style, fg: style.fg ^ INVERSE }));
    }
    const position = ` COPY ${this.lowestTop - this.top}/${this.lowestTop} `;
    const x = rect.x + rect.cols - position.length - 1;
    canvas.text(x, rect.y + rect.rows, position.length, position, styleOf('busy', { inverse: true }));
    if (focused) canvas.cursor(rect.x + this.cursor.x, rect.y + this.cursor.y - this.top);
  }

  key(name: string): unknown {
    if (this.jumps.awaitsCharacter) return this.moveTo(this.jumps.finish(name, this.text, this.cursor));
    if (/^[1-9]$/.test(name) || (name === '0' && this.count > 0)) {
      this.count = Math.min(this.count * 10 + Number(name), MAX_COUNT);
      return undefined;
    }
    const binding = this.keys.find(({ keys }) => keys.includes(name));
    const repeats = binding?.counts ? this.count : 0;
    this.count = 0;
    const deadline = performance.now() + MAX_REPEAT_MS;
    for (let done = 1; done < repeats && performance.now() < deadline; done++) binding?.run(this, name);
    return binding?.run(this, name);
  }

  paste(event: PasteEvent): unknown {
    this.leave();
    return this.app.keys.paste(event);
  }

  mouse(event: MouseEvent): void {
    const { action, button } = event;
    if (wheelStep(event)) {
      this.scroll(wheelStep(event));
      if (this.entry === 'wheel' && this.top === this.lowestTop && !this.selection) this.leave();
    } else if (action === 'release') {
      if (this.selection) this.copyAndLeave();
      else if (this.entry === 'drag') this.leave();
    } else if (button === 'left') {
      this.moveTo(this.pointAt(event));
      if (action === 'press') this.pressedAt = this.cursor;
      this.selection =
        action === 'move' && this.pressedAt ? { anchor: this.pressedAt, shape: 'characters' } : undefined;
    }
  }

  moveTo({ x, y }: Point): void {
    this.cursor = { x: clamp(x, 0, this.rect.cols - 1), y: clamp(y, 0, this.text.lastRow) };
    this.top = clamp(clamp(this.top, this.cursor.y - this.height + 1, this.cursor.y), 0, this.lowestTop);
  }

  step(across: number, down: number): void {
    const { x, y } = this.cursor;
    const ontoTail = across !== 0 && this.text.columns(y)[x + across] === '';
    this.moveTo({ x: x + across * (ontoTail ? 2 : 1), y: y + down });
  }

  scroll(rows: number): void {
    this.top = clamp(this.top + rows, 0, this.lowestTop);
    this.moveTo({ x: this.cursor.x, y: clamp(this.cursor.y, this.top, this.top + this.height - 1) });
  }

  page(pages: number): void {
    const rows = Math.round(pages * Math.max(1, this.height - 2));
    this.top += rows;
    this.moveTo({ x: this.cursor.x, y: this.cursor.y + rows });
  }

  askForSearch(step: 1 | -1): void {
    const title = step > 0 ? 'Search down' : 'Search up';
    ask(this.app, { title, value: '', placeholder: search?.query, verb: 'search' }, (query) => {
      search = { query: query || (search?.query ?? ''), step };
      this.searchAgain(1);
    });
  }

  searchAgain(direction: 1 | -1): void {
    if (!search?.query) return;
    this.highlighted = search.query;
    const match = this.text.find(search.query, this.cursor, search.step === direction ? 1 : -1);
    if (!match) return this.app.say(`"${search.query}" is not in the history.`);
    if (match.y < this.top || match.y >= this.top + this.height) this.top = match.y - Math.floor(this.height / 2);
    this.moveTo(match);
  }

  /** Goes to the match in a line that a search of every pane found. `n` and `N` go on from there. */
  showMatch(query: string, { line, text }: HistoryMatch): void {
    search = { query, step: -1 };
    this.highlighted = query;
    const y = this.text.rowOfLine(text, line - 1);
    const match = y !== undefined && this.text.find(query, { x: -1, y }, 1);
    if (!match) return this.app.say('That line is no longer in the history.');
    this.top = match.y - Math.floor(this.height / 2);
    this.moveTo(match);
  }

  /** A prompt that is out of view comes to the top, so that its command's output shows. */
  toPrompt(step: 1 | -1): void {
    const y = nextPrompt(this.text, this.cursor.y, step);
    if (y === undefined) {
      if (this.text.rows.some(startsPrompt)) return;
      return this.app.say('This shell does not mark its prompts. docs/terminal.md shows how to make it, with OSC 133.');
    }
    if (y < this.top || y >= this.top + this.height) this.top = y;
    this.moveTo({ x: 0, y });
  }

  select(shape: Shape): void {
    this.selection =
      this.selection?.shape === shape ? undefined : { anchor: this.selection?.anchor ?? this.cursor, shape };
  }

  swapEnds(): void {
    if (!this.selection) return;
    const { anchor } = this.selection;
    this.selection.anchor = this.cursor;
    this.moveTo(anchor);
  }

  dropSelectionOrLeave(): void {
    if (this.selection) this.selection = undefined;
    else this.leave();
  }

  copyAround(event: MouseEvent, unit: 'word' | 'line'): void {
    const point = this.pointAt(event);
    const [anchor, end] = unit === 'word' ? wordAround(this.text, point) : lineAround(this.text, point.y);
    this.selection = { anchor, shape: 'characters' };
    this.cursor = end;
    this.copyAndLeave();
  }

  copyAndLeave(): void {
    const ends = this.selectedEnds();
    const shape = this.selection?.shape;
    const text = ends ? this.text.between(...ends, shape === 'rectangle') + (shape === 'lines' ? '\n' : '') : '';
    this.leave();
    if (!text) return;
    this.app.copy(text);
    this.app.say(`Copied ${counted([...text].length, 'character')}.`);
  }

  openInEditor(): Promise<void> {
    return editHistory(this.app, paneIdOf(this.surface) ?? '');
  }

  leave(): void {
    this.app.copyModes.delete(this.surface);
    this.app.redraw();
  }

  /** The cursor, the selection and the top of the tile stay on their characters. */
  private wrapTo(cols: number): void {
    const moved = this.text.wrapTo(cols);
    this.cursor = moved(this.cursor);
    this.top = moved({ x: 0, y: this.top }).y;
    if (this.selection) this.selection.anchor = moved(this.selection.anchor);
    this.pressedAt &&= moved(this.pressedAt);
  }

  /** A drag past the top or bottom edge scrolls by a row. */
  private pointAt({ x, y }: MouseEvent): Point {
    return { x: x - this.rect.x, y: this.top + clamp(y - this.rect.y, -1, this.height) };
  }

  private selectedEnds(): [Point, Point] | undefined {
    if (!this.selection) return undefined;
    const { anchor, shape } = this.selection;
    const [from, to] = isBefore(this.cursor, anchor) ? [this.cursor, anchor] : [anchor, this.cursor];
    return shape === 'lines' ? [lineAround(this.text, from.y)[0], lineAround(this.text, to.y)[1]] : [from, to];
  }

  private selectedColumns(y: number): [number, number] | undefined {
    const [from, to] = this.selectedEnds() ?? [];
    if (!from || !to || y < from.y || y > to.y) return undefined;
    if (this.selection?.shape === 'rectangle') return [Math.min(from.x, to.x), Math.max(from.x, to.x)];
    return [y === from.y ? from.x : 0, y === to.y ? to.x : this.rect.cols];
  }
}
