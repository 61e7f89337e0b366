import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { forecast } from '../../src/worktree/conflicts/forecast.ts';
import { Git } from '../../src/worktree/git/runner.ts';
import { workingTree } from '../../src/worktree/snapshot/tree.ts';
import { test } from '../support/canopy.js';
import { GIT, makeRepo, numberedLines } from '../support/repo.js';
import { collectGarbage, has, refused, worktree } from './steps.js';

const FILES = Object.fromEntries(
  ['src/one', 'src/two', 'doc/three', 'top'].map((name) => [name, numberedLines(12, name)]),
);

const move = (from, to) => (checkout) => checkout.git('mv', from, to);
const write = (files) => (checkout) => checkout.write(files);
const edit = (file, word) => (checkout) => checkout.write({ [file]: `${word}\n${checkout.read(file)}` });

async function twoWorktrees(canopy) {
  canopy.repo.commit(FILES);
  return [await worktree(canopy, 'a'), await worktree(canopy, 'b')];
}

test.for([
  ['a new file in a renamed folder', move('src', 'lib'), write({ 'src/new': 'new\n' }), 'lib/new'],
  ['a file against a folder', write({ thing: 'file\n' }), write({ 'thing/inside': 'inside\n' }), 'thing'],
  ['a file renamed two ways', move('top', 'left'), move('top', 'right'), 'right'],
  ['a file renamed and deleted', move('top', 'left'), write({ top: null }), 'left'],
])('%s is forecast between worktrees, and then against the base', async ([, first, second, file], { canopy }) => {
  const [a, b] = await twoWorktrees(canopy);
  first(a);
  second(b);
  const files = expect.arrayContaining([file]);
  expect(await canopy.json(['conflicts'])).toMatchObject([{ a: 'a', b: 'b', files }]);
  await canopy.run(['merge', 'a', '-m', 'First']);
  expect(await canopy.json(['conflicts'])).toMatchObject([{ a: 'b', b: 'main', files }]);
  await refused(canopy, ['merge', 'b', '-m', 'Second'], file);
});

test('edits to one file under its old and its new name are forecast', async ({ canopy }) => {
  canopy.repo.commit(FILES);
  edit('top', 'old')(await worktree(canopy, 'old'));
  move('top', 'renamed')(canopy.repo);
  canopy.repo.commit();
  edit('renamed', 'new')(await worktree(canopy, 'new'));
  expect(await canopy.json(['conflicts'])).toMatchObject([{ a: 'old', b: 'new', files: ['renamed'] }]);
});

test("a worktree's own attributes count, as they do in its merge", async ({ canopy }) => {
  const [a] = await twoWorktrees(canopy);
  edit('top', 'base')(canopy.repo);
  canopy.repo.commit();
  edit('top', 'a')(a);
  expect(await canopy.json(['conflicts'])).toHaveLength(1);
  a.write({ '.gitattributes': 'top merge=union\n' });
  expect(await canopy.json(['conflicts'])).toEqual([]);
  await canopy.run(['merge', 'a', '-m', 'Union']);
});

test('a background forecast follows changed settings, and survives a prune', async () => {
  const repo = makeRepo(FILES);
  const [a, b] = [repo.addWorktree('a'), repo.addWorktree('b')];
  const inBackground = async () => {
    const worktrees = [];
    for (const [name, { path, at }] of Object.entries({ a, b }))
      worktrees.push({ name, path, base: 'main', tree: (await workingTree(await Git.open(at))).tree });
    const { conflicts, unknown } = await forecast({ root: repo.root, env: repo.env, background: true, worktrees });
    expect(unknown).toEqual([]);
    return conflicts.flatMap(({ files }) => files);
  };
  move('src', 'lib')(a);
  b.write({ 'src/new': 'new\n' });
  expect(await inBackground()).toEqual(['lib/new']);
  collectGarbage(repo);
  b.write({ 'src/new': null, 'src/newer': 'new\n' });
  expect(await inBackground()).toEqual(['lib/newer']);
  repo.git('config', 'merge.directoryRenames', 'true');
  expect(await inBackground()).toEqual([]);
});

test('a worktree where git hangs is named, and the others are forecast', async ({ canopy }) => {
  const hang = join(canopy.sandbox, 'hang');
  canopy.install('git', `while [[ $PWD == */stuck && -e ${hang} ]]; do sleep 0.2; done; exec ${GIT} "$@"`);
  await worktree(canopy, 'stuck');
  const [a, b] = await twoWorktrees(canopy);
  edit('top', 'a')(a);
  edit('top', 'b')(b);
  writeFileSync(hang, '');
  const { stdout, stderr } = await canopy.attempt(['conflicts', '--json']);
  expect(JSON.parse(stdout)).toMatchObject([{ a: 'a', b: 'b', files: ['top'] }]);
  expect(stderr).toContain('No forecast for stuck. Git is not answering');
});

const SEEDS = Array.from({ length: Number(process.env.FORECAST_SEEDS ?? 6) }, (_, index) => index + 1);

test.for(SEEDS)('the forecast agrees with the merges that follow, with seed %i', async (seed, { canopy }) => {
  let state = seed * 48271;
  const pick = (choices) => {
    state = (state * 48271) % 0x7fffffff;
    return choices[Math.floor((state / 0x7fffffff) * choices.length)];
  };
  let made = 0;
  const change = (checkout) => {
    const files = checkout
      .git('ls-files')
      .split('\n')
      .filter((name) => name !== 'README.md' && has(checkout, name));
    const file = pick(files);
    const folder = pick(files.filter((name) => name.includes('/')))?.split('/')[0];
    const word = `n${++made}`;
    const ofFolder = [move(folder, word), write({ [`${folder}/${word}`]: `${word}\n` })];
    const added = has(checkout, 'x') ? [] : [write({ [pick(['x', 'x/y'])]: `${word}\n` })];
    const ofFile = [edit(file, word), move(file, word), write({ [file]: null })];
    pick([...ofFile, ...(folder ? [...ofFolder, ...ofFolder] : []), ...added])(checkout);
  };
  const { repo } = canopy;
  const moveBase = (...how) => {
    change(repo);
    repo.git('add', '--all');
    repo.git('commit', '--quiet', '--allow-empty', '-m', 'Move on', ...how);
  };
  repo.git(
    'config',
    ...pick([
      ['merge.directoryRenames', pick(['conflict', 'conflict', 'true', 'false'])],
      ['merge.renames', pick(['true', 'true', 'false'])],
    ]),
  );
  repo.commit(FILES);
  for (const name of ['a', 'b']) {
    const checkout = await worktree(canopy, name);
    change(checkout);
    checkout.write({ [name]: `${name}\n` });
    if (pick([true, false])) checkout.commit();
    if (pick([true, false])) moveBase(...(made > 2 ? pick([[], ['--amend']]) : []));
  }

  const told = await canopy.json(['conflicts']);
  const withBase = (name) => told.some((conflict) => conflict.withBase && conflict.a === name);
  const conflicts = async (name) => {
    const { code, stderr } = await canopy.attempt(['merge', name, '-m', name]);
    if (code !== 0) expect(stderr).toMatch(/conflict/i);
    return code !== 0;
  };
  const [first, second] = pick([
    ['a', 'b'],
    ['b', 'a'],
  ]);
  expect(await conflicts(first)).toBe(withBase(first));
  const toldAfterwards = (await canopy.json(['conflicts'])).some(({ a, withBase }) => withBase && a === second);
  expect(await conflicts(second)).toBe(toldAfterwards);
  if (!withBase(first) && !withBase(second)) expect(told.length > 0).toBe(toldAfterwards);
});
