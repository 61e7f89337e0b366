import type { Rect } from '../../../layout/rect.ts';
import type { CheckResult } from '../../../protocol/project-setup.ts';
import type { MouseEvent } from '../../../terminal/input.ts';
import { checkVerdict } from '../../../text/reports.ts';
import type { App } from '../../core/app.ts';
import type { Canvas } from '../../core/compositor/canvas.ts';
import type { Hint, Overlay } from '../../core/widget.ts';
import { contentCols, drawBox, isCancel } from '../../widgets/box.ts';
import { ScrollingText, type TextLine, wrapLines } from '../../widgets/old-scrolling-text.ts';
import { styleOf } from '../../widgets/theme.ts';

const COLS = 120;
const MIN_ROWS = 8;
const POLL_MS = 300;
const LOOKS = { running: ['…', 'busy'], passed: ['✓', 'good'], failed: ['✗', 'bad'] } as const;

export async function sendFailure(app: App, target: string): Promise<void> {
  app.say(`Queued the failure for ${(await app.host.request('check.send', { target })).pane}.`, 'good');
}

/** A worktree's check, live while it runs. Closing it leaves the check running. */
class CheckPanel implements Overlay {
  private readonly text = new ScrollingText();
  private wrapped: { output: string; cols: number; rows: TextLine[] } | undefined;
  private result: CheckResult | null = null;
  /** Asked for here, and not over yet. */
  private running = false;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly app: App,
    readonly worktree: string,
    private readonly target: string,
  ) {}

  private get isOpen(): boolean {
    return this.app.overlays.includes(this);
  }

  private get status(): CheckResult['status'] {
    return this.result?.status ?? 'running';
  }

  hints(): Hint[] {
    return [
      ...(this.status === 'failed' ? [['s', 'send to the agent'] satisfies Hint] : []),
      this.status === 'running' ? ['x', 'stop'] : ['r', 'run again'],
      ['q', this.status === 'running' ? 'leave it running' : 'back'],
      ...(this.text.scrolls ? [['j k', 'scroll'] satisfies Hint] : []),
    ];
  }

  draw(canvas: Canvas, window: Rect): void {
    const { result } = this;
    const rows = this.outputRows(contentCols(window, COLS));
    const [mark, tone] = LOOKS[this.status];
    const size = { cols: COLS, rows: Math.max(MIN_ROWS, rows.length) + 3 };
    const box = drawBox(canvas, window, `Check ${this.worktree}`, size, tone);
    const verdict = `${mark} The check ${result ? checkVerdict(result) : 'is starting'}`;
    canvas.text(box.x, box.y, box.cols, verdict, styleOf(tone, { bold: true }));
    if (result) canvas.text(box.x, box.y + 1, box.cols, `$ ${result.command.replaceAll('\n', '; ')}`, styleOf('muted'));
    this.text.draw(canvas, { ...box, y: box.y + 3, rows: Math.max(0, box.rows - 3) }, rows);
  }

  key(name: string): unknown {
    const { app, target, status } = this;
    if (isCancel(name) || name === 'q') return app.close(this);
    if (name === 'r' && status !== 'running') return this.run();
    if (name === 'x' && status === 'running') return app.host.tell('check.stop', { target });
    if (name !== 's' || status !== 'failed') return this.text.key(name);
    app.close(this);
    return sendFailure(app, target);
  }

  mouse(event: MouseEvent): void {
    this.text.mouse(event);
  }

  show(result: CheckResult | null): void {
    this.result = result;
    if (this.text.atEnd) this.text.key('End');
    clearTimeout(this.timer);
    if (this.status === 'running' && this.isOpen) this.timer = setTimeout(() => this.poll(), POLL_MS).unref();
    this.app.redraw();
  }

  run(): void {
    this.running = true;
    this.show(null);
    this.app.host
      .request('check.run', { target: this.target })
      .finally(() => {
        this.running = false;
      })
      .then((result) => (this.isOpen ? this.show(result) : this.announce(result)), this.giveUp);
  }

  private readonly giveUp = (error: unknown): void => {
    this.app.close(this);
    this.app.fail(error);
  };

  private poll(): void {
    const adopt = (result: CheckResult | null) => {
      if (this.status !== 'running') return;
      // Until ours has begun, the host still answers with the one before.
      if (this.running) this.show(result?.status === 'running' ? result : this.result);
      else if (result) this.show(result);
      else this.app.close(this);
    };
    this.app.host.request('check.get', { target: this.target }).then(adopt, this.giveUp);
  }

  private announce(result: CheckResult): void {
    const [hint] = result.status === 'failed' ? this.app.keymap.hints({ 'send-check': '' }) : [];
    const advice = hint ? ` In its pane, ${hint[0]} sends that to the agent.` : '';
    this.app.say(`The check of ${this.worktree} ${checkVerdict(result)}.${advice}`, hint ? 'bad' : 'plain');
  }

  private outputRows(cols: number): TextLine[] {
    const output = this.result?.output ?? '';
    if (this.wrapped?.output !== output || this.wrapped.cols !== cols) {
      const lines = output.split('\n').map((text) => ({ text }));
      this.wrapped = { output, cols, rows: wrapLines(lines, cols) };
    }
    return this.wrapped.rows;
  }
}

/** Runs the check, unless one is running or there is a result for these very files. */
export async function openCheck(app: App, worktree: string, target: string): Promise<void> {
  const result = await app.host.request('check.get', { target });
  const panel = new CheckPanel(app, worktree, target);
  app.open(panel);
  if (result && (result.status === 'running' || !result.stale)) panel.show(result);
  else panel.run();
}
