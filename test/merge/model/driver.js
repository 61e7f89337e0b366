// One connection to the host, and a way to do things part of the way through a request.

import { existsSync, rmSync, statSync, watch, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dial } from '../../../src/client/connect.ts';
import { HostClient } from '../../../src/client/host-client.ts';
import { PROTOCOL } from '../../../src/protocol/wire.ts';
import { isRunning } from '../../support/canopy.js';
import { eventually } from '../../support/eventually.js';
import { GIT } from '../../support/repo.js';

/** The moment at which canopy begins to write new files in a checkout. Any other is a percentage of the git calls. */
export const STAGING = 'staging';

/** Roughly how many times each request runs git, until one has been counted. */
const FIRST_GUESS = 50;

export class Driver {
  #gitCalls = new Map();

  constructor(canopy) {
    this.canopy = canopy;
    this.calls = join(canopy.sandbox, 'calls');
    this.fuse = join(canopy.sandbox, 'fuse');
    // The git that burns the fuse down kills the host and its worker, and then runs on as an orphan would.
    canopy.install(
      'git',
      `printf . >> '${this.calls}'
       if read -r left host 2>/dev/null < '${this.fuse}'; then
         if [ "$left" -gt 0 ]; then echo "$((left - 1)) $host" > '${this.fuse}'; else rm '${this.fuse}'; kill -9 "$host" "$PPID"; fi
       fi 2>/dev/null
       exec ${GIT} "$@"`,
    );
  }

  /** Starts the host if none is running. */
  async connect() {
    const { canopy } = this;
    await canopy.run(['worktrees']);
    this.host = new HostClient(await dial(join(canopy.stateDir, 'host.sock')));
    ({ pid: this.pid } = await this.ask('hello', { protocol: PROTOCOL, cwd: canopy.repo.root, env: canopy.env }));
  }

  ask(method, params = {}) {
    return this.host.request(method, params);
  }

  /** Makes a request, and runs each of `events` (`{at, run}`) that it lasts for. After a kill, `connect` again. */
  async disturbed(method, params, { events, killAt, checkouts }) {
    const callAt = (percent) => Math.floor(((this.#gitCalls.get(method) ?? FIRST_GUESS) * percent) / 100);
    const waiting = new Set(events);
    const runThose = (isDue) => {
      for (const event of waiting) if (isDue(event.at) && waiting.delete(event)) event.run();
    };
    writeFileSync(this.calls, '');
    const watchers = [
      watch(this.calls, () => runThose((at) => at !== STAGING && callAt(at) < statSync(this.calls).size)),
      ...checkouts.map((path) =>
        watch(path, (_, name) => name?.startsWith('.canopy-') && runThose((at) => at === STAGING)),
      ),
    ];
    if (killAt !== null) writeFileSync(this.fuse, `${callAt(killAt)} ${this.pid}\n`);
    const outcome = await this.ask(method, params).then(
      (result) => ({ result }),
      ({ message }) => ({ error: message }),
    );
    for (const watcher of watchers) watcher.close();

    const lost = outcome.error?.includes('connection to the canopy host was lost') ?? false;
    const killed = killAt !== null && (lost || !existsSync(this.fuse));
    if (killed) await eventually(() => !isRunning(this.pid));
    else if (lost) throw new Error(`The host died by itself during ${method}.`);
    rmSync(this.fuse, { force: true });
    // One that finds nothing to do ends early, and says little about the next.
    const calls = Math.max(statSync(this.calls).size, 0.9 * (this.#gitCalls.get(method) ?? 0));
    if (!outcome.error) this.#gitCalls.set(method, calls);
    return { ...outcome, killed };
  }
}
