import { expect, test } from 'vitest';
import { Meter } from '../../src/host/core/panes/meter.ts';
import { tunnelCommand } from '../../src/text/reports.ts';
import { byteSize } from '../../src/text/words.ts';
import { sparkline } from '../../src/tui/features/processes/process-view.ts';

const MB = 2 ** 20;
const running = (pid, parent, cpuMs, more) => ({
  pid,
  parent,
  cpuMs,
  started: '1',
  link: 'tree',
  memory: 0,
  ports: [],
  ...more,
});

function cpuBetween(before, after) {
  const meter = new Meter();
  meter.record(before, 0);
  meter.record(after, 1000);
  return meter.processes.map(({ cpu }) => cpu);
}

test('the time of a child that ended is not counted again when its parent reaps it', () => {
  const before = [running(10, 1, 100), running(11, 10, 5000), running(12, 11, 3000)];
  expect(cpuBetween(before, [running(10, 1, 8400)])).toEqual([30]);
});

test('a daemon that ends takes nothing from the others, and a reused pid starts from nothing', () => {
  const before = [running(10, 1, 100), running(20, 1, 9000)];
  expect(cpuBetween(before, [running(10, 1, 600), running(20, 10, 200, { started: '2' })])).toEqual([50, 20]);
});

test('an old process that comes into the directory brings no past with it', () => {
  expect(cpuBetween([], [running(30, 1, 99_000, { link: 'directory' })])).toEqual([0]);
});

test('the history has a figure a second, however often it is read', () => {
  const meter = new Meter();
  for (const [at, cpuMs] of [
    [0, 0],
    [3000, 1500],
    [3010, 1510],
    [4000, 2500],
  ])
    meter.record([running(10, 1, cpuMs)], at);
  expect(meter.history).toEqual([50, 50, 50, 100]);
});

test('sizes stay short', () => {
  expect([3, 999, 1000, 10_000, 10_300].map((size) => byteSize(size * MB))).toEqual([
    '3M',
    '999M',
    '1.0G',
    '9.8G',
    '10G',
  ]);
});

test('a sparkline ends at the right, and is scaled to a core or to its peak', () => {
  expect(sparkline([0, 50, 100], 5, '01234567')).toBe('  047');
  expect(sparkline([900, 0, 100, 400], 3, '01234567')).toBe('027');
});

test('the ssh line goes the way that the client came', () => {
  const env = { SSH_CONNECTION: '192.0.2.1 50000 192.0.2.7 2222' };
  expect(tunnelCommand({ port: 3000, address: 'localhost' }, env)).toMatch(
    /^ssh -L 3000:localhost:3000 -p 2222 \S+@192\.0\.2\.7$/,
  );
  expect(tunnelCommand({ port: 80, address: 'fd00::1' }, {})).toMatch(/^ssh -L '8080:\[fd00::1\]:80' \S+@\S+$/);
});
