// What may come next on a command line, by the same table that parses it.
import type { Argument, Command, Option } from 'commander';
import { PANE_STATES } from '../../protocol/pane-info.ts';

export interface Suggestion {
  word: string;
  description: string;
}

type Answer = Suggestion[] | 'files';

const plain = (words: readonly string[], description = ''): Suggestion[] =>
  words.map((word) => ({ word, description }));

// Reading names loads the schemas, which a command's or an option's name can do without.
const names = () => import('./names.ts');

/** By what a value is called in a command's usage, with the command if that differs, or by the name of its option. */
const KINDS = new Map<string, (earlier: string[]) => Answer | Promise<Answer>>([
  ['restore name', async () => (await names()).removedNames()],
  ['rewind id', async ([pane]) => (await names()).checkpointIds(pane)],
  ['pane', async () => (await names()).savedNames(['panes', 'worktrees'])],
  ['panes', async () => [...(await (await names()).savedNames(['panes'])), ...plain(['all'], 'every agent')]],
  ['others', async () => (await names()).savedNames(['panes', 'worktrees'])],
  ['worktree', async () => (await names()).savedNames(['worktrees'])],
  ['agent', async () => (await names()).agentNames()],
  ['account', async () => plain(await (await import('../../panes/accounts/accounts.ts')).accountNames())],
  ['states', () => plain([...PANE_STATES, 'done'])],
  ['shell', () => plain(['bash', 'zsh', 'fish'])],
  ['file', () => 'files'],
  ['path', () => 'files'],
  ['branch-or-path', () => 'files'],
]);

export const commandsOf = (parent: Command): Suggestion[] =>
  parent.commands.map((command) => ({ word: command.name(), description: command.description() }));

async function valuesOf(command: Command, slot: Argument | Option | undefined, earlier: string[]): Promise<Answer> {
  if (!slot) return [];
  if (slot.argChoices) return plain(slot.argChoices);
  const placeholder = 'flags' in slot ? (/[<[](.*)[>\]]/.exec(slot.flags)?.[1] ?? '') : slot.name();
  if (placeholder.includes('|')) return plain(placeholder.split('|'));
  const kind = KINDS.get(`${command.name()} ${placeholder}`) ?? KINDS.get(placeholder) ?? KINDS.get(slot.name());
  return kind?.(earlier) ?? [];
}

function optionsOf(command: Command): Suggestion[] {
  const options = command.createHelp().visibleOptions(command);
  return options.flatMap(({ long, description }) => (long ? { word: long, description } : []));
}

/** `words` follow `canopy`; the last is the one being typed, and may be empty. */
export async function suggest(program: Command, words: string[]): Promise<Answer> {
  let command = program;
  const given: string[] = [];
  let awaitsValue: Option | undefined;
  const optionNamed = (word: string) => command.options.find(({ long, short }) => word === long || word === short);
  // bash gives `--agent=x` as three words.
  for (const word of words.slice(0, -1).filter((word) => word !== '=')) {
    const subcommand = command.commands.find((each) => each.name() === word);
    if (awaitsValue) awaitsValue = undefined;
    else if (word === '--') return 'files';
    else if (word.startsWith('-')) awaitsValue = optionNamed(word)?.required ? optionNamed(word) : undefined;
    else if (subcommand) command = subcommand;
    else given.push(word);
  }

  const typed = words.at(-1) === '=' ? '' : (words.at(-1) ?? '');
  const joinedOption = awaitsValue ? undefined : /^(--[^=]+)=/.exec(typed)?.[1];
  let answer: Answer;
  if (awaitsValue || joinedOption)
    answer = await valuesOf(command, awaitsValue ?? optionNamed(joinedOption ?? ''), given);
  else if (typed.startsWith('-')) answer = optionsOf(command);
  else if (command.commands.length > 0) answer = given.length === 0 ? commandsOf(command) : [];
  else answer = await valuesOf(command, command.registeredArguments[given.length], given);
  if (answer === 'files') return answer;

  // The option before an `=`, and the items before a comma, stay as they are.
  const kept = typed.slice(0, Math.max(joinedOption ? joinedOption.length + 1 : 0, typed.lastIndexOf(',') + 1));
  return answer
    .map(({ word, description }) => ({ word: kept + word, description }))
    .filter(({ word }) => word.startsWith(typed) && !/\p{Cc}/u.test(word));
}
