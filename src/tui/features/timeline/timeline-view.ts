import { clamp, type Rect } from '../../../layout/rect.ts';
import { MAIN_CHECKOUT } from '../../../protocol/diff.ts';
import type { TimelineEntry } from '../../../protocol/timeline.ts';
import type { MouseEvent } from '../../../terminal/input.ts';
import { entryText, entryTime } from '../../../text/reports.ts';
import type { App } from '../../core/app.ts';
import { drawFrame } from '../../core/chrome/frame.tsx';
import { counted } from '../../core/chrome/states.ts';
import type { Canvas } from '../../core/compositor/canvas.ts';
import { widthOf } from '../../core/compositor/text.ts';
import type { Hint, Overlay } from '../../core/widget.ts';
import { ask } from '../../widgets/ask.ts';
import { isCancel } from '../../widgets/box.ts';
import { keyStep, wheelStep, wrapLines } from '../../widgets/old-scrolling-text.ts';
import { styleOf, type Tone } from '../../widgets/theme.ts';
import { openReview } from '../review/index.ts';

const MAX_ENTRIES = 5000;
const POLL_MS = 500;
const MAX_NAME_COLS = 18;
const KIND_COLS = 10;
const TIME_COLS = 14;
/** The chosen entry in full, if the window has this many times as many rows. */
const DETAIL_SHARE = 5;

const nameOf = ({ pane, worktree }: TimelineEntry) => pane ?? worktree ?? '';

function toneOf({ kind, state, exitCode, change }: TimelineEntry): Tone {
  if (exitCode) return 'bad';
  if (state === 'waiting') return 'warning';
  if (kind === 'merge' || kind === 'check') return 'good';
  return change || kind === 'prompt' ? 'plain' : 'muted';
}

/** The project's timeline, newest last. It follows new entries while the last one is chosen. */
class TimelineView implements Overlay {
  readonly opaque = true;
  readonly mode = 'TIMELINE';
  private all: TimelineEntry[] = [];
  private shown: TimelineEntry[] = [];
  private filter: { name?: string | undefined; text?: string; changes?: boolean } = {};
  private selected = 0;
  private top = 0;
  private page = 1;
  private last = 0;

  constructor(private readonly app: App) {}

  private get chosen(): TimelineEntry | undefined {
    return this.shown[this.selected];
  }

  /** Asks again and again rather than leave a request waiting in the host after the view has closed. */
  async follow(): Promise<void> {
    const { app } = this;
    const { entries, last } = await app.host.request('timeline.read', { after: this.last, limit: MAX_ENTRIES });
    this.last = last;
    if (entries.length > 0) {
      this.all = [...this.all, ...entries].slice(-MAX_ENTRIES);
      this.refilter({}, this.selected >= this.shown.length - 1);
    }
    setTimeout(() => app.overlays.includes(this) && this.follow().catch(app.fail), POLL_MS).unref();
  }

  hints(): Hint[] {
    const { name, changes } = this.filter;
    return [
      ['Enter', 'diff'],
      ['q', 'back'],
      ['/', 'find'],
      ['c', changes ? 'everything' : 'changes'],
      ['p', name === undefined ? 'this pane' : 'all panes'],
      ['j k', 'move'],
    ];
  }

  draw(canvas: Canvas, window: Rect): void {
    const { name, text, changes } = this.filter;
    const detail = [name ?? this.app.view.project.name, changes && 'changes', text && `"${text}"`].filter(Boolean);
    canvas.grid.fill(window);
    const look = { title: 'Timeline', titleTone: 'accent', tone: 'accent', border: 'light', focused: true } as const;
    drawFrame(canvas, window, { ...look, detail: detail.join(' · ') });
    const detailRows = Math.floor(window.rows / DETAIL_SHARE);
    const list = { x: window.x + 1, y: window.y + 1, cols: window.cols - 2, rows: window.rows - 2 - detailRows };
    const nothing = this.all.length > 0 ? 'Nothing matches.' : 'Nothing has happened here yet.';
    if (this.shown.length === 0) canvas.text(list.x + 1, list.y, list.cols - 1, nothing, styleOf('muted'));
    this.page = list.rows;
    this.top = clamp(this.top, this.selected - list.rows + 1, this.selected);
    this.top = clamp(this.top, 0, Math.max(0, this.shown.length - list.rows));
    const visible = this.shown.slice(this.top, this.top + Math.max(0, list.rows));
    const nameCols = Math.min(MAX_NAME_COLS, Math.max(0, ...visible.map((entry) => widthOf(nameOf(entry)))));
    for (const [row, entry] of visible.entries())
      this.drawEntry(canvas, { ...list, y: list.y + row, rows: 1 }, entry, nameCols, this.top + row);
    if (detailRows > 1) this.drawDetail(canvas, { ...list, y: list.y + list.rows, rows: detailRows });
  }

