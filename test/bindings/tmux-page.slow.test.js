// Runs the examples of docs/tmux.md, as they are written there. Each row of its tables must have a check here.
import { execFile } from 'node:child_process';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { needsProgram } from '../support/needs.js';

const PAGE = readFileSync(new URL('../../docs/tmux.md', import.meta.url), 'utf8');
const PATIENCE_MS = 300_000;

const section = (title) => PAGE.split(/^## /m).find((text) => text.startsWith(title));
const rowsOf = (title) =>
  [...section(title).matchAll(/^\| `(.*)` \| `(.*)` \|$/gm)].map(([, ...cells]) =>
    cells.map((cell) => cell.replaceAll('\\|', '|')),
  );
const blockOf = (language) => new RegExp(`\`\`\`${language}\\n([^\`]*)`).exec(PAGE)[1];

/** Runs each row's check, which is found by how its tmux side begins. */
async function checkRows(rows, checks, before = () => {}) {
  expect(rows).toHaveLength(20);
  expect(rows.map(([tmux], index) => tmux.slice(0, checks[index]?.[0].length))).toEqual(checks.map(([start]) => start));
  for (const [index, [, check]] of checks.entries()) await check(await before(rows[index][1]));
}

test('each line of a config does what its tmux.conf line does', { timeout: PATIENCE_MS }, async ({ canopy, skip }) => {
  const rows = rowsOf('Your tmux.conf');
  const config = rows.map(([, line]) => line).join('\n');
  symlinkSync(needsProgram({ skip }, 'lazygit'), join(canopy.bin, 'lazygit'));
  canopy.repo.write({ 'for-lazygit.txt': 'new' });
  canopy.configure(config);
  canopy.env.SHELL = '/bin/sh';
  const ui = await canopy.open({ shells: 2, cols: 200, rows: 50 });
  const press = (keys) => ui.type(`\x01${keys}`);
  const cellAt = ({ x, y }) => ui.terminal.buffer.active.getLine(y).getCell(x);
  const cornerOf = ({ inside }) => cellAt({ x: inside.x - 1, y: inside.y - 1 });
  const shownAfter = (keys, wanted) => () => {
    press(keys);
    return ui.shows(wanted);
  };
  await checkRows(rows, [
    ['set -g prefix', () => ui.shows('C-a ? help')],
    [
      'set -g mouse',
      async () => {
        ui.click(ui.tile('two').inside);
        await ui.hasFocusOn('two');
      },
    ],
    [
      'set -g history-limit',
      async () => {
        ui.type('seq 20000\r');
        expect(await canopy.captured('two', /^20000$/m)).toMatch(/^1\n2\n/m);
      },
    ],
    ['set -g base-index', () => ui.until(() => ui.statusLine.includes('1:two'))],
    [
      'set -g default-shell',
      async () => {
        ui.type('clear; echo "runs $BASH"\r');
        await ui.tileShows('two', 'runs /bin/bash');
      },
    ],
    ['set -g pane-active-border-style', () => expect(cornerOf(ui.focused).getFgColor()).toBe(5)],
    ['set -g status-style', () => expect(cellAt({ x: 100, y: 49 }).getBgColor()).toBe(4)],
    ['set -g @plugin', () => expect(cornerOf(ui.tile('one')).isFgRGB()).toBe(true)],
    [
      'bind |',
      async () => {
        ui.type('mkdir sub && cd sub && echo "in $((6 * 7))"\r');
        await ui.tileShows('two', 'in 42');
        press('|');
        await ui.hasFocusOn('shell');
        expect(ui.focused.inside.x).toBeGreaterThan(ui.tile('two').inside.x);
        expect((await canopy.pane('shell')).cwd).toBe(join(canopy.repo.root, 'sub'));
      },
    ],
    [
      'bind -',
      async () => {
        const { rows: whole } = await canopy.pane('shell');
        press('-');
        await ui.hasFocusOn('shell-2');
        expect((await canopy.pane('shell-2')).rows / whole).toBeCloseTo(0.3, 1);
      },
    ],
    ['unbind %', shownAfter('%', 'C-a % does nothing')],
    [
      'bind h',
      async () => {
        press('h');
        await ui.hasFocusOn('two');
      },
    ],
    [
      'bind -r L',
      async () => {
        const { cols } = ui.tile('two').inside;
        press('LL');
        await ui.until(() => ui.tile('two').inside.cols === cols + 10);
      },
    ],
    [
      'bind -n M-Right',
      async () => {
        ui.type('\x1b[1;3C');
        await ui.hasFocusOn('shell-2');
      },
    ],
    [
      'bind S',
      async () => {
        press('Secho "all $((6 * 7))"\r');
        for (const name of ['one', 'two', 'shell', 'shell-2']) await canopy.captured(name, 'all 42');
        press('S');
      },
    ],
    [
      'bind x',
      async () => {
        press('x');
        await ui.shows('Closed shell-2');
        expect(await canopy.pane('shell-2')).toBeUndefined();
      },
    ],
    [
      'bind g',
      async () => {
        await shownAfter('g', /lazygit · two.*for-lazygit\.txt/s)();
        // The first key dismisses lazygit's welcome.
        ui.type('\r');
        await ui.hides('Thanks for using');
        ui.type('q');
        await ui.hides('lazygit · two');
      },
    ],
    [
      'bind -n M-1',
      async () => {
        press('c');
        await ui.until(() => ui.tiles.length === 1);
        ui.type('\x1b1');
        await ui.until(() => ui.tiles.length === 3);
      },
    ],
    [
      'bind C-a',
      async () => {
        press('\x01');
        await ui.until(() => ui.tiles.length === 1);
      },
    ],
    [
      'bind r',
      async () => {
        canopy.configure(config.replace('prefix = "C-a"', 'prefix = "C-s"'));
        await shownAfter('r', 'C-s ? help')();
      },
    ],
  ]);
});

test('each command of a script does what its tmux command does', { timeout: PATIENCE_MS }, async ({ canopy }) => {
  canopy.repo.write({ 'app.log': 'a line of the log\n' });
  canopy.install('npm', 'trap "echo interrupted; exit" INT; echo "npm $1 runs"; sleep 600');
  const run = async (line) =>
    (await promisify(execFile)('bash', ['-c', line], { cwd: canopy.repo.root, env: canopy.env })).stdout;
  const tabs = () => canopy.json(['tabs']);
  const tabsAre = (wanted) => async () => expect(await tabs()).toMatchObject(wanted);
  const [editor, server, logs, git] = ['%1', '%2', '%3', '%4'];
  await checkRows(
    rowsOf('Your scripts'),
    [
      ['tmux new-session', () => canopy.captured('editor', /^\$$/m)],
      [
        'tmux split-window -h',
        async () => {
          await canopy.captured('server', /^\$$/m);
          expect((await canopy.pane('server')).rows).toBe((await canopy.pane('editor')).rows);
        },
      ],
      [
        'tmux split-window -v',
        async () => {
          await canopy.captured('logs', 'a line of the log');
          expect((await canopy.pane('logs')).rows / (await canopy.pane('editor')).rows).toBeCloseTo(0.3, 1);
        },
      ],
      ['tmux send-keys', () => canopy.captured('server', 'npm start runs')],
      ['tmux send-keys', () => canopy.captured('server', 'interrupted')],
      ['tmux capture-pane', (output) => expect(output).toMatch(/npm start runs.*interrupted/s)],
      ['tmux select-pane -t', tabsAre([{ focused: server }])],
      ['tmux select-pane -L', tabsAre([{ focused: editor }])],
      ['tmux resize-pane', async () => expect(await canopy.pane('editor')).toMatchObject({ cols: 100 })],
      ['tmux resize-pane', tabsAre([{ zoomed: true, focused: editor }])],
      ['tmux swap-pane', tabsAre([{ panes: [editor, logs, server] }])],
      ['tmux select-layout', tabsAre([{ layout: 'main-vertical' }])],
      ['tmux new-window', tabsAre([{}, { name: 'git', panes: [git], active: true }])],
      ['tmux rename-window', tabsAre([{ name: 'code' }, { name: 'git' }])],
      ['tmux select-window', tabsAre([{ active: true }, { active: false }])],
      ['tmux break-pane', tabsAre([{}, {}, { panes: [logs] }])],
      ['tmux join-pane', tabsAre([{ panes: [editor] }, { panes: [git, server] }, {}])],
      ['tmux list-windows', (output) => expect(output).toMatch(/^0 +code .*\n1 +git +tiled +git,server/m)],
      ['tmux kill-pane', tabsAre([{ name: 'code' }, { name: 'git' }])],
      ['tmux kill-server', async () => expect(await canopy.json(['status'])).toMatchObject({ running: false })],
    ],
    run,
  );
});

test("the vim recipe moves through vim's windows and on into panes", { timeout: PATIENCE_MS }, async ({
  canopy,
  skip,
}) => {
  needsProgram({ skip }, 'vim');
  canopy.configure(blockOf('toml'));
  const showsWindow = 'set laststatus=2 statusline=%f:%{g:actual_curwin==win_getid()?"HERE":""}'.replaceAll('"', "'");
  writeFileSync(join(canopy.home, '.vimrc'), `${blockOf('vim')}\n${showsWindow}\n`);
  const ui = await canopy.open({ shells: 2, cols: 200, rows: 50 });
  ui.type('vim -O a b\r');
  await ui.tileShows('one', 'a:HERE');
  ui.type('\x0c');
  await ui.tileShows('one', 'b:HERE');
  expect(ui.focused.name).toBe('one');
  ui.type('\x0c');
  await ui.hasFocusOn('two');
  // Until its call to canopy has returned, vim is not reading keys.
  await eventually(async () => (await canopy.json(['ps', 'one']))[0].processes.length === 2);
  ui.type('\x08\x08');
  await ui.tileShows('one', 'a:HERE');
  expect(ui.focused.name).toBe('one');

  // An editor that git has started is not the leader of its job.
  ui.type(':qa\r');
  await ui.tileShows('one', /^\$ *$/m);
  ui.type('GIT_EDITOR="vim -o c" git commit --allow-empty\r');
  await ui.tileShows('one', 'c:HERE');
  ui.type('\n');
  await ui.tileShows('one', 'COMMIT_EDITMSG:HERE');
  ui.type('\x0b');
  await ui.tileShows('one', 'c:HERE');

  // Suspended, vim is no longer in the foreground.
  ui.type('\x1a');
  await ui.tileShows('one', 'Stopped');
  ui.type('\x0c');
  await ui.hasFocusOn('two');
});
