import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { cellAt } from '../support/screen.js';

test('half a synchronized update is never painted, and one that never ends is released', async ({ canopy }) => {
  const print = await canopy.printer('pane');
  const ui = await canopy.open();
  await print('before');
  await ui.tileShows('pane', 'before');
  await print(
    `\x1b[?2026h\x1b[2J\x1b[H${'HALF'.padEnd(80).repeat(20)}${'\x1b[0m'.repeat(10_000)}\x1b[2J\x1b[Hwhole\x1b[?2026l`,
  );
  await ui.tileShows('pane', 'whole');
  expect(ui.output).not.toContain('HALF');
  await print('\x1b[?2026h\x1b[2J\x1b[Hnever closed');
  await ui.tileShows('pane', 'never closed');
});

test('lines scrolled out of a region are in the history', async ({ canopy }) => {
  await canopy.shell('pane', 'printf "a\\nb\\nc\\nd\\033[1;5r\\033[2S"');
  await canopy.reaches('pane', 'exited');
  expect(await canopy.run(['capture', 'pane'])).toBe('c\nd\n');
  expect(await canopy.run(['capture', 'pane', '--history'])).toBe('a\nb\nc\nd\n');
});

/** A pane that notes its size at each SIGWINCH. `sizes()` first makes sure that it has handled all that were sent. */
async function sizeWatcher(canopy, ...flags) {
  const file = join(canopy.sandbox, 'sizes');
  const script = `const note = (text) => fs.appendFileSync(process.argv[1], text + '\\n');
    process.on('SIGWINCH', () => note(process.stdout.getWindowSize().join('x')));
    process.stdout; process.stdin.on('data', () => setImmediate(() => note('.'))); note('.')`;
  await canopy.run(['new', 'watcher', ...flags, '--', 'node', '-e', script, file]);
  const lines = () => readFileSync(file, 'utf8').trim().split('\n');
  const marks = () => lines().filter((line) => line === '.').length;
  await eventually(marks);
  return async () => {
    const before = marks();
    await canopy.run(['type', 'watcher', '', '--enter']);
    await eventually(() => marks() > before);
    return lines().filter((line) => line !== '.');
  };
}

test('switching focus or tab, review, detaching and reattaching send no SIGWINCH', async ({ canopy }) => {
  const ui = await canopy.open({ shells: 1 });
  const sizes = await sizeWatcher(canopy);
  ui.prefix('c');
  await ui.hasFocusOn('shell');
  ui.prefix('p');
  ui.prefix('o');
  await ui.hasFocusOn('watcher');
  ui.prefix('r');
  await ui.until(() => !ui.tile('one'), 'review');
  ui.type('q');
  await ui.hasFocusOn('watcher');
  ui.prefix('d');
  await ui.exited;
  await (await canopy.open()).hasFocusOn('watcher');
  expect(await sizes()).toEqual([]);
});

test('a window drag is debounced, and no absurd size reaches a pty', async ({ canopy }) => {
  const sizes = await sizeWatcher(canopy, '--no-worktree');
  const ui = await canopy.open({ cols: 60, rows: 20 });
  await ui.until(() => ui.tile('watcher').inside.cols === 58);
  const before = (await sizes()).length;
  for (let cols = 59; cols >= 40; cols--) ui.resize(cols, 20);
  await ui.until(() => ui.tile('watcher').inside.cols === 38);
  expect((await sizes()).length - before).toBeLessThan(5);

  // The client that reports its size last is the one that sizes the pane.
  const drawn = ui.output.length;
  ui.resize(2, 1);
  await ui.until(() => ui.output.includes('\x1b[2J', drawn), 'a repaint');
  const unsized = canopy.terminal('bash', ['-c', 'stty rows 0 cols 0; canopy']);
  await unsized.shows('watcher');
  await eventually(async () => (await canopy.pane('watcher')).cols > 38);
  for (const size of await sizes()) expect(Math.min(...size.split('x').map(Number))).toBeGreaterThan(1);
});

