import { arrange, COLS_PER_ROW, COMFORTABLE_TILE, type Preset } from './presets.ts';
import type { Rect } from './rect.ts';
import {
  type Axis,
  evenly,
  fits,
  place,
  remove,
  SMALLEST_TILE,
  split,
  surfacesOf,
  type Tile,
  type Tree,
} from './tree.ts';

/** One grid. It follows a preset, at whatever size it is shown, until the user shapes it by hand. */
export class Tab {
  name: string | null = null;
  preset: Preset | null = 'tiled';
  /** Caches the surfaces of the tree, since every key asks which tab has the focus. */
  private listed: { tree: Tree; surfaces: string[] } | undefined;

  constructor(public tree: Tree) {}

  get surfaces(): string[] {
    if (this.listed?.tree !== this.tree) this.listed = { tree: this.tree, surfaces: surfacesOf(this.tree) };
    return this.listed.surfaces;
  }

  treeIn(area: Rect): Tree {
    return this.preset ? arrange(this.preset, this.surfaces, area) : this.tree;
  }

  tiles(area: Rect): Tile[] {
    return place(this.treeIn(area), area);
  }

  shape(tree: Tree): void {
    this.tree = tree;
    this.preset = null;
  }

  canSplit(surface: string, axis: Axis, area: Rect): boolean {
    return fits(split(this.treeIn(area), surface, axis, ''), area, SMALLEST_TILE);
  }

  split(surface: string, axis: Axis, added: string, area: Rect): void {
    this.shape(split(this.treeIn(area), surface, axis, added));
  }

  /** Adds a tile if there is comfortable room for one. */
  add(added: string, area: Rect): boolean {
    if (this.preset) {
      const surfaces = [...this.surfaces, added];
      if (!fits(arrange(this.preset, surfaces, area), area, COMFORTABLE_TILE)) return false;
      this.tree = evenly('cols', surfaces);
      return true;
    }
    const largestFirst = this.tiles(area).sort((a, b) => b.rect.cols * b.rect.rows - a.rect.cols * a.rect.rows);
    for (const { surface, rect } of largestFirst) {
      const axes: Axis[] = rect.cols >= rect.rows * COLS_PER_ROW ? ['cols', 'rows'] : ['rows', 'cols'];
      const axis = axes.find((way) => fits(evenly(way, [surface, added]), rect, COMFORTABLE_TILE));
      if (axis) {
        this.split(surface, axis, added, area);
        return true;
      }
    }
    return false;
  }

  /** Removes a tile. Returns false if that leaves the tab empty. */
  remove(surface: string): boolean {
    const rest = remove(this.tree, surface);
    if (rest) this.tree = rest;
    if (typeof rest === 'string') this.preset = 'tiled';
    return rest !== undefined;
  }
}
