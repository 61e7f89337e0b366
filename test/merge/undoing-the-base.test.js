// Uncommitted work is merged too, so whatever makes a worktree lack a change of its base would undo that change there.
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { makeRepo } from '../support/repo.js';
import { has, worktree } from './steps.js';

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

test('an update names a submodule that it leaves behind', async ({ canopy }) => {
  const { repo } = canopy;
  const library = makeRepo();
  const submodule = ({ git }, ...args) => git('-c', 'protocol.file.allow=always', 'submodule', ...args);
  submodule(repo, 'add', library.root, 'lib');
  repo.commit();
  const fix = await worktree(canopy, 'fix');
  submodule(fix, 'update', '--init');
  library.commit({ 'new.txt': 'new\n' });
  submodule(repo, 'update', '--remote');
  repo.commit();
  expect((await canopy.json(['update', 'fix'])).warnings).toEqual([expect.stringContaining('submodule lib')]);
});
