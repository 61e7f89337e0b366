import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { requireUsablePty } from '../../src/client/musl.ts';
import { BIN, test } from '../support/canopy.js';

test('a host that may open few files names the limit, and goes on working', async ({ canopy }) => {
  execFileSync('bash', ['-c', 'ulimit -n 48; canopy ls'], { cwd: canopy.repo.root, env: canopy.env });
  const open = (name) => canopy.attempt(['new', name, '--no-worktree', '--', 'sleep', '600']);
  let last = await open('first');
  for (let count = 0; count < 22 && last.code === 0; count++) last = await open(`pane-${count}`);
  expect(last.stderr).toMatch(/limit of open files \(ulimit -n 48\)/);
  expect(await canopy.pane('first')).toMatchObject({ exitCode: null });
});

test('under musl, node-pty has to be built before a host may start', ({ canopy }) => {
  const folder = () => canopy.repo.root;
  const musl = '7f00-7f01 r-xp 00000000 00:2f 12 /lib/ld-musl-x86_64.so.1\n';
  expect(() => requireUsablePty(musl, folder)).toThrow(/musl.*node-gyp rebuild/);
  expect(() => requireUsablePty('/usr/lib/libc.so.6', folder)).not.toThrow();
  canopy.repo.write({ 'build/Release/pty.node': '' });
  expect(() => requireUsablePty(musl, folder)).not.toThrow();
});

test('the code cache is written at the first attach, and not again', async ({ canopy }) => {
  const copy = (name) => join(canopy.sandbox, 'package', name);
  const filter = (path) => !path.endsWith('.cache');
  for (const name of ['bin', 'dist']) cpSync(join(BIN, '../..', name), copy(name), { recursive: true, filter });
  symlinkSync(join(BIN, '../../node_modules'), copy('node_modules'));
  await canopy.shell('one');
  const attach = async () => {
    const ui = canopy.terminal(process.execPath, [copy('bin/canopy.js')]);
    await ui.until(() => ui.statusLine.includes('one'));
    ui.prefix('d');
    await ui.exited;
    const caches = readdirSync(copy('dist')).filter((name) => name.endsWith('.cache'));
    return caches.map((name) => statSync(copy(`dist/${name}`)).mtimeMs);
  };
  const written = await attach();
  expect(written).toHaveLength(2);
  expect(await attach()).toEqual(written);
});
