import { spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { spawn as spawnOnTerminal } from 'node-pty';
import { expect, test } from 'vitest';
import { Git } from '../../src/worktree/git/runner.ts';
import * as jobs from '../../src/worktree/jobs.ts';
import { checkout, makeRepo } from '../support/repo.js';

/** A repository with an edit, and a program that only leaves a mark when it is run. */
function withProbe(attributes = '') {
  const repo = makeRepo({ '.gitattributes': `${attributes}\n`, 'a.txt': 'one\n' });
  repo.git('checkout', '-b', 'other');
  repo.commit({ 'a.txt': 'other\n' });
  repo.git('checkout', 'main');
  repo.commit({ 'a.txt': 'two\n' });
  repo.write({ 'a.txt': 'six\n' });
  const mark = join(repo.sandbox, 'ran');
  const install = (file) => {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, `#!/bin/sh\n: > '${mark}'\nexit 1\n`, { mode: 0o755 });
    return file;
  };
  const ran = () => {
    const found = existsSync(mark);
    rmSync(mark, { force: true });
    return found;
  };
  const plainGit = (args, input = '') => spawnSync('git', args, { cwd: repo.path, env: repo.env, input });
  return { ...repo, install, probe: install(join(repo.sandbox, 'probe')), ran, plainGit };
}

const create = ({ root, env, sandbox }, options) =>
  jobs.createWorktree({ root, env, name: 'new', directory: sandbox, branchPrefix: 'canopy/', taken: [], ...options });

/** Calls every job. Those that write files may refuse for want of trust. */
async function runEveryJob(repo) {
  const called = new Set();
  const call = (name, request) => {
    called.add(name);
    return { ...jobs }[name]({ ...repo.at, root: repo.root, base: 'main', ...request });
  };
  const unlessUntrusted = (error) => void expect(error.message).toContain('canopy trust');
  await call('findProject', { cwd: repo.path });
  for (const name of ['listBranches', 'listWorktrees', 'repositoryPrograms', 'summarise', 'snapshot', 'listFiles'])
    await call(name);
  const range = await call('resolveRange', { scope: 'branch' });
  const file = (await call('diffFiles', range)).find(({ path }) => path === 'a.txt');
  expect((await call('filePatches', { files: [file] }))[0].hunks[0].lines.map(({ text }) => text)).toEqual([
    'two',
    'six',
  ]);
  await call('diffText', range);
  await call('linesChanged', range);
  await call('branchCommits', { base: 'other' });
  await call('followsFork', { branches: ['main'] });
  const late = await call('snapshot');
  await call('backdateSnapshot', { late, since: 0 });
  await expect(call('markResolved', { file })).rejects.toThrow('no longer in conflict');
  await call('unseenTree', { ...range, viewed: { 'a.txt': file } });
  await call('followLines', { fromBlob: file.oldBlob, toBlob: file.newBlob, ranges: [] });
  await call('blobContent', { blob: file.oldBlob });
  for (const name of ['fileContent', 'fileIfChanged', 'locateFile']) await call(name, { file: 'a.txt' });
  await call('fileBytes', { file: 'a.txt', offset: 0 });
  await call('branchStart');
  await call('searchDiff', { ...range, text: 'six' });
  await call('recognisePaths', { cwd: repo.path, words: ['a.txt'] });
  const { anchor } = await call('anchorComment', { file: 'a.txt', start: 1, end: 1 });
  await call('placeComments', { anchors: [anchor] });
  const reverted = await call('revert', { file, keepAs: 'undo' }).catch(unlessUntrusted);
  await call('undoRevert', reverted ?? { changes: [] });
  await call('keepObjects', { name: 'turn', objects: [range.to] });
  await call('openStore', {});
  await call('dropObjects', { name: 'turn' });
  await call('keysIn');
  await call('latestFilesOn', { key: '1', head: null });
  await call('followWorktrees', { worktrees: [{ path: join(repo.sandbox, 'gone'), places: [] }] });
  for (const name of ['findWorktrees', 'reviewRecords'])
    await call(name, { folder: repo.sandbox, branchPrefix: '', known: true, listed: [], removed: [] });
  const request = { name: 'new', directory: repo.sandbox, branchPrefix: '', taken: [] };
  const made = await call('createWorktree', request).catch(unlessUntrusted);
  expect(await call('discardNewWorktree', made)).toEqual({ discarded: made !== undefined });
  // These two need bubblewrap. test/containment/sandbox-git.slow.test.js shows that they run nothing of the agent's.
  expect([...called, 'prepareSandbox', 'exchangeWithSandbox'].sort()).toEqual(Object.keys(jobs).sort());
}

const DIFF = ['diff', '--no-ext-diff', '--no-textconv'];

