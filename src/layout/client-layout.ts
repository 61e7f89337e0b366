import { atLeast, type Rect } from './rect.ts';
import type { Tab } from './tab.ts';
import { SMALLEST_TILE, type Tile } from './tree.ts';

/** Why one tile has the whole grid. */
export type Alone = 'zoomed' | 'cramped';

/** One client's place in a project's tabs. The current tab, the last tab and each tab's focus all follow from `recent`. */
export class ClientLayout {
  constructor(
    private readonly tabs: readonly Tab[],
    public area: Rect,
    /** Surfaces, the most recently focused first. */
    public recent: string[] = [],
    private readonly zoomed = new Set<string>(),
  ) {}

  copy(area: Rect): ClientLayout {
    return new ClientLayout(this.tabs, area, [...this.recent], new Set(this.zoomed));
  }

  get tab(): Tab | undefined {
    return this.tabOf(this.focused ?? '');
  }

  get lastTab(): Tab | undefined {
    const current = this.tab;
    return this.recent.map((surface) => this.tabOf(surface)).find((tab) => tab && tab !== current);
  }

  get focused(): string | undefined {
    // This runs for every key, so it avoids building the list of tabs.
    for (const surface of this.recent) if (this.tabOf(surface)) return surface;
    return this.tabs[0]?.surfaces[0];
  }

  /** `surfaces`, the most recently focused first. */
  byRecency(surfaces: string[]): string[] {
    return [...new Set([...this.recent.filter((surface) => surfaces.includes(surface)), ...surfaces])];
  }

  focusIn(tab: Tab): string {
    return this.byRecency(tab.surfaces)[0] ?? '';
  }

  focus(surface: string): void {
    const siblings = this.tabOf(surface)?.surfaces ?? [];
    for (const sibling of siblings) if (sibling !== surface) this.zoomed.delete(sibling);
    const before = this.focused;
    this.recent = [...new Set([surface, ...(before ? [before] : []), ...this.recent])];
  }

  /** Call before a surface leaves its tab: the focus stays in that tab if it can. */
  forget(surface: string): void {
    const heir = this.focused === surface && this.tab ? this.byRecency(this.tab.surfaces)[1] : undefined;
    if (heir) this.focus(heir);
    this.recent = this.recent.filter((other) => other !== surface);
    this.zoomed.delete(surface);
  }

  toggleZoom(): void {
    const { focused } = this;
    if (focused && !this.zoomed.delete(focused) && this.tab?.surfaces.length !== 1) this.zoomed.add(focused);
  }

  unzoom(): void {
    if (this.focused) this.zoomed.delete(this.focused);
  }

  /** Where every surface of a tab would be drawn, and which of them show. */
  layOut(tab: Tab): { all: Tile[]; shown: Tile[]; alone: Alone | null } {
    const tiles = tab.tiles(this.area);
    const focused = this.focusIn(tab);
    const cramped = tiles.some(({ rect }) => !atLeast(rect, SMALLEST_TILE));
    if (tiles.length === 1 || !(cramped || this.zoomed.has(focused))) return { all: tiles, shown: tiles, alone: null };
    // When cramped they all take the whole area, so that moving the focus resizes nothing.
    const all = tiles.map((tile) => (cramped || tile.surface === focused ? { ...tile, rect: this.area } : tile));
    return { all, shown: all.filter((tile) => tile.surface === focused), alone: cramped ? 'cramped' : 'zoomed' };
  }

  private tabOf(surface: string): Tab | undefined {
    return this.tabs.find((tab) => tab.surfaces.includes(surface));
  }
}
