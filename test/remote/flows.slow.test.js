import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { has, probes, refused, stateOf, worktree } from '../merge/steps.js';
import { changedPaths, listeningAgent, review } from '../review/reviewing.js';
import { test } from '../support/canopy.js';
import { addOrigin, filesOf, listed, subjects } from './origin.js';

const withOrigin = (canopy) => {
  canopy.configure('[fetch]\nbackground = false');
  return addOrigin(canopy);
};

test('a rebased branch is pushed with a lease, and never over commits that it has not had', async ({ canopy }) => {
  const { origin, mate } = withOrigin(canopy);
  const fix = await worktree(canopy, 'fix');
  fix.commit({ 'a.txt': 'a\n' }, 'Mine');
  await canopy.run(['push', 'fix']);
  mate.publish({ 'one.txt': '1\n' }, 'One');
  fix.write({ 'a.txt': 'edited\n' });
  expect(await canopy.json(['update', 'fix', '--rebase', '--no-fetch'])).toMatchObject({ commit: null });
  expect(await canopy.run(['update', 'fix', '--rebase'])).toContain('Rebased fix onto origin/main');
  expect([subjects(fix, 'HEAD'), fix.git('status', '--porcelain')]).toEqual([['Mine', 'One', 'Start'], 'M a.txt']);
  await canopy.run(['push', 'fix', '-m', 'Edit']);
  expect(origin('rev-parse', 'canopy/fix')).toBe(fix.git('rev-parse', 'HEAD'));
  expect(await listed(canopy, 'fix')).toMatchObject({ ahead: 2, behind: 0, unpushed: 0 });

  mate.publish({ 'two.txt': '2\n' }, 'Two');
  mate.git('fetch', '--quiet');
  mate.git('switch', '--quiet', 'canopy/fix');
  const unseen = mate.publish({ 'review.txt': 'r\n' });
  await canopy.run(['update', 'fix', '--rebase']);
  await refused(canopy, ['push', 'fix'], 'has never had');
  // A fetch would be enough to defeat git's own --force-with-lease.
  fix.git('fetch', '--quiet');
  await refused(canopy, ['push', 'fix'], 'has never had');
  expect(origin('rev-parse', 'canopy/fix')).toBe(unseen);

  fix.git('update-ref', 'refs/remotes/origin/canopy/fix', `${unseen}^`);
  origin('branch', '-D', 'canopy/fix');
  await canopy.run(['push', 'fix']);
  fix.git('commit', '--quiet', '--amend', '-m', 'Amended by hand');
  await refused(canopy, ['push', 'fix'], 'not by canopy');
});

test('work that was squashed or rebased on the remote counts as merged', async ({ canopy }) => {
  const { repo } = canopy;
  const { mate } = withOrigin(canopy);
  const trees = {};
  for (const name of ['squashed', 'rebased', 'ongoing']) {
    trees[name] = await worktree(canopy, name);
    trees[name].commit({ [`${name}-a`]: '1\n', [`${name}-b`]: '1\n' }, `${name} 1`);
    trees[name].commit({ [`${name}-b`]: '2\n' }, `${name} 2`);
    trees[name].git('push', '--quiet', 'origin', 'HEAD');
  }
  mate.git('fetch', '--quiet');
  for (const name of ['squashed', 'ongoing']) {
    mate.git('merge', '--squash', `origin/canopy/${name}`);
    mate.commit({}, `Squash ${name}`);
  }
  mate.git('cherry-pick', 'origin/main..origin/canopy/rebased');
  const tip = mate.publish({ 'squashed-b': '3\n', 'rebased-b': '3\n' });
  await refused(canopy, ['rm', 'rebased'], 'commits that main lacks');
  await canopy.run(['fetch']);
  expect(await canopy.json(['conflicts'])).toEqual([]);
  await canopy.run(['rm', 'rebased']);
  expect(await canopy.json(['merge', 'squashed', '--remove'])).toMatchObject({ commit: null });
  expect([repo.git('rev-parse', 'main'), repo.git('branch', '--list', '*ed')]).toEqual([tip, '']);

  trees.ongoing.commit({ 'ongoing-b': 'more\n' }, 'More');
  await canopy.run(['update', 'ongoing', '--rebase']);
  expect(subjects(trees.ongoing, 'main..')).toEqual(['More']);
});

