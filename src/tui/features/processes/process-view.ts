import { clamp, type Rect } from '../../../layout/rect.ts';
import type { PaneProcesses } from '../../../protocol/processes.ts';
import type { MouseEvent } from '../../../terminal/input.ts';
import { nameProcess, tunnelCommand } from '../../../text/reports.ts';
import { byteSize } from '../../../text/words.ts';
import type { App } from '../../core/app.ts';
import type { Canvas } from '../../core/compositor/canvas.ts';
import type { Hint, Overlay } from '../../core/widget.ts';
import { drawBox, isCancel } from '../../widgets/box.ts';
import { confirm } from '../../widgets/confirm.ts';
import { styleOf } from '../../widgets/theme.ts';
import { drawRow, HEADING, type Row, rowsOf } from './rows.ts';

const REFRESH_MS = 1000;
const MAX_COLS = 140;
const MIN_ROWS = 8;
/** The column headings above the list; a gap and the line about the selection below it. */
const FURNITURE_ROWS = 3;
const STEPS: Record<string, number> = { j: 1, Down: 1, k: -1, Up: -1, G: 1e6, End: 1e6, g: -1e6, Home: -1e6 };
const PAGES: Record<string, number> = { PageDown: 1, 'C-d': 0.5, PageUp: -1, 'C-u': -0.5 };

/** Every process of the project's panes, kept current while it is open. */
export class ProcessView implements Overlay {
  readonly mode = 'PROCESSES';
  private panes: PaneProcesses[] = [];
  private rows: Row[] = [];
  private selected = 0;
  private top = 0;
  /** It never shrinks, so that the box stays put while processes come and go. */
  private height = MIN_ROWS;
  private page = 1;
  /** Which of the selection's ports is offered. */
  private portIndex = 0;

  constructor(private readonly app: App) {}

  async open(paneId: string | undefined): Promise<void> {
    await this.load();
    this.select(this.rows.findIndex(({ key }) => key === paneId));
    this.app.open(this);
    this.reloadSoon();
  }

  hints(): Hint[] {
    const { process } = this.rows[this.selected] ?? {};
    const hints: (Hint | false)[] = [
      ['q', 'back'],
      ['j k', 'move'],
      !!process && process.link !== 'directory' && ['x X', 'end, kill'],
      this.tunnels.length > 0 && ['y', 'copy ssh line'],
      this.tunnels.length > 1 && ['p', 'next port'],
      ['Enter', 'go to pane'],
    ];
    return hints.filter((hint) => hint !== false);
  }

  draw(canvas: Canvas, window: Rect): void {
    const total = (field: 'cpu' | 'memory') => this.panes.reduce((sum, pane) => sum + pane[field], 0);
    const title = `Processes · ${total('cpu')}% CPU · ${byteSize(total('memory'))}`;
    this.height = Math.max(this.height, this.rows.length);
    const box = drawBox(canvas, window, title, { cols: MAX_COLS, rows: this.height + FURNITURE_ROWS });
    this.page = box.rows - FURNITURE_ROWS;
    if (this.page < 1) return;
    canvas.text(box.x, box.y, box.cols, HEADING, styleOf('muted'));
    this.top = clamp(
      Math.min(this.top, Math.max(0, this.rows.length - this.page)),
      this.selected - this.page + 1,
      this.selected,
    );
    const { utf8 } = this.app.terminal.abilities;
    for (const [offset, row] of this.rows.slice(this.top, this.top + this.page).entries()) {
      const index = this.top + offset;
      const rect = { ...box, y: box.y + 1 + offset, rows: 1 };
      drawRow(canvas, rect, row, { selected: index === this.selected, utf8 });
      canvas.button(rect, () => this.select(index));
    }
    const below = this.rows.length - this.top - this.page;
    if (below > 0) canvas.text(box.x + 2, box.y + box.rows - 2, box.cols - 2, `↓ ${below} more`, styleOf('muted'));
    canvas.text(box.x, box.y + box.rows - 1, box.cols, this.footer, styleOf(this.tunnel ? 'plain' : 'muted'));
  }

  key(name: string): unknown {
    const { app, tunnel } = this;
    const row = this.rows[this.selected];
    if (isCancel(name) || name === 'q' || name === 'i') return app.close(this);
    if (name === 'Enter' && row) {
      app.close(this);
      return app.host.request('pane.focus', { pane: row.pane.pane });
    }
    if (name === 'x' || name === 'X') return this.kill(row, name === 'X');
    if (name === 'p') return this.portIndex++;
    if (name === 'y' && tunnel) {
      app.copy(tunnel);
      return app.say(`Copied: ${tunnel}`);
    }
    return this.select(this.selected + (STEPS[name] ?? Math.round((PAGES[name] ?? 0) * this.page)));
  }

  mouse({ button }: MouseEvent): void {
    if (button === 'wheelUp' || button === 'wheelDown') this.select(this.selected + (button === 'wheelUp' ? -1 : 1));
  }

  private get tunnels(): string[] {
    return [...new Set(this.rows[this.selected]?.ports.map((port) => tunnelCommand(port, process.env)))];
  }

  private get tunnel(): string | undefined {
    const { tunnels } = this;
    return tunnels[this.portIndex % tunnels.length];
  }

  private get footer(): string {
    const row = this.rows[this.selected];
    if (!row) return 'This project has no panes.';
    const guess =
      row.process?.link === 'directory' && 'Counted because it runs in this worktree. canopy never signals it.';
    return this.tunnel ?? (guess || row.process?.command || '');
  }

  private select(index: number): void {
    this.selected = clamp(index, 0, Math.max(0, this.rows.length - 1));
    this.portIndex = 0;
  }

  private kill(row: Row | undefined, force: boolean): unknown {
    const { app } = this;
    if (!row?.process) return app.say('Choose one of its processes first.');
    const { pid, started, link } = row.process;
    const send = async () => {
      await app.host.request('process.kill', { pid, started, force });
      await this.load();
    };
    // The host refuses a guess, and says why.
    if (link === 'directory') return send();
    const text = `This sends ${force ? 'SIGKILL' : 'SIGTERM'} to ${nameProcess(row.process)} in ${row.pane.name}.`;
    return confirm(app, { title: `${force ? 'Kill' : 'End'} ${pid}?`, text, verb: force ? 'kill it' : 'end it' }, send);
  }

  private async load(): Promise<void> {
    this.panes = await this.app.host.request('process.list', {});
    const before = this.rows[this.selected];
    this.rows = this.panes.flatMap(rowsOf);
    // When the chosen process ends, the choice goes to its pane's heading and not to a neighbour, which `x` might hit.
    const places = [before?.key, before?.pane.pane].map((wanted) => this.rows.findIndex(({ key }) => key === wanted));
    this.selected = places.find((index) => index >= 0) ?? 0;
    this.app.redraw();
  }

  private reloadSoon(): void {
    setTimeout(() => {
      if (this.app.overlays.includes(this)) this.load().then(() => this.reloadSoon(), this.app.fail);
    }, REFRESH_MS);
  }
}
