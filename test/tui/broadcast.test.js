import { expect } from 'vitest';
import { test } from '../support/canopy.js';

const framed = (ui) =>
  ui.tiles
    .filter(({ footer }) => footer.includes('BROADCAST'))
    .map(({ name }) => name)
    .join(' ');

test('from a shell, a broadcast reaches the shells of the tab and no agent', async ({ canopy }) => {
  await canopy.agent('fix');
  const ui = await canopy.open({ shells: 2 });
  ui.prefix('becho $((6 * 7))\r');
  for (const name of ['one', 'two']) await ui.tileShows(name, '42');
  expect([framed(ui), ui.statusLine]).toEqual(['one two', expect.stringContaining('BROADCAST to 2 panes')]);
  expect(ui.sidebar).toMatch(/one »[^»]*two »/);
  expect(ui.tile('fix').text).not.toContain('echo');
  ui.prefix('becho $((7 * 8))\r');
  await ui.tileShows('one', '56');
  expect([framed(ui), await canopy.run(['capture', 'two'])]).toEqual(['', expect.not.stringContaining('7 * 8')]);
});

test('from an agent, it reaches the agents of every tab; `B` reaches every pane', async ({ canopy }) => {
  await canopy.shell('one');
  await canopy.agent('first');
  await canopy.agent('second');
  const ui = await canopy.open();
  ui.prefix('!');
  ui.prefix('bhello');
  await canopy.captured('first', '> hello');
  ui.prefix('B there');
  await canopy.captured('first', '> hello there');
  await canopy.captured('one', /^\$ {2}there$/m);
  await ui.until(() => ui.statusLine.includes('BROADCAST to 3 panes'));
});

test('with panes marked, it reaches only those', async ({ canopy }) => {
  const ui = await canopy.open({ shells: 3 });
  for (const key of 'moom') ui.prefix(key);
  ui.prefix('becho $((6 * 7))\r');
  for (const name of ['one', 'three']) await ui.tileShows(name, '42');
  expect([framed(ui), ui.tile('two').text.trim()]).toEqual(['one three', '$']);
});