test("where the base and its upstream have diverged, neither one's work is the agent's", async ({ canopy }) => {
  const { repo } = canopy;
  const { mate } = withOrigin(canopy);
  mate.publish({ 'theirs.txt': 'x\n', 'both.txt': 'theirs\n' });
  await canopy.run(['fetch']);
  const fix = await worktree(canopy, 'fix');
  fix.commit({ 'mine.txt': 'y\n' }, 'Mine');
  repo.commit({ 'local.txt': 'l\n' }, 'Local');
  expect((await canopy.attempt(['update', 'fix'])).stderr).toContain('have diverged');
  expect([has(fix, 'local.txt'), await changedPaths(canopy, 'fix')]).toEqual([true, ['mine.txt']]);
  repo.commit({ 'both.txt': 'local\n' }, 'Clash');
  expect(await canopy.json(['conflicts'])).toEqual([]);
  await canopy.run(['merge', 'fix', '--squash']);
  expect(filesOf(repo, 'main')).toEqual(['mine.txt']);
  await canopy.run(['rm', 'fix']);
});

test('a commit that the upstream has dropped does not come back', async ({ canopy }) => {
  const { mate } = withOrigin(canopy);
  mate.publish({ 'secret.txt': 'x\n' });
  await canopy.run(['fetch']);
  const fix = await worktree(canopy, 'fix');
  fix.commit({ 'mine.txt': 'y\n' }, 'Mine');
  mate.git('reset', '--hard', 'HEAD^');
  mate.commit({ 'clean.txt': 'x\n' }, 'Clean');
  mate.git('push', '--quiet', '--force');
  await canopy.run(['fetch']);
  expect(await changedPaths(canopy, 'fix')).toEqual(['mine.txt']);
  await canopy.run(['update', 'fix', '--rebase']);
  expect([subjects(fix, 'HEAD'), has(fix, 'secret.txt')]).toEqual([['Mine', 'Clean', 'Start'], false]);
});

test('a rebase that conflicts, or would lose what a merge commit did, changes nothing', async ({ canopy }) => {
  const { repo } = canopy;
  const fix = await worktree(canopy, 'fix');
  fix.commit({ 'a.txt': 'mine\n' }, 'Mine');
  repo.commit({ 'b.txt': 'b\n' });
  fix.git('merge', '--no-commit', 'main');
  fix.commit({ 'adapted.txt': 'in the merge\n' }, 'Merge main');
  const before = stateOf(fix);
  await refused(canopy, ['update', 'fix', '--rebase'], /would lose .* adapted.txt/);
  repo.commit({ 'a.txt': 'theirs\n' });
  await refused(canopy, ['merge', 'fix', '--rebase'], /conflicts with main in a.txt.*git rebase main/s);
  expect(stateOf(fix)).toBe(before);
});

test('messages come from the task, and merge.ff=false makes a merge commit', async ({ canopy }) => {
  const { repo } = canopy;
  repo.git('config', 'merge.ff', 'false');
  const { files } = await canopy.agent('fix');
  await canopy.run(['send', 'fix', 'Round the total', '--wait']);
  files.write({ 'a.txt': 'a\n' });
  await canopy.run(['merge', 'fix']);
  expect(repo.git('log', '-1', '--format=%s|%P')).toMatch(/^Round the total\|\w+ \w+$/);
});

