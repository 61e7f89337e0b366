import { chmodSync, existsSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { BIN, test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { GIT } from '../support/repo.js';
import { changedPaths, LONG, review, worktree } from './reviewing.js';

test("only the agent's work shows as the base advances and after a rebase", async ({ canopy }) => {
  const files = await worktree(canopy);
  files.commit({ 'mine.txt': 'mine\n' });
  canopy.repo.commit({ 'theirs.txt': 'theirs\n' });
  expect(await changedPaths(canopy, 'cart')).toEqual(['mine.txt']);
  const ui = await review(canopy);
  files.git('rebase', 'main');
  files.write({ 'later.txt': 'later\n' });
  await ui.shows(/0\/2 viewed[\s\S]*later\.txt/);
  expect(ui.text).not.toContain('theirs');
  expect(await changedPaths(canopy, 'cart')).toEqual(['later.txt', 'mine.txt']);
});

test('diff settings change nothing, and a deleted base is an error', async ({ canopy }) => {
  canopy.repo.git('branch', 'topic');
  const { worktree: path } = await canopy.json(['new', 'cart', '--base', 'topic', '--', 'cat']);
  writeFileSync(join(path, 'README.md'), 'changed\n');
  const plain = await canopy.run(['diff', 'cart']);
  const settings = {
    'diff.noprefix': 'true',
    'diff.mnemonicPrefix': 'true',
    'diff.external': 'false',
    'color.ui': 'always',
  };
  for (const setting of Object.entries(settings)) canopy.repo.git('config', ...setting);
  expect(await canopy.run(['diff', 'cart'])).toBe(plain);
  const ui = await review(canopy, { shows: '+ changed' });

  canopy.repo.git('branch', '-D', 'topic');
  expect(await canopy.attempt(['diff', 'cart', '--json'])).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('topic'),
  });
  await ui.shows('Cannot show the diff');
  expect(ui.text).not.toMatch(/No changes|changed|viewed/);
  ui.type('s');
  await ui.shows('+ changed');
});

test('every kind of entry is listed with a labelled body', async ({ canopy }) => {
  const files = await worktree(canopy, {
    base: { old: LONG, tool: 'run\n', 'query.sql': '-- remark\nselect\n', ends: 'one\n' },
    changes: {
      old: null,
      moved: LONG,
      'query.sql': 'select\n',
      ends: 'one\r\n',
      picture: Buffer.from([0, 1, 2]),
      empty: '',
      dos: 'windows\r\n',
      latin: Buffer.from('caf\xe9\n', 'latin1'),
      'a "b" 100% é': 'unfinished',
    },
  });
  chmodSync(join(files.path, 'tool'), 0o755);
  symlinkSync('moved', join(files.path, 'link'));
  files.git('clone', '--quiet', canopy.repo.root, 'module');
  files.git('add', 'module');
  const ui = await review(canopy, { rows: 70, shows: 'Mode changed' });
  for (const body of [
    /a "b" 100% é.*\n.*\+ unfinished\n.*No newline at end/,
    /dos.*\n.*CRLF.*\n.*\+ windows\n/,
    /empty.*\n.*Empty file/,
    /- one\n.*\+ one\^M/,
    /Not UTF-8.*\n.*\+ caf\ufffd/,
    /Symbolic link\n.*\+ moved/,
    /module.*\n.*Submodule added/,
    /moved.*\n.*Renamed from old/,
    /picture.*\n.*Binary file added: 3 bytes/,
    /- -- remark/,
    /tool.*\n.*Mode changed from 100644 to 100755/,
  ]) {
    await ui.shows(body);
  }
});

test('control characters in a file or its name are shown as text', async ({ canopy }) => {
  const nasty = '\x1b[2J\x1b]52;c;aGk=\x07\u202eend';
  const name = 'a\x1b[2Jb\u202e.txt';
  await worktree(canopy, { changes: { [name]: `${nasty}\n` } });
  const spelt = '^[[2J^[]52;c;aGk=^G<U+202E>end';
  await canopy.run(['comment', 'cart', `${name}:1`, nasty]);
  const ui = await review(canopy, { shows: `+ ${spelt}` });
  await ui.shows('a^[[2Jb<U+202E>.txt');
  ui.type('o');
  await ui.until(() => ui.statusLine.includes('FILE') && ui.text.includes(spelt));
  const outputs = [ui.output, await canopy.run(['diff', 'cart']), await canopy.run(['comments', 'cart'])];
  for (const args of [
    ['diff', 'cart', '--raw'],
    ['show', 'cart', name],
  ]) {
    const terminal = canopy.terminal(process.execPath, [BIN, ...args]);
    await terminal.shows(spelt);
    outputs.push(terminal.output);
  }
  for (const output of outputs) expect(output).not.toMatch(/\x1b\]52|\u202e|\x1b\[2Jb/);
});

test('a 1 GB file and 20,000 untracked files are listed with the caps that left them out', async ({ canopy }) => {
  const many = Object.fromEntries(Array.from({ length: 20_000 }, (_, index) => [`many/${index}`, '']));
  const files = await worktree(canopy, { changes: { ...many, 'huge.bin': '', 'small.txt': 'kept\n' } });
  truncateSync(join(files.path, 'huge.bin'), 2 ** 30);
  const ui = await review(canopy, { shows: /not read[\s\S]*\+ kept/ });
  expect(ui.text).toMatch(/huge\.bin.*not read\s*\n.*\d+ MB/);
  expect(ui.text).toMatch(/many\/.*not read\s*\n.*\d,?000/);
});

test('while git hangs, keys work and scans do not pile up', async ({ canopy }) => {
  const [gate, log] = [join(canopy.sandbox, 'gate'), join(canopy.sandbox, 'scans')];
  const hang = `[ -e ${gate} ] && { mkdir ${log} || touch ${log}/overlap; while [ -e ${gate} ]; do sleep 0.05; done; }`;
  canopy.install('git', `case "$PWD $*" in *cart*write-tree*) ${hang};; esac\nexec ${GIT} "$@"`);
  await worktree(canopy, { changes: { 'a.txt': 'kept\n' } });
  const ui = await canopy.open();
  await ui.shows('+1');
  writeFileSync(gate, '');
  ui.prefix('r');
  await eventually(() => existsSync(log));
  await ui.shows(/checking…[\s\S]*\+ kept/);
  ui.type('RRRqstill typing');
  await ui.tileShows('cart', 'still typing');
  ui.prefix('r');
  await ui.shows(/checking…[\s\S]*\+ kept/);
  expect(existsSync(join(log, 'overlap'))).toBe(false);
  canopy.repo.write({ '../gate': null });
  await ui.hides('checking…');
});
