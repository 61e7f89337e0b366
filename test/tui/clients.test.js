import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';

test('each client has its own focus, and a pane takes the size of the one that last used it', async ({ canopy }) => {
  const large = await canopy.open({ shells: 2, cols: 180, rows: 40 });
  const small = await canopy.open({ cols: 110, rows: 20 });
  small.prefix('oecho from-small\r');
  await large.tileShows('two', /^from-small/m);
  large.type('echo from-large\r');
  await small.tileShows('one', /^from-large/m);
  expect([large.focused.name, small.focused.name]).toEqual(['one', 'two']);
  const size = ({ cols, rows }) => `${cols}x${rows}`;
  expect(size(await canopy.pane('one'))).toBe(size(large.tile('one').inside));
  expect(size(await canopy.pane('two'))).toBe(size(small.tile('two').inside));
  small.prefix('d');
  await eventually(async () => size(await canopy.pane('two')) === size(large.tile('two').inside));
});

test('other projects show their counts in the sidebar, and switching restarts nothing', async ({ canopy }) => {
  const notes = join(canopy.sandbox, 'notes');
  mkdirSync(notes);
  const there = { cwd: notes };
  const { pid, worktree } = await canopy.json(['new', 'asker', '--agent', 'fake'], there);
  expect(worktree).toBeNull();
  await canopy.run(['wait', 'asker', '--state', 'idle'], there);
  await canopy.run(['type', 'asker', 'run ls', '--enter'], there);
  const ui = await canopy.open({ shells: 1 });
  await ui.until(() => /notes +◆ 1 waiting/.test(ui.sidebar));
  ui.prefix('snotes\r');
  await ui.tileShows('asker', 'Run this command?');
  ui.prefix('cpwd\r');
  await ui.tileShows('shell', notes);
  ui.prefix('s\r');
  await ui.hasFocusOn('one');
  expect((await canopy.json(['ls', '--all'])).find(({ name }) => name === 'asker').pid).toBe(pid);
});

test('`focus` acts now, and on the next attach', async ({ canopy }) => {
  const ui = await canopy.open({ shells: 3 });
  await canopy.run(['focus', 'two']);
  await ui.hasFocusOn('two');
  ui.prefix('d');
  await ui.exited;
  await canopy.run(['focus', 'three']);
  await (await canopy.open()).hasFocusOn('three');
});
