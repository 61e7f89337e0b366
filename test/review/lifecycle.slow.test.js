import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { review, worktree } from './reviewing.js';

test('comments outlast a removal and a restore, but do not pass to a new worktree of the same name', async ({
  canopy,
}) => {
  const files = await worktree(canopy);
  await canopy.run(['comment', 'cart', 'README.md:1', 'Say more']);
  await canopy.run(['rm', 'cart']);
  await canopy.run(['restore', 'cart']);
  expect(await canopy.json(['comments', 'cart'])).toMatchObject([{ text: 'Say more' }]);
  await canopy.run(['rm', 'cart']);
  expect((await worktree(canopy)).path).toBe(files.path);
  expect(await canopy.json(['comments', 'cart'])).toEqual([]);
});

test('M merges the worktree that is on screen, and not the focused one', async ({ canopy }) => {
  await worktree(canopy, { changes: { 'cart.txt': 'cart\n' } });
  await worktree(canopy, { name: 'tax', changes: { 'tax.txt': 'rate\n' } });
  const ui = await review(canopy);
  ui.type('\t');
  await ui.shows('+ rate');
  ui.type('M');
  await ui.shows('Merge tax into main');
  ui.type('\r');
  await eventually(() => canopy.repo.git('ls-tree', '--name-only', 'main') === 'README.md\ntax.txt');
});

test('in the main checkout, review shows what is uncommitted and follows the files', async ({ canopy }) => {
  await canopy.shell('here');
  const ui = await review(canopy, { name: 'here', shows: 'No changes against HEAD' });
  canopy.repo.write({ 'README.md': 'by hand\n' });
  await ui.shows('+ by hand');
  expect(await canopy.run(['show', 'here', 'README.md'])).toBe('by hand\n');
});
