// Works out what may come next on a command line, from the table that also parses it.
import { ALERT_STATES } from '../protocol/alerts.ts';
import { KEY_NAMES } from '../terminal/key-names.ts';
import type { Kind, Option } from './command.ts';
import { CLI_COMMANDS } from './index.ts';
import { SHOWN_STATES } from './kinds.ts';
import { argumentsOf, flagsOf, kindOfOption, optionsOf, scanWords } from './usage.ts';

export interface Suggestion {
  word: string;
  description: string;
}

export type Answer = Suggestion[] | 'files';

/** What only the host knows of. A shell reads it from the saved state, and the interface asks. */
export type NamedKind = 'pane' | 'worktree' | 'removedWorktree' | 'checkpoint' | 'agent' | 'account' | 'tab';

/** `given` holds the arguments that have been typed so far. */
type Names = (kind: NamedKind, given: string[]) => Promise<Answer>;

const HELP: Option = { flags: '--help', help: 'display help for command' };
const VERSION: Option = { flags: '--version', help: 'output the version number' };

export const plain = (words: readonly string[], description = ''): Suggestion[] =>
  words.map((word) => ({ word, description }));

async function valuesOf(kind: Kind | undefined, given: string[], names: Names): Promise<Answer> {
  const listed = async (...kinds: NamedKind[]) =>
    (await Promise.all(kinds.map((each) => names(each, given))))
      .flatMap((answer) => (answer === 'files' ? [] : answer))
      .filter(({ word }, index, list) => list.findIndex((other) => other.word === word) === index);
  switch (kind) {
    case 'pane':
      return listed('pane', 'worktree');
    case 'panes':
      return [...(await listed('pane')), ...plain(['all'], 'every agent')];
    case 'worktrees':
      return [...(await listed('pane', 'worktree')), ...plain(['all'], 'every worktree')];
    case 'worktree':
    case 'removedWorktree':
    case 'checkpoint':
    case 'account':
      return listed(kind);
    case 'agent':
    case 'agents':
      return listed('agent');
    case 'tab':
      return [...(await listed('tab')), ...plain(['next', 'previous', 'last'])];
    case 'destination':
      return [...(await listed('tab')), ...plain(['new'], 'a tab of its own')];
    case 'keys':
      return plain(KEY_NAMES);
    case 'states':
      return plain(SHOWN_STATES);
    case 'alertStates':
      return plain(['off', 'default', ...ALERT_STATES]);
    case 'file':
    case 'files':
      return 'files';
    default:
      return typeof kind === 'object' ? plain(kind) : [];
  }
}

/** `words` follow `canopy`. The last is the one being typed, and may be empty. */
export async function suggestFrom(words: string[], names: Names): Promise<Answer> {
  // bash gives `--agent=x` as three words.
  const [name, ...before] = words.slice(0, -1).filter((word) => word !== '=');
  const typed = words.at(-1) === '=' ? '' : (words.at(-1) ?? '');
  const command = CLI_COMMANDS.find((each) => each.name === name);
  const options = [...(command ? optionsOf(command) : [VERSION]), HELP];
  const { given, awaited, rest } = scanWords(options, before);
  if (rest) return 'files';

  const joinedOption = awaited ? undefined : /^(--[^=]+)=/.exec(typed)?.[1];
  const args = command ? argumentsOf(command) : [];
  let answer: Answer;
  if (awaited || joinedOption)
    answer = await valuesOf(awaited ?? kindOfOption(options, joinedOption ?? ''), given, names);
  else if (typed.startsWith('-'))
    answer = options.map((option) => ({ word: flagsOf(option).at(-1) ?? '', description: option.help }));
  else if (command)
    answer = await valuesOf((args[given.length] ?? args.find((one) => one.repeats))?.kind, given, names);
  else answer = name ? [] : CLI_COMMANDS.map(({ name, help }) => ({ word: name, description: help }));
  if (answer === 'files') return answer;

  // The option before an `=`, and the items before a comma, stay as they are.
  const kept = typed.slice(0, Math.max(joinedOption ? joinedOption.length + 1 : 0, typed.lastIndexOf(',') + 1));
  return answer
    .map(({ word, description }) => ({ word: kept + word, description }))
    .filter(({ word }) => word.startsWith(typed) && !/\p{Cc}/u.test(word));
}
