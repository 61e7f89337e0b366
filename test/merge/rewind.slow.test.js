import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { numberedLines } from '../support/repo.js';
import { KEYS } from '../support/ui.js';
import { addRemote, collectGarbage, has, refused, stateOf, worktree } from './steps.js';

const subjects = ({ git }) => git('log', '--format=%s', 'main..HEAD').split('\n').filter(Boolean);

test.for([
  ['no commits of its own', false, ['update', 'fix']],
  ['commits of its own', true, ['update', 'fix']],
  ['commits that the agent rebased', true, null],
])('a rewind past an update keeps what came from the base, with %s', async ([, commits, update], { canopy }) => {
  const { repo } = canopy;
  const lines = numberedLines(20);
  repo.commit({ 'shared.txt': lines });
  const fix = await worktree(canopy, 'fix');
  if (commits) fix.commit({ 'early.txt': 'early\n' }, 'Early');
  fix.write({ 'shared.txt': `mine\n${lines}` });
  await canopy.run(['checkpoint', 'fix']);
  fix.commit({ 'bad.txt': 'bad\n' }, 'Bad');
  repo.commit({ 'team.txt': 'team\n', 'shared.txt': `${lines}team\n` });
  if (update) await canopy.run(update);
  else fix.git('rebase', 'main');
  fix.write({ 'worse.txt': 'worse\n' });
  const before = stateOf(fix);

  const { undo, commits: undone } = await canopy.json(['rewind', 'fix', '1']);
  expect(undone).toContainEqual(expect.stringMatching(/^\w+ Bad$/));
  expect([fix.read('team.txt'), fix.read('shared.txt')]).toEqual(['team\n', `mine\n${lines}team\n`]);
  expect(fix.git('status', '--porcelain')).toBe('M shared.txt');
  expect(subjects(fix)).toEqual(commits ? ['Merge main into canopy/fix', 'Early'] : []);

  collectGarbage(repo);
  await canopy.run(['rewind', 'fix', undo.id]);
  expect(stateOf(fix)).toBe(before);
  await canopy.run(['rewind', 'fix', '1']);
  await canopy.run(['merge', 'fix']);
  expect([has(repo, 'team.txt'), has(repo, 'bad.txt'), has(repo, 'early.txt')]).toEqual([true, false, commits]);
});

test('a rewind to before a resolved conflict needs --force, and then reverts nothing of the base', async ({
  canopy,
}) => {
  const fix = await worktree(canopy, 'fix');
  const head = fix.commit({ 'README.md': 'mine\n' });
  await canopy.run(['checkpoint', 'fix']);
  canopy.repo.commit({ 'README.md': 'theirs\n', 'team.txt': 'team\n' });
  expect(() => fix.git('merge', 'main')).toThrow();
  await refused(canopy, ['rewind', 'fix', '1'], /in the middle of a merge/);
  fix.commit({ 'README.md': 'botched\n' });
  await refused(canopy, ['rewind', 'fix', '1'], /conflicts with what has come from main since, in README\.md.*--force/);
  await canopy.run(['rewind', 'fix', '1', '--force']);
  expect([fix.git('rev-parse', 'HEAD'), fix.git('status', '--porcelain')]).toEqual([head, '']);
});

test.for([true, false])(
  'commits that were pushed stay, with remote-tracking branches: %s',
  async (tracks, { canopy }) => {
    const remote = addRemote(canopy);
    if (!tracks) canopy.repo.git('remote', 'set-branches', 'origin', 'main');
    const fix = await worktree(canopy, 'fix');
    await canopy.run(['checkpoint', 'fix']);
    const pushed = fix.commit({ 'bad.txt': 'bad\n' }, 'Bad');
    await canopy.run(['push', 'fix']);
    const { warnings, undo } = await canopy.json(['rewind', 'fix', '1']);
    expect(warnings).toEqual([expect.stringMatching(/Only the files change.*pushed/)]);
    expect([fix.git('rev-parse', 'HEAD'), has(fix, 'bad.txt')]).toEqual([pushed, false]);
    await refused(canopy, ['push', 'fix'], /uncommitted work in 1 file/);
    await refused(canopy, ['push', 'fix', '--committed'], /what a rewind has undone: \w+ Bad/);

    await canopy.run(['rewind', 'fix', undo.id]);
    await canopy.run(['push', 'fix', '--committed']);
    await canopy.run(['rewind', 'fix', '1']);
    await canopy.run(['push', 'fix', '-m', 'Take it back']);
    expect(remote('ls-tree', '--name-only', 'canopy/fix')).toBe('README.md');
  },
);

test('the dialog of a rewind names the commits that it undoes', async ({ canopy }) => {
  const fix = await worktree(canopy, 'fix');
  await canopy.run(['checkpoint', 'fix']);
  fix.commit({ 'a.txt': 'a\n' }, 'Try a cache');
  const ui = await canopy.open({ cols: 80, rows: 24 });
  ui.prefix('h');
  await ui.shows('On request');
  ui.type(`${KEYS.down}\rrewind\r`);
  await ui.shows(/It takes 1 commit off the branch:.*Try a cache/s);
  ui.type('y');
  await ui.shows('Rewound fix');
  expect(subjects(fix)).toEqual([]);
});

test('what the agent pulled from the remote stays, though the local base lacks it', async ({ canopy }) => {
  const { repo } = canopy;
  addRemote(canopy);
  const fix = await worktree(canopy, 'fix');
  await canopy.run(['checkpoint', 'fix']);
  const teammate = repo.addWorktree('teammate');
  teammate.commit({ 'team.txt': 'team\n' });
  teammate.git('push', 'origin', 'HEAD:main');
  fix.git('pull', 'origin', 'main');
  fix.commit({ 'bad.txt': 'bad\n' });
  expect(await canopy.json(['rewind', 'fix', '1'])).toMatchObject({ warnings: [] });
  expect([has(fix, 'team.txt'), has(fix, 'bad.txt'), fix.git('status', '--porcelain')]).toEqual([true, false, '']);
});

test('a rewound commit that was not pushed yet never is, though an earlier one was', async ({ canopy }) => {
  const remote = addRemote(canopy);
  const fix = await worktree(canopy, 'fix');
  await canopy.run(['checkpoint', 'fix']);
  fix.commit({ 'one.txt': 'one\n' }, 'One');
  await canopy.run(['push', 'fix']);
  fix.commit({ 'secret.txt': 'key\n' }, 'Secret');
  await canopy.run(['rewind', 'fix', '1']);
  await canopy.run(['push', 'fix', '-m', 'Undo']);
  expect(remote('log', '--format=%s', 'canopy/fix')).toBe('Undo\nOne\nStart');
});

test('a rewind unstages what it undoes, and leaves staged what it keeps', async ({ canopy }) => {
  const fix = await worktree(canopy, 'fix');
  fix.commit({ '.gitignore': '*.gen\n' });
  fix.write({ 'kept.gen': 'kept\n' });
  fix.git('add', '--force', 'kept.gen');
  await canopy.run(['checkpoint', 'fix']);
  fix.write({ 'bad.txt': 'bad\n' });
  fix.git('add', 'bad.txt');
  await canopy.run(['rewind', 'fix', '1']);
  expect(fix.git('status', '--porcelain')).toBe('A  kept.gen');
});
