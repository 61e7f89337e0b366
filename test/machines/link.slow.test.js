// A machine's connection through a real sshd, over a network that is cut and frozen.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { Machine } from '../../src/client/machines/machine.ts';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { startMachine } from '../support/sshd.js';

/** Connects as the interface does, with the laptop's ssh. */
function attachTo(laptop, { name, repo }, options) {
  vi.stubEnv('PATH', laptop.env.PATH);
  const machine = new Machine({ name, destination: name }, { directory: repo.root, ...options });
  onTestFinished(() => {
    machine.close();
    vi.unstubAllEnvs();
  });
  const resume = (request) => request('client.attach', { size: { cols: 100, rows: 30 } });
  machine.host.session = { resume, lost() {}, resumed() {}, dropped() {} };
  return machine;
}

test("a machine's connection comes back by itself, and refuses requests while it is away", async ({ canopy, skip }) => {
  const box = await startMachine(canopy, { skip }, 'box');
  const machine = attachTo(canopy, box);
  const views = [];
  machine.host.on('paint', ({ view }) => view && views.push(view));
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

test('a frozen link is noticed, and what was sent into it is not acted on when it thaws', async ({ canopy, skip }) => {
  const box = await startMachine(canopy, { skip }, 'box');
  const keys = await box.recorder('keys');
  const machine = attachTo(canopy, box);
  const { host } = await machine.ready();
  await eventually(() => host.isConnected);
  const type = (text) => host.tell('client.input', { events: [{ type: 'paste', text }] });
  type('before ');
  await keys.got('before ');

  box.network.freeze();
  type('frozen ');
  const closing = host.request('pane.close', { pane: 'keys' });
  await expect(closing).rejects.toThrow('may or may not have been done');
  expect(machine).toMatchObject({ state: 'unreachable', problem: { message: 'box has stopped answering.' } });
  type('away ');
  box.network.restore();
  await eventually(() => host.isConnected);
  type('after');
  await keys.got('before after');
});

test('a request whose answer is lost is not done twice, and one that only waits goes on', async ({ canopy, skip }) => {
  const box = await startMachine(canopy, { skip }, 'box');
  const release = join(box.sandbox, 'release');
  await box.shell('job', `until [ -e ${release} ]; do sleep 0.1; done`);
  const { host } = await attachTo(canopy, box, { patienceMs: 20_000 }).ready();
  const waiting = host.request('pane.wait', { pane: 'job', states: ['exited'] });
  await host.request('pane.list', {});

  box.network.freeze('down');
  const starting = host.request('pane.new', { worktree: false, command: ['cat'] });
  await eventually(async () => (await box.json(['ls'])).length === 2);
  box.network.kill();
  box.network.restore();
  await expect(starting).rejects.toThrow('may or may not have been done');
  await eventually(() => host.isConnected);
  expect(await host.request('pane.list', {})).toHaveLength(2);
  writeFileSync(release, '');
  expect(await waiting).toMatchObject({ name: 'job', exitCode: 0 });
});

test('keys that reach a machine after it has slept are not acted on', async ({ canopy, skip }) => {
  // A sleep moves the wall clock, and leaves the monotonic one where it was.
  const [preload, slept] = ['sleep.cjs', 'slept'].map((name) => join(canopy.sandbox, name));
  const sleptMs = `(require('fs').existsSync(${JSON.stringify(slept)}) ? 60_000 : 0)`;
  writeFileSync(
    preload,
    `const { now } = Date; if (process.argv[2] === 'bridge') Date.now = () => now() + ${sleptMs};`,
  );
  const box = await startMachine(canopy, { skip }, 'box', { env: { NODE_OPTIONS: `--require=${preload}` } });
  const keys = await box.recorder('keys');
  const { host } = await attachTo(canopy, box).ready();
  await eventually(() => host.isConnected);
  const type = (text) => host.tell('client.input', { events: [{ type: 'paste', text }] });
  type('before ');
  await keys.got('before ');
  writeFileSync(slept, '');
  type('late ');
  await eventually(() => box.network.connections === 2 && host.isConnected);
  type('after');
  await keys.got('before after');
});

test('a jump host works, and neither it nor what a login prints hides why a link has failed', async ({
  canopy,
  skip,
}) => {
  const gate = await startMachine(canopy, { skip }, 'gate', { added: false });
  const box = await startMachine(canopy, { skip }, 'box', { sshConfig: 'ProxyJump gate' });
  writeFileSync(join(box.home, '.bashrc'), 'echo "motd: Permission denied" >&2\n');
  const machine = attachTo(canopy, box);
  const problems = [];
  machine.on('change', () => machine.problem && problems.push(machine.problem));
  await machine.ready();
  expect(gate.network.connections).toBe(1);
  gate.network.cut();
  const failure = await eventually(() => problems.find(({ message }) => message.startsWith('Cannot reach')));
  expect(problems[0]).toMatchObject({ kind: 'link', message: 'The connection to box was lost.' });
  expect(failure.message).not.toContain('UNKNOWN');
  gate.network.restore();
  await eventually(() => machine.host.isConnected);
});
