import { atLeast, type Rect } from './rect.ts';
import { type Axis, divide, place, SMALLEST_TILE, surfacesOf, type Tree } from './tree.ts';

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
    if (place(moved, area).every(({ rect }) => atLeast(rect, SMALLEST_TILE))) return moved;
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
