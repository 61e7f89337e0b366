import type { ScreenUpdate } from '../../protocol/view.ts';
import { splitRows } from '../../terminal/packed-row.ts';
import type { Screen } from '../../terminal/screen.ts';

/** Applies a frame's changed rows to the screens, which are keyed by pane. */
export function updateScreens(screens: Map<string, Screen>, updates: ScreenUpdate[], bytes: Buffer): void {
  const packed = splitRows(bytes);
  let next = 0;
  for (const { pane, height, changed, cols, cursor, title, alternate, mouse, colours } of updates) {
    const rows = screens.get(pane)?.rows.slice(0, height) ?? [];
    // Each row is copied, or one unchanged row would keep its whole message alive.
    for (const y of changed) rows[y] = Buffer.from(packed[next++] ?? []);
    screens.set(pane, { rows, cols, cursor, title, alternate, mouse, colours });
  }
}
