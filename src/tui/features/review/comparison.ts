import { clamp, type Rect } from '../../../layout/rect.ts';
import type { Attempt } from '../../../protocol/diff.ts';
import { UserError } from '../../../store/errors.ts';
import { elapsed } from '../../../text/words.ts';
import type { App } from '../../core/app.ts';
import { PARKED, stateLook } from '../../core/chrome/states.ts';
import type { Canvas } from '../../core/compositor/canvas.ts';
import type { Hint, Overlay } from '../../core/widget.ts';
import { drawBox, isCancel } from '../../widgets/box.ts';
import type { Desk } from './desk.ts';
import { Palette } from './draw/palette.ts';
import { Pen, type Stroke, shorten, widthOfStrokes } from './draw/pen.ts';

const HEADINGS = ['worktree', 'agent', 'state', 'files', 'lines', 'time', ''];
const STEPS: Record<string, number> = { j: 1, Down: 1, Tab: 1, k: -1, Up: -1, 'S-Tab': -1 };

/** The project's worktrees side by side. One is pinned, and Enter shows how it differs from the one at the cursor. */
class Comparison implements Overlay {
  readonly mode = 'COMPARE';
  private attempts: Attempt[] = [];
  private asked = '';
  private selected: number;

  constructor(
    private readonly desk: Desk,
    private pinned: string,
  ) {
    this.selected = (this.names.indexOf(pinned) + 1) % this.names.length;
  }

  private get app(): App {
    return this.desk.app;
  }

  private get names(): string[] {
    return this.app.view.worktrees.map(({ name }) => name);
  }

  hints(): Hint[] {
    return [
      ['Enter', 'diff'],
      ['Space', 'pin'],
      ['r', 'review'],
      ['K', `keep ${shorten(this.names[this.selected] ?? '', 16, 'start')}`],
      ['q', 'back'],
    ];
  }

  draw(canvas: Canvas, window: Rect): void {
    const { names, app } = this;
    this.keepCurrent();
    this.selected = clamp(this.selected, 0, names.length - 1);
    const rows = [
      HEADINGS.map((text): Stroke[] => [{ text, tone: 'muted' }]),
      ...names.map((name) => this.cells(name)),
    ];
    const widths = HEADINGS.map((_, column) => Math.max(...rows.map((row) => widthOfStrokes(row[column] ?? []))) + 2);
    const cols = Math.max(
      56,
      widths.reduce((sum, width) => sum + width, 3),
    );
    const box = drawBox(canvas, window, 'Compare worktrees', { cols, rows: rows.length + 2 });
    const palette = new Palette(app.terminal.abilities);
    const room = Math.max(1, box.rows - 3);
    const top = Math.max(0, this.selected - room + 1);
    for (const [y, index] of [-1, ...[...names.keys()].slice(top, top + room)].entries()) {
      const line = { ...box, y: box.y + y, rows: 1 };
      const chosen = index === this.selected;
      const pen = new Pen(canvas, palette, line, chosen ? 'selected' : undefined);
      pen.write({
        text: `${chosen ? '›' : ' '}${names[index] === this.pinned ? '■' : ' '} `,
        tone: 'accent',
        bold: true,
      });
      for (const [column, cell] of (rows[index + 1] ?? []).entries()) {
        pen.write(...cell, { text: ' '.repeat((widths[column] ?? 0) - widthOfStrokes(cell)) });
      }
      if (index >= 0) canvas.button(line, () => (chosen ? this.key('Enter') : this.select(index)));
    }
    const other = names[this.selected];
    const text =
      other === this.pinned
        ? `Enter reviews ${other}.`
        : `Enter shows what ${this.pinned} has (+) and ${other} has (-).`;
    new Pen(canvas, palette, { ...box, y: box.y + box.rows - 1 }).write({
      text: shorten(text, box.cols, 'end'),
      tone: 'muted',
    });
  }

  key(name: string): unknown {
    const { app, names, pinned } = this;
    const worktree = app.view.worktrees[this.selected];
    const step = STEPS[name];
    if (step) return this.select((this.selected + step + names.length) % names.length);
    if (worktree && name === 'Space') this.pinned = worktree.name;
    if (!isCancel(name) && !['q', '=', 'r', 'K', 'Enter'].includes(name)) return undefined;
    app.close(this);
    if (!worktree) return undefined;
    if (name === 'K') return app.run('keep-attempt', { target: { worktree } });
    if (name !== 'r' && name !== 'Enter') return undefined;
    const both = name === 'Enter' && worktree.name !== pinned;
    return both ? this.desk.openReview(pinned, { against: worktree.name }) : this.desk.openReview(worktree.name);
  }

  private select(index: number): void {
    this.selected = index;
    this.app.redraw();
  }

  private cells(name: string): Stroke[][] {
    const { panes, worktrees } = this.app.view;
    const own = panes.filter(({ worktree }) => worktree === name);
    const pane = own.find(({ agent }) => agent) ?? own[0];
    const { mark, word, tone } = pane ? stateLook(pane) : PARKED;
    const { added = 0, removed = 0 } = worktrees.find((one) => one.name === name) ?? {};
    const attempt = this.attempts.find((one) => one.name === name);
    return [
      [{ text: shorten(name, 24, 'start'), bold: true }],
      [{ text: attempt?.agent ?? pane?.program ?? '' }],
      [{ text: `${mark} ${word}`, tone }],
      [{ text: String(attempt?.files ?? '').padStart(5) }],
      [
        { text: `+${added}`, tone: 'good' },
        { text: ` -${removed}`, tone: 'bad' },
      ],
      [{ text: attempt ? elapsed(attempt.seconds) : '' }],
      (attempt?.badges ?? []).map((badge) => ({ text: `${shorten(badge.text, 24, 'end')}  `, tone: badge.tone })),
    ];
  }

  private keepCurrent(): void {
    const { app } = this;
    const news = JSON.stringify([app.view.worktrees, app.view.panes.map(({ state }) => state)]);
    if (news === this.asked) return;
    this.asked = news;
    app.host.request('review.attempts', {}).then((attempts) => {
      this.attempts = attempts;
      app.redraw();
    }, app.fail);
  }
}

export function openComparison(desk: Desk, worktree: string | undefined): void {
  const { app } = desk;
  const names = app.view.worktrees.map(({ name }) => name);
  const [first, second] = names;
  if (!first || !second)
    throw new UserError('Comparing takes two worktrees. "canopy new --agent A,B" starts one for each agent.');
  app.open(new Comparison(desk, names.find((name) => name === worktree) ?? first));
}
