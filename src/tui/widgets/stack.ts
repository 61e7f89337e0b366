import type { Rect } from '../../layout/rect.ts';
import type { KeyEvent, MouseEvent } from '../../terminal/input.ts';
import type { Canvas } from '../core/compositor/canvas.ts';
import type { Hint } from '../core/widget.ts';
import { drawLine, type Line } from './line.tsx';
import type { Tone } from './theme.ts';
import { wrapped } from './wrapped.ts';

/** Something of one or more rows, such as a list or a form. */
export interface Block {
  /** How many rows it would like at this width. */
  height(cols: number): number;
  /** The fewest rows that it can do with. A block that names them scrolls, and also takes any rows that are spare. */
  readonly leastRows?: number;
  draw(canvas: Canvas, rect: Rect, focused: boolean): void;
}

/** A block that takes input. */
export interface Control {
  /** Returns a falsy value if it had no use for the key. */
  key(name: string, event: KeyEvent): unknown;
  insert?(text: string): void;
  mouse?(event: MouseEvent): void;
  hints?(): Hint[];
  /** While this is true it gets every key, as a list does while a search is typed. */
  readonly capturesKeys?: boolean;
}

/** An empty row, which is the first thing to go in a short window. */
export const GAP: Block = { height: () => 1, draw: () => {} };

export type Part = Block | Line | false | null | undefined | '';

/** Prose, wrapped between words. With `rows`, it is always that tall, so that its dialog keeps still. */
export function paragraph(text: string, { tone, rows }: { tone?: Tone; rows?: number } = {}): Block {
  return {
    height: (cols) => rows ?? wrapped(text, cols).length,
    draw(canvas, rect) {
      for (const [index, row] of wrapped(text, rect.cols).slice(0, rect.rows).entries())
        drawLine(canvas, { ...rect, y: rect.y + index }, [{ text: row, tone }]);
    },
  };
}

const blockOf = (line: Line): Block => ({ height: () => 1, draw: (canvas, rect) => drawLine(canvas, rect, line) });

const blocksOf = (parts: Part[]): Block[] =>
  parts.filter((part) => !!part).map((part) => (Array.isArray(part) ? blockOf(part) : part));

export const stackHeight = (parts: Part[], cols: number): number =>
  blocksOf(parts).reduce((sum, block) => sum + block.height(cols), 0);

/** Draws parts one below another. When rows are short, blocks that scroll give way, then gaps, then the last parts. */
export function drawStack(canvas: Canvas, rect: Rect, parts: Part[], focused = false): void {
  const slots = blocksOf(parts).map((block) => ({ block, rows: block.height(rect.cols) }));
  let excess = slots.reduce((sum, { rows }) => sum + rows, -rect.rows);
  const shrink = (least: (block: Block) => number | undefined) => {
    for (const slot of slots) {
      const taken = Math.min(excess, Math.max(0, slot.rows - (least(slot.block) ?? slot.rows)));
      if (least(slot.block) === undefined) continue;
      slot.rows -= taken;
      excess -= taken;
    }
  };
  shrink(({ leastRows }) => leastRows);
  if (excess > 0) shrink((block) => (block === GAP ? 0 : undefined));
  if (excess > 0) shrink(({ leastRows }) => leastRows && 1);
  let { y } = rect;
  for (const { block, rows } of slots) {
    const place = { ...rect, y, rows: Math.min(rows, rect.y + rect.rows - y) };
    if (place.rows > 0) block.draw(canvas, place, focused);
    y += rows;
  }
}
