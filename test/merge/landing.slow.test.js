// What lands, is committed or is pushed is what review shows.

import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { GIT, lockOf } from '../support/repo.js';
import { addRemote, has, OVERSIZED, probes, refused, stateOf, useNewGit, worktree } from './steps.js';

const MARKED = '<<<<<<< HEAD\none\n=======\ntwo\n>>>>>>> main\n';
const reviewed = async (canopy) => (await canopy.json(['diff', 'fix'])).files.map(({ path }) => path);

test('conflict markers do not land unless the user insists, and those of the base are no obstacle', async ({
  canopy,
}) => {
  const { repo } = canopy;
  repo.commit({ 'example.txt': MARKED, '.gitattributes': '*.lock -diff\n' });
  const fix = await worktree(canopy, 'fix');
  fix.commit({ 'a.js': MARKED.replaceAll('\n', '\r\n'), 'example.txt': null, 'moved.txt': MARKED });
  fix.write({ 'deps.lock': 'a\n>>>>>>> main\n', 'guide.rst': 'Heading\n=======\n>>>>>>>>>>>> next\n' });
  await refused(canopy, ['merge', 'fix'], /conflict markers to a\.js, deps\.lock\.\n.*--anyway/);
  expect(has(repo, 'a.js')).toBe(false);
  await canopy.run(['merge', 'fix', '--anyway']);
  expect(has(repo, 'a.js')).toBe(true);
});

test('a large file is named rather than left out, and lands once it is added', async ({ canopy }) => {
  addRemote(canopy);
  const fix = await worktree(canopy, 'fix');
  fix.write({ 'model.bin': OVERSIZED });
  for (const action of [['merge'], ['commit', '-m', 'Model'], ['push']])
    await refused(canopy, [...action, 'fix'], /would leave out model\.bin/);
  fix.git('add', 'model.bin');
  await canopy.run(['merge', 'fix']);
  expect(canopy.repo.read('model.bin').length).toBe(OVERSIZED.length);
});

test('a check that failed on these files stops a merge; an old one and the state of review are listed', async ({
  canopy,
}) => {
  canopy.repo.commit({ '.canopy.toml': 'check = "false"\n' });
  await canopy.run(['trust', '--yes']);
  const fix = await worktree(canopy, 'fix');
  fix.write({ 'a.txt': 'a\n' });
  await canopy.attempt(['check', 'fix']);
  await refused(canopy, ['merge', 'fix'], /check has failed/);
  fix.write({ 'a.txt': 'b\n' });
  await canopy.run(['comment', 'fix', 'a.txt:1', 'Why?']);
  expect((await canopy.json(['merge', 'fix'])).warnings).toEqual([
    'Its check is old: it failed on earlier files.',
    'Not marked as viewed: 1 of 1 file.',
    'Not sent to the agent: 1 comment.',
  ]);
});

test('in the dialog, what stands in the way of a merge takes a second key', async ({ canopy }) => {
  (await worktree(canopy, 'fix')).write({ 'a.js': MARKED });
  const ui = await canopy.open({ cols: 80, rows: 24 });
  ui.prefix('M');
  await ui.shows('It adds conflict markers to a.js');
  ui.type('\r');
  await ui.shows('Merge fix anyway?');
  expect(has(canopy.repo, 'a.js')).toBe(false);
  ui.type('y');
  await ui.shows('Merged fix into main');
});

test('an unfinished cherry-pick stops a merge in a reftable repository', async ({ canopy, skip }) => {
  useNewGit(canopy, skip);
  const { repo } = canopy;
  if (repo.git('rev-parse', '--show-ref-format') !== 'reftable') repo.git('refs', 'migrate', '--ref-format=reftable');
  const fix = await worktree(canopy, 'fix');
  fix.commit({ 'README.md': 'mine\n' });
  const picked = repo.addWorktree('other').commit({ 'README.md': 'theirs\n' });
  expect(() => fix.git('cherry-pick', picked)).toThrow();
  fix.git('add', '--all');
  await refused(canopy, ['merge', 'fix', '--anyway'], /in the middle of a cherry-pick/);
});

