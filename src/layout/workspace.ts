import type { Rect } from './rect.ts';
import { Seat } from './seat.ts';
import { Tab } from './tab.ts';
import type { Axis } from './tree.ts';
import { gridArea } from './window.ts';

/** Panes that start before any client has attached are laid out for this. */
const ASSUMED_WINDOW = { cols: 200, rows: 50 };

/** Where a new tile goes: wherever there is room, in a tab of its own, or in half of another tile. */
export type Placement = 'auto' | 'tab' | { beside: string; axis: Axis };

/** A project's tabs, and every seat at them. It only says where things are drawn. */
export class Workspace {
  readonly tabs: Tab[] = [];
  /** The seat that was used last. It outlives its client, and the next one to attach starts from it. */
  latest = new Seat(this.tabs, gridArea(ASSUMED_WINDOW, true));
  private readonly seats = new Set<Seat>();

  get occupied(): boolean {
    return this.seats.size > 0;
  }

  takeSeat(area: Rect): Seat {
    this.latest = this.latest.copy(area);
    this.seats.add(this.latest);
    return this.latest;
  }

  leaveSeat(seat: Seat): void {
    this.seats.delete(seat);
    if (this.latest === seat) this.latest = [...this.seats].at(-1) ?? seat;
  }

  isTaken(seat: Seat): boolean {
    return this.seats.has(seat);
  }

  tabOf(surface: string): Tab | undefined {
    return this.tabs.find((tab) => tab.surfaces.includes(surface));
  }

  add(surface: string, placement: Placement, seat: Seat): void {
    if (typeof placement === 'object') {
      const tab = this.tabOf(placement.beside);
      if (tab) tab.split(placement.beside, placement.axis, surface, seat.area);
      else this.add(surface, 'auto', seat);
      return;
    }
    const added = placement === 'auto' && [seat.tab, this.tabs.at(-1)].some((tab) => tab?.add(surface, seat.area));
    if (!added) this.tabs.push(new Tab(surface));
  }

  remove(surface: string): void {
    const tab = this.tabOf(surface);
    if (!tab) return;
    for (const seat of this.everySeat()) seat.forget(surface);
    if (!tab.remove(surface)) this.tabs.splice(this.tabs.indexOf(tab), 1);
  }

  focusEverywhere(surface: string): void {
    for (const seat of this.everySeat()) seat.focus(surface);
  }

  private everySeat(): Set<Seat> {
    return new Set([this.latest, ...this.seats]);
  }
}
