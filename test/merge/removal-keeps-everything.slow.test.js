import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, readdirSync, rmSync, utimesSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { test } from '../support/canopy.js';
import { needsProgram } from '../support/needs.js';
import { collectGarbage, has, probes, refused, stateOf, worktree } from './steps.js';

/** Removes the worktree, lets git drop all that it can, and restores it. */
async function roundTrip(canopy, meanwhile = () => {}) {
  await canopy.run(['rm', 'fix', '--force']);
  canopy.repo.git('update-ref', '-d', 'refs/heads/canopy/fix');
  collectGarbage(canopy.repo);
  meanwhile();
  canopy.repo.git('fsck');
  await canopy.run(['restore', 'fix']);
  canopy.repo.git('fsck');
}

test('what goes on being written to an open file, an ignored one or a cache is kept', async ({ canopy }) => {
  canopy.repo.commit({ '.gitignore': '*.log\nnode_modules/\n' });
  const fix = await worktree(canopy, 'fix');
  const names = ['README.md', 'results.txt', 'run.log', 'node_modules/a/data'];
  fix.write({ ...Object.fromEntries(names.map((name) => [name, 'first\n'])), 'web/node_modules/b/package.json': '' });
  fix.write({ 'web/node_modules/.package-lock.json': '"node_modules/b"' });
  const open = names.map((name) => openSync(join(fix.path, name), 'a'));
  const { stderr } = await canopy.attempt(['rm', 'fix', '--force']);
  expect(stderr).toContain(`(process ${process.pid})`);
  for (const descriptor of open) {
    writeSync(descriptor, 'last\n');
    closeSync(descriptor);
  }
  await canopy.run(['restore', 'fix']);
  expect(names.map((name) => fix.read(name))).toEqual(names.map(() => 'first\nlast\n'));
  expect(has(fix, 'web')).toBe(false);
});

test('a process that works in the folder can go on saving there', async ({ canopy }) => {
  const fix = await worktree(canopy, 'fix');
  fix.write({ 'out/results.txt': 'first\n' });
  const job = spawn('sh', ['-c', 'read go; echo last >> results.txt'], { cwd: join(fix.path, 'out') });
  onTestFinished(() => job.kill());
  const { stderr } = await canopy.attempt(['rm', 'fix', '--force']);
  expect(stderr).toContain(`sh (process ${job.pid})`);
  job.stdin.end('\n');
  await once(job, 'exit');
  await canopy.run(['restore', 'fix']);
  expect(fix.read('out/results.txt')).toBe('first\nlast\n');
});

test('an edit that hides from git behind an old time is kept', async ({ canopy }) => {
  const fix = await worktree(canopy, 'fix');
  const save = (text) => {
    fix.write({ 'a.txt': text });
    utimesSync(join(fix.path, 'a.txt'), 1e9, 1e9);
  };
  save('aaa\n');
  fix.git('add', 'a.txt');
  save('bbb\n');
  await roundTrip(canopy);
  expect(fix.read('a.txt')).toBe('bbb\n');
});

test('a rebase goes on after a gc, with its conflict, its stash and its remaining commits', async ({ canopy }) => {
  const fix = await worktree(canopy, 'fix');
  fix.commit({ 'README.md': 'mine\n', 'notes.txt': 'notes\n' });
  fix.commit({ 'later.txt': 'later\n' });
  canopy.repo.commit({ 'README.md': 'theirs\n' });
  fix.write({ 'notes.txt': 'stashed\n' });
  expect(() => fix.git('rebase', '--autostash', 'main')).toThrow();
  const before = stateOf(fix);
  await roundTrip(canopy);
  expect([stateOf(fix), fix.git('show', ':3:README.md')]).toEqual([before, 'mine']);
  fix.write({ 'README.md': 'both\n' });
  fix.git('add', 'README.md');
  fix.git('-c', 'core.editor=true', 'rebase', '--continue');
  expect([fix.read('later.txt'), fix.read('notes.txt')]).toEqual(['later\n', 'stashed\n']);
  expect(fix.git('branch', '--show-current')).toBe('canopy/fix');
});

test('a split index comes back after a gc, with what is staged or only intended', async ({ canopy }) => {
  const fix = await worktree(canopy, 'fix');
  fix.write({ 'a.txt': 'staged\n', 'b.txt': 'intended\n' });
  fix.git('add', 'a.txt');
  fix.git('add', '--intent-to-add', 'b.txt');
  fix.git('update-index', '--split-index');
  fix.write({ 'a.txt': 'edited\n' });
  const before = stateOf(fix);
  await roundTrip(canopy);
  expect(stateOf(fix)).toBe(before);
});

