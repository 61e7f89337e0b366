import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { KEYS } from '../support/ui.js';

test('search, select with vi keys, copy to the clipboard, and paste', async ({ canopy }) => {
  const target = await canopy.recorder('target');
  await canopy.shell('log', 'echo "error: 中文 file.ts is missing"; seq 300; sleep 999');
  const ui = await canopy.open();
  await ui.tileShows('log', '300');
  ui.prefix('[?error\r');
  await ui.tileShows('log', 'is missing');
  ui.type('WvEEy');
  await ui.until(() => ui.clipboard === '中文 file.ts');
  await ui.tileShows('log', '300');
  ui.prefix('o');
  ui.prefix(']');
  await target.got('中文 file.ts');
});

test('arrows, counts, whole lines and rectangles', async ({ canopy }) => {
  await canopy.shell('log', 'seq 1000 1010; sleep 999');
  const ui = await canopy.open();
  await ui.tileShows('log', '1010');
  ui.prefix(`[${KEYS.up}V2k\r`);
  await ui.until(() => ui.clipboard === '1008\n1009\n1010\n');
  ui.prefix(`[g${KEYS.right}${KEYS.right}\x16ljy`);
  await ui.until(() => ui.clipboard === '00\n01');
});

test('10,000 lines are kept by default', async ({ canopy }) => {
  await canopy.shell('log', 'seq 20000; sleep 999');
  const ui = await canopy.open();
  await ui.tileShows('log', '20000');
  const [top] = ui.tile('log').lines;
  ui.prefix('[g');
  await ui.until(() => Number(ui.tile('log').lines[0]) === Number(top) - 10_000);
});

test('the history opens in $EDITOR, which has the terminal to itself', async ({ canopy }) => {
  canopy.install('my-editor', 'cp "$3" "$1"; echo editing; read -r typed; echo "$typed" >>"$1"');
  const seen = join(canopy.sandbox, 'seen');
  await canopy.shell('log', 'seq 100; sleep 999');
  const ui = await canopy.open({ env: { EDITOR: `my-editor ${seen}` } });
  await ui.tileShows('log', '100');
  ui.prefix('E');
  await ui.shows('editing');
  ui.type('typed there\r');
  await ui.tileShows('log', '100');
  expect(readFileSync(seen, 'utf8')).toBe(
    `${Array.from({ length: 100 }, (_, index) => index + 1).join('\n')}\ntyped there\n`,
  );
});

test('f, t and their repeats move within the row', async ({ canopy }) => {
  await canopy.shell('log', 'echo "a,bb,ccc,dddd end"; sleep 999');
  const ui = await canopy.open();
  await ui.tileShows('log', 'dddd');
  ui.prefix('[gf,;lvt,y');
  await ui.until(() => ui.clipboard === 'ccc');
  ui.prefix('[gt vT,;y');
  await ui.until(() => ui.clipboard === 'ccc,dddd');
});

test('a paste leaves copy mode and reaches the pane', async ({ canopy }) => {
  const pane = await canopy.recorder('pane');
  const ui = await canopy.open();
  await ui.tileShows('pane', 'ready');
  ui.prefix('[');
  await ui.shows('COPY 0/0');
  ui.paste('not lost');
  await pane.got('not lost');
  await ui.hides('COPY');
});
