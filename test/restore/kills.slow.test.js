import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import fc from 'fast-check';
import { expect } from 'vitest';
import { dial } from '../../src/client/connect.ts';
import { HostClient } from '../../src/client/host-client.ts';
import { PROTOCOL } from '../../src/protocol/wire.ts';
import { test } from '../support/canopy.js';
import { saved, storedFiles } from './host.js';

// Most fall among the saves that each change causes; some around the first save of history, two seconds in.
const moment = fc.oneof(
  { weight: 7, arbitrary: fc.nat(150) },
  { weight: 1, arbitrary: fc.integer({ min: 1800, max: 2300 }) },
);
const MOMENTS = fc.sample(fc.noBias(moment), { seed: 9, numRuns: 50 });

/** Straight to the socket: a process for each request would take most of the time. */
async function connect(canopy) {
  const host = new HostClient(await dial(join(canopy.stateDir, 'host.sock')));
  const { pid } = await host.request('hello', { protocol: PROTOCOL, cwd: canopy.repo.root, env: canopy.env });
  return { host, pid };
}

test.for([1, 26])(
  'fifty kill -9s at random moments under load, each followed by a whole restore: twenty-five from number %i',
  { timeout: 1_200_000 },
  async (first, { canopy }) => {
    await canopy.agent('cart');
    await canopy.shell('one');
    // Thousands of lines a second, with pauses that leave the processor to the host.
    await canopy.shell('flood', 'for ((n = 1; ; n++)); do echo $n; ((n % 150)) || read -t 0.02; done');
    await saved(canopy, 'history', '100');
    const lasting = (panes) =>
      panes.slice(0, 3).map(({ id, agent, worktree, branch }) => ({ id, agent, worktree, branch }));
    const before = lasting(await canopy.json(['ls']));
    const [cart, shell, flood] = before.map(({ id }) => id);
    let renames = 0;
    let next = await connect(canopy);

    for (const waitMs of MOMENTS.slice(first - 1, first + 24)) {
      const { host, pid } = next;
      const onDisk = ++renames;
      await host.request('pane.rename', { pane: shell, name: `name-${onDisk}` });
      await saved(canopy, 'panes.json', `"name-${onDisk}"`);
      const churn = async () => {
        for (;;) await host.request('pane.rename', { pane: shell, name: `name-${++renames}` });
      };
      const comeAndGo = async () => {
        for (;;) {
          const [{ id }] = await host.request('pane.new', { worktree: false, command: ['cat'] });
          await host.request('pane.close', { pane: id });
        }
      };
      await host.request('pane.restart', { pane: flood });
      const load = Promise.allSettled([
        churn(),
        comeAndGo(),
        ...[cart, shell].map((pane) => host.request('pane.restart', { pane })),
      ]);
      await delay(waitMs);
      await canopy.killHostAndKeeper(pid);
      await Promise.all([load, host.closed]);

      const panes = await canopy.json(['ls']);
      expect(lasting(panes)).toEqual(before);
      expect(Number(panes[1].name.slice('name-'.length))).toBeGreaterThanOrEqual(onDisk);
      expect(panes.slice(0, 3).map(({ state }) => state)).toEqual(['asleep', 'asleep', 'exited']);
      expect(storedFiles(canopy).filter((path) => path.includes('.bad-'))).toEqual([]);
      next = await connect(canopy);
      const restored = next.host;
      const { lines } = await restored.request('pane.capture', {
        pane: flood,
        history: true,
        ansi: false,
        join: false,
      });
      const counted = lines.slice(0, -1).map(Number);
      expect(counted.length).toBeGreaterThan(100);
      // Each run counts from 1, and its last line may be cut short.
      const gaps = counted.filter(
        (n, at) => at > 0 && n !== counted[at - 1] + 1 && n !== 1 && (counted[at + 1] ?? 1) !== 1,
      );
      expect(gaps).toEqual([]);
      for (const { id } of panes.slice(3)) await restored.request('pane.close', { pane: id });
    }
    next.host.close();

    const ui = await canopy.open({ cols: 200, rows: 50 });
    await ui.until(() => ui.tiles.length === 3);
    await canopy.reaches('cart', 'idle');
  },
);
