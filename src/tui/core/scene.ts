// Draws everything on screen, from the back to the front.
import { contains, inside, type Rect } from '../../layout/rect.ts';
import { paneIdOf, type Tile } from '../../layout/tree.ts';
import { fadeBackdrop } from '../widgets/backdrop.ts';
import type { App } from './app.ts';
import { drawFrame } from './chrome/frame.tsx';
import { paneFrame } from './chrome/frame-look.ts';
import { drawPaneContent } from './chrome/pane-content.ts';
import { drawStatusLine } from './chrome/status-line.ts';
import { drawWelcome } from './chrome/welcome.tsx';
import type { Canvas } from './compositor/canvas.ts';
import type { Grid } from './compositor/grid.ts';

/** The key that shows more of a dialog: the one that enlarges its pane, or once that has the window, the inbox's. */
function cutOffHint({ keymap, view }: App): string {
  const canGrow = view.tiles.length > 1 || view.sidebar;
  return keymap
    .hints(canGrow ? { attend: 'enlarges' } : { inbox: 'shows all' }, true)
    .flat()
    .join(' ');
}

function drawTile(app: App, canvas: Canvas, { surface, rect }: Tile): void {
  const focused = surface === app.view.focused;
  const pane = app.paneAt(surface);
  const widget = app.widgetAt(surface);
  if (pane) {
    drawFrame(canvas, rect, paneFrame(pane, app.view, focused, focused && pane.dialog?.cutOff ? cutOffHint(app) : ''));
  } else {
    const title = app.tiles.get(surface)?.title ?? surface;
    drawFrame(canvas, rect, {
      title,
      titleTone: focused ? 'focus' : undefined,
      tone: focused ? 'focus' : 'border',
      border: focused ? 'heavy' : 'light',
      focused,
    });
  }
  const screen = app.screens.get(paneIdOf(surface) ?? '');
  if (widget) widget.draw(canvas, inside(rect), focused);
  else if (screen) drawPaneContent(canvas.grid, inside(rect), screen, focused && pane?.state !== 'exited');
}

function drawGrid(app: App, canvas: Canvas, body: Rect): void {
  const { area, sidebar, tiles } = app.view;
  if (sidebar) app.drawSidebar?.(canvas, { ...sidebar, rows: body.rows });
  if (tiles.length === 0) drawWelcome(app, canvas, area);
  for (const tile of tiles) drawTile(app, canvas, tile);
  if (!app.machine.isUnreachable) return;
  fadeBackdrop(canvas, area);
  canvas.grid.cursor = undefined;
}

/** The sidebar and the panes as they were last drawn beneath a dialog. They are half of what a key there would cost. */
export class Underlay {
  private kept: { grid: Grid; cells: Int32Array } | undefined;

  forget(): void {
    this.kept = undefined;
  }

  draw(app: App, canvas: Canvas, body: Rect): void {
    const { grid } = canvas;
    const { overlays, tiles, copyModes } = app;
    // A dialog may act on a tile's widget as it goes.
    const mayKeep = overlays.length === 1 && overlays[0]?.standsAlone && tiles.size + copyModes.size === 0;
    if (mayKeep && this.kept?.grid === grid) {
      grid.cells.set(this.kept.cells);
      return;
    }
    drawGrid(app, canvas, body);
    this.kept = mayKeep ? { grid, cells: grid.cells.slice() } : undefined;
  }
}

/** A notice often tells of a change that the sidebar shows, so it must not hide it. */
const besideSidebar = ({ view: { area, sidebar } }: App, body: Rect): Rect =>
  sidebar && area.x < body.cols ? { ...body, x: area.x, cols: Math.min(area.cols, body.cols - area.x) } : body;

/** Returns whether anything lies over the panes, in which case they cannot be updated on their own. */
export function drawScene(app: App, canvas: Canvas, underlay: Underlay): boolean {
  const { grid } = canvas;
  const body = { x: 0, y: 0, cols: grid.cols, rows: Math.max(1, grid.rows - 1) };
  const opaque = app.overlays.findLastIndex((overlay) => overlay.opaque);
  grid.clear();
  canvas.beginLayer();
  if (opaque < 0) underlay.draw(app, canvas, body);
  for (const overlay of app.overlays.slice(Math.max(0, opaque))) {
    canvas.beginLayer();
    overlay.draw(canvas, body, overlay === app.overlays.at(-1));
    if (overlay.opaque && app.machine.isUnreachable) fadeBackdrop(canvas, body);
  }
  if (grid.rows > 1) drawStatusLine(app, canvas, { ...body, y: body.rows, rows: 1 });
  const floating = [
    app.notices.draw(canvas, inside(opaque < 0 ? besideSidebar(app, body) : body)),
    app.keys.menuShown && app.keys.drawMenu?.(canvas, body),
  ].filter((rect) => !!rect);
  const { cursor } = grid;
  if (cursor && floating.some((rect) => contains(rect, cursor))) grid.cursor = undefined;
  return app.overlays.length > 0 || floating.length > 0 || app.machine.isUnreachable;
}
