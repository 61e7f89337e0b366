import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { GIT } from '../support/repo.js';
import { changedPaths, worktree } from './reviewing.js';

test("a turn's first snapshot waits neither for the agent to react nor for other git jobs", async ({ canopy }) => {
  const [gate, stuck, taken, done] = ['gate', 'stuck', 'taken', 'done'].map((name) => join(canopy.sandbox, name));
  // Only a snapshot asks for the ignored files, and it does so once it has its tree.
  canopy.install(
    'git',
    `[ -e ${gate} ] && case "$PWD $*" in
      *worktrees/slow*write-tree*) touch ${stuck}; while [ -e ${gate} ]; do sleep 0.05; done;;
      *worktrees/cart*--ignored*) touch ${taken};;
    esac
    exec ${GIT} "$@"`,
  );
  await worktree(canopy, { name: 'slow', changes: { 'a.txt': 'a\n' } });
  const { files } = await canopy.agent('cart');
  const { pid } = await canopy.pane('cart');
  writeFileSync(gate, '');
  const checkpoint = canopy.run(['checkpoint', 'slow']);
  await eventually(() => existsSync(stuck));

  process.kill(pid, 'SIGSTOP');
  await canopy.run(['type', 'cart', `hold ${done}`, '--enter']);
  await eventually(() => existsSync(taken));
  files.write({ 'first.txt': 'the first edit\n' });
  process.kill(pid, 'SIGCONT');
  await canopy.reaches('cart', 'working');
  rmSync(gate);
  await checkpoint;
  writeFileSync(done, '');
  await canopy.reaches('cart', 'idle');
  expect(await changedPaths(canopy, 'cart', '--scope', 'turn')).toEqual(['first.txt']);
});

const QUICK = [process.execPath, fileURLToPath(new URL('quick-agent.js', import.meta.url))];

async function quickAgent(canopy, { options = [], args = [] } = {}) {
  const { cwd } = await canopy.json(['new', 'cart', '--agent', 'fake', ...options, '--', ...QUICK, ...args]);
  return { edited: () => eventually(() => existsSync(join(cwd, 'first.txt'))) };
}

async function atPrompt(canopy, prompt) {
  const agent = await quickAgent(canopy);
  await canopy.reaches('cart', 'idle');
  await prompt();
  return agent;
}

const WAYS = {
  'typed, with Enter pressed twice': (canopy) =>
    atPrompt(canopy, async () => (await canopy.open()).type('first.txt\r\r')),
  'typed by a script': (canopy) => atPrompt(canopy, () => canopy.run(['type', 'cart', 'first.txt\r'])),
  broadcast: (canopy) =>
    atPrompt(canopy, async () => {
      await canopy.agent('other', '--no-worktree');
      await canopy.run(['focus', 'other']);
      (await canopy.open()).prefix('bfirst.txt\r');
    }),
  queued: (canopy) => atPrompt(canopy, () => canopy.run(['send', 'cart', 'first.txt'])),
  'given to `new`': (canopy) => quickAgent(canopy, { options: ['--prompt', 'first.txt'] }),
  "on the agent's command line": (canopy) => quickAgent(canopy, { args: ['first.txt'] }),
};

test.for(Object.keys(WAYS))(
  'an edit made at once belongs to the turn of a prompt that is %s',
  async (way, { canopy }) => {
    await (await WAYS[way](canopy)).edited();
    const inTurn = () => changedPaths(canopy, 'cart', '--scope', 'turn');
    await eventually(async () => (await inTurn()).includes('first.txt'));
    expect(await inTurn()).toEqual(['first.txt']);
  },
);

test('a hung git holds Enter only for a while, and the turn still has its first edit', async ({ canopy }) => {
  const gate = join(canopy.sandbox, 'gate');
  canopy.install('git', `case "$PWD" in */cart) while [ -e ${gate} ]; do sleep 0.1; done;; esac; exec ${GIT} "$@"`);
  const agent = await atPrompt(canopy, async () => {
    const ui = await canopy.open();
    writeFileSync(gate, '');
    writeFileSync(join((await canopy.pane('cart')).cwd, 'mine.txt'), 'saved before the turn\n');
    // The turn is short, so the wait for it begins before it can.
    const working = canopy.reaches('cart', 'working');
    ui.type('first.txt\r');
    await Promise.all([ui.shows('waits for git'), working]);
  });
  expect(await agent.edited()).toBe(true);
  rmSync(gate);
  const inTurn = () => changedPaths(canopy, 'cart', '--scope', 'turn');
  await eventually(async () => (await inTurn()).length > 0);
  expect(await inTurn()).toEqual(['first.txt']);
});
