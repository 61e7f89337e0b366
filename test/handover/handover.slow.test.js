import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { readStored, saved, storedFiles } from '../restore/host.js';
import { isRunning, test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { countTo, installCopy, numbersIn, WAYS } from './support.js';

const SECRET = 'sk-live-0123456789abcdefghij';
const lasting = (panes) => panes.map(({ cpu, memory, ports, ...rest }) => rest);

test.for(Object.keys(WAYS))('panes, and a client, go on through %s as they were', async (way, { canopy }) => {
  const { sandbox } = canopy;
  await canopy.agent('cart', '--env', `SHOP_TOKEN=${SECRET}`);
  await canopy.run(['type', 'cart', 'run true', '--enter']);
  await canopy.reaches('cart', 'waiting');
  await canopy.run(['send', 'cart', 'afterwards']);
  const keys = await canopy.recorder('keys', '\x1b[?1049h\x1b[?1;2004h\x1b[>4;2m\x1b[3;3H');
  const print = await canopy.printer('printer');
  await print(
    `${countTo(300)
      .map((number) => `line ${number}\r\n`)
      .join('')}\x1b[3`,
  );
  await canopy.captured('printer', 'line 300');
  await canopy.shell('ending', `until [ -e ${sandbox}/end ]; do sleep 0.05; done; echo last words; exit 7`);
  await canopy.run(['focus', 'keys']);
  const ui = await canopy.open({ cols: 200, rows: 50 });
  await ui.tileShows('keys', 'ready');
  await canopy.run(['task', 'cart', 'the cart']);
  const before = lasting(await canopy.json(['ls']));
  const waiting = canopy.attempt(['wait', 'ending', '--state', 'exited', '--json']);

  // The notice can be gone by the time that `restart-host` has exited.
  await Promise.all([ui.shows('Reconnected to the host.'), WAYS[way](canopy)]);
  expect(lasting(await canopy.json(['ls']))).toEqual(before);
  ui.type('\x1b[A\x1b[200~pasted\x1b[201~');
  await keys.got('\x1bOA\x1b[200~pasted\x1b[201~');

  await print(`1m${SECRET}\r\nline 301\r\n`);
  expect(numbersIn(await canopy.captured('printer', 'line 301'))).toEqual(countTo(301));
  expect(await canopy.run(['capture', 'printer', '--ansi'])).toContain(`\x1b[31m${SECRET}`);
  await saved(canopy, 'history', 'line 301');
  expect(storedFiles(canopy).filter((path) => readStored(path).includes(SECRET))).toEqual([]);

  writeFileSync(join(sandbox, 'end'), '');
  expect(JSON.parse((await waiting).stdout)).toMatchObject({ exitCode: 7 });
  await canopy.captured('ending', 'last words');

  await canopy.run(['answer', 'cart', '1', '--id', before[0].dialog.id]);
  const screen = await canopy.captured('cart', 'Finished: afterwards');
  expect(screen.match(/Finished: afterwards/g)).toHaveLength(1);
  if (process.platform !== 'linux') return;
  const environment = (pid) => readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0');
  const token = environment(before[0].pid).find((entry) => entry.startsWith('CANOPY_TICKET='));
  const asAgent = { env: { CANOPY_TICKET: token.split('=')[1] } };
  expect((await canopy.json(['ls'], asAgent)).map(({ name }) => name)).toEqual(['cart']);
  const { pid } = await canopy.json(['restart', 'cart']);
  // A pid is known before its program runs, and its environment reads as empty during each exec on the way.
  await canopy.reaches('cart', 'idle');
  expect(environment(pid)).toContain(`SHOP_TOKEN=${SECRET}`);
});

test('with no host, a pane that ends keeps its code and output, and keys are dropped visibly', async ({ canopy }) => {
  const keys = await canopy.recorder('keys');
  const ending = await canopy.shell('ending', 'trap "echo last words; exit 9" USR1; echo ready; sleep 999 & wait');
  await canopy.captured('ending', 'ready');
  await canopy.run(['focus', 'keys']);
  const ui = await canopy.open({ cols: 120 });
  const keeper = await canopy.keeperPid();
  process.kill(keeper, 'SIGSTOP');
  process.kill(await canopy.hostPid(), 'SIGKILL');
  await ui.shows('RECONNECTING');
  ui.type('y\r');
  await ui.shows('What you type is dropped');
  process.kill(ending.pid, 'SIGUSR1');
  await eventually(() => !isRunning(ending.pid));
  process.kill(keeper, 'SIGCONT');
  await ui.shows('Dropped 2 keys');
  ui.type('after');
  await keys.got('after');
  expect(await canopy.reaches('ending', 'exited')).toMatchObject({ exitCode: 9 });
  await canopy.captured('ending', 'last words');
});

test('a popup, and what runs in it, outlive a crash and a restart', async ({ canopy }) => {
  const ui = await canopy.open({ shells: 1 });
  void canopy.attempt(['popup', '--', 'bash', '-c', 'echo "asks $$"; read a; echo "got $a in $$"; read']);
  await ui.shows('asks ');
  const [, pid] = /asks (\d+)/.exec(ui.text);
  for (const way of Object.values(WAYS)) await way(canopy);
  // Only the last host can tell the client this name, so a screen that has it is not from before the restart.
  await canopy.run(['rename', 'one', 'later']);
  await ui.shows('later');
  await ui.until(() => !ui.statusLine.includes('RECONNECTING') && ui.text.includes(`asks ${pid}`));
  ui.type('this\r');
  await ui.shows(`got this in ${pid}`);
});

test('a set-up runs once through a crash, its question stays, and then its agent starts', async ({ canopy }) => {
  const { sandbox } = canopy;
  const script = `echo run >> ${sandbox}/runs; until [ -e ${sandbox}/go ]; do sleep 0.05; done; exit 3`;
  writeFileSync(join(canopy.repo.root, '.canopy.toml'), `setup = ${JSON.stringify(script)}\n`);
  await canopy.run(['trust', '--yes']);
  const opening = canopy.attempt(['new', 'cart', '--agent', 'fake', '--prompt', 'first']);
  await eventually(() => existsSync(join(sandbox, 'runs')));
  await eventually(async () => (await canopy.json(['queue'])).length === 1);
  await canopy.crashHost();
  expect((await opening).stderr).toContain('may or may not have been done');
  writeFileSync(join(sandbox, 'go'), '');
  await canopy.captured('cart', 'failed with exit code 3');
  await canopy.run(['restart-host']);
  expect(await canopy.pane('cart')).toMatchObject({ state: 'waiting', question: 'Setup failed' });
  await canopy.run(['setup', 'cart', '--skip']);
  await canopy.captured('cart', 'Finished: first');
  expect(readFileSync(join(sandbox, 'runs'), 'utf8')).toBe('run\n');
});

test('a crash keeps the version whose package has gone, and a failed upgrade falls back to it', async ({ canopy }) => {
  const [old, broken, good] = ['0.0.1', '8.0.0', '9.0.0'].map((version) => installCopy(canopy, version));
  await old.run('ls');
  const { pid } = await canopy.shell('one');
  writeFileSync(old.host, 'process.exit(1)');
  rmSync(old.folder, { recursive: true });
  await canopy.crashHost();
  await canopy.agent('cart');
  expect(await canopy.json(['status'])).toMatchObject({ version: '0.0.1' });
  await (await canopy.open({ cols: 120 })).shows('The host is still canopy 0.0.1');

  writeFileSync(broken.host, 'throw new Error("broken build")');
  expect(await broken.run('restart-host')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/did not start.*0\.0\.1.*still running.*restart-host/),
  });
  expect(readFileSync(join(canopy.stateDir, 'host.log'), 'utf8')).toContain('broken build');
  expect(JSON.parse((await good.run('restart-host', '--json')).stdout)).toMatchObject({ version: '9.0.0' });
  expect(await canopy.pane('one')).toMatchObject({ pid, state: 'idle' });
});

