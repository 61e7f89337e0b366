import { appendFileSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { encodeFrame, HEADER } from '../../src/host/features/history/format.ts';
import { HistoryFile } from '../../src/host/features/history/history-file.ts';
import { Emulator } from '../../src/panes/emulator/emulator.ts';
import { joinRows, rowText } from '../../src/terminal/packed-row.ts';
import { test } from '../support/canopy.js';
import { killHost, saved } from './host.js';

const numbers = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => `${from + index}`);

function newPath() {
  const folder = mkdtempSync(join(tmpdir(), 'canopy-history-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return join(folder, 'history');
}

async function open(path, historyLines = 1000) {
  const emulator = new Emulator({ cols: 40, rows: 10, historyLines });
  const file = new HistoryFile(path, emulator);
  const warnings = [];
  await file.load((text) => warnings.push(text));
  const print = (lines) => emulator.write(lines.map((line) => `${line}\r\n`).join(''));
  const lines = async () => [...(await file.rows()), ...emulator.screen().rows].map(rowText).filter(Boolean);
  return { emulator, file, warnings, print, lines };
}

test('scrollback and its colours come back after kill -9, and stay when the pane runs again', async ({ canopy }) => {
  await canopy.shell('job', 'seq 7000; printf "\\e[31mthe end\\e[0m\\n"; exec sleep 999');
  await saved(canopy, 'history', 'the end');
  await killHost(canopy);
  expect((await canopy.run(['capture', 'job', '--history'])).trim().split('\n')).toEqual([
    ...numbers(1, 7000),
    'the end',
  ]);
  expect(await canopy.run(['capture', 'job', '--ansi'])).toContain('\x1b[31mthe end');
  await canopy.run(['restart', 'job']);
  await canopy.captured('job', /^7000\nthe end\n1\n2\n/m);
});

test('a saved screen that nobody has looked at outlasts hand-overs and stops', async ({ canopy }) => {
  await canopy.shell('job', 'seq 300; echo the end; exec sleep 999');
  await saved(canopy, 'history', 'the end');
  await killHost(canopy);
  for (const command of ['ls', 'restart-host', 'stop', 'ls']) await canopy.run([command]);
  await canopy.crashHost();
  const whole = async () => (await canopy.run(['capture', 'job', '--history'])).trim().split('\n');
  expect(await whole()).toEqual([...numbers(1, 300), 'the end']);
  await canopy.crashHost();
  expect(await whole()).toEqual([...numbers(1, 300), 'the end']);
});

test('a file is read only when its screen is needed, and new output comes after what it holds', async () => {
  const path = newPath();
  const first = await open(path);
  first.print(numbers(1, 200));
  await first.file.save();
  const emulator = new Emulator({ cols: 40, rows: 10, historyLines: 1000 });
  const file = new HistoryFile(path, emulator);
  file.loadWhenNeeded(expect.unreachable);
  emulator.resize(50, 12);
  await file.save();
  expect([emulator.isMade, emulator.cols]).toEqual([false, 50]);
  emulator.write('\r\n201\r\n');
  await file.save();
  expect(await (await open(path)).lines()).toEqual(numbers(1, 201));
});

test('rows that memory has let go are read from the file', async () => {
  const { emulator, file, print, lines } = await open(newPath(), 20_000);
  print(numbers(1, 15_000));
  await file.save();
  print(numbers(15_001, 15_500));
  emulator.scrollback.history.release(file.savedEnd, { rows: 100, bytes: 1e6 });
  expect(emulator.history().length).toBeLessThan(5000);
  expect(await lines()).toEqual(numbers(1, 15_500));
});

test('a file cut at any byte gives an earlier moment, or is kept aside', async () => {
  const path = newPath();
  const { file, print } = await open(path);
  for (const from of [1, 81, 161]) {
    print(numbers(from, from + 79));
    await file.save();
  }
  const whole = readFileSync(path);
  const counts = new Set();
  for (
    let length = 0;
    length <= whole.length;
    length += length === whole.length ? 1 : Math.min(37, whole.length - length)
  ) {
    writeFileSync(path, whole.subarray(0, length));
    const { lines, warnings } = await open(path);
    const found = await lines();
    expect(found).toEqual(numbers(1, found.length));
    expect(warnings).toHaveLength(found.length === 0 ? 1 : 0);
    counts.add(found.length);
  }
  expect([...counts]).toEqual([0, 80, 160, 240]);
});

test('saving goes on after the zeros that a power cut leaves', async () => {
  const path = newPath();
  const first = await open(path);
  first.print(numbers(1, 200));
  await first.file.save();
  appendFileSync(path, Buffer.alloc(100));
  const second = await open(path);
  second.print(['', ...numbers(201, 400)]);
  await second.file.save();
  expect(await (await open(path)).lines()).toEqual(numbers(1, 400));
});

test('the file stays bounded, and an unchanged pane writes nothing', async () => {
  const path = newPath();
  const { emulator, file, print, lines } = await open(path);
  for (let round = 0; round < 300; round++) {
    print(numbers(round * 500 + 1, round * 500 + 500));
    await file.save();
    if (file.overgrown) await file.compact();
    expect(statSync(path).size).toBeLessThan(600_000);
  }
  expect((await (await open(path)).lines()).slice(-1000)).toEqual((await lines()).slice(-1000));
  const { size } = statSync(path);
  emulator.write('\x1b[?25l');
  await file.save();
  expect(statSync(path).size).toBe(size);
});

test('clearing the history takes it off the disk too', async () => {
  const path = newPath();
  const { emulator, file, print, lines } = await open(path);
  print(['secret', ...numbers(1, 200)]);
  await file.save();
  emulator.write('\x1b[H\x1b[2J\x1b[3J');
  expect(await lines()).toEqual([]);
  await file.save();
  expect(readFileSync(path, 'latin1')).not.toContain('secret');
});

test("a full-screen program's last screen comes back, over what was there before it", async () => {
  const path = newPath();
  const { emulator, file } = await open(path);
  emulator.write('before\r\n\x1b[?1049h\x1b[3Hinside');
  await file.save();
  const restored = await open(path);
  expect(await restored.lines()).toEqual(['inside']);
  restored.emulator.reset({ clear: false });
  expect(await restored.lines()).toEqual(['before']);
});

test('a row that holds a control character or is malformed is left out', async () => {
  const path = newPath();
  const rows = joinRows(['\0good', '\0\x04\x1b\0\0[2J', '\0\x01cut'].map((row) => Buffer.from(row, 'latin1')));
  writeFileSync(
    path,
    Buffer.concat([HEADER, encodeFrame({ history: rows, below: rows, fullScreen: Buffer.alloc(0) })]),
  );
  expect(await (await open(path)).lines()).toEqual(['good', 'good']);
});

test('a save with nothing new waits for the one under way, as a host that stops must', async () => {
  const path = newPath();
  const { file, print } = await open(path);
  print(['the last words']);
  const underWay = file.save();
  await new Promise(setImmediate);
  expect(file.unsaved).toBe(false);
  await file.save();
  expect(readFileSync(path, 'utf8')).toContain('the last words');
  await underWay;
});
