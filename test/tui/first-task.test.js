import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { KEYS } from '../support/ui.js';

test('the first screen has a shell and says what to press', async ({ canopy }) => {
  const ui = await canopy.open({ cols: 80, rows: 24 });
  await ui.shows(/C-b a +start an agent/);
  ui.type('echo $((6 * 7))\r');
  await ui.tileShows('shell', '42');
  expect(ui.statusLine).toContain('C-b ? help');
});

test('the dialog offers the agents on the PATH, and starts one in its own worktree', async ({ canopy }) => {
  canopy.install('codex', 'exec cat');
  const ui = await canopy.open();
  ui.prefix('a');
  await ui.shows(/Agent +\[codex\] fake +shell/);
  ui.type(`\t${KEYS.right}\tcart\r`);
  await ui.tileShows('cart', 'Fake agent');
  await ui.until(() => /canopy\/cart\s+▌○ cart +idle \d+s\s+▌ +fake/.test(ui.sidebar));
  expect(await canopy.pane('cart')).toMatchObject({
    agent: 'fake',
    worktree: `${canopy.repo.root}.worktrees/cart`,
    base: 'main',
  });
});
