import { chmodSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect } from 'vitest';
import { isRunning, test } from '../support/canopy.js';
import { checkout, makeRepo } from '../support/repo.js';
import { collectGarbage, has, OVERSIZED, refused, stateOf, worktree } from './steps.js';

test('unmerged commits need --force, and come back even after their branch and a gc', async ({ canopy }) => {
  const fix = await worktree(canopy, 'fix');
  const commit = fix.commit({ 'a.txt': 'work\n' });
  await refused(canopy, ['rm', 'fix'], /commits that main lacks.*--force/);
  expect(isRunning(fix.pid)).toBe(true);

  expect(await canopy.json(['rm', 'fix', '--force'])).toMatchObject({ keptBranch: 'canopy/fix', setAside: null });
  expect(readdirSync(`${canopy.repo.root}.worktrees`)).toEqual([]);
  expect(canopy.repo.git('worktree', 'list').split('\n')).toHaveLength(1);
  canopy.repo.git('branch', '-D', 'canopy/fix');
  collectGarbage(canopy.repo);
  await canopy.run(['stop']);

  expect(await canopy.json(['restore', 'fix'])).toMatchObject({ path: fix.path, branch: 'canopy/fix', base: 'main' });
  expect([fix.git('rev-parse', 'HEAD'), fix.git('status', '--porcelain')]).toEqual([commit, '']);
  expect(await canopy.json(['worktrees', '--removed'])).toEqual([]);
  canopy.repo.git('fsck');
});

test('hidden untracked files count, processes stop first, and the index comes back', async ({ canopy }) => {
  canopy.repo.git('config', 'status.showUntrackedFiles', 'no');
  const script = 'trap "echo last words > late.txt; exit" HUP; echo ready; while :; do sleep 0.1; done';
  const pane = await canopy.json(['new', 'fix', '--', 'bash', '-c', script]);
  await canopy.captured('fix', 'ready');
  const fix = checkout(pane.worktree, canopy.repo.env);
  fix.write({ 'new.txt': 'new\n' });
  await refused(canopy, ['rm', 'fix'], /uncommitted changes/);
  fix.write({ 'README.md': 'only staged\n' });
  fix.git('add', 'README.md');
  fix.write({ 'README.md': 'edited\n' });

  await canopy.run(['rm', 'fix', '--force']);
  expect([has(fix), isRunning(pane.pid)]).toEqual([false, false]);
  collectGarbage(canopy.repo);
  await canopy.run(['restore', 'fix']);
  expect(['README.md', 'new.txt', 'late.txt'].map((file) => fix.read(file))).toEqual([
    'edited\n',
    'new\n',
    'last words\n',
  ]);
  expect(fix.git('show', ':README.md')).toBe('only staged');
});

test('a check that fails counts as unmerged work', async ({ canopy }) => {
  const fix = await worktree(canopy, 'fix');
  fix.write({ 'new.txt': 'new\n', '.git': null });
  await refused(canopy, ['rm', 'fix'], /could not be checked/);
  await canopy.run(['rm', 'fix', '--force']);
  await canopy.run(['restore', 'fix']);
  expect(fix.git('status', '--porcelain')).toBe('?? new.txt');
});

test('ignored files are set aside and come back, and caches do not', async ({ canopy }) => {
  canopy.repo.commit({ '.gitignore': '.env\ndata/\nnode_modules/\n', '.gitattributes': '*.bat text\n' });
  const fix = await worktree(canopy, 'fix');
  fix.commit({ 'run.bat': 'converted\r\n' });
  await canopy.run(['merge', 'fix']);
  fix.write({ '.env': 'KEY=1\n', 'data/app.db': 'rows', 'web/node_modules/a/package.json': '' });
  fix.write({ 'web/node_modules/.package-lock.json': '"node_modules/a"' });
  chmodSync(fix.path, 0o755);
  chmodSync(join(fix.path, 'README.md'), 0o600);
  const { setAside } = await canopy.json(['rm', 'fix']);
  expect(readdirSync(setAside).sort()).toEqual(['.env', 'README.md', 'data', 'run.bat']);
  await canopy.run(['restore', 'fix']);
  expect(['.env', 'data/app.db', 'run.bat'].map((file) => fix.read(file))).toEqual([
    'KEY=1\n',
    'rows',
    'converted\r\n',
  ]);
});