test.for([
  ['a cone', ['--cone', 'src']],
  ['patterns', ['--no-cone', '/src/']],
  ['a sparse index', ['--cone', '--sparse-index', 'src']],
])('a sparse checkout with %s has the same files afterwards', async ([, options], { canopy }) => {
  const outside = { 'docs/absent.md': 'absent\n', 'docs/same.md': 'same\n', 'docs/edited.md': 'old\n', 'lib/a': 'a\n' };
  canopy.repo.commit({ 'src/a.js': 'a\n', 'src/deleted.js': 'b\n', ...outside });
  const fix = await worktree(canopy, 'fix');
  fix.git('sparse-checkout', 'set', ...options);
  fix.write({ 'src/new.js': 'new\n', 'src/deleted.js': null, 'docs/same.md': 'same\n', 'docs/edited.md': 'new\n' });
  const files = () => readdirSync(fix.path, { recursive: true }).sort();
  const before = files();
  await roundTrip(canopy);
  expect([files(), fix.read('docs/edited.md')]).toEqual([before, 'new\n']);
  expect(fix.git('status', '--porcelain')).toBe('M docs/edited.md\n D src/deleted.js\n?? src/new.js');
});

test('a sparse worktree that was deleted by hand comes back sparse', async ({ canopy }) => {
  canopy.repo.commit({ 'src/a.js': 'a\n', 'docs/a.md': 'a\n' });
  canopy.repo.git('sparse-checkout', 'set', '--cone', 'src');
  const fix = await worktree(canopy, 'fix');
  canopy.repo.git('worktree', 'remove', fix.path);
  await roundTrip(canopy);
  expect([has(fix, 'src'), has(fix, 'docs'), fix.git('status', '--porcelain')]).toEqual([true, false, '']);
});

test('files that git would convert come back exactly', async ({ canopy }) => {
  canopy.repo.git('config', '--global', 'filter.upper.clean', 'tr a-z A-Z');
  canopy.repo.commit({ '.gitattributes': '*.up filter=upper\n*.bat eol=crlf\n*.id ident\n' });
  const fix = await worktree(canopy, 'fix');
  const files = { 'a.up': 'lower\n', 'a.bat': 'bare\n', 'a.id': '$Id$\n' };
  fix.commit(files);
  await roundTrip(canopy);
  expect(Object.keys(files).map((name) => fix.read(name))).toEqual(Object.values(files));
});

test('files in Git LFS come back after a prune, as committed, staged and edited', async ({ canopy, skip }) => {
  needsProgram({ skip }, 'git-lfs');
  canopy.repo.git('lfs', 'install', '--skip-repo');
  canopy.repo.commit({ '.gitattributes': '*.bin filter=lfs -text\n' });
  const fix = await worktree(canopy, 'fix');
  fix.commit({ 'a.bin': 'committed\n' });
  fix.write({ 'a.bin': 'staged\n' });
  fix.git('add', 'a.bin');
  fix.write({ 'a.bin': 'edited\n' });
  await roundTrip(canopy, () => rmSync(join(canopy.repo.root, '.git/lfs/objects'), { recursive: true }));
  expect(fix.read('a.bin')).toBe('edited\n');
  const smudged = (name) => fix.git('cat-file', '--filters', name);
  expect([smudged(':a.bin'), smudged('HEAD:a.bin')]).toEqual(['staged', 'committed']);
});

test('a restore that is killed while it writes files is right when it is tried again', async ({ canopy }) => {
  const fix = await worktree(canopy, 'fix');
  fix.write({ 'a.txt': 'first\n', 'z.txt': 'last\n' });
  await canopy.run(['rm', 'fix', '--force']);
  // The filter's parent is git, whose parent is canopy's worker.
  const killer = probes(canopy).program('killer', 'kill -9 $(ps -o ppid= -p $PPID) $PPID');
  canopy.repo.write({ '.git/info/attributes': 'z.txt filter=killer\n' });
  canopy.repo.git('config', '--global', 'filter.killer.smudge', `exec ${killer}`);
  await refused(canopy, ['restore', 'fix'], /worker stopped/);
  canopy.repo.write({ '.git/info/attributes': null });
  await canopy.run(['restore', 'fix']);
  expect([fix.read('a.txt'), fix.read('z.txt')]).toEqual(['first\n', 'last\n']);
  expect(fix.git('status', '--porcelain', '--ignored')).toBe('?? a.txt\n?? z.txt');
});

test('a restore onto a full disk changes nothing, and is whole once there is room', async ({ canopy, skip }) => {
  const disk = `${canopy.repo.root}.worktrees`;
  mkdirSync(disk);
  const mount = (...args) => execFileSync('mount', [...args, disk], { stdio: 'ignore' });
  try {
    mount('-t', 'tmpfs', '-o', 'size=4m', 'tmpfs');
  } catch {
    skip('needs the right to mount a tmpfs');
  }
  try {
    const fix = await worktree(canopy, 'fix');
    const text = 'x'.repeat(2 ** 20);
    fix.write({ 'a.txt': text, 'b.txt': text });
    await canopy.run(['rm', 'fix', '--force']);
    mount('-o', 'remount,size=1500k');
    await refused(canopy, ['restore', 'fix'], /Check the disk's space/);
    expect(has(fix)).toBe(false);
    mount('-o', 'remount,size=4m');
    await canopy.run(['restore', 'fix']);
    expect([fix.read('a.txt') === text, fix.read('b.txt') === text]).toEqual([true, true]);
  } finally {
    execFileSync('umount', ['-l', disk]);
  }
});
