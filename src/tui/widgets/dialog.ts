// How to use the widgets.
//
// A dialog extends `Dialog` (or calls `openDialog`) and describes itself in `render`: a title, a body and its keys.
// `render` runs for every frame and every key, so it must be cheap, and keep its state in fields. The body is a
// stack of parts (stack.ts): a `Line` of spans, a `paragraph`, a `GAP`, or a `List`, `Table`, `ScrollingText`, `Form`
// or `TextField`. Keys that the dialog does not bind go to its `focus`, and so do pastes and the wheel. Outside a
// dialog, call `drawLine`, `drawStack` or a block's own `draw`. See ask.ts and picker.ts for short examples.
//
// Ink lays out each shape of row once (line.tsx), so a `Line` is cheap enough to change with every key. A component
// drawn with `canvas.ink` costs milliseconds for each new set of props, so it suits only what seldom changes.
// The screen is drawn again after each key and click; after anything else, call `app.redraw`.

import { clamp, inside, type Rect, type Size } from '../../layout/rect.ts';
import type { KeyEvent, MouseEvent, PasteEvent } from '../../terminal/input.ts';
import type { App } from '../core/app.ts';
import { drawBox } from '../core/chrome/frame.tsx';
import type { Canvas } from '../core/compositor/canvas.ts';
import type { Hint, Overlay } from '../core/widget.ts';
import { fadeBackdrop } from './backdrop.ts';
import { hintLine, lineWidth } from './line.tsx';
import { type Control, drawStack, GAP, type Part, stackHeight } from './stack.ts';
import type { Tone } from './theme.ts';
import { inRows } from './wrapped.ts';

export const CANCEL_KEYS = ['Escape', 'C-c', 'C-g'];

export const isCancel = (key: string): boolean => CANCEL_KEYS.includes(key);

/** The width that a dialog's content gets: all that there is, rather than leave slivers of the grid at its sides. */
export const contentCols = (window: Size, wanted: number): number =>
  wanted + 16 <= window.cols ? wanted : Math.max(1, window.cols - 4);

/** A key of a dialog. */
export interface Binding {
  /** Canonical names, such as `C-d`. */
  keys: string[];
  /** What the box says of it. Without this, the key is not shown. */
  does?: string | undefined;
  /** How the keys are shown, if not as the first one's name. */
  label?: string;
  /** Without this, the key is only shown, and the focus handles it. Later keys wait for a promise that it returns. */
  run?(key: string): unknown;
}

export interface DialogView {
  title: string;
  /** Muted text after the title. */
  detail?: string;
  tone?: Tone;
  /** The width that the body would like, or `full` to fill the window. */
  cols: number | 'full';
  /** Places a box of this size, in place of the middle. What is behind it is then not faded, since it is being read. */
  at?(box: Size): { x: number; y: number };
  body: Part[];
  /** The most useful first. The cancel keys close the dialog unless they are bound here. */
  keys: (Binding | false | null | undefined | '')[];
  /** It gets the other keys, and its hints are shown after the dialog's own. */
  focus?: Control | undefined;
}

function hintsOf({ keys, focus }: DialogView): Hint[] {
  const ofFocus = focus?.hints?.() ?? [];
  if (focus?.capturesKeys) return ofFocus;
  const own = keys
    .filter((binding) => !!binding)
    .flatMap(({ keys: [first = ''], label, does }): Hint[] =>
      does ? [[label ?? first.replace('Escape', 'Esc'), does]] : [],
    );
  return [...own, ...ofFocus];
}

/** Places a box a little above the middle. Its keys do not count, so the body keeps still when they take another row. */
function centred(window: Rect, { cols, rows }: Size, bodyRows: number): { x: number; y: number } {
  const y = clamp(Math.floor((window.rows - bodyRows - 2) * 0.4), 0, window.rows - rows);
  return { x: window.x + Math.floor((window.cols - cols) / 2), y: window.y + y };
}

/** A box above the grid, with its title on its frame and its keys inside. */
export abstract class Dialog implements Overlay {
  readonly standsAlone = true;
  private drawnAt = '';

  constructor(protected app: App) {}

  protected abstract render(window: Size): DialogView;

  get isOpen(): boolean {
    return this.app.overlays.includes(this);
  }

  close(): void {
    this.app.close(this);
  }

  /** The binding with which a dialog that takes no text is left. */
  protected back(does = 'back', ...otherKeys: string[]): Binding {
    return { keys: ['q', ...otherKeys], does, run: () => this.close() };
  }

  /** The status line shows none, since they are in the box. */
  hints(): Hint[] {
    return [];
  }

  draw(canvas: Canvas, window: Rect, focused: boolean): void {
    const view = this.render(window);
    const { title, detail = '', tone = 'accent' } = view;
    const cols = contentCols(window, view.cols === 'full' ? window.cols : view.cols);
    const hintRows = inRows(hintsOf(view), (row) => lineWidth(hintLine(row)) <= cols);
    // In a very short window, the body matters more than the keys.
    const keys = hintRows.slice(0, Math.floor(window.rows / 6)).map(hintLine);
    const bodyRows = stackHeight(view.body, cols);
    const size = { cols: cols + 4, rows: Math.min(bodyRows + keys.length + 3, window.rows) };
    const box = view.cols === 'full' ? window : { ...(view.at?.(size) ?? centred(window, size, bodyRows)), ...size };
    // A muted box is up for a moment only, and the whole screen would flash.
    if (box !== window && !view.at && tone !== 'muted') fadeBackdrop(canvas, window);
    drawBox(canvas, box, { title, detail, tone });
    const room = { ...inside(box), x: box.x + 2, cols };
    const keysAt = room.rows - keys.length;
    drawStack(canvas, { ...room, rows: keysAt }, [...view.body, GAP], focused);
    drawStack(canvas, { ...room, y: room.y + keysAt, rows: keys.length }, keys);
    // A list learns whether it scrolls only by being drawn, so at a new size the keys shown may need another frame.
    const drawnAt = `${box.cols} ${box.rows} ${bodyRows}`;
    if (drawnAt !== this.drawnAt) queueMicrotask(() => this.app.display.redrawAbove());
    this.drawnAt = drawnAt;
  }

  key(name: string, event: KeyEvent): unknown {
    const { keys, focus } = this.view;
    if (focus?.capturesKeys) return focus.key(name, event);
    const binding = keys.filter((one) => !!one).find((one) => one.run && one.keys.includes(name));
    if (binding) return binding.run?.(name);
    return isCancel(name) ? this.close() : focus?.key(name, event);
  }

  paste({ text }: PasteEvent): void {
    this.view.focus?.insert?.(text);
  }

  mouse(event: MouseEvent): void {
    this.view.focus?.mouse?.(event);
  }

  private get view(): DialogView {
    return this.render(this.app.terminal.size);
  }
}

/** Opens a dialog that is too small for a class of its own. `keeps` is as in `Overlay`. */
export function openDialog(app: App, render: (dialog: Dialog) => DialogView, { keeps = false } = {}): Dialog {
  class Small extends Dialog {
    readonly keeps = keeps;
    protected render = () => render(this);
  }
  const dialog = new Small(app);
  app.open(dialog);
  return dialog;
}
