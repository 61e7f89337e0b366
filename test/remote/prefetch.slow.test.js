import { expect } from 'vitest';
import { refused, worktree } from '../merge/steps.js';
import { changedPaths } from '../review/reviewing.js';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { addOrigin, filesOf, listed } from './origin.js';

/** A project that is fetched every second. `fetched` waits until canopy has a commit of the remote's main. */
async function watched(canopy) {
  canopy.configure('[fetch]\ninterval_seconds = 1');
  const remote = addOrigin(canopy);
  await canopy.open();
  const tips = () => canopy.repo.git('for-each-ref', '--format=%(objectname)', 'refs/prefetch/**/fetched');
  return { ...remote, fetched: (commit) => eventually(() => tips() === commit) };
}

test("a lease on main holds though new work starts from a colleague's commit", async ({ canopy }) => {
  const { repo } = canopy;
  const { mate, origin, fetched } = await watched(canopy);
  const [start, theirs] = [repo.git('rev-parse', 'main'), mate.publish({ 'theirs.txt': 'x\n' })];
  await fetched(theirs);
  const fix = await worktree(canopy, 'fix');
  const direct = await worktree(canopy, 'direct', '--base', 'origin/main');
  expect([fix, direct].map(({ git }) => git('rev-parse', 'HEAD'))).toEqual([theirs, theirs]);
  fix.commit({ 'mine.txt': 'y\n' }, 'Mine');
  expect([await changedPaths(canopy, 'fix'), await changedPaths(canopy, 'direct')]).toEqual([['mine.txt'], []]);
  expect(await listed(canopy, 'fix')).toMatchObject({ ahead: 1, behind: 0, unpushed: 1 });

  repo.git('commit', '--quiet', '--amend', '-m', 'Reworded');
  await canopy.attempt(['update', 'direct']);
  expect(() => repo.git('push', '--force-with-lease')).toThrow('stale info');
  expect(origin('rev-parse', 'main')).toBe(theirs);

  repo.git('reset', '--hard', start);
  await canopy.run(['merge', 'fix', '--squash']);
  expect([repo.git('rev-parse', 'HEAD^'), filesOf(repo, 'HEAD')]).toEqual([theirs, ['mine.txt']]);
  await eventually(() => repo.git('rev-parse', 'origin/main') === theirs);
});

test('an update makes origin/main mean what it brought in, even without a fetch', async ({ canopy }) => {
  const { mate, fetched } = await watched(canopy);
  const fix = await worktree(canopy, 'fix');
  const theirs = mate.publish({ 'theirs.txt': 'x\n' });
  await fetched(theirs);
  await canopy.run(['update', 'fix', '--no-fetch']);
  expect(fix.git('rev-parse', 'HEAD', 'origin/main')).toBe(`${theirs}\n${theirs}`);
});

test("a commit that only the background fetch saw, and that was then dropped, is not the agent's", async ({
  canopy,
}) => {
  const { repo } = canopy;
  const { mate, fetched } = await watched(canopy);
  await fetched(mate.publish({ 'secret.txt': 'x\n' }, 'Oops'));
  const fix = await worktree(canopy, 'fix');
  fix.commit({ 'mine.txt': 'y\n' }, 'Mine');
  mate.git('reset', '--hard', 'HEAD^');
  const mended = mate.commit({ 'theirs.txt': 'x\n' }, 'Mended');
  mate.git('push', '--quiet', '--force');
  await fetched(mended);
  expect(await changedPaths(canopy, 'fix')).toEqual(['mine.txt']);
  await refused(canopy, ['push', 'fix'], `git rebase --onto ${mended.slice(0, 7)}`);
  repo.git('pull', '--quiet');
  expect(await changedPaths(canopy, 'fix')).toEqual(['mine.txt']);
});

test("the user's own fetch overrules an older one of canopy's", async ({ canopy }) => {
  const { mate, fetched } = await watched(canopy);
  await worktree(canopy, 'fix');
  await fetched(mate.publish({ one: 'x\n' }));
  canopy.configure('[fetch]\nbackground = false');
  await canopy.run(['stop']);
  mate.publish({ two: 'x\n' });
  canopy.repo.git('fetch', '--quiet');
  expect(await listed(canopy, 'fix')).toMatchObject({ behind: 2 });
});
