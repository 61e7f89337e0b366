import type { Rect, Size } from './rect.ts';

/** 0 when the window is too narrow to spare the room. */
function sidebarWidth(cols: number): number {
  if (cols < 72) return 0;
  return cols < 100 ? 25 : cols < 150 ? 28 : 34;
}

/** What the sidebar, on the left, and the status line, at the bottom, leave for tiles. */
export function gridArea({ cols, rows }: Size, sidebar: boolean): Rect {
  const x = sidebar ? sidebarWidth(cols) : 0;
  return { x, y: 0, cols: cols - x, rows: Math.max(1, rows - 1) };
}
