import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { KEYS } from '../support/ui.js';
import { review, worktree } from './reviewing.js';

test('Tab goes through the worktrees, and = compares any two', async ({ canopy }) => {
  await worktree(canopy, { changes: { 'way.txt': 'left\n' } });
  await worktree(canopy, { name: 'tax', changes: { 'way.txt': 'right\nmore\n' } });
  await canopy.run(['close', 'tax']);
  const ui = await review(canopy, { shows: '+ left' });
  ui.type('\t');
  await ui.shows('+ right');
  ui.type('\t=');
  await ui.shows(/cart .* 1 +\+1 -0 +0s.*\n.*tax .*parked +1 +\+2 -0/);
  ui.type('\r');
  await ui.shows(/compare +with tax[\s\S]*- right[\s\S]*\+ left/);
  ui.type('s');
  await ui.hides('- right');
});

test("review opens on the worktree's own changes after a comparison was left open", async ({ canopy }) => {
  await worktree(canopy, { changes: { 'way.txt': 'left\n' } });
  await worktree(canopy, { name: 'tax', changes: { 'way.txt': 'right\n' } });
  const ui = await review(canopy);
  ui.type('=\r');
  await ui.shows('- right');
  ui.type('q');
  await ui.shows('Compare worktrees');
  ui.prefix('r');
  await ui.shows(/branch +base main[\s\S]*\+ left/);
  expect(ui.text).not.toContain('- right');
});

test('K in the table keeps the row at the cursor, and asks before it removes the others', async ({ canopy }) => {
  const cart = await worktree(canopy, { changes: { 'way.txt': 'left\n' } });
  const tax = await worktree(canopy, { name: 'tax', changes: { 'way.txt': 'right\n' } });
  const ui = await review(canopy);
  ui.type('=');
  await ui.shows('K keep tax');
  ui.type('K');
  await ui.shows('Keep tax, and remove');
  ui.type('\x15cart\r');
  await ui.shows('Keep only tax?');
  expect(existsSync(cart.path)).toBe(true);
  ui.type('y');
  await eventually(() => !existsSync(cart.path));
  expect(tax.read('way.txt')).toBe('right\n');
});

test('a past diff stays as it was, saves no marks, and does not stand in for the review', async ({ canopy }) => {
  const files = await worktree(canopy, { changes: { 'a.txt': 'draft\n' } });
  await canopy.run(['checkpoint', 'cart']);
  files.write({ 'a.txt': 'final\n' });
  const ui = await canopy.open();
  ui.prefix('h');
  await ui.shows('On request');
  ui.type(`${KEYS.down}\rdiff\r`);
  await ui.shows(/checkpoint 1[\s\S]*\+ draft/);
  ui.type('X');
  await ui.shows('has changed since');
  expect(files.read('a.txt')).toBe('final\n');
  ui.type(' t');
  await ui.shows(/review cart[\s\S]*1\/1 viewed/);
  ui.type('q');
  await ui.hides('review cart');
  ui.prefix('r');
  await ui.shows(/0\/1 viewed[\s\S]*\+ final/);
  expect(ui.text).not.toContain('since viewed');
});
