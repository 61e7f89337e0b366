// What has to stay obvious at 80x24.
import { expect } from 'vitest';
import { wrapped } from '../../src/tui/widgets/wrapped.ts';
import { worktree } from '../merge/steps.js';
import { test } from '../support/canopy.js';
import { cellAt } from '../support/screen.js';
import { KEYS } from '../support/ui.js';

const SMALL = { cols: 80, rows: 24 };

function isDim(ui, text) {
  const { x, y } = ui.locate(text);
  return cellAt(ui.terminal, x, y).isDim() !== 0;
}

test('what is behind a dialog fades until it closes', async ({ canopy }) => {
  const ui = await canopy.open(SMALL);
  ui.type('echo $((6 * 7))-behind\r');
  await ui.shows('42-behind');
  ui.prefix('a');
  await ui.until(() => isDim(ui, '$ echo') && !isDim(ui, 'New agent'));
  ui.type(KEYS.escape);
  await ui.until(() => !isDim(ui, '$ echo'));
});

test('a list that goes on below its box says so', async ({ canopy }) => {
  const ui = await canopy.open(SMALL);
  ui.prefix(`:${KEYS.down}`);
  await ui.shows(/type to search +2 of \d+/);
  ui.type('restore-worktree');
  await ui.shows(/› restore-worktree +│/);
});

test("the sidebar's last page is as full as its first", async ({ canopy }) => {
  for (let n = 1; n <= 25; n++) await canopy.shell(`p${n}`);
  const ui = await canopy.open(SMALL);
  await canopy.run(['focus', 'p1']);
  await ui.shows('1-20 of 25');
  await canopy.run(['focus', 'p25']);
  await ui.shows('6-25 of 25');
});

test('a removal gives the keys that undo it, and leaves the sidebar in view', async ({ canopy }) => {
  await worktree(canopy, 'keep');
  await worktree(canopy, 'fix');
  const ui = await canopy.open(SMALL);
  const { inside } = await ui.until(() => ui.tile('fix'));
  ui.click(inside);
  await ui.hasFocusOn('fix');
  ui.prefix('X');
  await ui.shows('Remove fix?');
  ui.type('y');
  await ui.shows('Removed fix. For 30 days, C-b : restore-worktree');
  expect(ui.locate('Removed fix').x).toBeGreaterThan(inside.x);
});

test('a conflict names its key, and says what to do next', async ({ canopy }) => {
  for (const name of ['one', 'two']) (await worktree(canopy, name)).write({ 'same.txt': `${name}\n` });
  const ui = await canopy.open(SMALL);
  await ui.until(() => ui.statusLine.includes('K conflicts'));
  ui.prefix('K');
  await ui.shows(/Merge one first.*same\.txt:1/s);
});

test('no line of wrapped prose starts with the space between two words', () => {
  expect(wrapped('one two three\n\n  four', 7).join('\n')).toBe('one two\nthree\n\n  four');
});

test('once every file is viewed, review names both ways to ship the work', async ({ canopy }) => {
  (await worktree(canopy, 'fix')).write({ 'work.txt': 'done\n' });
  const ui = await canopy.open(SMALL);
  await canopy.run(['focus', 'fix']);
  await ui.hasFocusOn('fix');
  ui.prefix('r');
  await ui.shows('Space viewed');
  ui.type(' ');
  await ui.shows('M merge  P pull request');
});
