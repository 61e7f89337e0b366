// A day's work on a remote project, from the interface, with and without a link.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { BIN, test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { startForge } from '../support/forge/index.js';
import { needsGh, needsProgram } from '../support/needs.js';
import { numberedLines } from '../support/repo.js';
import { startMachine } from '../support/sshd.js';
import { KEYS } from '../support/ui.js';

async function openOn(canopy, words) {
  const ui = canopy.terminal(process.execPath, [BIN, ...words]);
  await ui.until(() => ui.statusLine.includes('@box'));
  return ui;
}

test('--on with no directory goes to the work there, where broadcast, a pull request and a merge work', async ({
  canopy,
  skip,
}) => {
  const box = await startMachine(canopy, { skip }, 'box');
  const forge = await startForge(box, needsGh({ skip }));
  const [one, two] = [await box.agent('one'), await box.agent('two')];
  await box.run(['focus', 'one']);
  const ui = await openOn(canopy, ['--on', 'box']);
  await ui.hasFocusOn('one');
  expect(await box.json(['ls', '--all'])).toHaveLength(2);

  ui.prefix('b');
  await ui.shows('BROADCAST');
  ui.type('write cart.js total\r');
  ui.prefix('b');
  for (const { files } of [one, two]) await eventually(() => files.read('cart.js').includes('total'));
  await box.reaches('one', 'idle');

  ui.prefix('G');
  await ui.shows(/Open a pull request.*Commits 1 file/s);
  ui.type(KEYS.enter);
  await ui.shows('Opened #1');
  forge.addThread(forge.pulls[0], { path: 'cart.js', line: 1, body: 'Round it.' });
  await canopy.run([...box.on, 'pr', 'status']);
  ui.prefix('r');
  await ui.shows(/total *\n.*reviewer.*\n.*Round it\./);
  ui.type('L');
  await ui.shows('Merge #1 into main');
  ui.type(KEYS.enter);
  await ui.shows('No changes against main');
  ui.type('q');

  two.files.write({ 'tax.js': 'tax\n' });
  ui.prefix('o');
  await ui.hasFocusOn('two');
  ui.prefix('M');
  await ui.shows(/Merge two into main.*tax\.js/s);
  ui.type(KEYS.enter);
  await eventually(() => box.repo.read('tax.js') === 'tax\n');
}, 240_000);

test('review, the sidebar and dialogs need no link, and an agent can be started elsewhere', async ({
  canopy,
  skip,
}) => {
  const box = await startMachine(canopy, { skip }, 'box');
  const [{ files }] = await Promise.all([box.agent('fix'), canopy.shell('home')]);
  files.write({ 'a.txt': numberedLines(100) });
  const ui = await openOn(canopy, box.on);
  ui.prefix('r');
  await ui.shows('line 5');

  box.network.cut();
  await ui.until(() => ui.statusLine.includes('UNREACHABLE'));
  ui.type('RG');
  await ui.shows('line 100');
  const { x, y } = ui.locate('line 100');
  expect(ui.terminal.buffer.active.getLine(y).getCell(x).isDim()).toBeTruthy();
  files.write({ 'a.txt': numberedLines(101) });
  box.network.restore();
  await ui.shows('+101');
  expect(ui.text).not.toContain('was lost');
  ui.type('q');
  await ui.hasFocusOn('fix');

  ui.prefix('i');
  await ui.shows('Processes ·');
  box.network.cut();
  await ui.until(() => ui.statusLine.includes('UNREACHABLE'));
  await box.shell('meanwhile', 'exec sleep 987');
  box.network.restore();
  await ui.shows(/│.*\d+.*sleep 987/);
  ui.type('q');

  box.network.cut();
  await ui.until(() => ui.statusLine.includes('UNREACHABLE'));
  ui.prefix('w/home');
  await ui.until(() => /home local:/.test(ui.sidebar));
  ui.type('\rqq');
  ui.prefix('a');
  await ui.shows('box is unreachable. Choose another machine');
  ui.type(`write near.txt near${KEYS.up}${KEYS.up}${KEYS.left}\r`);
  await ui.hasFocusOn('write-near-txt');
  const { cwd } = await canopy.pane('write-near-txt');
  await eventually(() => readFileSync(join(cwd, 'near.txt'), 'utf8').includes('near'));
}, 120_000);

test('an editor keeps its unsaved text through lost links, a visit elsewhere and a new client', async ({
  canopy,
  skip,
}) => {
  const env = { EDITOR: `${needsProgram({ skip }, 'vim')} --clean` };
  const box = await startMachine(canopy, { skip }, 'box', { env });
  const [{ files }] = await Promise.all([box.agent('fix'), canopy.shell('home')]);
  files.write({ 'a.txt': 'first\n' });
  writeFileSync(join(box.repo.root, '.git/info/exclude'), '*.swp\n');
  const edit = async (ui) => {
    ui.prefix('r');
    await ui.shows('+ first');
    ui.type('e');
  };
  const ui = await openOn(canopy, box.on);
  await edit(ui);
  ui.type('A second');
  await ui.until(() => ui.lines[0] === 'first second');

  const isBack = () => ui.text.includes('Reconnected to box') && !ui.statusLine.includes('UNREACHABLE');
  box.network.cut();
  await ui.until(() => ui.statusLine.includes('UNREACHABLE'));
  expect(ui.lines[0]).toBe('first second');
  box.network.restore();
  await ui.until(isBack);
  ui.type(' third');
  await ui.until(() => ui.lines[0] === 'first second third');

  box.network.cut();
  await ui.until(() => ui.statusLine.includes('UNREACHABLE'));
  ui.prefix('slocal:\r');
  await ui.hasFocusOn('home');
  await box.run(['restart-host']);
  box.network.restore();
  await ui.until(() => /box:\S+ *$/m.test(ui.sidebar));
  ui.prefix('sbox:\r');
  await ui.until(() => ui.lines[0] === 'first second third');

  await ui.kill();
  const next = await openOn(canopy, box.on);
  await next.until(() => next.lines[0] === 'first second third');
  next.type('\x0f:wq\r');
  await next.until(() => !next.statusLine.includes('EDITOR'));
  expect(files.read('a.txt')).toBe('first second third\n');
}, 240_000);
