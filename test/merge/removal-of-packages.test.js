import { createHash } from 'node:crypto';
import { existsSync, linkSync, renameSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { worktree } from './steps.js';

const npmRecord = (...names) =>
  JSON.stringify({ packages: Object.fromEntries(names.map((name) => [`node_modules/${name}`, {}])) });

/** A worktree whose files are written at given times, and a function that returns those that outlast its removal. */
async function withPackages(canopy) {
  canopy.repo.commit({ '.gitignore': 'node_modules/\nenv/\n' });
  const fix = await worktree(canopy, 'fix');
  const writeAt = (seconds, paths, text = 'installed') => {
    fix.write(Object.fromEntries(paths.map((path) => [path, text])));
    for (const path of paths) utimesSync(join(fix.path, path), 1e9 + seconds, 1e9 + seconds);
  };
  const kept = async () => {
    const [folder] = /edited-packages-\w+\b/.exec((await canopy.attempt(['rm', 'fix'])).stderr);
    await canopy.run(['restore', 'fix']);
    expect(fix.git('status', '--porcelain')).toBe('');
    const ignored = fix.git('ls-files', '--others', '--ignored', '--exclude-standard').split('\n');
    const copies = ignored.filter((path) => path !== `${folder}/.gitignore`);
    expect(new Set(copies.map((path) => fix.read(path)))).toEqual(new Set(['edited']));
    return copies.map((path) => path.slice(folder.length + 1)).sort();
  };
  return { fix, writeAt, kept };
}

test('edits in node_modules are kept, and the packages are not', async ({ canopy }) => {
  const { fix, writeAt, kept } = await withPackages(canopy);
  const inModules = (...paths) => paths.map((path) => `node_modules/${path}`);
  const whole = (name) => inModules(`${name}/package.json`, `${name}/index.js`, `${name}/lib/more.js`);
  writeAt(-9000, inModules('linked/old.js'));
  writeAt(0, [...['a', '@scope/b', 'a/node_modules/c', 'addon'].flatMap(whole), ...inModules('addon/binding.gyp')]);
  writeAt(0, inModules('a/b.js', 'a/c.js', 'a/node_modules/.cache/x'));
  writeAt(0, inModules('linked/package.json', 'linked/new.js'));
  for (const name of ['old.js', 'new.js', 'package.json'])
    linkSync(join(fix.path, 'node_modules/linked', name), join(canopy.sandbox, name));
  writeAt(20, inModules('addon/build/addon.node'));
  writeAt(60, whole('later'));
  writeAt(60.1, inModules('.package-lock.json'), npmRecord('a', '@scope/b', 'addon', 'linked', 'later', 'no-package'));
  writeAt(90, inModules('.cache/x', '.bin/a'));
  const edits = [
    // These come between two installs, just before the second, just after it, and long after.
    [30, inModules('a/index.js', 'a/.config/mine', 'a/node_modules/c/new.js', 'no-package/index.js')],
    [59.9, inModules('@scope/b/index.js')],
    [60.2, inModules('later/index.js')],
    [120, whole('mine')],
    // An installer has left these alone, or has moved them out of its way.
    [40, ['add', '@scope/mine', '.ignored/a', '.ignored_later'].flatMap(whole)],
  ];
  for (const [seconds, paths] of edits) writeAt(seconds, paths, 'edited');
  expect(await kept()).toEqual(edits.flatMap(([, paths]) => paths).sort());
});

test('a package is kept whole if its oldest files may be the edits', async ({ canopy }) => {
  const { writeAt, kept } = await withPackages(canopy);
  const files = (name) => ['package.json', 'a.js', 'b.js'].map((file) => `node_modules/${name}/${file}`);
  const [one, two] = [files('one'), files('two')];
  writeAt(0, [...one, ...two], 'edited');
  writeAt(-500, [one[0], two[1]], 'edited');
  writeAt(0, files('clean'));
  writeAt(60, ['node_modules/.package-lock.json'], npmRecord('one', 'two', 'clean'));
  expect(await kept()).toEqual([...one, ...two].sort());
});

test('a package whose every file was overwritten between two installs is kept', async ({ canopy }) => {
  const { writeAt, kept } = await withPackages(canopy);
  const files = (name) => ['index.js', 'package.json'].map((file) => `node_modules/${name}/${file}`);
  const now = Date.now() / 1000 - 1e9;
  writeAt(now, [...files('a'), ...files('clean')]);
  writeAt(now + 600, files('a'), 'edited');
  writeAt(now + 1200, ['node_modules/.package-lock.json'], npmRecord('a', 'clean'));
  expect(await kept()).toEqual(files('a'));
});

test('what is moved in among the packages is kept, though its times are from before the install', async ({
  canopy,
}) => {
  const { fix, writeAt, kept } = await withPackages(canopy);
  const moves = { fork: 'node_modules/a', 'patched.py': 'env/lib/c.py' };
  writeAt(0, ['fork/package.json', 'fork/index.js', 'patched.py'], 'edited');
  fix.write({ 'env/pyvenv.cfg': '', 'env/lib/c-1.dist-info/RECORD': 'c.py,sha256=other,9\nc-1.dist-info/RECORD,,\n' });
  fix.write({ 'node_modules/b/package.json': '', 'node_modules/.package-lock.json': npmRecord('a', 'b') });
  // A file's times have steps of some milliseconds.
  const installedAt = Date.now();
  await eventually(() => Date.now() > installedAt + 20);
  for (const [from, to] of Object.entries(moves)) renameSync(join(fix.path, from), join(fix.path, to));
  expect(await kept()).toEqual(['env/lib/c.py', 'node_modules/a/index.js', 'node_modules/a/package.json']);
});

test('a repository among the packages keeps its history', async ({ canopy }) => {
  const { fix, writeAt } = await withPackages(canopy);
  writeAt(0, ['env/pyvenv.cfg', 'node_modules/a/package.json']);
  writeAt(1, ['node_modules/.package-lock.json'], npmRecord('a'));
  const clones = ['node_modules/a', 'env/src/b'];
  for (const clone of clones) {
    fix.git('init', clone);
    fix.git('-C', clone, 'commit', '--allow-empty', '--message', 'Unpushed');
  }
  await canopy.run(['rm', 'fix']);
  await canopy.run(['restore', 'fix']);
  for (const clone of clones) expect(fix.git('-C', clone, 'log', '--format=%s')).toBe('Unpushed');
});

test('edits in a Python environment are kept, and the packages are not', async ({ canopy }) => {
  const { writeAt, kept } = await withPackages(canopy);
  const hash = createHash('sha256').update('installed').digest('base64url');
  const listed = ['c/a.py', 'c/touched.py', 'c/b.py', '"c/with,comma.py"', '../../bin/c'];
  const record = `${listed.map((path) => `${path},sha256=${hash},9\r\n`).join('')}c-1.dist-info/RECORD,,\r\n`;
  const inPackages = (...paths) => paths.map((path) => `env/lib/site-packages/${path}`);
  writeAt(0, ['env/pyvenv.cfg', 'env/bin/activate.fish', 'env/bin/c', ...inPackages('c/a.py', 'c/with,comma.py')]);
  writeAt(1, inPackages('c-1.dist-info/RECORD'), record);
  writeAt(50, inPackages('c/touched.py', 'c/__pycache__/a.pyc'));
  const edits = ['env/bin/activate', ...inPackages('c/b.py', 'c/new.py'), 'env/notes.txt'];
  writeAt(1.1, edits, 'edited');
  expect(await kept()).toEqual(edits);
});

test('packages that were copied into the worktree do not count as edits', async ({ canopy }) => {
  const { repo } = canopy;
  repo.commit({ '.gitignore': 'node_modules/\n', '.worktreeinclude': 'node_modules/\n' });
  const modules = Array.from({ length: 200 }, (_, index) => `node_modules/a/${index}.js`);
  const files = [...modules, 'node_modules/a/package.json', 'node_modules/.package-lock.json'];
  repo.write(Object.fromEntries(files.map((path) => [path, ''])));
  repo.write({ 'node_modules/.package-lock.json': npmRecord('a') });
  for (const path of files) utimesSync(join(repo.root, path), 1e9, 1e9);
  expect((await worktree(canopy, 'fix')).read(modules[0])).toBe('');
  expect(await canopy.json(['rm', 'fix'])).toMatchObject({ setAside: null });
});

test('a node_modules that no installer made is kept whole, and that of an installed workspace is not', async ({
  canopy,
}) => {
  canopy.repo.commit({ 'web/app/package.json': '{}' });
  const { fix, writeAt } = await withPackages(canopy);
  const byHand = ['mine/node_modules/a/package.json', 'web/src/node_modules/b/package.json'];
  writeAt(0, byHand, 'edited');
  writeAt(0, ['web/app/node_modules/b/package.json']);
  writeAt(0, ['web/node_modules/.package-lock.json'], npmRecord('b'));
  await canopy.run(['rm', 'fix']);
  await canopy.run(['restore', 'fix']);
  expect(byHand.map((path) => fix.read(path))).toEqual(['edited', 'edited']);
  expect(existsSync(join(fix.path, 'web/app/node_modules'))).toBe(false);
});
