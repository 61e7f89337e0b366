import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { appendFileSync, existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import * as mergeJobs from '../../src/host/features/merge/jobs.ts';
import { Git } from '../../src/worktree/git/runner.ts';
import * as jobs from '../../src/worktree/jobs.ts';
import { maintain } from '../../src/worktree/store/maintain.ts';
import { addRemote, collectGarbage, worktree } from '../merge/steps.js';
import { test } from '../support/canopy.js';
import { needsProgram } from '../support/needs.js';
import { GIT, makeRepo } from '../support/repo.js';

const everyObject = (git) => git('cat-file', '--batch-all-objects', '--batch');
const megabytes = (path) => Number.parseInt(execFileSync('du', ['-sk', path], { encoding: 'utf8' }), 10) / 1024;
/** With no period of grace. */
const prune = async (repo) => maintain(await Git.open(repo.at), 0);

test('what was never committed is in no ref or object of the repository, so no push or clone carries it', async ({
  canopy,
}) => {
  const { repo } = canopy;
  const remote = addRemote(canopy);
  const fix = await worktree(canopy, 'fix');
  fix.write({ 'creds.txt': 'hunter2\n' });
  await canopy.run(['diff', 'fix']);
  await canopy.run(['comment', 'fix', 'creds.txt:1', 'Not this']);
  const { tree } = await canopy.json(['checkpoint', 'fix']);
  await canopy.run(['rm', 'fix', '--force']);
  repo.git('push', '--mirror', 'origin');
  expect(everyObject(remote) + everyObject(repo.git)).not.toContain('hunter2');
  expect(repo.git('for-each-ref', '--format=%(refname)')).not.toContain('refs/canopy');
  expect(repo.saved('show', `${tree}:creds.txt`)).toBe('hunter2');
  expect((await canopy.json(['status'])).store).toEqual({
    path: join(repo.root, '.git/canopy'),
    bytes: expect.any(Number),
  });
});

test('a checkpoint outlives the history that it was taken on, and a gc that runs while it is taken', async ({
  canopy,
}) => {
  const { repo } = canopy;
  const armed = join(canopy.sandbox, 'armed');
  canopy.install(
    'git',
    `[[ " $* " = *" write-tree "* ]] && rm ${armed} 2>/dev/null && env -i ${GIT} -C ${repo.root} gc -q --prune=now\nexec ${GIT} "$@"`,
  );
  const fix = await worktree(canopy, 'fix');
  const head = fix.commit({ 'committed.txt': 'committed\n' });
  // The repository has this file's blob, and nothing there refers to it.
  fix.write({ 'unstaged.txt': 'once staged\n' });
  fix.git('hash-object', '-w', 'unstaged.txt');
  writeFileSync(armed, '');
  await canopy.run(['checkpoint', 'fix']);
  expect(existsSync(armed)).toBe(false);

  fix.git('reset', '--hard', 'main');
  fix.git('clean', '--force');
  fix.git('update-ref', '-d', 'ORIG_HEAD');
  collectGarbage(repo);
  await prune(repo);
  expect(() => repo.git('cat-file', '-e', head)).toThrow();
  await canopy.run(['rewind', 'fix', '1']);
  expect([fix.git('rev-parse', 'HEAD'), fix.read('committed.txt'), fix.read('unstaged.txt')]).toEqual([
    head,
    'committed\n',
    'once staged\n',
  ]);
  repo.git('fsck');
});

test('a rewind brings back files of Git LFS that have been pruned, and a merge hands them to the repository', async ({
  canopy,
  skip,
}) => {
  needsProgram({ skip }, 'git-lfs');
  const { repo } = canopy;
  repo.git('lfs', 'install');
  repo.commit({ '.gitattributes': '*.bin filter=lfs -text\n' });
  const fix = await worktree(canopy, 'fix');
  fix.commit({ 'committed.bin': 'one\n' });
  fix.write({ 'loose.bin': 'two\n' });
  await canopy.run(['checkpoint', 'fix']);
  fix.git('reset', '--hard', 'main');
  fix.git('clean', '--force');
  repo.git('lfs', 'prune');
  rmSync(join(repo.root, '.git/lfs/objects'), { recursive: true });
  await prune(repo);

  await canopy.run(['rewind', 'fix', '1']);
  expect([fix.read('committed.bin'), fix.read('loose.bin')]).toEqual(['one\n', 'two\n']);
  await canopy.run(['merge', 'fix']);
  expect([repo.read('loose.bin'), repo.git('lfs', 'fsck', '--objects')]).toEqual(['two\n', 'Git LFS fsck OK']);
});

test('a filter that is added after the config was read does not run', async ({ canopy }) => {
  const { repo } = canopy;
  const [extra, ran] = [join(repo.root, '.git/extra'), join(canopy.sandbox, 'ran')];
  writeFileSync(join(repo.root, '.git/info/attributes'), '* filter=f\n');
  repo.git('config', 'include.path', extra);
  writeFileSync(extra, `[filter "f"]\nclean = "touch ${ran}; cat"\nsmudge = "touch ${ran}; cat"\n`);
  // The filter is there for every call but the one that lists the config.
  canopy.install('git', `[[ " $* " = *" config --list "* ]] || exec ${GIT} "$@"\nexec ${GIT} "$@" --no-includes`);
  const fix = await worktree(canopy, 'fix');
  fix.write({ 'README.md': 'edited\n' });
  for (const command of ['diff', 'checkpoint', 'merge']) await canopy.run([command, 'fix']);
  fix.write({ 'README.md': 'again\n' });
  await canopy.run(['rewind', 'fix', '1']);
  await canopy.run(['rm', 'fix']);
  await canopy.run(['restore', 'fix']);
  expect([existsSync(ran), repo.read('README.md')]).toEqual([false, 'edited\n']);
  repo.git('hash-object', 'README.md');
  expect(existsSync(ran)).toBe(true);
});

test('a trusted filter finds its key in the git directory, and its script in the checkout', async ({ canopy }) => {
  const { repo } = canopy;
  repo.commit({ 'crypt.sh': 'tr a-z "$(cat "$(git rev-parse --git-common-dir)/key")"\n' });
  writeFileSync(join(repo.root, '.git/key'), 'n-za-m');
  for (const step of ['clean', 'smudge']) repo.git('config', `filter.crypt.${step}`, 'sh ./crypt.sh');
  await canopy.run(['trust', '--yes']);
  (await worktree(canopy, 'fix')).write({ '.gitattributes': '*.key filter=crypt\n', 'a.key': 'secret\n' });
  await canopy.run(['merge', 'fix']);
  expect([repo.git('show', 'main:a.key'), repo.read('a.key')]).toEqual(['frperg', 'secret\n']);
});

test('a file that is not in its working-tree-encoding is marked, and the others are read', async ({ canopy }) => {
  const fix = await worktree(canopy, 'fix');
  fix.write({
    '.gitattributes': '*.ps1 working-tree-encoding=UTF-16\n',
    'bad.ps1': 'no mark\n',
    'good.ps1': Buffer.from('\ufeffmarked\n', 'utf16le'),
  });
  expect((await canopy.json(['diff', 'fix'])).files).toMatchObject([
    { path: '.gitattributes' },
    { path: 'bad.ps1', skipped: expect.stringContaining('working-tree-encoding') },
    { path: 'good.ps1', added: 1, skipped: null },
  ]);
  expect((await canopy.json(['checkpoint', 'fix'])).lacks).toEqual(['bad.ps1']);
});

test('scans of a growing file leave a bounded amount behind, and what was viewed stays', async () => {
  const repo = makeRepo();
  repo.write({ 'dev.log': randomBytes(2 ** 21), 'note.txt': 'viewed\n' });
  const where = { ...repo.at, base: 'main' };
  const { to: viewed } = await jobs.resolveRange({ ...where, scope: 'branch' });
  await jobs.keepObjects({ ...repo, name: 'notes', objects: [viewed] });
  for (let scan = 0; scan < 12; scan++) {
    appendFileSync(join(repo.path, 'dev.log'), 'one more line\n');
    await jobs.summarise({ ...where, background: true });
  }
  // The viewed version, and the last two scans'.
  expect(megabytes(join(repo.root, '.git'))).toBeLessThan(7.5);
  expect(repo.saved('show', `${viewed}:note.txt`)).toBe('viewed');
});

test('the scratch folder goes with the host', async ({ canopy }) => {
  (await worktree(canopy, 'fix')).write({ 'a.txt': 'a\n' });
  await canopy.run(['diff', 'fix']);
  const scratch = () => readdirSync(join(canopy.repo.root, '.git/canopy/scratch'));
  expect(scratch()).toHaveLength(1);
  await canopy.run(['stop']);
  expect(scratch()).toEqual([]);
});

test('packing keeps one copy of what checkpoints share, and none of what the repository has', async () => {
  const repo = makeRepo({ 'asset.bin': randomBytes(2 ** 21) });
  const where = { ...repo.at, root: repo.root, key: '1' };
  repo.write({ 'dev.log': randomBytes(2 ** 20) });
  const trees = [];
  for (let turn = 0; turn < 6; turn++) {
    appendFileSync(join(repo.path, 'dev.log'), 'one more line\n');
    trees.push((await mergeJobs.takeCheckpoint({ ...where, label: 'turn' })).tree);
  }
  collectGarbage(repo);
  await prune(repo);
  expect(megabytes(join(repo.root, '.git'))).toBeLessThan(3.6);
  for (const tree of trees) repo.saved('archive', '--output=/dev/null', tree);

  await jobs.dropObjects({ ...repo, name: 'checkpoints' });
  await prune(repo);
  expect(megabytes(join(repo.root, '.git'))).toBeLessThan(2.6);
});
