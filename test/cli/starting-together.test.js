import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { isRunning, test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';

/** Makes a command's host write its pid to `held`, and wait for `go` before it boots. */
const HOLD_HOST = `const programs = require('node:child_process');
  const { spawn } = programs;
  const hold = 'echo $$ > "$0/pid"; mv "$0/pid" "$0/held"; until test -e "$0/go"; do sleep 0.05; done; exec "$@"';
  programs.spawn = (file, args, options) => spawn('/bin/sh', ['-c', hold, __dirname, file, ...args], options);`;

test('a host that was too slow to be the one does not start after a stop', async ({ canopy }) => {
  const file = (name) => join(canopy.sandbox, name);
  writeFileSync(file('hold.cjs'), HOLD_HOST);
  const env = { NODE_OPTIONS: `--require=${file('hold.cjs')}` };
  const slow = canopy.run(['new', 'a', '--no-worktree', '--', 'true'], { env });
  await eventually(() => existsSync(file('held')));
  await Promise.all([slow, canopy.shell('b')]);
  await canopy.run(['stop']);
  writeFileSync(file('go'), '');
  const pid = Number(readFileSync(file('held'), 'utf8'));
  const socket = join(canopy.stateDir, 'host.sock');
  await eventually(() => !isRunning(pid) || existsSync(socket));
  expect(isRunning(pid)).toBe(false);
});

test('commands that start together set a long log aside once, whole', async ({ canopy }) => {
  const log = join(canopy.stateDir, 'host.log');
  const old = 'an old line\n'.repeat(100_000);
  mkdirSync(canopy.stateDir, { recursive: true });
  writeFileSync(log, old);
  await Promise.all(['a', 'b', 'c', 'd'].map((name) => canopy.shell(name)));
  expect(readFileSync(`${log}.1`, 'utf8').startsWith(old)).toBe(true);
  expect(readFileSync(log, 'utf8')).toMatch(/^[^\n\0]* started as process \d+\n/);
});