test.for([
  ['core.fsmonitor', '', ['status']],
  ['diff.external', '', ['diff']],
  ['diff.x.command', '*.txt diff=x', ['diff']],
  ['diff.x.textconv', '*.txt diff=x', ['diff']],
  ['filter.x.clean', '*.txt filter=x', DIFF],
  ['filter.x.smudge', '*.txt filter=x', ['cat-file', '--filters', 'HEAD:a.txt']],
  ['filter.x.process', '*.txt filter=x', DIFF],
  ['filter.A=b.c.clean', '*.txt filter=A=b.c', DIFF],
  ['filter..clean', '*.txt filter=', DIFF],
])('%s runs under plain git and under no job', async ([key, attributes, args]) => {
  const repo = withProbe(attributes);
  repo.git('config', key, repo.probe);
  repo.plainGit(args);
  expect(repo.ran()).toBe(true);
  await runEveryJob(repo);
  expect(repo.ran()).toBe(false);
});

const CREDENTIAL = 'protocol=https\nhost=example.invalid\n\n';

// No job has a use for these commands yet, so the runner itself is given them too.
test.for([
  ['merge.x.driver', ['cherry-pick', '--no-commit', 'other']],
  ['gpg.program', ['commit-tree', '-S', '-m', 'x', 'HEAD^{tree}']],
  ['gpg.ssh.program', ['-c', 'gpg.format=ssh', 'commit-tree', '-Skey', '-m', 'x', 'HEAD^{tree}']],
  ['core.sshCommand', ['ls-remote', 'ssh://example.invalid/x']],
  ['credential.helper', ['credential', 'fill'], CREDENTIAL],
  ['credential.https://example.invalid.helper', ['credential', 'fill'], CREDENTIAL],
  ['core.askPass', ['credential', 'fill'], CREDENTIAL],
  ['core.editor', ['commit', '--allow-empty']],
])('%s runs under plain git, and under neither a job nor the runner', async ([key, args, input]) => {
  const repo = withProbe('*.txt merge=x');
  repo.env.GIT_TERMINAL_PROMPT = '0';
  repo.git('config', key, repo.probe);
  await runEveryJob(repo);
  repo.git('reset', '--hard');
  await (await Git.open(repo.at)).textOrNull(args, { input });
  expect(repo.ran()).toBe(false);
  repo.git('reset', '--hard');
  repo.plainGit(args, input);
  expect(repo.ran()).toBe(true);
});

test('core.pager runs under plain git on a terminal and under no job', async () => {
  const repo = withProbe();
  repo.git('config', 'core.pager', repo.probe);
  repo.git('config', 'pager.diff-tree', repo.probe);
  await new Promise((resolve) => spawnOnTerminal('git', ['diff'], { cwd: repo.path, env: repo.env }).onExit(resolve));
  expect(repo.ran()).toBe(true);
  await runEveryJob(repo);
  expect(repo.ran()).toBe(false);
});

test.for([
  ['.git/hooks/post-checkout', ['checkout', '-b', 'x']],
  ['.git/hooks/reference-transaction', ['update-ref', 'refs/x', 'HEAD']],
  ['.git/hooks/post-index-change', ['add', 'a.txt']],
  ['.git/elsewhere/reference-transaction', ['update-ref', 'refs/x', 'HEAD']],
])('the hook %s runs under plain git and under no job', async ([hook, args]) => {
  const repo = withProbe();
  const command = repo.install(join(repo.path, hook));
  if (hook.includes('elsewhere')) repo.git('config', 'core.hooksPath', dirname(hook));
  repo.plainGit(args);
  expect(repo.ran()).toBe(true);
  await runEveryJob(repo);
  expect(repo.ran()).toBe(false);
  expect(await jobs.repositoryPrograms(repo)).toMatchObject([{ kind: 'hook', command }]);
});

test.for([
  ['an include', (repo, file) => repo.git('config', 'include.path', file)],
  ['an include for other branches', (repo, file) => repo.git('config', 'includeIf.onbranch:[!m]*.path', file)],
  [
    'per-worktree config',
    (repo, file) => {
      repo.git('config', 'extensions.worktreeConfig', 'true');
      repo.write({ '.git/config.worktree': readFileSync(file) });
    },
  ],
])('a filter named by %s runs under plain git and under no job', async ([, configure]) => {
  const repo = withProbe('*.txt filter=x');
  const file = join(repo.sandbox, 'included');
  writeFileSync(file, `[filter "x"]\nclean = ${repo.probe}\nsmudge = ${repo.probe}\n`);
  configure(repo, file);
  repo.plainGit(['worktree', 'add', '../plain']);
  expect(repo.ran()).toBe(true);
  await runEveryJob(repo);
  expect(repo.ran()).toBe(false);
});

test("a submodule's filter runs under plain git and under no job", async () => {
  const repo = withProbe();
  const source = makeRepo({ '.gitattributes': '*.txt filter=x\n', 'b.txt': 'one\n' });
  repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', source.path, 'lib');
  repo.git('commit', '-m', 'Add lib');
  const lib = checkout(join(repo.path, 'lib'), repo.env);
  lib.git('config', 'filter.x.clean', repo.probe);
  lib.write({ 'b.txt': 'two\n' });
  repo.plainGit(['status']);
  expect(repo.ran()).toBe(true);
  await runEveryJob(repo);
  expect(repo.ran()).toBe(false);
});

