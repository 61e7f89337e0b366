import { focusScreens, isSmall, type Role } from './focus.ts';
import { arrange, COLS_PER_ROW, COMFORTABLE_TILE, type Preset } from './presets.ts';
import { atLeast, type Rect, type Size } from './rect.ts';
import {
  type Axis,
  evenly,
  fits,
  place,
  remove,
  SMALLEST_TILE,
  split,
  surfacesOf,
  swap,
  type Tile,
  type Tree,
  touch,
} from './tree.ts';

/** One screen of the focus layout that the user has split or resized, and the size of the grid at the time. */
export interface ShapedScreen {
  tree: Tree;
  chosenIn: Size;
}

/** Small tiles that the user chose are kept until the grid has shrunk to this part of what it was then. */
const SHRUNK = 0.75;

const isAsChosen = (area: Size, chosenIn: Size | null) =>
  chosenIn !== null && atLeast(area, { cols: chosenIn.cols * SHRUNK, rows: chosenIn.rows * SHRUNK });

const sizeOf = ({ cols, rows }: Size): Size => ({ cols, rows });

/**
 * One grid. It follows a preset, at whatever size it is shown, until the user shapes it by hand. In the focus layout,
 * which a grid too small for its tiles gets by itself, it is several screens, of which one is shown.
 */
export class Tab {
  name: string | null = null;
  preset: Preset | null = 'tiled';
  /** The size of the grid when the user last chose the preset or the shape. Null while it is automatic. */
  chosenIn: Size | null = null;
  shapedScreens: ShapedScreen[] = [];
  /** Caches the surfaces of the tree, since every key asks which tab has the focus. */
  private listed: { tree: Tree; surfaces: string[] } | undefined;

  constructor(
    public tree: Tree,
    private readonly roleOf: (surface: string) => Role,
  ) {}

  get surfaces(): string[] {
    if (this.listed?.tree !== this.tree) this.listed = { tree: this.tree, surfaces: surfacesOf(this.tree) };
    return this.listed.surfaces;
  }

  /** Whether it has the focus layout at this size, by choice or for want of room. */
  showsFocus(area: Rect): boolean {
    if (this.preset === 'focus') return true;
    if (this.surfaces.length === 1) return false;
    const chosen = isAsChosen(area, this.chosenIn);
    if (!chosen && isSmall(area)) return true;
    return !fits(this.wholeTree(area), area, chosen || !this.preset ? SMALLEST_TILE : COMFORTABLE_TILE);
  }

  /** Every surface is in exactly one screen. There is only one, unless the tab shows the focus layout. */
  screens(area: Rect): Tree[] {
    if (!this.showsFocus(area)) return [this.wholeTree(area)];
    const shaped = this.shapedScreens
      .filter(({ tree, chosenIn }) => fits(tree, area, SMALLEST_TILE) && (!isSmall(area) || isAsChosen(area, chosenIn)))
      .map(({ tree }) => tree);
    const taken = new Set(shaped.flatMap(surfacesOf));
    const others = this.surfaces.filter((surface) => !taken.has(surface));
    const position = (screen: Tree) => this.surfaces.indexOf(surfacesOf(screen)[0] ?? '');
    return [...shaped, ...focusScreens(others, this.roleOf, area)].sort((a, b) => position(a) - position(b));
  }

  /** The screen that shows a surface. */
  screenOf(surface: string, area: Rect): Tree {
    return this.screens(area).find((screen) => surfacesOf(screen).includes(surface)) ?? surface;
  }

  /** Where each surface is drawn when it shows. The tiles of different screens overlap. */
  tiles(area: Rect): Tile[] {
    return this.screens(area).flatMap((screen) => place(screen, area));
  }

  choosePreset(preset: Preset, area: Rect): void {
    this.preset = preset;
    this.chosenIn = sizeOf(area);
    this.shapedScreens = [];
  }

  /** Puts a tree that the user has shaped in place of the screen that it was made from. */
  shape(tree: Tree, area: Rect): void {
    if (this.showsFocus(area)) {
      for (const surface of surfacesOf(tree)) this.unshape(surface);
      this.shapedScreens.push({ tree, chosenIn: sizeOf(area) });
      return;
    }
    this.tree = tree;
    this.preset = null;
    this.chosenIn = sizeOf(area);
  }

