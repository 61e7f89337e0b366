import type { QueuedPrompt } from '../../../protocol/prompts.ts';
import { firstLine } from '../../../text/words.ts';
import type { App } from '../../core/app.ts';
import { type Binding, CANCEL_KEYS, Dialog, type DialogView } from '../../widgets/dialog.ts';
import { highlightIn } from '../../widgets/list.ts';
import { GAP, paragraph } from '../../widgets/stack.ts';
import { type Column, Table } from '../../widgets/table.ts';
import { Composer, sayReceipts } from './composer.ts';

const COLS = 88;
const MAX_ROWS = 12;
const REASON_ROWS = 2;

const cellOf = ({ status }: QueuedPrompt, text: string) => [
  { text, tone: status === 'failed' ? 'bad' : 'plain' } as const,
];

const COLUMNS: Column<QueuedPrompt>[] = [
  { cell: (prompt) => cellOf(prompt, prompt.pane), cols: 13 },
  { cell: (prompt) => cellOf(prompt, prompt.status) },
  { cell: (prompt) => cellOf(prompt, firstLine(prompt.text)) },
];

/** The prompts that are waiting or have failed. */
export class QueueList extends Dialog {
  private readonly table = new Table(COLUMNS, {
    id: ({ id }) => id,
    text: ({ pane, status, text }) => `${pane} ${status} ${text}`,
    highlight: ({ status }) => highlightIn(status === 'failed' ? 'bad' : 'accent'),
    empty: 'No prompt is queued.',
    maxRows: MAX_ROWS,
  });

  constructor(app: App, prompts: QueuedPrompt[]) {
    super(app);
    this.table.items = prompts;
    app.on('view', this.refresh);
  }

  protected render(): DialogView {
    const { table } = this;
    const prompt = table.selected;
    const reason = prompt ? `${prompt.status === 'failed' ? 'Failed' : 'Held'}: ${prompt.reason}.` : '';
    return {
      title: 'Prompt queue',
      cols: COLS,
      body: [table, GAP, paragraph(reason, { tone: 'muted', rows: REASON_ROWS })],
      keys: [
        ...(prompt ? this.keysFor(prompt) : []),
        { keys: [...CANCEL_KEYS, 'q'], does: 'close', run: () => this.close() },
      ],
      focus: table,
    };
  }

  private keysFor(prompt: QueuedPrompt): Binding[] {
    const { app } = this;
    const { id, text, status } = prompt;
    const retry = () =>
      void app.host.request('prompt.retry', { id }).then((receipts) => sayReceipts(app, receipts), app.fail);
    const cancel = () => app.host.request('prompt.cancel', { id, keep: false }).then(this.refresh);
    const copy = () => {
      app.copy(text);
      app.say('Copied the prompt.');
    };
    return [
      { keys: ['r'], does: status === 'failed' ? 'retry' : undefined, run: retry },
      { keys: ['x'], does: 'cancel it', run: cancel },
      { keys: ['e'], does: 'edit', run: () => this.edit(prompt) },
      { keys: ['y'], does: 'copy', run: copy },
    ];
  }

  private async edit(prompt: QueuedPrompt): Promise<void> {
    const { app } = this;
    const composer = new Composer(app, prompt);
    await app.host.request('prompt.cancel', { id: prompt.id, keep: true });
    this.close();
    app.open(composer);
  }

  private readonly refresh = async (): Promise<void> => {
    const { app } = this;
    if (!this.isOpen) return void app.off('view', this.refresh);
    this.table.items = await app.host.request('prompt.list', {});
    app.redraw();
  };
}
