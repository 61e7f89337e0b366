import { setTimeout as delay } from 'node:timers/promises';
import { split } from 'shlex';
import { NO_ACCOUNT } from '../../../protocol/pane-info.ts';
import type { IssuePrompt } from '../../../protocol/pull-requests.ts';
import type { NewPaneChoices } from '../../../protocol/requests/panes.ts';
import { messageOf, UserError } from '../../../store/errors.ts';
import type { App } from '../../core/app.ts';
import { Choice } from '../../widgets/choice.ts';
import { CANCEL_KEYS, Dialog, type DialogView } from '../../widgets/dialog.ts';
import { type Field, Form } from '../../widgets/form.ts';
import { type Block, GAP, paragraph } from '../../widgets/stack.ts';
import { TextField } from '../../widgets/text-field.ts';
import { chooseIssue } from '../pull-requests/index.ts';
import { nameForTask } from './task-name.ts';

const COLS = 78;
const PROMPT_ROWS = 5;
const TYPE_AHEAD_MS = 1500;
const SHELL = 'shell';
const [NEW_WORKTREE, NO_WORKTREE] = ['new', 'none'];
const [OFF, ON] = ['off', 'on'];

/** The last choices are offered again, so that starting several of one agent takes no extra keys. */
let lastAgent = '';
let lastAccount = '';

const given = ({ value }: TextField) => value.trim() || undefined;

function argumentsIn({ value }: TextField): string[] {
  try {
    return split(value);
  } catch {
    throw new UserError('The arguments have a quote that is not closed, or end in a backslash.');
  }
}

export class NewAgentDialog extends Dialog {
  readonly keeps = true;
  private readonly prompt = new TextField('', true);
  private readonly agent: Choice;
  private readonly name = new TextField();
  private readonly place = new Choice([NEW_WORKTREE, NO_WORKTREE], NEW_WORKTREE);
  private readonly base = new TextField();
  private readonly args = new TextField();
  private readonly sandbox: Choice;
  private readonly account: Choice;
  private readonly form: Form;
  private problem = '';
  private issue: IssuePrompt | undefined;

  constructor(
    app: App,
    private readonly choices: NewPaneChoices,
    accounts: string[],
  ) {
    super(app);
    const agents = choices.agents.map(({ name }) => name);
    this.agent = new Choice([...agents, SHELL], lastAgent, { several: agents });
    this.sandbox = new Choice([OFF, ON], choices.sandbox ? ON : OFF);
    this.account = new Choice([NO_ACCOUNT, ...accounts], lastAccount);
    const { isRepository } = app.view.project;
    const task = () => (this.agents.length > 0 ? 'What should it do? Optional.' : 'A command to run. Optional.');
    const base = () => (this.makesWorktree ? (choices.base ?? 'the current commit') : '');
    const entries: (Field | Block | false)[] = [
      { label: 'Prompt', input: this.prompt, rows: PROMPT_ROWS, placeholder: task },
      GAP,
      { label: 'Agent', input: this.agent },
      {
        label: 'Name',
        input: this.name,
        placeholder: () => this.usualName ?? this.agent.values.join(', '),
      },
      isRepository && { label: 'Worktree', input: this.place },
      isRepository && { label: 'Base', input: this.base, placeholder: base },
      { label: 'Arguments', input: this.args, placeholder: () => 'for the agent, such as --model NAME' },
      (isRepository || choices.sandbox) && { label: 'Sandbox', input: this.sandbox },
      accounts.length > 0 && { label: 'Account', input: this.account },
    ];
    this.form = new Form(entries.filter((entry) => entry !== false));
  }

  protected render(): DialogView {
    const { form, base, problem } = this;
    base.suggestion = this.completion;
    const complete = () => base.set(base.value + base.suggestion);
    return {
      title: this.issue ? `New agent from issue #${this.issue.number}` : 'New agent',
      cols: COLS,
      body: [form, GAP, paragraph(problem || this.advice(), { tone: problem ? 'bad' : 'muted' })],
      keys: [
        { keys: ['Enter'], does: 'start', run: () => this.submit() },
        { keys: CANCEL_KEYS, does: 'cancel' },
        this.app.view.project.isRepository && {
          keys: ['C-t'],
          does: 'from an issue',
          run: () => chooseIssue(this.app, (issue) => this.use(issue)),
        },
        base.suggestion && { keys: ['Right'], label: '→', does: 'complete', run: complete },
      ],
      focus: form,
    };
  }

  /** What the user has written stays, after the issue's text. An earlier issue's text goes. */
  private use(issue: IssuePrompt): void {
    const own = this.prompt.value.replace(this.issue?.text ?? '', '').trim();
    this.prompt.set([issue.text, own].filter(Boolean).join('\n\n'));
    this.prompt.fromTop();
    this.issue = issue;
  }

  private get usualName(): string | undefined {
    return this.issue?.name ?? nameForTask(this.prompt.value);
  }

  private get agents(): string[] {
    return this.agent.values.filter((name) => name !== SHELL);
  }

  private get makesWorktree(): boolean {
    return this.app.view.project.isRepository && this.place.value === NEW_WORKTREE;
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
    const { agents } = this;
    const several = agents.length > 1 && new Intl.ListFormat('en').format(agents);
    if (this.makesWorktree)
      return several
        ? `${several} get a worktree each, and can be compared.`
        : 'It gets a worktree and a branch of its own.';
    const here = several ? `${several} run right here, on the same files.` : 'It runs right here, on your own files.';
    return this.app.view.project.isRepository ? here : `This is no git repository. ${here}`;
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
    const sandbox = this.sandbox.value === ON;
    [lastAgent = ''] = this.agent.values;
    lastAccount = this.account.value;
    this.close();
    try {
      const pane = {
        agents: this.agents,
        args: argumentsIn(this.args),
        worktree: this.makesWorktree,
        // Left alone, "off" does not lift the sandbox of a worktree that has one.
        sandbox: sandbox || this.choices.sandbox ? sandbox : undefined,
        account: lastAccount,
        name: given(this.name) ?? this.usualName,
        base: given(this.base),
        prompt: given(this.prompt),
      };
      const { issue } = this;
      await (issue
        ? app.host.request('issue.start', { number: issue.number, pane })
        : app.host.request('pane.new', pane));
    } catch (error) {
      this.problem = messageOf(error);
      app.open(this);
    }
  }
}