test('a missing object is fetched by plain git and by no job', async () => {
  const repo = withProbe();
  const blob = repo.git('rev-parse', 'HEAD:a.txt');
  const remote = `[remote "origin"]\nurl = ${repo.home}\npromisor = true\nuploadpack = ${repo.probe}\n`;
  appendFileSync(join(repo.path, '.git/config'), remote);
  repo.write({ [`.git/objects/${blob.slice(0, 2)}/${blob.slice(2)}`]: null });
  repo.plainGit(['cat-file', 'blob', blob]);
  expect(repo.ran()).toBe(true);
  await expect(jobs.summarise({ ...repo.at, base: 'main' })).rejects.toThrow(blob);
  await expect(create(repo)).rejects.toThrow(blob);
  expect(repo.ran()).toBe(false);
});

test('inherited git variables and a relative PATH are dropped', async () => {
  const repo = withProbe();
  const other = makeRepo();
  repo.install(join(repo.path, 'git'));
  const env = {
    ...repo.env,
    PATH: `.:${repo.env.PATH}`,
    GIT_DIR: join(other.path, '.git'),
    GIT_WORK_TREE: other.path,
    GIT_INDEX_FILE: join(other.path, 'index'),
    GIT_CONFIG: '/dev/null',
    GIT_EXTERNAL_DIFF: repo.probe,
  };
  await runEveryJob({ ...repo, at: { path: repo.path, env } });
  expect(repo.ran()).toBe(false);
  expect(readdirSync(other.path)).toEqual(['.git', 'README.md']);
});

const ROT13 = 'tr a-z n-za-m';

test("the user's own filter keeps working, even where the repository redefines it", async () => {
  const repo = withProbe('*.txt filter=x');
  repo.git('config', '--global', 'filter.x.clean', ROT13);
  repo.git('config', 'filter.x.clean', repo.probe);
  const { tree } = await jobs.snapshot(repo.at);
  expect(repo.saved('cat-file', 'blob', `${tree}:a.txt`)).toBe('fvk');
  expect(repo.ran()).toBe(false);
});

test('Git LFS keeps working, without the extensions that the repository names', async ({ skip }) => {
  skip(spawnSync('git-lfs').status !== 0 && !process.env.CI, 'git-lfs is not installed');
  const repo = withProbe('*.bin filter=lfs');
  repo.git('lfs', 'install', '--skip-repo');
  repo.commit({ 'big.bin': 'content' });
  const agent = checkout((await create(repo)).path, repo.env);
  expect(agent.read('big.bin')).toBe('content');
  agent.write({ 'big.bin': 'changed' });
  const { tree } = await jobs.snapshot(agent.at);
  expect(repo.saved('show', `${tree}:big.bin`)).toContain('oid sha256:');

  repo.git('config', 'lfs.extension.x.clean', repo.probe);
  repo.plainGit(['hash-object', 'big.bin']);
  expect(repo.ran()).toBe(true);
  await Promise.allSettled([jobs.snapshot(agent.at)]);
  expect(repo.ran()).toBe(false);
});

test('a repository that needs its own filter is checked out only once that exact filter is trusted', async () => {
  const repo = makeRepo();
  for (const step of ['clean', 'smudge']) repo.git('config', `filter.crypt.${step}`, ROT13);
  repo.git('config', 'filter.crypt.required', 'true');
  expect((await create(repo, { name: 'unused' })).name).toBe('unused');
  repo.commit({ '.gitattributes': 'secret filter=crypt\n', secret: 'plain' });
  await expect(create(repo)).rejects.toThrow(/"crypt".*canopy trust/);
  expect(existsSync(join(repo.sandbox, 'new'))).toBe(false);
  expect((await jobs.snapshot(repo.at)).withheldFilters).toEqual(['crypt']);

  const programs = await jobs.repositoryPrograms(repo);
  expect(programs.map(({ name, command }) => `${name}=${command}`)).toEqual([
    `filter.crypt.clean=${ROT13}`,
    `filter.crypt.smudge=${ROT13}`,
  ]);
  const trusted = programs.map(({ id }) => id);
  expect(checkout((await create(repo, { trusted })).path, repo.env).read('secret')).toBe('plain');
  repo.git('config', 'filter.crypt.smudge', 'cat');
  await expect(create(repo, { trusted })).rejects.toThrow(/canopy trust/);
});

test('a call that hangs, or prints without end, is stopped', async () => {
  const repo = withProbe('*.txt filter=slow');
  repo.git('config', '--global', 'filter.slow.clean', 'sleep 600');
  const git = await Git.open(repo.at);
  await expect(git.text(['hash-object', 'a.txt'], { timeoutMs: 200 })).rejects.toThrow(/took over 0.2 s/);
  await expect(git.text(['-c', 'alias.flood=!yes', 'flood'], { outputCap: 2 ** 20 })).rejects.toThrow(/over 1 MB/);
});
