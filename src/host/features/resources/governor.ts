import { EventEmitter } from 'node:events';
import type { ProfileReport } from '../../../protocol/requests/panes.ts';
import type { Host } from '../../core/host.ts';
import { log } from '../../core/log.ts';
import { adaptTo, currentProfile } from '../../core/profile.ts';
import { Pressure } from './pressure.ts';

const LOOK_MS = 10_000;

/** Chooses the profile, from the config and the state of the machine. */
export class Governor extends EventEmitter<{ shortOfMemory: [] }> {
  private readonly pressure = new Pressure();
  private name = 'normal';

  constructor(private readonly host: Host) {
    super();
    // A look fails only when the worker has died, which is logged, and the next starts another.
    const look = () => void this.look().catch(() => {});
    void host.ready.then(look);
    setInterval(look, LOOK_MS).unref();
  }

  async look(): Promise<ProfileReport> {
    const { host } = this;
    const machine = await host.worker.run('machineState', undefined);
    const { profile: chosen, low_memory_percent: lowMemoryPercent } = host.config.resources;
    const inUse = [...host.projects].filter(({ panes }) => panes.some((pane) => pane.pty));
    const worktrees = inUse.flatMap((project) => project.worktrees).length;
    this.pressure.observe({ ...machine, worktrees, lowMemoryPercent }, performance.now());

    const found = this.pressure.current;
    const shortages = chosen === 'auto' ? found.map(({ shortage }) => shortage) : chosen === 'normal' ? [] : [chosen];
    const reasons = chosen === 'auto' ? found.map(({ reason }) => reason).reverse() : ['the config asks for it'];
    const name = shortages.at(-1) ?? 'normal';
    const reason = reasons.join('; ') || 'nothing is short';
    adaptTo(shortages);
    if (name !== this.name) {
      log(`profile ${name}: ${reason}`);
      this.name = name;
      host.emit('profileChanged');
    }
    if (this.pressure.shortOfMemory) this.emit('shortOfMemory');
    return { name, reason, ...currentProfile() };
  }
}
