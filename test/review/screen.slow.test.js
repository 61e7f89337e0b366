import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { numberedLines } from '../support/repo.js';
import { KEYS } from '../support/ui.js';
import { changedPaths, cursorLine, cursorOn, edited, LONG, listeningAgent, review, worktree } from './reviewing.js';

const TWO_FILES = {
  base: { 'src/a.txt': LONG, 'src/b.txt': LONG },
  changes: { 'src/a.txt': edited(LONG, 20, 120), 'src/b.txt': edited(LONG, 60) },
};

test('keys move by hunk and file, expand context, and change the layout', async ({ canopy }) => {
  await worktree(canopy, TWO_FILES);
  const ui = await review(canopy, { cols: 80, rows: 24 });
  expect(ui.lines[0]).toMatch(/cart +branch +base main .*\+3 -3/);
  expect(ui.text).toMatch(/src\/.*\n. M a\.txt +\+2 -2.*\n +M b\.txt +\+1 -1/);
  ui.type(']]');
  await cursorOn(ui, '120 - line 120');
  ui.type(']');
  await cursorOn(ui, '60 - line 60');
  ui.type('[[');
  await cursorOn(ui, '20 - line 20');
  ui.type('}j');
  await cursorOn(ui, '56 lines');
  ui.type('\r');
  await cursorOn(ui, '41 lines');
  await ui.shows(/42 +line 42/);
  ui.type(']|');
  await ui.until(() => /60 - line 60 +│ +60 \+ line 60 edited/.test(cursorLine(ui)));
  ui.type('+G');
  await cursorOn(ui, 'line 200');
  ui.type('?');
  await ui.shows('Next hunk');
  ui.type('qq');
  await ui.hasFocusOn('cart');
});

test('changed words and syntax have colours of their own, and long lines wrap', async ({ canopy }) => {
  const long = `// ${'word '.repeat(30)}end`;
  await worktree(canopy, {
    base: { 'a.js': 'const sum = old;\n' },
    changes: { 'a.js': `const sum = fresh;\n${long}\n` },
  });
  const ui = await review(canopy);
  const cell = (text, after = 0) => {
    const { x, y } = ui.locate(text);
    return ui.terminal.buffer.active.getLine(y).getCell(x + after);
  };
  await ui.until(() => cell('const sum = fresh').getFgColor() !== cell('fresh').getFgColor(), 'syntax colours');
  expect(cell('fresh').getBgColor()).not.toBe(cell('sum = fresh').getBgColor());
  expect(ui.text).toMatch(/↪ \+ .*word end/);
  ui.type('W');
  await ui.hides('word end');
  ui.type('l'.repeat(8));
  await ui.shows('word end');
});

test('search reaches files that are not loaded, and oversized ones open on request', async ({ canopy }) => {
  const many = Object.fromEntries(Array.from({ length: 30 }, (_, index) => [`f${index + 10}.txt`, LONG]));
  const big = { 'a-big.txt': numberedLines(10_001, 'huge'), 'a.lock': 'locked\n' };
  await worktree(canopy, { changes: { ...many, ...big, 'f25.txt': `${LONG}a Needle\n`, 'f39.txt': 'needle two\n' } });
  const ui = await review(canopy);
  await ui.shows(/Oversized[\s\S]*Generated/);
  expect(ui.text).not.toMatch(/huge 1|locked/);
  ui.type('\r');
  await ui.shows('huge 1');
  ui.type('/needle\r');
  await cursorOn(ui, 'a Needle');
  ui.type('n');
  await cursorOn(ui, 'needle two');
  ui.type('n');
  await cursorOn(ui, 'a Needle');
  ui.type('/absent\r');
  await ui.shows('No match');
});

test('white space can be ignored, and the base chosen', async ({ canopy }) => {
  canopy.repo.git('branch', 'older');
  await worktree(canopy, { base: { 'a.txt': 'one\ntwo\n' }, changes: { 'a.txt': '  one\nsix\n' } });
  const ui = await review(canopy, { shows: '+2 -2' });
  ui.type('w');
  await ui.shows(/-w .*\+1 -1/);
  ui.type('b');
  await ui.shows('its own base');
  ui.type('older\r');
  await ui.shows(/base older[\s\S]*A a\.txt/);
});

test('viewed marks persist, show in the sidebar, clear on a change and make the unseen scope', async ({ canopy }) => {
  const files = await worktree(canopy, TWO_FILES);
  let ui = await review(canopy);
  ui.type(' ');
  await cursorOn(ui, 'src/b.txt');
  expect(ui.text).not.toContain('line 20 edited');
  ui.type('q');
  await ui.until(() => ui.tiles.length > 0 && ui.sidebar.includes('1/2 viewed'));
  await canopy.run(['stop']);
  expect(await changedPaths(canopy, 'cart', '--scope', 'unseen')).toEqual(['src/b.txt']);

  await canopy.run(['new', 'again', '--in', 'cart', '--', 'cat']);
  ui = await review(canopy, { name: 'again', shows: '1/2 viewed' });
  await cursorOn(ui, 'src/b.txt');
  files.write({ 'src/a.txt': edited(LONG, 20, 120, 180) });
  await ui.shows(/0\/2 viewed[\s\S]*changed since viewed/);
  ui.type('sss');
  await ui.shows(/unseen[\s\S]*line 180 edited/);
  expect(ui.text).not.toContain('line 20 edited');
  ui.type('g  ');
  await ui.shows('Nothing is unseen');
});

test("a live refresh keeps the reader's place", async ({ canopy }) => {
  const files = await worktree(canopy, { changes: { 'b.txt': LONG } });
  const ui = await review(canopy);
  ui.type('/line 100\r');
  await cursorOn(ui, '100 + line 100');
  const { y } = ui.locate('▌');
  files.write({ 'a.txt': LONG, 'b.txt': numberedLines(30, 'above') + LONG });
  await cursorOn(ui, '130 + line 100');
  expect(ui.locate('▌').y).toBe(y);
});

