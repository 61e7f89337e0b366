import { execFileSync } from 'node:child_process';
import { renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { BIN, test } from '../support/canopy.js';
import { changedPaths, LONG, listeningAgent, worktree } from './reviewing.js';

const bytesOf = (canopy, ...args) =>
  execFileSync(process.execPath, [BIN, ...args], { cwd: canopy.repo.root, env: canopy.env });

test('diff shows committed, uncommitted and untracked work, of a parked worktree too', async ({ canopy }) => {
  const files = await worktree(canopy);
  files.commit({ 'committed.txt': 'a\nb\n' });
  files.write({ 'README.md': 'changed\n', 'untracked.txt': 'new\n' });
  await canopy.run(['close', 'cart']);
  expect(await canopy.json(['diff', 'cart'])).toMatchObject({
    base: 'main',
    files: [
      { path: 'README.md', oldPath: null, status: 'modified', added: 1, removed: 1, binary: false, oversized: false },
      { path: 'committed.txt', status: 'added', added: 2 },
      { path: 'untracked.txt', status: 'added', added: 1 },
    ],
  });
  expect(await changedPaths(canopy, 'cart', '--scope', 'uncommitted')).toEqual(['README.md', 'untracked.txt']);
  expect(await canopy.run(['diff', 'cart'])).toContain('-hello\n+changed\n');
  expect(files.git('status', '--porcelain')).toBe('M README.md\n?? untracked.txt');
  expect((await canopy.attempt(['diff', 'cart', '--scope', 'all'])).code).toBe(2);
});

test('diff and show keep the bytes of Latin-1 and binary files', async ({ canopy }) => {
  const [latin, binary] = [Buffer.from('caf\xe9\n', 'latin1'), Buffer.from([0, 1, 27, 255])];
  await worktree(canopy, { changes: { 'latin.txt': latin, '100%25.bin': binary } });
  expect(bytesOf(canopy, 'diff', 'cart').includes(latin)).toBe(true);
  expect(bytesOf(canopy, 'show', 'cart', 'latin.txt')).toEqual(latin);
  expect(bytesOf(canopy, 'show', 'cart', '100%25.bin')).toEqual(binary);
  execFileSync('git', ['apply'], {
    cwd: canopy.repo.root,
    env: canopy.env,
    input: bytesOf(canopy, 'diff', 'cart', '--raw'),
  });
  expect([canopy.repo.read('latin.txt', null), canopy.repo.read('100%25.bin', null)]).toEqual([latin, binary]);
});

test('show says why it cannot, and stays within the worktree', async ({ canopy }) => {
  const files = await worktree(canopy, { changes: { 'folder/file': '' } });
  symlinkSync(join(canopy.repo.root, 'README.md'), join(files.path, 'link'));
  const refusal = async (path) => {
    const { code, stdout, stderr } = await canopy.attempt(['show', 'cart', path]);
    expect([code, stdout]).toEqual([1, '']);
    return stderr;
  };
  expect(await refusal('nothing')).toContain('Missing');
  expect(await refusal('folder')).toContain('Unreadable');
  expect(await refusal('../../repo/README.md')).toContain('outside the worktree');
  expect(await refusal('link')).toContain('outside the worktree');
  rmSync(files.path, { recursive: true });
  expect(await refusal('README.md')).toContain('Worktree unavailable');
});

test('comments follow their lines through edits, a rename and a restart of the host', async ({ canopy }) => {
  const files = await worktree(canopy, { changes: { 'a.txt': LONG } });
  await canopy.run(['comment', 'cart', 'a.txt:10', 'Why?']);
  await canopy.run(['comment', 'cart', 'a.txt:50-52', 'Cut these']);
  expect((await canopy.attempt(['comment', 'cart', 'a.txt:201', 'x'])).stderr).toContain('no line 201');
  expect((await canopy.attempt(['comment', 'cart', 'a.txt', 'x'])).code).toBe(2);
  files.write({ 'a.txt': `one\ntwo\n${LONG.replace('line 50\nline 51\nline 52\n', '')}` });
  renameSync(join(files.path, 'a.txt'), join(files.path, 'b.txt'));
  await canopy.run(['stop']);
  files.git('gc', '--quiet', '--prune=now');
  expect(await canopy.json(['comments', 'cart'])).toMatchObject([
    { path: 'b.txt', line: 12, text: 'Why?', sent: false, state: 'unchanged' },
    { path: 'b.txt', line: 52, text: 'Cut these', state: 'deleted' },
  ]);
  expect(await canopy.json(['comments', 'cart', '--delete', '1'])).toHaveLength(1);
});

test('comments go to the agent once, as one prompt, and never to a shell', async ({ canopy }) => {
  const { files, prompts } = await listeningAgent(canopy);
  files.write({ 'a.txt': LONG });
  await canopy.run(['comment', 'cart', 'a.txt:7-8', 'Merge these']);
  await canopy.run(['comment', 'cart', 'README.md:1', 'Say more']);
  expect(await canopy.json(['comments', 'cart', '--send'])).toMatchObject([{ sent: true }, { sent: true }]);
  const [prompt] = await prompts(1);
  expect(prompt).toContain('1. README.md:1\n> hello\nSay more\n\n2. a.txt:7-8\n> line 7\n> line 8\nMerge these');
  expect((await canopy.attempt(['comments', 'cart', '--send'])).stderr).toContain('no unsent comments');

  await canopy.run(['new', 'plain']);
  await canopy.run(['comment', 'plain', 'README.md:1', 'Say more']);
  expect((await canopy.attempt(['comments', 'plain', '--send'])).stderr).toContain('No agent is running');
  expect(await canopy.json(['comments', 'plain'])).toMatchObject([{ sent: false }]);
});

test('the turn scope holds what the last turn did and nothing else, after a restart too', async ({ canopy }) => {
  const { files } = await canopy.agent('cart');
  expect(await changedPaths(canopy, 'cart', '--scope', 'turn')).toEqual([]);
  for (const name of ['first', 'second']) {
    await canopy.run(['type', 'cart', `run echo done > ${name}.txt`, '--enter']);
    await canopy.reaches('cart', 'waiting');
    await changedPaths(canopy, 'cart', '--scope', 'turn');
    await canopy.run(['type', 'cart', 'y']);
    await canopy.reaches('cart', 'idle');
    expect(await changedPaths(canopy, 'cart', '--scope', 'turn')).toEqual([`${name}.txt`]);
  }
  files.write({ 'mine.txt': 'by hand\n' });
  expect((await canopy.json(['compare']))[0].seconds).toBeGreaterThan(0);
  await canopy.run(['stop']);
  files.git('gc', '--quiet', '--prune=now');
  expect(await changedPaths(canopy, 'cart', '--scope', 'turn')).toEqual(['second.txt']);
});

test('worktrees are compared with their uncommitted work', async ({ canopy }) => {
  await worktree(canopy, { name: 'one', changes: { 'same.txt': 'x\n', 'way.txt': 'left\n' } });
  await worktree(canopy, { name: 'two', changes: { 'same.txt': 'x\n', 'way.txt': 'right\nmore\n' } });
  expect(await canopy.json(['diff', 'one', '--against', 'two'])).toMatchObject({
    base: 'two',
    files: [{ path: 'way.txt', added: 1, removed: 2 }],
  });
  expect(await canopy.run(['compare'])).toMatch(/one .* 2 +\+2 -0.*\ntwo .* 2 +\+3 -0/);
});
