// While memory is short, and if the config asks for it, long-idle agents are put to sleep where that loses nothing.

import { z } from 'zod';
import { identity } from '../../../panes/processes/process-table.ts';
import { byteSize } from '../../../text/words.ts';
import { stateFor } from '../../core/feature-state.ts';
import { carriedFor } from '../../core/handover/carried-state.ts';
import type { Host } from '../../core/host.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { canResume, putToSleep } from '../restore/index.ts';

/** What is known of one start of a pane's program. */
const runSchema = z.object({
  pid: z.number().nullable(),
  /** What the agent ran before it was first typed into, such as its tool servers. It starts those again itself. */
  own: z.array(z.string()),
  typedAt: z.number().optional(),
});

const latestRunOf = carriedFor('auto-sleep', z.object({ run: runSchema.optional() }));
/** The time of the last key is noted only this exactly, so that few keys pay for carrying it over. */
const TYPED_AT_MS = 5000;
const notedOf = stateFor((_: Pane) => ({ pid: 0, at: 0 }));

function runOf(pane: Pane): z.infer<typeof runSchema> {
  const latest = latestRunOf(pane);
  if (latest.run?.pid !== pane.lastPid) latest.run = { pid: pane.lastPid, own: [] };
  return latest.run;
}

function noteTyping(pane: Pane, pid: number): void {
  const [noted, at] = [notedOf(pane), Date.now()];
  if (noted.pid === pid && at - noted.at < TYPED_AT_MS) return;
  Object.assign(noted, { pid, at });
  runOf(pane).typedAt = at;
}

function noteOwnProcesses(pane: Pane): void {
  const run = pane.pty && runOf(pane);
  if (!run || run.typedAt !== undefined || (pane.state !== 'starting' && pane.state !== 'idle')) return;
  const tree = pane.meter.processes.filter(({ link }) => link === 'tree');
  run.own = [...new Set([...run.own, ...tree.map(identity)])];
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
    processes.every((each) => each.pid === pty.pid || own.includes(identity(each)))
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
      if (pane.pty && !/^\x1b\[[IO]$/.test(keys)) noteTyping(pane, pane.pty.pid);
    });
  });
  host.on('paneState', (_, before) => {
    if (before === 'starting' && host.config.resources.sleep_idle_minutes > 0) void host.sampler.refresh();
  });
  host.sampler.on('figures', () => host.projects.panes().forEach(noteOwnProcesses));
}
