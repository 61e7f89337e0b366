// A key may be put in a `.env` file, and printed, at any moment: even while the host is reading those files.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { BIN, test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { readStored, saved, storedFiles } from './host.js';

const TOKEN = 'tok-4f9a1c77e2b84d05aa31';
const STARS = '*'.repeat(TOKEN.length);

async function expectNoTraceAfterStop(canopy) {
  await canopy.run(['stop']);
  for (const path of storedFiles(canopy)) expect(readStored(path), path).not.toContain(TOKEN);
}

/** The host ignores NODE_OPTIONS, so the command that starts it passes this file on. */
const SLOW_DISK = `const fs = require('node:fs');
  const programs = require('node:child_process');
  const { setTimeout: delay } = require('node:timers/promises');
  const { spawn } = programs;
  const { readdir } = fs.promises;
  const file = (name) => require('node:path').join(__dirname, name);
  if (process.env.NODE_OPTIONS)
    programs.spawn = (node, args, options) => spawn(node, ['--require', __filename, ...args], options);
  fs.promises.readdir = async (folder, options) => {
    const entries = await readdir(folder, options);
    if (options?.withFileTypes && fs.existsSync(file('hold')) && fs.readFileSync(file('hold'), 'utf8') === folder) {
      fs.renameSync(file('hold'), file('held'));
      while (!fs.existsSync(file('go'))) await delay(5);
    }
    return entries;
  };`;

/** Starts a host. After `hold(folder)` its next listing of that folder is not returned until `release()`. */
async function startWithSlowDisk(canopy) {
  const file = (name) => join(canopy.sandbox, name);
  writeFileSync(file('slow-disk.cjs'), SLOW_DISK);
  await canopy.run(['new', 'first', '--no-worktree', '--', 'cat'], {
    env: { NODE_OPTIONS: `--require=${file('slow-disk.cjs')}` },
  });
  return {
    hold: (folder) => writeFileSync(file('hold'), folder),
    held: () => eventually(() => existsSync(file('held'))),
    release: () => writeFileSync(file('go'), ''),
  };
}

test.for([
  ['the save goes on waiting', (canopy) => canopy.captured('a', 'end')],
  ['the save has stopped waiting', (canopy) => saved(canopy, 'history', ' end')],
])('a key that is added and printed during a reading is masked: %s', async ([, meanwhile], { canopy }) => {
  const disk = await startWithSlowDisk(canopy);
  const print = await canopy.printer('a');
  await print('ready');
  await saved(canopy, 'history', 'ready');
  disk.hold(canopy.repo.root);
  await print('.');
  await disk.held();
  canopy.repo.write({ '.env': `STRIPE_KEY=${TOKEN}\n` });
  await print(` key ${TOKEN} end`);
  await meanwhile(canopy);
  disk.release();
  await saved(canopy, 'history', `key ${STARS} end`);
  await expectNoTraceAfterStop(canopy);
});

test("a pane that starts during another's search gets a new folder's keys masked", async ({ canopy }) => {
  const disk = await startWithSlowDisk(canopy);
  const slow = join(canopy.repo.root, 'slow');
  mkdirSync(slow);
  disk.hold(slow);
  await canopy.printer('a');
  await disk.held();
  canopy.repo.write({ 'api/.env': `STRIPE_KEY=${TOKEN}\n` });
  const print = await canopy.printer('b');
  disk.release();
  await print(`key ${TOKEN} end`);
  await saved(canopy, 'history', `key ${STARS} end`);
  await expectNoTraceAfterStop(canopy);
});

test('a key that is added to a .env file during a recording is masked there', async ({ canopy }) => {
  const file = join(canopy.sandbox, 'a.cast');
  const print = await canopy.printer('a');
  await canopy.terminal(process.execPath, [BIN, 'record', 'a', file]).shows('Recording');
  canopy.repo.write({ '.env': `STRIPE_KEY=${TOKEN}\n` });
  await print(`key ${TOKEN} end`);
  await eventually(() => readFileSync(file, 'utf8').includes(' end'));
  expect(readFileSync(file, 'utf8')).toContain(`key ${STARS} end`);
});

