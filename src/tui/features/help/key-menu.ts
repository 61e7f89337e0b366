import { ACTIONS } from '../../../commands/index.ts';
import { type Keymap, keysLabel } from '../../../commands/keymap.ts';
import type { Rect } from '../../../layout/rect.ts';
import { drawBox } from '../../core/chrome/frame.tsx';
import type { Canvas } from '../../core/compositor/canvas.ts';
import { widthOf } from '../../core/compositor/text.ts';
import type { Hint } from '../../core/widget.ts';
import type { Line } from '../../widgets/line.tsx';
import { drawStack } from '../../widgets/stack.ts';

const GAP = 2;
const MIN_ROWS = 6;
const MAX_HELP = 18;

const widest = (entries: Hint[], part: 0 | 1) => Math.max(...entries.map((entry) => widthOf(entry[part])));
const columnCols = (entries: Hint[]) => widest(entries, 0) + 1 + widest(entries, 1);

function entriesOf(keymap: Keymap): Hint[] {
  const keysByText = new Map<string, string[]>();
  for (const { name, menu } of ACTIONS) {
    const keys = keymap.keysOf(name);
    if (menu && keys.length > 0) keysByText.set(menu, [...(keysByText.get(menu) ?? []), ...keys]);
  }
  const own = [...keymap.bound]
    .filter(([key]) => !keymap.actionFor(key)?.menu)
    .map(
      ([key, { help }]): Hint => [keysLabel([key]), help.length > MAX_HELP ? `${help.slice(0, MAX_HELP - 1)}…` : help],
    );
  return [...own, ...[...keysByText].map(([text, keys]): Hint => [keysLabel(keys), text])];
}

/** Returns the shortest columns that fit side by side, or failing that the tallest that the window can show. */
function columnsOf(entries: Hint[], cols: number, maxRows: number): Hint[][] {
  for (let rows = Math.min(MIN_ROWS, maxRows); ; rows++) {
    const columns = Array.from({ length: Math.ceil(entries.length / rows) }, (_, index) =>
      entries.slice(index * rows, (index + 1) * rows),
    );
    if (rows === maxRows || columns.reduce((sum, column) => sum + columnCols(column) + GAP, -GAP) <= cols)
      return columns;
  }
}

/** Draws the keys that can follow the prefix, for a user who pauses after it. Returns where it drew. */
export function drawKeyMenu(keymap: Keymap, canvas: Canvas, window: Rect): Rect {
  const columns = columnsOf(entriesOf(keymap), window.cols - 4, Math.max(1, window.rows - 2));
  const rows = Math.min((columns[0]?.length ?? 0) + 2, window.rows);
  const rect = { ...window, y: window.y + window.rows - rows, rows };
  const [helpKey] = keymap.keysOf('help');
  const status = helpKey ? ({ text: `${helpKey} for every key`, tone: 'accent' } as const) : undefined;
  drawBox(canvas, rect, { title: `${keymap.prefix}, then`, status });
  let x = rect.x + 2;
  for (const entries of columns) {
    const keysCols = widest(entries, 0);
    const cols = Math.min(columnCols(entries), rect.x + rect.cols - 2 - x);
    if (cols <= keysCols + GAP) break;
    const lineOf = ([keys, does]: Hint): Line => [
      { text: keys, tone: 'accent', bold: true, cols: keysCols, align: 'right' },
      { text: ` ${does}`, yields: 'truncate-end' },
    ];
    drawStack(canvas, { x, y: rect.y + 1, cols, rows: rows - 2 }, entries.map(lineOf));
    x += cols + GAP;
  }
  return rect;
}