test('the main checkout, a stranger, a replaced folder and a shared worktree stay', async ({ canopy }) => {
  await canopy.shell('here');
  await refused(canopy, ['rm', 'here', '--force'], /not in a worktree that canopy made/);
  const stranger = canopy.repo.addWorktree('stranger');
  await refused(canopy, ['rm', stranger.path, '--force'], /no pane or worktree/);
  await canopy.run(['open', stranger.path]);
  await refused(canopy, ['rm', 'stranger', '--force'], /canopy did not create/);

  const swapped = await worktree(canopy, 'swapped');
  swapped.write({ '.git': null });
  swapped.git('init', '--quiet');
  await refused(canopy, ['rm', 'swapped', '--force'], /no longer a worktree/);

  const fix = await worktree(canopy, 'fix');
  await canopy.run(['new', 'server', '--in', 'fix']);
  await refused(canopy, ['rm', 'fix', '--force'], /in use by server/);
  expect([canopy.repo, stranger, swapped, fix].every((each) => has(each, 'README.md'))).toBe(true);
  await canopy.run(['rm', 'fix', '--close-panes']);
  expect(await canopy.pane('server')).toBeUndefined();
});

test('a worktree whose name has been used again comes back under another', async ({ canopy }) => {
  const first = await worktree(canopy, 'fix');
  first.write({ 'a.txt': 'first\n' });
  await canopy.run(['rm', 'fix', '--force']);
  const second = await worktree(canopy, 'fix');
  second.commit({ 'a.txt': 'second\n' });
  const back = await canopy.json(['restore', 'fix']);
  expect(back).toMatchObject({ name: 'fix-2', branch: 'canopy/fix-2' });
  expect(checkout(back.path, first.env).git('status', '--porcelain')).toBe('?? a.txt');
  expect([second.read('a.txt'), second.git('status', '--porcelain')]).toEqual(['second\n', '']);
});

test('removal reads the real HEAD, and keeps commits that only its reflog knows', async ({ canopy }) => {
  const fix = await worktree(canopy, 'fix');
  fix.git('checkout', '--detach');
  const abandoned = fix.commit({ 'a.txt': 'abandoned\n' });
  fix.git('checkout', '--detach', 'main');
  const head = fix.commit({ 'a.txt': 'detached\n' });
  await refused(canopy, ['rm', 'fix'], /commits that main lacks/);
  await canopy.run(['rm', 'fix', '--force']);
  collectGarbage(canopy.repo);
  expect(await canopy.json(['restore', 'fix'])).toMatchObject({ branch: null });
  expect([fix.git('rev-parse', 'HEAD'), fix.git('show', `${abandoned}:a.txt`)]).toEqual([head, 'abandoned']);
});

test("a submodule's local commit and edits come back", async ({ canopy }) => {
  const submodule = (at, ...args) => at.git('-c', 'protocol.file.allow=always', 'submodule', '--quiet', ...args);
  submodule(canopy.repo, 'add', makeRepo().root, 'lib');
  canopy.repo.commit();
  const fix = await worktree(canopy, 'fix');
  submodule(fix, 'update', '--init');
  const lib = checkout(join(fix.path, 'lib'), fix.env);
  lib.commit({ 'local.txt': 'local\n' });
  lib.write({ 'README.md': 'edited\n' });
  const before = stateOf(lib);
  await refused(canopy, ['rm', 'fix'], /work in the submodule lib/);
  await canopy.run(['rm', 'fix', '--force']);
  await canopy.run(['restore', 'fix']);
  expect(stateOf(lib)).toBe(before);
});

test.for([
  ['still lists', () => {}],
  ['has pruned', (repo) => repo.git('worktree', 'prune')],
])('a worktree deleted by hand, which git %s, keeps its commits', async ([, prune], { canopy }) => {
  const fix = await worktree(canopy, 'fix');
  fix.commit({ 'a.txt': 'work\n' });
  rmSync(fix.path, { recursive: true });
  prune(canopy.repo);
  expect(await canopy.json(['worktrees'])).toMatchObject([{ name: 'fix', missing: true }]);
  await refused(canopy, ['merge', 'fix'], /missing/);
  await refused(canopy, ['rm', 'fix'], /commits that main lacks/);
  await canopy.run(['rm', 'fix', '--force']);
  await canopy.run(['restore', 'fix']);
  expect([fix.read('a.txt'), fix.git('status', '--porcelain', '--branch')]).toEqual(['work\n', '## canopy/fix']);
});

