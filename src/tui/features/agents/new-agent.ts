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
import { Destination, type Offer } from './destination.ts';
import { nameForTask } from './task-name.ts';

const COLS = 78;
const PROMPT_ROWS = 5;
const TYPE_AHEAD_MS = 1500;
const ON_ITS_WAY = 'The new pane is on its way. Until it opens, your keys go to this one.';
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
  readonly spansMachines = true;
  private readonly destination: Destination;
  private readonly prompt = new TextField('', true);
  private agent = new Choice([lastAgent], lastAgent);
  private readonly name = new TextField();
  private readonly place = new Choice([NEW_WORKTREE, NO_WORKTREE], NEW_WORKTREE);
  private readonly base = new TextField();
  private readonly args = new TextField();
  private sandbox = new Choice([OFF], OFF);
  private account = new Choice([lastAccount], lastAccount);
  private form = new Form([]);
  private choices: NewPaneChoices;
  private hadNoAgent = false;
  private problem = '';
  private issue: IssuePrompt | undefined;

  constructor(app: App, offer: Offer) {
    super(app);
    this.choices = offer.choices;
    this.destination = new Destination(app, (next) => this.layOut(next));
    this.layOut(offer);
  }

  /** Makes the form for what a project offers. What the user has entered stays, as far as it is offered there. */
  private layOut({ choices, accounts }: Offer): void {
    const { agent, account, form } = this;
    const agents = choices.agents.map(({ name }) => name);
    const wantsSandbox = this.sandbox.value === ON && !this.choices.sandbox;
    this.choices = choices;
    this.problem = '';
    this.agent = new Choice([...agents, SHELL], '', { several: agents });
    // A shell that was the only choice would run the prompt as a command.
    if (!this.hadNoAgent) this.agent.adopt(agent.values);
    this.hadNoAgent = agents.length === 0;
    this.sandbox = new Choice([OFF, ON], choices.sandbox || wantsSandbox ? ON : OFF);
    this.account = new Choice([NO_ACCOUNT, ...accounts], account.value);
    const { isRepository } = choices;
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
      (isRepository || this.sandbox.value === ON) && { label: 'Sandbox', input: this.sandbox },
      accounts.length > 0 && { label: 'Account', input: this.account },
      ...this.destination.fields,
    ];
    this.form = new Form(entries.filter((entry) => entry !== false));
    this.form.continueFrom(form);
  }

  protected render(): DialogView {
    const { form, base, destination } = this;
    const { directoryField } = destination;
    destination.update(form.input === directoryField);
    base.suggestion = this.completion(base, this.choices.branches);
    directoryField.suggestion = this.completion(directoryField, destination.roots);
    const completed = [base, directoryField].find(({ suggestion }) => suggestion);
    const complete = () => completed?.set(completed.value + completed.suggestion);
    const problem = this.problem || destination.problem;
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
        completed && { keys: ['Right'], label: '→', does: 'complete', run: complete },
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
    return this.choices.isRepository && this.place.value === NEW_WORKTREE;
  }

  /** The rest of the first name that starts with what has been typed. */
  private completion(field: TextField, names: string[]): string {
    const { value } = field;
    if (!value || this.form.input !== field || names.includes(value)) return '';
    return names.find((name) => name.startsWith(value))?.slice(value.length) ?? '';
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
    return this.choices.isRepository ? here : `This is no git repository. ${here}`;
  }

  /**
   * Keys wait for the new pane, as after a split. A long checkout must not lock the keyboard, so the wait ends early if
   * nothing has been typed for that pane, and later keys could not answer a question in the focused one.
   */
  private async submit(): Promise<void> {
    const { destination } = this;
    [lastAgent = ''] = this.agent.values;
    lastAccount = this.account.value;
    this.close();
    const there = await this.orComeBack(async () => {
      const pane = this.order();
      const { machine, directory, isOnScreen, isNamesake } = destination;
      const issue = isNamesake ? this.issue : undefined;
      return { pane, issue, app: isOnScreen ? this.app : await this.app.tui.goTo(machine, directory) };
    });
    if (!there) return;
    const { pane, issue, app } = there;
    const started = this.orComeBack<unknown>(() =>
      issue ? app.host.request('issue.start', { number: issue.number, pane }) : app.host.request('pane.new', pane),
    );
    if (await Promise.race([started.then(() => true), delay(TYPE_AHEAD_MS, false)])) return;
    if (app.tui.hasTypedAhead() || app.target.pane?.state === 'waiting') return void (await started);
    app.say(ON_ITS_WAY);
    void started.then(() => app.notices.remove(ON_ITS_WAY));
  }

  private order() {
    const sandbox = this.sandbox.value === ON;
    return {
      agents: this.agents,
      args: argumentsIn(this.args),
      // The host knows best whether there is a repository, as its offer may not have come yet.
      worktree: this.place.value === NEW_WORKTREE,
      // Left alone, "off" does not lift the sandbox of a worktree that has one.
      sandbox: sandbox || this.choices.sandbox ? sandbox : undefined,
      account: this.account.value,
      name: given(this.name) ?? this.usualName,
      base: given(this.base),
      prompt: given(this.prompt),
    };
  }

  /** The dialog closes at once. On a failure it comes back, on whichever machine is shown, with everything still in it. */
  private async orComeBack<Result>(step: () => Promise<Result>): Promise<Result | undefined> {
    try {
      return await step();
    } catch (error) {
      this.problem = messageOf(error);
      this.app = this.app.tui.app;
      this.app.open(this);
      return undefined;
    }
  }
}
