import type { Cursor } from '../../terminal/screen.ts';
import { INVERSE } from '../../terminal/style.ts';
import type { Line } from './line.ts';

/** Where typed text may go. */
export interface Caret {
  x: number;
  y: number;
  /** False for a hidden cursor that merely rests there. */
  shown: boolean;
}

/** How far above a parked cursor a drawn caret is looked for: past a footer, or a list of completions. */
const DRAWN_CARET_ROWS = 16;

function drawnCaret(line: Line | undefined): number {
  const inverse = line?.cells.flatMap(({ text, style }, x) => (style.fg & INVERSE && text ? [x] : [])) ?? [];
  return inverse.length === 1 ? (inverse[0] ?? -1) : -1;
}

/** The cursor, and then a caret drawn as one inverse cell by a program that parks the cursor below its frame. */
export function* carets(lines: readonly Line[], { x, y, visible }: Cursor): Generator<Caret> {
  yield { x, y, shown: visible || drawnCaret(lines[y]) === x };
  if (visible) return;
  for (let row = y; row >= Math.max(0, y - DRAWN_CARET_ROWS); row--) {
    const column = drawnCaret(lines[row]);
    if (column >= 0) return yield { x: column, y: row, shown: true };
  }
}
