import { spawn } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { eventually } from '../support/eventually.js';
import { checkout, lockOf } from '../support/repo.js';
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

test("it can neither move another worktree's branch nor delete the base's commit", async ({ canopy }) => {
  const { git, root } = canopy.repo;
  const { branch } = await canopy.json(['new', 'other']);
  const [start, tip] = [git('rev-parse', branch), canopy.repo.commit({ base: 'x' })];
  const [free, held] = [await inPane(canopy, 'free', [], 'true'), await sandboxed(canopy, 'held')];
  const file = `${tip.slice(0, 2)}/${tip.slice(2)}`;
  const script = `git update-ref refs/heads/${branch} ${tip}
    rm -f ${root}/.git/objects/${file} /run/canopy/objects/${file} || true`;
  const state = () => [git('rev-parse', branch), existsSync(join(root, '.git/objects', file))];
  await held.inside(script);
  await canopy.run(['diff', 'held']);
  expect(state()).toEqual([start, true]);
  // This comes last, since it damages the repository.
  await inPane(canopy, 'guest', ['--in', free.name], script);
  expect(state()).toEqual([tip, false]);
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
  // The user's commit holds the branch's lock, so that the sandbox's cannot come back before it.
  const mine = outside.git('commit-tree', '-m', 'mine', '-p', 'HEAD', 'HEAD^{tree}');
  const update = spawn('git', ['update-ref', '--stdin'], { cwd: canopy.repo.root, env: canopy.repo.env });
  update.stdin.write(`start\nupdate refs/heads/${branch} ${mine}\nprepare\n`);
  await eventually(() => existsSync(join(canopy.repo.root, '.git', lockOf(branch))));
  const theirs = await inside(`${commit('theirs')}; git rev-parse HEAD`);
  update.stdin.end('commit\n');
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

test("the user's git does not enter a repository that the sandbox has staged", async ({ canopy }) => {
  const mark = join(canopy.home, 'ran');
  const plant = `git init -q sub; cd sub; ${commit('one')}; cd ..; git add sub 2>/dev/null; git commit -qm sub
    git -C sub config core.fsmonitor 'touch ${mark}; false'`;
  const { inside, outside } = await sandboxed(canopy, 'a');
  await inside(plant);
  await canopy.run(['diff', 'a']);
  expect(outside.git('ls-files', 'sub')).toBe('sub');
  outside.git('status');
  expect(existsSync(mark)).toBe(false);

  const { cwd } = await inPane(canopy, 'free', [], plant);
  checkout(cwd, canopy.repo.env).git('status');
  expect(existsSync(mark)).toBe(true);
});

test('a hook that is a link into the main checkout runs inside', async ({ canopy }) => {
  const { root } = canopy.repo;
  writeFileSync(join(root, 'refuse'), '#!/bin/sh\necho not today; exit 1\n', { mode: 0o755 });
  symlinkSync('../../refuse', join(root, '.git/hooks/pre-commit'));
  const { inside } = await sandboxed(canopy, 'a');
  expect(await inside(commit('one'))).toBe('not today\nfailed');
});

test('a rewind and a switch of branch are seen inside, and the branch that was left is out of its reach', async ({
  canopy,
}) => {
  const { git } = canopy.repo;
  const { inside, outside, branch } = await sandboxed(canopy, 'a');
  const start = git('rev-parse', 'main');
  await canopy.run(['checkpoint', 'a']);
  await inside(commit('one'));
  await canopy.run(['rewind', 'a', '1']);
  expect(await inside('git rev-parse HEAD; git status --short')).toBe(start);

  outside.git('switch', '-q', '--detach');
  git('switch', '-q', branch);
  await soon(() => inside('git branch --show-current')).toBe('');
  const move = `git update-ref refs/heads/${branch} $(git commit-tree -m moved HEAD^{tree})`;
  await inPane(canopy, 'free', [], move);
  expect(git('log', '-1', '--format=%s', branch)).toBe('moved');
  git('update-ref', `refs/heads/${branch}`, start);
  await canopy.run(['diff', 'a']);
  await inside(move);
  await canopy.run(['diff', 'a']);
  expect(git('rev-parse', branch)).toBe(start);

  // JavaScript takes this character for white space, and git does not.
  const next = 'next\u3000one';
  outside.git('switch', '-qc', next);
  await soon(() => inside('git branch --show-current')).toBe(next);
  await inside(commit('two'));
  await soon(() => git('log', '-1', '--format=%s', next)).toBe('two');
});

test('a sandbox that deletes its git directory harms nothing outside, and the next one has another', async ({
  canopy,
}) => {
  const { inside } = await sandboxed(canopy, 'a');
  await inside(commit('one'));
  await canopy.run(['diff', 'a']);
  await inside(`rm -rf "$(git rev-parse --git-dir)" ${canopy.repo.root} 2>/dev/null || true`);
  expect((await canopy.attempt(['merge', 'a'])).stderr).toContain('restart the pane');
  await canopy.run(['restart', 'a']);
  expect(await inside(`${commit('two')}; git log --format=%s`)).toBe('two\none\nStart');
  await canopy.run(['merge', 'a']);
  expect(canopy.repo.git('show', 'main:two')).toBe('two');
  canopy.repo.git('fsck', '--strict');
});

test("a popup's commit comes back with no sandboxed pane running, also after a restart of the host", async ({
  canopy,
}) => {
  const { branch } = await canopy.json(['new', 'a', '--sandbox', '--', 'true']);
  await canopy.run(['new', 'mine', '--in', 'a']);
  await canopy.run(['close', 'a']);
  const ui = await canopy.open();
  const script = `touch ~/x || echo confined; read line; ${commit('one')}; read line`;
  void canopy.attempt(['popup', '--', 'sh', '-c', script]);
  await ui.shows('confined');
  // Keys are dropped until the interface has reached the next host.
  await Promise.all([ui.shows('Reconnected'), canopy.run(['restart-host'])]);
  ui.type('\r');
  await soon(() => canopy.repo.git('log', '-1', '--format=%s', branch)).toBe('one');
});

test('a worktree whose sandbox shared the real git directory opens with its index, reflog and rebase', async ({
  canopy,
  skip,
}) => {
  skip(process.env.CANOPY_TEST_REF_FORMAT === 'reftable', 'such a sandbox refused a repository with reftables');
  const { files, branch } = await canopy.agent('a');
  files.commit({ one: 'mine' }, 'mine');
  canopy.repo.commit({ one: 'other' }, 'other');
  expect(() => files.git('rebase', 'main')).toThrow();
  files.write({ staged: 'x' });
  files.git('add', 'staged');
  await canopy.run(['stop']);
  // This is how canopy 0.1 recorded a sandbox.
  const projects = join(canopy.stateDir, 'projects');
  const record = join(projects, readdirSync(projects)[0], 'project.json');
  const saved = JSON.parse(readFileSync(record, 'utf8'));
  saved.worktrees[0].program.sandboxBranch = branch;
  writeFileSync(record, JSON.stringify(saved));

  const { inside } = await sandboxed(canopy, 'b', ['--in', 'a']);
  expect(await inside('git status --short')).toBe('AA one\nA  staged');
  expect(await inside('git reflog')).toContain('commit: mine');
  expect(() => files.git('rebase', '--show-current-patch')).toThrow(/no rebase in progress/i);
  await inside('echo both > one; git add one; GIT_EDITOR=true git rebase --continue');
  await canopy.run(['merge', 'b']);
  expect(canopy.repo.git('log', '--format=%s', branch)).toBe('mine\nother\nStart');
  expect(canopy.repo.git('show', 'main:one', 'main:staged')).toBe('both\nx');
});
