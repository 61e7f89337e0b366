import { ALERT_STATES, type AlertState } from '../../protocol/alerts.ts';
import { firstLine } from '../../protocol/prompts.ts';
import { Refusal } from '../../store/refusal.ts';
import { type CliCommand, option } from '../command.ts';
import { table } from '../output.ts';
import { receiptReport } from './send.ts';

const PREVIEW_LENGTH = 40;

const queue: CliCommand<{ cancel?: string; clear?: true; retry?: string; show?: string }> = {
  usage: 'queue [pane]',
  summary: 'List the prompts that are waiting or have failed',
  options: [
    option('--cancel <id>', 'drop one').conflicts(['clear', 'retry', 'show']),
    option('--clear', "drop all of the pane's, or of the project's").conflicts(['retry', 'show']),
    option('--retry <id>', 'queue a failed one again').conflicts('show'),
    option('--show <id>', "print one's text"),
  ],
  examples: ['canopy queue', 'canopy queue fix --clear', 'canopy queue --show 3fa9c1 | canopy send try'],
  async run({ args: [pane], options: { cancel, clear, retry, show }, host }) {
    const connection = await host();
    if (retry !== undefined) return receiptReport(await connection.request('prompt.retry', { id: retry }));
    if (cancel !== undefined || clear) {
      const dropped = await connection.request('prompt.cancel', { pane, id: cancel });
      return { json: dropped, lines: dropped.map(({ id, pane }) => `Cancelled ${id} for ${pane}.`) };
    }
    const prompts = await connection.request('prompt.list', { pane });
    if (show !== undefined) {
      const prompt = prompts.find(({ id }) => id === show);
      if (!prompt) throw new Refusal(`There is no prompt "${show}" in the queue. "canopy queue" lists them.`);
      return process.stdout.isTTY
        ? { json: prompt, lines: prompt.text.split('\n') }
        : { json: prompt, raw: `${prompt.text}\n` };
    }
    if (prompts.length === 0) return { json: prompts, lines: ['No prompt is queued.'] };
    const rows = prompts.map(({ id, pane, status, text, reason }) => [
      id,
      pane,
      status,
      firstLine(text).slice(0, PREVIEW_LENGTH),
      reason ?? '',
    ]);
    return { json: prompts, lines: await table([['ID', 'PANE', 'STATUS', 'PROMPT', 'WHY'], ...rows]) };
  },
};

const isAlertState = (word: string): word is AlertState => ALERT_STATES.some((state) => state === word);

const notify: CliCommand = {
  usage: 'notify <pane> [states]',
  summary: `Show or set what a pane notifies of: "off", "default", or some of ${ALERT_STATES.join(', ')}`,
  examples: ['canopy notify server off', 'canopy notify fix waiting,exited', 'canopy notify fix default'],
  async run({ args: [pane = '', given], host, misuse }) {
    const words = given === 'off' ? [] : given?.split(',');
    if (given !== 'default' && words && !words.every(isAlertState))
      misuse(`give "off", "default", or some of ${ALERT_STATES.join(',')}`);
    const states = given === 'default' ? given : words?.filter(isAlertState);
    const now = await (await host()).request('attention.states', { pane, states });
    return { json: now, lines: [`${now.pane} notifies of: ${now.states.join(', ') || 'nothing'}`] };
  },
};

export const promptCommands: CliCommand[] = [queue, notify];
