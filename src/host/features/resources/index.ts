import type { Host } from '../../core/host.ts';
import { log } from '../../core/log.ts';
import { adaptTo, currentProfile } from '../../core/profile.ts';
import { panesNamed } from '../../core/projects/lookup.ts';
import { followRuns, sleepIdleAgent } from './auto-sleep.ts';
import { linuxState } from './machine.ts';
import { showPorts } from './port-badge.ts';
import { Pressure } from './pressure.ts';
import { killProcess, listProcesses } from './process-list.ts';

const LOOK_MS = 10_000;

const machineState = ({ worker }: Host) =>
  process.platform === 'linux' ? linuxState() : worker.run('askMachineState', undefined);

/** Keeps choosing the profile, from the config and the state of the machine. */
function govern(host: Host): void {
  const pressure = new Pressure();
  let lastName = 'normal';
  let lookedAt = Number.NEGATIVE_INFINITY;
  let again: NodeJS.Timeout | undefined;
  const look = async () => {
    lookedAt = performance.now();
    const machine = await machineState(host);
    const { profile: chosen, low_memory_percent: lowMemoryPercent } = host.config.resources;
    const inUse = [...host.projects].filter(({ panes }) => panes.some((pane) => pane.pty));
    const worktrees = inUse.flatMap((project) => project.worktrees).length;
    pressure.observe({ ...machine, worktrees, lowMemoryPercent }, performance.now());

    const found = pressure.current;
    const shortages = chosen === 'auto' ? found.map(({ shortage }) => shortage) : chosen === 'normal' ? [] : [chosen];
    const reasons = chosen === 'auto' ? found.map(({ reason }) => reason).reverse() : ['the config asks for it'];
    const name = shortages.at(-1) ?? 'normal';
    const reason = reasons.join('; ') || 'nothing is short';
    adaptTo(shortages);
    if (name !== lastName) {
      log(`profile ${name}: ${reason}`);
      lastName = name;
      host.emit('profileChanged');
    }
    clearTimeout(again);
    if (found.some(({ shortage }) => shortage === 'low-memory')) again = setTimeout(lookQuietly, LOOK_MS).unref();
    if (pressure.shortOfMemory) void sleepIdleAgent(host).catch(log);
    return { name, reason, ...currentProfile() };
  };
  // A look fails only when the worker has died, which is logged, and the next starts another.
  const lookQuietly = (): void => void look().catch(() => {});
  void host.ready.then(lookQuietly);
  // Unless memory is short, the machine is looked at only along with the panes, and so less often while they rest.
  host.sampler.on('figures', () => performance.now() - lookedAt >= LOOK_MS && lookQuietly());
  host.handle('host.profile', look);
}

export function register(host: Host): void {
  govern(host);
  host.handle('process.list', async ({ pane, all }, context) => {
    if (pane !== undefined) return listProcesses(host, panesNamed(await context.project(), pane));
    return listProcesses(host, all ? host.projects.panes() : (await context.project()).panes);
  });
  host.handle('host.freeMemory', async () => {
    const { memory } = await machineState(host);
    return memory?.available ?? null;
  });
  host.handle('process.kill', (request) => killProcess(host, request));

  showPorts(host);
  followRuns(host);
}
