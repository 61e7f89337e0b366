import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { Pane } from '../../src/host/core/panes/pane.ts';
import { Pty } from '../../src/panes/pty.ts';
import { isRunning, test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { needs } from '../support/needs.js';

/** canopy under a shell that outlives it, and that then prints the terminal's line settings and the exit status. */
async function openUnderShell(canopy) {
  await canopy.recorder('pane', '\x1b[?1003h\x1b[5 q');
  const script =
    'before=$(stty -g); bash -c \'echo "client $$"; exec canopy\'; echo "status $?"; [ "$before" = "$(stty -g)" ] && echo restored; read';
  const ui = canopy.terminal('bash', ['-c', script]);
  await ui.tileShows('pane', 'ready');
  return { ui, client: Number(/client (\d+)/.exec(ui.output)[1]) };
}

const WAYS_OUT = {
  detaching: [({ ui }) => ui.prefix('d'), 0],
  SIGTERM: [({ client }) => process.kill(client, 'SIGTERM'), 143],
  SIGHUP: [({ client }) => process.kill(client, 'SIGHUP'), 129],
  'stopping the host': [(_, canopy) => canopy.run(['stop']), 0],
  'killing the host and its keeper': [(_, canopy) => canopy.killHostAndKeeper(), 1],
};

test.for(Object.keys(WAYS_OUT))('every terminal mode is restored after %s', async (way, { canopy }) => {
  const [leave, status] = WAYS_OUT[way];
  const opened = await openUnderShell(canopy);
  const { ui } = opened;
  await ui.until(() => ui.terminal.modes.mouseTrackingMode === 'any');
  await leave(opened, canopy);
  await ui.shows(`status ${status}\nrestored`);
  expect(ui.terminal.buffer.active.type).toBe('normal');
  expect(ui.terminal.modes).toMatchObject({
    mouseTrackingMode: 'none',
    bracketedPasteMode: false,
    sendFocusMode: false,
    wraparoundMode: true,
    synchronizedOutputMode: false,
  });
  const last = (pattern) => ui.output.match(pattern).at(-1);
  expect([/\x1b\[[<>]\d*u/g, /\x1b\[>4;\dm/g, /\x1b\[\?25[hl]/g, /\x1b\[\d q/g].map(last)).toEqual([
    '\x1b[<u',
    '\x1b[>4;0m',
    '\x1b[?25h',
    '\x1b[0 q',
  ]);
});

test('a line typed before canopy has started reaches the focused pane', async ({ canopy }) => {
  await canopy.shell('one');
  const ui = canopy.terminal('bash', ['-c', 'read; exec canopy']);
  ui.type('\recho $((6 * 7))\r');
  await ui.tileShows('one', '42');
});

test('a first start shows its shell from the first frame, and never the empty project', async ({ canopy }) => {
  const ui = canopy.terminal('bash', ['-c', 'exec canopy']);
  await ui.shows('? help');
  const [, firstFrame] = ui.output.split('\x1b[?2026h');
  expect(firstFrame).toContain('┏');
  expect(ui.output).not.toContain('No pane');
});

test('a stopped client holds nobody up, and is sent no backlog', async ({ canopy }) => {
  await canopy.shell('flood', 'for ((line = 0; ; line++)); do echo "line $line $RANDOM $RANDOM"; done');
  await canopy.shell('typing');
  const [stopped, live] = [await canopy.open(), await canopy.open()];
  const newest = (ui) => Number(/line (\d+)/.exec(ui.tile('flood').text)[1]);
  await stopped.until(() => newest(stopped) > 0);
  process.kill(stopped.process.pid, 'SIGSTOP');
  const frames = (ui) => ui.output.split('\x1b[?2026h').length;
  const liveBefore = frames(live);
  await live.until(() => frames(live) > liveBefore + 100, 'a hundred more frames');
  live.type('echo $((6 * 7))\r');
  await live.tileShows('typing', '42');

  const [missed, seen] = [newest(live), stopped.output.length];
  process.kill(stopped.process.pid, 'SIGCONT');
  await stopped.until(() => newest(stopped) >= missed);
  const since = stopped.output.slice(seen);
  expect(since.slice(0, since.indexOf('echo')).split('\x1b[?2026h').length).toBeLessThan(10);
});

test('a paste into a program that does not read holds nothing up', async ({ canopy }) => {
  await canopy.shell('typing');
  await canopy.shell('deaf', 'stty raw -echo; echo ready; sleep 999');
  const ui = await canopy.open();
  await ui.tileShows('deaf', 'ready');
  ui.paste('x'.repeat(2 ** 20));
  ui.prefix('oecho $((6 * 7))\r');
  await ui.tileShows('typing', '42');
  await canopy.run(['close', 'deaf']);
  await ui.until(() => ui.tiles.length === 1);
});

test('the last line of a command that exits at once is there, 100 times', async () => {
  const lastLine = () =>
    new Promise((resolve) => {
      let output = '';
      const onOutput = (data) => {
        output += data;
      };
      const onExit = () => resolve(output.trimEnd().split('\r\n').at(-1));
      Pty.start({
        file: 'seq',
        args: ['6000'],
        cwd: '/',
        env: { PATH: '/usr/bin:/bin' },
        cols: 80,
        rows: 24,
        onOutput,
        onExit,
      });
    });
  for (let round = 0; round < 10; round++)
    expect(await Promise.all(Array.from({ length: 10 }, lastLine))).toEqual(Array(10).fill('6000'));
});

test('an exited pane keeps all of its output, and its exit code', async ({ canopy }) => {
  await canopy.shell('counter', 'seq 6000; exit 7');
  expect(await canopy.reaches('counter', 'exited')).toMatchObject({ exitCode: 7, pid: null });
  expect(await canopy.run(['capture', 'counter', '--history'])).toBe(
    Array.from({ length: 6000 }, (_, index) => `${index + 1}\n`).join(''),
  );
});

/** A process may end, or close a descriptor, after /proc has listed it. */
function readUnlessGone(path) {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    if (error.code === 'ENOENT' || error.code === 'ESRCH') return '';
    throw error;
  }
}

test('panes carry on when the worker dies, and the next one holds none of their terminals', async ({
  canopy,
  skip,
}) => {
  needs({ skip }, process.platform === 'linux', '/proc');
  const pane = await canopy.shell('one');
  const { pid: host } = await canopy.json(['status']);
  const children = () =>
    readFileSync(`/proc/${host}/task/${host}/children`, 'utf8').split(' ').filter(Boolean).map(Number);
  const worker = () => children().find((pid) => readUnlessGone(`/proc/${pid}/cmdline`).startsWith('canopy worker'));
  // A client that shows a worktree keeps the worker from leaving.
  await canopy.run(['new', 'watched']);
  await canopy.open();
  const first = await eventually(worker);
  process.kill(first, 'SIGKILL');
  await eventually(() => !children().includes(first));
  await canopy.run(['new', 'two']);
  const folder = `/proc/${worker()}/fdinfo`;
  const indexes = readdirSync(folder).filter((fd) => readUnlessGone(`${folder}/${fd}`).includes('tty-index'));
  expect(indexes).toEqual([]);
  expect(isRunning(pane.pid)).toBe(true);
});

test("a restarted pane does not take its last process's late exit for its own", async ({ canopy }) => {
  const carrier = { received: { values: new Map() }, follow() {} };
  const host = { carrier, config: { scrollback: 10 }, agents: new Map(), emit() {}, changed() {} };
  const spec = { id: '%1', name: 'one', program: { agent: null, command: ['sh'] }, cwd: canopy.repo.root };
  const pane = new Pane({ host, changed() {} }, spec, { cols: 80, rows: 24 });
  const start = (script) => pane.start({ file: '/bin/sh', args: ['-c', script], env: canopy.env }, []);
  start('exit 3');
  const first = pane.lastPid;
  pane.detachProcess();
  start('read line; exit 7');
  await eventually(() => !isRunning(first));
  pane.input.send(Buffer.from('\r'));
  await eventually(() => pane.state === 'exited');
  expect(pane.exitCode).toBe(7);
});

test('a worker whose host has gone before the answer ends quietly', ({ canopy }) => {
  const worker = fileURLToPath(new URL('../../dist/worker.cjs', import.meta.url));
  const host = `child_process.fork(process.argv[1], { execArgv: [] }).send({ id: 0, ping: true }, () => process.exit())`;
  const ended = spawnSync(process.execPath, ['-e', host, worker], { env: canopy.env, encoding: 'utf8' });
  expect(ended).toMatchObject({ status: 0, stderr: '' });
});
