import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { GIT } from '../support/repo.js';
import { KEYS } from '../support/ui.js';
import { has, worktree } from './steps.js';

const SMALL = { cols: 80, rows: 24 };

test('the merge dialog lists new files, lands only what it described, and keeps its message', async ({ canopy }) => {
  const fix = await worktree(canopy, 'fix');
  fix.write({ 'new.txt': 'new\n' });
  const ui = await canopy.open(SMALL);
  ui.prefix('M');
  await ui.shows(/It adds 1 untracked file:.*new\.txt/s);
  fix.write({ 'late.txt': 'late\n' });
  ui.type('\t\x12\x15Round the total\r');
  await ui.shows('have changed since you looked');
  expect(has(canopy.repo, 'new.txt')).toBe(false);

  ui.prefix('M');
  await ui.shows(/2 untracked files.*● a squash.*● remove it.*Round the total/s);
  ui.type('\r');
  await ui.shows('Merged fix into main');
  await eventually(() => !has(fix));
  expect([canopy.repo.git('log', '-1', '--format=%s'), has(canopy.repo, 'late.txt')]).toEqual([
    'Round the total',
    true,
  ]);
});

test('a conflict shows in the sidebar as files and the base change, and opens as hunks', async ({ canopy }) => {
  const one = await canopy.agent('one');
  const two = await worktree(canopy, 'two');
  const ui = await canopy.open();
  const badges = (count) => ui.until(() => ui.sidebar.split('conflict').length - 1 === count, `${count} badges`);
  one.files.write({ 'README.md': 'from one\n' });
  two.write({ 'README.md': 'from two\n' });
  await badges(2);
  ui.prefix('K');
  await ui.shows(/README\.md:1.*one │ from one.*two │ from two/s);
  ui.type('q');
  await ui.hides('from two');
  await badges(2);
  two.write({ 'README.md': 'hello\n' });
  await badges(0);

  canopy.repo.commit({ 'README.md': 'from main\n' });
  await badges(1);
  await canopy.run(['focus', 'one']);
  await ui.hasFocusOn('one');
  ui.prefix('M');
  await ui.shows('one conflicts with main in README.md');
  ui.type('y');
  await canopy.captured('one', 'You: Your work conflicts with main');
});

test('a checkpoint is taken, shown as a diff and rewound to', async ({ canopy }) => {
  const fix = await worktree(canopy, 'fix');
  fix.write({ 'a.txt': 'the first draft\n' });
  const ui = await canopy.open(SMALL);
  const choose = async (use) => {
    ui.prefix('h');
    await ui.shows('On request');
    ui.type(`${KEYS.down}\r${use}\r`);
  };
  ui.prefix('k');
  await ui.shows('Saved checkpoint 1');
  fix.write({ 'a.txt': 'worse\n' });
  await choose('diff');
  await ui.shows('the first draft');
  ui.type('q');
  await choose('rewind');
  await ui.shows('Rewind fix?');
  ui.type('y');
  await ui.shows(/Checkpoint 2 undoes.*this\./s);
  expect(fix.read('a.txt')).toBe('the first draft\n');
});

test('removal says what is unmerged, and the palette restores it and keeps one attempt', async ({ canopy }) => {
  const fix = await worktree(canopy, 'fix');
  await worktree(canopy, 'other');
  fix.write({ 'a.txt': 'work\n' });
  await canopy.run(['focus', 'fix']);
  const ui = await canopy.open(SMALL);
  ui.prefix('X');
  await ui.shows('It has unmerged work: uncommitted changes');
  ui.type('y');
  await ui.shows('Removed fix');
  ui.prefix(':restore-worktree\r');
  await ui.shows('canopy/fix');
  ui.type('\r');
  await ui.shows('Restored fix');
  expect(fix.read('a.txt')).toBe('work\n');

  ui.prefix(':keep-attempt\r');
  await ui.shows('Keep other, and remove');
  ui.type('fix\r');
  await ui.shows('Keep only other?');
  ui.type('y');
  await eventually(() => !has(fix));
});

test('a merge from review lands the files on screen, and stops if they have changed', async ({ canopy }) => {
  const fix = await worktree(canopy, 'fix');
  fix.write({ 'a.txt': 'the reviewed line\n' });
  const ui = await canopy.open(SMALL);
  ui.prefix('r');
  await ui.shows('the reviewed line');
  ui.type('M');
  await ui.shows('Merge fix into main');
  fix.write({ 'a.txt': 'a later line\n' });
  ui.type('\r');
  await ui.shows('have changed since you looked');
  expect(has(canopy.repo, 'a.txt')).toBe(false);

  await ui.shows('a later line');
  ui.type('M');
  await ui.shows('Merge fix into main');
  ui.type('\r');
  await ui.shows('Merged fix into main');
  expect(canopy.repo.read('a.txt')).toBe('a later line\n');
});

test('a worktree is updated from its base, and pushed', async ({ canopy }) => {
  const { repo } = canopy;
  const remote = join(canopy.sandbox, 'remote.git');
  repo.git('init', '--bare', remote);
  repo.git('remote', 'add', 'origin', remote);
  const fix = await worktree(canopy, 'fix');
  fix.commit({ 'own.txt': 'own\n' });
  repo.commit({ 'base.txt': 'base\n' });
  const ui = await canopy.open(SMALL);
  ui.prefix('U');
  await ui.shows('Update fix?');
  ui.type('y');
  await ui.shows('Updated fix from main');
  ui.prefix('P');
  await ui.shows('Push fix?');
  ui.type('y');
  await ui.shows('Pushed canopy/fix to origin');
  expect(repo.git('--git-dir', remote, 'ls-tree', '--name-only', 'canopy/fix')).toBe('README.md\nbase.txt\nown.txt');
});

test('a merge that is cancelled too late to stop it still ends with the removal that was chosen', async ({
  canopy,
}) => {
  const gate = join(canopy.sandbox, 'gate');
  canopy.install(
    'git',
    `[[ " $* " = *" update-ref -m canopy: merge"* ]] && touch ${gate}.reached && until [ -e ${gate} ]; do sleep 0.05; done; exec ${GIT} "$@"`,
  );
  const fix = await worktree(canopy, 'fix');
  fix.write({ 'a.txt': 'a\n' });
  const ui = await canopy.open(SMALL);
  ui.prefix('M');
  await ui.shows('Merge fix into main');
  ui.type('\x12\r');
  await ui.shows('Merging fix');
  await eventually(() => existsSync(`${gate}.reached`));
  ui.type(KEYS.escape);
  await ui.hides('Merging fix');
  writeFileSync(gate, '');
  await ui.shows('Removed fix');
  expect([has(canopy.repo, 'a.txt'), has(fix)]).toEqual([true, false]);
});
