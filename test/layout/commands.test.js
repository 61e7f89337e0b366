import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';

const namesIn = async (canopy) => {
  const [tabs, panes] = await Promise.all([canopy.json(['tabs']), canopy.json(['ls'])]);
  return Object.fromEntries(
    tabs.map((tab) => [tab.index, tab.panes.map((id) => panes.find((pane) => pane.id === id).name)]),
  );
};

test('a script splits, sizes, zooms and moves the focus with no client, and the next client sees that', async ({
  canopy,
}) => {
  const one = await canopy.shell('one');
  const right = await canopy.json(['split', 'right', '--size', '40', '--', 'sh', '-c', 'stty size; exec cat']);
  expect(right).toMatchObject({ name: 'right', cols: 40, rows: one.rows, cwd: one.cwd });
  await canopy.captured('right', `${one.rows} 40`);
  const below = await canopy.json(['split', 'below', '--pane', 'one', '--down', '--size', '25%']);
  expect(below.rows).toBe(Math.round((one.rows + 2) / 4) - 2);
  expect(await canopy.json(['resize', 'right', '--left', '5'])).toMatchObject({ cols: 45 });
  expect(await canopy.json(['resize', 'right', '--width', '60'])).toMatchObject({ cols: 60 });

  expect(await canopy.json(['focus', '--up'])).toMatchObject({ name: 'one' });
  expect(await canopy.attempt(['focus', '--left'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no pane further left'),
  });
  const inRight = { env: { CANOPY_PANE: right.id } };
  expect(await canopy.json(['zoom'], inRight)).toMatchObject({ zoomed: true, focused: right.id, layout: 'custom' });
  expect(await canopy.attempt(['split', '--size', '99%'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no room'),
  });
  const ui = await canopy.open();
  await ui.until(() => ui.tiles.length === 1 && ui.focused.name === 'right');
});

test('tabs are listed, filled and reordered by the numbers that the status line shows', async ({ canopy }) => {
  canopy.configure('first_tab = 1');
  for (const name of ['a', 'b', 'c']) await canopy.shell(name, 'exec cat');
  expect(await canopy.json(['move', 'b,c', '--tab', 'new'])).toMatchObject({ index: 2 });
  await canopy.run(['swap', 'a', 'c']);
  expect(await canopy.json(['layout', 'even-vertical', '--pane', 'b'])).toMatchObject({
    index: 2,
    layout: 'even-vertical',
  });
  expect(await namesIn(canopy)).toEqual({ 1: ['c'], 2: ['b', 'a'] });
  expect(await canopy.attempt(['move', 'a', '--tab', '0'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('The tabs are 1, 2'),
  });
  await canopy.run(['tab', 'new', 'logs', '--', 'cat']);
  expect(await canopy.json(['tab', 'move', '1', '--tab', 'logs'])).toMatchObject({ index: 1, name: 'logs' });
  await canopy.run(['tab', 'close', '2']);
  expect(await namesIn(canopy)).toEqual({ 1: ['logs'], 2: ['b', 'a'] });
});

test('a tab in place of the verb is taken for "tab select", and a mistyped verb for that verb', async ({ canopy }) => {
  for (const [word, meant] of Object.entries({ next: 'tab select next', 2: 'tab select 2', nwe: 'new' }))
    expect((await canopy.attempt(['tab', word])).stderr).toContain(`Did you mean "${meant}"?`);
});

test('keys are pressed by name, and a wrong name presses none', async ({ canopy }) => {
  const pane = await canopy.recorder('pane', '\x1b[?1h');
  expect(await canopy.attempt(['keys', 'pane', 'x', 'Entr'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Did you mean "Enter"?'),
  });
  await canopy.run(['keys', 'pane', 'C-c', 'Up', 'Escape', 'q', 'Enter']);
  await pane.got('\x03\x1bOA\x1bq\r');
});

test('commands take "all" and lists, and one wrong name refuses the list', async ({ canopy }) => {
  const [a, b] = [await canopy.agent('a'), await canopy.agent('b')];
  await canopy.shell('shell', 'exec cat');
  const names = (results) => results.map(({ name }) => name);
  expect(names(await canopy.json(['wait', 'all', '--state', 'idle']))).toEqual(['a', 'b']);

  await canopy.run(['type', 'a', 'run true', '--enter']);
  await canopy.reaches('a', 'waiting');
  expect(await canopy.json(['keys', 'all', 'Enter'])).toEqual({ pressed: ['b'], heldOut: ['a'] });
  expect(await canopy.attempt(['close', 'a,shel'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Did you mean "shell"?'),
  });
  expect(await canopy.pane('a')).toMatchObject({ state: 'waiting' });
  expect(names(await canopy.json(['close', 'all']))).toEqual(['a', 'b']);

  a.files.write({ 'unmerged.txt': 'work' });
  const removal = await canopy.attempt(['rm', 'all', '--json']);
  expect([removal.code, names(JSON.parse(removal.stdout))]).toEqual([1, ['b']]);
  expect([existsSync(a.cwd), existsSync(b.cwd)]).toEqual([true, false]);
  expect(await canopy.pane('shell')).toMatchObject({ exitCode: null });
});

test("in another project's directory, a script in a pane closes the tab that it was shown", async ({ canopy }) => {
  const { id } = await canopy.shell('mine', 'exec cat');
  const elsewhere = { cwd: canopy.bin, env: { CANOPY_PANE: id } };
  expect(await canopy.run(['tabs'], elsewhere)).toContain('mine');
  await canopy.run(['new', 'theirs', '--no-worktree', '--', 'cat'], elsewhere);
  expect(await canopy.json(['tabs'], elsewhere)).toMatchObject([{ index: 0, name: 'theirs' }]);
  expect(await canopy.json(['tab', 'close', '0'], elsewhere)).toMatchObject({ name: 'theirs' });
  expect(await canopy.pane('mine')).toMatchObject({ exitCode: null });
});
