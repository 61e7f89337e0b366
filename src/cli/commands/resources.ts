import { byteSize, commandInTree, nameProcess, type PaneProcesses, tunnelCommand } from '../../protocol/processes.ts';
import { type CliCommand, option } from '../command.ts';
import { table } from '../output.ts';

const rowsOf = ({ name, processes }: PaneProcesses) =>
  processes.map((each) => [
    name,
    `${each.pid}`,
    `${each.cpu}%`,
    byteSize(each.memory),
    each.ports.map(({ port }) => port).join(',') || '-',
    commandInTree(each),
  ]);

const ps: CliCommand<{ all?: true }> = {
  usage: 'ps [pane]',
  summary: "List panes' processes, with their CPU, memory and listening ports",
  options: [option('--all', 'those of every project')],
  examples: ['canopy ps', 'canopy ps fix --json'],
  async run({ args: [pane], options: { all }, host }) {
    const panes = await (await host()).request('process.list', { pane, all });
    const rows = panes.flatMap(rowsOf);
    if (rows.length === 0) return { json: panes, lines: ['No processes.'] };
    const ports = panes.flatMap(({ processes }) => processes.flatMap((each) => each.ports));
    const tunnels = [...new Set(ports.map((port) => `  ${tunnelCommand(port, process.env)}`))];
    const lines = await table([['PANE', 'PID', 'CPU', 'MEM', 'PORTS', 'COMMAND'], ...rows]);
    const width = process.stdout.columns || Infinity;
    const footer = tunnels.length > 0 ? ['', 'From another machine:', ...tunnels] : [];
    return { json: panes, lines: [...lines.map((line) => line.slice(0, width)), ...footer] };
  },
};

const kill: CliCommand<{ force?: true }> = {
  usage: 'kill <pid>',
  summary: "Ask one of a pane's processes to end, with SIGTERM",
  options: [option('--force', 'with SIGKILL instead')],
  examples: ['canopy kill 48213'],
  async run({ args: [pid = ''], options: { force = false }, host, misuse }) {
    if (!/^[1-9]\d{0,8}$/.test(pid)) misuse('give a process id from "canopy ps". "canopy close" ends a whole pane.');
    const signalled = await (await host()).request('process.kill', { pid: Number(pid), force });
    return { json: signalled, lines: [`Sent ${force ? 'SIGKILL' : 'SIGTERM'} to ${nameProcess(signalled)}.`] };
  },
};

const doctor: CliCommand = {
  usage: 'doctor',
  summary: 'Check the set-up, without starting the host or any agent',
  examples: ['canopy doctor', 'canopy doctor --json'],
  run: async () => (await import('../doctor/examine.ts')).examine(),
};

export const resourceCommands: CliCommand[] = [ps, kill, doctor];
