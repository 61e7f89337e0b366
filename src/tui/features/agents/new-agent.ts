import { setTimeout as delay } from 'node:timers/promises';
import { NO_ACCOUNT } from '../../../protocol/pane-info.ts';
import type { NewPaneChoices } from '../../../protocol/requests/panes.ts';
import { messageOf } from '../../../store/errors.ts';
import type { App } from '../../core/app.ts';
import { Choice } from '../../widgets/choice.ts';
import { CANCEL_KEYS, Dialog, type DialogView } from '../../widgets/dialog.ts';
import { type Field, Form } from '../../widgets/form.ts';
import { GAP, paragraph } from '../../widgets/stack.ts';
import { TextField } from '../../widgets/text-field.ts';

const COLS = 68;
const PROMPT_ROWS = 4;
const TYPE_AHEAD_MS = 1500;
const SHELL = 'shell';

/** The last choices are offered again, so that starting several of one agent takes no extra keys. */
let lastAgent = '';
let lastAccount = '';

export class NewAgentDialog extends Dialog {
  readonly keeps = true;
  private readonly agent: Choice;
  private readonly account: Choice;
  private readonly name = new TextField();
  private readonly base = new TextField();
  private readonly prompt = new TextField('', true);
  private readonly form: Form;
  private problem = '';

  constructor(
    app: App,
    private readonly choices: NewPaneChoices,
    accounts: string[],
  ) {
    super(app);
    this.agent = new Choice([...choices.agents.map(({ name }) => name), SHELL], lastAgent);
    this.account = new Choice([NO_ACCOUNT, ...accounts], lastAccount);
    const { isRepository } = app.view.project;
    const whenSent = 'optional; sent once the agent is ready';
    const fields: (Field | false)[] = [
      { label: 'Agent', input: this.agent },
      { label: 'Name', input: this.name, placeholder: () => this.agent.value },
      isRepository && { label: 'Base', input: this.base, placeholder: () => choices.base ?? 'the current commit' },
      accounts.length > 0 && { label: 'Account', input: this.account },
      { label: 'Prompt', input: this.prompt, rows: PROMPT_ROWS, placeholder: () => whenSent },
    ];
    this.form = new Form(fields.flatMap((field) => (field ? [GAP, field] : [])));
  }

  protected render(): DialogView {
    const { form, base, problem } = this;
    base.suggestion = this.completion;
    const complete = () => base.set(base.value + base.suggestion);
    return {
      title: 'New agent',
      cols: COLS,
      body: [form, GAP, paragraph(problem || this.advice(), { tone: problem ? 'bad' : 'muted' })],
      keys: [
        { keys: ['Enter'], does: 'start', run: () => this.submit() },
        { keys: CANCEL_KEYS, does: 'cancel' },
        base.suggestion && { keys: ['Right'], label: '→', does: 'complete', run: complete },
      ],
      focus: form,
    };
  }

  /** The rest of the first branch name that starts with what has been typed. */
  private get completion(): string {
    const { value } = this.base;
    const { branches } = this.choices;
    if (!value || this.form.input !== this.base || branches.includes(value)) return '';
    return branches.find((branch) => branch.startsWith(value))?.slice(value.length) ?? '';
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

  /** The dialog closes at once. On a failure it comes back, with everything still in it. */
  private async start(): Promise<void> {
    const { app } = this;
    const given = ({ value }: TextField) => value.trim() || undefined;
    lastAgent = this.agent.value;
    lastAccount = this.account.value;
    this.close();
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
