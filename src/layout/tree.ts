import { atLeast, type Direction, type Rect, type Size } from './rect.ts';

/** A leaf is the id of what a tile shows: `pane:ID`, `diff:WORKTREE` or `file:WORKTREE:PATH`. */
export type Tree = string | Split;

/** `cols` puts the parts side by side, `rows` one above the other. */
export type Axis = keyof Size;

export interface Split {
  axis: Axis;
  parts: { tree: Tree; share: number }[];
}

export interface Tile {
  surface: string;
  rect: Rect;
}

/** Below this a tile is of no use, and its tab gets the focus layout. */
export const SMALLEST_TILE: Size = { cols: 16, rows: 5 };

export const paneSurface = (id: string): string => `pane:${id}`;
export const paneIdOf = (surface: string): string | undefined =>
  surface.startsWith('pane:') ? surface.slice(5) : undefined;

/** The worktree that a review or file tile shows. It is empty for the main checkout. */
export const worktreeOf = (surface: string): string | undefined => /^(?:diff|file):([^:]*)/.exec(surface)?.[1];

export const surfacesOf = (tree: Tree): string[] =>
  typeof tree === 'string' ? [tree] : tree.parts.flatMap((part) => surfacesOf(part.tree));

export function evenly(axis: Axis, trees: Tree[]): Tree {
  const [first, second] = trees;
  return first !== undefined && second === undefined
    ? first
    : { axis, parts: trees.map((tree) => ({ tree, share: 1 })) };
}

/** The parts' rectangles. Edges are rounded, not sizes, so that they cover the area exactly. */
function divide({ axis, parts }: Split, area: Rect): { tree: Tree; rect: Rect }[] {
  const total = parts.reduce((sum, part) => sum + part.share, 0);
  const origin = axis === 'cols' ? 'x' : 'y';
  let shares = 0;
  let start = 0;
  return parts.map(({ tree, share }) => {
    shares += share;
    const end = Math.round((area[axis] * shares) / total);
    const rect = { ...area, [origin]: area[origin] + start, [axis]: end - start };
    start = end;
    return { tree, rect };
  });
}

export function place(tree: Tree, area: Rect): Tile[] {
  if (typeof tree === 'string') return [{ surface: tree, rect: area }];
  return divide(tree, area).flatMap((part) => place(part.tree, part.rect));
}

export const fits = (tree: Tree, area: Rect, least: Size): boolean =>
  place(tree, area).every(({ rect }) => atLeast(rect, least));

/** Gives the second half of `surface`'s tile to `added`, or another `share` of it. */
export function split(tree: Tree, surface: string, axis: Axis, added: string, share = 0.5): Tree {
  const divided = (whole: number) => [
    { tree: surface, share: whole * (1 - share) },
    { tree: added, share: whole * share },
  ];
  if (typeof tree === 'string') return tree === surface ? { axis, parts: divided(2) } : tree;
  const parts = tree.parts.flatMap((part) =>
    part.tree === surface && tree.axis === axis
      ? divided(part.share)
      : { tree: split(part.tree, surface, axis, added, share), share: part.share },
  );
  return { axis: tree.axis, parts };
}

/** The tile's room goes to its neighbour, so that no other tile changes size. */
export function remove(tree: Tree, surface: string): Tree | undefined {
  if (typeof tree === 'string') return tree === surface ? undefined : tree;
  const gone = tree.parts.findIndex((part) => part.tree === surface);
  const heir = gone === 0 ? 1 : gone - 1;
  const parts = tree.parts.flatMap((part, index) => {
    const rest = remove(part.tree, surface);
    return rest ? { tree: rest, share: part.share + (index === heir ? (tree.parts[gone]?.share ?? 0) : 0) } : [];
  });
  return parts.length > 1 ? { axis: tree.axis, parts } : parts[0]?.tree;
}

export function swap(tree: Tree, a: string, b: string): Tree {
  if (typeof tree === 'string') return tree === a ? b : tree === b ? a : tree;
  return { axis: tree.axis, parts: tree.parts.map((part) => ({ tree: swap(part.tree, a, b), share: part.share })) };
}

/** The tiles across one side of `from`, wrapping round the grid's edge as tmux does. */
export function neighbours(tiles: Tile[], from: string, direction: Direction): string[] {
  const source = tiles.find((tile) => tile.surface === from)?.rect;
  if (!source) return [];
  const sideways = direction === 'left' || direction === 'right';
  const [at, length, across, breadth] = sideways
    ? (['x', 'cols', 'y', 'rows'] as const)
    : (['y', 'rows', 'x', 'cols'] as const);
  const first = Math.min(...tiles.map(({ rect }) => rect[at]));
  const extent = Math.max(...tiles.map(({ rect }) => rect[at] + rect[length])) - first;
  const forwards = direction === 'right' || direction === 'down';
  return tiles
    .filter(({ surface, rect }) => {
      const [near, far] = forwards ? [source, rect] : [rect, source];
      const touches = (near[at] + near[length] - far[at]) % extent === 0;
      const overlaps = rect[across] < source[across] + source[breadth] && source[across] < rect[across] + rect[breadth];
      return surface !== from && touches && overlaps;
    })
    .map((tile) => tile.surface);
}

/** Whether two tiles share some of an edge. */
export function touch(tiles: Tile[], one: string, other: string): boolean {
  const [a, b] = [one, other].map((surface) => tiles.find((tile) => tile.surface === surface)?.rect);
  if (!a || !b) return false;
  const across = Math.min(a.x + a.cols, b.x + b.cols) - Math.max(a.x, b.x);
  const down = Math.min(a.y + a.rows, b.y + b.rows) - Math.max(a.y, b.y);
  return Math.min(across, down) === 0 && Math.max(across, down) > 0;
}

/** `start` is the left or top edge. `either` is as in tmux: the far edge, or the near one of the last tile. */
type Edge = 'start' | 'end' | 'either';

export interface EdgeMove {
  surface: string;
  axis: Axis;
  edge: Edge;
  /** Cells to the right or down. */
  by: number;
}

/** Moves an edge of a tile as far as asked, or as far as leaves every tile usable. */
export function moveEdge(tree: Tree, area: Rect, move: EdgeMove): Tree {
  for (let by = move.by; by !== 0; by -= Math.sign(by)) {
    const moved = shift(tree, area, { ...move, by });
    if (!moved) return tree;
    if (fits(moved, area, SMALLEST_TILE)) return moved;
  }
  return tree;
}

/** Undefined if no split in `tree` has that edge between two of its parts. */
function shift(tree: Tree, area: Rect, move: EdgeMove): Tree | undefined {
  if (typeof tree === 'string') return undefined;
  const placed = divide(tree, area);
  const index = placed.findIndex((part) => surfacesOf(part.tree).includes(move.surface));
  const holder = placed[index];
  const inner = holder && shift(holder.tree, holder.rect, move);
  if (inner) return { ...tree, parts: tree.parts.map((part, at) => (at === index ? { ...part, tree: inner } : part)) };

  const last = placed.length - 1;
  const before = move.edge === 'start' || (move.edge === 'either' && index === last) ? index - 1 : index;
  if (!holder || tree.axis !== move.axis || before < 0 || before >= last) return undefined;
  const change = (at: number) => (at === before ? move.by : at === before + 1 ? -move.by : 0);
  return { ...tree, parts: placed.map((part, at) => ({ tree: part.tree, share: part.rect[tree.axis] + change(at) })) };
}
