import { expect } from 'vitest';
import { hunksOfConflicts, takeSide } from '../../src/worktree/review/conflict-markers.ts';
import { edited, LONG, review, worktree } from '../review/reviewing.js';
import { test } from '../support/canopy.js';

const DIFF3 = 'caf\xe9\r\n<<<<<<< HEAD\r\nours\r\n||||||| base\r\nold\r\n=======\r\ntheirs\r\n>>>>>>> main\r\nend';

test('taking a side keeps every other byte, and refuses where the sides cannot be told apart', () => {
  const take = (text, line, side) => takeSide(Buffer.from(text, 'latin1'), line, side).toString('latin1');
  expect(['ours', 'theirs', 'both'].map((side) => take(DIFF3, 2, side))).toEqual(
    ['ours', 'theirs', 'ours\r\ntheirs'].map((kept) => `caf\xe9\r\n${kept}\r\nend`),
  );
  expect(() => take('<<<<<<< a\nHeading\n=======\n=======\nb\n>>>>>>> b\n', 1, 'ours')).toThrow('told apart');
  expect(take('<<<<<<<<< a\n=======\n=========\nb\n>>>>>>>>> b', 1, 'ours')).toBe('=======\n');
  const numbers = hunksOfConflicts(`${DIFF3}\n${DIFF3}`).flatMap(({ lines }) => lines.map(({ newLine }) => newLine));
  expect(numbers).toEqual(Array.from({ length: 18 }, (_, index) => index + 1));
});

test("review resolves a merge's conflicts, and then shows each commit without the base's work", async ({ canopy }) => {
  const files = await worktree(canopy, { base: { 'a.txt': LONG, 'gone.txt': 'x\n' } });
  const changed = (word) => edited(LONG, 10, 100).replaceAll('edited', word);
  files.commit({ 'a.txt': changed('mine'), 'gone.txt': null }, 'Change both');
  canopy.repo.commit({ 'a.txt': changed('from main'), 'gone.txt': 'y\n', 'base.txt': 'b\n' });
  expect(() => files.git('merge', 'main')).toThrow();
  const ui = await review(canopy);
  await ui.shows(/2 conflicted.*U a.txt.*< line 10 mine.*> line 10 from main/s);
  ui.type('a');
  await ui.shows('still has conflict markers');
  ui.type('>');
  await ui.hides('line 10 mine');
  ui.type('u');
  await ui.shows('< line 10 mine');
  ui.type('g<');
  await ui.hides('line 10 from main');
  ui.type('gB');
  await ui.shows('No conflict is left. a marks');
  ui.type('<');
  await ui.shows('No conflict is left in this file');
  ui.type('a');
  await ui.shows('1 file to go');
  ui.type('<');
  await ui.shows('- y');
  ui.type('a');
  await ui.shows('Finish the merge?');
  expect(files.read('a.txt')).toBe(changed('mine').replace('line 101\n', 'line 100 from main\n$&'));
  expect(files.git('status', '--porcelain')).toBe('M  a.txt\nA  base.txt');

  ui.type('y');
  await ui.shows('Finished the merge');
  expect(files.git('log', '-1', '--format=%B|%P')).toMatch(/^Merge branch 'main' into \S+\n\|\w+ \w+$/);
  expect(files.git('status')).toMatch(/^On branch \S+\nnothing to commit/);
  ui.type('H');
  await ui.shows(/2 commits of cart.*Change both.*Merge branch/s);
  ui.type('\r');
  await ui.shows(/1\/2 \w{7} Change both.*\+ line 10 mine/s);
  ui.type(')');
  await ui.shows(/2\/2 \w{7} Merge branch.*- <<<<<<</s);
  expect(ui.text).not.toContain('base.txt');
  ui.type(')');
  await ui.shows('base main');
});
