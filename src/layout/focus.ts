// The focus layout shows one worktree at a time: its agent at full size, and what runs beside it where there is room.
import { COMFORTABLE_TILE } from './presets.ts';
import type { Rect, Size } from './rect.ts';
import { type Axis, evenly, fits, type Tree } from './tree.ts';

/** What a layout knows of a tile's content. */
export interface Role {
  /** The name of its worktree, or null in the main checkout. */
  worktree: string | null;
  isAgent: boolean;
}

/** A terminal of 80 by 24 in its frame. Agents are written for it, so nothing beside one may leave it less. */
const FULL_SIZE: Size = { cols: 82, rows: 26 };
/** The part of the grid that the tiles beside or below an agent would like. */
const SIDE_SHARE: Size = { cols: 0.38, rows: 0.28 };
/** In a smaller tile, an agent cuts most of its dialogs. */
const USEFUL_TILE: Size = { cols: 41, rows: 16 };

/** Whether the grid is too small for two useful tiles. */
export const isSmall = ({ cols, rows }: Size): boolean =>
  (cols < 2 * USEFUL_TILE.cols && rows < 2 * USEFUL_TILE.rows) || cols < USEFUL_TILE.cols || rows < USEFUL_TILE.rows;

function withSide(main: string, side: string[], axis: Axis, area: Rect): Tree | undefined {
  const wanted = Math.max(COMFORTABLE_TILE[axis], Math.round(area[axis] * SIDE_SHARE[axis]));
  const share = Math.min(wanted, area[axis] - FULL_SIZE[axis]);
  const parts = [
    { tree: main, share: area[axis] - share },
    { tree: evenly(axis === 'cols' ? 'rows' : 'cols', side), share },
  ];
  return share > 0 && fits({ axis, parts }, area, COMFORTABLE_TILE) ? { axis, parts } : undefined;
}

/** The first screen holds `main` and as many of `side` as fit. Each of the others has a screen to itself. */
function screensAround(main: string, side: string[], area: Rect): Tree[] {
  for (let count = side.length; count > 0; count--) {
    const shown = side.slice(0, count);
    const tree = withSide(main, shown, 'cols', area) ?? withSide(main, shown, 'rows', area);
    if (tree) return [tree, ...side.slice(count)];
  }
  return [main, ...side];
}

/** Divides surfaces into screens, of which one is shown at a time. No screen holds two agents or two worktrees. */
export function focusScreens(surfaces: string[], roleOf: (surface: string) => Role, area: Rect): Tree[] {
  const worktrees = new Set(surfaces.map((surface) => roleOf(surface).worktree));
  return [...worktrees].flatMap((worktree) => {
    const members = surfaces.filter((surface) => roleOf(surface).worktree === worktree);
    const agents = members.filter((surface) => roleOf(surface).isAgent);
    const [main = '', ...side] = [...agents.slice(0, 1), ...members.filter((surface) => !agents.includes(surface))];
    return [...screensAround(main, side, area), ...agents.slice(1)];
  });
}
