import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { expect, onTestFinished, test, vi } from 'vitest';
import * as jobs from '../../src/worktree/jobs.ts';
import { watchWorktree } from '../../src/worktree/watch.ts';
import { makeRepo } from '../support/repo.js';

const openWatches = () => process.getActiveResourcesInfo().filter((kind) => kind === 'FSEventWrap').length;

async function watching(worktree, options) {
  await expect.poll(openWatches, { timeout: 30_000 }).toBe(0);
  const onChange = vi.fn();
  const stop = watchWorktree({ ...worktree.at, ...options }, onChange);
  onTestFinished(stop);
  const notices = async (act) => {
    onChange.mockClear();
    act();
    await vi.waitUntil(() => onChange.mock.calls.length > 0, { timeout: 30_000 });
  };
  await notices(() => {});
  return { onChange, notices, stop };
}

test('edits are noticed, in new and in replaced directories too', async () => {
  const agent = makeRepo({ 'src/a': '' }).addWorktree();
  const { notices, stop } = await watching(agent);
  await notices(() => agent.write({ 'src/a': 'x' }));
  await notices(() => agent.write({ 'new/deep/b': '' }));
  await notices(() => agent.write({ 'new/deep/b': 'x' }));
  await notices(() => agent.write({ src: null, 'src/a': '' }));
  await notices(() => agent.write({ 'src/a': 'y' }));
  stop();
  await expect.poll(openWatches, { timeout: 30_000 }).toBe(0);
});

test('commits and moves of HEAD are noticed', async () => {
  const agent = makeRepo().addWorktree();
  const { notices } = await watching(agent);
  await notices(() => agent.commit());
  await notices(() => agent.git('reset', '--soft', 'HEAD~1'));
  await notices(() => agent.git('branch', '-m', 'renamed'));
});

test('ignored directories are not watched until they stop being ignored', async () => {
  const repo = makeRepo({ '.gitignore': 'cache/\n', 'cache/a/b': '' });
  const { notices, onChange } = await watching(repo, { maxWatches: 1 });
  expect(onChange).toHaveBeenLastCalledWith({ complete: true });
  await notices(() => repo.write({ '.gitignore': '' }));
  expect(onChange).toHaveBeenLastCalledWith({ complete: false });
});

test("ignored files and canopy's own snapshots set nothing off", async () => {
  const repo = makeRepo({ '.gitignore': '*.log\ncache/\n' });
  repo.write({ untracked: 'x' });
  const { onChange } = await watching(repo);
  for (let round = 0; round < 15; round++) {
    repo.write({ 'a.log': `${round}`, [`cache/${round}`]: '' });
    const { tree } = await jobs.snapshot(repo.at);
    await jobs.keepObjects({ ...repo, name: 'turn', objects: [tree] });
  }
  expect(onChange).toHaveBeenCalledTimes(1);
});

test('as on macOS, one watch covers a whole worktree, and after its error polling takes over', async () => {
  const agent = makeRepo({ 'src/deep/a': '' }).addWorktree();
  const watch = vi.spyOn(fs, 'watch');
  syncBuiltinESMExports();
  onTestFinished(() => {
    watch.mockRestore();
    syncBuiltinESMExports();
  });
  const { notices, onChange } = await watching(agent, { recursive: true });
  await notices(() => agent.write({ 'src/deep/a': 'x' }));
  expect(onChange).toHaveBeenLastCalledWith({ complete: true });
  // On Linux, Node makes a recursive watch of many plain ones, which it opens without that option.
  const inWorktree = () =>
    watch.mock.calls.filter(([path, options]) => path.startsWith(agent.path) && 'recursive' in options);
  const whole = watch.mock.results[watch.mock.calls.indexOf(inWorktree()[0])].value;
  await notices(() => whole.emit('error', new Error('EMFILE')));
  expect(onChange).toHaveBeenLastCalledWith({ complete: false });
  expect(inWorktree()).toHaveLength(1);
});
