import { ClientLayout } from './client-layout.ts';
import { gridArea, type Rect } from './rect.ts';
import { Tab } from './tab.ts';
import type { Axis } from './tree.ts';

/** Panes that start before any client has attached are laid out for this. */
const ASSUMED_WINDOW = { cols: 200, rows: 50 };

/** Where a new tile goes: wherever there is room, in a tab of its own, or in half of another tile. */
export type Placement = 'auto' | 'tab' | { beside: string; axis: Axis };

/** A project's tabs, and each attached client's layout of them. It only says where things are drawn. */
export class Workspace {
  readonly tabs: Tab[] = [];
  /** The layout that was used last. It outlives its client, and the next one to attach starts from it. */
  latest = new ClientLayout(this.tabs, gridArea(ASSUMED_WINDOW, true));
  private readonly layouts = new Set<ClientLayout>();

  get occupied(): boolean {
    return this.layouts.size > 0;
  }

  attach(area: Rect): ClientLayout {
    this.latest = this.latest.copy(area);
    this.layouts.add(this.latest);
    return this.latest;
  }

  detach(layout: ClientLayout): void {
    this.layouts.delete(layout);
    if (this.latest === layout) this.latest = [...this.layouts].at(-1) ?? layout;
  }

  isAttached(layout: ClientLayout): boolean {
    return this.layouts.has(layout);
  }

  tabOf(surface: string): Tab | undefined {
    return this.tabs.find((tab) => tab.surfaces.includes(surface));
  }

  add(surface: string, placement: Placement, layout: ClientLayout): void {
    if (typeof placement === 'object') {
      const tab = this.tabOf(placement.beside);
      if (tab) tab.split(placement.beside, placement.axis, surface, layout.area);
      else this.add(surface, 'auto', layout);
      return;
    }
    const added = placement === 'auto' && [layout.tab, this.tabs.at(-1)].some((tab) => tab?.add(surface, layout.area));
    if (!added) this.tabs.push(new Tab(surface));
  }

  remove(surface: string): void {
    const tab = this.tabOf(surface);
    if (!tab) return;
    for (const layout of this.allLayouts()) layout.forget(surface);
    if (!tab.remove(surface)) this.tabs.splice(this.tabs.indexOf(tab), 1);
  }

  focusEverywhere(surface: string): void {
    for (const layout of this.allLayouts()) layout.focus(surface);
  }

  private allLayouts(): Set<ClientLayout> {
    return new Set([this.latest, ...this.layouts]);
  }
}
