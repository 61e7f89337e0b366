import { inside } from '../../layout/rect.ts';
import { paneIdOf } from '../../layout/tree.ts';
import { noteWork } from '../../runtime/heap.ts';
import type { Screen } from '../../terminal/screen.ts';
import { adoptTheme, readTheme } from '../widgets/theme.ts';
import type { App } from './app.ts';
import { drawPaneContent } from './chrome/pane-content.ts';
import { Canvas } from './compositor/canvas.ts';
import { Grid } from './compositor/grid.ts';
import { forgetPanels } from './compositor/ink-panels.ts';
import { drawScene, Underlay } from './scene.ts';
import type { Tui } from './tui.ts';

/** Timers in the sidebar tick together, so that many panes cost one frame a second. */
const MIN_TICK_MS = 1000;
const MAX_TITLE_NAME = 100;

/** Draws a time over its own earlier text, and returns how long that stays true. */
type Clock = () => number;

/** Decides when to draw, and how much: the whole scene, or only the rows of panes that changed. */
export class Display {
  canvas: Canvas;
  private sceneStale = true;
  private panesCovered = false;
  private drawn = new Map<string, Screen>();
  private panesStale = false;
  private framesOwed = 0;
  private queued = false;
  private tick: { timer: NodeJS.Timeout; dueAt: number } | undefined;
  private clocks: Clock[] = [];
  private readonly underlay = new Underlay();

  /** `grid` is what the terminal shows already. */
  constructor(
    private readonly tui: Tui,
    grid: Grid,
  ) {
    const { terminal } = tui;
    this.canvas = new Canvas(grid);
    readTheme();
    adoptTheme(terminal.abilities);
    let { depth } = terminal.abilities;
    terminal.on('caughtUp', () => this.drawIfStale());
    terminal.on('abilities', () => {
      if (!adoptTheme(terminal.abilities) && depth === terminal.abilities.depth) return;
      ({ depth } = terminal.abilities);
      forgetPanels();
      this.repaint();
    });
  }

  private get app(): App {
    return this.tui.app;
  }

  reloadTheme(): void {
    readTheme();
    adoptTheme(this.app.terminal.abilities);
    forgetPanels();
    this.repaint();
  }

  /** Call after changing anything that is drawn. Changes made together are drawn together. */
  redraw(): void {
    this.underlay.forget();
    this.redrawAbove();
  }

  /** As `redraw`, when only the widget that has the keys has changed. */
  redrawAbove(): void {
    this.sceneStale = true;
    this.drawSoon();
  }

  /** Draws everything anew, assuming nothing about what the terminal shows. */
  repaint(): void {
    this.app.terminal.repaint();
    this.redraw();
  }

  /** A frame has come from the host. If asked to, this confirms it once it is on its way to the terminal. */
  hostPainted(confirm: boolean): void {
    this.panesStale = true;
    this.underlay.forget();
    if (confirm) this.framesOwed++;
    if (this.app.host.moreFollow) this.drawSoon();
    else this.draw();
  }

  confirmFrames(): void {
    for (; this.framesOwed > 0; this.framesOwed--) this.app.host.tell('client.painted', {});
  }

  /** Adds a clock to the scene that is being drawn. Each tick redraws only the clocks, which costs far less. */
  addClock(clock: Clock): void {
    this.clocks.push(clock);
    this.tickAfter(clock());
  }

  private drawSoon(): void {
    if (this.queued) return;
    this.queued = true;
    setImmediate(() => {
      this.queued = false;
      this.drawIfStale();
    });
  }

  private drawIfStale(): void {
    if (this.sceneStale || this.panesStale) this.draw();
  }

  private draw(): void {
    const { app } = this;
    const { terminal } = app;
    if (terminal.busy) return;
    const { size } = terminal;
    const { grid } = this.canvas;
    if (grid.wornOut || grid.cols !== size.cols || grid.rows !== size.rows) {
      this.canvas = new Canvas(new Grid(size));
      this.sceneStale = true;
    }
    this.canvas.grid.webLinksOnly = app.machine.remote !== undefined;
    const hidden = app.overlays.some((overlay) => overlay.opaque);
    const popup = app.overlays.some((overlay) => overlay.screenId);
    if (this.sceneStale || popup || (this.panesCovered && !hidden)) {
      this.sceneStale = false;
      this.clocks = [];
      this.panesCovered = drawScene(app, this.canvas, this.underlay);
    } else if (!hidden) this.drawPanes();
    terminal.show(this.canvas.grid);
    this.panesStale = false;
    this.drawn = new Map(app.screens);
    const screen = app.screens.get(paneIdOf(app.view.focused ?? '') ?? '');
    terminal.setMouse(!app.settings.mouse ? 'off' : screen?.mouse === 'any' && !app.activeWidget ? 'any' : 'drag');
    terminal.setTitle(windowTitle(app, screen));
    this.confirmFrames();
    noteWork();
  }

  private tickAfter(ms: number): void {
    const dueAt = Math.ceil((Date.now() + ms) / MIN_TICK_MS) * MIN_TICK_MS;
    if (this.tick && this.tick.dueAt <= dueAt) return;
    clearTimeout(this.tick?.timer);
    const timer = setTimeout(() => {
      this.tick = undefined;
      if (this.panesCovered || this.sceneStale || this.app.terminal.busy) return this.redraw();
      for (const clock of this.clocks) this.tickAfter(clock());
      this.app.terminal.show(this.canvas.grid);
    }, dueAt - Date.now());
    this.tick = { timer, dueAt };
  }

  private drawPanes(): void {
    const { app } = this;
    for (const { surface, rect } of app.view.tiles) {
      const id = paneIdOf(surface) ?? '';
      const screen = app.screens.get(id);
      if (!screen || screen === this.drawn.get(id) || app.widgetAt(surface)) continue;
      const hasCursor = surface === app.view.focused && app.paneAt(surface)?.state !== 'exited';
      drawPaneContent(this.canvas.grid, inside(rect), screen, hasCursor, this.drawn.get(id));
    }
  }
}

/** This is worked out for every frame, so it does not build the list of projects. */
function windowTitle({ view, machine, tui }: App, focused: Screen | undefined): string {
  const others = tui.machines.flatMap((each) => (each === machine || each.isUnreachable ? [] : each.projects));
  const projects = [view.project, ...view.otherProjects, ...others];
  const name = `${machine.remote ? `${machine.name}:` : ''}${view.project.name.slice(0, MAX_TITLE_NAME)}`;
  const count = (state: 'waiting' | 'done') => projects.reduce((sum, project) => sum + project[state], 0);
  const counts = (['waiting', 'done'] as const).filter(count).map((state) => `${count(state)} ${state}`);
  return `${counts.length > 0 ? `(${counts.join(', ')}) ` : ''}${name}${focused?.title ? `: ${focused.title}` : ''} - canopy`;
}
