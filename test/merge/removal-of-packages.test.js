import { createHash } from 'node:crypto';
import { existsSync, linkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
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
  writeAt(0, inModules('linked/package.json', 'linked/new.js'));
  for (const name of ['old.js', 'new.js', 'package.json'])
    linkSync(join(fix.path, 'node_modules/linked', name), join(canopy.sandbox, name));
  writeAt(20, inModules('addon/build/addon.node'));
  writeAt(60, whole('later'));
  writeAt(60.1, inModules('.package-lock.json'), npmRecord('a', '@scope/b', 'addon', 'linked', 'later', 'no-package'));
  writeAt(90, inModules('.cache/x', '.bin/a'));
  const edits = [
    // These come between two installs, just before the second, just after it, and long after.
    [30, inModules('a/package.json', 'a/node_modules/c/new.js', 'no-package/index.js')],
    [59.9, inModules('@scope/b/index.js')],
    [60.2, inModules('later/index.js')],
    [120, whole('mine')],
    // An installer has left these alone, or has moved them out of its way.
    [40, ['add', '@scope/mine', '.ignored/a', '.ignored_later'].flatMap(whole)],
  ];
  for (const [seconds, paths] of edits) writeAt(seconds, paths, 'edited');
  expect(await kept()).toEqual(edits.flatMap(([, paths]) => paths).sort());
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
  const { fix, writeAt } = await withPackages(canopy);
  const byHand = ['mine/node_modules/a/package.json', 'mine/node_modules/a/index.js'];
  writeAt(0, byHand, 'edited');
  writeAt(0, ['web/app/node_modules/b/package.json']);
  writeAt(0, ['web/node_modules/.package-lock.json'], npmRecord('b'));
  await canopy.run(['rm', 'fix']);
  await canopy.run(['restore', 'fix']);
  expect(byHand.map((path) => fix.read(path))).toEqual(['edited', 'edited']);
  expect(existsSync(join(fix.path, 'web'))).toBe(false);
});
