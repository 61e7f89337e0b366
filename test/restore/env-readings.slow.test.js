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

test('a key that reaches a .env file after it was in a prompt is hidden in the task, and in the commit', async ({
  canopy,
}) => {
  const key = 'other-93hf83Q';
  const { files } = await canopy.agent('w');
  await canopy.run(['send', 'w', `Pay with ${key}`, '--wait']);
  await canopy.reaches('w', 'idle');
  expect(await canopy.run(['task', 'w'])).toContain(key);
  canopy.repo.write({ '.env': `OTHER_KEY=${key}\n` });
  files.write({ 'pay.txt': 'paid\n' });
  await canopy.run(['send', 'w', 'hello', '--wait']);
  await eventually(async () => (await canopy.run(['task', 'w'])).includes('Pay with [hidden]'));
  await canopy.reaches('w', 'idle');
  await canopy.run(['merge', 'w']);
  expect(canopy.repo.git('log', '--format=%B')).toContain('Pay with [hidden]');
});

test("a key that a turn puts in a .env file is hidden in its checkpoint's prompt", async ({ canopy }) => {
  const { files } = await canopy.agent('w');
  const done = join(canopy.sandbox, 'done 93hf83Q');
  await canopy.run(['send', 'w', `hold ${done}`]);
  await canopy.reaches('w', 'working');
  files.write({ '.env': 'OTHER_KEY=93hf83Q\n' });
  writeFileSync(done, '');
  const prompt = await eventually(async () =>
    /"prompt": ?"(.*?)"/.exec(await canopy.run(['checkpoints', 'w', '--json'])),
  );
  expect(prompt[1]).toContain('done [hidden]');
});

test.for([
  [
    'while the host runs',
    (canopy) => canopy.run(['checkpoint', 'w']).then(() => saved(canopy, 'timeline', '[hidden]')),
  ],
  ['when the host stops', (canopy) => canopy.run(['stop'])],
])(
  "a key that reaches a .env file late is hidden in the timeline and a check's output %s",
  async ([, then], { canopy }) => {
    const key = 'other-9300Q';
    canopy.repo.commit({ '.canopy.toml': `check = 'echo got other-$((93 * 100))Q'\n` });
    await canopy.run(['trust', '--yes']);
    await canopy.agent('w');
    await canopy.run(['send', 'w', `Pay "Zoë" with ${key}`, '--wait']);
    await saved(canopy, 'timeline', `"prompt":"Pay \\"Zoë\\" with ${key}"`);
    expect(await canopy.run(['check', 'w'])).toContain(key);
    const before = await canopy.run(['log', '--json']);
    canopy.repo.write({ '.env': `OTHER_KEY=${key}\n` });
    await then(canopy);
    await saved(canopy, 'checks.json', 'got [hidden]');
    await canopy.run(['stop']);
    for (const path of storedFiles(canopy)) expect(readStored(path), path).not.toContain(key);
    const masked = JSON.parse(before.replaceAll(key, '[hidden]'));
    expect((await canopy.json(['log'])).slice(0, masked.length)).toEqual(masked);
  },
);
