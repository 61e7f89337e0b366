// While memory is short, and if the config asks for it, long-idle agents are put to sleep where that loses nothing.
import { identity } from '../../../panes/processes/process-table.ts';
import { byteSize } from '../../../text/words.ts';
import { stateFor } from '../../core/feature-state.ts';
import type { Host } from '../../core/host.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { canResume, putToSleep } from '../restore/index.ts';

/** What is known of one start of a pane's program. */
interface Run {
  launch: Pane['launch'];
  /** What the agent ran before it was first typed into, such as its tool servers. It starts those again itself. */
  own: Set<string>;
  typedAt?: number;
}

const latestRunOf = stateFor((_: Pane): { run?: Run } => ({}));

function runOf(pane: Pane): Run {
  const latest = latestRunOf(pane);
  if (!latest.run || latest.run.launch !== pane.launch) latest.run = { launch: pane.launch, own: new Set() };
  return latest.run;
}

function noteOwnProcesses(pane: Pane): void {
  const run = pane.pty && runOf(pane);
  if (!run || run.typedAt !== undefined || (pane.state !== 'starting' && pane.state !== 'idle')) return;
  for (const each of pane.meter.processes) if (each.link === 'tree') run.own.add(identity(each));
}

function maySleep(pane: Pane, idleMs: number): boolean {
  const { pty, monitor, project } = pane;
  if (!pty || pane.state !== 'idle' || !canResume(pane)) return false;
  const { own, typedAt = 0 } = runOf(pane);
  const { processes } = pane.meter;
  const onScreen = [...project.host.attachedClients].some((attached) => attached.tabPanes().includes(pane));
  return (
    Date.now() - Math.max(pane.since, typedAt) >= idleMs &&
    !onScreen &&
    monitor?.look().input === 'empty' &&
    pane.usage.ports.length === 0 &&
    processes.every((each) => each.pid === pty.pid || own.has(identity(each)))
  );
}

/** Puts the largest idle agent to sleep. Only one sleeps at each look at the machine, as that may be enough. */
export async function sleepIdleAgent(host: Host): Promise<void> {
  const idleMs = host.config.resources.sleep_idle_minutes * 60_000;
  if (idleMs === 0) return;
  await host.sampler.refresh();
  const sleepy = host.projects.panes().filter((pane) => maySleep(pane, idleMs));
  const [pane] = sleepy.sort((a, b) => b.usage.memory - a.usage.memory);
  if (!pane) return;
  const freed = byteSize(pane.usage.memory);
  await putToSleep(pane);
  host.warn(`Memory is short, so ${pane.name} was put to sleep, freeing ${freed}. It resumes when you next use it.`);
}

/** Notes each pane's typing and its agent's own processes, which decide whether it may sleep. */
export function followRuns(host: Host): void {
  host.on('paneAdded', (pane) => {
    pane.on('input', (keys) => {
      // A report of the focus is not the user's typing.
      if (pane.pty && !/^\x1b\[[IO]$/.test(keys)) runOf(pane).typedAt = Date.now();
    });
  });
  host.on('paneState', (_, before) => {
    if (before === 'starting' && host.config.resources.sleep_idle_minutes > 0) void host.sampler.refresh();
  });
  host.sampler.on('figures', () => host.projects.panes().forEach(noteOwnProcesses));
}
