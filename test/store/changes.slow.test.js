// The world changes while canopy changes a user's files.

import { execSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import {
  closeSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  statfsSync,
  utimesSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test as plainTest } from 'vitest';
import * as jobs from '../../src/worktree/jobs.ts';
import { has, refused, stateOf, worktree } from '../merge/steps.js';
import { isRunning, test } from '../support/canopy.js';
import { onCaselessDisk, onSmallDisk } from '../support/disks.js';
import { eventually } from '../support/eventually.js';
import { GIT } from '../support/repo.js';

/** Runs a script once, just before the next git whose arguments have these words. */
function beforeGit(canopy, words, script) {
  const armed = join(canopy.sandbox, 'armed');
  writeFileSync(armed, '');
  canopy.install('git', `[[ " $* " = *" ${words} "* ]] && rm ${armed} 2>/dev/null && { ${script}; }\nexec ${GIT} "$@"`);
}

/** The next host puts the checkout right as it starts, so its keeper is frozen until `meanwhile` has returned. */
async function killAt(canopy, words, command, meanwhile = () => {}) {
  const [{ pid }, keeper] = [await canopy.json(['status']), await canopy.keeperPid()];
  beforeGit(canopy, words, `kill -STOP ${keeper}; kill -9 ${pid} $PPID; exit 1`);
  expect((await canopy.attempt(command)).code).toBe(1);
  await eventually(() => !isRunning(pid));
  const result = meanwhile();
  process.kill(keeper, 'SIGCONT');
  return result;
}

const leftovers = ({ path }) => readdirSync(path).filter((name) => name.startsWith('.canopy-'));
const NEXT = { 'a.txt': 'next\n', 'gone.txt': null, 'dir/new.txt': 'next\n' };

/** By action: sets it up, and returns the checkout that it takes to NEXT, and its command. */
const ACTIONS = {
  merge(canopy, fix) {
    fix.commit(NEXT);
    return [canopy.repo, ['merge', 'fix']];
  },
  update(canopy, fix) {
    canopy.repo.commit(NEXT);
    return [fix, ['update', 'fix']];
  },
  async rewind(canopy, fix) {
    fix.write(NEXT);
    await canopy.run(['checkpoint', 'fix']);
    fix.commit({ 'a.txt': 'first\n', 'gone.txt': 'first\n', dir: null });
    return [fix, ['rewind', 'fix', '1']];
  },
};

async function prepared(canopy, action) {
  // The host finds its git once, so the stand-in has to be there from the start.
  canopy.install('git', `exec ${GIT} "$@"`);
  canopy.repo.commit({ 'a.txt': 'first\n', 'gone.txt': 'first\n' });
  return ACTIONS[action](canopy, await worktree(canopy, 'fix'));
}

test.for(Object.keys(ACTIONS))(
  'what is saved during a %s is in a checkpoint that the user is told of',
  async (action, { canopy }) => {
    const [changed, command] = await prepared(canopy, action);
    const saves = ['echo appended >> a.txt', 'echo edited > gone.txt', 'mkdir dir', 'echo made > dir/new.txt'];
    beforeGit(canopy, 'checkout-index', saves.join('; '));
    const { warnings } = await canopy.json(command);
    expect([changed.read('a.txt'), has(changed, 'gone.txt'), changed.read('dir/new.txt')]).toEqual([
      'next\n',
      false,
      'next\n',
    ]);

    const all = await canopy.json(['checkpoints', 'fix']);
    const savedVersion = (file) => {
      const [, id] = /checkpoint (\d+)/.exec(warnings.find((warning) => warning.includes(file)));
      return changed.saved('show', `${all.find((each) => each.id === id).tree}:${file}`);
    };
    expect(['a.txt', 'gone.txt', 'dir/new.txt'].map(savedVersion)).toEqual(['first\nappended', 'edited', 'made']);
    expect(leftovers(changed)).toEqual([]);
  },
);

test.for([
  ['an edit', 'edited\n'],
  ['a deletion', null],
])('a file that is saved during the revert of %s goes back, and nothing is reverted', async ([, text], { canopy }) => {
  const { repo } = canopy;
  repo.write({ 'README.md': text });
  const range = await jobs.resolveRange({ ...repo.at, base: 'main', scope: 'branch' });
  const [file] = await jobs.diffFiles({ ...repo.at, ...range });
  // A job says when its checks are over and its first change is about to be made.
  const cancellation = { beforeGit() {}, begin: () => repo.write({ 'README.md': 'saved late\n' }) };
  await expect(jobs.revert({ ...repo.at, file, keepAs: 'undo', cancellation })).rejects.toThrow(/has changed since/);
  expect([repo.read('README.md'), leftovers(repo)]).toEqual(['saved late\n', []]);
});

test('bytes that a filter or a conversion drops outlast a rewind, and other converted files cause no warning', async ({
  canopy,
}) => {
  canopy.repo.git('config', '--global', 'filter.strip.clean', 'grep -v ^OUT');
  canopy.repo.commit({ '.gitattributes': '* text=auto\n*.nb filter=strip\n*.bat eol=crlf\n' });
  const fix = await worktree(canopy, 'fix');
  await canopy.run(['checkpoint', 'fix']);
  fix.write({ "a's é.nb": 'code\nOUT 9\n', 'n.csv': 'a\r\nb', 'run.bat': 'a\r\n' });
  const { warnings } = await canopy.json(['rewind', 'fix', '1']);
  expect(warnings).toEqual([expect.not.stringContaining('run.bat')]);
  const [pasted] = /git --git-dir.*/.exec(warnings[0]);
  expect(execSync(pasted, { env: canopy.repo.env, encoding: 'utf8' })).toBe('code\nOUT 9\n');
  const { tree } = (await canopy.json(['checkpoints', 'fix'])).at(-1);
  expect([fix.saved('show', `${tree}:a's é.nb`), fix.saved('show', `${tree}:n.csv`)]).toEqual([
    'code\nOUT 9',
    'a\r\nb',
  ]);
});

test('what a process goes on writing to a replaced file is kept, through a removal and a restore', async ({
  canopy,
}) => {
  const [fix, command] = await prepared(canopy, 'update');
  const log = openSync(join(fix.path, 'a.txt'), 'a');
  const { warnings } = await canopy.json(command);
  expect(warnings).toEqual([expect.stringContaining(`(process ${process.pid}) is still writing`)]);
  await canopy.run(['rm', 'fix', '--force']);
  await canopy.run(['stop']);
  writeSync(log, 'last words\n');
  closeSync(log);
  await canopy.run(['restore', 'fix']);
  const { tree } = await eventually(async () =>
    (await canopy.json(['checkpoints', 'fix'])).find(({ label }) => label.startsWith('Saved during')),
  );
  expect([fix.saved('show', `${tree}:a.txt`), leftovers(fix)]).toEqual(['first\nlast words', []]);
});

test.for([
  ['merge', 'while the new files are written', 'checkout-index', false],
  ['merge', 'after the files are swapped', '--refresh', false],
  ['merge', 'as the branch is about to move', 'update-ref -m', true],
  ['update', 'after the files are swapped', '--refresh', false],
  ['rewind', 'as the branch is about to move', 'update-ref -m', true],
])('a %s that is killed %s is whole or has not happened', async ([action, , words, happens], { canopy }) => {
  const [changed, command] = await prepared(canopy, action);
  const before = stateOf(changed);
  await killAt(canopy, words, command);
  await canopy.run(['checkpoints', 'fix']);
  if (!happens) {
    expect(stateOf(changed)).toBe(before);
    await canopy.run(command);
  }
  expect([changed.read('a.txt'), has(changed, 'gone.txt'), leftovers(changed)]).toEqual(['next\n', false, []]);
  expect(changed.git('status', '--porcelain') === '').toBe(action !== 'rewind');
  changed.commit();
});

test.for([
  ['reset', 'update-ref -m', 'rm .git/index.lock && git reset -q --hard'],
  ['cleaned', '--refresh', 'git clean -qfdx && echo mine > a.txt'],
])('a checkout that the user has %s since a kill is left as it is', async ([, words, repair], { canopy }) => {
  const [repo, command] = await prepared(canopy, 'merge');
  const state = () => stateOf(repo).replace(/^!! .canopy-.*\n/gm, '');
  const before = await killAt(canopy, words, command, () => {
    repo.git('-c', `alias.repair=!${repair}`, 'repair');
    return state();
  });
  await canopy.run(['checkpoints', 'fix']);
  expect([state(), leftovers(repo), has(repo, '.git/index.lock')]).toEqual([before, [], false]);
});

test('a file that is saved after a kill stays, while the rest is taken back', async ({ canopy }) => {
  const [repo, command] = await prepared(canopy, 'merge');
  await killAt(canopy, '--refresh', command, () => repo.write({ 'a.txt': 'mine\n' }));
  const { tree } = (await canopy.json(['checkpoints', 'fix'])).at(-1);
  expect([repo.read('a.txt'), repo.read('gone.txt'), has(repo, 'dir')]).toEqual(['mine\n', 'first\n', false]);
  expect(repo.saved('show', `${tree}:a.txt`)).toBe('first');
});

test('a branch that cannot be moved takes the files back with it', async ({ canopy }) => {
  const [repo, command] = await prepared(canopy, 'merge');
  const before = stateOf(repo);
  beforeGit(canopy, 'update-ref -m', 'echo "Input/output error" >&2; exit 1');
  await refused(canopy, command, /Input\/output error/);
  expect([stateOf(repo), has(repo, 'dir')]).toEqual([before, false]);
  await canopy.run(command);
});

test('a folder that is swapped in during a removal keeps its files', async ({ canopy }) => {
  const [fix] = await prepared(canopy, 'update');
  const next = join(canopy.sandbox, 'next');
  mkdirSync(join(next, 'deep'), { recursive: true });
  writeFileSync(join(next, 'deep/result'), 'v2\n');
  fix.write({ 'out/deep/result': 'v1\n' });
  beforeGit(canopy, 'mktree', `mv ${fix.path}/out ${fix.path}/out.old; mv ${next} ${fix.path}/out`);
  await canopy.run(['rm', 'fix', '--force']);
  await canopy.run(['restore', 'fix']);
  expect([fix.read('out/deep/result'), fix.read('out.old/deep/result')]).toEqual(['v2\n', 'v1\n']);
});

test('a file and a folder change places, with links and modes', async ({ canopy }) => {
  const { repo } = canopy;
  repo.commit({ 'was-file': 'file\n', 'was-folder/deep/inner': 'inner\n', 'run.sh': 'true\n' });
  const fix = await worktree(canopy, 'fix');
  fix.write({ 'was-file': null, 'was-folder': null });
  fix.commit({ 'was-file/inner': 'inner\n', 'was-folder': 'file\n' });
  fix.git('-c', 'alias.run=!chmod +x run.sh && ln -s was-folder link', 'run');
  await canopy.run(['merge', 'fix']);
  expect([repo.git('status', '--porcelain'), repo.git('diff', 'canopy/fix'), repo.read('link')]).toEqual([
    '',
    '',
    'file\n',
  ]);
});

plainTest('on a full disk a merge changes nothing, and a retry lands it', async (context) => {
  const canopy = await onSmallDisk(context, 12);
  const { repo, disk } = canopy;
  const files = (content) => Object.fromEntries([1, 2, 3, 4, 5, 6].map((number) => [`f${number}`, content()]));
  repo.commit(files(() => 'small\n'));
  const fix = await worktree(canopy, 'fix');
  fix.commit(files(() => randomBytes(100).toString('hex').repeat(2000)));
  const before = stateOf(repo);
  const { bavail, bsize } = statfsSync(disk);
  writeFileSync(join(disk, 'filler'), Buffer.alloc(bavail * bsize - 2 ** 20));
  await refused(canopy, ['merge', 'fix'], /unable to write|space/);
  expect(stateOf(repo)).toBe(before);
  rmSync(join(disk, 'filler'));
  await canopy.run(['merge', 'fix']);
  expect([repo.read('f6'), repo.git('status', '--porcelain')]).toEqual([fix.read('f6'), '']);
});

plainTest('on a disk that ignores case, a change of case keeps the file', async (context) => {
  const canopy = await onCaselessDisk(context);
  const { repo } = canopy;
  repo.commit({ 'button.tsx': 'button\n', 'parts/icon.tsx': 'icon\n' });
  const fix = await worktree(canopy, 'fix');
  const rename = ({ git }, from, to) => [git('mv', from, 'between'), git('mv', 'between', to)];
  const names = ({ path }) =>
    readdirSync(path)
      .filter((name) => /button|parts/i.test(name))
      .sort();
  rename(repo, 'button.tsx', 'Button.tsx');
  rename(repo, 'parts', 'Parts');
  repo.commit();
  await canopy.run(['update', 'fix']);
  expect([names(fix), fix.git('status', '--porcelain')]).toEqual([['Button.tsx', 'Parts'], '']);

  await canopy.run(['checkpoint', 'fix']);
  rename(fix, 'Button.tsx', 'BUTTON.tsx');
  fix.commit();
  await canopy.run(['rewind', 'fix', '2']);
  expect(names(fix)).toEqual(['Button.tsx', 'Parts']);
  rename(fix, 'Parts', 'PARTS');
  await canopy.run(['merge', 'fix']);
  expect([names(repo), readFileSync(join(repo.path, 'PARTS/icon.tsx'), 'utf8')]).toEqual([
    ['Button.tsx', 'PARTS'],
    'icon\n',
  ]);
});

test.for([[[]], [['--sparse-index']]])(
  'a sparse checkout stays sparse through a merge and a rewind: %j',
  async ([flags], { canopy }) => {
    const { repo } = canopy;
    repo.commit({ 'in/a': 'a\n', 'out/b': 'b\n' });
    const fix = await worktree(canopy, 'fix');
    repo.git('sparse-checkout', 'set', ...flags, 'in');
    await canopy.run(['checkpoint', 'fix']);
    fix.commit({ 'in/a': 'edited\n', 'out/b': 'edited\n', 'out/new': 'new\n' });
    await canopy.run(['merge', 'fix', '--squash', '-m', 'Squash']);
    expect([repo.read('in/a'), has(repo, 'out'), repo.git('status', '--porcelain')]).toEqual(['edited\n', false, '']);

    fix.git('sparse-checkout', 'set', ...flags, 'in');
    await canopy.run(['rewind', 'fix', '1']);
    expect([fix.read('in/a'), has(fix, 'out'), fix.git('status', '--porcelain')]).toEqual(['a\n', false, '']);
  },
);

test('the locks that a killed git has left in the store are cleared', async ({ canopy }) => {
  await worktree(canopy, 'fix');
  await canopy.run(['checkpoint', 'fix']);
  const folder = join(canopy.repo.root, '.git/canopy/refs/checkpoints');
  for (const name of ['2.lock', 'head-2.lock']) {
    const lock = join(folder, readdirSync(folder)[0], name);
    writeFileSync(lock, '');
    utimesSync(lock, 0, 0);
  }
  expect((await canopy.json(['checkpoint', 'fix'])).id).toBe('2');
});
