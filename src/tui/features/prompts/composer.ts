import { clamp, type Rect } from '../../../layout/rect.ts';
import { type QueuedPrompt, type Receipt, receiptLine } from '../../../protocol/prompts.ts';
import type { PaneView } from '../../../protocol/view.ts';
import { messageOf, Refusal } from '../../../store/refusal.ts';
import type { KeyEvent, PasteEvent } from '../../../terminal/input.ts';
import type { App } from '../../core/app.ts';
import { counted, stateLook } from '../../core/chrome/states.ts';
import type { Canvas } from '../../core/compositor/canvas.ts';
import { widthOf } from '../../core/compositor/text.ts';
import { editText } from '../../core/terminal/editor.ts';
import type { Hint, Overlay } from '../../core/widget.ts';
import { drawBox, isCancel } from '../../widgets/box.ts';
import { TextField } from '../../widgets/text-field.ts';
import { styleOf } from '../../widgets/theme.ts';

const COLS = 80;
const TEXT_ROWS = { least: 4, most: 10 };
const MORE_COLS = 9;

interface Audience {
  label: string;
  panes: PaneView[];
}

/** What was left unsent, and what was last sent. */
const memory = { draft: '', sent: '' };

/** The choices of target, the usual one first. */
function audiencesOf({ view, target }: App): Audience[] {
  const running = view.panes.filter(({ state }) => state !== 'exited');
  const all = [
    { label: 'the marked panes', panes: running.filter(({ marked }) => marked) },
    { label: 'all agents', panes: running.filter(({ agent }) => agent) },
    { label: 'this pane', panes: running.filter(({ id }) => id === target.pane?.id) },
  ].filter(({ panes }) => panes.length > 0);
  const ids = all.map(({ panes }) => panes.map(({ id }) => id).join());
  return all.filter((_, index) => ids.indexOf(ids[index] ?? '') === index);
}

/** Failures are left out: the host announces those. */
export function sayReceipts(app: App, receipts: Receipt[]): void {
  const delivered = receipts.filter(({ status }) => status === 'delivered').map(({ pane }) => pane);
  const queued = receipts.filter(({ status }) => status === 'queued').map(receiptLine);
  const lines = [...(delivered.length > 0 ? [`Delivered to ${delivered.join(', ')}.`] : []), ...queued];
  if (lines.length > 0) app.say(lines.join('\n'), queued.length > 0 ? 'plain' : 'good');
}

/** A prompt of several lines, for several panes. */
export class Composer implements Overlay {
  readonly keeps = true;
  private readonly field: TextField;
  private readonly audiences: Audience[];
  private problem = '';

  constructor(
    private readonly app: App,
    /** The unsent prompt that this one replaces, once it is sent. */
    private readonly original?: QueuedPrompt,
  ) {
    const to = app.view.panes.find(({ id }) => id === original?.paneId);
    this.field = new TextField(original?.text ?? memory.draft, true);
    this.audiences = [...(to ? [{ label: to.name, panes: [to] }] : []), ...audiencesOf(app)];
    if (this.audiences.length === 0) throw new Refusal('There is no pane to send a prompt to. Start an agent first.');
  }

  /** As they are now. One that has been closed meanwhile drops out. */
  private get targets(): PaneView[] {
    return this.app.view.panes.filter(({ id }) => this.audiences[0]?.panes.some((pane) => pane.id === id));
  }

  hints(): Hint[] {
    return [
      ['Enter', 'send'],
      ['M-Enter', 'new line'],
      ...(this.audiences.length > 1 ? [['Tab', 'to whom'] satisfies Hint] : []),
      ['Esc', 'close'],
      ['C-x', 'editor'],
      ...(memory.sent && !this.field.value ? [['↑', 'last prompt'] satisfies Hint] : []),
    ];
  }

  draw(canvas: Canvas, window: Rect, focused: boolean): void {
    const rows = clamp(Math.floor(window.rows / 3), TEXT_ROWS.least, TEXT_ROWS.most) + 4;
    const box = drawBox(canvas, window, `Prompt for ${this.audiences[0]?.label}`, {
      cols: Math.min(COLS, window.cols - 12),
      rows,
    });
    this.drawTargets(canvas, box);
    const roomy = box.rows > 4;
    const field = { ...box, y: box.y + (roomy ? 2 : 1), rows: box.rows - (roomy ? 4 : 1) };
    this.field.draw(canvas, field, focused, 'What should be done?');
    const note = this.problem || 'Each pane gets it once it is at an empty input prompt.';
    if (roomy) canvas.text(box.x, box.y + box.rows - 1, box.cols, note, styleOf(this.problem ? 'bad' : 'muted'));
  }

  key(name: string, event: KeyEvent): unknown {
    const { app, field } = this;
    if (name === 'Enter') return field.value.trim() && void this.send();
    if (name === 'Tab') return this.audiences.push(...this.audiences.splice(0, 1));
    if (name === 'Up' && !field.value) return field.set(memory.sent);
    if (name === 'C-x') {
      const edited = app.suspend(() => editText('prompt.md', field.value));
      return void edited.then((text) => field.set(text.trimEnd()), app.fail).then(() => app.redraw());
    }
    if (!isCancel(name)) return field.key(name, event);
    if (field.value !== this.original?.text) memory.draft = field.value;
    return app.close(this);
  }

  paste({ text }: PasteEvent): void {
    this.field.insert(text);
  }

  private drawTargets(canvas: Canvas, { x, y, cols }: Rect): void {
    const { targets } = this;
    let used = canvas.text(x, y, cols, 'To ', styleOf('muted'));
    for (const [index, pane] of targets.entries()) {
      const { mark, tone } = stateLook(pane);
      const text = ` ${mark} ${pane.name} `;
      if (index > 0 && used + widthOf(text) > cols - (index < targets.length - 1 ? MORE_COLS : 0)) {
        canvas.text(x + used, y, cols - used, ` +${counted(targets.length - index, 'pane')}`, styleOf('muted'));
        return;
      }
      used += canvas.text(x + used, y, cols - used, text, styleOf(tone));
    }
  }

  /** The composer leaves at once, and comes back with its text if the host refuses. */
  private async send(): Promise<void> {
    const { app, original } = this;
    const text = this.field.value;
    memory.sent = text;
    if (!original) memory.draft = '';
    app.close(this);
    try {
      sayReceipts(app, await app.host.request('prompt.send', { panes: this.targets.map(({ id }) => id).join(), text }));
    } catch (error) {
      this.problem = messageOf(error);
      return void app.open(this);
    }
    if (original) await app.host.request('prompt.cancel', { id: original.id }).catch(app.fail);
  }
}
