import { expect } from 'vitest';
import { has, refused, stateOf, worktree } from '../merge/steps.js';
import { changedPaths } from '../review/reviewing.js';
import { test } from '../support/canopy.js';
import { addOrigin, filesOf, listed, subjects } from './origin.js';

test('new work starts from the upstream of a stale base, and landing fast-forwards the base', async ({ canopy }) => {
  const { repo } = canopy;
  canopy.configure('[fetch]\nbackground = false');
  const { mate } = addOrigin(canopy);
  const theirs = mate.publish({ 'theirs.txt': 'x\n' });
  repo.git('fetch', '--quiet');
  const fix = await worktree(canopy, 'fix');
  expect(fix.git('rev-parse', 'HEAD')).toBe(theirs);
  fix.commit({ 'mine.txt': 'y\n' }, 'Mine');
  expect(await changedPaths(canopy, 'fix')).toEqual(['mine.txt']);

  const later = mate.publish({ 'later.txt': 'z\n' }, 'Later');
  mate.git('tag', 'v1');
  mate.git('push', '--quiet', 'origin', 'v1', 'HEAD:other');
  const [fetchHead, refs] = [repo.read('.git/FETCH_HEAD'), repo.git('for-each-ref', '--format=%(refname)')];
  expect(await canopy.json(['fetch'])).toMatchObject([{ base: 'main', upstream: 'origin/main', moved: true }]);
  expect([repo.read('.git/FETCH_HEAD'), repo.git('for-each-ref', '--format=%(refname)')]).toEqual([fetchHead, refs]);
  expect(await listed(canopy, 'fix')).toMatchObject({ ahead: 1, behind: 1, unpushed: 1 });

  repo.write({ 'later.txt': 'in the way\n' });
  const before = stateOf(repo);
  await refused(canopy, ['merge', 'fix', '--squash'], 'later.txt. Commit or move it');
  expect(stateOf(repo)).toBe(before);
  repo.write({ 'later.txt': null });
  expect(await canopy.run(['merge', 'fix', '--squash'])).toMatch(/Fast-forwarded main to origin\/main.* 1 file/);
  expect([repo.git('rev-parse', 'HEAD^'), filesOf(repo, 'HEAD')]).toEqual([later, ['mine.txt']]);
  expect([has(repo, 'later.txt'), repo.git('status', '--porcelain')]).toEqual([true, '']);
});

test('with merge.ff=only a merge fast-forwards or is refused, and a rebase keeps history linear', async ({
  canopy,
}) => {
  const { repo } = canopy;
  repo.git('config', 'merge.ff', 'only');
  const [one, two] = [await worktree(canopy, 'one'), await worktree(canopy, 'two')];
  one.commit({ 'a.txt': '1\n' }, 'Step 1');
  const head = one.commit({ 'b.txt': '2\n' }, 'Step 2');
  expect(await canopy.json(['merge', 'one'])).toMatchObject({ commit: head });

  two.write({ 'c.txt': '3\n' });
  two.git('add', '.');
  two.git('commit', '--author=Ann <ann@example.com>', '--date=2020-02-02T02:02:02+0530', '-m', 'Step 3\n\nWhy.');
  two.write({ 'd.txt': '4\n' });
  await refused(canopy, ['merge', 'two'], /merge.ff.*--rebase/);
  await canopy.run(['merge', 'two', '--rebase']);
  expect(subjects(repo, 'main')).toEqual(['Add d.txt', 'Step 3', 'Step 2', 'Step 1', 'Start']);
  expect(repo.git('log', '-1', '--format=%an %aI %B', 'main^')).toBe('Ann 2020-02-02T02:02:02+05:30 Step 3\n\nWhy.');
  expect([repo.git('status', '--porcelain'), two.git('status', '--porcelain')]).toEqual(['', '']);
});
