import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, readlinkSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import * as jobs from '../../src/worktree/jobs.ts';
import { copyIncluded } from '../../src/worktree/lifecycle/include.ts';
import { fillSubmodules } from '../../src/worktree/lifecycle/submodules.ts';
import { planUpdate } from '../../src/worktree/merge/update.ts';
import { test } from '../support/canopy.js';
import { needsProgram } from '../support/needs.js';
import { checkout, makeRepo } from '../support/repo.js';
import { worktreeOf } from './project.js';

const IDLE = ['--', 'sleep', '600'];

async function create({ path: root, env }, directory, options) {
  const request = { root, env, name: 'new', directory, branchPrefix: 'canopy/', taken: [], ...options };
  return checkout((await jobs.createWorktree(request)).path, env);
}

const addSubmodule = (repo, { root }, path) =>
  repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', root, path);

test("submodules come from the user's checkout, nested and unpushed, and are no work of the worktree's", async ({
  canopy,
}) => {
  const { repo } = canopy;
  const library = makeRepo({ 'README.md': '', '.gitignore': '.env\n' });
  addSubmodule(library, makeRepo({ 'deep.txt': 'deep' }), 'inner');
  library.commit();
  for (const path of ['vendor/lib', 'unused']) addSubmodule(repo, library, path);
  repo.git('-c', 'protocol.file.allow=always', 'submodule', 'update', '--init', '--recursive', 'vendor/lib');
  checkout(join(repo.root, 'vendor/lib'), repo.env).commit({ 'unpushed.txt': '', '.env': 'A=1' });
  repo.commit({ '.worktreeinclude': 'vendor/lib/.env\n' });
  repo.git('submodule', 'deinit', '--force', 'unused');

  await canopy.run(['new', 'fix', ...IDLE]);
  const fix = worktreeOf(canopy, 'fix');
  expect(['vendor/lib/unpushed.txt', 'vendor/lib/inner/deep.txt', 'unused/README.md'].map(fix.has)).toEqual([
    true,
    true,
    false,
  ]);
  expect(fix.git('status', '--porcelain')).toBe('');
  expect(fix.git('-C', 'vendor/lib', 'remote', 'get-url', 'origin')).toBe(library.root);
  expect(fix.read('vendor/lib/.env')).toBe('A=1');
  await canopy.run(['rm', 'fix']);
});

test('a submodule that only the branch has is fetched as git would, and nothing in a config is run', async () => {
  const repo = makeRepo();
  const [library, mark] = [makeRepo(), join(repo.sandbox, 'ran')];
  addSubmodule(repo, library, 'lib');
  repo.commit();
  for (const key of ['remote.origin.uploadpack', 'core.fsmonitor'])
    repo.git('-C', 'lib', 'config', key, `touch ${mark};`);
  const author = repo.addWorktree('next');
  addSubmodule(author, library, 'extra');
  author.git('update-index', '--cacheinfo', `160000,${library.commit({ 'later.txt': 'later' })},lib`);
  author.git('commit', '-m', 'Move on');

  const made = await create(repo, repo.sandbox, { base: 'next' });
  const fill = () => fillSubmodules({ ...made.at, root: repo.root });
  await expect(fill()).rejects.toThrow(/submodule extra.*'file' not allowed.*git submodule update/s);
  repo.git('config', '--global', 'protocol.file.allow', 'always');
  expect(await fill()).toEqual(['extra', 'lib']);
  expect([made.read('lib/later.txt'), made.read('extra/README.md')]).toEqual(['later', 'hello\n']);
  expect(existsSync(mark)).toBe(false);
});

test.for(['blob:none', 'tree:0'])('a clone with %s fetches for an action, and not for a scan', async (filter) => {
  const origin = makeRepo({ 'a.txt': 'one\n' });
  origin.git('config', 'uploadpack.allowFilter', 'true');
  origin.git('checkout', '-b', 'feat');
  origin.commit({ 'a.txt': 'feat\n' });
  origin.git('checkout', 'main');
  origin.commit({ 'a.txt': 'two\n' });
  const clone = checkout(join(origin.sandbox, 'clone'), origin.env);
  origin.git('clone', `--filter=${filter}`, `file://${origin.root}`, clone.path);
  origin.commit({ 'a.txt': 'feat\n', 'b.txt': 'new\n' });
  clone.git('fetch');
  const mark = join(origin.sandbox, 'ran');
  clone.git('config', 'remote.origin.uploadpack', `touch ${mark};`);

  const made = await create(clone, origin.sandbox, { branch: 'feat' });
  expect(made.read('a.txt')).toBe('feat\n');
  expect(await jobs.summarise({ ...made.at, base: 'main', background: true })).toMatchObject({ added: 1, removed: 1 });
  const missing = () => clone.git('rev-list', '--objects', '--missing=print', '--quiet', '--no-walk', 'origin/main');
  const update = { ...made.at, base: 'origin/main' };
  await planUpdate({ ...update, background: true }).catch(() => {});
  expect(missing()).not.toBe('');
  expect((await planUpdate(update)).conflicts).toEqual([]);
  expect([missing(), existsSync(mark)]).toEqual(['', false]);
});

