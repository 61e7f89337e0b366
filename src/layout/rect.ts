export interface Size {
  cols: number;
  rows: number;
}

export interface Rect extends Size {
  x: number;
  y: number;
}

export type Direction = 'left' | 'right' | 'up' | 'down';

export const contains = (rect: Rect, { x, y }: { x: number; y: number }): boolean =>
  x >= rect.x && x < rect.x + rect.cols && y >= rect.y && y < rect.y + rect.rows;

export const atLeast = (size: Size, least: Size): boolean => size.cols >= least.cols && size.rows >= least.rows;

/** What a tile's frame leaves for its content. */
export const inside = ({ x, y, cols, rows }: Rect): Rect => ({
  x: x + 1,
  y: y + 1,
  cols: Math.max(0, cols - 2),
  rows: Math.max(0, rows - 2),
});

export const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(most, value));

export interface SidebarPlace {
  side: 'left' | 'right';
  width?: number | undefined;
}

/** However wide the sidebar is asked to be, it leaves this many columns for tiles. */
const NARROWEST_GRID = 40;

/** The sidebar's width, or 0 if the window is too narrow for one. */
function sidebarWidth(cols: number, { width }: SidebarPlace): number {
  if (cols < 72) return 0;
  return Math.min(width ?? (cols < 100 ? 25 : cols < 150 ? 28 : 34), cols - NARROWEST_GRID);
}

/** What the sidebar, if it is shown, and the status line, at the bottom, leave for tiles. */
export function gridArea({ cols, rows }: Size, sidebar: SidebarPlace | null): Rect {
  const width = sidebar ? sidebarWidth(cols, sidebar) : 0;
  return { x: sidebar?.side === 'left' ? width : 0, y: 0, cols: cols - width, rows: Math.max(1, rows - 1) };
}

/** What the grid leaves of a window's width, on either side. */
export function sidebarBeside(area: Rect, { cols }: Size): Rect | null {
  if (area.x > 0) return { ...area, x: 0, cols: area.x };
  return area.cols < cols ? { ...area, x: area.cols, cols: cols - area.cols } : null;
}

const POPUP_LIMIT = { cols: 120, rows: 30 };

/**
 * Where a popup's terminal goes in `body`, the window less its status line. A floating one leaves room for its frame,
 * and takes all the width of a narrow window rather than leave slivers at its sides.
 */
export function popupRect(body: Rect, fullWindow: boolean): Rect {
  if (fullWindow) return body;
  const cols = clamp(body.cols < 100 ? body.cols - 2 : body.cols - 12, 1, POPUP_LIMIT.cols);
  const rows = clamp(body.rows - 4, 1, POPUP_LIMIT.rows);
  return { x: body.x + Math.floor((body.cols - cols) / 2), y: body.y + Math.floor((body.rows - rows) / 2), cols, rows };
}
