// Reads the command line of a binding or of the prompt. It is split into words as a shell would, but no shell sees it.
import { split } from 'shlex';
import { UserError } from '../store/errors.ts';
import { nearest } from '../store/nearest.ts';
import { parseKeyName } from '../terminal/key-names.ts';
import { ACTIONS, type Action, CLI_COMMANDS, type CliCommand } from './index.ts';
import { argumentsOf, optionsOf, scanWords } from './usage.ts';

export interface Word {
  text: string;
  /** It is a variable or `~`, perhaps with a path after it, and the host is to put in the value. */
  expands: boolean;
}

export type Step = { action: Action } | { command: CliCommand; words: Word[] };

const MAX_LENGTH = 10_000;
const RAW_WORD = /(?:\\.|'[^']*'|"(?:\\.|[^"\\])*"|[^\s'"\\;]|;(?=\S))+|;/gs;
const VARIABLE = /^(~|"?\$([A-Za-z_]\w*|\{[A-Za-z_]\w*\})"?)(["']?\/[^$]*)?$/;
const SHELL_OPERATOR = /^(\|\|?|&&?|\d?>>?|<)$/;
const SHELL = /(^|\/)((ba|z|da|k|t?c|fi)?sh|nu|\$\{?SHELL\}?)$/;

/** Splits a line into commands, at each `;` that ends a word, and those into words with their quotes still on. */
export function rawCommands(line: string): string[][] {
  const commands: string[][] = [[]];
  for (const word of line.match(RAW_WORD) ?? []) {
    if (word === ';') commands.push([]);
    else if (word !== 'canopy' || commands.at(-1)?.length !== 0) commands.at(-1)?.push(word);
  }
  return commands;
}

export const unquoted = (raw: string): string => split(raw)[0] ?? '';

function wordsOf(raw: string[]): Word[] {
  const texts = raw.map(unquoted);
  const shellAt = texts.findIndex((text) => SHELL.test(text));
  // A value must never become the text of a script. The shell finds the variable in its environment instead.
  const flagAt = shellAt < 0 ? -1 : texts.findIndex((text, at) => at > shellAt && /^(-\w*c\w*|--command)$/.test(text));
  const scriptAt = flagAt < 0 ? -1 : texts.findIndex((text, at) => at > flagAt && !text.startsWith('-'));
  return texts.map((text, index) => ({ text, expands: index !== scriptAt && VARIABLE.test(raw[index] ?? '') }));
}

function unknown(raw: string[]): UserError {
  const name = unquoted(raw[0] ?? '');
  const fromTmux = ACTIONS.filter(({ tmux }) => tmux?.split(' ')[0] === name);
  const namesakes = fromTmux.filter(({ tmux }) => `${raw.join(' ')} `.startsWith(`${tmux} `));
  const meant =
    (namesakes[0] ?? fromTmux[0])?.name ??
    CLI_COMMANDS.find(({ tmux }) => tmux === name)?.name ??
    nearest(name, new Set([...CLI_COMMANDS, ...ACTIONS].map((each) => each.name)));
  const advice = meant ? `Did you mean "${meant}"?` : `To run a program, write "popup -- ${name}".`;
  return new UserError(`"${name}" is no command or action. ${advice}`);
}

function stepOf(raw: string[]): Step {
  const operator = raw.find((word) => SHELL_OPERATOR.test(word));
  if (operator)
    throw new UserError(`No shell reads this line, so "${operator}" means nothing in it. Use: popup -- sh -c '…'`);
  const words = wordsOf(raw);
  const name = words[0]?.text;
  const action = ACTIONS.find((each) => each.name === name);
  const command = CLI_COMMANDS.find((each) => each.name === name);
  if (action && words.length === 1) return { action };
  if (command?.name === 'attach') throw new UserError('This client is attached already. "projects" opens another.');
  if (command) return { command, words };
  throw action ? new UserError(`The action "${name}" takes no arguments.`) : unknown(raw);
}

/** An action's name on its own is that action. Anything else is a command of the CLI. */
export function readLine(line: string): Step[] {
  if (line.length > MAX_LENGTH) throw new UserError(`A command line can have ${MAX_LENGTH} characters. Use a script.`);
  if (line.includes('\0')) throw new UserError('A command line cannot hold a NUL character.');
  if (line.replace(RAW_WORD, '').trim() !== '') throw new UserError('A quote is not closed, or a "\\" ends the line.');
  return rawCommands(line).flatMap((raw) => (raw.length > 0 ? stepOf(raw) : []));
}

/** What has the focus. Each is a name or an id. */
export interface Focus {
  pane: string | undefined;
  /** Also set when a review has the focus. */
  worktree: string | undefined;
  /** The names of the project's panes. */
  names: string[];
}

/** Whether the words are enough to count as a pane and more, and yet begin with what is plainly not a pane. */
function skipsPane({ name }: CliCommand, [first = '', ...others]: string[], { names }: Focus): boolean {
  if (name === 'keys') return !names.includes(first) && parseKeyName(first) !== undefined;
  // No name has a space in it.
  return name === 'send' && others.length === 0 && /[^\s,]\s+[^\s,]/.test(first);
}

/** Puts the focus in for the pane that a command needs, if its words leave that out. */
export function withFocus(command: CliCommand, [name = '', ...words]: string[], focus: Focus): string[] {
  const needed = argumentsOf(command).filter(({ optional }) => !optional);
  const { given, rest = [] } = scanWords(optionsOf(command), words);
  const values = command.takesCommandLine ? given : [...given, ...rest];
  const onFiles = focus.pane ?? focus.worktree;
  if (name === 'pr' && onFiles && values.length === 1 && words[0] === values[0] && words[0] !== 'status')
    return [name, ...words.toSpliced(1, 0, onFiles)];
  const filled = command.target === 'worktree' || needed[0]?.kind === 'worktree' ? onFiles : focus.pane;
  const takesPane = /^(pane|worktree)s?$/.test(`${needed[0]?.kind}`);
  const lacksPane = takesPane && (values.length < needed.length || skipsPane(command, values, focus));
  return lacksPane && filled !== undefined ? [name, filled, ...words] : [name, ...words];
}
