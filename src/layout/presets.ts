import { atLeast, type Size } from './rect.ts';
import { type Axis, evenly, type Tree } from './tree.ts';

/** In the order that "next layout" goes through them. */
export const PRESETS = [
  'tiled',
  'even-horizontal',
  'even-vertical',
  'main-horizontal',
  'main-vertical',
  'focus',
] as const;
export type Preset = (typeof PRESETS)[number];

/** A new pane opens in a new tab rather than make a tile smaller than this. */
export const COMFORTABLE_TILE: Size = { cols: 36, rows: 10 };

/** Text reads best in a tile about three times as many cells wide as high. */
export const COLS_PER_ROW = 3;

function tiled(surfaces: string[], area: Size): Tree {
  const score = (columns: number) => {
    const tile = {
      cols: Math.floor(area.cols / columns),
      rows: Math.floor(area.rows / Math.ceil(surfaces.length / columns)),
    };
    return (atLeast(tile, COMFORTABLE_TILE) ? area.rows : 0) + Math.min(tile.cols / COLS_PER_ROW, tile.rows);
  };
  const columns = surfaces.reduce((best, _, index) => (score(index + 1) > score(best) ? index + 1 : best), 1);
  const rows = Array.from({ length: Math.ceil(surfaces.length / columns) }, (_, row) =>
    evenly('cols', surfaces.slice(row * columns, (row + 1) * columns)),
  );
  return evenly('rows', rows);
}

function mainAndRest([main = '', ...rest]: string[], axis: Axis): Tree {
  if (rest.length === 0) return main;
  const others = evenly(axis === 'cols' ? 'rows' : 'cols', rest);
  return {
    axis,
    parts: [
      { tree: main, share: 3 },
      { tree: others, share: 2 },
    ],
  };
}

/** All the surfaces in one grid. The focus layout never shows them so: see focus.ts. */
export function arrange(preset: Preset, surfaces: string[], area: Size): Tree {
  if (preset === 'tiled' || preset === 'focus') return tiled(surfaces, area);
  if (preset === 'even-horizontal') return evenly('cols', surfaces);
  if (preset === 'even-vertical') return evenly('rows', surfaces);
  return mainAndRest(surfaces, preset === 'main-horizontal' ? 'rows' : 'cols');
}
