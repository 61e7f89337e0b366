import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { Machine } from '../../src/client/machines/machine.ts';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { startMachine } from '../support/sshd.js';

test("a machine's connection comes back by itself, and refuses requests while it is away", async ({ canopy, skip }) => {
  const box = await startMachine(canopy, { skip }, 'box');
  vi.stubEnv('PATH', canopy.env.PATH);
  const machine = new Machine({ name: 'box', destination: 'box' }, { directory: box.repo.root });
  onTestFinished(() => {
    machine.close();
    vi.unstubAllEnvs();
  });
  const views = [];
  machine.host.on('paint', ({ view }) => view && views.push(view));
  const resume = (request) => request('client.attach', { size: { cols: 100, rows: 30 } });
  machine.host.session = { resume, lost() {}, resumed() {}, dropped() {} };
  const { host } = await machine.ready();
  const [pane] = await host.request('pane.new', { name: 'one', worktree: false });
  expect(pane).toMatchObject({ machine: 'box', cwd: box.repo.root });
  expect(views.at(-1)).toMatchObject({ machine: 'box', panes: [{ name: 'one' }] });
  const file = { name: 'shot.png', base64: 'AAEC' };
  expect(await host.request('pane.upload', { pane: 'one', file })).toContain(
    join(box.repo.root, '.canopy-attachments'),
  );

  box.network.cut();
  await eventually(() => machine.state === 'unreachable');
  await expect(host.request('pane.close', { pane: 'one' })).rejects.toThrow(/box/);
  box.network.restore();
  await eventually(() => host.isConnected);
  expect(await host.request('pane.list', {})).toMatchObject([{ pid: pane.pid }]);

  await box.run(['restart-host']);
  await eventually(async () => host.isConnected && machine.greeting.pid === (await box.hostPid()));
  await box.run(['stop']);
  await eventually(() => machine.problem?.message === 'canopy is not running on box.');
  await machine.retry();
  expect(await host.request('pane.list', {})).toMatchObject([{ name: 'one' }]);
});
