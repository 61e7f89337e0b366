import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { GIT, lockOf, numberedLines } from '../support/repo.js';
import { has, refused, stateOf, worktree } from './steps.js';

test('a merge takes uncommitted work, names new files, and can be followed by another', async ({ canopy }) => {
  const { repo } = canopy;
  const fix = await worktree(canopy, 'fix');
  fix.commit({ 'a.txt': 'one\n' });
  fix.write({ 'a.txt': 'only staged\n' });
  fix.git('add', 'a.txt');
  fix.write({ 'a.txt': 'two\n', 'new.txt': 'new\n' });
  const env = { GIT_AUTHOR_NAME: 'From the client' };
  expect(await canopy.json(['merge', 'fix', '-m', 'Fix it'], { env })).toMatchObject({ untracked: ['new.txt'] });
  expect(repo.git('log', '-1', '--format=%s|%an|%P')).toMatch(/^Fix it\|From the client\|\w+ \w+$/);
  expect([repo.read('a.txt'), repo.git('status', '--porcelain'), fix.git('status', '--porcelain')]).toEqual([
    'two\n',
    '',
    '',
  ]);
  const [staged] = await canopy.json(['checkpoints', 'fix']);
  expect(repo.saved('show', `${staged.tree}:a.txt`)).toBe('only staged');

  fix.write({ 'a.txt': 'three\n' });
  await canopy.run(['merge', 'fix', '--squash', '--remove']);
  expect(repo.git('log', '-1', '--format=%P')).toMatch(/^\w+$/);
  expect([repo.read('a.txt'), has(fix), await canopy.json(['ls'])]).toEqual(['three\n', false, []]);
});

test('a merge reads the real HEAD after a rename and after detaching', async ({ canopy }) => {
  const fix = await worktree(canopy, 'fix');
  fix.git('branch', '-m', 'renamed');
  fix.commit({ 'a.txt': 'a\n' });
  expect(await canopy.json(['worktrees'])).toMatchObject([{ branch: 'renamed' }]);
  fix.git('checkout', '--detach');
  fix.commit({ 'b.txt': 'b\n' });
  await canopy.run(['merge', 'fix']);
  expect(canopy.repo.git('ls-files')).toBe('README.md\na.txt\nb.txt');
});

test('unrelated work in the main checkout stays, and work in the way stops the merge', async ({ canopy }) => {
  const { repo } = canopy;
  repo.commit({ 'a.txt': 'a\n', 'b.txt': 'b\n', '.gitignore': '.env\n' });
  const fix = await worktree(canopy, 'fix');
  fix.write({ 'a.txt': 'theirs\n', 'new.txt': 'theirs\n', 'dir/file': 'theirs\n', '.env': 'theirs\n' });
  fix.git('add', '--force', '.env');
  repo.write({ 'README.md': 'staged\n' });
  repo.git('add', 'README.md');
  repo.write({ 'b.txt': 'edited\n' });

  for (const file of ['a.txt', 'new.txt', 'dir', '.env']) {
    repo.write({ [file]: 'mine\n' });
    const before = [stateOf(repo), stateOf(fix)];
    await refused(canopy, ['merge', 'fix'], `: ${file}. Commit or move it`);
    expect([stateOf(repo), stateOf(fix), repo.read(file)]).toEqual([...before, 'mine\n']);
    repo.write({ [file]: file === 'a.txt' ? 'a\n' : null });
  }
  await canopy.run(['merge', 'fix']);
  expect([repo.read('a.txt'), repo.git('status', '--porcelain')]).toEqual(['theirs\n', 'M  README.md\n M b.txt']);
});

test('the recorded base is the target, and not while it is being rebased', async ({ canopy }) => {
  const { repo } = canopy;
  const fix = await worktree(canopy, 'fix');
  fix.write({ 'a.txt': 'a\n' });
  repo.git('checkout', '-b', 'other');
  repo.commit({ 'README.md': 'other\n' });
  repo.git('checkout', 'main');
  const main = repo.commit({ 'README.md': 'main\n' });
  expect(() => repo.git('rebase', 'other')).toThrow();
  await refused(canopy, ['merge', 'fix'], /main is in the middle of a rebase/);
  expect(repo.git('rev-parse', 'main')).toBe(main);

  repo.git('rebase', '--abort');
  repo.git('checkout', 'other');
  const before = stateOf(repo);
  await canopy.run(['merge', 'fix']);
  expect([stateOf(repo), repo.git('show', 'main:a.txt')]).toEqual([before, 'a']);
});

