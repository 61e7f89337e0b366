import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { killHost, saved, storedFile, storedFiles } from './host.js';
import { populate } from './populate.js';

const wrongType = (value) =>
  typeof value === 'string' ? 7 : Array.isArray(value) ? value.map(wrongType).concat(null) : 'seven';

function withWrongTypes(bytes) {
  try {
    const { version, ...fields } = JSON.parse(bytes.toString().split('\n')[0]);
    const wrong = Object.entries(fields).map(([name, value]) => [name, wrongType(value)]);
    return JSON.stringify({ version, ...Object.fromEntries(wrong) });
  } catch {
    return '[null]';
  }
}

const DAMAGE = {
  truncated: (bytes) => bytes.subarray(0, bytes.length >> 1),
  emptied: () => '',
  'given wrong types': withWrongTypes,
};

const READERS = [['diff', 'cart'], ['checkpoints', 'cart'], ['comments', 'cart'], ['queue'], ['log'], ['worktrees']];
const names = async (canopy) => (await canopy.json(['ls'])).map(({ name }) => name);
const hostLog = (canopy) => readFileSync(join(canopy.stateDir, 'host.log'), 'utf8');

test('every stored file, truncated, emptied and given wrong types, is survived', { timeout: 900_000 }, async ({
  canopy,
}) => {
  await populate((line) => canopy.run(line), canopy.repo.root);
  const sound = join(canopy.sandbox, 'sound');
  // An account's home holds the user's files and the agents', which canopy does not read.
  const files = storedFiles(canopy).filter((path) => !/\/accounts\/work\//.test(path));
  for (const path of files) cpSync(path, path.replace(canopy.stateDir, sound));
  expect(files.map((path) => basename(path))).toEqual(
    expect.arrayContaining(['panes.json', 'layout.json', 'prompts.json']),
  );
  // Each file has a reader of its own, so all go at once but panes.json, without which some would not be read.
  const isPanes = (path) => path.endsWith('/panes.json');
  const rounds = [
    { paths: files.filter(isPanes), panes: [] },
    { paths: files.filter((path) => !isPanes(path)), panes: ['cart', 'job'] },
  ];

  for (const [kind, damage] of Object.entries(DAMAGE)) {
    for (const { paths, panes } of rounds) {
      rmSync(join(canopy.stateDir, 'projects'), { recursive: true });
      cpSync(sound, canopy.stateDir, { recursive: true });
      const damaged = new Map(paths.map((path) => [path, Buffer.from(damage(readFileSync(path)))]));
      for (const [path, bytes] of damaged) writeFileSync(path, bytes);
      expect(await names(canopy), kind).toEqual(panes);
      const [diff, checkpoints, comments] = await Promise.all(READERS.map((line) => canopy.run(line)));
      expect(diff, kind).toContain('total.js');
      expect(checkpoints, kind).toContain('Before the tests');
      if (paths.every(isPanes)) expect(comments, kind).toContain('Name this number');
      await canopy.run(['stop']);

      expect(hostLog(canopy), kind).not.toMatch(/^\s+at /m);
      for (const [path, bytes] of damaged) {
        // The machine's mark holds nothing of the user's, and is written anew.
        if (!path.endsWith('.json') || path.endsWith('/machine.json')) continue;
        // A file that none of these commands reads is still where it was.
        const aside = storedFiles(canopy).find((each) => each.startsWith(`${path}.bad-`));
        expect(readFileSync(aside ?? path), `${path}, ${kind}`).toEqual(bytes);
        if (aside) expect(hostLog(canopy)).toContain(aside);
      }
    }
  }
});

test('a layout with one bad tab gives the default layout, and the next command names the file', async ({ canopy }) => {
  for (const name of ['one', 'two']) await canopy.shell(name);
  await canopy.run(['stop']);
  const path = storedFile(canopy, 'layout.json');
  const tabs = [
    { name: 'good', preset: null, tree: 'pane:%1' },
    { name: 'bad', preset: null, tree: { axis: 'cols', parts: [] } },
  ];
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path)), tabs }));
  expect((await canopy.attempt(['ls'])).stderr).toContain(`kept as ${path}.bad-`);
  const ui = await canopy.open();
  await ui.until(() => ui.tiles.length === 2);
  expect(ui.statusLine).not.toContain('good');
});

test('with all state gone, worktrees are found again from git', async ({ canopy }) => {
  const { files } = await canopy.agent('cart');
  files.write({ 'total.js': '42\n' });
  canopy.repo.addWorktree('by-hand');
  await canopy.run(['stop']);
  rmSync(canopy.stateDir, { recursive: true });
  expect(await canopy.run(['diff', 'cart'])).toContain('total.js');
  expect((await canopy.attempt(['diff', 'by-hand'])).code).toBe(1);
});

test('files from a newer version are left untouched', async ({ canopy }) => {
  await canopy.shell('one');
  await canopy.run(['stop']);
  const newer = new Map([
    [storedFile(canopy, 'layout.json'), '{"version":99}'],
    [storedFile(canopy, 'project.json'), '{"version":99}'],
    [storedFile(canopy, 'history/'), 'canopy history 99\n'],
  ]);
  for (const [path, text] of newer) writeFileSync(path, text);
  expect((await canopy.attempt(['new', 'two', '--no-worktree'])).stderr).toContain('from a newer canopy');
  await canopy.run(['restart', 'one']);
  await canopy.run(['close', 'one']);
  await canopy.run(['stop']);
  for (const [path, text] of newer) expect(readFileSync(path, 'utf8')).toBe(text);
});

test('a full disk gives a warning while panes run on, and saving resumes when there is room', async ({
  canopy,
  skip,
}) => {
  mkdirSync(canopy.stateDir, { recursive: true });
  const mounted = spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=256k', 'tmpfs', canopy.stateDir]).status === 0;
  // In CI too: no installation gives this right, which even root may lack in a container.
  if (!mounted) skip('needs the right to mount a small file system');
  try {
    const ui = await canopy.open({ shells: 1, cols: 200 });
    await saved(canopy, 'history', '$');
    const filler = join(canopy.stateDir, 'filler');
    expect(() => writeFileSync(filler, Buffer.alloc(1 << 20))).toThrow('ENOSPC');
    ui.type('seq 3000\r');
    await ui.shows('The disk is full');
    await canopy.run(['rename', 'one', 'renamed']);
    ui.type('echo $((6 * 7))th\r');
    await canopy.captured('renamed', '42th');
    rmSync(filler);
    await Promise.all([saved(canopy, 'history', '42th'), saved(canopy, 'panes.json', 'renamed')]);
    await killHost(canopy);
    await canopy.captured('renamed', /^1\n2\n.*^3000\n.*42th/ms);
  } finally {
    await canopy.attempt(['stop']);
    execFileSync('umount', ['--lazy', canopy.stateDir]);
  }
});