test('the dialogs rebase, for an update and where merge.ff rules out a merge', async ({ canopy }) => {
  const { repo } = canopy;
  repo.git('config', 'merge.ff', 'only');
  const fix = await worktree(canopy, 'fix');
  fix.commit({ 'a.txt': 'a\n' }, 'Mine');
  repo.commit({ 'b.txt': 'b\n' }, 'One');
  const ui = await canopy.open();
  ui.prefix('U');
  await ui.shows('r to rebase');
  ui.type('r');
  await ui.shows('Rebased fix onto main');
  repo.commit({ 'c.txt': 'c\n' }, 'Two');
  ui.prefix('M');
  await ui.shows('● a rebase');
  ui.type('\r');
  await ui.shows('Merged fix into main');
  expect(subjects(repo, 'main')).toEqual(['Mine', 'Two', 'One', 'Start']);
});

test("a rebase that the agent was asked for is pushed with a lease, to the fork's remote", async ({ canopy }) => {
  const { repo } = canopy;
  const { mate } = withOrigin(canopy);
  repo.git('init', '--quiet', '--bare', '../fork.git');
  repo.git('remote', 'add', 'fork', `${canopy.sandbox}/fork.git`);
  repo.git('config', 'remote.pushDefault', 'fork');
  const { files, prompts } = await listeningAgent(canopy, 'fix');
  files.commit({ 'a.txt': 'mine\n' }, 'Mine');
  await canopy.run(['push', 'fix']);
  mate.publish({ 'a.txt': 'theirs\n' });
  await refused(canopy, ['update', 'fix', '--rebase', '--ask'], 'Asked fix');
  expect((await prompts(1))[0]).toContain('rebase this branch onto origin/main');
  files.git('rebase', '--strategy-option=theirs', 'origin/main');
  await canopy.run(['push', 'fix']);
  expect(repo.git('ls-remote', 'fork', 'canopy/fix')).toContain(files.git('rev-parse', 'HEAD'));
});

test('a pre-rebase hook can refuse either rebase, and is never passed over for want of trust', async ({ canopy }) => {
  const { repo } = canopy;
  const fix = await worktree(canopy, 'fix');
  fix.commit({ 'a.txt': 'a\n' }, 'Mine');
  const tip = repo.commit({ 'b.txt': 'b\n' }, 'One');
  const { hook, ran } = probes(canopy);
  hook('pre-rebase', '[ "$*" != main ]');
  const before = stateOf(fix);
  await refused(canopy, ['update', 'fix', '--rebase'], 'pre-rebase hook has to run first');
  expect(ran()).toEqual([]);
  await canopy.run(['trust', '--yes']);
  for (const command of ['update', 'merge'])
    await refused(canopy, [command, 'fix', '--rebase'], 'pre-rebase hook failed');
  expect([stateOf(fix), repo.git('rev-parse', 'main')]).toEqual([before, tip]);
  await canopy.run(['update', 'fix', '--rebase', '--no-verify']);
  expect(subjects(fix, 'HEAD')).toEqual(['Mine', 'One', 'Start']);
});

test('an update brings in both a base and its diverged upstream, but not what a rewrite has dropped', async ({
  canopy,
}) => {
  const { repo } = canopy;
  const { mate } = withOrigin(canopy);
  const fix = await worktree(canopy, 'fix');
  fix.commit({ 'mine.txt': 'y\n' }, 'Mine');
  fix.write({ 'draft.txt': 'd\n' });
  mate.publish({ 'theirs.txt': 'x\n' });
  repo.commit({ 'local.txt': 'l\n' }, 'Local');
  expect((await canopy.attempt(['update', 'fix'])).stderr).toContain('goes by both');
  expect([has(fix, 'local.txt'), has(fix, 'theirs.txt')]).toEqual([true, true]);
  expect(fix.git('status', '--porcelain')).toBe('?? draft.txt');
  expect(await changedPaths(canopy, 'fix')).toEqual(['draft.txt', 'mine.txt']);
  expect(await listed(canopy, 'fix')).toMatchObject({ behind: 0 });
  expect(await canopy.json(['update', 'fix'])).toMatchObject({ commit: null });

  repo.git('pull', '--quiet', '--no-rebase', '--no-edit');
  repo.commit({ 'secret.txt': 's\n' }, 'Oops');
  repo.git('push', '--quiet');
  repo.git('reset', '--hard', 'HEAD^');
  repo.commit({ 'clean.txt': 'c\n' }, 'Clean');
  await canopy.run(['update', 'fix']);
  expect([has(fix, 'clean.txt'), has(fix, 'secret.txt')]).toEqual([true, false]);
});

