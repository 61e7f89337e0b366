import { randomUUID } from 'node:crypto';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import pty from 'node-pty';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ProcTable } from '../../src/panes/processes/proc-table.ts';
import { PsTable, parseCpuTime } from '../../src/panes/processes/ps-table.ts';
import { ProcessScanner } from '../../src/panes/processes/scanner.ts';
import { endAll, signalProcesses } from '../../src/panes/processes/signals.ts';
import { isRunning } from '../support/canopy.js';
import { needsProgram } from '../support/needs.js';
import { daemon, portIn, server } from './support.js';

const tables = [['ps and lsof', PsTable], ...(process.platform === 'linux' ? [['/proc', ProcTable]] : [])];
const eventually = (read) => expect.poll(read, { timeout: 30_000 });
const SHELL = 'bash --norc --noprofile';

/** This process stands in for the host. */
function startShell(table) {
  const scanner = new ProcessScanner(table, process.pid);
  const mark = randomUUID();
  const directory = realpathSync(mkdtempSync(join(tmpdir(), 'canopy-scanner é ')));
  const shell = pty.spawn('bash', ['--norc', '--noprofile'], {
    cwd: directory,
    env: { PATH: `${dirname(process.execPath)}:${process.env.PATH}`, HOME: directory, HISTFILE: '', CANOPY_MARK: mark },
  });
  const claim = { root: shell.pid, marker: `CANOPY_MARK=${mark}`, directory };
  const read = async (depth) => (await scanner.read([claim], depth))[0];
  const processes = async () => (await read('commands')).processes;
  let output = '';
  shell.onData((data) => {
    output += data;
  });
  onTestFinished(async () => {
    await signalProcesses(table, await processes(), 'SIGKILL');
    rmSync(directory, { recursive: true });
  });
  return {
    scanner,
    claim,
    processes,
    output: () => output.replaceAll('\r', '\n'),
    type: (text) => shell.write(text),
    sample: async () => (await read('samples')).sample,
    links: async () => Object.fromEntries((await processes()).map(({ argv, link }) => [argv.join(' '), link])),
  };
}

describe.for(tables)('through %s', ([, Table]) => {
  const needsTools = (context) => Table === PsTable && needsProgram(context, 'ps') && needsProgram(context, 'lsof');

  test('the foreground job is followed, and a background one is not', async (context) => {
    needsTools(context);
    const shell = startShell(new Table());
    const other = startShell(new Table());
    await eventually(shell.sample).toMatchObject({ foreground: null, commands: [SHELL.split(' ')] });
    shell.type('sleep 901 &\rsleep 902\r');
    await eventually(shell.sample).toMatchObject({ foreground: { argv: ['sleep', '902'] } });
    const readings = await shell.scanner.read([shell.claim, other.claim, { root: 2 ** 30 }], 'samples');
    expect(readings.map(({ sample }) => sample?.foreground?.argv ?? sample?.foreground)).toEqual([
      ['sleep', '902'],
      null,
      undefined,
    ]);
    shell.type('\x03');
    await eventually(shell.sample).toMatchObject({ foreground: null });
  });

  test("a grandchild's CPU time and memory count", async (context) => {
    needsTools(context);
    const shell = startShell(new Table());
    shell.type(`sh -c 'node -e "kept = Buffer.alloc(2 ** 27, 1); for (;;);"; :'\r`);
    await eventually(async () => (await shell.sample()).cpuMs).toBeGreaterThan(300);
    const largest = async () => Math.max(...(await shell.processes()).map(({ memory }) => memory));
    await eventually(largest).toBeGreaterThan(2 ** 27);
    expect(await largest()).toBeLessThan(2 ** 28);
  });

  test('strays are found by session, marker and directory, and all but the guess are ended', async (context) => {
    needsTools(context);
    const shell = startShell(new Table());
    shell.type(`(env -i nohup sleep 903 >/dev/null 2>&1 &); ${daemon(904)}; ${daemon(905, '{}')}\r`);
    const guess = { '/bin/sleep 905': 'directory' };
    await eventually(shell.links).toEqual({
      [SHELL]: 'tree',
      'sleep 903': 'session',
      '/bin/sleep 904': 'marker',
      ...guess,
    });
    await endAll(shell.scanner, { found: await shell.scanner.members(shell.claim), marker: shell.claim.marker });
    expect(await shell.links()).toEqual(guess);
  });

  test("a process that only names a pane's mark is not that pane's", async (context) => {
    needsTools(context);
    const [shell, other] = [startShell(new Table()), startShell(new Table())];
    other.type(
      `node -e "child_process.spawn('node', ['-e', 'setInterval(Date, 1e5)', '${shell.claim.marker}'], { detached: true, stdio: 'ignore', env: { PATH: process.env.PATH } }).unref()"\r`,
    );
    await eventually(async () => Object.values(await other.links())).toContain('directory');
    expect(await shell.links()).toEqual({ [SHELL]: 'tree' });
  });

  test('listening ports come and go, with the address to reach them at', async (context) => {
    needsTools(context);
    const shell = startShell(new Table());
    const ports = async () => (await shell.processes()).flatMap((each) => each.ports);
    for (const [bound, address] of [
      ['127.0.0.1', 'localhost'],
      ...(process.platform === 'linux' ? [['127.0.0.2', '127.0.0.2']] : []),
    ]) {
      const from = shell.output().length;
      shell.type(`${server(bound)}\r`);
      const port = () => portIn(shell.output().slice(from));
      await eventually(port).toBeGreaterThan(0);
      await eventually(ports).toEqual([{ port: port(), address }]);
      shell.type('\x03');
      await eventually(ports).toEqual([]);
    }
  });

  test('a pid that has come to mean another process is not signalled', async (context) => {
    needsTools(context);
    const shell = startShell(new Table());
    shell.type('sleep 906 &\r');
    await eventually(shell.links).toHaveProperty(['sleep 906']);
    const sleeper = (await shell.processes()).find(({ argv }) => argv[0] === 'sleep');
    expect(await signalProcesses(shell.scanner.table, [{ ...sleeper, started: '1' }], 'SIGKILL')).toEqual([]);
    // Nor is a root that is not the host's child.
    expect(await shell.scanner.members({ root: sleeper.pid })).toEqual([]);
    expect(isRunning(sleeper.pid)).toBe(true);
    expect(await signalProcesses(shell.scanner.table, [sleeper], 'SIGKILL')).toEqual([sleeper]);
    await eventually(() => isRunning(sleeper.pid)).toBe(false);
  });
});

test.runIf(process.platform === 'linux')('the CPU time of a reaped child stays in the total', async () => {
  const shell = startShell(new ProcTable());
  shell.type(`sh -c 'while :; do :; done'\r`);
  await eventually(async () => (await shell.sample()).cpuMs).toBeGreaterThan(300);
  shell.type('\x03');
  await eventually(shell.processes).toHaveLength(1);
  expect((await shell.sample()).cpuMs).toBeGreaterThan(280);
});

test("each of ps's time formats is read", () => {
  expect(['0:01.25', '61:00.00', '01:02:03', '1-00:00:01'].map(parseCpuTime)).toEqual([
    1250, 3_660_000, 3_723_000, 86_401_000,
  ]);
});
