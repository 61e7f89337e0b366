// Works out what may come next on a command line, from the table that also parses it.
import type { Kind, Option } from '../../commands/command.ts';
import { CLI_COMMANDS } from '../../commands/index.ts';
import { SHOWN_STATES } from '../../commands/kinds.ts';
import { argumentsOf, optionsOf } from '../../commands/usage.ts';
import { ALERT_STATES } from '../../protocol/alerts.ts';

export interface Suggestion {
  word: string;
  description: string;
}

type Answer = Suggestion[] | 'files';

const HELP: Option = { flags: '--help', help: 'display help for command' };
const VERSION: Option = { flags: '--version', help: 'output the version number' };

const plain = (words: readonly string[], description = ''): Suggestion[] =>
  words.map((word) => ({ word, description }));

// Reading names loads the schemas, which takes time that the name of a command or an option does not need.
const names = () => import('./names.ts');

/** `given` holds the arguments that have been typed so far. */
async function valuesOf(kind: Kind | undefined, given: string[]): Promise<Answer> {
  switch (kind) {
    case 'pane':
      return (await names()).savedNames(['panes', 'worktrees']);
    case 'panes':
      return [...(await (await names()).savedNames(['panes'])), ...plain(['all'], 'every agent')];
    case 'worktree':
      return (await names()).savedNames(['worktrees']);
    case 'removedWorktree':
      return (await names()).removedNames();
    case 'checkpoint':
      return (await names()).checkpointIds(given[0]);
    case 'agent':
    case 'agents':
      return (await names()).agentNames();
    case 'account':
      return plain(await (await import('../../panes/accounts/accounts.ts')).accountNames());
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

const flagsOf = ({ flags }: Option) => flags.split(/,? /).filter((flag) => flag.startsWith('-'));

/** `words` follow `canopy`. The last is the one being typed, and may be empty. */
export async function suggest(words: string[]): Promise<Answer> {
  // bash gives `--agent=x` as three words.
  const [name, ...before] = words.slice(0, -1).filter((word) => word !== '=');
  const typed = words.at(-1) === '=' ? '' : (words.at(-1) ?? '');
  const command = CLI_COMMANDS.find((each) => each.name === name);
  const options = [...(command ? optionsOf(command) : [VERSION]), HELP];
  const kindOfOption = (flag: string) => options.find((option) => flagsOf(option).includes(flag))?.kind;

  const given: string[] = [];
  let awaited: Kind | undefined;
  for (const word of before) {
    if (awaited) awaited = undefined;
    else if (word === '--') return 'files';
    else if (word.startsWith('-')) awaited = kindOfOption(word);
    else given.push(word);
  }

  const joinedOption = awaited ? undefined : /^(--[^=]+)=/.exec(typed)?.[1];
  let answer: Answer;
  if (awaited || joinedOption) answer = await valuesOf(awaited ?? kindOfOption(joinedOption ?? ''), given);
  else if (typed.startsWith('-'))
    answer = options.map((option) => ({ word: flagsOf(option).at(-1) ?? '', description: option.help }));
  else if (command) answer = await valuesOf(argumentsOf(command)[given.length]?.kind, given);
  else answer = name ? [] : CLI_COMMANDS.map(({ name, help }) => ({ word: name, description: help }));
  if (answer === 'files') return answer;

  // The option before an `=`, and the items before a comma, stay as they are.
  const kept = typed.slice(0, Math.max(joinedOption ? joinedOption.length + 1 : 0, typed.lastIndexOf(',') + 1));
  return answer
    .map(({ word, description }) => ({ word: kept + word, description }))
    .filter(({ word }) => word.startsWith(typed) && !/\p{Cc}/u.test(word));
}
