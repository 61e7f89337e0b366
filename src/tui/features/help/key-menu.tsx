import { Box } from 'ink';
import { ACTIONS } from '../../../commands/index.ts';
import { type Keymap, keysLabel } from '../../../commands/keymap.ts';
import type { Rect } from '../../../layout/rect.ts';
import type { App } from '../../core/app.ts';
import { drawFrame } from '../../core/chrome/frame.tsx';
import type { Canvas } from '../../core/compositor/canvas.ts';
import { widthOf } from '../../core/compositor/text.ts';
import type { Hint } from '../../core/widget.ts';
import { Label } from '../../widgets/label.tsx';

const GAP = 2;
const MIN_ROWS = 6;

const widest = (entries: Hint[], part: 0 | 1) => Math.max(...entries.map((entry) => widthOf(entry[part])));
const columnCols = (entries: Hint[]) => widest(entries, 0) + 1 + widest(entries, 1);

function Column({ entries }: { entries: Hint[] }) {
  return (
    <Box flexDirection="column">
      {entries.map(([keys, does]) => (
        <Box key={does} columnGap={1}>
          <Box width={widest(entries, 0)} flexShrink={0} justifyContent="flex-end">
            <Label text={keys} tone="accent" bold />
          </Box>
          <Label text={does} yields="truncate-end" />
        </Box>
      ))}
    </Box>
  );
}

/** In the order of the help screen. */
function entriesOf(keymap: Keymap): Hint[] {
  const lines = new Map<string, string[]>();
  for (const { name, menu } of ACTIONS) {
    const keys = keymap.keysOf(name);
    if (menu && keys.length > 0) lines.set(menu, [...(lines.get(menu) ?? []), ...keys]);
  }
  return [...lines].map(([text, keys]) => [keysLabel(keys), text]);
}

/** The shortest columns that fit side by side, or failing that the tallest that the window can show. */
function columnsOf(entries: Hint[], cols: number, maxRows: number): Hint[][] {
  for (let rows = Math.min(MIN_ROWS, maxRows); ; rows++) {
    const columns = Array.from({ length: Math.ceil(entries.length / rows) }, (_, index) =>
      entries.slice(index * rows, (index + 1) * rows),
    );
    if (rows === maxRows || columns.reduce((sum, column) => sum + columnCols(column) + GAP, -GAP) <= cols)
      return columns;
  }
}

/** What can follow the prefix, for whoever pauses after it. Returns where it drew. */
export function drawKeyMenu({ keymap }: App, canvas: Canvas, window: Rect): Rect {
  const columns = columnsOf(entriesOf(keymap), window.cols - 4, Math.max(1, window.rows - 2));
  const rows = Math.min((columns[0]?.length ?? 0) + 2, window.rows);
  const rect = { ...window, y: window.y + window.rows - rows, rows };
  const [helpKey] = keymap.keysOf('help');
  canvas.grid.fill(rect);
  drawFrame(canvas, rect, {
    title: `${keymap.prefix}, then`,
    titleTone: 'accent',
    status: helpKey ? { text: `${helpKey} for every key`, tone: 'accent' } : undefined,
    tone: 'accent',
    border: 'light',
    focused: true,
  });
  let x = rect.x + 2;
  for (const entries of columns) {
    const cols = Math.min(columnCols(entries), rect.x + rect.cols - 2 - x);
    if (cols <= widest(entries, 0) + GAP || rows <= 2) break;
    canvas.ink({ x, y: rect.y + 1, cols, rows: rows - 2 }, Column, { entries });
    x += cols + GAP;
  }
  return rect;
}
