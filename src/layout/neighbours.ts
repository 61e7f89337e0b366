import type { Direction } from './rect.ts';
import type { Tile } from './tree.ts';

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
