import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';

const WHEEL_UP = 64;
const WHEEL_DOWN = 65;
const within = ({ inside }, x, y) => ({ x: inside.x + x, y: inside.y + y });

/** In one write, so that a busy machine cannot part the two clicks. */
function doubleClick(ui, text) {
  const { x, y } = ui.locate(text);
  const report = `\x1b[<0;${x + 1};${y + 1}`;
  ui.type(`${report}M${report}m`.repeat(2));
}

test('the wheel scrolls the history of a normal screen, and leaves it at the bottom', async ({ canopy }) => {
  await canopy.shell('pane', 'seq 500; sleep 999');
  const ui = await canopy.open();
  await ui.tileShows('pane', '500');
  const [top] = ui.tile('pane').lines;
  ui.mouse(WHEEL_UP, within(ui.tile('pane'), 5, 5));
  await ui.until(() => Number(ui.tile('pane').lines[0]) === Number(top) - 3 && ui.statusLine.includes('COPY'));
  ui.mouse(WHEEL_DOWN, within(ui.tile('pane'), 5, 5));
  await ui.until(() => ui.tile('pane').lines[0] === top && !ui.statusLine.includes('COPY'));
});

test('a pane with the mouse on gets it in its own coordinates; an alternate screen gets arrows only under 1007', async ({
  canopy,
}) => {
  const silent = await canopy.recorder('silent', '\x1b[?1049h');
  const arrows = await canopy.recorder('arrows', '\x1b[?1049h\x1b[?1007h');
  const mouse = await canopy.recorder('mouse', '\x1b[?1002h\x1b[?1006h');
  const ui = await canopy.open();
  await ui.everyPaneShows('ready');
  for (const name of ['silent', 'arrows', 'mouse']) ui.mouse(WHEEL_UP, within(ui.tile(name), 4, 2));
  ui.drag(within(ui.tile('mouse'), 0, 0), within(ui.tile('mouse'), 2, 1));
  await mouse.got('\x1b[<64;5;3M\x1b[<0;1;1M\x1b[<32;3;2M\x1b[<0;3;2m');
  await arrows.got('\x1b[A'.repeat(3));
  await canopy.run(['type', 'silent', '.']);
  await silent.got('.');
});

test('a click focuses a pane, a tab or a sidebar entry', async ({ canopy }) => {
  const ui = await canopy.open({ shells: 2 });
  ui.click(within(await ui.until(() => ui.tile('two')), 3, 3));
  await ui.hasFocusOn('two');
  ui.prefix('c');
  await ui.hasFocusOn('shell');
  ui.click(ui.locate('0:two'));
  await ui.hasFocusOn('two');
  ui.click(ui.locate('shell'));
  await ui.hasFocusOn('shell');
});

test('dragging a border resizes the panes on both sides', async ({ canopy }) => {
  const ui = await canopy.open({ shells: 2, cols: 160 });
  const { inside } = await ui.until(() => ui.tile('two'));
  ui.drag({ x: inside.x - 1, y: 5 }, { x: inside.x + 9, y: 5 });
  await ui.until(() => ui.tile('two').inside.x === inside.x + 10);
  expect((await canopy.pane('two')).cols).toBe(inside.cols - 10);
});

test('a selection holds while other output goes on, and joins soft wraps without any border', async ({ canopy }) => {
  const url = `https://example.com/${'abcdefghij'.repeat(38)}`;
  await canopy.shell('spinner', 'for ((tick = 0; ; tick++)); do echo "tick $tick"; sleep 0.02; done');
  const print = await canopy.printer('pane');
  const ui = await canopy.open({ cols: 160 });
  await print(`\x1b]8;;https://example.com/link\x1b\\${url}\x1b]8;;\x1b\\\r\nnext line`);
  await ui.tileShows('pane', 'next line');
  const tile = ui.tile('pane');
  const end = within(tile, 3, tile.lines.indexOf('next line'));
  ui.mouse(0, within(tile, 0, 0));
  ui.mouse(32, end);
  await ui.until(() => ui.statusLine.includes('COPY'));
  await print('\r\nmore'.repeat(100));
  await canopy.captured('pane', /(more\n){100}/);
  const ticks = ui.tile('spinner').text;
  await ui.until(() => ui.tile('spinner').text !== ticks);
  ui.mouse(0, end, true);
  await ui.until(() => ui.clipboard);
  expect(ui.clipboard).toBe(`${url}\nnext`);
  await ui.tileShows('pane', 'more');
});

test('a double click copies a path', async ({ canopy }) => {
  await canopy.shell('pane', 'echo see src/cart.js:12 now; sleep 999');
  const ui = await canopy.open();
  await ui.shows('cart.js');
  doubleClick(ui, 'cart.js');
  await ui.until(() => ui.clipboard === 'src/cart.js:12');
});

test('neither a click nor a double click that focuses a waiting agent reaches its dialog', async ({ canopy }) => {
  await canopy.shell('other');
  const input = join(canopy.sandbox, 'input');
  const dialog = '\x1b[?1002h\x1b[?1006h\x1b]7501;state=blocked:kind=permission\x1b\\Run this?\r\n❯ 1. Yes\r\n  2. No';
  const script = 'stty raw -echo; printf %s "$0"; exec cat >"$1"';
  await canopy.run(['new', 'asker', '--no-worktree', '--agent', 'fake', '--', 'bash', '-c', script, dialog, input]);
  await canopy.reaches('asker', 'waiting');
  await canopy.run(['focus', 'other']);
  const ui = await canopy.open();
  await ui.tileShows('asker', '1. Yes');
  doubleClick(ui, '1. Yes');
  ui.type('.');
  expect(await eventually(() => readFileSync(input, 'utf8'))).toBe('.');
});
