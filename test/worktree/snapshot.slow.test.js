import { execFile, execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, readdirSync, statSync, symlinkSync, truncateSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { Git } from '../../src/worktree/git/runner.ts';
import * as jobs from '../../src/worktree/jobs.ts';
import { maintain } from '../../src/worktree/store/maintain.ts';
import { makeRepo } from '../support/repo.js';

async function snapshotOf(repo) {
  const snapshot = await jobs.snapshot(repo.at);
  return {
    ...snapshot,
    files: repo.saved('ls-tree', '-r', '--name-only', snapshot.tree).split('\n'),
    reasons: Object.fromEntries(snapshot.skipped.map(({ path, reason }) => [path, reason])),
    show: (name) => repo.saved('show', `${snapshot.tree}:${name}`),
  };
}

test('an agent commits 200 times under polling and meets no lock', async () => {
  const agent = makeRepo().addWorktree();
  const script = 'for n in $(seq 200); do echo $n >> log; git add log; git commit -qm $n; done';
  let running = true;
  const commits = promisify(execFile)('sh', ['-ec', script], { cwd: agent.path, env: agent.env }).finally(() => {
    running = false;
  });
  while (running) await jobs.summarise({ ...agent.at, base: 'main' });
  expect((await commits).stderr).toBe('');
  expect(await jobs.summarise({ ...agent.at, base: 'main' })).toMatchObject({ added: 200, files: 1 });
});

test('looking writes nothing in the git directory outside the store', async () => {
  const repo = makeRepo({ stale: 'a\n', edited: 'b\n' });
  repo.git('config', 'core.splitIndex', 'true');
  utimesSync(join(repo.path, 'stale'), 1, 1);
  repo.write({ edited: 'c\n', untracked: 'd\n' });
  const state = () =>
    readdirSync(join(repo.path, '.git'), { recursive: true })
      .filter((name) => !name.startsWith('canopy'))
      .map((name) => [name, statSync(join(repo.path, '.git', name)).mtimeMs])
      // Git gives a new time to an object that it was about to write again.
      .map(([name, time]) => (name.startsWith('objects') ? name : [name, time]));
  const before = state();
  await jobs.snapshot(repo.at);
  const range = await jobs.resolveRange({ ...repo.at, base: 'main', scope: 'branch' });
  await jobs.filePatches({ ...repo.at, files: await jobs.diffFiles({ ...repo.at, ...range }) });
  expect(state()).toEqual(before);
});

test('an edit in the second of the last index write is seen later', async () => {
  const repo = makeRepo({ a: 'one' });
  const second = () => Math.floor(statSync(join(repo.path, 'a')).ctimeMs / 1000);
  let staged;
  do {
    repo.write({ a: 'two' });
    staged = second();
    repo.git('add', 'a');
    repo.write({ a: 'six' });
  } while (second() !== staged);
  await expect.poll(() => Date.now() / 1000, { timeout: 10_000 }).toBeGreaterThan(staged + 1.1);
  expect((await snapshotOf(repo)).show('a')).toBe('six');
});

test('edits behind assume-unchanged and skip-worktree are seen, and a sparse checkout deletes nothing', async () => {
  const repo = makeRepo({ assumed: 'a', deleted: 'a', skipped: 'a', sparse: 'a' });
  repo.git('update-index', '--assume-unchanged', 'assumed', 'deleted');
  repo.git('update-index', '--skip-worktree', 'skipped', 'sparse');
  repo.write({ assumed: 'b', deleted: null, skipped: 'b', sparse: null });
  const { files, show } = await snapshotOf(repo);
  expect(files.map((name) => `${name}=${show(name)}`)).toEqual(['assumed=b', 'skipped=b', 'sparse=a']);
});

test('whatever the tree lacks is named, and listed in the diff', async () => {
  const repo = makeRepo({ '.gitignore': '.env\ncache/\n', 'src/a': 'a', pipe: 'a' });
  repo.write({ huge: '', '.env': 'x', 'new/.env': 'x', 'new/b': 'b', 'cache/c': 'c', pipe: null });
  truncateSync(join(repo.path, 'huge'), 2 ** 30);
  execFileSync('mkfifo', [join(repo.path, 'pipe')]);
  repo.git('init', 'inner');
  repo.git('init', 'src');
  const { files, reasons, ignored } = await snapshotOf(repo);
  expect(files).toEqual(['.gitignore', 'new/b', 'pipe', 'src/a']);
  expect(ignored).toEqual(['.env', 'cache/', 'new/.env']);
  expect(reasons).toEqual({
    huge: 'too-large',
    pipe: 'unreadable',
    'inner/': 'nested-repository',
    'src/.git/': 'nested-repository',
  });

  const range = await jobs.resolveRange({ ...repo.at, base: 'main', scope: 'branch' });
  const entries = await jobs.diffFiles({ ...repo.at, ...range });
  expect(entries.map(({ path }) => path)).toEqual(['huge', 'inner/', 'new/b', 'pipe']);
  expect((await jobs.filePatches({ ...repo.at, files: entries }))[0].notes).toEqual([
    'Not read: an untracked file over 10 MB',
  ]);
});

test('files and directories without permission are named, and the rest is taken', async ({ skip }) => {
  const repo = makeRepo({ tracked: 'a' });
  repo.write({ tracked: 'changed', file: 'a', 'folder/a': 'a', fine: 'a' });
  const closed = ['tracked', 'file', 'folder'].map((name) => join(repo.path, name));
  for (const path of closed) chmodSync(path, 0);
  const readable = spawnSync('cat', [closed[0]]).status === 0;
  const { files, reasons } = await snapshotOf(repo).finally(() => chmodSync(closed[2], 0o700));
  skip(readable, 'permissions do not bind this user');
  expect(files).toEqual(['fine', 'tracked']);
  expect(reasons).toEqual({ tracked: 'unreadable', file: 'unreadable', 'folder/': 'unreadable' });
});

test('20,000 untracked files do not crowd out the few that matter', async () => {
  const repo = makeRepo();
  repo.write(Object.fromEntries(Array.from({ length: 20_000 }, (_, n) => [`env/${n % 20}/${n}`, ''])));
  repo.write({ 'src/new.js': 'x' });
  expect(await snapshotOf(repo)).toMatchObject({ files: ['README.md', 'src/new.js'], reasons: { 'env/': 'too-many' } });
});

test.for(['merge', 'rebase'])('a snapshot in the middle of a %s holds the files as they are', async (command) => {
  const repo = makeRepo({ both: 'a\n', dropped: 'a\n' });
  const agent = repo.addWorktree();
  agent.commit({ both: 'b\n', dropped: null });
  repo.commit({ both: 'c\n', dropped: 'c\n' });
  expect(() => agent.git(command, 'main')).toThrow();
  agent.write({ dropped: null });
  const conflicts = agent.git('ls-files', '--unmerged');
  const { files, show } = await snapshotOf(agent);
  expect(files).toEqual(['both']);
  expect(show('both')).toContain('<<<<<<<');
  expect(agent.git('ls-files', '--unmerged')).toBe(conflicts);
});

test('files, directories and links that trade places give the tree that git would', async () => {
  const repo = makeRepo({ file: 'a', 'folder/a': 'a', 'linked/a': 'a', 'target/a': 'b' });
  repo.write({ file: null, folder: null, linked: null });
  repo.write({ 'file/a': 'a', folder: 'a', intended: 'a' });
  symlinkSync('target', join(repo.path, 'linked'));
  repo.git('add', '-N', 'intended');
  const { tree } = await jobs.snapshot(repo.at);
  expect(tree).toBe(repo.git('rev-parse', `${repo.commit()}^{tree}`));
});

test('kept objects survive gc until their name is dropped', async () => {
  const { root, env, at, git, saved, write } = makeRepo();
  const trees = {};
  for (const name of ['pane 1', 'pane 1/turn', 'pane 10']) {
    write({ a: name });
    trees[name] = (await jobs.snapshot(at)).tree;
    await jobs.keepObjects({ root, env, name, objects: [trees[name]] });
  }
  git('gc', '--prune=now');
  for (const name in trees) expect(saved('show', `${trees[name]}:a`)).toBe(name);
  expect(git('log', '--all', '--format=%s')).toBe('Start');
  await jobs.dropObjects({ root, env, name: 'pane 1' });
  await maintain(await Git.open(at), 0);
  expect(() => saved('show', trees['pane 1'])).toThrow();
  expect(() => saved('show', trees['pane 1/turn'])).toThrow();
  expect(saved('show', `${trees['pane 10']}:a`)).toBe('pane 10');
});