test('a recording waits for a search, however much longer that takes than a save would wait', async ({ canopy }) => {
  const disk = await startWithSlowDisk(canopy);
  const file = join(canopy.sandbox, 'a.cast');
  const slow = join(canopy.repo.root, 'slow');
  mkdirSync(join(slow, 'api'), { recursive: true });
  disk.hold(slow);
  const print = await canopy.printer('a');
  await disk.held();
  canopy.repo.write({ 'slow/api/.env': `STRIPE_KEY=${TOKEN}\n` });
  await canopy.terminal(process.execPath, [BIN, 'record', 'a', file]).shows('Recording');
  await print(`key ${TOKEN} end`);
  await saved(canopy, 'history', ' end');
  disk.release();
  await eventually(() => readFileSync(file, 'utf8').includes(' end'));
  expect(readFileSync(file, 'utf8')).toContain(`key ${STARS} end`);
});

test.for([
  ['a restart', (canopy) => canopy.run(['restart-host'])],
  ['a crash', (canopy) => canopy.crashHost()],
])('the files of the checkout and of a worktree are still followed after %s', async ([, replaceHost], { canopy }) => {
  const { files } = await canopy.agent('w');
  const print = await canopy.printer('a');
  await replaceHost(canopy);
  canopy.repo.write({ '.env': `STRIPE_KEY=${TOKEN}\n` });
  files.write({ '.env': 'OTHER_KEY=other-93hf83Q\n' });
  await print(`keys ${TOKEN} other-93hf83Q end`);
  await saved(canopy, 'history', `keys ${STARS} ************* end`);
  await expectNoTraceAfterStop(canopy);
});

test('a key that has just been added is hidden in the timeline', async ({ canopy }) => {
  const { files } = await canopy.agent('w');
  files.write({ '.env': 'OTHER_KEY=other-93hf83Q\n' });
  await canopy.run(['checkpoint', 'w', '-m', 'set other-93hf83Q']);
  expect(await canopy.run(['log'])).toContain('set [hidden]');
});

test('a key that a check writes and prints is hidden in its output', async ({ canopy }) => {
  const check = 'echo OTHER_KEY=other-$((93 * 100))Q > .env; cut -d= -f2 .env';
  canopy.repo.commit({ '.gitignore': '.env\n', '.canopy.toml': `check = '${check}'\n` });
  await canopy.run(['trust', '--yes']);
  await canopy.agent('w');
  const output = await canopy.run(['check', 'w']);
  expect(output).toContain('[hidden]');
  expect(output).not.toContain('other-9300Q');
});

test('a running check has its new key hidden, and so has a finished one with a key in a new folder', async ({
  canopy,
}) => {
  const go = join(canopy.sandbox, 'go');
  const write = (file, number) => `echo OTHER_KEY=other-$((${number} * 100))Q > ${file}; cut -d= -f2 ${file}`;
  const check = `${write('.env', 93)}; echo half; until [ -e ${go} ]; do sleep 0.05; done; mkdir api; ${write('api/.env', 94)}`;
  canopy.repo.commit({ '.gitignore': '.env\n', '.canopy.toml': `check = '${check}'\n` });
  await canopy.run(['trust', '--yes']);
  await canopy.agent('w');
  const terminal = canopy.terminal(process.execPath, [BIN, 'check', 'w']);
  await terminal.shows('half');
  await terminal.shows('[hidden]');
  writeFileSync(go, '');
  await saved(canopy, 'checks.json', '[hidden]\\nhalf\\n[hidden]');
});

test('a worktree with no pane is followed after a restart', async ({ canopy }) => {
  const { files } = await canopy.agent('w');
  const print = await canopy.printer('a');
  await canopy.run(['close', 'w']);
  await canopy.run(['restart-host']);
  files.write({ '.env': `STRIPE_KEY=${TOKEN}\n` });
  await print(`key ${TOKEN} end`);
  await saved(canopy, 'history', `key ${STARS} end`);
});

test('Ctrl+C during a reading keeps the end of a recording', async ({ canopy }) => {
  const disk = await startWithSlowDisk(canopy);
  const file = join(canopy.sandbox, 'a.cast');
  const print = await canopy.printer('a');
  const terminal = canopy.terminal(process.execPath, [BIN, 'record', 'a', file]);
  await terminal.shows('Recording');
  disk.hold(canopy.repo.root);
  await print('.');
  await disk.held();
  await print('the last words');
  await canopy.captured('a', 'the last words');
  terminal.type('\x03');
  await terminal.shows('^C');
  disk.release();
  await terminal.shows('Wrote');
  expect(readFileSync(file, 'utf8')).toContain('the last words');
});