test.for([[['--squash']], [[]]])(
  'a commit that the base has dropped does not come back: %j',
  async ([flags], { canopy }) => {
    const { repo } = canopy;
    addRemote(canopy);
    const dropped = repo.commit({ 'secret.txt': 'key\n' }, 'Leak');
    const fix = await worktree(canopy, 'fix');
    fix.commit({ 'own.txt': 'own\n' });
    repo.git('reset', '--hard', 'HEAD~');
    repo.commit({ 'later.txt': 'later\n' });
    expect(await reviewed(canopy)).toEqual(['own.txt']);
    await refused(canopy, ['push', 'fix'], /still has \w+ Leak, which main has dropped/);
    await canopy.run(['merge', 'fix', ...flags, '--remove']);
    expect(repo.git('ls-files')).toBe('README.md\nlater.txt\nown.txt');
    expect(repo.git('rev-list', 'main')).not.toContain(dropped);
  },
);

test('an update follows a base that was amended, and the forecast agrees', async ({ canopy }) => {
  const { repo } = canopy;
  const first = repo.commit({ 'a.txt': 'first\n' });
  const fix = await worktree(canopy, 'fix');
  fix.commit({ 'own.txt': 'own\n' });
  repo.write({ 'a.txt': 'amended\n' });
  repo.git('commit', '--all', '--amend', '--no-edit');
  expect(await canopy.json(['conflicts'])).toEqual([]);
  await canopy.run(['update', 'fix']);
  expect([fix.read('a.txt'), await reviewed(canopy)]).toEqual(['amended\n', ['own.txt']]);
  await canopy.run(['merge', 'fix']);
  expect(repo.git('rev-list', 'main')).not.toContain(first);
});

test('work whose merge was undone on the base is still the work of its worktree', async ({ canopy }) => {
  const { repo } = canopy;
  const start = repo.git('rev-parse', 'HEAD');
  const fix = await worktree(canopy, 'fix');
  fix.commit({ 'a.txt': 'a\n' });
  fix.write({ 'b.txt': 'b\n' });
  await canopy.run(['merge', 'fix']);
  repo.git('reset', '--hard', start);
  expect(await reviewed(canopy)).toEqual(['a.txt', 'b.txt']);
  await refused(canopy, ['rm', 'fix'], /unmerged work/);
  await canopy.run(['merge', 'fix']);
  expect([has(repo, 'a.txt'), has(repo, 'b.txt')]).toEqual([true, true]);
});

test.for(['worktrees/fix/index.lock', lockOf('canopy/fix')])(
  'an update that meets %s changes nothing',
  async (name, { canopy }) => {
    const fix = await worktree(canopy, 'fix');
    canopy.repo.commit({ 'feature.txt': 'new\n' });
    const [lock, before] = [join(canopy.repo.root, '.git', name), stateOf(fix)];
    writeFileSync(lock, '');
    await refused(canopy, ['update', 'fix'], /Another git is at work.*\.lock/);
    expect(stateOf(fix)).toBe(before);
    rmSync(lock);
    await canopy.run(['update', 'fix']);
    expect([fix.read('feature.txt'), fix.git('status', '--porcelain')]).toEqual(['new\n', '']);
  },
);

test('a push commits uncommitted work or leaves it out, but only when told which', async ({ canopy }) => {
  const remote = addRemote(canopy);
  const sent = () => remote('ls-tree', '--name-only', 'canopy/fix');
  const fix = await worktree(canopy, 'fix');
  fix.write({ 'a.txt': 'a\n' });
  expect(await canopy.json(['commit', 'fix', '-m', 'Add a'])).toMatchObject({ commit: fix.git('rev-parse', 'HEAD') });
  expect(await canopy.json(['commit', 'fix', '-m', 'Nothing'])).toMatchObject({ commit: null });
  fix.write({ 'b.txt': 'b\n' });
  await refused(canopy, ['push', 'fix'], /uncommitted work.*-m MESSAGE.*--committed/);
  await canopy.run(['push', 'fix', '--committed']);
  expect(sent()).toBe('README.md\na.txt');
  await canopy.run(['push', 'fix', '-m', 'Add b']);
  expect([sent(), fix.git('status', '--porcelain')]).toEqual(['README.md\na.txt\nb.txt', '']);
});

test('a commit that is made while a push starts is not sent', async ({ canopy }) => {
  const remote = addRemote(canopy);
  const fix = await worktree(canopy, 'fix');
  fix.commit({ 'a.txt': 'a\n' });
  const late = probes(canopy).program('late', `${GIT} commit --quiet --allow-empty -m Late`);
  canopy.install('git', `[[ " $* " = *" push "* ]] && ${late}; exec ${GIT} "$@"`);
  await refused(canopy, ['push', 'fix'], /has moved in the meantime/);
  expect(remote('for-each-ref')).toBe('');
});

