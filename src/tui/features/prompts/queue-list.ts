import { clamp, type Rect } from '../../../layout/rect.ts';
import { firstLine, type QueuedPrompt } from '../../../protocol/prompts.ts';
import type { App } from '../../core/app.ts';
import type { Canvas } from '../../core/compositor/canvas.ts';
import type { Hint, Overlay } from '../../core/widget.ts';
import { drawBox, isCancel } from '../../widgets/box.ts';
import { Label } from '../../widgets/label.tsx';
import { styleOf } from '../../widgets/theme.ts';
import { Composer, sayReceipts } from './composer.ts';

const COLS = 88;
const MAX_ROWS = 12;
const NAME_COLS = 16;
const REASON_ROWS = 2;
const STEPS: Record<string, number> = { Up: -1, k: -1, 'C-p': -1, Down: 1, j: 1, 'C-n': 1 };

/** The prompts that are waiting or have failed. */
export class QueueList implements Overlay {
  private selected = 0;

  constructor(
    private readonly app: App,
    private prompts: QueuedPrompt[],
  ) {
    app.on('view', this.refresh);
  }

  hints(): Hint[] {
    const prompt = this.prompts[this.selected];
    const forOne: Hint[] = [
      ['x', 'cancel it'],
      ['e', 'edit'],
      ['y', 'copy'],
      ['↑↓', 'move'],
    ];
    return [
      ...(prompt?.status === 'failed' ? [['r', 'retry'] satisfies Hint] : []),
      ...(prompt ? forOne : []),
      ['Esc', 'close'],
    ];
  }

  draw(canvas: Canvas, window: Rect): void {
    const { prompts, selected } = this;
    const wanted = clamp(prompts.length, 1, MAX_ROWS) + 1 + REASON_ROWS;
    const box = drawBox(canvas, window, 'Prompt queue', { cols: COLS, rows: wanted });
    const rows = Math.max(1, box.rows - 1 - REASON_ROWS);
    const top = Math.max(0, selected - rows + 1);
    for (const [index, { pane, status, text }] of prompts.slice(top, top + rows).entries()) {
      const row = { ...box, y: box.y + index, rows: 1 };
      const chosen = top + index === selected;
      const style = styleOf(status === 'failed' ? 'bad' : chosen ? 'accent' : 'plain', { inverse: chosen });
      canvas.grid.fill(row, style);
      canvas.text(row.x, row.y, Math.min(NAME_COLS, row.cols), `${chosen ? '▸' : ' '} ${pane}`, style);
      canvas.text(row.x + NAME_COLS, row.y, row.cols - NAME_COLS, ` ${status}  ${firstLine(text)}`, style);
      canvas.button(row, () => this.select(top + index));
    }
    const prompt = prompts[selected];
    const text = prompt
      ? `${prompt.status === 'failed' ? 'Failed' : 'Held'}: ${prompt.reason}.`
      : 'No prompt is queued.';
    const below = prompt ? rows + 1 : 0;
    canvas.ink({ ...box, y: box.y + below, rows: box.rows - below }, Label, { text, tone: 'muted', yields: 'wrap' });
  }

  async key(name: string): Promise<void> {
    const { app } = this;
    const prompt = this.prompts[this.selected];
    if (isCancel(name) || name === 'q') return app.close(this);
    this.select(this.selected + (STEPS[name] ?? 0));
    if (!prompt) return;
    const { id, text } = prompt;
    if (name === 'y') {
      app.copy(text);
      app.say('Copied the prompt.');
    } else if (name === 'r') {
      app.host.request('prompt.retry', { id }).then((receipts) => sayReceipts(app, receipts), app.fail);
    } else if (name === 'x' || name === 'e') {
      const composer = name === 'e' ? new Composer(app, prompt) : undefined;
      await app.host.request('prompt.cancel', { id, keep: name === 'e' });
      if (!composer) return this.refresh();
      app.close(this);
      app.open(composer);
    }
  }

  private select(index: number): void {
    this.selected = clamp(index, 0, Math.max(0, this.prompts.length - 1));
    this.app.redraw();
  }

  private readonly refresh = async (): Promise<void> => {
    const { app } = this;
    if (!app.overlays.includes(this)) return void app.off('view', this.refresh);
    const prompts = await app.host.request('prompt.list', {});
    const same = prompts.findIndex(({ id }) => id === this.prompts[this.selected]?.id);
    this.prompts = prompts;
    this.select(same < 0 ? this.selected : same);
  };
}