test('a worktree whose folder and branch were deleted by hand comes back from its last checkpoint', async ({
  canopy,
}) => {
  const fix = await worktree(canopy, 'fix');
  const commit = fix.commit({ 'a.txt': 'committed\n' });
  fix.write({ 'b.txt': 'uncommitted\n' });
  await canopy.run(['checkpoint', 'fix']);
  canopy.repo.git('worktree', 'remove', '--force', fix.path);
  canopy.repo.git('branch', '-D', 'canopy/fix');
  collectGarbage(canopy.repo);
  await canopy.run(['rm', 'fix', '--force']);
  await canopy.run(['restore', 'fix']);
  expect([fix.git('rev-parse', 'HEAD'), fix.read('b.txt')]).toEqual([commit, 'uncommitted\n']);
  expect(fix.git('status', '--porcelain', '--branch')).toBe('## canopy/fix\n?? b.txt');
  canopy.repo.git('fsck');
});

test('a squash is recognised by content, after the base has changed the same lines', async ({ canopy }) => {
  const { repo } = canopy;
  const fix = await worktree(canopy, 'fix');
  fix.commit({ 'README.md': 'one\n' });
  fix.commit({ 'README.md': 'two\n' });
  repo.git('merge', '--squash', 'canopy/fix');
  repo.commit();
  repo.commit({ 'README.md': 'three\n' });
  expect(await canopy.json(['conflicts'])).toEqual([]);
  expect(await canopy.json(['merge', 'fix'])).toMatchObject({ commit: null, conflicts: [] });
  expect(await canopy.json(['rm', 'fix'])).toMatchObject({ keptBranch: null });
  expect(repo.git('branch', '--list', 'canopy/*')).toBe('');
});

test('what a snapshot can miss survives checkpoint, rewind, removal and restore', async ({ canopy }) => {
  canopy.repo.commit({ 'quick.txt': 'aaa\n', 'assumed.txt': 'aaa\n', 'src/a.js': '' });
  const fix = await worktree(canopy, 'fix');
  const clean = await canopy.json(['checkpoint', 'fix']);
  fix.git('update-index', '--assume-unchanged', 'assumed.txt');
  const files = { 'quick.txt': 'bbb\n', 'assumed.txt': 'bbb\n', 'big.bin': OVERSIZED, 'nested/n.txt': 'n\n' };
  fix.write(files);
  const nested = ['nested', 'src'].map((folder) => checkout(join(fix.path, folder), fix.env));
  const heads = nested.map((each) => each.git('init', '--quiet') + each.commit());

  const full = await canopy.json(['checkpoint', 'fix']);
  expect(full.lacks.sort()).toEqual(['big.bin', 'nested/', 'src/.git/']);
  await canopy.run(['rewind', 'fix', clean.id]);
  expect([fix.read('quick.txt'), fix.read('assumed.txt'), has(fix, 'big.bin')]).toEqual(['aaa\n', 'aaa\n', true]);
  await canopy.run(['rewind', 'fix', full.id]);
  await canopy.run(['rm', 'fix', '--force']);
  collectGarbage(canopy.repo);
  await canopy.run(['restore', 'fix']);
  for (const [file, content] of Object.entries(files)) expect(fix.read(file) === content, file).toBe(true);
  expect(nested.map((each) => each.git('rev-parse', 'HEAD'))).toEqual(heads);

  fix.write({ 'big.bin': null });
  await refused(canopy, ['rewind', 'fix', full.id], /cannot bring back big\.bin/);
});

test('a worktree in the middle of a merge comes back in the middle of it', async ({ canopy }) => {
  const fix = await worktree(canopy, 'fix');
  fix.commit({ 'README.md': 'mine\n' });
  canopy.repo.commit({ 'README.md': 'theirs\n' });
  expect(() => fix.git('merge', 'main')).toThrow();
  const before = stateOf(fix);
  await refused(canopy, ['merge', 'fix'], /middle of a merge/);
  await canopy.run(['rm', 'fix', '--force']);
  collectGarbage(canopy.repo);
  await canopy.run(['restore', 'fix']);
  expect(stateOf(fix)).toBe(before);
});

