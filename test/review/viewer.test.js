import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { cursorOn, edited, LONG, review, worktree } from './reviewing.js';

const WIDE = { cols: 200, rows: 40 };

test('o opens the real file at the line, and says what has become of it', async ({ canopy }) => {
  const files = await worktree(canopy, { base: { 'a%20.txt': LONG }, changes: { 'a%20.txt': edited(LONG, 120) } });
  const ui = await review(canopy);
  ui.type(']o');
  await ui.shows('120/200');
  files.write({ 'a%20.txt': `first\n${edited(LONG, 120)}` });
  await ui.shows('121/201');
  await cursorOn(ui, 'line 120 edited');
  files.write({ 'a%20.txt': Buffer.from('\x89PNG\r\n\x1a\n\0', 'latin1') });
  await ui.shows('Binary file: PNG image, 9 bytes');
  expect(ui.text).not.toContain('line 120');
  files.write({ 'a%20.txt': null });
  await ui.shows('Missing');
  symlinkSync(join(canopy.repo.root, 'README.md'), join(files.path, 'a%20.txt'));
  await ui.shows('outside the worktree');
  rmSync(files.path, { recursive: true });
  await ui.shows('Worktree unavailable');
});

test('a letter opens a path:line that a pane shows, and twice is one tile', async ({ canopy }) => {
  const printed = 'Error (src/deep/a.txt:150:3). See a.txt:40, not nothing.txt:3 or ../../repo/README.md:1';
  await worktree(canopy, { base: { 'src/deep/a.txt': LONG }, command: ['bash', '-c', `echo '${printed}'; cat`] });
  const ui = await canopy.open(WIDE);
  await ui.shows(printed);
  ui.prefix('f');
  await ui.shows('open that file');
  expect(ui.text).toContain('not nothing.txt:3 or ../../repo/README.md:1');
  ui.type('s');
  await ui.tileShows('a.txt', '150/200');
  ui.prefix('f');
  await ui.shows('open that file');
  ui.type('a');
  await ui.tileShows('a.txt', '40/200');
  expect(ui.tiles).toHaveLength(2);
});

test('fuzzy search opens a file, which keeps its place and takes comments', async ({ canopy }) => {
  await worktree(canopy, { changes: { 'src/basket.txt': LONG } });
  const ui = await canopy.open(WIDE);
  const open = async () => {
    ui.prefix('f');
    await ui.shows('Open a file');
    ui.type('bskt\r');
  };
  await open();
  await ui.tileShows('basket.txt', '1/200');
  ui.type('GkcWhy?\r');
  await ui.shows(/line 199.*unsent/);
  ui.prefix('o');
  await ui.hasFocusOn('cart');
  await open();
  await ui.hasFocusOn('basket.txt');
  await ui.tileShows('basket.txt', '199/200');
  expect(ui.tiles).toHaveLength(2);
  expect(await canopy.json(['comments', 'cart'])).toMatchObject([{ path: 'src/basket.txt', line: 199, text: 'Why?' }]);
});
