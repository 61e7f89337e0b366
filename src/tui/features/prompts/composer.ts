import { clamp, type Size } from '../../../layout/rect.ts';
import type { QueuedPrompt, Receipt } from '../../../protocol/prompts.ts';
import type { PaneView } from '../../../protocol/view.ts';
import { messageOf, UserError } from '../../../store/errors.ts';
import { receiptLine } from '../../../text/reports.ts';
import { counted } from '../../../text/words.ts';
import type { App } from '../../core/app.ts';
import { stateLook } from '../../core/chrome/states.ts';
import { CANCEL_KEYS, contentCols, Dialog, type DialogView } from '../../widgets/dialog.ts';
import { type Line, lineWidth } from '../../widgets/line.tsx';
import { GAP } from '../../widgets/stack.ts';
import { TextField } from '../../widgets/text-field.ts';
import { editText } from '../popup/index.ts';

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

/** Says where a prompt went. Failures are left out, since the host announces those. */
export function sayReceipts(app: App, receipts: Receipt[]): void {
  const delivered = receipts.filter(({ status }) => status === 'delivered').map(({ pane }) => pane);
  const queued = receipts.filter(({ status }) => status === 'queued').map(receiptLine);
  const lines = [...(delivered.length > 0 ? [`Delivered to ${delivered.join(', ')}.`] : []), ...queued];
  if (lines.length > 0) app.say(lines.join('\n'), queued.length > 0 ? 'plain' : 'good');
}

/** Names as many of the panes as fit, and counts the others. */
function targetLine(targets: PaneView[], cols: number): Line {
  const line: Line = [{ text: 'To ', tone: 'muted' }];
  for (const [index, pane] of targets.entries()) {
    const { mark, tone } = stateLook(pane);
    const span = { text: ` ${mark} ${pane.name} `, tone };
    if (index > 0 && lineWidth([...line, span]) > cols - (index < targets.length - 1 ? MORE_COLS : 0))
      return [...line, { text: ` +${counted(targets.length - index, 'pane')}`, tone: 'muted' }];
    line.push(span);
  }
  return line;
}

/** Takes a prompt of several lines, for several panes. */
export class Composer extends Dialog {
  readonly keeps = true;
  private readonly field: TextField;
  private readonly audiences: Audience[];
  private problem = '';

  constructor(
    app: App,
    /** The unsent prompt that this one replaces, once it is sent. */
    private readonly original?: QueuedPrompt,
  ) {
    super(app);
    const to = app.view.panes.find(({ id }) => id === original?.paneId);
    this.field = new TextField(original?.text ?? memory.draft, true);
    this.audiences = [...(to ? [{ label: to.name, panes: [to] }] : []), ...audiencesOf(app)];
    if (this.audiences.length === 0) throw new UserError('There is no pane to send a prompt to. Start an agent first.');
  }

  get forPane(): string | undefined {
    return this.targets[0]?.id;
  }

  /** The chosen panes as they are now. A pane that has been closed meanwhile drops out. */
  private get targets(): PaneView[] {
    return this.app.view.panes.filter(({ id }) => this.audiences[0]?.panes.some((pane) => pane.id === id));
  }

  protected render(window: Size): DialogView {
    const { field, audiences, problem } = this;
    const cols = Math.min(COLS, window.cols - 12);
    const rows = clamp(Math.floor(window.rows / 3), TEXT_ROWS.least, TEXT_ROWS.most);
    const note = problem || 'Each pane gets it once it is at an empty input prompt.';
    const nextAudience = () => audiences.push(...audiences.splice(0, 1));
    return {
      title: `Prompt for ${audiences[0]?.label}`,
      cols,
      body: [
        targetLine(this.targets, contentCols(window, cols)),
        GAP,
        field.block(rows, 'What should be done?'),
        GAP,
        [{ text: note, tone: problem ? 'bad' : 'muted', yields: 'truncate-end' }],
      ],
      keys: [
        { keys: ['Enter'], does: 'send', run: () => field.value.trim() && void this.send() },
        audiences.length > 1 && { keys: ['Tab'], does: 'to whom', run: nextAudience },
        { keys: CANCEL_KEYS, does: 'close', run: () => this.putAside() },
        { keys: ['C-x'], does: 'editor', run: () => this.edit() },
        memory.sent &&
          !field.value && { keys: ['Up'], label: '↑', does: 'last prompt', run: () => field.set(memory.sent) },
      ],
      focus: field,
    };
  }

  private edit(): void {
    const { app, field } = this;
    const edited = editText(app, 'prompt.md', field.value);
    edited.then((text) => field.set(text.trimEnd()), app.fail).then(() => app.redraw());
  }

  private putAside(): void {
    if (this.field.value !== this.original?.text) memory.draft = this.field.value;
    this.close();
  }

  /** The composer leaves at once, and comes back with its text if the host refuses. */
  private async send(): Promise<void> {
    const { app, original } = this;
    const text = this.field.value;
    memory.sent = text;
    if (!original) memory.draft = '';
    this.close();
    try {
      sayReceipts(app, await app.host.request('prompt.send', { panes: this.targets.map(({ id }) => id).join(), text }));
    } catch (error) {
      this.problem = messageOf(error);
      return void app.open(this);
    }
    if (original) await app.host.request('prompt.cancel', { id: original.id }).catch(app.fail);
  }
}
