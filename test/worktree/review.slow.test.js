import { chmodSync, lstatSync, readdirSync, readFileSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as jobs from '../../src/worktree/jobs.ts';
import { makeRepo, numberedLines } from '../support/repo.js';

const rangeOf = ({ at }) => jobs.resolveRange({ ...at, base: 'main', scope: 'branch' });
const filesOf = async (repo) => jobs.diffFiles({ ...repo.at, ...(await rangeOf(repo)) });
const revert = ({ at }, file, hunk) => jobs.revert({ ...at, file, hunk, keepAs: `undo/${file.path}` });
const latin1 = (text) => Buffer.from(text, 'latin1');

async function revertHunk(repo, index, options) {
  const [file] = await filesOf(repo);
  return revert(repo, file, (await jobs.filePatches({ ...repo.at, files: [file], ...options }))[0].hunks[index]);
}

const diskOf = ({ path }) =>
  readdirSync(path, { recursive: true })
    .sort()
    .filter((name) => !name.startsWith('.git'))
    .flatMap((name) => {
      const [file, stats] = [join(path, name), lstatSync(join(path, name))];
      return stats.isDirectory() ? [] : [[name, stats.mode, stats.isFile() ? readFileSync(file) : readlinkSync(file)]];
    });

test('the unseen scope shows what changed since each file was viewed', async () => {
  const repo = makeRepo({ deleted: 'x\n', old: numberedLines(9) });
  repo.write({ again: 'one\n', seen: 'a\n', deleted: null, old: null, moved: numberedLines(9) });
  const viewed = Object.fromEntries((await filesOf(repo)).map((file) => [file.path, file]));
  viewed.lost = { newBlob: '1'.repeat(40), newMode: '100644', oldPath: null };
  repo.write({ again: 'one\ntwo\n', lost: 'b\n' });
  const range = await rangeOf(repo);
  const from = await jobs.unseenTree({ ...repo.at, ...range, viewed });
  expect(await jobs.diffFiles({ ...repo.at, ...range, from })).toMatchObject([
    { path: 'again', status: 'modified', added: 1 },
    { path: 'lost', status: 'added' },
  ]);
});

test('ranges follow their lines', async () => {
  const repo = makeRepo({ a: 'a\nb\nc\nd\ne\nf\ng\nh\ni\nj\n' });
  repo.write({ a: 'new\nnew\na\nb\nC\nD\ne\ng\nbetween\nh\ni\n' });
  const [{ oldBlob: fromBlob, newBlob: toBlob }] = await filesOf(repo);
  const ranges = [
    [1, 2],
    [4, 4],
    [2, 5],
    [6, 6],
    [6, 7],
    [7, 7],
    [7, 8],
    [8, 8],
    [10, 10],
  ].map(([start, end]) => ({ start, end }));
  const followed = await jobs.followLines({ ...repo.at, fromBlob, toBlob, ranges });
  expect(followed.map(({ start, end, state }) => `${start}-${end} ${state}`).join(', ')).toBe(
    '3-4 unchanged, 6-6 edited, 4-7 edited, 8-8 deleted, 8-8 edited, 8-8 unchanged, 8-10 edited, 10-10 unchanged, 11-11 deleted',
  );
});

test('reverting every kind of entry restores the disk exactly, and so does undoing it after gc', async () => {
  const repo = makeRepo({
    text: latin1('caf\xe9\r\nend'),
    old: numberedLines(9),
    run: 'x',
    'deep/gone': 'y',
    binary: '\0a',
    plain: 'z',
  });
  symlinkSync('text', join(repo.path, 'link'));
  chmodSync(join(repo.path, 'deep/gone'), 0o755);
  repo.commit();
  const original = diskOf(repo);
  repo.write({
    text: 'new\n',
    old: null,
    moved: numberedLines(10),
    deep: null,
    binary: '\0b',
    added: 'n',
    link: null,
    plain: null,
  });
  chmodSync(join(repo.path, 'run'), 0o755);
  chmodSync(join(repo.path, 'added'), 0o600);
  symlinkSync('run', join(repo.path, 'link'));
  symlinkSync('run', join(repo.path, 'plain'));
  const edited = diskOf(repo);

  const undos = [];
  for (const file of await filesOf(repo)) undos.push(await revert(repo, file));
  expect(diskOf(repo)).toEqual(original);
  repo.git('gc', '--prune=now');
  for (const undo of undos) await jobs.undoRevert({ ...repo.at, ...undo });
  expect(diskOf(repo)).toEqual(edited);
});

test('for random bytes, reverting hunk after hunk ends at the original', async () => {
  const content = fc
    .array(fc.constantFrom('a\n', 'b\r\n', '\xe9\n', '\n', 'c', '\r'), { minLength: 1 })
    .map((parts) => parts.join(''));
  const repo = makeRepo();
  for (const [n, [before, after]] of fc.sample(fc.tuple(content, content), { seed: 5, numRuns: 12 }).entries()) {
    repo.commit({ a: latin1(before) });
    repo.write({ a: latin1(after) });
    for (let left = 10; left > 0 && repo.read('a', 'latin1') !== before; left--)
      await revertHunk(repo, 0, { context: n % 2 });
    expect(repo.read('a', 'latin1')).toBe(before);
  }
});

test.for([
  ['no conversion', '', (text) => text],
  ['line-end conversion', 'a text=auto', (text) => text.replaceAll('\n', '\r\n')],
  ['a filter', 'a filter=rot13', (text) => text],
])('under %s, one hunk is reverted and the other stays', async ([, attributes, onDisk]) => {
  const repo = makeRepo({ '.gitattributes': attributes });
  for (const step of ['clean', 'smudge']) repo.git('config', '--global', `filter.rot13.${step}`, 'tr a-z n-za-m');
  const text = (first, last) => onDisk(`${first}\n${numberedLines(20)}${last}\n`);
  repo.commit({ a: text('top', 'bottom') });
  repo.write({ a: text('new top', 'new bottom') });
  await revertHunk(repo, 1);
  expect(repo.read('a')).toBe(text('new top', 'bottom'));
});

test('with whitespace ignored, a revert keeps the whitespace changes that were not drawn', async () => {
  const repo = makeRepo({ a: 'one\ntwo\nthree\n' });
  repo.write({ a: '  one\ntwo' });
  await revertHunk(repo, 0, { ignoreWhitespace: true });
  expect(repo.read('a')).toBe('  one\ntwo\nthree\n');
});

test('a revert or an undo is refused when the file has moved on', async () => {
  const repo = makeRepo({ a: 'one\n', old: numberedLines(9) });
  repo.write({ a: 'two\n', old: null, moved: numberedLines(9) });
  const [edit, rename] = await filesOf(repo);
  const undo = await revert(repo, edit);
  repo.write({ a: 'later\n', old: 'in the way' });
  const disk = diskOf(repo);
  await expect(revert(repo, edit)).rejects.toThrow(/a has changed since it was drawn/);
  await expect(revert(repo, rename)).rejects.toThrow(/old has changed since it was drawn/);
  await expect(jobs.undoRevert({ ...repo.at, ...undo })).rejects.toThrow(/changed since the revert/);
  expect(diskOf(repo)).toEqual(disk);
});

test('a revert writes nothing outside the worktree', async () => {
  const repo = makeRepo({ 'folder/a': 'one\n' });
  repo.write({ folder: null });
  const [file] = await filesOf(repo);
  symlinkSync(repo.home, join(repo.path, 'folder'));
  await expect(revert(repo, file)).rejects.toThrow(/behind a link/);
  await expect(revert(repo, { ...file, path: '.git/a' })).rejects.toThrow(/not a file of this worktree/);
  await expect(revert(repo, { ...file, path: '../home/a' })).rejects.toThrow(/not a file of this worktree/);
  expect(readdirSync(repo.home)).toEqual(['.gitconfig']);
});

test('a comment on a file that is not UTF-8 is anchored to its exact bytes, even once the file has changed', async () => {
  const repo = makeRepo({ a: latin1('caf\xe9\n') });
  const request = { ...repo.at, file: 'a', start: 1, end: 1 };
  const blob = repo.git('rev-parse', 'HEAD:a').trim();
  expect((await jobs.anchorComment(request)).anchor.blob).toBe(blob);
  const content = await jobs.fileContent({ path: repo.path, file: 'a' });
  repo.write({ a: 'other\n' });
  expect((await jobs.anchorComment({ ...request, content })).anchor.blob).toBe(blob);
});
