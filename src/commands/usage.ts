// How commands are written out in `--help`, in completions and in the reference.
import type { Argument, Kind, Option } from './command.ts';
import { CLI_COMMANDS, type CliCommand, GROUPS } from './index.ts';

const JSON_OPTION: Option = { flags: '--json', help: 'print one JSON value' };

/** Returns all the arguments of a command, beginning with its target if it has one. */
export function argumentsOf({ target, several, args = [] }: CliCommand): readonly Argument[] {
  if (!target || target === 'focus') return args;
  const kind = target === 'worktree' ? 'worktrees' : 'panes';
  return [several ? { name: 'panes', kind } : { name: 'pane', kind: 'pane' }, ...args];
}

export const optionsOf = ({ options = [], noJson }: CliCommand): readonly Option[] =>
  noJson ? options : [...options, JSON_OPTION];

export const flagsOf = ({ flags }: Option): string[] => flags.split(/,? /).filter((flag) => flag.startsWith('-'));

export const kindOfOption = (options: readonly Option[], flag: string): Kind | undefined =>
  options.find((option) => flagsOf(option).includes(flag))?.kind;

/**
 * Picks out the arguments from the words after a command's name, which may be unfinished. `awaited` is the kind of
 * value that the last word asks for, and `rest` is what follows `--`.
 */
export function scanWords(options: readonly Option[], words: string[]) {
  const given: string[] = [];
  let awaited: Kind | undefined;
  for (const [index, word] of words.entries()) {
    if (awaited) awaited = undefined;
    else if (word === '--') return { given, rest: words.slice(index + 1) };
    else if (/^-./.test(word)) awaited = kindOfOption(options, word);
    else given.push(word);
  }
  return { given, awaited };
}

export function placeholderOf({ name, optional, repeats }: Argument): string {
  const text = repeats ? `${name}...` : name;
  return optional ? `[${text}]` : `<${text}>`;
}

/** Returns the words that follow a command's name, such as `<pane>` and `[others]`. */
export const usageOf = (command: CliCommand): string[] => [
  ...argumentsOf(command).map(placeholderOf),
  ...(command.takesCommandLine ? ['[-- command...]'] : []),
];

export const descriptionOf = ({ description, help }: CliCommand): string => description ?? help;

/** Returns the text of `canopy --help`. `row` lays out a term with its text beside it. */
export function overview(row: (term: string, termCols: number, text: string) => string): string {
  const termCols = Math.max(...CLI_COMMANDS.map(({ name, common }) => (common ? name.length : 0)));
  const sections = GROUPS.flatMap((title) => {
    const commands = CLI_COMMANDS.filter(({ group }) => group === title);
    const rows = commands.filter(({ common }) => common).map(({ name, help }) => row(name, termCols, help));
    const others = commands.filter(({ common }) => !common).map(({ name }) => name);
    if (rows.length === 0) return others.length > 0 ? [`${title}: ${others.join(', ')}`, ''] : [];
    if (others.length > 0) rows.push(row('', termCols, `Also: ${others.join(', ')}`));
    return [`${title}:`, ...rows, ''];
  });
  return [
    'Usage: canopy [--version] [command] [options]',
    '',
    'Run several coding agents at once, each in its own terminal and git worktree.',
    'With no command, opens this project.',
    '',
    ...sections,
    '"canopy COMMAND --help" gives a command\'s arguments, options and examples.',
    '"canopy --on MACHINE[:DIR] [COMMAND]" works on a project of another machine.',
    '',
  ].join('\n');
}
