import { expect } from 'vitest';
import { isRunning, test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { cellAt } from '../support/screen.js';
import { KEYS } from '../support/ui.js';

const names = (ui) => ui.tiles.map(({ name }) => name).join(' ');

test('what is typed right after a split lands in the new pane, and `exit` closes it', async ({ canopy }) => {
  const ui = await canopy.open({ shells: 1 });
  ui.prefix('%echo $((6 * 7))\r');
  ui.prefix('"echo $((7 * 8))\r');
  await ui.tileShows('shell', '42');
  await ui.tileShows('shell-2', '56');
  const [one, right, below] = ui.tiles.map(({ inside }) => inside);
  expect([right.y, below.x]).toEqual([one.y, right.x]);
  ui.type('exit\r');
  await ui.until(() => names(ui) === 'one shell');
  await ui.hasFocusOn('shell');
});

test("a shell beside an agent has that agent's worktree and environment", async ({ canopy }) => {
  const { worktree } = await canopy.agent('fix', '--env', 'FLAVOUR=mint');
  await canopy.run(['new', 'beside', '--in', 'fix', '--', 'bash', '-c', 'echo "$FLAVOUR in $PWD"']);
  await canopy.captured('beside', `mint in ${worktree}`);
  await canopy.run(['focus', 'fix']);
  const ui = await canopy.open({ cols: 200 });
  ui.prefix('"echo "$FLAVOUR on $(git branch --show-current)"\r');
  await ui.tileShows('shell', 'mint on canopy/fix');
});

test('the focus moves by direction, in turn, back, and by number', async ({ canopy }) => {
  const ui = await canopy.open({ shells: 4 });
  for (const [keys, name] of [
    [KEYS.right, 'two'],
    [KEYS.down, 'four'],
    [KEYS.left, 'three'],
    ['o', 'four'],
    ['o', 'one'],
    [';', 'four'],
    ['q1', 'two'],
  ]) {
    ui.prefix(keys);
    await ui.hasFocusOn(name);
  }
});

test('resizing repeats without the prefix', async ({ canopy }) => {
  const ui = await canopy.open({ shells: 2, cols: 160 });
  const { cols } = (await ui.until(() => ui.tile('one'))).inside;
  ui.prefix('\x1b[1;5C\x1b[1;5C\x1b[1;3Cecho typed\r');
  await ui.until(() => ui.tile('one').inside.cols === cols + 7);
  await ui.tileShows('one', /^typed$/m);
});

test('zoom, swap and preset layouts', async ({ canopy }) => {
  const ui = await canopy.open({ shells: 3 });
  ui.prefix('z');
  await ui.until(() => names(ui) === 'one' && ui.statusLine.includes('ZOOM'));
  ui.prefix('z');
  ui.prefix('}');
  await ui.until(() => names(ui) === 'two one three');
  ui.prefix(' ');
  await ui.until(() => ui.tiles.filter(({ inside }) => inside.y === 1).length === 3);
  ui.prefix('{');
  ui.prefix('\x1b2');
  await ui.until(() => names(ui).startsWith('one two') && ui.tile('two').inside.x === ui.tile('one').inside.x);
});

test('tabs: break out, name, switch, and move back', async ({ canopy }) => {
  const ui = await canopy.open({ shells: 2 });
  const { pid } = await canopy.pane('one');
  ui.prefix('!');
  ui.prefix(',\x15logs\r');
  ui.prefix('c');
  await ui.until(() => /0:two +1:logs +2:shell/.test(ui.statusLine));
  for (const [key, shown] of [
    ['n', 'two'],
    ['p', 'shell'],
    ['1', 'one'],
    ['l', 'shell'],
    ['1', 'one'],
    ['@\r', 'two one'],
  ]) {
    ui.prefix(key);
    await ui.until(() => names(ui) === shown);
  }
  expect((await canopy.pane('one')).pid).toBe(pid);
});

test('a pane opens in a new tab when the grid is full', async ({ canopy }) => {
  const ui = await canopy.open({ cols: 120, rows: 20, shells: 1 });
  await canopy.shell('two');
  await canopy.shell('three');
  await ui.until(() => names(ui) === 'one two' && ui.statusLine.includes('1:three'));
  await ui.hasFocusOn('one');
});

test('a window too small for the grid shows the focused pane alone, and at phone width no sidebar', async ({
  canopy,
}) => {
  const ui = await canopy.open({ shells: 6, cols: 40, rows: 12 });
  await ui.until(() => names(ui) === 'one' && ui.statusLine.includes('1/6'));
  expect(ui.tile('one').inside).toEqual({ x: 1, y: 1, cols: 38, rows: 9 });
  ui.prefix('wjj\r');
  await ui.until(() => names(ui) === 'three');
  ui.resize(160, 40);
  await ui.until(() => ui.tiles.length === 6);
});

test('a pane takes a name and a colour', async ({ canopy }) => {
  const ui = await canopy.open({ shells: 2 });
  ui.prefix('.\x15two\r');
  await ui.shows('"two" is taken');
  ui.type('\x15server\r');
  ui.prefix('Cgreen\r');
  await ui.until(() => cellAt(ui.terminal, ui.tile('server').inside.x, 0).getFgColor() === 2);
  expect(await canopy.pane('server')).toBeDefined();
});

test('closing asks first, and leaves the worktree parked, to be reopened', async ({ canopy }) => {
  await canopy.shell('one');
  const { pid, files } = await canopy.agent('fix');
  files.write({ 'new.txt': 'a\nb\n' });
  const ui = await canopy.open();
  ui.prefix('xn');
  ui.prefix('x');
  await ui.shows('Close fix?');
  expect(isRunning(pid)).toBe(true);
  ui.type('y');
  await ui.until(() => /fix +\+2 -0\s+parked/.test(ui.sidebar));
  await eventually(() => !isRunning(pid));
  ui.prefix('wj\r');
  await ui.tileShows('fix', 'Fake agent');
  expect((await canopy.pane('fix')).cwd).toBe(files.path);
});

test('canopy leaves with its last shell', async ({ canopy }) => {
  const ui = await canopy.open();
  ui.type('exit\r');
  expect(await ui.exited).toMatchObject({ exitCode: 0 });
});

test('in the sidebar, a layout key acts on the chosen pane', async ({ canopy }) => {
  const ui = await canopy.open({ shells: 2 });
  ui.prefix('wjz');
  await ui.until(() => names(ui) === 'two' && ui.statusLine.includes('ZOOM'));
});

test("a split opens in the shell's directory, unless that is outside its worktree", async ({ canopy }) => {
  await canopy.run(['new', 'fix']);
  const ui = await canopy.open({ cols: 200 });
  ui.type('mkdir deep; cd deep; echo $((6 * 7))\r');
  await ui.tileShows('fix', /^42$/m);
  ui.prefix('"echo "in $(basename "$PWD")."; cd /; echo $((7 * 8))\r');
  await ui.tileShows('shell', /in deep\..*^56$/ms);
  ui.prefix('%echo "in $(basename "$PWD")."\r');
  await ui.tileShows('shell-2', 'in fix.');
});
