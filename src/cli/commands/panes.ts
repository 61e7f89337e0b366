import { InvalidArgumentError } from 'commander';
import { complain } from '../../client/complain.ts';
import { PANE_STATES, type PaneInfo, type ShownState, shownState } from '../../protocol/pane-info.ts';
import { byteSize, endedLines } from '../../protocol/processes.ts';
import { type CliCommand, commaList, option } from '../command.ts';
import { table } from '../output.ts';

const stateOf = (pane: PaneInfo) =>
  pane.state === 'exited' ? `exited ${pane.exitCode ?? ''}`.trim() : shownState(pane);

const ls: CliCommand<{ all?: true }> = {
  usage: 'ls',
  summary: "List this project's panes",
  options: [option('--all', 'those of every project')],
  examples: ['canopy ls', 'canopy ls --all --json'],
  async run({ options: { all }, host }) {
    const panes = await (await host()).request('pane.list', { all });
    if (panes.length === 0) return { json: panes, lines: ['No panes. "canopy new" starts one.'] };
    const heading = ['ID', 'NAME', 'AGENT', 'STATE', 'BRANCH', 'CPU', 'MEM', 'PORTS', ...(all ? ['PROJECT'] : [])];
    const row = (pane: PaneInfo) => [
      pane.id,
      pane.name,
      pane.agent ?? '-',
      stateOf(pane),
      pane.branch ?? '-',
      `${pane.cpu}%`,
      byteSize(pane.memory),
      pane.ports.join(',') || '-',
      ...(all ? [pane.project] : []),
    ];
    return { json: panes, lines: await table([heading, ...panes.map(row)]) };
  },
};

const focus: CliCommand = {
  usage: 'focus <pane>',
  summary: 'Focus a pane, now and for the next attach',
  examples: ['canopy focus fix'],
  run: async ({ args: [pane = ''], host }) => ({ json: await (await host()).request('pane.focus', { pane }) }),
};

const type: CliCommand<{ enter?: true }> = {
  usage: 'type <panes> <text>',
  summary: 'Type raw text into panes at once; with "all" or a list, an agent that is not idle gets the line queued',
  options: [option('--enter', 'press Enter after it')],
  examples: ['canopy type server "npm test" --enter', 'canopy type all "commit your work" --enter'],
  async run({ args: [panes = '', text = ''], options: { enter = false }, host }) {
    const outcome = await (await host()).request('pane.type', { panes, text, enter });
    const { heldOut, typed, queued, problems } = outcome;
    if (heldOut.length > 0)
      complain(`Held out, not being idle at an input prompt: ${heldOut.join(', ')}. "canopy send" waits for one.`);
    for (const problem of problems) complain(problem);
    if (typed.length + queued.length === 0) process.exitCode = 1;
    return { json: outcome, lines: queued.map((name) => `Queued for ${name}: it is not idle at its input prompt.`) };
  },
};

const capture: CliCommand<{ history?: true; ansi?: true; join?: true }> = {
  usage: 'capture <pane>',
  summary: "Print a pane's screen",
  options: [
    option('--history', 'with the history before it'),
    option('--ansi', 'with colours'),
    option('--join', 'with wrapped lines made whole'),
  ],
  examples: ['canopy capture fix', 'canopy capture server --history --join | grep -i error'],
  async run({ args: [pane = ''], options: { history = false, ansi = false, join = false }, host }) {
    const { lines } = await (await host()).request('pane.capture', { pane, history, ansi, join });
    const text = lines.map((line) => `${line}\n`).join('');
    return { json: { text, lines }, raw: text };
  },
};

function stateList(text: string, earlier?: ShownState[]): ShownState[] {
  const known: string[] = [...PANE_STATES, 'done'];
  const states = commaList(text.toLowerCase(), earlier);
  if (states.every((state) => known.includes(state))) return states as ShownState[];
  throw new InvalidArgumentError(`The states are ${known.join(', ')}.`);
}

export function milliseconds(seconds: string): number {
  if (!/^(\d+\.?\d*|\.\d+)$/.test(seconds)) throw new InvalidArgumentError('Give a number of seconds.');
  return Math.min(Number(seconds) * 1000, 2 ** 31 - 1);
}

const wait: CliCommand<{ state: ShownState[]; timeout?: number }> = {
  usage: 'wait <pane>',
  summary: 'Block until a pane is in one of some states',
  options: [
    option('--state <states>', 'the states, with commas').argParser(stateList).makeOptionMandatory(),
    option('--timeout <seconds>', 'give up, with exit status 1, after this long').argParser(milliseconds),
  ],
  examples: ['canopy wait fix --state idle,waiting --timeout 600'],
  async run({ args: [name = ''], options: { state: states, timeout: timeoutMs }, host }) {
    const pane = await (await host()).request('pane.wait', { pane: name, states, timeoutMs });
    return { json: pane, lines: [`${pane.name} is ${stateOf(pane)}`] };
  },
};

const rename: CliCommand = {
  usage: 'rename <pane> <name>',
  summary: 'Rename a pane; its worktree and branch keep their names',
  examples: ['canopy rename shell logs'],
  run: async ({ args: [pane = '', name = ''], host }) => ({
    json: await (await host()).request('pane.rename', { pane, name }),
  }),
};

const close: CliCommand = {
  usage: 'close <pane>',
  summary: "End a pane's processes and keep its files",
  examples: ['canopy close fix'],
  async run({ args: [name = ''], host }) {
    const pane = await (await host()).request('pane.close', { pane: name });
    return {
      json: pane,
      lines: [
        `Closed ${pane.name}.${pane.worktree ? ` Its files stay in ${pane.worktree}.` : ''}`,
        ...endedLines(pane.ended ?? []),
      ],
    };
  },
};

export const paneCommands: CliCommand[] = [ls, focus, type, capture, wait, rename, close];