test('a keeper that is killed is replaced, and stop leaves no process', async ({ canopy }) => {
  const { pid } = await canopy.shell('one');
  const keeper = await canopy.keeperPid();
  process.kill(keeper, 'SIGKILL');
  await eventually(async () => (await canopy.keeperPid()) !== keeper);
  await canopy.crashHost();
  expect(await canopy.pane('one')).toMatchObject({ pid });
  await canopy.run(['stop']);
  await eventually(() => canopy.processes().length === 0);
  expect(await canopy.json(['status'])).toMatchObject({ running: false });
});

test.runIf(process.platform === 'linux')(
  "a host's core dump would hold no memory, and a pane's is as usual",
  async ({ canopy }) => {
    const filterOf = (pid) => readFileSync(`/proc/${pid}/coredump_filter`, 'utf8');
    await canopy.shell('before');
    await canopy.crashHost();
    const { pid } = await canopy.shell('after', 'echo ready; read');
    await canopy.captured('after', 'ready');
    expect(Number(filterOf(await canopy.hostPid()))).toBe(0);
    expect(filterOf(pid)).toBe(filterOf(process.pid));
  },
);

test('a program gets its exact environment and a terminal of its own, and no other descriptor', async ({ canopy }) => {
  await canopy.shell('earlier');
  const odd = { 'a.b-c': 'one two', 'BASH_FUNC_f%%': '() { :; }', IFS: 'x', PS1: '>', OPTIND: 'none' };
  const { pid } = await canopy.json(['new', 'odd', '--no-worktree', '--', 'sleep', '999'], { env: odd });
  if (process.platform !== 'linux') return;
  await eventually(() => readFileSync(`/proc/${pid}/comm`, 'utf8') === 'sleep\n');
  // An exec sets the name before the environment.
  const entries = (await eventually(() => readFileSync(`/proc/${pid}/environ`, 'utf8'))).split('\0');
  expect(entries).toEqual(expect.arrayContaining(Object.entries(odd).map((entry) => entry.join('='))));
  expect(entries.filter((entry) => /^(CANOPY_(START|\d)|KEEPER_|SHLVL|OLDPWD)/.test(entry))).toEqual([]);
  await eventually(() => readdirSync(`/proc/${pid}/fd`).join() === '0,1,2');
  const [, , , , group, session, , foreground] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ').map(Number);
  expect([group, session, foreground]).toEqual([pid, pid, pid]);
  expect(readFileSync(`/proc/${pid}/status`, 'utf8')).toMatch(/^SigIgn:\s+0+$/m);
});

test('input that a program has not read arrives once after a restart', async ({ canopy }) => {
  const [go, got] = ['go', 'got'].map((name) => join(canopy.sandbox, name));
  const text = countTo(15_000).join(' ');
  const take = (bytes) => `dd bs=1 count=${bytes} status=none >>${got}`;
  const script = `stty raw -echo; echo ready; ${take(1000)}; until [ -e ${go} ]; do sleep 0.1; done; ${take(text.length - 1000)}`;
  await canopy.shell('slow', `${script}; echo "then [$(timeout --foreground 1 head -c 1)]"; sleep 600`);
  await canopy.captured('slow', 'ready');
  await canopy.run(['type', 'slow', text]);
  await canopy.run(['restart-host']);
  writeFileSync(go, '');
  await canopy.captured('slow', 'then []');
  expect(readFileSync(got, 'utf8')).toBe(text);
});
