import { quote } from 'shlex';
import { ACTIONS, CLI_COMMANDS, type CliCommand } from '../../../commands/index.ts';
import { keysLabel } from '../../../commands/keymap.ts';
import { rawCommands, unquoted, withFocus } from '../../../commands/line.ts';
import { type NamedKind, type Suggestion, suggestFrom } from '../../../commands/suggest.ts';
import { argumentsOf, optionsOf, usageOf } from '../../../commands/usage.ts';
import type { KeyEvent, PasteEvent } from '../../../terminal/input.ts';
import type { App } from '../../core/app.ts';
import { CANCEL_KEYS, Dialog, type DialogView } from '../../widgets/dialog.ts';
import { List } from '../../widgets/list.ts';
import { labelColsOf, type PickerItem, pickerRow, searchItems } from '../../widgets/picker.ts';
import { paragraph } from '../../widgets/stack.ts';
import { namesIn } from './names.ts';
import { focusOf, runLine } from './run-line.ts';

const ROWS = 16;
const MAX_SEARCHED = 200;
const MAX_HISTORY = 20;
const HISTORY_SHOWN = 5;

interface Item extends PickerItem {
  /** What Tab makes of the line. */
  completed?: string;
}

const commandNamed = (name: string | undefined) => CLI_COMMANDS.find((command) => command.name === name);

/** Searches the actions and commands, and once a command's name has been typed, completes and runs its line. */
export class CommandPrompt extends Dialog {
  private readonly list = new List<Item>({
    row: (item) => pickerRow(item, this.labelCols),
    filter: (items) => items,
    typeToSearch: true,
    choose: (item) => item.choose(),
    empty: 'Nothing matches.',
    minRows: ROWS,
    maxRows: ROWS,
  });
  private readonly known: Item[];
  private readonly names = new Map<string, Promise<Suggestion[]>>();
  private labelCols = 0;
  private listedFor: string | undefined;
  /** Resolves when the list has the completions of the line as it is now. */
  private completing: Promise<void> | undefined;
  private command: CliCommand | undefined;
  private problem = '';

  /** `history` holds the lines that have been run, the latest first. `others` are more things to find. */
  constructor(
    app: App,
    private readonly history: string[],
    others: PickerItem[],
  ) {
    super(app);
    const closing = ({ choose, ...item }: Item): Item => ({
      ...item,
      choose: () => {
        this.close();
        return choose();
      },
    });
    const actions = ACTIONS.map(({ name, help, tmux }) => ({
      label: name,
      detail: help,
      aside: keysLabel(app.keymap.keysOf(name)),
      alias: tmux,
      completed: commandNamed(name) ? `${name} ` : name,
      choose: () => app.run(name),
    }));
    const commands = CLI_COMMANDS.filter(
      ({ name }) => name !== 'attach' && !actions.some(({ label }) => label === name),
    );
    this.known = [...actions.map(closing), ...others.map(closing), ...commands.map((command) => this.itemOf(command))];
    this.relist();
  }

  protected render(): DialogView {
    const { list, command, problem } = this;
    return {
      title: 'Commands',
      detail: command ? [command.name, ...usageOf(command)].join(' ') : '',
      cols: 88,
      body: problem ? [list, paragraph(problem, { tone: 'bad' })] : [list],
      keys: [
        { keys: ['Enter'], does: 'run', run: () => (list.selected ? list.selected.choose() : this.run(this.line)) },
        { keys: ['Tab'], does: 'complete', run: () => this.complete() },
        { keys: CANCEL_KEYS, does: 'cancel' },
      ],
      focus: list,
    };
  }

  override key(name: string, event: KeyEvent): unknown {
    const outcome = super.key(name, event);
    this.relist();
    return outcome;
  }

  override paste(event: PasteEvent): void {
    super.paste(event);
    this.relist();
  }

  private get line(): string {
    return this.list.query.value;
  }

  private setLine(line: string): void {
    this.list.query.set(line);
    this.relist();
  }

