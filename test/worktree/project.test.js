import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as jobs from '../../src/worktree/jobs.ts';
import { checkout, makeRepo } from '../support/repo.js';

test('the project is the main checkout, from wherever within it', async () => {
  const { root, env, sandbox, addWorktree } = makeRepo({ 'a/b/c': '' });
  symlinkSync(root, join(sandbox, 'link'));
  const places = [root, join(root, 'a/b'), join(root, '.git'), join(sandbox, 'link/a'), join(addWorktree().path, 'a')];
  for (const cwd of places) expect(await jobs.findProject({ cwd, env })).toEqual({ root, isRepository: true });
});

test('outside a repository, or without git, the project is the directory', async () => {
  const { root, home, env } = makeRepo();
  expect(await jobs.findProject({ cwd: home, env })).toEqual({ root: home, isRepository: false });
  expect(await jobs.findProject({ cwd: root, env: { PATH: home } })).toEqual({ root, isRepository: false });
  await expect(jobs.findProject({ cwd: join(home, 'gone'), env })).rejects.toThrow(/is missing/);
});

test('a submodule is a project of its own, from its worktrees too', async () => {
  const repo = makeRepo();
  repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', makeRepo().path, 'lib');
  const [lib, linked] = [join(repo.root, 'lib'), join(repo.sandbox, 'linked')];
  checkout(lib, repo.env).git('worktree', 'add', linked);
  for (const cwd of [lib, linked]) expect((await jobs.findProject({ cwd, env: repo.env })).root).toBe(lib);
});

test('a bare repository is refused, but its worktrees share a project', async () => {
  const { git, sandbox, env } = makeRepo();
  const [root, linked] = [join(sandbox, 'bare.git'), join(sandbox, 'linked')];
  git('clone', '--bare', '.', root);
  git('-C', root, 'worktree', 'add', linked);
  await expect(jobs.findProject({ cwd: root, env })).rejects.toThrow(/bare repository/);
  expect(await jobs.findProject({ cwd: linked, env })).toMatchObject({ root, isRepository: true, current: linked });
  const made = await jobs.createWorktree({ root, env, name: 'a', directory: sandbox, branchPrefix: '', taken: [] });
  expect(checkout(made.path, env).read('README.md')).toBe('hello\n');
});

test("another user's repository gets git's remedy", async () => {
  const { root, env, home, git } = makeRepo();
  const wrapper = `#!/bin/sh\nGIT_TEST_ASSUME_DIFFERENT_OWNER=1 exec ${git('--exec-path')}/git "$@"\n`;
  writeFileSync(join(home, 'git'), wrapper, { mode: 0o755 });
  const asStranger = jobs.findProject({ cwd: root, env: { ...env, PATH: home } });
  await expect(asStranger).rejects.toThrow(/belongs to another user.*safe\.directory/);
});

test('a worktree deleted by hand is listed as missing', async () => {
  const { root, env, addWorktree, git } = makeRepo();
  const [kept, gone] = [addWorktree('a'), addWorktree('b')];
  kept.git('checkout', '--detach');
  rmSync(gone.path, { recursive: true });
  const head = git('rev-parse', 'HEAD');
  expect(await jobs.listWorktrees({ root, env })).toEqual([
    { path: kept.path, branch: null, head, missing: false },
    { path: gone.path, branch: 'b', head, missing: true },
  ]);
  await expect(jobs.snapshot(gone.at)).rejects.toThrow(/is missing/);
});

test('a folder that is no checkout never falls back to the repository around it', async () => {
  const { root, env } = makeRepo();
  mkdirSync(join(root, 'inner'));
  await expect(jobs.snapshot({ path: join(root, 'inner'), env })).rejects.toThrow(/not a git repository/);
});

test('branches are listed local first, without the remote HEAD', async () => {
  const { root, env, git } = makeRepo();
  git('remote', 'add', 'origin', root);
  git('fetch', 'origin');
  git('remote', 'set-head', 'origin', 'main');
  expect(await jobs.listBranches({ root, env })).toEqual({ current: 'main', branches: ['main', 'origin/main'] });
});