test('the interface asks for a message before it pushes uncommitted work', async ({ canopy }) => {
  const remote = addRemote(canopy);
  (await worktree(canopy, 'fix')).write({ 'a.txt': 'a\n' });
  const ui = await canopy.open({ cols: 80, rows: 24 });
  ui.prefix('P');
  await ui.shows('Commit 1 file, and push canopy/fix to origin');
  ui.type('Add a\r');
  await ui.shows('Pushed canopy/fix to origin');
  expect(remote('log', '-1', '--format=%s', 'canopy/fix')).toBe('Add a');
});

test('an edit behind assume-unchanged is committed with the rest', async ({ canopy }) => {
  const fix = await worktree(canopy, 'fix');
  fix.git('update-index', '--assume-unchanged', 'README.md');
  fix.write({ 'README.md': 'edited\n' });
  await canopy.run(['commit', 'fix', '-m', 'Edit']);
  expect([fix.git('show', 'HEAD:README.md'), fix.git('status', '--porcelain')]).toEqual(['edited', '']);
});

test.for([['--squash'], ['--rebase']])('work that goes on after %s lands as it is', async ([method], { canopy }) => {
  const { repo } = canopy;
  const fix = await worktree(canopy, 'fix');
  fix.commit({ 'a.txt': 'one\n', 'debug.txt': 'temporary\n' });
  repo.commit({ 'base.txt': 'base\n' });
  await canopy.run(['merge', 'fix', method]);
  expect(await reviewed(canopy)).toEqual([]);

  fix.commit({ 'a.txt': 'two\n' });
  repo.commit({ 'base.txt': 'later\n' });
  expect(await canopy.json(['conflicts'])).toEqual([]);
  await canopy.run(['merge', 'fix', method]);
  expect(repo.read('a.txt')).toBe('two\n');

  fix.write({ 'debug.txt': null });
  expect(await reviewed(canopy)).toEqual(['debug.txt']);
  await refused(canopy, ['rm', 'fix'], /unmerged work/);
  await canopy.run(['merge', 'fix', method]);
  expect([repo.git('ls-files'), repo.read('base.txt')]).toEqual(['README.md\na.txt\nbase.txt', 'later\n']);

  const head = fix.commit({ 'a.txt': 'three\n' });
  await canopy.run(['update', 'fix']);
  expect([fix.read('a.txt'), fix.read('base.txt')]).toEqual(['three\n', 'later\n']);
  expect(fix.git('rev-parse', 'HEAD^')).toBe(head);
});

test('a squash that the base has reverted lands again, whole', async ({ canopy }) => {
  const { repo } = canopy;
  const fix = await worktree(canopy, 'fix');
  fix.commit({ 'a.txt': 'one\n' });
  // With the same message, in the same second, the squash would be the very commit that it copies.
  await canopy.run(['merge', 'fix', '--squash', '-m', 'Squash']);
  repo.git('revert', '--no-edit', 'HEAD');
  fix.commit({ 'b.txt': 'the fix\n' });
  await canopy.run(['merge', 'fix', '--squash']);
  expect(repo.git('ls-files')).toBe('README.md\na.txt\nb.txt');
});

/** A worktree whose work plain git has squashed into main, and which has since deleted one of those files. */
async function takenBackAfterSquash(canopy) {
  const { repo } = canopy;
  const fix = await worktree(canopy, 'fix');
  fix.commit({ 'a.txt': 'one\n', 'debug.txt': 'temporary\n' });
  repo.git('merge', '--squash', 'canopy/fix');
  repo.commit({}, 'Squash');
  fix.commit({ 'debug.txt': null });
  return fix;
}

test('a commit that takes back part of a squash made elsewhere is kept by rm and by a rebase', async ({ canopy }) => {
  const { repo } = canopy;
  await takenBackAfterSquash(canopy);
  await refused(canopy, ['rm', 'fix'], /commits that main lacks/);
  await canopy.run(['update', 'fix', '--rebase']);
  await canopy.run(['merge', 'fix']);
  expect(repo.git('ls-files')).toBe('README.md\na.txt');
});

test.for([[[]], [['--squash']]])('work after a squash made elsewhere lands whole: %j', async ([flags], { canopy }) => {
  const { repo } = canopy;
  const fix = await takenBackAfterSquash(canopy);
  fix.write({ 'a.txt': 'two\n' });
  await canopy.run(['merge', 'fix', ...flags]);
  expect([repo.git('ls-files'), repo.read('a.txt')]).toEqual(['README.md\na.txt', 'two\n']);
});
