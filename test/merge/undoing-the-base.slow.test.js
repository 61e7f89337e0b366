// Uncommitted work is merged too, so whatever makes a worktree lack a change of its base would undo that change there.
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { checkout, makeRepo } from '../support/repo.js';
import { has, refused, worktree } from './steps.js';

test('what an update adds outside a sparse checkout is not taken for deleted', async ({ canopy }) => {
  const { repo } = canopy;
  repo.commit({ 'in/a': 'a\n', 'in/unwanted': 'x\n', 'out/b': 'b\n' });
  const fix = await worktree(canopy, 'fix');
  fix.git('sparse-checkout', 'set', 'in');
  fix.write({ 'in/a': 'edited\n', 'in/unwanted': null });
  repo.commit({ 'out/b': 'moved on\n', 'out/new': 'new\n' });
  await canopy.run(['update', 'fix']);
  expect([has(fix, 'out'), fix.git('status', '--porcelain')]).toEqual([false, 'M in/a\n D in/unwanted']);
  await canopy.run(['merge', 'fix']);
  expect([repo.read('out/b'), repo.read('out/new'), has(repo, 'in/unwanted')]).toEqual(['moved on\n', 'new\n', false]);
});

/** A worktree with the submodule lib, which has the submodule inner. */
async function withSubmodules(canopy) {
  const { repo } = canopy;
  const submodule = ({ git }, ...args) => git('-c', 'protocol.file.allow=always', 'submodule', ...args);
  const library = makeRepo();
  submodule(library, 'add', makeRepo().root, 'inner');
  library.commit();
  submodule(repo, 'add', library.root, 'lib');
  submodule(repo, 'update', '--init', '--recursive');
  repo.commit({ '.canopy.toml': 'check = "true"\n' });
  await canopy.run(['new', 'fix', '--', 'sleep', '600']);
  const levels = (top) => ['', 'lib', 'lib/inner'].map((path) => checkout(join(top, path), repo.env));
  return { users: levels(repo.root), own: levels(`${repo.root}.worktrees/fix`), submodule };
}

const bump = (levels, text) => levels.toReversed().map((each) => each.commit({ 'README.md': text }));

test('submodules follow an update, and one that cannot is never committed', async ({ canopy }) => {
  const { users, own } = await withSubmodules(canopy);
  bump(users, 'two');
  expect((await canopy.json(['update', 'fix'])).warnings).toEqual([]);
  expect([own[2].read('README.md'), own[0].git('status', '--porcelain')]).toEqual(['two', '']);

  own[1].write({ 'README.md': 'edited' });
  bump(users, 'three');
  expect((await canopy.json(['update', 'fix'])).warnings).toEqual([expect.stringContaining('submodule lib stays')]);
  expect(own[1].read('README.md')).toBe('edited');
  for (const action of ['merge', 'commit'])
    await refused(canopy, [action, 'fix', '-m', 'Fix', '--anyway'], /lib has not followed/);
});

test("commits in submodules survive a rewind, and a merge gives them to the user's copies", async ({ canopy }) => {
  const { users, own, submodule } = await withSubmodules(canopy);
  await canopy.run(['checkpoint', 'fix']);
  bump(own, 'work');
  const { undo } = await canopy.json(['rewind', 'fix', '1']);
  expect(own[2].read('README.md')).toBe('hello\n');
  await canopy.run(['rewind', 'fix', undo.id]);
  await canopy.run(['merge', 'fix', '--remove']);
  submodule(users[0], 'update', '--recursive');
  expect(users[2].read('README.md')).toBe('work');
});

test('an edit in a nested submodule makes a check old, and diff, merge and rewind name it', async ({ canopy }) => {
  const { own } = await withSubmodules(canopy);
  await canopy.run(['trust', '--yes']);
  await canopy.run(['checkpoint', 'fix']);
  own[2].write({ 'README.md': 'one' });
  expect((await canopy.json(['check', 'fix'])).stale).toBe(false);
  own[2].write({ 'README.md': 'two' });
  const last = await canopy.attempt(['check', 'fix', '--last', '--json']);
  expect(last.stdout).toContain('"stale":true');
  expect((await canopy.attempt(['diff', 'fix'])).stderr).toContain('lib/inner: The submodule has uncommitted');
  await refused(canopy, ['merge', 'fix'], /leave out lib\/inner/);
  expect((await canopy.json(['rewind', 'fix', '1'])).warnings).toEqual([expect.stringContaining('lib/inner stay')]);
});

test('the sidebar shows a check as old as soon as a submodule is edited', async ({ canopy }) => {
  const { own } = await withSubmodules(canopy);
  await canopy.run(['trust', '--yes']);
  await canopy.run(['check', 'fix']);
  const ui = await canopy.open();
  await ui.shows('✓ check');
  own[2].write({ 'README.md': 'edited' });
  await ui.shows('old check');
  own[2].write({ 'README.md': 'hello\n' });
  await ui.shows('✓ check');
});
