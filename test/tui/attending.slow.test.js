import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { makeRepo } from '../support/repo.js';
import { KEYS } from '../support/ui.js';

const names = (ui) => ui.tiles.map(({ name }) => name).join(' ');

async function asks(canopy, name, command, options) {
  await canopy.run(['new', name, '--agent', 'fake', '--prompt', `run ${command}`], options);
  return canopy.json(['wait', name, '--state', 'waiting'], options);
}

test('Tab gives each question the grid, keeps a zoom, and puts the layout back', async ({ canopy }) => {
  await canopy.shell('home');
  await asks(canopy, 'first', 'true');
  await asks(canopy, 'second', 'true');
  await canopy.run(['focus', 'home']);
  const ui = await canopy.open();
  ui.prefix(KEYS.tab);
  await ui.until(() => names(ui) === 'first');
  expect(await canopy.pane('first')).toMatchObject({ cols: 90, rows: 33 });
  ui.type('1');
  await ui.until(() => names(ui) === 'home first second');
  await canopy.reaches('first', 'idle');
  await ui.hasFocusOn('first');

  ui.prefix('z');
  ui.prefix(KEYS.tab);
  await ui.until(() => names(ui) === 'second');
  ui.type('2');
  await canopy.reaches('second', 'idle');
  await ui.until(() => ui.tile('second').title.includes('idle') && names(ui) === 'second');
  ui.prefix(KEYS.tab);
  await ui.until(() => names(ui) === 'home first second');
  await ui.hasFocusOn('home');
});

test('the inbox answers and replies across projects, and a key pressed twice answers once', async ({ canopy }) => {
  const cwd = makeRepo().root;
  const log = join(canopy.sandbox, 'agents.log');
  canopy.env.FAKE_LOG = log;
  await canopy.shell('home');
  const far = await asks(canopy, 'far', 'mkdir approved', { cwd });
  await asks(canopy, 'near', 'mkdir refused');
  await canopy.run(['focus', 'home']);
  const ui = await canopy.open({ cols: 80, rows: 24 });
  await ui.until(() => /◆ near +waiting.*\n +mkdir refused *\n +run mkdir refused/.test(ui.sidebar));
  ui.prefix('I');
  await ui.shows(/Run this command\?.*mkdir approved.*1\. Yes.*2\. No.*y yes, once/s);
  ui.type('yy');
  await ui.shows('Answered far: Yes');
  await ui.shows('Ran it');
  expect(existsSync(join(far.cwd, 'approved'))).toBe(true);
  expect((await canopy.pane('near')).state).toBe('waiting');
  ui.type('rthank you\r');
  await ui.shows('Delivered to far');
  ui.type('g');
  await ui.shows(/mkdir refused.*1\. Yes/s);
  ui.type('n');
  await ui.shows('Answered near: No');
  const entries = readFileSync(log, 'utf8').trim().split('\n').map(JSON.parse);
  expect(entries.slice(2)).toEqual([
    { approved: 'mkdir approved' },
    { prompt: 'thank you' },
    { denied: 'mkdir refused' },
  ]);

  ui.type('q');
  ui.prefix(':approved\r');
  await ui.hasFocusOn('far');
  ui.prefix('w/refused\r\r');
  await ui.hasFocusOn('near');
});

test('a frame says that its dialog is cut off, and the inbox offers Yes only once all of it has been read', async ({
  canopy,
}) => {
  const ui = await canopy.open({ cols: 80, rows: 24 });
  await canopy.agent('long');
  await canopy.run(['send', 'long', `run ${Array.from({ length: 24 }, (_, step) => `echo step-${step}`).join('\n')}`]);
  await ui.until(() => ui.tile('long').footer.includes('dialog cut off: C-b Tab enlarges'));
  ui.prefix(KEYS.tab);
  await ui.until(() => ui.tile('long').inside.cols === 78 && ui.tile('long').footer.includes('C-b I shows all'));
  ui.prefix('I');
  await ui.shows(/echo step-0\b.*read on, to answer/s);
  // This returns once the pane has its own size again. Until then, a redraw may take the text back to its top.
  await canopy.run(['answer', 'long']);
  await ui.shows(/echo step-0\b.*read on, to answer/s);
  expect(ui.text).not.toContain('yes, once');
  ui.type('y1  ');
  await ui.shows(/echo step-23.*yes, once/s);
  expect((await canopy.pane('long')).state).toBe('waiting');
  ui.type('\r2');
  await ui.until(() => ui.tile('long').inside.cols === 53);
});

test('the inbox shows a command that its pane has wrapped as the one line that it is', async ({ canopy }) => {
  const ui = await canopy.open({ cols: 80, rows: 24 });
  canopy.install(
    'wrapper',
    `draw() { printf '\\033[H\\033[J\\033[?25l──────────\\nRun this command?\\n'
       echo 'echo this is one command and not two whatever its pane rm -r x' |
         fold -s -w $(($(stty size </dev/tty | cut -d' ' -f2) - 20)) | sed 's/^/  /'
       printf '❯ 1. Yes\\n  2. No\\n'; }
     trap draw WINCH; draw; while :; do sleep 60 & wait; done`,
  );
  await canopy.run(['new', 'wraps', '--', 'wrapper']);
  await canopy.reaches('wraps', 'waiting');
  expect((await canopy.pane('wraps')).dialog.subject).toContain('\n');
  ui.prefix('I');
  await ui.shows(/echo this is one command and not two whatever its pane rm -r x.*yes, once/s);
});

test('the first agent replaces an untouched shell, and a small window shows one worktree at a time', async ({
  canopy,
}) => {
  const ui = await canopy.open({ cols: 80, rows: 24 });
  await ui.hasFocusOn('shell');
  await canopy.agent('cart');
  await canopy.agent('tax');
  await canopy.run(['new', 'web', '--in', 'cart']);
  await ui.until(() => /canopy\/cart.*cart.*web.*canopy\/tax/s.test(ui.sidebar) && names(ui) === 'cart');
  expect(await canopy.pane('shell')).toBeUndefined();
  ui.prefix('o');
  await ui.until(() => names(ui) === 'web');
  ui.prefix('"');
  await ui.until(() => names(ui) === 'web shell');
  ui.type('exit\r');
  await ui.until(() => names(ui) === 'web');
  ui.resize(200, 50);
  await ui.until(() => names(ui) === 'cart web tax');
  ui.prefix('\x1b6');
  await ui.until(() => names(ui) === 'cart web');
  expect(ui.tile('cart').inside.rows).toBe(47);
});

test('a first shell that has been typed into stays', async ({ canopy }) => {
  const ui = await canopy.open();
  ui.type('ls');
  await ui.tileShows('shell', '$ ls');
  await canopy.agent('cart');
  await ui.until(() => names(ui) === 'shell cart');
});

test('the inbox replies to an agent that was started as a plain command', async ({ canopy }) => {
  const stranger = fileURLToPath(new URL('../answer/stranger.js', import.meta.url));
  const log = join(canopy.sandbox, 'stranger.log');
  await canopy.run(['new', 'odd', '--no-worktree', '--prompt', 'run ls', '--', process.execPath, stranger, log]);
  await canopy.reaches('odd', 'waiting');
  const ui = await canopy.open({ cols: 80, rows: 24 });
  ui.prefix('I');
  await ui.shows(/y yes, once.*r reply/s);
  ui.type('y');
  await ui.shows('Answered odd: Allow');
  ui.type('rthank you\r');
  await ui.shows('Delivered to odd');
  expect(readFileSync(log, 'utf8').trim().split('\n').map(JSON.parse)).toEqual(['run ls', 'Allow: ls', 'thank you']);
});