test('review takes a rebase through each of its conflicts to its end, and runs no command that it holds', async ({
  canopy,
}) => {
  const fix = await worktree(canopy, 'fix');
  fix.commit({ 'a.txt': 'my a\n' }, 'First');
  fix.commit({ 'b.txt': 'my b\n' }, 'Second');
  canopy.repo.commit({ 'a.txt': 'their a\n', 'b.txt': 'their b\n' }, 'Theirs');
  expect(() => fix.git('rebase', '--exec', 'touch ran', 'main')).toThrow();
  const ui = await review(canopy, { name: 'fix' });
  const resolve = async (file) => {
    await ui.shows(`> my ${file}`);
    ui.type('>');
    await ui.shows('a resolved');
    ui.type('a');
    await ui.shows('Finish the rebase?');
    ui.type('y');
  };
  await resolve('a');
  await ui.shows('does more than copy commits');
  fix.git('-c', 'sequence.editor=sed -i /^exec/d', 'rebase', '--edit-todo');
  ui.type('a');
  await ui.shows('Finish the rebase?');
  ui.type('y');
  await ui.shows('stopped at its next commit');
  await resolve('b');
  await ui.shows('Finished the rebase');
  expect(subjects(fix, 'canopy/fix')).toEqual(['Second', 'First', 'Theirs', 'Start']);
  expect([fix.read('b.txt'), fix.git('status', '--porcelain')]).toEqual(['my b\n', '']);
});

test('a rebase that canopy left to the user for its conflicts is pushed with a lease', async ({ canopy }) => {
  const { origin, mate } = withOrigin(canopy);
  const fix = await worktree(canopy, 'fix');
  fix.commit({ 'a.txt': 'mine\n' }, 'Mine');
  await canopy.run(['push', 'fix']);
  mate.publish({ 'a.txt': 'theirs\n' });
  await refused(canopy, ['update', 'fix', '--rebase'], 'git rebase origin/main');
  fix.git('rebase', '--strategy-option=theirs', 'origin/main');
  await canopy.run(['push', 'fix']);
  expect(origin('rev-parse', 'canopy/fix')).toBe(fix.git('rev-parse', 'HEAD'));
});

test('the card stops counting a commit as unpushed when git alone has pushed it', async ({ canopy }) => {
  withOrigin(canopy);
  const { files } = await canopy.agent('fix');
  const ui = await canopy.open();
  for (const text of ['the first push, which makes the branch\n', 'a later one\n']) {
    files.commit({ 'a.txt': text });
    await ui.shows('1 unpushed');
    files.git('push', '--quiet', 'origin', 'HEAD');
    await ui.hides('unpushed');
  }
});

test("the interface gives the remote's reason for declining a push, however much follows it", async ({ canopy }) => {
  withOrigin(canopy);
  const hook = '#!/bin/sh\necho "Push cannot contain secrets"; echo; seq -f "advice %g" 20; echo; exit 1\n';
  writeFileSync(join(canopy.sandbox, 'remote.git/hooks/pre-receive'), hook, { mode: 0o755 });
  (await worktree(canopy, 'fix')).commit({ 'a.txt': 'a\n' });
  const ui = await canopy.open({ cols: 80, rows: 24 });
  ui.prefix(':');
  ui.type('push\r');
  await ui.shows('Push fix?');
  ui.type('y');
  await ui.shows(/could not push.*\n.*Push cannot contain secrets.*\n.*advice 1 [\s\S]*shows the rest/);
});
