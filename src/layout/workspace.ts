import { ClientLayout } from './client-layout.ts';
import { isSmall, type Role } from './focus.ts';
import { COMFORTABLE_TILE } from './presets.ts';
import { gridArea, type Rect } from './rect.ts';
import { Tab } from './tab.ts';
import { type Axis, evenly, type Tree, worktreeOf } from './tree.ts';

/** Panes that start before any client has attached are laid out for this. */
const ASSUMED_WINDOW = { cols: 200, rows: 50 };

/**
 * Where a new tile goes: in a tab of its own, in half of another tile, next to one, or with `auto`, next to its
 * worktree's agent, or else wherever there is room.
 */
export type Placement = 'auto' | 'tab' | { beside: string; axis: Axis; share?: number | undefined } | { near: string };

/** A project's tabs, and each attached client's layout of them. It only says where things are drawn. */
export class Workspace {
  readonly tabs: Tab[] = [];
  /** The layout that was used last. It outlives its client, and the next one to attach starts from it. */
  latest = new ClientLayout(this.tabs, gridArea(ASSUMED_WINDOW, { side: 'left' }));
  private readonly layouts = new Set<ClientLayout>();
  /** The role of each pane's surface. It must be set before the surface is added. */
  readonly roles = new Map<string, Role>();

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

  addTab(tree: Tree): Tab {
    const tab = new Tab(tree, (surface) => this.roleOf(surface));
    this.tabs.push(tab);
    return tab;
  }

  add(surface: string, placement: Placement, layout: ClientLayout): void {
    const { area } = layout;
    if (typeof placement === 'object' && 'beside' in placement) {
      const tab = this.tabOf(placement.beside);
      if (tab) tab.split(placement.beside, placement.axis, surface, area, placement.share);
      else this.add(surface, 'auto', layout);
      return;
    }
    const near = typeof placement === 'object' ? placement.near : this.agentOf(surface, layout);
    if (placement === 'tab' || !this.addWithRoom(surface, near, layout)) this.addTab(surface);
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

  private roleOf(surface: string): Role {
    return this.roles.get(surface) ?? { worktree: worktreeOf(surface) || null, isAgent: false };
  }

  /** The agent of a surface's worktree, or else whatever was there first. A review of the main checkout has the focused tile. */
  private agentOf(surface: string, layout: ClientLayout): string | undefined {
    const { worktree } = this.roleOf(surface);
    if (worktree === null) return worktreeOf(surface) === undefined ? undefined : layout.focused;
    const members = this.tabs.flatMap((tab) => tab.surfaces).filter((one) => this.roleOf(one).worktree === worktree);
    return layout.byRecency(members).find((one) => this.roleOf(one).isAgent) ?? members[0];
  }

  /** A worktree's tile never takes room from another's, beside which it would seem to belong to that one. */
  private addWithRoom(surface: string, near: string | undefined, { area, tab: current }: ClientLayout): boolean {
    if (near !== undefined && this.addNear(near, surface, area)) return true;
    const { worktree } = this.roleOf(surface);
    const tab = near === undefined ? undefined : this.tabOf(near);
    if (!near || !tab || worktree === null || worktree !== this.roleOf(near).worktree)
      return [current, this.tabs.at(-1)].some((each) => each?.add(surface, area));
    const members = [near, ...tab.surfaces.filter((one) => one !== near && this.roleOf(one).worktree === worktree)];
    if (members.some((member) => tab.add(surface, area, member))) return true;
    if (members.length === tab.surfaces.length) return false;
    // The tab is full, so the worktree moves to one of its own.
    for (const member of members) tab.remove(member);
    const own = this.addTab(evenly('cols', members));
    return own.add(surface, area, near) || own.add(surface, area);
  }

  private addNear(near: string, surface: string, area: Rect): boolean {
    const tab = this.tabOf(near);
    const rect = tab?.tiles(area).find((tile) => tile.surface === near)?.rect;
    if (!tab || !rect) return false;
    // A diff is read downwards, so it takes half of its agent's width rather than half of its height.
    const isTall = worktreeOf(surface) !== undefined && !tab.showsFocus(area) && !isSmall(area);
    if (!isTall || rect.cols < 2 * COMFORTABLE_TILE.cols) return tab.add(surface, area, near);
    tab.split(near, 'cols', surface, area);
    return true;
  }

  private allLayouts(): Set<ClientLayout> {
    return new Set([this.latest, ...this.layouts]);
  }
}
