import { clamp, contains, inside, type Rect } from '../../../layout/rect.ts';
import { type Axis, paneIdOf, type Tile } from '../../../layout/tree.ts';
import { type MouseEvent, SHIFT } from '../../../terminal/input.ts';
import type { App } from '../app.ts';
import { firstRowShown } from '../chrome/pane-content.ts';

const MULTI_CLICK_MS = 400;

type Gesture = (event: MouseEvent) => unknown;

const isWheel = ({ button }: MouseEvent) => button.startsWith('wheel');

/** Decides what each press is for. The moves and the release that follow go to the same place. */
export class MouseRouter {
  private gesture: Gesture | undefined;
  private onlyFocusing = false;
  private lastClick = { x: -1, y: -1, at: 0, count: 0 };

  constructor(private readonly app: App) {}

  /** `at` is when it arrived: the second click of two may have waited for the first. */
  route(event: MouseEvent, at: number): unknown {
    const { app, gesture } = this;
    if (event.action === 'press' && !isWheel(event)) return this.press(event, this.countClick(event, at));
    if (event.action === 'release') this.gesture = undefined;
    if (gesture && !isWheel(event)) return gesture(event);
    const overlay = app.overlays.at(-1);
    const tile = this.tileAt(event);
    const widget = overlay ?? (tile && app.widgetAt(tile.surface));
    if (widget) return isWheel(event) && this.toWidget(widget.mouse?.bind(widget), event);
    if (!tile || !contains(inside(tile.rect), event)) return undefined;
    const screen = this.screenOf(tile);
    if (event.button === 'wheelUp' && screen?.mouse === 'off' && !screen.alternate) {
      return app.enterCopyMode(tile.surface, 'wheel').then((mode) => mode?.mouse(event));
    }
    return (isWheel(event) || (event.action === 'move' && screen?.mouse === 'any')) && this.toPane(tile, event);
  }

  private async press(event: MouseEvent, clicks: number): Promise<unknown> {
    const { app } = this;
    this.gesture = undefined;
    app.keys.cancel();
    app.notices.dismiss();
    const overlay = app.overlays.at(-1);
    const tile = overlay ? undefined : this.tileAt(event);
    const wasFocused = tile?.surface === app.view.focused;
    if (tile && !wasFocused) await app.host.request('layout.focus', { surface: tile.surface });
    const button = event.button === 'left' && app.display.canvas.buttonAt(event);
    if (button) return this.toWidget(button, event);
    if (tile && !contains(inside(tile.rect), event)) return this.dragBorder(tile, event);

    const widget = overlay ?? (tile && app.widgetAt(tile.surface));
    if (widget) {
      this.gesture = (next) => this.toWidget(widget.mouse?.bind(widget), next);
    } else if (tile && this.screenOf(tile)?.mouse !== 'off' && !(event.mods & SHIFT)) {
      // The click or double click that focuses an agent must not also press a button in its dialog.
      this.onlyFocusing = !wasFocused || (clicks > 1 && this.onlyFocusing);
      if (!this.onlyFocusing || app.paneAt(tile.surface)?.state !== 'waiting')
        this.gesture = (next) => this.toPane(tile, next);
    } else if (tile && event.button === 'middle') {
      return app.run('paste');
    } else if (tile && event.button === 'left') {
      return this.select(tile, event, clicks);
    }
    return this.gesture?.(event);
  }

  /** A drag selects, a double click takes a word and a triple one a line. A plain click only focuses. */
  private async select({ surface }: Tile, press: MouseEvent, clicks: number): Promise<void> {
    const { app } = this;
    if (clicks > 1)
      return (await app.enterCopyMode(surface, 'drag'))?.copyAround(press, clicks === 2 ? 'word' : 'line');
    this.gesture = async (first) => {
      if (first.action !== 'move') return;
      const mode = await app.enterCopyMode(surface, 'drag');
      this.gesture = (next) => this.toWidget(mode?.mouse.bind(mode), next);
      mode?.mouse(press);
      this.gesture(first);
    };
  }

  private dragBorder({ surface, rect }: Tile, press: MouseEvent): void {
    const sides = (['cols', 'rows'] as const).flatMap((axis) => {
      const edge = edgeAt(rect, axis, press);
      return edge ? [{ axis, edge }] : [];
    });
    this.gesture = async (event) => {
      for (const { axis, edge } of event.action === 'move' ? sides : []) {
        const now = this.app.view.tiles.find((tile) => tile.surface === surface)?.rect;
        const by = now && event[originOf(axis)] - edgePosition(now, axis, edge);
        if (by) await this.app.host.request('layout.resize', { surface, axis, edge, by });
      }
    };
  }

  private toWidget(handle: Gesture | undefined, event: MouseEvent): unknown {
    this.app.redraw();
    return handle?.(event);
  }

  private toPane(tile: Tile, event: MouseEvent): void {
    const rect = inside(tile.rect);
    const screen = this.screenOf(tile);
    if (!screen) return;
    const x = clamp(event.x - rect.x, 0, screen.cols - 1);
    const y = clamp(event.y - rect.y + firstRowShown(screen, rect), 0, screen.rows.length - 1);
    this.app.host.tell('client.mouse', { pane: paneIdOf(tile.surface) ?? '', event: { ...event, x, y } });
  }

  private countClick({ x, y }: MouseEvent, at: number): number {
    const last = this.lastClick;
    const again = last.x === x && last.y === y && at - last.at < MULTI_CLICK_MS;
    this.lastClick = { x, y, at, count: again ? (last.count % 3) + 1 : 1 };
    return this.lastClick.count;
  }

  private tileAt(point: MouseEvent): Tile | undefined {
    return this.app.view.tiles.find(({ rect }) => contains(rect, point));
  }

  private screenOf({ surface }: Tile) {
    return this.app.screens.get(paneIdOf(surface) ?? '');
  }
}

const originOf = (axis: Axis) => (axis === 'cols' ? 'x' : 'y');

const edgePosition = (rect: Rect, axis: Axis, edge: 'start' | 'end') =>
  rect[originOf(axis)] + (edge === 'end' ? rect[axis] - 1 : 0);

const edgeAt = (rect: Rect, axis: Axis, point: MouseEvent) =>
  (['start', 'end'] as const).find((edge) => edgePosition(rect, axis, edge) === point[originOf(axis)]);