test('keep removes the attempts that were started with it, and no other worktree', async ({ canopy }) => {
  for (const agent of ['claude', 'codex']) canopy.install(agent, 'exec cat');
  const [, second] = await canopy.json(['new', 'fix', '--agent', 'claude,codex']);
  await canopy.json(['new', 'other', '--agent', 'claude,codex']);
  writeFileSync(join(second.worktree, 'a.txt'), 'discarded\n');
  expect(await canopy.json(['keep', 'fix-claude'])).toMatchObject([{ name: 'fix-codex' }]);
  expect((await canopy.json(['worktrees'])).map(({ name }) => name)).toEqual([
    'fix-claude',
    'other-claude',
    'other-codex',
  ]);
  await refused(canopy, ['keep', 'fix-claude'], /No other attempt/);
});

const projectFile = ({ stateDir }, name) =>
  join(stateDir, 'projects', readdirSync(join(stateDir, 'projects'))[0], name);

test('after 30 days a removed worktree is let go, with its checkpoints and what was set aside', async ({ canopy }) => {
  const fix = await worktree(canopy, 'fix');
  fix.write({ 'big.bin': OVERSIZED });
  const { setAside } = await canopy.json(['rm', 'fix', '--force']);
  const age = async (days) => {
    await canopy.run(['stop']);
    const file = projectFile(canopy, 'removed.json');
    writeFileSync(file, readFileSync(file, 'utf8').replace(/"at":\d+/, `"at":${Date.now() - days * 86_400_000}`));
    return canopy.json(['worktrees', '--removed']);
  };
  expect(await age(29)).toHaveLength(1);
  expect(await age(31)).toEqual([]);
  expect([has({ path: setAside }), canopy.repo.saved('for-each-ref', 'refs/removed', 'refs/checkpoints')]).toEqual([
    false,
    '',
  ]);
});

test('nothing is removed if the record of it cannot be saved', async ({ canopy }) => {
  const fix = await worktree(canopy, 'fix');
  mkdirSync(projectFile(canopy, 'removed.json.new'));
  await refused(canopy, ['rm', 'fix'], /could not be restored later/);
  expect(has(fix, 'README.md')).toBe(true);
});

test('a removal that was cut short between its two renames is finished by the next host', async ({ canopy }) => {
  const fix = await worktree(canopy, 'fix');
  fix.write({ 'big.bin': OVERSIZED, 'a.txt': 'work\n' });
  const file = projectFile(canopy, 'project.json');
  const stillListed = readFileSync(file);
  const { setAside } = await canopy.json(['rm', 'fix', '--force']);
  await canopy.run(['stop']);
  writeFileSync(file, stillListed);
  const git = join(canopy.repo.root, '.git');
  renameSync(join(git, 'canopy-removed', basename(setAside)), join(git, 'worktrees/fix'));

  expect(await canopy.json(['worktrees'])).toEqual([]);
  expect(await canopy.json(['restore', 'fix'])).toMatchObject({ name: 'fix' });
  expect(fix.git('status', '--porcelain')).toBe('?? a.txt\n?? big.bin');
});

test('the teardown runs after the processes end, and what it deletes is in a checkpoint', async ({ canopy }) => {
  const log = join(canopy.sandbox, 'log');
  const fix = await worktree(canopy, 'fix');
  const teardown = `kill -0 ${fix.pid} 2>/dev/null || cat a.txt > '${log}'; rm a.txt`;
  canopy.repo.write({ '.canopy.toml': `teardown = ${JSON.stringify(teardown)}\n` });
  await canopy.run(['trust', '--yes']);
  fix.write({ 'a.txt': 'work\n' });
  await canopy.run(['rm', 'fix', '--force']);
  expect(readFileSync(log, 'utf8')).toBe('work\n');
  await canopy.run(['restore', 'fix']);
  await canopy.run(['rewind', 'fix', '1']);
  expect(fix.read('a.txt')).toBe('work\n');
});

test('an agent in the middle of a turn is merged with a warning, and removed only by force', async ({ canopy }) => {
  const { files } = await canopy.agent('fix');
  await canopy.run(['send', 'fix', 'hold never']);
  await canopy.reaches('fix', 'working');
  files.write({ 'half.txt': 'half\n' });
  await refused(canopy, ['merge', 'fix', '--remove'], /may be unfinished.*a turn that fix has not finished/s);
  expect(await canopy.pane('fix')).toMatchObject({ state: 'working' });
  await canopy.run(['rm', 'fix', '--force']);
});
