import type { Direction, Rect } from './rect.ts';
import type { Tab } from './tab.ts';
import { neighbours, place, surfacesOf, type Tile } from './tree.ts';

/** Why some of a tab's tiles are hidden: the user's zoom, the zoom on a question, or the focus layout. */
export type Alone = 'zoomed' | 'enlarged' | 'focus';

/** One client's place in a project's tabs. The current tab, the last tab and each tab's focus all follow from `recent`. */
export class ClientLayout {
  /** The tile that has the whole grid until its question is answered. With `cover`, it has the sidebar's room too. */
  private enlarged: { surface: string; cover?: { rect: Rect; forArea: Rect } } | undefined;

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
    if (this.enlarged?.surface !== surface) this.enlarged = undefined;
    const before = this.focused;
    this.recent = [...new Set([surface, ...(before ? [before] : []), ...this.recent])];
  }

  /** Call before a surface leaves its tab: the focus stays in that tab if it can. */
  forget(surface: string): void {
    const heir = this.focused === surface && this.tab ? this.byRecency(this.tab.surfaces)[1] : undefined;
    if (heir) this.focus(heir);
    this.recent = this.recent.filter((other) => other !== surface);
    this.zoomed.delete(surface);
    this.shrink(surface);
  }

  get isZoomed(): boolean {
    return this.zoomed.has(this.focused ?? '');
  }

  toggleZoom(): void {
    const { focused, tab } = this;
    if (!focused || !tab) return;
    if (this.isZoomed || this.layOut(tab).alone === 'enlarged') this.unzoom();
    else if (tab.screenOf(focused, this.area) !== focused) this.zoomed.add(focused);
  }

  unzoom(tab = this.tab): void {
    if (tab === this.tab) this.enlarged = undefined;
    for (const surface of tab?.surfaces ?? []) this.zoomed.delete(surface);
  }

  /** Gives the focused tile the grid, or `rect`, until `shrink` or a move of the focus. The user's zoom is not touched. */
  enlarge(rect?: Rect): void {
    const { focused: surface, area: forArea } = this;
    if (surface) this.enlarged = { surface, ...(rect && { cover: { rect, forArea } }) };
  }

  isEnlarged(surface: string): boolean {
    return this.enlarged?.surface === surface;
  }

  shrink(surface: string): void {
    if (this.isEnlarged(surface)) this.enlarged = undefined;
  }

  /** The grid as it is drawn now. */
  get shownArea(): Rect {
    const { enlarged, area } = this;
    return enlarged?.cover?.forArea === area && enlarged.surface === this.focused ? enlarged.cover.rect : area;
  }

  /** Where every surface of a tab would be drawn, and which of them show. */
  layOut(tab: Tab): { all: Tile[]; shown: Tile[]; alone: Alone | null } {
    const focused = this.focusIn(tab);
    // Every screen keeps its own sizes, so that moving the focus resizes nothing.
    const screens = tab.screens(this.area).map((screen) => place(screen, this.area));
    const tiles = screens.find((screen) => screen.some(({ surface }) => surface === focused)) ?? [];
    const rect = tab === this.tab ? this.shownArea : this.area;
    const zoom = this.zoomed.has(focused) ? 'zoomed' : this.enlarged?.surface === focused && 'enlarged';
    if (!zoom || (tiles.length === 1 && rect === this.area))
      return { all: screens.flat(), shown: tiles, alone: screens.length > 1 ? 'focus' : null };
    const whole = { surface: focused, rect };
    return {
      all: screens.flat().map((tile) => (tile.surface === focused ? whole : tile)),
      shown: [whole],
      alone: zoom,
    };
  }

  /**
   * Where an arrow key takes the focus. It wraps round the grid's edge, as in tmux. In the focus layout, it goes over
   * the edge to the screen before or after.
   */
  neighbour(direction: Direction): string | undefined {
    const { tab, focused, area } = this;
    if (!tab || !focused) return undefined;
    const screens = tab.screens(area);
    const index = screens.findIndex((screen) => surfacesOf(screen).includes(focused));
    const tiles = place(screens[index] ?? focused, area);
    const forwards = direction === 'right' || direction === 'down';
    const origin = direction === 'left' || direction === 'right' ? 'x' : 'y';
    const at = (surface: string) => tiles.find((tile) => tile.surface === surface)?.rect[origin] ?? 0;
    const near = neighbours(tiles, focused, direction);
    const next = screens.at((index + (forwards ? 1 : -1)) % screens.length) ?? focused;
    const overTheEdge = screens.length > 1 && !near.some((surface) => at(surface) > at(focused) === forwards);
    return this.byRecency(overTheEdge ? surfacesOf(next) : near)[0];
  }

  private tabOf(surface: string): Tab | undefined {
    return this.tabs.find((tab) => tab.surfaces.includes(surface));
  }
}