test('of two agents that conflict, the second changes nothing and can be asked to resolve it', async ({ canopy }) => {
  const one = await worktree(canopy, 'one');
  const two = await canopy.agent('two');
  one.write({ 'README.md': 'one\n' });
  two.files.write({ 'README.md': 'two\n', 'fine.txt': 'fine\n' });
  await canopy.run(['merge', 'one']);
  const before = [stateOf(canopy.repo), stateOf(two.files)];
  await refused(canopy, ['update', 'two'], /conflicts with main in README\.md/);
  await refused(canopy, ['merge', 'two', '--remove', '--ask'], /conflicts with main in README\.md/);
  expect([stateOf(canopy.repo), stateOf(two.files)]).toEqual(before);
  await canopy.captured('two', 'You: Your work conflicts with main in README.md');
});

test.for(['index.lock', lockOf('main')])('with %s held, nothing changes', async (lock, { canopy }) => {
  const { repo } = canopy;
  repo.commit({ 'old.txt': 'old\n' });
  const fix = await worktree(canopy, 'fix');
  fix.write({ 'README.md': 'edited\n', 'old.txt': null, 'dir/new.txt': 'new\n' });
  const before = [stateOf(repo), stateOf(fix)];
  writeFileSync(join(repo.root, '.git', lock), '');
  await refused(canopy, ['merge', 'fix'], /\.lock/);
  expect([stateOf(repo), stateOf(fix)]).toEqual(before);
});

test('merges asked for at once land one after the other', async ({ canopy }) => {
  const names = ['a', 'b', 'c'];
  for (const name of names) (await worktree(canopy, name)).write({ [name]: name });
  await Promise.all(names.map((name) => canopy.run(['merge', name, '--squash', '--remove'])));
  expect(canopy.repo.git('ls-files').split('\n')).toEqual(['README.md', ...names]);
});

test('a base that is no local branch needs --into', async ({ canopy }) => {
  canopy.repo.git('update-ref', 'refs/remotes/origin/main', 'main');
  const fix = await worktree(canopy, 'fix', '--base', 'origin/main');
  fix.write({ 'a.txt': 'a\n' });
  await refused(canopy, ['merge', 'fix'], /--into BRANCH/);
  await canopy.run(['merge', 'fix', '--into', 'main', '--remove']);
  expect([has(canopy.repo, 'a.txt'), has(fix)]).toEqual([true, false]);
});

test('update brings in the base, and uncommitted work stays uncommitted', async ({ canopy }) => {
  const lines = numberedLines(20);
  canopy.repo.commit({ 'a.txt': lines });
  const fix = await worktree(canopy, 'fix');
  fix.commit({ 'own.txt': 'own\n' });
  fix.write({ 'a.txt': `mine\n${lines}`, 'new.txt': 'new\n' });
  canopy.repo.commit({ 'a.txt': `${lines}base\n` });
  await canopy.run(['update', 'fix']);
  expect([fix.read('a.txt'), fix.git('status', '--porcelain')]).toEqual([
    `mine\n${lines}base\n`,
    'M a.txt\n?? new.txt',
  ]);
  fix.git('merge-base', '--is-ancestor', 'main', 'HEAD');
  expect(await canopy.run(['update', 'fix'])).toContain('up to date');
});

test('conflicts are forecast between worktrees and with the base, uncommitted work included', async ({ canopy }) => {
  const lines = numberedLines(20);
  canopy.repo.commit({ 'a.txt': lines, 'b.txt': 'b\n' });
  const [one, two, three] = [
    await worktree(canopy, 'one'),
    await worktree(canopy, 'two'),
    await worktree(canopy, 'three'),
  ];
  one.write({ 'a.txt': `one\n${lines}` });
  two.commit({ 'a.txt': `${lines}two\n` });
  expect(await canopy.json(['conflicts'])).toEqual([]);
  three.write({ 'a.txt': `three\n${lines}`, 'b.txt': null });
  canopy.repo.commit({ 'b.txt': 'moved on\n' });
  expect(await canopy.json(['conflicts'])).toMatchObject([
    { a: 'three', b: 'main', files: ['b.txt'] },
    { a: 'one', b: 'three', files: ['a.txt'] },
  ]);
});

test('git older than 2.38 gets a clear message, and checkpoints and removal still work', async ({ canopy }) => {
  canopy.install(
    'git',
    `for a; do [ "$a" = version ] && exec echo git version 2.34.1; [ "$a" = merge-tree ] && exit 129; done; exec ${GIT} "$@"`,
  );
  await worktree(canopy, 'fix');
  for (const args of [['merge', 'fix'], ['update', 'fix'], ['conflicts']])
    await refused(canopy, args, /needs git 2\.38 or later, and this is git 2\.34\.1/);
  await canopy.run(['checkpoint', 'fix']);
  await canopy.run(['rm', 'fix']);
});
