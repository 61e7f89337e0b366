import { Box } from 'ink';
import type { Rect } from '../../layout/rect.ts';
import { keysLabel } from '../actions/keymap.ts';
import type { App } from '../app.ts';
import { drawFrame } from '../chrome/frame.tsx';
import { Label } from '../chrome/label.tsx';
import type { Canvas } from '../compositor/canvas.ts';
import type { Hint } from '../widget.ts';

const COLUMN_COLS = 25;
const KEYS_COLS = 9;

function Column({ entries }: { entries: Hint[] }) {
  return (
    <Box flexDirection="column">
      {entries.map(([keys, does]) => (
        <Box key={does} columnGap={1}>
          <Box width={KEYS_COLS} flexShrink={0} justifyContent="flex-end">
            <Label text={keys} tone="accent" bold yields="truncate-end" />
          </Box>
          <Label text={does} yields="truncate-end" />
        </Box>
      ))}
    </Box>
  );
}

/** What can follow the prefix, for whoever pauses after it. Returns where it drew. */
export function drawKeyMenu({ keymap }: App, canvas: Canvas, window: Rect): Rect {
  const keysByBrief = new Map<string, string[]>();
  for (const action of keymap.actions) {
    const keys = keymap.keysOf(action);
    if (action.brief && keys.length > 0)
      keysByBrief.set(action.brief, [...(keysByBrief.get(action.brief) ?? []), ...keys]);
  }
  const entries = [...keysByBrief].map(([brief, keys]): Hint => [keysLabel(keys), brief]);
  const columns = Math.max(1, Math.floor((window.cols - 2) / COLUMN_COLS));
  const height = Math.ceil(entries.length / columns);
  const rows = Math.min(height + 2, window.rows);
  const rect = { ...window, y: window.y + window.rows - rows, rows };
  canvas.grid.fill(rect);
  drawFrame(canvas, rect, {
    title: `${keymap.prefix}, then`,
    titleTone: 'accent',
    tone: 'accent',
    border: 'light',
    focused: true,
  });
  for (let column = 0; column * height < entries.length; column++) {
    const place = {
      x: rect.x + 1 + column * COLUMN_COLS,
      y: rect.y + 1,
      cols: Math.min(COLUMN_COLS, rect.cols - 2),
      rows: rows - 2,
    };
    canvas.ink(place, Column, { entries: entries.slice(column * height, (column + 1) * height) });
  }
  return rect;
}
