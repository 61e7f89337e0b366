// Turns the words of a command line into a command and its values. It runs nothing.
import { Argument, CommanderError, InvalidArgumentError, Option, Command as Parser } from 'commander';
import { version } from '../../package.json';
import { UserError } from '../store/errors.ts';
import { nearest } from '../store/nearest.ts';
import type { Argument as ArgumentRecord, Kind } from './command.ts';
import { CLI_COMMANDS, type CliCommand, type CliName, type Entry } from './index.ts';
import { PARSERS } from './kinds.ts';
import { argumentsOf, descriptionOf, optionsOf, overview, placeholderOf, usageOf } from './usage.ts';

// These types work out a command's values from its record, so that no handler repeats them.
type Parsers = typeof PARSERS;
type ValueOf<K> = K extends readonly (infer Word)[] ? Word : K extends keyof Parsers ? ReturnType<Parsers[K]> : string;
type ArgumentValue<A> =
  (A extends { kind: infer K } ? ValueOf<K> : never) | (A extends { optional: true } ? undefined : never);
type OptionValue<O> =
  (O extends { kind: infer K } ? ValueOf<K> : boolean) | (O extends { required: true } ? never : undefined);
type CamelCase<Text> = Text extends `${infer Head}-${infer Tail}`
  ? `${Head}${Capitalize<CamelCase<Tail>>}`
  : Text & string;
type LongName<Text> = Text extends `no-${infer Name}` ? Name : Text extends `${infer Name} ${string}` ? Name : Text;
type OptionName<O> = O extends { flags: `${string}--${infer Rest}` } ? CamelCase<LongName<Rest>> : never;
type ArgumentsOf<E> = E extends { args: infer List } ? { [Index in keyof List]: ArgumentValue<List[Index]> } : [];
type OptionsOf<E> = E extends { options: readonly (infer O)[] }
  ? { [Each in O as OptionName<Each>]: OptionValue<Each> }
  : unknown;

export interface Values<Name extends CliName, E = Extract<Entry, { name: Name }>> {
  /** The name or id of the pane or worktree that the command acts on. */
  target: E extends { target: string } ? string : undefined;
  args: ArgumentsOf<E>;
  options: OptionsOf<E> & { json: boolean | undefined };
  /** What followed `--`, for a command that takes a command line. */
  rest: string[];
}

export interface CommandLine {
  command: CliCommand;
  target: unknown;
  args: unknown[];
  options: Record<string, unknown>;
  rest: string[];
  /** Ends the command as wrong usage. */
  misuse(message: string): never;
}

const MISPLACED_ON = 'error: --on goes before the command, as in "canopy --on box:shop ls".\n';

type Guess = ArgumentRecord['meant'];

function oneOf(choices: readonly string[], text: string, guess?: Guess): string {
  if (choices.includes(text)) return text;
  const meant = guess?.(text) ?? nearest(text, choices);
  throw new InvalidArgumentError(
    `Allowed choices are ${choices.join(', ')}.${meant ? ` Did you mean "${meant}"?` : ''}`,
  );
}

function applyKind(slot: Argument | Option, kind: Kind | undefined, guess?: Guess): void {
  const parsers: { [Name in Kind & string]?: (text: string, earlier: never) => unknown } = PARSERS;
  const parser = typeof kind === 'string' && parsers[kind];
  if (parser) (slot as Option).argParser((text, earlier) => parser(text, earlier as never));
  else if (typeof kind === 'object') (slot.choices(kind) as Option).argParser((text) => oneOf(kind, text, guess));
}

function addCommand(program: Parser, command: CliCommand, isChecking: boolean): Parser {
  const parser = program
    .command(command.name)
    .description(descriptionOf(command))
    .usage(['[options]', ...usageOf(command)].join(' '))
    .allowExcessArguments(command.takesCommandLine === true)
    .configureHelp({ minWidthToWrap: 20 })
    .addHelpText('after', ['', 'Examples:', ...command.examples.map((example) => `  ${example}`)].join('\n'));
  for (const each of argumentsOf(command)) {
    const argument = new Argument(placeholderOf(each));
    applyKind(argument, each.kind, each.meant);
    parser.addArgument(argument);
  }
  for (const { flags, help, kind, preset, required = false, conflicts = [] } of optionsOf(command)) {
    const option = new Option(flags, help).makeOptionMandatory(required).conflicts([...conflicts]);
    if (preset) option.preset(preset);
    // Whether a variable is set depends on where the command will run.
    applyKind(option, isChecking && kind === 'variables' ? 'text' : kind);
    parser.addOption(option);
  }
  return parser;
}

function readValues(command: CliCommand, parser: Parser, words: string[]): CommandLine {
  const misuse = (message: string) => parser.error(`error: ${message}`);
  const dashes = command.takesCommandLine ? words.indexOf('--') : -1;
  const rest = dashes < 0 ? [] : words.slice(dashes + 1);
  const given = parser.args.length - rest.length;
  if (command.takesCommandLine && given > parser.registeredArguments.length)
    misuse(
      `too many arguments. Put the command to run after "--": canopy ${command.name} ${parser.args[0]} -- COMMAND`,
    );
  const args = parser.processedArgs.slice(0, given);
  const target = argumentsOf(command).length > (command.args?.length ?? 0) ? args.shift() : undefined;
  return { command, target, args, options: parser.opts(), rest, misuse };
}

function parse(words: string[], quiet: boolean): CommandLine {
  const program = new Parser('canopy')
    .version(version)
    .exitOverride()
    .showHelpAfterError('Add --help for usage and examples.')
    .configureHelp({ formatHelp: (_, help) => overview((...row) => help.formatItem(...row, help)) });
  // Commander would suggest --json.
  program.configureOutput({ outputError: (text, write) => write(/option '--on\b/.test(text) ? MISPLACED_ON : text) });
  if (quiet) program.configureOutput({ writeOut: () => {}, writeErr: () => {} });
  // The other commands are needed only for help and for suggesting what was meant, and leaving them out saves time.
  const named = CLI_COMMANDS.filter(({ name }) => name === words[0]);
  let line: CommandLine | undefined;
  for (const command of named.length > 0 ? named : CLI_COMMANDS) {
    const parser = addCommand(program, command, quiet).action(() => {
      line = readValues(command, parser, words);
    });
  }
  program.parse(words, { from: 'user' });
  return line ?? program.help({ error: true });
}

/** For wrong usage, `--help` and `--version`, this prints what there is to say and throws a `CommanderError`. */
export const parseCommandLine = (words: string[]): CommandLine => parse(words, false);

/** Prints nothing, and throws a `UserError` for wrong usage. Returns nothing for a line that asks for help. */
export function parseQuietly(words: string[]): CommandLine | undefined {
  const refuse = (message: string): never => {
    throw new UserError(`${words[0]}: ${message.replace(/^error: /, '').replace(/\n\((.*)\)$/, '. $1')}`);
  };
  try {
    return { ...parse(words, true), misuse: refuse };
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    return error.exitCode === 0 ? undefined : refuse(error.message);
  }
}
