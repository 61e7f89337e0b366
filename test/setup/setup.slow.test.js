import { once } from 'node:events';
import { existsSync, readlinkSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished } from 'vitest';
import { isRunning, test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { configure, configureAndTrust, newAgent, worktreeOf } from './project.js';

const waitFor = (path) => `until [ -e ${path} ]; do sleep 0.05; done`;

describe('.worktreeinclude', () => {
  test('copies the ignored files that it lists, and nothing else', async ({ canopy }) => {
    const { repo } = canopy;
    repo.commit({ '.gitignore': '.env*\nlocal/\n*.log\n:odd\n' });
    repo.write({
      '.worktreeinclude': '\ufeff# Secrets\r\n.env*\r\n!.env.production\r\nlocal/ \r\nnotes.txt\r\n:odd\r\n',
      '.env.production': 'no',
      'local/deep/é b.db': 'data',
      'debug.log': 'no',
      'notes.txt': 'not ignored',
      ':odd': 'colon',
    });
    writeFileSync(join(repo.root, '.env'), 'A=1', { mode: 0o600 });
    symlinkSync('.env', join(repo.root, '.env.link'));
    await canopy.run(['new', 'fix', '--', 'cat', '.env']);
    await canopy.captured('fix', 'A=1');
    const files = worktreeOf(canopy, 'fix');
    expect([files.read('local/deep/é b.db'), files.read(':odd')]).toEqual(['data', 'colon']);
    expect(statSync(join(files.path, '.env')).mode & 0o777).toBe(0o600);
    expect(readlinkSync(join(files.path, '.env.link'))).toBe('.env');
    expect(['.env.production', 'debug.log', 'notes.txt'].filter(files.has)).toEqual([]);
  });

  test('leaves out what the branch would commit, and never writes through a link', async ({ canopy }) => {
    const { repo } = canopy;
    repo.git('switch', '-qc', 'old');
    symlinkSync(canopy.home, join(repo.root, 'local'));
    repo.commit();
    repo.git('switch', '-q', 'main');
    repo.commit({ '.gitignore': '.env\nlocal/\n', '.worktreeinclude': '.env\nlocal/\n' });
    repo.write({ '.env': 'A=1', 'local/db': 'data' });
    await canopy.run(['new', 'fix', '--base', 'old']);
    await canopy.captured('fix', /Not copied.*\.env/);
    expect(worktreeOf(canopy, 'fix').has('.env')).toBe(false);
    expect(existsSync(join(canopy.home, 'db'))).toBe(false);
  });
});

test('each worktree gets its own CANOPY_PORT, on which nothing listens', async ({ canopy }) => {
  const portOf = async (name) => {
    await canopy.run(['new', name, '--', 'sh', '-c', 'echo port=$CANOPY_PORT']);
    return Number(/port=(\d+)/.exec(await canopy.captured(name, /port=\d+/))[1]);
  };
  const first = await portOf('a');
  const server = createServer();
  onTestFinished(() => server.close());
  const takes = (port) => once(server.listen(port, '127.0.0.1'), 'listening').then(Boolean, () => false);
  // Other tests' hosts listen on the same ports for a moment, so only one that this test holds is sure to stay busy.
  let busy = first + 10;
  while (!(await takes(busy))) busy += 10;
  const second = await portOf('b');
  for (const taken of [first, busy]) expect(Math.abs(second - taken)).toBeGreaterThanOrEqual(10);
});

test("a worktree starts from .canopy.toml's base, unless another is asked for", async ({ canopy }) => {
  canopy.repo.git('branch', 'develop');
  configure(canopy, { base: 'develop' });
  expect((await canopy.json(['new', 'a'])).base).toBe('develop');
  expect((await canopy.json(['new', 'b', '--base', 'main'])).base).toBe('main');
  configure(canopy, { base: 'gone' });
  expect((await canopy.attempt(['new', 'c'])).stderr).toMatch(/"gone" is not a branch.*\.canopy\.toml/);
});

describe('the setup command', () => {
  test('runs in the pane with the credentials, and new returns once the program runs', async ({ canopy }) => {
    const setup = `echo installing; printf '#!/bin/sh\\necho "tool $NPM_TOKEN."; cat' > tool; chmod +x tool; echo $NPM_TOKEN $CANOPY_PORT > seen`;
    await configureAndTrust(canopy, { setup });
    const pane = await canopy.json(['new', 'fix', '--', './tool'], { env: { NPM_TOKEN: 'private' } });
    expect(worktreeOf(canopy, 'fix').read('seen')).toMatch(/^private \d+\n$/);
    expect(isRunning(pane.pid)).toBe(true);
    expect(await canopy.captured('fix', 'tool .')).toMatch(/▸ Setup: [\s\S]*\ninstalling\n✓ Setup finished/);
  });

  test('holds the first prompt back until the agent is up', async ({ canopy }) => {
    await configureAndTrust(canopy, { setup: 'printf "> "; sleep 1' });
    await canopy.run(['new', 'fix', '--agent', 'fake', '--prompt', 'hello']);
    await canopy.captured('fix', 'Finished: hello');
  });

  test('that fails makes new exit 1, and can be retried', async ({ canopy }) => {
    await configureAndTrust(canopy, { setup: 'test -e mended || { echo no network; exit 7; }' });
    const { code, stderr } = await canopy.attempt(['new', 'fix', '--agent', 'fake', '--prompt', 'hello']);
    expect(code).toBe(1);
    expect(stderr).toMatch(/exit code 7\.\n {2}no network\n.*canopy setup fix --skip/);
    expect(await canopy.pane('fix')).toMatchObject({ state: 'waiting', question: 'Setup failed', pid: null });
    expect((await canopy.attempt(['setup', 'fix'])).code).toBe(1);
    worktreeOf(canopy, 'fix').write({ mended: '' });
    await canopy.run(['setup', 'fix']);
    await canopy.captured('fix', 'Finished: hello');
    expect((await canopy.attempt(['setup', 'fix'])).stderr).toContain('not waiting for its setup');
  });

  test('that stays silent is reported, and ended by a skip', async ({ canopy }) => {
    await configureAndTrust(canopy, { setup: 'echo $$ > pid; exec sleep 999', stall_seconds: 1 });
    const { code, stderr } = await canopy.attempt(['new', 'fix', '--agent', 'fake']);
    expect([code, stderr]).toEqual([1, expect.stringContaining('printed nothing for 1 s')]);
    const pid = await eventually(() => Number(worktreeOf(canopy, 'fix').read('pid')));
    expect(isRunning(pid)).toBe(true);
    await canopy.run(['setup', 'fix', '--skip']);
    await canopy.reaches('fix', 'idle');
    expect(isRunning(pid)).toBe(false);
  });

  test('that was only slow goes on by itself', async ({ canopy }) => {
    await configureAndTrust(canopy, { setup: waitFor('go'), stall_seconds: 0.2 });
    expect((await canopy.attempt(['new', 'fix', '--agent', 'fake'])).code).toBe(1);
    worktreeOf(canopy, 'fix').write({ go: '' });
    await canopy.reaches('fix', 'idle');
  });

  test('ends with its pane, and runs again for the next one there', async ({ canopy }) => {
    await configureAndTrust(canopy, { setup: `echo $$ >> pids; echo begun; ${waitFor('go')}` });
    const starting = canopy.attempt(['new', 'fix', '--agent', 'fake']);
    await canopy.captured('fix', /^begun/m);
    await canopy.run(['close', 'fix']);
    expect(await starting).toMatchObject({ code: 1, stderr: expect.stringContaining('closed before it started') });
    const files = worktreeOf(canopy, 'fix');
    expect(isRunning(Number(files.read('pids')))).toBe(false);
    files.write({ go: '' });
    await canopy.run(['new', 'again', '--in', 'fix', '--agent', 'fake']);
    await canopy.run(['new', 'third', '--in', 'fix', '--agent', 'fake']);
    expect(files.read('pids').trim().split('\n')).toHaveLength(2);
  });

  test('that a restart of the host cut short runs again', async ({ canopy }) => {
    await configureAndTrust(canopy, { setup: `echo begun; ${waitFor('go')}; touch installed` });
    const starting = canopy.attempt(['new', 'fix', '--agent', 'fake']);
    await canopy.captured('fix', /^begun/m);
    await canopy.run(['stop']);
    await starting;
    const files = worktreeOf(canopy, 'fix');
    files.write({ go: '' });
    await canopy.run(['restart', 'fix']);
    await canopy.reaches('fix', 'idle');
    expect(files.has('installed')).toBe(true);
  });

  test('loses the credentials once an agent has been in the worktree', async ({ canopy }) => {
    await configureAndTrust(canopy, { setup: 'echo "[$NPM_TOKEN]" >> seen; false' });
    const env = { NPM_TOKEN: 'private' };
    await canopy.attempt(['new', 'fix', '--agent', 'fake'], { env });
    await canopy.agent('helper', '--in', 'fix');
    await canopy.attempt(['setup', 'fix'], { env });
    expect(worktreeOf(canopy, 'fix').read('seen')).toBe('[private]\n[]\n');
  });

  test('takes input in the TUI, where a failure asks what to do', async ({ canopy }) => {
    await configureAndTrust(canopy, { setup: 'printf "Password: "; read word; test "$word" = right' });
    const ui = await canopy.open();
    await newAgent(ui, 'fix');
    await ui.tileShows('fix', /^Password:/m);
    ui.type('wrong\r');
    await ui.tileShows('fix', '[r]etry, [s]kip');
    ui.type('see the tests\rr\r');
    await ui.tileShows('fix', /^Password:\s*$/m);
    ui.type('right\r');
    await ui.tileShows('fix', 'Fake agent');
  });
});

describe("a lockfile's install", () => {
  function withLockfile(canopy) {
    canopy.repo.commit({ 'package-lock.json': '{}' });
    canopy.install('npm', 'echo "$@" > installed');
  }

  test('is only mentioned to a script, unless it says --setup', async ({ canopy }) => {
    withLockfile(canopy);
    const { code, stderr } = await canopy.attempt(['new', 'a', '--agent', 'fake']);
    expect([code, stderr]).toEqual([0, expect.stringContaining('npm ci')]);
    await canopy.run(['new', 'b', '--setup']);
    configure(canopy, { setup: '' });
    expect((await canopy.attempt(['new', 'c'])).stderr).toBe('');
    expect(['a', 'b', 'c'].filter((name) => worktreeOf(canopy, name).has('installed'))).toEqual(['b']);
  });

  test('takes no answer from broadcast typing', async ({ canopy }) => {
    withLockfile(canopy);
    const ui = await canopy.open({ shells: 1 });
    await newAgent(ui, 'a');
    await ui.tileShows('a', '[y]es');
    ui.prefix('B');
    ui.type('y\r');
    await ui.tileShows('one', 'command not found');
    expect(await canopy.pane('a')).toMatchObject({ state: 'waiting', question: 'Run npm ci?' });
  });

  test('is offered in the TUI, where a sentence is no answer and "always" is remembered', async ({ canopy }) => {
    withLockfile(canopy);
    const ui = await canopy.open();
    await newAgent(ui, 'a');
    await ui.tileShows('a', '[y]es');
    ui.type('you fix it\r\r');
    await ui.tileShows('a', 'Fake agent');
    await newAgent(ui, 'b');
    await ui.tileShows('b', '[y]es');
    ui.type('a\r');
    await ui.tileShows('b', 'Fake agent');
    await canopy.run(['new', 'c']);
    expect(['a', 'b', 'c'].filter((name) => worktreeOf(canopy, name).has('installed'))).toEqual(['b', 'c']);
  });
});

/** Checkouts hang until the result is called. */
function holdCheckouts(canopy) {
  const gate = join(canopy.sandbox, 'gate');
  canopy.repo.commit({ '.gitattributes': 'README.md filter=slow\n' });
  canopy.repo.git('config', '--global', 'filter.slow.smudge', `${waitFor(gate)}; cat`);
  return () => writeFileSync(gate, '');
}

test("keys typed during a slow checkout do not answer the focused pane's question", async ({ canopy }) => {
  const release = holdCheckouts(canopy);
  await canopy.run(['new', 'asks', '--no-worktree', '--', 'sh', '-c', 'printf "Delete all? [y/N] "; read answer']);
  const ui = await canopy.open();
  await ui.until(() => ui.text.includes('waiting'));
  await newAgent(ui, 'late');
  ui.type('y\r');
  await ui.until(() => ui.statusLine.includes('BUSY'));
  release();
  await ui.hasFocusOn('late');
  expect(await canopy.pane('asks')).toMatchObject({ state: 'waiting' });
});

test('what is typed straight after the dialog goes to the new pane, however slow its checkout', async ({ canopy }) => {
  const release = holdCheckouts(canopy);
  const left = await canopy.recorder('left');
  const ui = await canopy.open();
  await newAgent(ui, 'late');
  ui.type('drop the old tables');
  await ui.until(() => ui.statusLine.includes('BUSY'));
  release();
  await canopy.captured('late', 'drop the old tables');
  await canopy.run(['type', 'left', '.']);
  await left.got('.');
});

test('the notice of a slow checkout goes when the pane opens', async ({ canopy }) => {
  const release = holdCheckouts(canopy);
  const ui = await canopy.open({ shells: 1 });
  await newAgent(ui, 'late');
  await ui.shows('is on its way');
  release();
  await ui.until(() => ui.tile('late')?.title.includes('idle'));
  expect(ui.text).not.toContain('is on its way');
});

test('a pane that comes up late leaves the focus with someone who is typing', async ({ canopy }) => {
  const release = holdCheckouts(canopy);
  const ui = await canopy.open({ shells: 1 });
  await newAgent(ui, 'late');
  await ui.shows('is on its way');
  ui.type('echo $((6 * 7))\r');
  await ui.tileShows('one', '42');
  release();
  await canopy.captured('late', 'Fake agent');
  ui.type('echo $((7 * 8))\r');
  await ui.tileShows('one', '56');
});
