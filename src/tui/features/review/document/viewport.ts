import { clamp } from '../../../../layout/rect.ts';
import { relocate } from './relocate.ts';
import type { Layout, Row } from './rows.ts';
import type { Section } from './section.ts';

/** Rows kept between the cursor and an edge. */
const MARGIN = 3;

/** Indexes of a section and of one of its rows. */
export interface Place {
  section: number;
  row: number;
}

/**
 * A window on a list of sections. It is pinned to the cursor and not to the top of the document, so files above may
 * load, change or fold without moving what is being read, and no more than a screenful is ever looked at.
 */
export class Viewport {
  sections: Section[] = [];
  layout: Layout = { cols: 80, sideBySide: false, wraps: true };
  height = 24;
  /** The other end of the selection, in the cursor's section. */
  selectedFrom: number | undefined;
  private place: Place = { section: 0, row: 0 };
  /** The rows to which `place.row` refers. */
  private counted: Row[] = [];
  /** The row of the screen that the cursor would like to be on. */
  private offset = 0;

  get cursor(): Place {
    const rows = this.rowsOf(this.place.section);
    if (rows !== this.counted) {
      const follow = (row: number) => relocate(this.counted, row, rows);
      this.place = { ...this.place, row: follow(this.place.row) };
      if (this.selectedFrom !== undefined) this.selectedFrom = follow(this.selectedFrom);
      this.counted = rows;
    }
    return this.place;
  }

  get section(): Section | undefined {
    return this.sections[this.place.section];
  }

  get row(): Row | undefined {
    return this.rowAt(this.cursor);
  }

  /** The first and the last row of the selected lines, or of the cursor's. */
  get selection(): [number, number] {
    const { row } = this.cursor;
    const other = this.selectedFrom ?? row;
    const continues = (next: Row | undefined) => next?.kind === 'code' && next.continues;
    let last = Math.max(row, other);
    while (continues(this.counted[last + 1])) last++;
    return [Math.min(row, other), last];
  }

  rowsOf(section: number): Row[] {
    return this.sections[section]?.laidOut(this.layout).rows ?? [];
  }

  rowAt({ section, row }: Place): Row | undefined {
    return this.rowsOf(section)[row];
  }

  fit(layout: Layout, height: number): void {
    if (JSON.stringify(layout) !== JSON.stringify(this.layout)) this.layout = layout;
    this.height = Math.max(1, height);
  }

  /** The cursor stays in the same file, or else goes to the one that has taken its place. */
  replace(sections: Section[]): void {
    const path = this.section?.path ?? '';
    const same = sections.findIndex((section) => section.path === path || section.file?.oldPath === path);
    this.sections = sections;
    // A review that has just opened goes on where the last one left off.
    const following = sections.findIndex((section) => (path ? section.path > path : section.viewed !== 'yes'));
    if (same >= 0) this.place = { ...this.place, section: same };
    else this.jump({ section: Math.max(0, following), row: 0 }, 0);
  }

  /** Steps over as many of the rows as the document has, and returns how far that was. */
  step({ section, row }: Place, by: number): Place & { moved: number } {
    let at = row + by;
    while (at < 0 && section > 0) at += this.rowsOf(--section).length;
    while (at >= this.rowsOf(section).length && section < this.sections.length - 1) at -= this.rowsOf(section++).length;
    // The document's last row is blank.
    const last = this.rowsOf(section).length - (section === this.sections.length - 1 ? 2 : 1);
    const reached = clamp(at, 0, Math.max(0, last));
    return { section, row: reached, moved: by + reached - at };
  }

  /** The places on screen, from the top. */
  visible(): Place[] {
    const top = this.step(this.cursor, -this.screenRow());
    const places: Place[] = [];
    for (let next = { ...top, moved: 1 }; next.moved && places.length < this.height; next = this.step(next, 1)) {
      if (this.rowAt(next)) places.push({ section: next.section, row: next.row });
    }
    return places;
  }

  /** Returns the cursor's row on screen, chosen so that no room is left blank while there are rows to fill it. */
  screenRow(): number {
    const { cursor, height } = this;
    const below = this.step(cursor, height).moved;
    const wanted = Math.max(Math.min(this.offset, height - 1), height - 1 - below);
    return Math.abs(this.step(cursor, -wanted).moved);
  }

  /** Moves the cursor by a line, over blank rows and the rest of a wrapped line or a comment. */
  move(direction: 1 | -1): void {
    const isStop = (row: Row | undefined) =>
      row?.kind === 'code' ? !row.continues : row?.kind === 'comment' ? row.part === 'top' : row?.kind !== 'blank';
    const reach = Math.max(2, Math.floor(this.height / 2));
    for (let by = 1; by <= reach; by++) {
      const next = this.step(this.cursor, by * direction);
      if (!isStop(this.rowAt(next)) && by < reach) continue;
      if (this.selectedFrom === undefined || next.section === this.place.section)
        this.jump(next, this.withinMargins(this.screenRow() + next.moved));
      return;
    }
  }

  /** Moves the text and the cursor together. */
  page(by: number): void {
    const next = this.step(this.cursor, Math.trunc(by * this.height) || Math.sign(by));
    const place = this.rowAt(next)?.kind === 'blank' ? this.step(next, Math.sign(by)) : next;
    this.jump(place, this.withinMargins(this.screenRow()));
  }

  /** Moves the text, and the cursor only to keep it on screen. */
  scroll(by: number): void {
    const offset = this.screenRow() - by;
    const kept = clamp(offset, 1, this.height - 1);
    const next = this.step(this.cursor, kept - offset);
    this.jump(next, offset + next.moved);
  }

  /** Puts a place a quarter of the way down, unless it is in the upper part of the screen already. */
  reveal(place: Place): void {
    const shown = this.visible().findIndex(({ section, row }) => section === place.section && row === place.row);
    const near = shown >= MARGIN && shown < this.height * 0.6;
    this.jump(place, near ? shown : this.withinMargins(Math.floor(this.height / 4)));
  }

  goToFile(section: number): void {
    if (this.sections[section]) this.jump({ section, row: 0 }, 0);
  }

  jump({ section, row }: Place, screenRow: number): void {
    if (section !== this.cursor.section) this.selectedFrom = undefined;
    this.place = { section, row };
    this.counted = this.rowsOf(section);
    this.offset = screenRow;
  }

  private withinMargins(screenRow: number): number {
    const margin = Math.min(MARGIN, Math.floor((this.height - 1) / 2));
    return clamp(screenRow, margin, this.height - 1 - margin);
  }
}