  swap(a: string, b: string): void {
    this.tree = swap(this.tree, a, b);
    for (const screen of this.shapedScreens) screen.tree = swap(screen.tree, a, b);
  }

  canSplit(surface: string, axis: Axis, area: Rect, share?: number): boolean {
    return fits(split(this.screenOf(surface, area), surface, axis, '', share), area, SMALLEST_TILE);
  }

  split(surface: string, axis: Axis, added: string, area: Rect, share?: number): void {
    const showedFocus = this.showsFocus(area);
    this.shape(split(this.screenOf(surface, area), surface, axis, added, share), area);
    if (showedFocus) this.tree = split(this.tree, surface, axis, added);
  }

  /** Adds a tile if there is comfortable room for one. With `near`, it must be next to that surface. */
  add(added: string, area: Rect, near?: string): boolean {
    const { surfaces, preset } = this;
    const becomesFocus = preset !== null && isSmall(area) && !isAsChosen(area, this.chosenIn);
    if (preset && (becomesFocus || this.showsFocus(area))) return this.addToScreens(added, area, near);
    if (this.showsFocus(area)) {
      if (near) this.tree = split(this.tree, near, 'cols', added);
      return near !== undefined;
    }
    if (!preset && isSmall(area)) return false;
    if (preset) {
      const at = near ? surfaces.indexOf(near) : surfaces.length;
      const order = [at + 1, at]
        .map((index) => surfaces.toSpliced(index, 0, added))
        .find((candidate) => {
          const tiles = place(arrange(preset, candidate, area), area);
          return tiles.every(({ rect }) => atLeast(rect, COMFORTABLE_TILE)) && (!near || touch(tiles, near, added));
        });
      if (order) this.tree = evenly('cols', order);
      if (order || !near) return order !== undefined;
    }
    const largestFirst = this.tiles(area).sort((a, b) => b.rect.cols * b.rect.rows - a.rect.cols * a.rect.rows);
    return largestFirst.some((tile) => (!near || tile.surface === near) && this.halve(tile, added, area));
  }

  /** Removes a tile. Returns false if that leaves the tab empty. */
  remove(surface: string): boolean {
    const rest = remove(this.tree, surface);
    if (rest) this.tree = rest;
    this.unshape(surface);
    if (typeof rest === 'string' && this.preset !== 'focus') {
      this.preset = 'tiled';
      this.chosenIn = null;
    }
    return rest !== undefined;
  }

  private wholeTree(area: Rect): Tree {
    return this.preset ? arrange(this.preset, this.surfaces, area) : this.tree;
  }

  /** The focus layout always has room. A worktree's surfaces stay together, in the order in which they came. */
  private addToScreens(added: string, area: Rect, near: string | undefined): true {
    const { surfaces, roleOf } = this;
    const isShaped = near && this.shapedScreens.some(({ tree }) => surfacesOf(tree).includes(near));
    const tile = isShaped && !isSmall(area) && this.tiles(area).find(({ surface }) => surface === near);
    if (tile && this.halve(tile, added, area)) return true;
    const last = surfaces.findLastIndex((surface) => !near || roleOf(surface).worktree === roleOf(near).worktree);
    this.tree = evenly('cols', surfaces.toSpliced(last + 1, 0, added));
    return true;
  }

  /** Gives half of a tile to `added`, if both halves are comfortable. */
  private halve({ surface, rect }: Tile, added: string, area: Rect): boolean {
    const axes: Axis[] = rect.cols >= rect.rows * COLS_PER_ROW ? ['cols', 'rows'] : ['rows', 'cols'];
    const axis = axes.find((way) => fits(evenly(way, [surface, added]), rect, COMFORTABLE_TILE));
    if (axis) this.split(surface, axis, added, area);
    return axis !== undefined;
  }

  private unshape(surface: string): void {
    this.shapedScreens = this.shapedScreens.flatMap((screen) => {
      const tree = remove(screen.tree, surface);
      return typeof tree === 'object' ? { ...screen, tree } : [];
    });
  }
}
