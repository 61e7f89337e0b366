import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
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
    exec /usr/bin/git "$@"`,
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
