import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { RECORDINGS } from '../detect/score.js';
import { BIN, test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { asks, read } from './agents.js';

/** Returns what ends the recording. */
async function record(canopy, pane, file) {
  const child = spawn(process.execPath, [BIN, 'record', pane, file], { cwd: canopy.repo.root, env: canopy.env });
  await eventually(() => read(file));
  return async () => {
    child.kill('SIGINT');
    expect((await once(child, 'exit'))[0]).toBe(0);
  };
}

test('explain gives the evidence, and a recording replays to the states that were seen live', async ({ canopy }) => {
  const file = join(canopy.sandbox, 'fix.cast');
  await canopy.agent('fix');
  const stop = await record(canopy, 'fix', file);
  await canopy.run(['send', 'fix', 'think 2', '--wait']);
  await asks(canopy, 'fix', 'ls');
  expect(await canopy.json(['explain', 'fix'])).toMatchObject({ state: 'waiting', agent: 'fake', input: 'absent' });
  expect(await canopy.run(['explain', 'fix'])).toMatch(/^fix is waiting: .*\ndialog +Run this command\? ls/s);
  await stop();
  const states = (await canopy.json(['detect', file, '--agent', 'fake'])).map(({ state }) => state);
  expect(states.slice(-4)).toEqual(['working', 'idle', 'working', 'waiting']);
  expect(read(file)).toMatch(/,"c","\d+"\]/);
  expect((await canopy.attempt(['record', 'fix', file])).stderr).toContain('--force');
});

test('a recording leaves out what is typed at a password prompt', async ({ canopy }) => {
  const file = join(canopy.sandbox, 'login.cast');
  await canopy.shell('login', 'read -sp "Password: "; echo thanks; sleep 99');
  await canopy.reaches('login', 'waiting');
  const stop = await record(canopy, 'login', file);
  await canopy.run(['type', 'login', 'hunter2', '--enter']);
  await eventually(() => read(file).includes('thanks'));
  await stop();
  expect(read(file)).toContain('"i","*******"');
  expect(read(file)).not.toContain('hunter2');
});

test('the scorer passes the built program, which starts no host for it', async ({ canopy }) => {
  // test/detect/replay.slow.test.js scores all the recordings, without starting the program for each.
  const folder = join(canopy.sandbox, 'recordings');
  for (const agent of ['claude', 'codex', 'gemini', 'opencode', 'copilot'])
    cpSync(join(RECORDINGS, `${agent}-approvals.cast.gz`), join(folder, `${agent}.cast.gz`));
  const args = [fileURLToPath(new URL('../detect/score.js', import.meta.url)), BIN, folder, '--json'];
  const { stdout } = await promisify(execFile)(process.execPath, args, { env: canopy.env });
  const score = JSON.parse(stdout);
  expect(score).toMatchObject({ recordings: 5, misses: 0, flaps: 0, dialogsReadAsIdle: 0 });
  expect(score.accuracy).toBeGreaterThanOrEqual(0.999);
  expect(score.delayP95S).toBeLessThanOrEqual(0.5);
  expect(await canopy.json(['status'])).toMatchObject({ running: false });
});
