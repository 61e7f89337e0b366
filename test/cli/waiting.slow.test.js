import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { has, stateOf, worktree } from '../merge/steps.js';
import { BIN, isRunning, test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { KEYS } from '../support/ui.js';

/** Makes git hang on files named `*.slow`, in a filter of the user's own, until `release` is called. */
function hangGit(canopy, filter = 'clean') {
  const [gate, pids] = ['gate', 'pids'].map((name) => join(canopy.sandbox, name));
  writeFileSync(gate, '');
  canopy.install('gated', `echo $$ >>${pids}; while [ -e ${gate} ]; do sleep 0.05; done; cat`);
  appendFileSync(join(canopy.home, '.gitconfig'), `[filter "slow"]\n${filter} = ${canopy.bin}/gated\n`);
  canopy.repo.write({ '.git/info/attributes': '*.slow filter=slow\n' });
  return {
    reached: () => eventually(() => existsSync(pids) && Number.parseInt(readFileSync(pids, 'utf8'), 10)),
    release: () => rmSync(gate),
  };
}

function start(canopy, args) {
  const child = spawn(process.execPath, [BIN, ...args], { cwd: canopy.repo.root, env: canopy.env });
  const exited = once(child, 'exit');
  let said = '';
  child.stderr.on('data', (text) => {
    said += text;
  });
  return {
    exited,
    says: (text) => eventually(() => said.includes(text)),
    async interrupt() {
      child.kill('SIGINT');
      await exited;
      // The host has seen the hang-up by the time it answers somebody else.
      await canopy.run(['ls']);
    },
  };
}

/** Listing waits in the worktree's queue, behind whatever was asked of it before. */
const checkpointsOf = (canopy, name) => canopy.json(['checkpoints', name]);

test('a hung git holds up only its own worktree, where a command says what it waits for', async ({ canopy }) => {
  const [stuck, other] = [await worktree(canopy, 'stuck'), await worktree(canopy, 'other')];
  const git = hangGit(canopy);
  stuck.write({ 'a.slow': 'a\n' });
  other.write({ 'other.txt': 'other\n' });
  const removal = start(canopy, ['rm', 'stuck', '--force']);
  await git.reached();
  const listing = start(canopy, ['checkpoints', 'stuck']);

  for (const command of ['checkpoint other', 'merge other', 'rm other', 'worktrees', 'restore other'])
    await canopy.run(command.split(' '));
  await worktree(canopy, 'third');
  await Promise.all([listing, removal].map(({ says }) => says('Waiting for git in stuck.')));
  git.release();
  expect(await removal.exited).toEqual([0, null]);
});

test('commands that are interrupted while they wait never happen', async ({ canopy }) => {
  const fix = await worktree(canopy, 'fix');
  const { id } = await canopy.json(['checkpoint', 'fix']);
  fix.commit({ 'fix.txt': 'fix\n' });
  canopy.repo.commit({ 'main.txt': 'main\n' });
  const git = hangGit(canopy);
  fix.write({ 'a.slow': 'a\n' });
  const first = start(canopy, ['checkpoint', 'fix']);
  await git.reached();
  const commands = ['merge fix', 'update fix', 'push fix', `rewind fix ${id}`, 'rm fix --force', 'checkpoint fix'];
  const waiting = commands.map((command) => start(canopy, command.split(' ')));
  await Promise.all(waiting.map(({ says }) => says('Waiting for')));
  await Promise.all(waiting.map(({ interrupt }) => interrupt()));
  git.release();
  await first.exited;

  expect(await checkpointsOf(canopy, 'fix')).toHaveLength(2);
  expect([has(canopy.repo, 'fix.txt'), has(fix, 'main.txt'), has(fix, 'fix.txt')]).toEqual([false, false, true]);
  expect(isRunning(fix.pid)).toBe(true);
});

test.for(['merge fix', 'update fix', 'rewind fix 1', 'rm fix --force', 'checkpoint fix'])(
  '`%s` changes nothing if it is interrupted while git reads the files',
  async (command, { canopy }) => {
    const fix = await worktree(canopy, 'fix');
    await canopy.run(['checkpoint', 'fix']);
    canopy.repo.commit({ 'main.txt': 'main\n' });
    fix.write({ 'a.slow': 'a\n' });
    const before = [fix, canopy.repo].map(stateOf);
    const git = hangGit(canopy);
    const running = start(canopy, command.split(' '));
    await git.reached();
    await running.interrupt();
    git.release();

    expect(await checkpointsOf(canopy, 'fix')).toHaveLength(1);
    expect([fix, canopy.repo].map(stateOf)).toEqual(before);
    expect(isRunning(fix.pid)).toBe(true);
  },
);

test.for([
  [
    'Esc',
    async (ui) => {
      ui.type(KEYS.escape);
      await ui.hides('Merging fix');
    },
  ],
  ['a lost terminal', (ui) => ui.kill()],
])('%s in the interface cancels a merge that has not begun', async ([, cancel], { canopy }) => {
  const fix = await worktree(canopy, 'fix');
  fix.write({ 'a.slow': 'a\n' });
  const ui = await canopy.open();
  ui.prefix('M');
  await ui.shows('a.slow');
  const git = hangGit(canopy);
  ui.type('\r');
  await Promise.all([ui.shows('Merging fix'), git.reached()]);
  await cancel(ui);
  await canopy.run(['ls']);
  git.release();

  await checkpointsOf(canopy, 'fix');
  expect(await canopy.json(['merge', 'fix'])).toMatchObject({ files: 1 });
});

test('a merge that is interrupted while it waits to land behind another never lands', async ({ canopy }) => {
  const [first, second] = [await worktree(canopy, 'first'), await worktree(canopy, 'second')];
  first.write({ 'a.slow': 'a\n' });
  second.write({ 'second.txt': 'second\n' });
  const git = hangGit(canopy, 'smudge');
  const landing = start(canopy, ['merge', 'first']);
  await git.reached();
  const waiting = start(canopy, ['merge', 'second']);
  await waiting.says('Waiting for');
  await waiting.interrupt();
  git.release();

  expect(await landing.exited).toEqual([0, null]);
  await checkpointsOf(canopy, 'second');
  expect([has(canopy.repo, 'a.slow'), has(canopy.repo, 'second.txt')]).toEqual([true, false]);
});

test('`new` leaves nothing if it is interrupted during the checkout, which holds up no other', async ({ canopy }) => {
  const plain = canopy.repo.git('rev-parse', 'HEAD');
  canopy.repo.commit({ 'a.slow': 'a\n' });
  const git = hangGit(canopy, 'smudge');
  const slow = start(canopy, ['new', 'slow', '--', 'sleep', '600']);
  await git.reached();
  await worktree(canopy, 'quick', '--base', plain);
  await slow.interrupt();
  git.release();

  await eventually(() => canopy.repo.git('branch', '--list', 'canopy/slow') === '');
  await eventually(async () => (await canopy.json(['worktrees'])).length === 1);
  expect((await canopy.json(['ls'])).map(({ name }) => name)).toEqual(['quick']);
});

test('Esc in the interface cancels an action that holds the keyboard', async ({ canopy }) => {
  const fix = await worktree(canopy, 'fix');
  const ui = await canopy.open();
  const git = hangGit(canopy);
  fix.write({ 'a.slow': 'a\n' });
  ui.prefix('k');
  await ui.until(() => ui.statusLine.includes('BUSY'));
  ui.type(KEYS.escape);
  await ui.until(() => !ui.statusLine.includes('BUSY'));
  await canopy.run(['ls']);
  git.release();

  await ui.shows('Cancelled before it began');
  expect(await checkpointsOf(canopy, 'fix')).toEqual([]);
});

test('`stop` returns while a git hangs, and ends it', async ({ canopy }) => {
  const stuck = await worktree(canopy, 'stuck');
  const git = hangGit(canopy);
  stuck.write({ 'a.slow': 'a\n' });
  const checkpoint = start(canopy, ['checkpoint', 'stuck']);
  const filter = await git.reached();
  await canopy.run(['stop']);
  expect(await checkpoint.exited).toEqual([1, null]);
  await eventually(() => !isRunning(filter));
});