test('wide and joined characters leave borders straight and nothing stale', async ({ canopy }) => {
  const glyphs = ['✅', '⚠️', '👨‍👩‍👧', '中', 'e\u0301'];
  const print = await canopy.printer('pane');
  await canopy.shell(glyphs.join(''), 'sleep 999');
  const ui = await canopy.open({ cols: 160 });
  const { inside } = await ui.until(() => ui.tile('pane'));
  const lines = glyphs.flatMap((glyph) => [
    `${glyph.repeat(3)}end`,
    `\x1b[${inside.cols - 1}G${glyph}`,
    `\x1b[${inside.cols}G${glyph}`,
  ]);
  await print(`${lines.join('\r\n')}\r\nprinted`);
  await ui.tileShows('pane', 'printed');
  const column = (x) =>
    new Set(Array.from({ length: inside.rows }, (_, y) => cellAt(ui.terminal, x, inside.y + y).getChars()));
  expect([inside.x - 1, inside.x + inside.cols, inside.x + inside.cols + 1, 159].map(column)).toEqual(
    [...'││┃┃'].map((bar) => new Set(bar)),
  );
  expect(cellAt(ui.terminal, 159, 0).getChars()).toBe('┓');
  await print('\x1b[2J\x1b[Hclean');
  await ui.until(() => ui.tile('pane').text.trim() === 'clean');
});

test('links, underline styles, the cursor shape and the title reach the terminal', async ({ canopy }) => {
  const print = await canopy.printer('pane');
  const ui = await canopy.open();
  await print(
    '\x1b]2;my title\x07\x1b[6 q\x1b]8;;https://example.com/a\x1b\\link\x1b]8;;\x1b\\ \x1b[4:3;58;2;255;0;0mcurly\x1b[0m',
  );
  await ui.tileShows('pane', 'link curly');
  await ui.until(() => ui.title.includes('my title'));
  for (const sequence of ['\x1b]8;;https://example.com/a\x1b\\link', '\x1b[4:3m', '\x1b[58:2::255:0:0m', '\x1b[6 q']) {
    expect(ui.output).toContain(sequence);
  }
});

test('default colours that a program sets stay in its pane', async ({ canopy }) => {
  const print = await canopy.printer('pane');
  await canopy.shell('other');
  const ui = await canopy.open();
  await print('\x1b]11;#0d1117\x07painted');
  await ui.tileShows('pane', 'painted');
  const corner = ({ inside }) => cellAt(ui.terminal, inside.x + inside.cols - 1, inside.y + inside.rows - 1);
  expect(corner(ui.tile('pane')).getBgColor()).toBe(0x0d1117);
  expect(corner(ui.tile('other')).isBgDefault()).toBe(true);
  expect(ui.output).not.toContain('11;#');
});

const drawing = (ui) => ui.output.slice(ui.output.indexOf('\x1b[2J'));

test.for([
  ['256 colours', { COLORTERM: undefined }, /38;5;208m/, /[34]8;2;/],
  ['16 colours', { COLORTERM: undefined, TERM: 'xterm' }, /\b3[13]m/, /[34]8;[25];/],
])('with %s, true colour is brought down', async ([, env, wanted, unwanted], { canopy }) => {
  await canopy.shell('pane', 'printf "\\033[38;2;255;135;0morange"; sleep 999');
  const ui = await canopy.open({ env });
  await ui.tileShows('pane', 'orange');
  expect(drawing(ui)).toMatch(wanted);
  expect(drawing(ui)).not.toMatch(unwanted);
});

test('a terminal that names itself gets true colour, though ssh dropped COLORTERM', async ({ canopy }) => {
  await canopy.shell('pane', 'printf "\\033[38;2;255;135;0morange"; sleep 999');
  const ui = await canopy.open({ env: { COLORTERM: undefined } });
  ui.type('\x1bP>|WezTerm 1\x1b\\');
  await ui.until(() => ui.output.includes('38;2;255;135;0'));
});

test('with NO_COLOR and no UTF-8, the states and the focus can still be told', async ({ canopy }) => {
  await canopy.agent('asker');
  await canopy.run(['type', 'asker', 'run ls', '--enter']);
  await canopy.shell('failed', 'exit 3');
  const ui = await canopy.open({ env: { NO_COLOR: '1', LANG: 'C' } });
  await ui.shows(/\+- asker .*! waiting -\+.*\+= failed .*x exited 3 =\+/s);
  expect(drawing(ui)).not.toMatch(/[^\0-\x7f]|\x1b\[(\d+;)*(3[0-8]|9[0-7])(;\d+)*m/);
});