  key(name: string): unknown {
    const { app, chosen, filter } = this;
    if (isCancel(name) || name === 'q') return app.close(this);
    if (name === 'Enter') return this.openDiff();
    if (name === 'c') return this.refilter({ changes: !filter.changes });
    if (name === 'p') return this.refilter({ name: filter.name === undefined && chosen ? nameOf(chosen) : undefined });
    if (name === '/')
      return ask(app, { title: 'Find a file or text', value: filter.text ?? '' }, (text) => this.refilter({ text }));
    return this.choose(this.selected + keyStep(name, this.page));
  }

  mouse(event: MouseEvent): void {
    this.choose(this.selected + wheelStep(event));
  }

  private drawEntry(canvas: Canvas, rect: Rect, entry: TimelineEntry, nameCols: number, index: number): void {
    const selected = index === this.selected;
    const style = (tone: Tone, bold = false) => styleOf(selected ? 'accent' : tone, { inverse: selected, bold });
    const { date, time } = entryTime(entry);
    const previous = index > this.top ? this.shown[index - 1] : undefined;
    const day = previous && entryTime(previous).date === date ? '' : date.slice(5);
    const columns = [
      [selected ? '▸' : '', 1, style('accent')],
      [`${day} ${time}`.padStart(TIME_COLS), TIME_COLS + 1, style('muted')],
      [nameOf(entry), nameCols + 1, style('plain', true)],
      [entry.kind, KIND_COLS, style(toneOf(entry))],
      [entry.change ? '±' : '', 1, style('accent', true)],
      [entryText(entry, this.filter.text), rect.cols, style(toneOf(entry))],
    ] as const;
    canvas.grid.fill(rect, style('plain'));
    let used = 0;
    for (const [text, cols, look] of columns) {
      canvas.text(rect.x + used, rect.y, Math.min(cols, rect.cols - used), text, look);
      used += cols + 1;
    }
    canvas.button(rect, () => (selected ? this.openDiff() : this.choose(index)));
  }

  private drawDetail(canvas: Canvas, { x, y, cols, rows }: Rect): void {
    canvas.text(x, y, cols, '─'.repeat(cols), styleOf('muted'));
    if (!this.chosen) return;
    const { text, files = [], moreFiles = 0, sharedWith = [] } = this.chosen;
    const lines = [
      text,
      sharedWith.length > 0 && `Some of this may be the work of ${sharedWith.join(', ')}, in the same worktree.`,
      files.length > 0 && `${counted(files.length + moreFiles, 'file')}: ${files.join(', ')}`,
    ].flatMap((line) => (line ? { text: line } : []));
    for (const [row, line] of wrapLines(lines, cols - 2)
      .slice(0, rows - 1)
      .entries())
      canvas.text(x + 1, y + 1 + row, cols - 2, line.text);
  }

  private choose(index: number): void {
    this.selected = clamp(index, 0, Math.max(0, this.shown.length - 1));
    this.app.redraw();
  }

  private refilter(change: TimelineView['filter'], toEnd = false): void {
    const { name, text = '', changes } = Object.assign(this.filter, change);
    const id = toEnd ? undefined : this.chosen?.id;
    const hasText = (entry: TimelineEntry) =>
      [entry.text, entry.kind, ...(entry.files ?? [])].some((part) => part.toLowerCase().includes(text.toLowerCase()));
    this.shown = this.all.filter(
      (entry) =>
        (name === undefined || entry.pane === name || entry.worktree === name) &&
        (!changes || entry.change) &&
        hasText(entry),
    );
    this.choose(this.shown.findLastIndex((entry) => id === undefined || entry.id <= id));
  }

  private openDiff(): unknown {
    const { app, chosen } = this;
    if (!chosen?.change) return app.say('That changed no files. The entries marked ± did.');
    const label = `${chosen.kind} of ${nameOf(chosen)} at ${entryTime(chosen).time}`;
    // The trees outlast the worktree, and any checkout of the repository can read them.
    const checkout = app.view.worktrees.find(({ name }) => name === chosen.worktree)?.name ?? MAIN_CHECKOUT;
    return openReview(app, checkout, { ...chosen.change, label });
  }
}

export async function openTimeline(app: App): Promise<void> {
  const view = new TimelineView(app);
  await view.follow();
  app.open(view);
}