test('git-crypt finds its key once it is trusted, for canopy and for plain git', async ({ skip }) => {
  needsProgram({ skip }, 'git-crypt');
  const repo = makeRepo();
  repo.git('crypt', 'init');
  repo.commit({ '.gitattributes': 'secret filter=git-crypt\n', secret: 'one\n' });
  await expect(create(repo, repo.sandbox)).rejects.toThrow(/canopy trust/);
  const trusted = (await jobs.repositoryPrograms(repo)).map(({ id }) => id);
  const made = await create(repo, repo.sandbox, { trusted });
  expect(made.read('secret')).toBe('one\n');
  made.commit({ secret: 'two\n' });
  expect(made.git('cat-file', 'blob', 'HEAD:secret')).toContain('GITCRYPT');
});

test("husky's hooks meet a worktree's commits, and post-checkout runs once it is trusted", async ({ canopy }) => {
  const { repo } = canopy;
  const hooks = { '.husky/_/commit-msg': 'exit 1', '.husky/_/post-checkout': 'echo "$@" >arguments' };
  repo.write({ ...hooks, '.husky/_/.gitignore': '*' });
  for (const name of Object.keys(hooks)) chmodSync(join(repo.root, name), 0o755);
  repo.git('config', 'core.hooksPath', '.husky/_');

  expect((await canopy.attempt(['new', 'a', ...IDLE])).stderr).toMatch(/not run: .*_\/post-checkout.*canopy trust/);
  const first = worktreeOf(canopy, 'a');
  expect(first.git('status', '--porcelain')).toBe('');
  expect(() => first.commit()).toThrow();
  await canopy.run(['trust', '--yes']);
  await canopy.run(['new', 'b', ...IDLE]);
  expect(worktreeOf(canopy, 'b').read('arguments')).toBe(`${'0'.repeat(40)} ${repo.git('rev-parse', 'HEAD')} 1\n`);
});

test('links, pipes, clones and folders that are listed arrive usable', async () => {
  const repo = makeRepo({ '.gitignore': '*.local\nclone/\nempty/\nlinked\n', 'tracked.txt': 'main' });
  const at = (name) => join(repo.root, name);
  repo.write({ '../beside/key': 'outside', 'unlisted.local': 'unlisted', 'venv/.gitignore': '*', 'venv/tool': 'tool' });
  const links = { 'out.local': '../beside/key', 'in.local': 'unlisted.local', 'own.local': at('tracked.txt') };
  for (const [name, target] of Object.entries({ ...links, linked: '../beside' })) symlinkSync(target, at(name));
  repo.write({ 'lib/cli.local': '', 'dist/cli.local': '', 'node_modules/.gitignore': '*' });
  const built = { 'node_modules/cli': '../lib/cli.local', 'built.local': 'dist/cli.local' };
  for (const [name, target] of Object.entries(built)) symlinkSync(target, at(name));
  execFileSync('mkfifo', [at('pipe.local')]);
  mkdirSync(at('empty'), { mode: 0o700 });
  repo.git('clone', '.', 'clone');
  symlinkSync(repo.root, join(repo.sandbox, 'typed'));
  const python = (top, typed = top) => ({
    'venv/bin/pip': `#!${top}/venv/bin/python\n`,
    'venv/bin/activate': `VIRTUAL_ENV="${typed}/venv"\n`,
    'venv/lib/python3/site-packages/app.pth': `${top}\n${repo.root}2/src\n`,
    'venv/lib/python3/site-packages/__editable___app_finder.py': `MAPPING = {'app': '${top}/app'}\n`,
  });
  repo.write({ 'venv/pyvenv.cfg': '', ...python(repo.root, join(repo.sandbox, 'typed')) });

  const made = await create(repo, join(repo.sandbox, 'far/away'));
  const patterns = [
    '*.local',
    '!unlisted.local',
    '!cli.local',
    'node_modules/',
    'venv/',
    'clone/',
    'empty/',
    'linked/',
  ];
  expect((await copyIncluded({ ...made.at, root: repo.root, patterns })).notIgnored).toEqual([]);
  const read = ['out.local', 'in.local', 'linked/key', 'venv/tool'].map((name) => made.read(name));
  expect(read).toEqual(['outside', 'unlisted', 'outside', 'tool']);
  expect(readlinkSync(join(made.path, 'own.local'))).toBe('tracked.txt');
  for (const [name, text] of Object.entries(python(made.path))) expect(made.read(name)).toBe(text);
  expect(repo.read('venv/bin/pip')).toBe(python(repo.root)['venv/bin/pip']);
  for (const [name, target] of Object.entries(built)) expect(readlinkSync(join(made.path, name))).toBe(target);
  expect(statSync(join(made.path, 'pipe.local')).isFIFO()).toBe(true);
  expect(statSync(join(made.path, 'empty')).mode & 0o777).toBe(0o700);
  expect(made.git('-C', 'clone', 'rev-parse', '--show-toplevel')).toBe(join(made.path, 'clone'));
  expect(made.git('status', '--porcelain')).toBe('');
});
