import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as jobs from '../../src/worktree/jobs.ts';
import { checkout, makeRepo } from '../support/repo.js';

const folderOf = (repo) => `${repo.root}.worktrees`;
const create = ({ root, env }, name, options) =>
  jobs.createWorktree({
    root,
    env,
    name,
    directory: `${root}.worktrees`,
    branchPrefix: 'canopy/',
    taken: [],
    ...options,
  });
const traces = (repo) => [repo.git('for-each-ref'), repo.git('worktree', 'list'), readdirSync(repo.sandbox)];

test('a worktree starts clean, on a new branch from the current one', async () => {
  const repo = makeRepo();
  const made = await create(repo, 'fix');
  expect(made).toMatchObject({ name: 'fix', path: join(folderOf(repo), 'fix'), branch: 'canopy/fix', base: 'main' });
  const worktree = checkout(made.path, repo.env);
  expect(worktree.read('README.md')).toBe('hello\n');
  expect(worktree.git('status', '--porcelain', '--branch')).toBe('## canopy/fix');
});

test('any name becomes a unique valid one, or is refused', async () => {
  const repo = makeRepo();
  const wishes = [
    'a b',
    'a-b',
    'x',
    'x/y',
    '-f',
    '../x',
    '修复',
    'all',
    'a,b',
    'X',
    'v1.lock',
    'busy',
    'z'.repeat(300),
  ];
  const names = [];
  for (const wish of wishes) names.push((await create(repo, wish, { taken: ['busy'] })).name);
  expect(names.join(' ')).toBe(`a-b a-b-2 x x-y f x-2 修复 all-2 a-b-3 X-3 v1-lock busy-2 ${'z'.repeat(48)}`);
  await expect(create(repo, '../..')).rejects.toThrow(/letters or digits/);
});

test('nothing is deleted or reused to make room', async () => {
  const repo = makeRepo();
  mkdirSync(join(folderOf(repo), 'fix'), { recursive: true });
  repo.git('branch', 'canopy/fix-2');
  repo.git('branch', 'canopy/fix-3/deeper');
  repo.git('worktree', 'add', '--detach', join(folderOf(repo), 'fix-4'));
  rmSync(join(folderOf(repo), 'fix-4'), { recursive: true });
  expect((await create(repo, 'fix')).name).toBe('fix-5');
});

test('eight worktrees from origin/main at once, none tracking it', async () => {
  const repo = makeRepo();
  repo.git('remote', 'add', 'origin', repo.root);
  repo.git('fetch', 'origin');
  const made = await Promise.all(Array.from({ length: 8 }, () => create(repo, 'try', { base: 'origin/main' })));
  expect(new Set(made.map(({ path }) => path)).size).toBe(8);
  expect(made.map(({ base }) => base)).toEqual(Array(8).fill('origin/main'));
  expect(repo.git('for-each-ref', '--format=%(upstream)', 'refs/heads')).toBe('');
});

test('a failed checkout undoes its own steps and no others', async () => {
  const repo = makeRepo({ '.gitattributes': '*.md filter=broken\n', 'README.md': 'hello\n' });
  repo.git('branch', 'mine');
  repo.git('config', '--global', 'filter.broken.smudge', 'false');
  repo.git('config', '--global', 'filter.broken.required', 'true');
  const before = traces(repo);
  await expect(create(repo, 'a')).rejects.toThrow(/smudge filter broken failed/);
  await expect(create(repo, 'b', { branch: 'mine' })).rejects.toThrow(/smudge filter broken failed/);
  expect(traces(repo)).toEqual(before);
});

test('a named branch is checked out if free, copied if busy and made if missing', async () => {
  const repo = makeRepo();
  repo.git('branch', 'feature');
  const feature = repo.git('rev-parse', 'feature');
  const main = repo.commit({ later: 'x' });
  expect(await create(repo, 'a', { branch: 'feature' })).toMatchObject({ branch: 'feature', head: feature });
  expect(await create(repo, 'b', { branch: 'feature' })).toMatchObject({ branch: 'feature-2', head: feature });
  expect(await create(repo, 'c', { branch: 'fresh' })).toMatchObject({ branch: 'fresh', head: main });
});

