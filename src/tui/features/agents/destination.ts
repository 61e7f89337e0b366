import type { NewPaneChoices } from '../../../protocol/requests/panes.ts';
import type { ProjectView } from '../../../protocol/view.ts';
import { messageOf } from '../../../store/errors.ts';
import { byteSize } from '../../../text/words.ts';
import type { App } from '../../core/app.ts';
import type { KnownMachine } from '../../core/known-machine.ts';
import { Choice } from '../../widgets/choice.ts';
import type { Field } from '../../widgets/form.ts';
import { TextField } from '../../widgets/text-field.ts';

/** What the dialog can offer in one project. */
export interface Offer {
  choices: NewPaneChoices;
  accounts: string[];
}

export async function offerOf({ host }: KnownMachine, directory?: string): Promise<Offer> {
  const [choices, accounts] = await Promise.all([
    host.request('pane.choices', { directory }),
    host.request('account.list', {}),
  ]);
  return { choices, accounts: accounts.map(({ name }) => name) };
}

/** For a project whose machine cannot be asked. This machine's agents stand in until one that answers is chosen. */
export async function standInOffer({ tui, view }: App): Promise<Offer> {
  const { agents } = await tui.local.host.request('pane.choices', {});
  const { isRepository } = view.project;
  return { choices: { agents, isRepository, branches: [], base: null, sandbox: false }, accounts: [] };
}

/** The machine and the project in which an agent is to start. Each machine answers when it can, and none is waited for. */
export class Destination {
  readonly directoryField = new TextField();
  /** Why the chosen place cannot be used. */
  problem = '';
  private readonly machines: KnownMachine[];
  private readonly choice: Choice;
  private readonly freeMemory = new Map<KnownMachine, number | null>();
  /** The place that was last asked for its offer. */
  private asked: string;
  /** Where the dialog was opened. */
  private readonly origin: ProjectView;

  constructor(
    private readonly app: App,
    private readonly onOffer: (offer: Offer) => void,
  ) {
    this.origin = app.view.project;
    this.machines = [...app.tui.machines];
    const names = this.machines.map(({ name }) => name);
    this.choice = new Choice(names, app.machine.name, {
      note: (index) => this.noteOn(this.machines[index]),
      onChange: () => this.directoryField.set(''),
    });
    this.asked = this.key;
    for (const machine of this.hasChoice ? this.machines : []) {
      const learn = (bytes: number | null) => {
        this.freeMemory.set(machine, bytes);
        app.tui.display.redraw();
      };
      // A machine that does not answer just shows no figure.
      machine.host.request('host.freeMemory', {}).then(learn, () => {});
    }
  }

  private get hasChoice(): boolean {
    return this.machines.length > 1;
  }

  get fields(): Field[] {
    const directory = { label: 'Project', input: this.directoryField, placeholder: () => this.usualDirectory };
    return this.hasChoice ? [{ label: 'Machine', input: this.choice }, directory] : [];
  }

  get machine(): KnownMachine {
    return this.machines.find(({ name }) => name === this.choice.value) ?? this.app.machine;
  }

  get directory(): string {
    return this.directoryField.value.trim() || this.usualDirectory;
  }

  get isOnScreen(): boolean {
    return this.key === this.app.tui.app.projectKey;
  }

  /** Whether it has the name of the project where the dialog was opened, and so is taken for the same repository. */
  get isNamesake(): boolean {
    const { root, name } = this.origin;
    return this.directory === root || this.directory.replace(/\/+$/, '').split('/').at(-1) === name;
  }

  get roots(): string[] {
    return this.machine.projects.map(({ root }) => root);
  }

  /** Asks for the offer if the place has changed. A directory that is still being typed is left until it is whole. */
  update(isTyping: boolean): void {
    const { key, machine, directory } = this;
    if (machine.isUnreachable) {
      this.problem = `${machine.name} is unreachable. Choose another machine, or wait for it.`;
      this.asked = '';
      return;
    }
    if (key === this.asked || (isTyping && !this.roots.includes(directory))) return;
    this.asked = key;
    this.problem = '';
    void offerOf(machine, directory)
      .then((offer) => key === this.asked && this.onOffer(offer))
      .catch((error) => {
        if (key === this.asked) this.problem = messageOf(error);
      })
      .finally(() => this.app.tui.display.redraw());
  }

  private get key(): string {
    return this.machine.keyOf(this.directory);
  }

  /** On another machine, this is the project of the same name. An agent is never sent to a different one unasked. */
  private get usualDirectory(): string {
    const { machine } = this;
    const { root, name } = this.origin;
    if (machine === this.app.machine) return root;
    return machine.projects.find((project) => project.name === name)?.root ?? `~/${name}`;
  }

  private noteOn(machine: KnownMachine | undefined): string {
    if (machine?.remote?.problem) return machine.remote.problem.summary;
    const bytes = machine && this.freeMemory.get(machine);
    return typeof bytes === 'number' ? `${byteSize(bytes)} free` : '';
  }
}
