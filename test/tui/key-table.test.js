import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { ACTIONS } from '../../src/commands/index.ts';
import { test } from '../support/canopy.js';
import { needsProgram } from '../support/needs.js';
import { KEYS } from '../support/ui.js';

test('no two actions share a name or a key', () => {
  const repeated = (items) => items.filter((item, index) => items.indexOf(item) !== index);
  expect(repeated(ACTIONS.map(({ name }) => name))).toEqual([]);
  expect(repeated(ACTIONS.flatMap(({ keys }) => keys))).toEqual([]);
});

test("the palette finds an action by tmux's name for it", async ({ canopy }) => {
  const ui = await canopy.open({ shells: 1 });
  ui.prefix(':new-win\r');
  await ui.until(() => ui.statusLine.includes('1:shell'));
});

test('pausing after the prefix shows what can follow, and help lists it all', async ({ canopy }) => {
  const ui = await canopy.open({ cols: 80, rows: 24 });
  ui.type(KEYS.prefix);
  await ui.shows(/% " split/);
  ui.type('?');
  await ui.shows('Start an agent in a new worktree');
  ui.type('G');
  await ui.shows('Copy to your clipboard');
  ui.type('/zzz');
  await ui.shows('Nothing matches');
  ui.type('\x15split below\r');
  await ui.shows(/Panes\W+" +Split: a shell below/);
  ui.type('q');
  await ui.hasFocusOn('shell');
});

test('the prefix and the keys can be changed, and a mistake is named', async ({ canopy }) => {
  canopy.configure('prefix = "ctrl+a"\n[keys]\nsplit-right = "|"\nzom = "Z"\ndetach = "hyper+d"');
  const pane = await canopy.recorder('pane');
  const ui = await canopy.open();
  await ui.shows(/Did you\W+mean "zoom"/);
  ui.type('\x02\x01\x01\x01|');
  await pane.got('\x02\x01');
  await ui.hasFocusOn('shell');
  await ui.until(() => ui.statusLine.includes('C-a ? help'));
  ui.type('\x01d');
  expect(await ui.exited).toMatchObject({ exitCode: 0 });
});

test('inside tmux it works and gives a hint', async ({ canopy, skip }) => {
  const tmux = needsProgram({ skip }, 'tmux');
  const server = ['-S', join(canopy.sandbox, 'tmux'), '-f', '/dev/null'];
  const ui = canopy.terminal(tmux, [...server, 'new', 'canopy']);
  await ui.shows('Inside tmux');
  onTestFinished(() => execFileSync(tmux, [...server, 'kill-server']));
  ui.type(`${KEYS.prefix}${KEYS.prefix}%echo "[$TMUX]$((6 * 7))"\r`);
  await ui.tileShows('shell-2', '[]42');
});

test('canopy inside its own pane does not recurse, but its commands work there', async ({ canopy }) => {
  const ui = await canopy.open({ shells: 1 });
  ui.type('canopy; echo "status $?"; canopy ls\r');
  await ui.tileShows('one', /canopy pane already.*status 1.*%1 +one/s);
});
