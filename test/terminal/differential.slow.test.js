// Whatever a program draws must look the same through canopy as directly in an emulator.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect } from 'vitest';
import { RECORDINGS } from '../detect/score.js';
import { test } from '../support/canopy.js';
import { cellsOf } from '../support/cells.js';
import { eventually } from '../support/eventually.js';
import { needsProgram } from '../support/needs.js';
import { newTerminal } from '../support/screen.js';

/** A window whose only pane is exactly this size, once the sidebar is hidden. */
async function windowAround(canopy, { cols, rows }) {
  const ui = await canopy.open({ cols: cols + 2, rows: rows + 3 });
  ui.prefix('W');
  await ui.until(() => ui.tiles[0].inside.x === 1);
  return ui;
}

async function expectSame(ui, direct) {
  const inside = { x: 1, y: 1, cols: direct.cols, rows: direct.rows };
  const cursor = ({ buffer: { active } }, offset) =>
    `${Math.min(active.cursorX - offset, direct.cols - 1)},${active.cursorY - offset}`;
  const compare = () => {
    expect(cellsOf(ui.terminal, inside)).toEqual(cellsOf(direct));
    expect(cursor(ui.terminal, 1)).toBe(cursor(direct, 0));
    return true;
  };
  await eventually(compare).catch(compare);
}

/** Runs a program directly and through canopy. Returns a function that types into both, waits for the direct one, and compares. */
async function runTwice(canopy, command) {
  const size = { cols: 80, rows: 24 };
  const gated = [
    'bash',
    '-c',
    'until [ "$(stty size)" = "24 80" ]; do sleep 0.05; done; exec "$@"',
    'gate',
    ...command,
  ];
  await canopy.run(['new', 'program', '--no-worktree', '--', ...gated]);
  const ui = await windowAround(canopy, size);
  const direct = canopy.terminal(command[0], command.slice(1), size);
  return async (keys, wanted) => {
    for (const each of [ui, direct]) each.type(keys);
    await (typeof wanted === 'string' ? direct.shows(wanted) : direct.until(wanted));
    await expectSame(ui, direct.terminal);
  };
}

async function compareRuns(canopy, command, steps) {
  const step = await runTwice(canopy, command);
  for (const [keys, text] of steps) await step(keys, text);
}

const SOURCE = Array.from({ length: 200 }, (_, line) => `int value${line} = ${line}; /* 中文 café */`).join('\n');

test('vim', async ({ canopy, skip }) => {
  const vim = needsProgram({ skip }, 'vim');
  canopy.repo.write({ 'a.c': SOURCE });
  await compareRuns(
    canopy,
    [vim, '-n', '-i', 'NONE', '-u', 'DEFAULTS', '--cmd', 'set background=dark t_RV= t_u7=', 'a.c'],
    [
      ['', 'value22'],
      [':set number cursorline\r\x06\x05\x05', 'value45'],
      [':vsplit\r/value15\r', 'value150'],
      ['Vjj', 'VISUAL LINE'],
      ['dOtyped ✅ text', 'typed'],
    ],
  );
});

test('less', async ({ canopy, skip }) => {
  const less = needsProgram({ skip }, 'less');
  const line = (_, index) => `\x1b[${31 + (index % 7)};${index % 5}mline ${index}\x1b[0m ${'long '.repeat(index % 30)}`;
  canopy.repo.write({ log: Array.from({ length: 300 }, line).join('\n') });
  await compareRuns(
    canopy,
    [less, '-R', 'log'],
    [
      ['', 'line 16'],
      [' ', 'line 30'],
      ['/line 20[0-9]\r', 'line 209'],
      ['kkk', 'line 199'],
      ['G', '(END)'],
    ],
  );
});