test('a base that would mean something else in the worktree is pinned', async () => {
  const repo = makeRepo();
  const first = repo.git('rev-parse', 'HEAD');
  const second = repo.commit();
  repo.git('tag', 'main', first);
  expect(await create(repo, 'a', { base: 'main' })).toMatchObject({ base: 'main', head: second });
  repo.git('tag', '-d', 'main');
  expect((await create(repo, 'b', { base: 'HEAD' })).base).toBe('main');
  expect((await create(repo, 'c', { base: 'HEAD~1' })).base).toBe(first);
  repo.git('checkout', '--detach');
  expect((await create(repo, 'd')).base).toBe(second);
});

test('bad input gets a clear error and leaves nothing', async () => {
  const repo = makeRepo();
  repo.git('branch', 'team');
  const before = traces(repo);
  await expect(create(repo, 'a', { base: 'nope' })).rejects.toThrow(/"nope" is not a branch, tag or commit/);
  await expect(create(repo, 'a', { base: '--all' })).rejects.toThrow(/is not a branch, tag or commit/);
  await expect(create(repo, 'a', { branch: 'a..b' })).rejects.toThrow(/not a valid branch name/);
  await expect(create(repo, 'a', { branchPrefix: 'team/' })).rejects.toThrow(/branch named team exists/);
  await expect(create(repo, 'a', { directory: join(repo.root, 'README.md', 'x') })).rejects.toThrow(/Cannot make/);
  expect(traces(repo)).toEqual(before);
  await expect(create(makeRepo(null), 'a')).rejects.toThrow(/no commits/);
});

test('discarding an untouched worktree takes back exactly what was made', async () => {
  const repo = makeRepo();
  repo.git('branch', 'mine');
  const before = traces(repo);
  for (const options of [{}, { branch: 'mine' }]) {
    const made = await create(repo, 'a', options);
    expect(await jobs.discardNewWorktree({ root: repo.root, env: repo.env, ...made })).toEqual({ discarded: true });
    expect(traces(repo)).toEqual(before);
  }
});

test.for([
  ['an edit', (worktree) => worktree.write({ 'README.md': 'edited' })],
  ['a new file', (worktree) => worktree.write({ new: '' })],
  ['an ignored file', (worktree) => worktree.write({ '.env': 'KEY=1' })],
  ['a commit', (worktree) => worktree.commit()],
  ['a nested repository', (worktree) => worktree.git('init', 'inner')],
])('a worktree with %s is not discarded', async ([, touch]) => {
  const repo = makeRepo({ 'README.md': 'hello\n', '.gitignore': '.env\n' });
  const made = await create(repo, 'a');
  touch(checkout(made.path, repo.env));
  expect(await jobs.discardNewWorktree({ root: repo.root, env: repo.env, ...made })).toEqual({ discarded: false });
  expect(existsSync(made.path)).toBe(true);
});

test('the files of a large new worktree are older than its index, and an edit made at once is still seen', async () => {
  const names = Array.from({ length: 250 }, (_, index) => `file${index}`);
  const repo = makeRepo(Object.fromEntries(names.map((name) => [name, 'old\n'])));
  const worktree = checkout((await create(repo, 'fix')).path, repo.env);
  const secondOf = (path) => Math.floor(statSync(path).mtimeMs / 1000);
  const indexed = secondOf(join(repo.root, '.git/worktrees/fix/index'));
  expect(names.filter((name) => secondOf(join(worktree.path, name)) >= indexed)).toEqual([]);
  worktree.write({ file7: 'new\n' });
  const { head, tree } = await jobs.snapshot(worktree.at);
  expect(worktree.saved('diff', '--name-only', head, tree)).toBe('file7');
});
