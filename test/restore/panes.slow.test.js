import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { isRunning, test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { cellAt } from '../support/screen.js';
import { killHost, saved, say, storedFiles } from './host.js';

const brief = (panes) => panes.map(({ id, name, state, worktree }) => ({ id, name, state, worktree }));

test('after a stop, agents and shells are asleep until a client attaches, and a command stays exited', async ({
  canopy,
}) => {
  const agent = await canopy.agent('cart');
  const shell = await canopy.shell('one');
  const command = await canopy.shell('job', 'exec sleep 999');
  await canopy.run(['stop']);
  expect(brief(await canopy.json(['ls']))).toEqual(
    brief([
      { ...agent, state: 'asleep' },
      { ...shell, state: 'asleep' },
      { ...command, state: 'exited' },
    ]),
  );
  await canopy.open();
  await canopy.reaches('cart', 'idle');
  await canopy.reaches('one', 'idle');
  expect(await canopy.pane('job')).toMatchObject({ state: 'exited', pid: null });
});

test('tabs, splits, names and focus come back after kill -9', async ({ canopy }) => {
  const ui = await canopy.open({ shells: 2 });
  ui.prefix('"');
  await ui.until(() => ui.tiles.length === 3);
  await canopy.run(['rename', 'shell', 'lower']);
  ui.prefix('c');
  await ui.until(() => ui.tiles.length === 1);
  await canopy.run(['focus', 'two']);
  await ui.hasFocusOn('two');
  const look = ({ tiles }) => tiles.map(({ name, inside, focused }) => ({ name, inside, focused }));
  const [before, tabs] = [look(ui), ui.statusLine.slice(0, 30)];
  await saved(canopy, 'layout.json', '"recent":["pane:%2","pane:%4"');
  await killHost(canopy);
  const again = await canopy.open();
  await again.hasFocusOn('two');
  expect(look(again)).toEqual(before);
  expect(again.statusLine.slice(0, 30)).toBe(tabs);
});

test('a colour, a review tile and a file tile come back after kill -9', async ({ canopy }) => {
  const { files } = await canopy.agent('cart');
  files.write({ 'total.js': 'forty-two\n' });
  const size = { cols: 300, rows: 50 };
  const ui = await canopy.open(size);
  await ui.hasFocusOn('cart');
  ui.prefix('Cgreen\r');
  await saved(canopy, 'panes.json', '"colour":"green"');
  ui.prefix('r');
  await ui.shows('forty-two');
  ui.type('t');
  await ui.until(() => ui.tiles.length === 2);
  await canopy.run(['focus', 'cart']);
  await ui.hasFocusOn('cart');
  ui.prefix('f');
  await ui.shows('Open a file');
  ui.type('total\r');
  await saved(canopy, 'layout.json', 'file:cart:total.js');
  await killHost(canopy);
  const again = await canopy.open(size);
  await again.until(() => again.tiles.filter(({ text }) => text.includes('forty-two')).length === 2);
  const { x, y } = again.tile('cart').inside;
  expect(cellAt(again.terminal, x, y - 1).getFgColor()).toBe(2);
});

test("a shell wakes in its last directory with the client's environment, and no secret is stored", async ({
  canopy,
}) => {
  canopy.repo.write({ 'deep/file': '' });
  await canopy.run(['new', 'one', '--no-worktree', '--env', 'GIVEN=hunter2'], { env: { INHERITED: 'swordfish' } });
  await canopy.run(['type', 'one', 'cd deep', '--enter']);
  await saved(canopy, 'panes.json', '/deep');
  await killHost(canopy);
  for (const path of storedFiles(canopy)) expect(readFileSync(path, 'utf8')).not.toMatch(/hunter2|swordfish/);
  const ui = await canopy.open({ env: { INHERITED: 'fresh' } });
  await canopy.reaches('one', 'idle');
  ui.type('echo "$(basename $PWD) $INHERITED [$GIVEN]"\r');
  await ui.shows('deep fresh []');
});

test('a closed pane stays closed, and its id is not given out again', async ({ canopy }) => {
  await canopy.shell('one');
  const { id } = await canopy.shell('two');
  await canopy.run(['close', 'two']);
  await canopy.run(['stop']);
  expect((await canopy.shell('three')).id).not.toBe(id);
  expect((await canopy.json(['ls'])).map(({ name }) => name)).toEqual(['one', 'three']);
});

test('an exit code is kept, and restart runs the command again', async ({ canopy }) => {
  await canopy.shell('job', 'echo run >> runs; echo "run $(wc -l < runs)"; exit 3');
  await canopy.reaches('job', 'exited');
  await canopy.run(['stop']);
  expect(await canopy.pane('job')).toMatchObject({ state: 'exited', exitCode: 3 });
  const ui = await canopy.open();
  await ui.shows('run 1');
  ui.prefix('R');
  await ui.shows(/run 1.*run +2/s);
});

test('an agent that outlived the host is not run twice, until restart ends it', async ({ canopy }) => {
  const script = 'trap "" HUP; echo $$ >> pids; exec sleep 999';
  const { pid } = await canopy.json(['new', 'a', '--no-worktree', '--agent', 'fake', '--', 'bash', '-c', script]);
  await eventually(() => canopy.repo.read('pids'));
  await saved(canopy, 'panes.json', `"pid":${pid}`);
  await killHost(canopy);
  const ui = await canopy.open({ cols: 200 });
  await ui.shows(`still runs, as process ${pid}`);
  expect([canopy.repo.read('pids'), isRunning(pid), (await canopy.pane('a')).state]).toEqual([
    `${pid}\n`,
    true,
    'asleep',
  ]);
  expect((await canopy.json(['restart', 'a'])).pid).not.toBe(pid);
  expect(isRunning(pid)).toBe(false);
});

test('an agent that a system shutdown ends just before the host comes back asleep', async ({ canopy }) => {
  const agent = await canopy.agent('a');
  const { pid } = await canopy.json(['status']);
  for (const each of [agent.pid, pid]) process.kill(each, 'SIGTERM');
  await eventually(() => !isRunning(pid));
  expect(await canopy.pane('a')).toMatchObject({ state: 'asleep' });
});

test('an agent put to sleep keeps its screen, and wakes at a key, at the focus, or for a prompt', async ({
  canopy,
}) => {
  canopy.configure('[resume.fake]\nargs = ["--continue"]');
  await canopy.shell('one');
  const { pid } = await canopy.agent('a');
  await say(canopy, 'a', 'hello');
  const ui = await canopy.open();
  await ui.hasFocusOn('a');
  ui.prefix(':');
  ui.type('sleep\r');
  await ui.shows('a is asleep');
  await ui.tileShows('a', 'Finished: hello');
  expect([isRunning(pid), (await canopy.pane('a')).state]).toEqual([false, 'asleep']);
  ui.type('x');
  await canopy.reaches('a', 'idle');

  await canopy.run(['focus', 'one']);
  expect(await canopy.json(['sleep', 'a'])).toMatchObject({ state: 'asleep', pid: null });
  await canopy.run(['send', 'a', 'again', '--wait']);
  await canopy.captured('a', 'Finished: again');
  await canopy.reaches('a', 'idle');

  await canopy.run(['sleep', 'a']);
  ui.prefix('o');
  await canopy.reaches('a', 'idle');
});

test('sleep refuses what would be lost, unless forced', async ({ canopy }) => {
  const refusal = async (name) => (await canopy.attempt(['sleep', name])).stderr;
  await canopy.shell('one');
  expect(await refusal('one')).toContain('not an agent');
  await canopy.agent('a');
  await canopy.run(['type', 'a', 'hold never']);
  await canopy.captured('a', '> hold never');
  expect(await refusal('a')).toContain('draft');
  await canopy.run(['type', 'a', '', '--enter']);
  await canopy.reaches('a', 'working');
  expect(await refusal('a')).toContain('cannot resume');
  expect(await canopy.json(['sleep', 'a', '--force'])).toMatchObject({ state: 'asleep' });
});
