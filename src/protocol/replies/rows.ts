// Packed rows go to the terminal glyph by glyph, so a control character in one would be obeyed.
import { paneIdOf } from '../../layout/tree.ts';
import { forEachCell, type Glyph } from '../../terminal/packed-row.ts';
import type { HostEvents } from '../view.ts';
import { MAX_SCREENS } from './events.ts';

/** The largest scrollback, and a screen. */
export const MAX_HISTORY_ROWS = 1_002_000;
const MAX_POPUPS = 50;
const MAX_SCREEN_BYTES = 32 * 1024 * 1024;
const MAX_CLUSTER_LENGTH = 32;

const isPrintable = (glyph: Glyph) =>
  typeof glyph === 'string'
    ? glyph.length <= MAX_CLUSTER_LENGTH && !/\p{Cc}/u.test(glyph)
    : (glyph >= 0x20 && glyph < 0x7f) || (glyph >= 0xa0 && glyph <= 0x10ffff);

function checkGlyph(glyph: Glyph): void {
  if (!isPrintable(glyph)) throw new Error('a control character on a screen');
}

/** Returns the length of each of the joined rows. Throws unless they are whole, and hold only printable characters. */
export function checkRows(bytes: Buffer, most: number): number[] {
  const lengths: number[] = [];
  for (let at = 0; at < bytes.length; ) {
    const end = at + 4 + bytes.readUInt32LE(at);
    if (end > bytes.length || lengths.push(end - at) > most) throw new Error('rows that do not fit their message');
    forEachCell(bytes.subarray(at + 4, end), checkGlyph);
    at = end;
  }
  return lengths;
}

/** Follows how much of one host's screens the client holds, since many small frames can add up to any amount. */
export class ScreenBudget {
  private readonly rowSizes = new Map<string, number[]>();
  private readonly popups = new Set<string>();
  private total = 0;

  popupOpened(id: string): void {
    if (this.popups.has(id) || this.popups.add(id).size > MAX_POPUPS) throw new Error('too many popups');
  }

  popupClosed(id: string): void {
    this.popups.delete(id);
    this.forget(id);
  }

  paint({ screens, view }: HostEvents['paint'], bytes: Buffer): void {
    const expected = screens.reduce((sum, { changed }) => sum + changed.length, 0);
    const lengths = checkRows(bytes, expected);
    if (lengths.length < expected) throw new Error('a frame that lacks rows');
    let next = 0;
    for (const { pane, changed, height } of screens) {
      const sizes = this.rowSizes.get(pane) ?? [];
      this.rowSizes.set(pane, sizes);
      for (const y of changed) {
        if (y >= height) throw new Error('a row outside its screen');
        const size = lengths[next++] ?? 0;
        this.total += size - (sizes[y] ?? 0);
        sizes[y] = size;
      }
    }
    if (view) {
      const shown = new Set(view.tiles.map(({ surface }) => paneIdOf(surface)));
      for (const id of this.rowSizes.keys()) if (!shown.has(id) && !this.popups.has(id)) this.forget(id);
    }
    if (this.total > MAX_SCREEN_BYTES || this.rowSizes.size > MAX_SCREENS + MAX_POPUPS)
      throw new Error('screens that are too large');
  }

  private forget(id: string): void {
    for (const size of this.rowSizes.get(id) ?? []) this.total -= size ?? 0;
    this.rowSizes.delete(id);
  }
}