test.for([
  ['cursor', '1', 6],
  ['screen', '2', 15],
])("vttest's %s pages", async ([, choice, pages], { canopy, skip }) => {
  const log = join(canopy.sandbox, 'vttest');
  const script = 'stdbuf -o0 "$0" 24x80.80 | tee "$1.$TERM_PROGRAM"';
  const step = await runTwice(canopy, ['bash', '-c', script, needsProgram({ skip }, 'vttest'), log]);
  // Some pages look alike, and vttest discards keys that come early, so its own output says which page it is on.
  const pageOf = (run) => readFileSync(`${log}.${run}`, 'latin1').split('Push <RETURN>').length - 1;
  await step('', 'Enter choice number');
  for (let page = 1; page <= pages; page++) {
    await step(page === 1 ? `${choice}\r` : '\r', () => pageOf('') === page && pageOf('canopy') === page);
  }
  await step('\r', 'Enter choice number');
});

async function compareStreams(canopy, streams) {
  const print = await canopy.printer('program');
  const ui = await windowAround(canopy, { cols: 80, rows: 24 });
  for (const { cols, rows, steps } of streams) {
    const direct = newTerminal(cols, rows);
    const resize = async (size) => {
      direct.resize(size.cols, size.rows);
      ui.resize(size.cols + 2, size.rows + 3);
      await ui.until(
        () => ui.tiles[0].inside.cols === size.cols && ui.tiles[0].inside.rows === size.rows && ui.statusLine,
      );
    };
    await resize({ cols, rows });
    await print('\x1bc\x1b[?25h');
    for (const step of steps) {
      if (typeof step !== 'string') await resize(step);
      else await Promise.all([print(step), new Promise((done) => direct.write(step, done))]);
      if (typeof step === 'string') await expectSame(ui, direct);
    }
  }
}

test('byte streams: attributes, colours, regions, tabs, wide characters and the alternate screen', async ({
  canopy,
}) => {
  const attributes = [1, 2, 3, 4, 5, 7, 8, 9, 53, 31, 92, 44, 105, '38;5;99', '48;2;1;2;3']
    .map((code) => `\x1b[${code}m${code}\x1b[0m`)
    .join(' ');
  const steps = [
    `${attributes}\r\n`,
    '\x1b[41m\x1b[K\x1b[0m\r\na\tb\x1b[3g\tc\r\n\x1b(0lqqk\x1b(B\r\n',
    `${'中'.repeat(45)}\r\n中文\x1b[2Gx e\u0301\r\n`,
    '\x1b[3;8r\x1b[8;1H\n\n\x1b[3;1H\x1bM\x1b[2L\x1b[M\x1b[r\x1b[1;3H\x1b[4@\x1b[2P\x1b[3X',
    '\x1b[?1049h\x1b[44m\x1b[2J\x1b[24;80HZ',
    '\x1b[?1049l\x1b[0mback',
  ];
  await compareStreams(canopy, [{ cols: 80, rows: 24, steps }]);
});

/** A recording's output, cut at each of its labels and resizes. */
function streamOf(path) {
  const [header, ...events] = gunzipSync(readFileSync(path))
    .toString()
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const steps = [''];
  for (const [, code, data] of events) {
    const [cols, rows] = data.split('x').map(Number);
    // The stock emulator has no way to show default colours that a program has set.
    if (code === 'o') steps[steps.length - 1] += data.replace(/\x1b\]1[01];#\w+(\x07|\x1b\\)/g, '');
    else if (code === 'r') steps.push({ cols, rows }, '');
    else if (code === 'm') steps.push('');
  }
  return { cols: header.width, rows: header.height, steps: steps.filter(Boolean) };
}

test.for(['claude', 'codex', 'gemini', 'copilot', 'opencode'])('every recording of %s', async (agent, { canopy }) => {
  const names = readdirSync(RECORDINGS).filter((name) => name.startsWith(agent));
  expect(names).not.toEqual([]);
  await compareStreams(
    canopy,
    names.map((name) => streamOf(join(RECORDINGS, name))),
  );
});
