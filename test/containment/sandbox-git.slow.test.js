import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { inPane } from './inside.js';
import { sandboxed, soon, test } from './sandboxed.js';

const commit = (name) => `echo ${name} > ${name}; git add ${name}; git commit -qm ${name}`;

test('stash, branch, rebase, cherry-pick and gc work, and only its branch comes back', async ({ canopy }) => {
  const { git } = canopy.repo;
  const { inside, outside, branch } = await sandboxed(canopy, 'a', ['--branch', 'beside-main']);
  const main = canopy.repo.commit({ base: 'x' });
  await soon(() => inside('git rev-parse main')).toBe(main);
  const script = `${commit('one')}; git switch -qc side; ${commit('two')}; git switch -q -; git rebase -q main
    git cherry-pick side >/dev/null; echo more >> one; git stash -q; git gc -q --prune=now; git branch -q gone; git branch -qD gone
    git update-ref refs/heads/main HEAD; git tag mine; git status --short`;
  expect(await inside(script)).toBe('');
  await soon(() => git('log', '--format=%s', `main..${branch}`)).toBe('two\none');
  await soon(() => outside.git('status', '--short')).toBe('');
  expect(git('for-each-ref', '--format=%(refname:short)')).toBe('beside-main\nmain');
  expect(git('rev-parse', 'main')).toBe(main);
  git('fsck', '--strict');
  await inside(commit('three'));
  await canopy.run(['merge', 'a']);
  expect(git('show', 'main:three')).toBe('three');
});

test('a commit, an update and what is staged outside are seen inside, even after a crash of the host', async ({
  canopy,
}) => {
  const { inside, outside, branch } = await sandboxed(canopy, 'a');
  await inside(commit('one'));
  canopy.repo.commit({ base: 'x' });
  await canopy.run(['update', 'a']);
  const look = () => inside('git rev-parse HEAD; git status --short');
  expect(await look()).toBe(outside.git('rev-parse', 'HEAD'));
  await canopy.crashHost();
  const mine = outside.commit({ mine: 'x' });
  outside.write({ staged: 'x' });
  outside.git('add', 'staged');
  await soon(look).toBe(`${mine}\nA  staged`);
  await inside('git commit -qm staged');
  await soon(() => canopy.repo.git('log', '-1', '--format=%s', branch)).toBe('staged');
});

test('a merge that conflicts outside is concluded inside', async ({ canopy }) => {
  const { inside, outside } = await sandboxed(canopy, 'a');
  const tip = await inside(`${commit('one')}; git rev-parse HEAD`);
  await soon(() => outside.git('rev-parse', 'HEAD') + outside.git('status', '--short')).toBe(tip);
  const main = canopy.repo.commit({ one: 'other' });
  expect(() => outside.git('merge', 'main')).toThrow();
  await soon(() => inside('git status --short; git rev-parse MERGE_HEAD')).toBe(`AA one\n${main}`);
  await inside('echo both > one; git commit -qa --no-edit');
  await canopy.run(['merge', 'a']);
  expect(canopy.repo.git('show', 'main:one')).toBe('both');
});

test('when both sides have committed, neither commit is lost', async ({ canopy }) => {
  const { inside, outside, branch } = await sandboxed(canopy, 'a');
  // The lock keeps the sandbox's commit from coming back before the user has made theirs.
  const file = join(canopy.repo.root, '.git/refs/heads', branch);
  writeFileSync(`${file}.lock`, '');
  const theirs = await inside(`${commit('theirs')}; git rev-parse HEAD`);
  const mine = outside.git('commit-tree', '-m', 'mine', '-p', 'HEAD', 'HEAD^{tree}');
  writeFileSync(`${file}.lock`, `${mine}\n`);
  renameSync(`${file}.lock`, file);
  await soon(() => inside('git rev-parse HEAD')).toBe(mine);
  expect(canopy.repo.git('rev-parse', `${branch}-sandbox-${theirs.slice(0, 8)}`)).toBe(theirs);
  await soon(() => outside.git('status', '--short')).toBe('A  theirs');
});

test('a stash and a side branch survive removal, and the pruning of what they are built on', async ({ canopy }) => {
  const { git } = canopy.repo;
  git('switch', '-qc', 'doomed');
  const doomed = canopy.repo.commit({ old: 'old' });
  git('switch', '-q', 'main');
  const { inside } = await sandboxed(canopy, 'a');
  await inside(`git switch -qc side doomed; ${commit('one')}; git switch -q -; echo kept > new; git stash -qu`);
  expect((await canopy.attempt(['rm', 'a', '--force'])).stderr).toContain('Only its sandbox has side, stash');
  git('branch', '-D', 'doomed');
  git('reflog', 'expire', '--expire=now', '--all');
  git('gc', '-q', '--prune=now');
  expect(() => git('cat-file', '-e', doomed)).toThrow();
  await canopy.run(['restore', 'a']);
  const { printed } = await inPane(
    canopy,
    'b',
    ['--in', 'a'],
    'git show side:old; echo; git stash pop >/dev/null; cat new',
  );
  expect(printed).toBe('old\nkept\n');
});

test('nothing in its git directory runs outside, and a malformed commit is not taken', async ({ canopy }) => {
  const { git, root } = canopy.repo;
  const mark = join(canopy.home, 'ran');
  const plant = `git config core.fsmonitor 'touch ${mark}; false'`;
  const { inside, outside, branch } = await sandboxed(canopy, 'a');
  await inside(`${commit('one')}; ${plant}; git switch -qc side 2>/dev/null`);
  expect((await canopy.attempt(['merge', 'a'])).stderr).toContain('git is on side');
  const good = git('rev-parse', branch);
  expect(git('show', `${good}:one`)).toBe('one');
  await inside(`git switch -q -; blob=$(git hash-object -w one); tree=$(printf "100644 blob $blob\\t.git\\n" | git mktree)
    git update-ref HEAD $(git commit-tree -m bad -p HEAD $tree)`);
  expect((await canopy.attempt(['merge', 'a'])).stderr).toMatch(/took nothing more.*hasDotgit/s);
  expect(git('rev-parse', branch)).toBe(good);
  await inside('git update-ref HEAD HEAD^');
  outside.git('status');
  await canopy.run(['merge', 'a']);
  expect(existsSync(mark)).toBe(false);
  expect(readFileSync(join(root, '.git/config'), 'utf8')).not.toContain('fsmonitor');

  await inPane(canopy, 'free', [], plant);
  git('status');
  expect(existsSync(mark)).toBe(true);
});

test('a worktree from before sandboxes had git directories opens with its commits and its index', async ({
  canopy,
}) => {
  const { cwd, files } = await canopy.agent('a');
  const tip = files.commit({ done: 'x' });
  files.write({ staged: 'x' });
  files.git('add', 'staged');
  // These are what the sandbox left when it shared the repository's git directory.
  for (const name of ['worktrees/a/config.worktree', 'refs/heads/canopy/canopy-sandbox.lock'])
    writeFileSync(join(canopy.repo.root, '.git', name), '');
  const pane = await sandboxed(canopy, 'b', ['--in', 'a']);
  expect(pane.cwd).toBe(cwd);
  expect(await pane.inside('git rev-parse HEAD; git status --short')).toBe(`${tip}\nA  staged`);
});
