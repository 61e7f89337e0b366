import type { ScreenUpdate, View } from '../../../protocol/view.ts';
import { joinRows, type PackedRow } from '../../../terminal/packed-row.ts';
import type { Screen } from '../../../terminal/screen.ts';
import type { Pane } from '../panes/pane.ts';
import { currentProfile } from '../profile.ts';
import type { Client } from '../socket/client.ts';

/** Only frames that the client must confirm count. Small frames share a confirmation, which costs as much as one. */
const MAX_FRAMES_IN_FLIGHT = 2;
const CONFIRM_EVERY_BYTES = 8192;
const BYTES_AROUND_A_SCREEN = 256;
/** After a key, this many of the pane's updates skip the wait for the next frame: the echo may come in pieces. */
const URGENT_PAINTS = 3;
const ECHO_WINDOW_MS = 100;

/** A pane or a popup. */
export type Painted = Pick<Pane, 'id' | 'emulator'>;

/** Sends one client what has changed. While the client is behind, changes merge here and nothing is queued. */
export class Painter {
  /** The visible panes and popups, and the screen of each that the client has. */
  private sent = new Map<Painted, Screen | undefined>();
  private readonly dirty = new Set<Painted>();
  private view: View | undefined;
  private viewText = '';
  private inFlight = 0;
  private unconfirmedBytes = 0;
  private lastFrameAt = 0;
  private timer: NodeJS.Timeout | undefined;
  private echo: { pane: Painted; paints: number; until: number } | undefined;

  constructor(private readonly client: Client) {}

  show(view: View, visible: Painted[]): void {
    const text = JSON.stringify(view);
    if (text === this.viewText) return;
    this.viewText = text;
    this.view = view;
    this.sent = new Map([...visible, ...this.client.popups].map((pane) => [pane, this.sent.get(pane)]));
    for (const [pane, screen] of this.sent) if (!screen) this.dirty.add(pane);
    if (this.inFlight < MAX_FRAMES_IN_FLIGHT) this.paintView();
  }

  /** Paints a popup until it is removed, whatever the view shows. */
  addPopup(popup: Painted): void {
    this.sent.set(popup, undefined);
    this.screenChanged(popup);
  }

  removePopup(popup: Painted): void {
    this.sent.delete(popup);
  }

  /** Sends a new view now, even to a client that is behind. */
  paintView(): void {
    if (this.view) this.paint([...this.dirty]);
  }

  expectEcho(pane: Painted): void {
    this.echo = { pane, paints: URGENT_PAINTS, until: performance.now() + ECHO_WINDOW_MS };
  }

  screenChanged(pane: Painted): void {
    if (!this.sent.has(pane)) return;
    this.dirty.add(pane);
    const { echo } = this;
    const urgent = echo?.pane === pane && echo.paints-- > 0 && performance.now() < echo.until;
    if (urgent && this.inFlight <= MAX_FRAMES_IN_FLIGHT) this.paint([pane]);
    else this.schedule();
  }

  painted(): void {
    this.inFlight = Math.max(0, this.inFlight - 1);
    if (this.view || this.dirty.size > 0) this.schedule();
  }

  stop(): void {
    clearTimeout(this.timer);
  }

  private schedule(): void {
    if (this.timer || this.inFlight >= MAX_FRAMES_IN_FLIGHT) return;
    const paintAll = () => {
      this.timer = undefined;
      if (this.inFlight >= MAX_FRAMES_IN_FLIGHT) return;
      this.lastFrameAt = performance.now();
      this.paint([...this.dirty]);
    };
    this.timer = setTimeout(paintAll, Math.max(1, this.lastFrameAt + currentProfile().frameMs - performance.now()));
  }

  private paint(panes: Painted[]): void {
    const screens: ScreenUpdate[] = [];
    const packed: PackedRow[] = [];
    for (const pane of panes) {
      this.dirty.delete(pane);
      if (!this.sent.has(pane)) continue;
      const before = this.sent.get(pane);
      const screen = pane.emulator.screen();
      if (screen === before) continue;
      this.sent.set(pane, screen);
      const { rows, cols, cursor, title, alternate, mouse, colours } = screen;
      const changed: number[] = [];
      rows.forEach((row, y) => {
        if (row === before?.rows[y]) return;
        changed.push(y);
        packed.push(row);
      });
      screens.push({ pane: pane.id, height: rows.length, changed, cols, cursor, title, alternate, mouse, colours });
    }
    if (screens.length === 0 && !this.view) return;
    const bytes = joinRows(packed);
    this.unconfirmedBytes += bytes.length + screens.length * BYTES_AROUND_A_SCREEN;
    const confirm = this.view !== undefined || this.unconfirmedBytes >= CONFIRM_EVERY_BYTES;
    this.client.send('paint', { view: this.view, screens, confirm }, bytes);
    this.view = undefined;
    if (!confirm) return;
    this.unconfirmedBytes = 0;
    this.inFlight++;
  }
}
