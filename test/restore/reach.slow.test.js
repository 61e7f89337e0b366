import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { collectGarbage, has, refused, worktree } from '../merge/steps.js';
import { isRunning, test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { checkout } from '../support/repo.js';
import { saved, storedFile } from './host.js';

const DAY_MS = 86_400_000;
const names = (list) => list.map(({ name }) => name);

/** The worktree `live`, with a checkpoint and a later edit, and the removed worktree `gone`. */
async function saveWork(canopy) {
  canopy.repo.commit({ '.gitignore': '.env\n' });
  const [live, gone] = [await worktree(canopy, 'live'), await worktree(canopy, 'gone')];
  live.write({ 'a.txt': 'saved\n' });
  await canopy.run(['checkpoint', 'live']);
  live.write({ 'a.txt': 'later\n' });
  gone.write({ 'b.txt': 'removed\n', '.env': 'set aside\n' });
  await canopy.run(['rm', 'gone', '--force']);
  return { live, gone };
}

async function expectWorkInReach(canopy, cwd) {
  const at = ({ path }) => checkout(path, canopy.repo.env);
  const [live] = (await canopy.json(['worktrees'], { cwd })).map(at);
  expect(live.git('status', '--porcelain')).toBe('?? a.txt');
  await canopy.run(['rewind', 'live', '1'], { cwd });
  expect(live.read('a.txt')).toBe('saved\n');
  const gone = at(await canopy.json(['restore', 'gone'], { cwd }));
  expect([gone.read('b.txt'), gone.read('.env')]).toEqual(['removed\n', 'set aside\n']);
  expect(gone.git('rev-parse', '--git-common-dir')).toBe(join(cwd, '.git'));
}

async function loseState(canopy) {
  await canopy.run(['stop']);
  rmSync(canopy.stateDir, { recursive: true });
}

function editRecord({ repo }, name, change) {
  const folder = join(repo.root, '.git/canopy/records');
  for (const file of readdirSync(folder).map((each) => join(folder, each))) {
    const record = JSON.parse(readFileSync(file, 'utf8'));
    if (record.name === name) writeFileSync(file, JSON.stringify({ ...record, ...change(record) }));
  }
}

test.for([
  ['rewind', 'with its branch', ['rewind', 'fix', '1'], 'first\n'],
  ['restore', 'with its branch', ['restore', 'fix'], 'second\n'],
  ['restore', 'behind the back of git', ['restore', 'fix'], 'second\n'],
])('%s brings back a worktree that was deleted %s', async ([, how, command, content], { canopy }) => {
  const fix = await worktree(canopy, 'fix');
  const head = fix.commit({ 'committed.txt': 'work\n' });
  for (const text of ['first\n', 'second\n']) {
    fix.write({ 'a.txt': text });
    await canopy.run(['checkpoint', 'fix']);
  }
  rmSync(fix.path, { recursive: true });
  if (how === 'with its branch') {
    canopy.repo.git('worktree', 'prune');
    canopy.repo.git('branch', '-D', 'canopy/fix');
    collectGarbage(canopy.repo);
  }
  expect(await canopy.json(['checkpoints', 'fix'])).toHaveLength(2);
  await refused(canopy, ['rewind', 'fix', '9'], /no checkpoint "9"/);
  expect(has(fix)).toBe(false);
  await canopy.run(command);
  expect([fix.read('a.txt'), fix.git('rev-parse', 'HEAD'), fix.git('branch', '--show-current')]).toEqual([
    content,
    head,
    'canopy/fix',
  ]);
  expect(await canopy.json(['worktrees', '--removed'])).toEqual([]);
  canopy.repo.git('fsck', '--connectivity-only');
});

test.for([
  ['alone, under a running host', {}],
  ['alone, and repaired with git', { stop: true, repair: true }],
  ['with its worktrees, under a running host', { both: true }],
  ['with its worktrees, to another disk', { stop: true, both: true, copy: true }],
])('everything follows a repository that is moved %s', async ([, { stop, repair, both, copy }], { canopy }) => {
  const { root, env } = canopy.repo;
  const { live } = await saveWork(canopy);
  await canopy.run(['comment', 'live', 'a.txt:1', 'Name this']);
  canopy.repo.write({ '.canopy.toml': 'check = "true"\n' });
  await canopy.run(['trust', '--yes']);
  if (stop) await canopy.run(['stop']);
  const cwd = join(canopy.sandbox, 'moved');
  for (const suffix of both ? ['', '.worktrees'] : ['']) {
    if (copy) cpSync(root + suffix, cwd + suffix, { recursive: true });
    else renameSync(root + suffix, cwd + suffix);
    rmSync(root + suffix, { recursive: true, force: true });
  }
  if (repair) checkout(cwd, env).git('worktree', 'repair', live.path);

  const path = both ? `${cwd}.worktrees/live` : live.path;
  expect(await canopy.json(['ls'], { cwd })).toMatchObject([{ name: 'live', cwd: path }]);
  expect(await canopy.run(['comments', 'live'], { cwd })).toContain('Name this');
  expect(await canopy.run(['log'], { cwd })).toContain('restorable');
  expect(readFileSync(storedFile(canopy, 'trust.json'), 'utf8').includes('"approved":[]')).toBe(!!copy);
  await canopy.run(['stop'], { cwd });
  await expectWorkInReach(canopy, cwd);

  mkdirSync(root);
  expect(await canopy.json(['ls'])).toEqual([]);
});

test.for([
  ['alone', ['']],
  ['with its worktrees', ['', '.worktrees']],
])('a repository that is copied %s takes nothing from the original', async ([, suffixes], { canopy }) => {
  const { root } = canopy.repo;
  await saveWork(canopy);
  const cwd = join(canopy.sandbox, 'copy');
  for (const suffix of suffixes) cpSync(root + suffix, cwd + suffix, { recursive: true });
  expect(await canopy.json(['ls'], { cwd })).toEqual([]);
  const paths = (await canopy.json(['worktrees'], { cwd })).map(({ path }) => path);
  expect(paths).toEqual(suffixes.slice(1).map((suffix) => `${cwd}${suffix}/live`));
  expect(await canopy.json(['restore', 'gone'], { cwd })).toMatchObject({ path: `${cwd}.worktrees/gone` });
  if (paths.length > 0) await canopy.run(['rm', 'live', '--force'], { cwd });
  await expectWorkInReach(canopy, root);
});

test.for([
  ['', false],
  [', and the repository is moved', true],
])('saved work is found again after the state folder is deleted%s', async ([, moved], { canopy }) => {
  const { root } = canopy.repo;
  await saveWork(canopy);
  await loseState(canopy);
  canopy.repo.git('switch', '--quiet', '-c', 'other');
  const cwd = moved ? join(canopy.sandbox, 'moved') : root;
  if (moved) for (const suffix of ['', '.worktrees']) renameSync(root + suffix, cwd + suffix);
  expect(await canopy.json(['worktrees'], { cwd })).toMatchObject([{ name: 'live', base: 'main' }]);
  await expectWorkInReach(canopy, cwd);
});

test("a store's records give no command, and lead nowhere outside the worktrees' folder", async ({ canopy }) => {
  const { live } = await saveWork(canopy);
  await loseState(canopy);
  const [key] = readdirSync(join(dirname(live.path), '.removed'));
  const outside = checkout(join(canopy.sandbox, 'outside'), canopy.repo.env);
  const files = { 'live/a.txt': 'mine\n', [`.removed/${key}/b.txt`]: 'mine\n' };
  outside.write(files);
  const program = { agent: null, command: ['touch', join(outside.path, 'ran')] };
  editRecord(canopy, 'live', () => ({ path: join(outside.path, 'live'), program }));
  editRecord(canopy, 'gone', ({ removal }) => ({ path: join(outside.path, 'gone'), removal: { ...removal, at: 1 } }));
  rmSync(join(dirname(live.path), '.removed'), { recursive: true });
  symlinkSync(join(outside.path, '.removed'), join(dirname(live.path), '.removed'));

  expect(await canopy.json(['worktrees', '--removed'])).toEqual([]);
  expect(await canopy.json(['worktrees'])).toMatchObject([{ path: live.path }]);
  await canopy.run(['open', 'live']);
  await canopy.captured('live', /^\$$/m);
  expect(readdirSync(outside.path)).toEqual(['.removed', 'live']);
  for (const [name, text] of Object.entries(files)) expect(outside.read(name)).toBe(text);
});

test('the checkpoints of a forgotten worktree go after 30 days', async ({ canopy }) => {
  const { path } = canopy.repo.addWorktree('mine');
  await canopy.run(['open', path]);
  await canopy.run(['checkpoint', 'mine']);
  await canopy.run(['close', 'mine']);
  await canopy.run(['forget', 'mine']);
  const keptAfter = async (days) => {
    await canopy.run(['stop']);
    editRecord(canopy, 'mine', ({ forgottenAt }) => ({ forgottenAt: forgottenAt - days * DAY_MS }));
    expect(await canopy.json(['worktrees', '--removed'])).toEqual([]);
    return canopy.repo.saved('for-each-ref', 'refs/checkpoints') !== '';
  };
  expect([await keptAfter(29), await keptAfter(2)]).toEqual([true, false]);
  expect(readdirSync(join(canopy.repo.root, '.git/canopy/records'))).toEqual([]);
});

test.for([
  ['state folder', ''],
  ['socket', 'host.sock'],
])(
  'a host whose %s is deleted is found by the next command, and saves its state again',
  async ([, name], { canopy }) => {
    await saveWork(canopy);
    await canopy.shell('job', 'echo printed; sleep 600');
    await saved(canopy, 'history', 'printed');
    const { pid } = await canopy.json(['status']);
    rmSync(join(canopy.stateDir, name), { recursive: true, maxRetries: 5 });
    expect(await canopy.json(['status'])).toMatchObject({ running: true, pid });
    await canopy.run(['checkpoint', 'live', '-m', 'Afterwards']);
    await canopy.run(['stop']);
    await eventually(() => !isRunning(pid));
    expect(names(await canopy.json(['ls']))).toEqual(['live', 'job']);
    expect(await canopy.run(['capture', 'job'])).toContain('printed');
    expect(await canopy.run(['log'])).toContain('Afterwards');
    await expectWorkInReach(canopy, canopy.repo.root);
  },
);

test('a host makes its state folder again unasked', async ({ canopy }) => {
  await canopy.shell('one');
  renameSync(canopy.stateDir, join(canopy.sandbox, 'old-state'));
  await eventually(() => existsSync(join(canopy.stateDir, 'projects')));
  await saved(canopy, 'panes.json', '"one"');
});
