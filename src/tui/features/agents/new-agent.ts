import { setTimeout as delay } from 'node:timers/promises';
import type { Rect } from '../../../layout/rect.ts';
import { NO_ACCOUNT } from '../../../protocol/pane-info.ts';
import type { NewPaneChoices } from '../../../protocol/requests/panes.ts';
import { messageOf } from '../../../store/refusal.ts';
import type { KeyEvent, PasteEvent } from '../../../terminal/input.ts';
import type { App } from '../../core/app.ts';
import type { Canvas } from '../../core/compositor/canvas.ts';
import { layOut } from '../../core/compositor/ink-panels.ts';
import type { Hint, Overlay } from '../../core/widget.ts';
import { contentCols, drawBox, isCancel } from '../../widgets/box.ts';
import { Choice } from '../../widgets/choice.ts';
import { Label } from '../../widgets/label.tsx';
import { TextField } from '../../widgets/text-field.ts';
import { styleOf } from '../../widgets/theme.ts';

const COLS = 68;
const LABEL_COLS = 10;
const PROMPT_ROWS = 4;
const TYPE_AHEAD_MS = 1500;
const SHELL = 'shell';

interface Field {
  label: string;
  input: TextField | Choice;
  rows: number;
  placeholder?(): string;
}

/** So that several of one agent take no extra keys. */
let lastAgent = '';
let lastAccount = '';

export class NewAgentDialog implements Overlay {
  readonly keeps = true;
  private readonly agent: Choice;
  private readonly account: Choice;
  private readonly name = new TextField();
  private readonly base = new TextField();
  private readonly prompt = new TextField('', true);
  private readonly fields: Field[];
  private current = 0;
  private problem = '';

  constructor(
    private readonly app: App,
    private readonly choices: NewPaneChoices,
    accounts: string[],
  ) {
    this.agent = new Choice([...choices.agents.map(({ name }) => name), SHELL], lastAgent);
    this.account = new Choice([NO_ACCOUNT, ...accounts], lastAccount);
    const base = { label: 'Base', input: this.base, rows: 1, placeholder: () => choices.base ?? 'the current commit' };
    this.fields = [
      { label: 'Agent', input: this.agent, rows: 1 },
      { label: 'Name', input: this.name, rows: 1, placeholder: () => this.agent.value },
      ...(app.view.project.isRepository ? [base] : []),
      ...(accounts.length > 0 ? [{ label: 'Account', input: this.account, rows: 1 }] : []),
      {
        label: 'Prompt',
        input: this.prompt,
        rows: PROMPT_ROWS,
        placeholder: () => 'optional; sent once the agent is ready',
      },
    ];
  }

  private get input(): TextField | Choice | undefined {
    return this.fields[this.current]?.input;
  }

  /** The rest of the first branch name that starts with what has been typed. */
  private get completion(): string {
    const { value } = this.base;
    const { branches } = this.choices;
    if (!value || this.input !== this.base || branches.includes(value)) return '';
    return branches.find((branch) => branch.startsWith(value))?.slice(value.length) ?? '';
  }

  hints(): Hint[] {
    const own: Hint[] =
      this.input instanceof Choice ? [['← →', 'choose']] : this.input === this.prompt ? [['M-Enter', 'new line']] : [];
    return [
      ['Enter', 'start'],
      ['Tab', 'next field'],
      ...(this.completion ? [['→', 'complete'] satisfies Hint] : own),
      ['Esc', 'cancel'],
    ];
  }

  draw(canvas: Canvas, window: Rect, focused: boolean): void {
    const note = layOut(
      Label,
      { text: this.problem || this.advice(), tone: this.problem ? 'bad' : 'muted', yields: 'wrap' },
      contentCols(window, COLS),
    ).rows;
    const fieldRows = this.fields.reduce((sum, field) => sum + field.rows, 0);
    const gap = fieldRows + this.fields.length + note.length + 3 <= window.rows ? 1 : 0;
    const box = drawBox(canvas, window, 'New agent', {
      cols: COLS,
      rows: fieldRows + gap * (this.fields.length + 1) + note.length,
    });
    let y = box.y + gap;
    for (const [index, { label, input, rows, placeholder }] of this.fields.entries()) {
      const active = index === this.current;
      const place = {
        x: box.x + LABEL_COLS,
        y,
        cols: box.cols - LABEL_COLS,
        rows: Math.min(rows, box.y + box.rows - y),
      };
      if (place.rows <= 0) break;
      canvas.button({ ...place, x: box.x, cols: box.cols }, () => this.moveTo(index));
      canvas.text(
        box.x,
        y,
        LABEL_COLS,
        `${active ? '▸' : ' '} ${label}`,
        styleOf(active ? 'accent' : 'plain', { bold: active }),
      );
      input.draw(canvas, place, focused && active, placeholder?.());
      const { length } = this.base.value;
      if (input === this.base) canvas.text(place.x + length, y, place.cols - length, this.completion, styleOf('muted'));
      y += rows + gap;
    }
    canvas.rows({ ...box, y, rows: box.y + box.rows - y }, note);
  }

  key(name: string, event: KeyEvent): unknown {
    if (name === 'Enter') return this.submit();
    if (isCancel(name)) return this.app.close(this);
    if (name === 'Right' && this.completion) return this.base.set(this.base.value + this.completion);
    if (this.input?.key(name, event)) return undefined;
    const step = name === 'Tab' || name === 'Down' ? 1 : name === 'S-Tab' || name === 'Up' ? -1 : 0;
    return this.moveTo((this.current + step + this.fields.length) % this.fields.length);
  }

  paste({ text }: PasteEvent): void {
    if (!(this.input instanceof TextField)) this.moveTo(this.fields.length - 1);
    if (this.input instanceof TextField) this.input.insert(text);
  }

  private moveTo(index: number): void {
    this.current = index;
    this.app.redraw();
  }

  private advice(): string {
    if (this.choices.agents.length === 0)
      return 'No agent was found on your PATH. Install one, or add your own in the config.';
    return this.app.view.project.isRepository
      ? 'It gets a worktree and a branch of its own.'
      : 'This is no git repository, so it runs right here.';
  }

  /**
   * Keys wait a moment for the new pane, as after a split. A long checkout must not lock the keyboard, so they then go
   * to the pane in focus, unless they could answer its question.
   */
  private async submit(): Promise<void> {
    const started = this.start();
    await Promise.race([started, delay(TYPE_AHEAD_MS)]);
    if (this.app.target.pane?.state === 'waiting') await started;
  }

  /** The dialog leaves at once and comes back on a failure, with everything still in it. */
  private async start(): Promise<void> {
    const { app } = this;
    const given = ({ value }: TextField) => value.trim() || undefined;
    lastAgent = this.agent.value;
    lastAccount = this.account.value;
    app.close(this);
    try {
      const agents = lastAgent === SHELL ? [] : [lastAgent];
      await app.host.request('pane.new', {
        agents,
        account: lastAccount,
        name: given(this.name),
        base: given(this.base),
        prompt: given(this.prompt),
      });
    } catch (error) {
      this.problem = messageOf(error);
      app.open(this);
    }
  }
}