  /** A command runs only when its whole name has been typed, since it asks for no confirmation. */
  private itemOf(command: CliCommand): Item {
    const { name, help, tmux } = command;
    const choose = () => {
      const given = withFocus(command, [name], focusOf(this.app)).length - 1;
      const lacksWords =
        given < argumentsOf(command).filter(({ optional }) => !optional).length ||
        optionsOf(command).some(({ required }) => required);
      return this.line.trim() === name && !lacksWords ? this.run(name) : this.setLine(`${name} `);
    };
    return { label: name, detail: help, alias: tmux, completed: `${name} `, choose };
  }

  private lineItem(line: string, aside: string): Item {
    return { label: line.slice(0, MAX_SEARCHED), aside, choose: () => this.run(line) };
  }

  private show(items: Item[]): void {
    this.labelCols = labelColsOf(items);
    this.list.items = items;
  }

  private relist(): void {
    const { line } = this;
    if (line === this.listedFor) return;
    this.listedFor = line;
    this.problem = '';
    const query = line.trim().slice(0, MAX_SEARCHED);
    const commands = rawCommands(line);
    const words = (commands.at(-1) ?? []).map(unquoted);
    if (/\s$/.test(line) || words.length === 0) words.push('');
    this.command = words.length > 1 ? commandNamed(words[0]) : undefined;
    if (query === '') {
      const earlier = this.history.slice(0, HISTORY_SHOWN);
      this.show([...earlier.map((each) => ({ ...this.lineItem(each, 'again'), completed: each })), ...this.known]);
    } else if (this.command || commands.length > 1 || /^canopy\s/.test(query)) {
      const run = this.lineItem(line.trim(), 'Enter');
      const found = query.includes(' ') ? searchItems(this.known, query) : [];
      this.show([run, ...found]);
      this.completing = this.completionsOf(line, words).then((completions) => {
        if (this.line !== line) return;
        this.show([run, ...completions, ...found]);
        this.app.redraw();
      });
    } else {
      const exact = this.known.filter(({ label }) => label === query);
      const earlier = this.history.filter((each) => each !== query && each.startsWith(query));
      const again = earlier.map((each) => ({ ...this.lineItem(each, 'again'), completed: each }));
      this.show([...new Set([...exact, ...searchItems(this.known, query)]), ...again]);
    }
    this.list.select(0);
  }

  private async completionsOf(line: string, words: string[]): Promise<Item[]> {
    const namesOf = (kind: NamedKind, [first = '']: string[]) => {
      const key = kind === 'checkpoint' ? `${kind} ${first}` : kind;
      // What cannot be listed, such as the checkpoints of a mistyped pane, is just not offered.
      const names = this.names.get(key) ?? namesIn(this.app, kind, first).catch(() => []);
      this.names.set(key, names);
      return names;
    };
    const typed = /\s$/.test(line) ? '' : (rawCommands(line).at(-1)?.at(-1) ?? '');
    const answers = [await suggestFrom(words, namesOf)];
    // With no value to offer, the options say what the command can do.
    if (typed === '' && this.command) answers.push(await suggestFrom([...words.slice(0, -1), '-'], namesOf));
    return answers
      .flatMap((answer) => (answer === 'files' ? [] : answer))
      .filter(({ word }) => word !== '--json' && word !== '--help')
      .map(({ word, description }) => {
        const completed = `${line.slice(0, line.length - typed.length)}${quote(word)} `;
        return { label: word, detail: description, completed, choose: () => this.setLine(completed) };
      });
  }

  private async complete(): Promise<void> {
    await this.completing;
    const { shown, index } = this.list;
    const completed = shown.slice(index).find((item) => item.completed)?.completed;
    if (completed) this.setLine(completed);
  }

  /** A line that is wrong stays, to be mended. */
  private async run(line: string): Promise<void> {
    const { problemIn } = await import('../../../commands/check-keys.ts');
    this.problem = (await problemIn(line)) ?? '';
    if (this.problem) return;
    this.history.splice(
      0,
      MAX_HISTORY,
      line,
      ...this.history.filter((each) => each !== line).slice(0, MAX_HISTORY - 1),
    );
    this.close();
    return runLine(this.app, line);
  }
}
