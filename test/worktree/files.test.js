import { execFileSync } from 'node:child_process';
import { symlinkSync, truncateSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as jobs from '../../src/worktree/jobs.ts';
import { makeRepo } from '../support/repo.js';

test('the list has what is on disk and not ignored', async () => {
  const repo = makeRepo({ '.gitignore': '*.log\n', 'src/é.js': '', deleted: '' });
  repo.write({ deleted: null, new: '', 'a.log': '' });
  repo.git('init', 'inner');
  expect(await jobs.listFiles(repo.at)).toEqual({ files: ['.gitignore', 'new', 'src/é.js'], truncated: false });
});

test('a file says which kind it is', async () => {
  const { path, write } = makeRepo();
  const png = Buffer.from('\x89PNG\r\n\x1a\n\0', 'latin1');
  write({ '100%25': 'é', '..a': '', latin: Buffer.from([0xe9]), png, huge: png, 'dir/long': 'x'.repeat(9 * 2 ** 20) });
  truncateSync(join(path, 'huge'), 2 ** 30);
  symlinkSync('100%25', join(path, 'link'));
  symlinkSync('loop', join(path, 'loop'));
  execFileSync('mkfifo', [join(path, 'fifo')]);
  const expected = {
    '100%25': { kind: 'text', text: 'é', encoding: 'utf8' },
    [join(path, 'link')]: { text: 'é' },
    '..a': { text: '' },
    latin: { text: '\ufffd', encoding: 'unknown', base64: '6Q==' },
    png: { kind: 'binary', note: 'Binary file: PNG image, 9 bytes' },
    huge: { kind: 'binary', size: 2 ** 30 },
    'dir/long': { kind: 'too-large' },
    nope: { kind: 'missing' },
    dir: { kind: 'unreadable' },
    fifo: { kind: 'unreadable' },
    loop: { kind: 'unreadable' },
  };
  for (const file in expected) expect(await jobs.fileContent({ path, file })).toMatchObject(expected[file]);
  expect((await jobs.fileContent({ path: join(path, 'gone'), file: 'a' })).kind).toBe('unavailable');
});

test('a path that leaves the worktree is refused, whether or not it exists', async () => {
  const { path, home } = makeRepo();
  symlinkSync(home, join(path, 'out'));
  symlinkSync(join(home, 'nope'), join(path, 'dangling'));
  for (const file of [
    '../home/.gitconfig',
    '../repo2/a',
    join(home, '.gitconfig'),
    'out/.gitconfig',
    'out/nope',
    'dangling',
  ]) {
    await expect(jobs.fileContent({ path, file })).rejects.toThrow(/outside the worktree/);
  }
});

test('a disk that does not answer makes the worktree unavailable', async () => {
  const { path } = makeRepo();
  const fifo = join(path, 'fifo');
  execFileSync('mkfifo', [fifo]);
  // Each of these holds one of Node's file threads, as a dead network mount would.
  const stuck = Array.from({ length: Number(process.env.UV_THREADPOOL_SIZE ?? 4) }, () => open(fifo));
  const content = await jobs.fileContent({ path, file: 'README.md' });
  execFileSync('sh', ['-c', ': > "$0"', fifo]);
  for (const handle of await Promise.all(stuck)) await handle.close();
  expect(content).toEqual({ kind: 'unavailable', note: 'Worktree unavailable: no answer in 2.5 s' });
});

test("a blob's text is read by its id alone", async () => {
  const { at, git } = makeRepo();
  expect((await jobs.blobContent({ ...at, blob: git('rev-parse', 'HEAD:README.md') })).text).toBe('hello\n');
  expect((await jobs.blobContent({ ...at, blob: '1'.repeat(40) })).kind).toBe('missing');
  await expect(jobs.blobContent({ ...at, blob: '--help' })).rejects.toThrow(/not a git object id/);
});