test('comments on a range and on a removed line are drawn in place, and S sends them', async ({ canopy }) => {
  canopy.repo.commit(TWO_FILES.base);
  const { files, prompts } = await listeningAgent(canopy);
  files.write(TWO_FILES.changes);
  const ui = await review(canopy);
  ui.type(']jVjcRange');
  await ui.shows(/│ Enter save +Esc put aside/);
  ui.type(`${KEYS.escape}Vkc remark\r`);
  await ui.shows(/21 +line 21\n.*lines 20-21.*unsent.*\n.*Range remark/);
  ui.type(']VcKeep this\r');
  await ui.shows(/removed line 120.*\n.*Keep this/);
  ui.type('jc one\r');
  await ui.shows('Keep this one');
  await canopy.run(['comment', 'cart', 'src/b.txt:5', 'Far from any hunk']);
  await ui.shows('3 comments');
  ui.type('}');
  await ui.shows(/5 +line 5\n.*line 5.*\n.*Far from any hunk/);
  ui.type('S');
  const [prompt] = await prompts(1);
  expect(prompt).toContain('src/a.txt:20-21\n> line 20 edited\n> line 21\nRange remark');
  expect(prompt).toMatch(/src\/a\.txt:120 \(lines that you removed.*\n> line 120\nKeep this one/);
  await ui.shows('✓ sent');
  ui.type('D');
  await ui.hides('Far from any hunk');
});

test('c on the old wording of an edited line comments on the new, and on a deleted line stays there', async ({
  canopy,
}) => {
  await worktree(canopy, { base: { 'a.txt': LONG }, changes: { 'a.txt': edited(LONG, 20).replace('line 90\n', '') } });
  const ui = await review(canopy);
  ui.type(']cWhy edit?\r]cWhy delete?\r');
  await ui.shows('2 comments');
  expect(await canopy.json(['comments', 'cart'])).toMatchObject([
    { line: 20, side: 'new', quote: ['line 20 edited'] },
    { line: 90, side: 'old', quote: ['line 90'] },
  ]);
});

test('a hunk and a file are reverted and put back', async ({ canopy }) => {
  const files = await worktree(canopy, TWO_FILES);
  const ui = await review(canopy);
  const holds = (text) => eventually(() => files.read('src/a.txt') === text);
  ui.type(']]x');
  await holds(edited(LONG, 20));
  await ui.hides('line 120 edited');
  ui.type('X');
  await holds(LONG);
  await ui.shows('0/1 viewed');
  ui.type('uu');
  await holds(edited(LONG, 20, 120));
  await ui.shows('line 120 edited');
});

test('a revert is refused if the file has changed since it was drawn', async ({ canopy }) => {
  const { files } = await canopy.agent('cart');
  await canopy.run(['type', 'cart', 'run echo agent > README.md', '--enter']);
  await canopy.reaches('cart', 'waiting');
  await changedPaths(canopy, 'cart', '--scope', 'turn');
  await canopy.run(['type', 'cart', 'y']);
  await canopy.reaches('cart', 'idle');
  const ui = await review(canopy);
  ui.type('ss');
  await ui.shows(/last turn[\s\S]*\+ agent/);
  files.write({ 'README.md': 'mine\n' });
  ui.type('x');
  await ui.shows('has changed since');
  expect(files.read('README.md')).toBe('mine\n');
});

test('e opens the editor at the line, and the diff shows the edit', async ({ canopy }) => {
  const files = await worktree(canopy, TWO_FILES);
  canopy.install('edit', 'text=$(sed "s/120 edited/opened at $1/" "$2"); echo "$text" > "$2"');
  const ui = await review(canopy, { env: { EDITOR: 'edit' } });
  ui.type(']]e');
  await ui.shows('+ line opened at +120');
  expect(files.read('src/a.txt')).toContain('line opened at +120\n');
});

test('the mouse picks a file, scrolls and selects', async ({ canopy }) => {
  await worktree(canopy, { changes: { 'a.txt': LONG, 'b.txt': numberedLines(200, 'other') } });
  const ui = await review(canopy);
  ui.click(ui.locate('b.txt'));
  await ui.shows('other 9');
  ui.mouse(65, ui.locate('other 9'));
  await ui.hides(/other 2$/m);
  ui.drag(ui.locate('other 11'), ui.locate('other 13'));
  ui.type('y');
  await eventually(() => ui.clipboard === 'other 11\nother 12\nother 13\n');
});

test('full screen resizes no pane; as a tile it sits beside its agent and outlasts the client', async ({ canopy }) => {
  // A `read -t` that times out as the line comes loses it. Without one, the trap still runs before the next echo.
  const script = `trap 'echo resized' WINCH; while read -r line; do echo "$line"; done`;
  await worktree(canopy, { ...TWO_FILES, command: ['bash', '-c', script] });
  let ui = await canopy.open({ cols: 200, rows: 40 });
  ui.type('before\r');
  await ui.tileShows('cart', /before[\s\S]*before/);
  ui.prefix('r');
  await ui.shows('line 20 edited');
  ui.type('qafter\r');
  expect((await canopy.captured('cart', /after[\s\S]*after/)).split('before').at(-1)).not.toContain('resized');

  ui.prefix('r]]t');
  await ui.until(() => ui.tiles.length === 2 && cursorLine(ui).includes('line 120'));
  await ui.kill();
  ui = await canopy.open({ cols: 200, rows: 40 });
  await ui.shows(/review cart[\s\S]*line 20 edited/);
  ui.type('q');
  await ui.until(() => ui.tiles.length === 1);
});
