import { appendFileSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { KEPT_SEGMENTS, SEGMENT_BYTES } from '../../src/host/features/timeline/segments.ts';
import { BIN, test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { checkout } from '../support/repo.js';

const entries = async (canopy, kind, ...args) =>
  (await canopy.json(['log', ...args])).filter((entry) => entry.kind === kind);

/** Has the fake agent take a turn, in which `work` is done, and returns the turn's entry. */
async function turn(canopy, name, work) {
  const before = (await entries(canopy, 'turn')).length;
  const gate = join(canopy.sandbox, `gate-${before}`);
  await canopy.run(['type', name, `hold ${gate}`, '--enter']);
  const { cwd } = await canopy.reaches(name, 'working');
  // Its git job is queued behind the snapshot that opens the turn.
  await canopy.run(['trust']);
  await (typeof work === 'function' ? work() : checkout(cwd, canopy.env).write(work));
  writeFileSync(gate, '');
  return eventually(async () => (await entries(canopy, 'turn'))[before]);
}

function folderOf({ stateDir }) {
  const projects = join(stateDir, 'projects');
  return join(projects, readdirSync(projects)[0], 'timeline');
}

test('it has starts, states, turns and exit codes in order, and outlasts the panes and the host', async ({
  canopy,
}) => {
  await canopy.agent('fix');
  await turn(canopy, 'fix', { 'cart.js': 'total\n' });
  await canopy.shell('job', 'exit 3');
  await canopy.reaches('job', 'exited');
  await canopy.run(['close', 'job']);
  await canopy.run(['stop']);
  const fix = (await canopy.json(['log', 'fix'])).filter(({ kind }) => ['start', 'state', 'turn'].includes(kind));
  expect(fix.map(({ kind, state }) => state ?? kind).slice(0, 5)).toEqual(['start', 'idle', 'working', 'idle', 'turn']);
  expect(fix[4]).toMatchObject({ pane: 'fix', agent: 'fake', files: ['cart.js'] });
  expect(await canopy.json(['log', 'job'])).toMatchObject([{ kind: 'start' }, { exitCode: 3 }, { kind: 'close' }]);
  expect(await canopy.run(['log'])).toMatch(
    /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d +fix +turn +"hold .*": cart\.js +\+1 -0$/m,
  );
  expect((await canopy.attempt(['log', 'nobody'])).code).toBe(1);
});

test('--file says who touched a file, in order, however the path is given', async ({ canopy }) => {
  canopy.repo.commit({ 'src/cart.js': '' });
  const a = await canopy.agent('a');
  await canopy.agent('b');
  await turn(canopy, 'b', { 'src/cart.js': 'one\n' });
  await turn(canopy, 'a', { 'other.js': 'two\n' });
  await turn(canopy, 'a', { 'src/cart.js': 'three\n' });
  const who = async (path, cwd) =>
    (await canopy.json(['log', '--file', path], { cwd })).flatMap(({ kind, pane }) => (kind === 'turn' ? pane : []));
  expect(await who('./src/cart.js')).toEqual(['b', 'a']);
  expect(await who('cart.js', join(a.cwd, 'src'))).toEqual(['b', 'a']);
  expect(await who(join(a.cwd, 'src/'))).toEqual(['b', 'a']);
  expect(await who('src/cart')).toEqual([]);
  expect((await canopy.attempt(['log', '--file', '../elsewhere'])).stderr).toContain('outside');
});

test('where panes share a worktree it says so, even of one that came and went', async ({ canopy }) => {
  const { files } = await canopy.agent('fix');
  const entry = await turn(canopy, 'fix', async () => {
    await canopy.run(['new', 'guest', '--in', 'fix', '--', 'touch', 'theirs']);
    await canopy.reaches('guest', 'exited');
    await canopy.run(['close', 'guest']);
    files.write({ done: '' });
  });
  expect(entry).toMatchObject({ files: ['done', 'theirs'], sharedWith: ['guest'] });
  expect(await canopy.run(['log', '--file', 'theirs'])).toContain('worktree shared with guest');
});

test("an edit between turns is nobody's, and a command's is its pane's", async ({ canopy }) => {
  const { files } = await canopy.agent('fix');
  files.write({ 'by-hand': '' });
  expect((await turn(canopy, 'fix', { mine: 'x\n' })).files).toEqual(['mine']);
  expect(await entries(canopy, 'edit', '--file', 'by-hand')).toMatchObject([{ pane: null, worktree: 'fix' }]);
  await canopy.run(['new', 'many', '--', 'sh', '-c', 'seq 100 399 | xargs touch']);
  const [entry] = await eventually(async () => {
    const found = await entries(canopy, 'edit', '--file', '399');
    return found.length > 0 && found;
  });
  expect([entry.pane, entry.files.length + entry.moreFiles]).toEqual(['many', 300]);
});

test('secret values never reach it', async ({ canopy }) => {
  const env = { DEPLOY_TOKEN: 'hunter2hunter2' };
  await canopy.run(['new', 'job', '--no-worktree', '--', 'echo', 'hunter2hunter2'], { env });
  const prompt = 'use hunter2hunter2, DB_PASSWORD=swordfish and postgres://me:letmein@db/shop please';
  await canopy.run(['new', 'fix', '--agent', 'fake', '--prompt', prompt], { env });
  await eventually(async () => (await canopy.run(['log'])).includes('please'));
  expect(readFileSync(join(folderOf(canopy), '1.jsonl'), 'utf8')).not.toMatch(/hunter2|swordfish|letmein/);
});

test('--since takes spans and dates, and --follow prints what comes', async ({ canopy }) => {
  await canopy.shell('first', 'cat');
  expect(await canopy.json(['log', '--since', '1h 30min'])).toHaveLength(1);
  expect(await canopy.json(['log', '--since', '0s'])).toEqual([]);
  expect(await canopy.json(['log', '--since', '2001-02-03 04:05'])).toHaveLength(1);
  expect((await canopy.attempt(['log', '--since', '2 months'])).code).toBe(2);
  const ui = canopy.terminal(process.execPath, [BIN, 'log', '--follow']);
  await ui.shows('first');
  await canopy.shell('second', 'exit 5');
  await ui.shows(/first[\s\S]*second +exit +exited with code 5/);
  expect(ui.text.match(/first/g)).toHaveLength(1);
});

test("an entry's trees survive git gc, and go with it when the timeline is full", async ({ canopy }) => {
  const { repo } = canopy;
  await canopy.run(['new', 'job', '--', 'sh', '-c', 'echo precious > note']);
  const { change } = await eventually(async () => (await entries(canopy, 'edit'))[0]);
  await canopy.run(['stop']);
  repo.git('gc', '--quiet', '--prune=now');
  expect(repo.saved('show', `${change.to}:note`)).toBe('precious');

  const folder = folderOf(canopy);
  const old = { version: 1, at: new Date().toISOString(), kind: 'state', pane: 'old', worktree: null };
  for (let number = 2; number <= KEPT_SEGMENTS; number++) {
    const line = JSON.stringify({ ...old, id: 100 + number, text: 'x'.repeat(SEGMENT_BYTES) });
    writeFileSync(join(folder, `${number}.jsonl`), `${line}\n`);
  }
  await canopy.shell('next', 'cat');
  expect(await entries(canopy, 'edit')).toEqual([]);
  expect(readdirSync(folder)).toHaveLength(KEPT_SEGMENTS);
  expect(repo.saved('for-each-ref', 'refs/timeline')).toBe('');
});

test('a line that a crash cut short costs only itself', async ({ canopy }) => {
  await canopy.shell('before', 'cat');
  await canopy.run(['stop']);
  const path = join(folderOf(canopy), '1.jsonl');
  appendFileSync(path, 'null\n{"version":1,"id":9,"at":"20');
  await canopy.shell('after', 'cat');
  expect((await entries(canopy, 'start')).map(({ pane }) => pane)).toEqual(['before', 'after']);
  expect(statSync(path).mode & 0o777).toBe(0o600);
});

test('in the TUI it follows, filters, and opens the diff of an entry whose worktree is gone', async ({ canopy }) => {
  await canopy.agent('fix');
  await turn(canopy, 'fix', { 'first.js': 'alpha\n' });
  const ui = await canopy.open({ cols: 80, rows: 24 });
  ui.prefix('t');
  await ui.shows(/turn +\+1 -0 +"hold .*1 file: first.js/s);
  await turn(canopy, 'fix', { 'second.js': 'beta\n' });
  await ui.shows('1 file: second.js');
  await canopy.shell('other');
  await canopy.run(['rm', 'fix', '--force']);
  ui.type('/first.js\r');
  await ui.hides('second.js');
  ui.type('c\r');
  await ui.shows(/\+ *alpha/);
  expect(ui.text).not.toContain('beta');
});
