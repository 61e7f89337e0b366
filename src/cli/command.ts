import { type Command, InvalidArgumentError, Option } from 'commander';
import { complain } from '../client/complain.ts';
import { connectToHost } from '../client/connect.ts';
import type { HostClient } from '../client/host-client.ts';
import { print, type Report } from './output.ts';

interface Invocation<Options> {
  /** Positional arguments; an optional one that was left out is undefined. */
  args: (string | undefined)[];
  /** What followed `--`, for a command that takes a command line. */
  rest: string[];
  options: Options;
  /** Connects, starting the host if need be. The connection ends with the command. */
  host(): Promise<HostClient>;
  /** Ends the command as wrong usage. */
  misuse(message: string): never;
  /** The whole command table, as the parser has it. */
  program: Command;
}

/** One command. Parsing, `--help`, `--json` and the reference in the docs all come from this record. */
export interface CliCommand<Options = never> {
  /** The name and its arguments, such as `wait <pane>`. */
  usage: string;
  summary: string;
  options?: Option[];
  examples: string[];
  takesCommandLine?: true;
  /** For a command that has nothing to report. */
  noJson?: true;
  run(invocation: Invocation<Options>): Promise<Report | undefined>;
}

export const option = (flags: string, help: string): Option => new Option(flags, help);

export const noVerifyOption = () => option('--no-verify', 'skip the hooks that could refuse it');

export const commaList = (text: string, earlier: string[] = []): string[] => {
  const items = text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);
  if (items.length === 0) throw new InvalidArgumentError('Give at least one.');
  return [...earlier, ...items];
};

export function addCommand(program: Command, record: CliCommand): void {
  const command = program.command(record.usage).description(record.summary);
  for (const each of record.options ?? []) command.addOption(each);
  if (!record.noJson) command.option('--json', 'print one JSON value');
  command.addHelpText('after', `\nExamples:\n${record.examples.map((example) => `  ${example}`).join('\n')}`);
  if (record.takesCommandLine)
    command.allowExcessArguments().usage(`[options] ${record.usage.replace(/^\S+ /, '')} [-- command...]`);

  command.action(async () => {
    const misuse = (message: string) => command.error(`error: ${message}`);
    const dashes = record.takesCommandLine ? process.argv.indexOf('--') : -1;
    const rest = dashes < 0 ? [] : process.argv.slice(dashes + 1);
    const args = command.args.slice(0, command.args.length - rest.length);
    if (record.takesCommandLine && args.length > command.registeredArguments.length) {
      misuse(`too many arguments. Put the command to run after "--": canopy ${command.name()} ${args[0]} -- COMMAND`);
    }
    let connection: HostClient | undefined;
    const host = async () => {
      connection ??= await connectToHost();
      connection.on('notice', ({ text }) => complain(text));
      return connection;
    };
    try {
      const report = await record.run({ args, rest, options: command.opts() as never, host, misuse, program });
      if (report) print(report, command.opts().json === true);
    } finally {
      connection?.close();
    }
  });
}
