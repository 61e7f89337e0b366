import type { ActionName } from '../../commands/index.ts';
import type { Rect } from '../../layout/rect.ts';
import type { KeyEvent, MouseEvent, PasteEvent } from '../../terminal/input.ts';
import type { Canvas } from './compositor/canvas.ts';

/** Keys, and what they do. */
export type Hint = [keys: string, does: string];

/** Something that draws itself and takes input. Later keys wait for a promise that a handler returns. */
export interface Widget {
  draw(canvas: Canvas, rect: Rect, focused: boolean): void;
  /** `name` is the key's canonical name, such as `C-d` or `Enter`. */
  key(name: string, event: KeyEvent): unknown;
  paste?(event: PasteEvent): unknown;
  /** The event is in the window's coordinates. Clicks on a button never come here. */
  mouse?(event: MouseEvent): unknown;
  /** Returns the keys for the status line, the most useful first. Those that do not fit are left off. */
  hints(): Hint[];
  /** A word for the left end of the status line. */
  readonly mode?: string;
}

/** A widget above the grid, which gets all input but the prefix. It is drawn in the whole window less the status line. */
export interface Overlay extends Widget {
  /** Nothing that is drawn beneath it depends on its state, so its own keys need not draw that again. */
  readonly standsAlone?: boolean;
  /** It hides the grid, so nobody is looking at the focused pane. */
  readonly opaque?: boolean;
  /** The id of the host's screen that it shows, so that it is drawn again when that changes. */
  readonly screenId?: string | undefined;
  /** It holds typed text, so it stays open when another action runs. */
  readonly keeps?: boolean;
  /** The name of the worktree that it shows, which actions then act on. */
  readonly worktree?: string;
  /** What is typed in it may be for another machine, so a popup from this one's host opens beneath it. */
  readonly spansMachines?: boolean;
  /** The id of the pane that its text is for, which is then given any image that is dropped on it. */
  readonly forPane?: string | undefined;
  /** While it is on top, it may do an action in its own way, and then returns true. */
  takesAction?(name: ActionName): boolean;
}

/** A widget that stands in for a pane's live screen, so that its text can be scrolled and selected. */
export interface CopyWidget extends Widget {
  mouse(event: MouseEvent): unknown;
  /** Copies the word or the line under the pointer. */
  copyAround(event: MouseEvent, unit: 'word' | 'line'): void;
}

/** What a tile shows when it is not a pane. */
export interface TileWidget extends Widget {
  readonly title: string;
  /** The name of the worktree that it shows. */
  readonly worktree: string;
}
