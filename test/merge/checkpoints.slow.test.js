import { chmodSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import * as mergeJobs from '../../src/host/features/merge/jobs.ts';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { makeRepo } from '../support/repo.js';
import { collectGarbage, has, refused, stateOf, worktree } from './steps.js';

test('a turn leaves checkpoints, and a rewind waits for the turn to end', async ({ canopy }) => {
  const { files } = await canopy.agent('fix');
  const done = join(canopy.sandbox, 'done');
  const checkpoints = (count) =>
    eventually(async () => {
      const all = await canopy.json(['checkpoints', 'fix']);
      return all.length === count && all;
    });
  await canopy.run(['type', 'fix', `hold ${done}`, '--enter']);
  const [before] = await checkpoints(1);
  files.write({ 'a.txt': 'work\n' });
  await refused(canopy, ['rewind', 'fix', before.id], /fix is working/);
  writeFileSync(done, '');
  const [, after] = await checkpoints(2);
  expect(after).toMatchObject({ label: 'After a turn of fix', from: before.tree });
  await canopy.run(['rewind', 'fix', before.id]);
  expect(has(files, 'a.txt')).toBe(false);
});

test('a private file stays private when a rewind brings it back or replaces it', async ({ canopy }) => {
  const fix = await worktree(canopy, 'fix');
  const modeOf = (name) => statSync(join(fix.path, name)).mode & 0o777;
  fix.write({ 'key.pem': 'secret\n' });
  chmodSync(join(fix.path, 'key.pem'), 0o600);
  const { id } = await canopy.json(['checkpoint', 'fix']);
  fix.write({ 'key.pem': null, 'README.md': 'notes\n' });
  chmodSync(join(fix.path, 'README.md'), 0o600);
  await canopy.run(['rewind', 'fix', id]);
  expect([modeOf('key.pem'), modeOf('README.md'), fix.read('README.md')]).toEqual([0o600, 0o600, 'hello\n']);
});

test('a rewind takes back files and commits, and can be undone after a gc', async ({ canopy }) => {
  const fix = await worktree(canopy, 'fix');
  fix.write({ 'a.txt': 'first\n', swap: 'a file\n' });
  const first = await canopy.json(['checkpoint', 'fix', '-m', 'first\n"try"']);
  const head = fix.git('rev-parse', 'HEAD');
  fix.commit({ 'a.txt': 'second\n', swap: null });
  fix.write({ 'swap/inner.txt': 'a folder\n', 'README.md': null });
  const before = stateOf(fix);

  const { undo, label } = await canopy.json(['rewind', 'fix', first.id]);
  expect([label, fix.read('a.txt'), fix.read('swap'), fix.read('README.md')]).toEqual([
    'first\n"try"',
    'first\n',
    'a file\n',
    'hello\n',
  ]);
  expect([fix.git('rev-parse', 'HEAD'), fix.git('diff', '--cached')]).toEqual([head, '']);
  collectGarbage(canopy.repo);
  await canopy.run(['rewind', 'fix', undo.id]);
  expect(stateOf(fix)).toBe(before);
  await refused(canopy, ['rewind', 'fix', '99'], /no checkpoint "99"/);
});

test('a rewind loses no file whose ignore rule has come or gone', async ({ canopy }) => {
  const fix = await worktree(canopy, 'fix');
  fix.write({ '.gitignore': '.env\n', '.env': 'secret\n', 'notes.txt': 'old\n' });
  const first = await canopy.json(['checkpoint', 'fix']);
  fix.write({ '.gitignore': 'notes.txt\n', 'notes.txt': 'new\n' });
  const { undo } = await canopy.json(['rewind', 'fix', first.id]);
  expect([fix.read('.env'), fix.read('notes.txt')]).toEqual(['secret\n', 'old\n']);
  await canopy.run(['rewind', 'fix', undo.id]);
  expect(fix.read('notes.txt')).toBe('new\n');

  fix.write({ 'notes.txt': null, 'notes.txt/ignored': 'in the way\n' });
  await refused(canopy, ['rewind', 'fix', first.id], /where notes\.txt is/);
});

test('the oldest checkpoints of turns make way, and never push out a requested one', async () => {
  const repo = makeRepo();
  const where = { ...repo.at, root: repo.root, key: '1' };
  const { tree } = await mergeJobs.takeCheckpoint({ ...where, label: 'requested' });
  const trees = [repo.git('rev-parse', `${repo.commit({ a: '' })}^{tree}`), tree];
  for (let turn = 0; turn < 102; turn++) {
    const files = { tree: trees[turn % 2], skipped: [], ignored: [] };
    await mergeJobs.checkpointTurn({ ...where, label: `turn ${turn}`, files });
  }
  const labels = (await mergeJobs.listCheckpoints(where)).map(({ label }) => label);
  expect([labels.length, labels[0], labels[1], labels.at(-1)]).toEqual([101, 'requested', 'turn 2', 'turn 101']);
});
