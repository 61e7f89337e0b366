import { expect } from 'vitest';
import { Emulator } from '../../src/panes/emulator/emulator.ts';
import { rowText, startsPrompt } from '../../src/terminal/packed-row.ts';
import { test } from '../support/canopy.js';

test('copy mode rewraps as the pane narrows and widens, and a selection keeps its text', async ({ canopy }) => {
  const long = `${'alpha 中文 '.repeat(14)}omega`;
  await canopy.shell('log', `echo "${long}"; seq 200; sleep 999`);
  const ui = await canopy.open();
  await ui.tileShows('log', '200');
  ui.prefix('[?omega\rve');
  await ui.shows('other end');
  for (const cols of [50, 200, 61]) {
    ui.resize(cols, 36);
    const rows = Math.ceil(159 / (cols > 72 ? cols - 36 : cols - 2));
    await ui.until(() => ui.tile('log').lines.indexOf('1') === rows && ui.tile('log').text.includes('omega'));
  }
  ui.type('y');
  await ui.until(() => ui.clipboard === 'omega');
});

test("[ and ] jump between a shell's prompts, also in the history of an earlier host", async ({ canopy }) => {
  await canopy.shell('sh');
  await canopy.run(['type', 'sh', String.raw`PS1='\[\e]133;A\a\]'$PS1`, '--enter']);
  for (const last of [300, 301]) {
    await canopy.run(['type', 'sh', `seq ${last}`, '--enter']);
    await canopy.captured('sh', new RegExp(`${last}\\n\\$\\n$`));
  }
  await canopy.run(['type', 'sh', 'echo on the screen', '--enter']);
  await canopy.captured('sh', /^on the screen/m);
  await canopy.run(['stop']);
  const ui = await canopy.open();
  await canopy.reaches('sh', 'idle');
  ui.prefix('[');
  for (const [keys, top] of [
    ['g2]', '$ seq 301'],
    ['[', '$ seq 300'],
    [']', '$ seq 301'],
  ]) {
    ui.type(keys);
    await ui.until(() => ui.tile('sh').lines[0] === top);
  }
  ui.type(']Vy');
  await ui.until(() => ui.clipboard === '$ echo on the screen\n');
});

test('prompt marks keep to their lines through resizing, scrolling and clearing', () => {
  const emulator = new Emulator({ cols: 40, rows: 8, historyLines: 1000 });
  const marked = () => [...emulator.history(), ...emulator.screen().rows].filter(startsPrompt).map(rowText);
  const prompts = Array.from({ length: 40 }, (_, number) => `$ run ${number}`);
  for (const prompt of prompts)
    emulator.write(`\x1b]133;A\x07\x1b[J${prompt}\r\n\x1b]133;A;k=s\x07> more\r\n${'x'.repeat(70)}\r\n`);
  for (const cols of [40, 15, 90, 23]) {
    emulator.resize(cols, 8);
    expect(marked()).toEqual(prompts);
  }
  emulator.write(`\x1b[H\x1b[2J${'later\r\n'.repeat(200)}`);
  expect(marked()).toEqual(prompts);
  emulator.dispose();
});

test('one search finds lines in every pane, and goes to one in copy mode', async ({ canopy }) => {
  await canopy.shell('build', 'echo "Needle one"; seq 3000; echo "needle two"; sleep 999');
  await canopy.shell('editor', `printf '%0197d%s\\n' 0 'needle wrapped'; printf '\\033[?1049hfull screen'; sleep 999`);
  await canopy.shell('quiet');
  await canopy.captured('build', 'needle two');
  await canopy.captured('editor', 'full screen');
  const found = async (...args) => (await canopy.json(['search', ...args])).map(({ pane, line }) => `${pane}:${line}`);
  expect(await found('needle')).toEqual(['build:1', 'build:3002', 'editor:1']);
  expect(await found('needle', '--limit', '1')).toEqual(['build:3002', 'editor:1']);
  expect(await canopy.run(['search', 'Needle'])).toBe('build:1:Needle one\n');
  expect((await canopy.attempt(['search', '.*'])).code).toBe(1);

  const ui = await canopy.open({ cols: 80, rows: 24 });
  ui.prefix('Fneedle\r');
  await ui.shows(/3 lines in 2 panes.*build +needle two.*build +Needle one.*editor +…0+needle wrapped/s);
  ui.type('j\r');
  await ui.tileShows('build', 'Needle one');
  ui.type('vey');
  await ui.until(() => ui.clipboard === 'Needle');
  ui.prefix('F\r');
  await ui.shows('3 lines');
  ui.type('G\rvEy');
  await ui.until(() => ui.clipboard === 'needle');
});
