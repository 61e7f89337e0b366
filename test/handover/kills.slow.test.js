import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import fc from 'fast-check';
import { expect } from 'vitest';
import { identityOf } from '../../src/panes/processes/process-facts.ts';
import { isRunning, test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { reachHost } from '../support/host.js';
import { countTo, installCopy, numbersIn } from './support.js';

const LONG = { timeout: 1_800_000 };

const counter = (canopy) =>
  canopy.shell(
    'counter',
    `n=0; until [ -e ${canopy.sandbox}/enough ]; do echo "line $((++n))"; read -t 0.01; done; echo "end $n"; exit 5`,
  );

/** Opens and closes panes until it is stopped, whatever happens to the host. It keeps what the host has confirmed. */
function churn(canopy) {
  const [open, closed, uncertain] = [new Map(), new Map(), new Set()];
  let going = true;
  const round = async (host) => {
    const [{ id, pid }] = await host.request('pane.new', { worktree: false, command: ['cat'] });
    open.set(id, pid);
    if (open.size <= 4) return;
    const [[oldest, itsPid]] = open;
    open.delete(oldest);
    const { started } = await identityOf(itsPid);
    await host.request('pane.close', { pane: oldest });
    closed.set(oldest, { pid: itsPid, started });
  };
  const run = async () => {
    while (going) {
      const host = await reachHost(join(canopy.stateDir, 'host.sock'), { cwd: canopy.repo.root, env: canopy.env });
      try {
        // A request whose answer was lost may have left a pane behind.
        for (const { id, name } of await host.request('pane.list', {}))
          if (name.startsWith('cat') && !open.has(id)) await host.request('pane.close', { pane: id });
        while (going) await round(host).then(() => delay(60));
      } catch (error) {
        if (host?.isConnected) uncertain.add(error.message);
        await delay(20);
      }
      host?.close();
    }
  };
  const running = run();
  const stop = async () => {
    going = false;
    await running;
    return { open, closed, errors: [...uncertain].filter((message) => !/cancel/i.test(message)) };
  };
  /** On a slow machine, kills alone would leave it no time to close a pane. */
  const closesOneMore = (before = closed.size) => eventually(() => closed.size > before);
  return { stop, closesOneMore };
}

async function expectAllWell(canopy, lasting, churning) {
  const { open, closed, errors } = await churning.stop();
  const pids = new Map((await canopy.json(['ls'])).map(({ id, pid }) => [id, pid]));
  expect(errors).toEqual([]);
  expect(closed.size).toBeGreaterThanOrEqual(10);
  for (const [id, pid] of [...open, ...lasting.map(({ id, pid }) => [id, pid])])
    expect([id, pids.get(id), isRunning(pid)]).toEqual([id, pid, true]);
  for (const [id, { pid, started }] of closed) {
    // The test takes minutes, in which a busy machine gives a free pid to another process.
    const lives = isRunning(pid) && (await identityOf(pid)).started === started;
    expect({ id, listed: pids.has(id), lives }).toEqual({ id, listed: false, lives: false });
  }
  writeFileSync(join(canopy.sandbox, 'enough'), '');
  expect(await canopy.reaches('counter', 'exited')).toMatchObject({ exitCode: 5 });
  const text = await canopy.captured('counter', /^end \d+/m);
  await canopy.run(['stop']);
  await eventually(() => canopy.processes().length === 0);
  return { numbers: numbersIn(text), last: Number(/^end (\d+)/m.exec(text)[1]) };
}

test('200 kills at random moments, while panes open and close, change no pid', LONG, async ({ canopy }) => {
  canopy.configure('scrollback = 100000');
  const lasting = [await canopy.shell('shell'), await canopy.agent('cart'), await counter(canopy)];
  const churning = churn(canopy);
  const moments = fc.sample(fc.noBias(fc.record({ isUp: fc.nat(3), afterMs: fc.nat(400) })), {
    seed: 20,
    numRuns: 200,
  });
  for (const [kills, { isUp, afterMs }] of moments.entries()) {
    if (kills % 20 === 0) await churning.closesOneMore();
    // A quarter of the hosts are killed while they may still be starting.
    if (isUp) await canopy.pane('shell').catch(() => {});
    const pid = await canopy.hostPid();
    await delay(afterMs);
    process.kill(pid, 'SIGKILL');
    await eventually(() => !isRunning(pid));
  }
  expect(await canopy.reaches('cart', 'idle')).toMatchObject({ pid: lasting[1].pid });
  const { numbers, last } = await expectAllWell(canopy, lasting, churning);
  // A kill can fall between one read and its record, but nothing comes twice or out of order.
  expect(numbers.filter((number, index) => number <= numbers[index - 1])).toEqual([]);
  expect(numbers.length).toBeGreaterThan(0.99 * last);
});

test('50 restarts, while panes open and close, lose no line', LONG, async ({ canopy }) => {
  canopy.configure('scrollback = 100000');
  const lasting = [await canopy.shell('shell'), await counter(canopy)];
  const churning = churn(canopy);
  for (let restarts = 0; restarts < 50; restarts++) {
    if (restarts % 5 === 0) await churning.closesOneMore();
    await canopy.run(['restart-host']);
  }
  const { numbers, last } = await expectAllWell(canopy, lasting, churning);
  expect(numbers).toEqual(countTo(last));
});

test('a pane whose output crashes the host is paused, and the others go on', LONG, async ({ canopy }) => {
  // In this build a bell is fatal, as some sequence might be through a fault in the emulator.
  const faulty = installCopy(canopy, '0.0.1');
  const source = readFileSync(faulty.host, 'latin1');
  const fatal = source.replace(
    /onBell\(\(\)=>\s*this\.emit\(\s*"bell"\s*\)\)/,
    'onBell(()=>process.kill(process.pid,9))',
  );
  expect(fatal).not.toBe(source);
  writeFileSync(faulty.host, fatal, 'latin1');
  await faulty.run('ls');
  const good = await canopy.shell('good');
  const bad = await canopy.shell('bad', 'sleep 1; while :; do printf "\\a"; sleep 0.05; done');
  const log = () => readFileSync(join(canopy.stateDir, 'host.log'), 'utf8');
  await eventually(() => log().includes('The output of bad keeps crashing the host'), log, 120_000);
  expect(await canopy.pane('bad')).toMatchObject({ pid: bad.pid });
  await canopy.run(['close', 'bad']);
  await canopy.run(['type', 'good', 'echo still-$$', '--enter']);
  await canopy.captured('good', `still-${good.pid}`);
});

test('a full-screen program that was printing is made to redraw after a crash', async ({ canopy }) => {
  const script = `trap 'stty size' WINCH; printf '\\033[?1049h'; while :; do printf '\\rtick '; read -t 0.02; done`;
  await canopy.shell('full', script);
  await canopy.captured('full', 'tick');
  const { rows, cols } = await canopy.pane('full');
  await canopy.crashHost();
  await canopy.captured('full', `${rows} ${cols}`);
});

test('an editor whose client went with the host comes back with the next client', LONG, async ({ canopy }) => {
  canopy.install('edit', 'echo editing; read -r line; echo " $line" >>"$1"');
  const ui = await canopy.open({ shells: 1, env: { EDITOR: 'edit' } });
  ui.prefix('e');
  await ui.shows('Prompt for');
  ui.type('typed\x18');
  await ui.shows('editing');
  process.kill(await canopy.hostPid(), 'SIGSTOP');
  await ui.kill();
  await canopy.crashHost();
  const next = await canopy.open();
  await next.shows('editing');
  next.type('more\r');
  await next.shows('The text that you were editing is kept in');
  const drafts = join(canopy.stateDir, 'drafts');
  expect(readFileSync(join(drafts, readdirSync(drafts)[0], 'prompt.md'), 'utf8')).toBe('typed more\n');
});

test('while no host can start, a client says how to go on, and restart-host does it', LONG, async ({ canopy }) => {
  const faulty = installCopy(canopy, '0.0.1');
  const fault = join(canopy.sandbox, 'fault');
  const source = readFileSync(faulty.host, 'latin1');
  writeFileSync(faulty.host, `if (require("fs").existsSync("${fault}")) process.exit(1);${source}`, 'latin1');
  await faulty.run('ls');
  const { pid } = await canopy.shell('one');
  const ui = await canopy.open({ cols: 120 });
  writeFileSync(fault, '');
  process.kill(await canopy.hostPid(), 'SIGKILL');
  await ui.shows('No host has started yet');
  await canopy.run(['restart-host']);
  await ui.until(() => !/RECONNECTING|No host has started/.test(ui.text), 'the client to reconnect');
  expect(await canopy.pane('one')).toMatchObject({ pid });
});

test('a host that hangs is replaced by restart-host, and ended for good by stop --force', LONG, async ({ canopy }) => {
  const { pid } = await canopy.shell('one');
  process.kill(await canopy.hostPid(), 'SIGSTOP');
  await canopy.run(['restart-host']);
  expect(await canopy.pane('one')).toMatchObject({ pid });
  process.kill(await canopy.hostPid(), 'SIGSTOP');
  await canopy.run(['stop', '--force']);
  await eventually(() => canopy.processes().length === 0);
});
