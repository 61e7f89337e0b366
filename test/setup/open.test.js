import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { configureAndTrust, worktreeOf } from './project.js';

function addRemoteBranch({ repo }, name) {
  repo.git('switch', '-qc', 'temporary');
  const commit = repo.commit({ 'remote.txt': 'theirs\n' });
  repo.git('switch', '-q', 'main');
  repo.git('branch', '-qD', 'temporary');
  repo.git('update-ref', `refs/remotes/origin/${name}`, commit);
}

test('a local or remote branch opens in a new worktree, which is set up', async ({ canopy }) => {
  addRemoteBranch(canopy, 'feature/login');
  canopy.repo.git('branch', 'local');
  await configureAndTrust(canopy, { setup: 'touch ran' });
  expect((await canopy.json(['open'])).map(({ branch }) => branch)).toEqual(['local', 'feature/login']);
  expect(await canopy.json(['open', 'local'])).toMatchObject({ name: 'local', branch: 'local', base: 'main' });
  expect(await canopy.json(['open', 'origin/feature/login'])).toMatchObject({ name: 'login', branch: 'feature/login' });
  expect(['remote.txt', 'ran'].every(worktreeOf(canopy, 'login').has)).toBe(true);
  expect(await canopy.json(['open'])).toEqual([]);
  expect((await canopy.json(['open', 'local'])).worktree).toBe(worktreeOf(canopy, 'local').path);
});

test("somebody else's worktree opens untouched, and is forgotten rather than removed", async ({ canopy }) => {
  const mine = canopy.repo.addWorktree('mine');
  mine.write({ 'draft.txt': 'work\n' });
  await configureAndTrust(canopy, { setup: 'touch ran' });
  expect(await canopy.json(['open', '../mine', '--agent', 'fake'])).toMatchObject({
    worktree: mine.path,
    branch: 'mine',
  });
  expect((await canopy.attempt(['forget', 'mine'])).stderr).toContain('Close its panes');
  await canopy.run(['close', 'mine']);
  await canopy.run(['stop']);
  expect((await canopy.attempt(['rm', 'mine', '--force'])).code).toBe(1);
  await canopy.run(['forget', 'mine']);
  expect(mine.git('status', '--short')).toBe('?? draft.txt');
  expect(await canopy.json(['open'])).toEqual([{ path: mine.path, branch: 'mine' }]);
});

test('the main checkout, an unknown name and a missing agent are refused', async ({ canopy }) => {
  const complaint = async (...args) => (await canopy.attempt(['open', ...args])).stderr;
  canopy.repo.addWorktree('feature');
  expect(await complaint('main')).toContain('main checkout');
  expect(await complaint('featur')).toContain('Did you mean "feature"');
  expect(await complaint(join(canopy.sandbox, 'home'))).toContain('is not a branch or worktree');
  expect(await complaint('feature', '--agent', 'claude')).toContain('not on your PATH');
  expect(await canopy.json(['open'])).toHaveLength(1);
});

test('the TUI picks a branch and an agent for it', async ({ canopy }) => {
  addRemoteBranch(canopy, 'login');
  const ui = await canopy.open();
  ui.prefix('O');
  await ui.shows('origin/login');
  ui.type('\r');
  await ui.shows('Start in origin/login');
  ui.type('fake\r');
  await ui.tileShows('login', 'Fake agent');
});
