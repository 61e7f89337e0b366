import type { PaneProcesses, ProcessId } from '../../../protocol/processes.ts';
import { UserError } from '../../../store/errors.ts';
import type { Host } from '../../core/host.ts';
import type { Metered } from '../../core/panes/meter.ts';
import type { Pane } from '../../core/panes/pane.ts';

const MAX_COMMAND_LENGTH = 500;

function asForest(processes: Metered[]): PaneProcesses['processes'] {
  const pids = new Set(processes.map(({ pid }) => pid));
  const subtree = (top: Metered, depth: number): PaneProcesses['processes'] => {
    const { pid, started, parent, link, argv, cpu, memory } = top;
    const command = argv.join(' ').slice(0, MAX_COMMAND_LENGTH);
    // One port, on IPv4 and on IPv6, is two sockets.
    const ports = [...new Map(top.ports.map((each) => [each.port, each])).values()].sort((a, b) => a.port - b.port);
    const children = processes.filter((each) => each.parent === pid);
    return [
      { pid, started, parent, link, command, cpu: Math.round(cpu), memory, ports, depth },
      ...children.flatMap((child) => subtree(child, depth + 1)),
    ];
  };
  return processes.filter(({ parent }) => !pids.has(parent)).flatMap((top) => subtree(top, 0));
}

export async function listProcesses({ sampler }: Host, panes: Pane[]): Promise<PaneProcesses[]> {
  await sampler.refresh('commands');
  return panes.map((pane) => {
    const { usage, history, processes } = pane.meter;
    const withheld = pane.launch?.withheld ?? [];
    return { pane: pane.id, name: pane.name, ...usage, withheld, cpuHistory: history, processes: asForest(processes) };
  });
}

/** Signals one process, if it is certainly a pane's and, where `started` is given, still the one that was meant. */
export async function killProcess(
  host: Host,
  { pid, started, force }: { pid: number; started?: ProcessId['started'] | undefined; force: boolean },
): Promise<{ pid: number; command: string }> {
  const all = (await listProcesses(host, host.projects.panes())).flatMap(({ processes }) => processes);
  const found = all.find((each) => each.pid === pid && each.started === (started ?? each.started));
  if (!found) throw new UserError(`No pane has a process ${pid}; it may have ended. "canopy ps" lists them.`);
  if (found.link === 'directory') {
    throw new UserError(
      `Process ${pid} is counted only because it runs in that worktree, so canopy will not signal it. If you are sure of it, use your shell's kill.`,
    );
  }
  const signal = force ? 'SIGKILL' : 'SIGTERM';
  if (await host.worker.run('signalProcess', { pid, started: found.started, signal }))
    return { pid, command: found.command };
  throw new UserError(`Process ${pid} could not be signalled: it has just ended, or runs as another user.`);
}
