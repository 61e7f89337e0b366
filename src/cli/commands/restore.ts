import { InvalidArgumentError } from 'commander';
import { type CliCommand, option } from '../command.ts';

const FATES = {
  resumed: ', resuming its conversation',
  unknown: '. Its last conversation is unknown, so it was not resumed',
  none: '',
};

function addValue(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [name = '', ...rest] = text.split('=');
  const value = rest.length > 0 ? rest.join('=') : process.env[name];
  if (!name || value === undefined)
    throw new InvalidArgumentError('Give NAME=VALUE, or the name of a variable that is set.');
  return { ...earlier, [name]: value };
}

const restart: CliCommand<{ env?: Record<string, string> }> = {
  usage: 'restart <pane>',
  summary: "End a pane's processes and run it again, resuming an agent's conversation",
  options: [
    option('--env <name=value>', 'a value for a variable that it was started with; repeatable').argParser(addValue),
  ],
  examples: ['canopy restart fix'],
  async run({ args: [name = ''], options: { env = {} }, host }) {
    const pane = await (await host()).request('pane.restart', { pane: name, env });
    return { json: pane, lines: [`Restarted ${pane.name}${FATES[pane.conversation]}.`] };
  },
};

const sleep: CliCommand<{ force?: true }> = {
  usage: 'sleep <pane>',
  summary: "End an agent's processes to free their memory, until it is next focused or sent a prompt",
  options: [option('--force', 'even if that loses a turn, a draft or the conversation')],
  examples: ['canopy sleep fix'],
  async run({ args: [name = ''], options: { force = false }, host }) {
    const pane = await (await host()).request('pane.sleep', { pane: name, force });
    return { json: pane, lines: [`${pane.name} is asleep. It wakes when it is focused or sent a prompt.`] };
  },
};

export const restoreCommands: CliCommand[] = [restart, sleep];
