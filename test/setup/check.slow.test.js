import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { BIN, isRunning, test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { configure, configureAndTrust, worktreeOf } from './project.js';

const NEEDS_FIX = 'test -e fixed || { printf "\\033[31mcart.test\\033[0m is red\\n" >&2; exit 3; }';

test('check says what is missing, and runs nothing unapproved', async ({ canopy }) => {
  await canopy.run(['new', 'fix']);
  expect((await canopy.attempt(['check', 'fix'])).stderr).toContain('check = "npm test"');
  configure(canopy, { check: 'touch ran' });
  expect(await canopy.attempt(['check', 'fix'])).toMatchObject({ code: 1, stderr: expect.stringContaining('trust') });
  expect(worktreeOf(canopy, 'fix').has('ran')).toBe(false);
});

test('a result holds for the files that were checked, also after a restart', async ({ canopy }) => {
  await configureAndTrust(canopy, { check: NEEDS_FIX });
  await canopy.run(['new', 'fix']);
  const files = worktreeOf(canopy, 'fix');
  expect(await canopy.attempt(['check', 'fix'])).toMatchObject({ code: 1, stdout: 'cart.test is red\n' });
  files.write({ fixed: '' });
  expect(await canopy.json(['check', 'fix'])).toMatchObject({ status: 'passed', stale: false, exitCode: 0 });
  files.commit();
  await canopy.run(['stop']);
  expect(await canopy.json(['check', 'fix', '--last'])).toMatchObject({ status: 'passed', stale: false });
  files.write({ fixed: 'again' });
  const { code, stdout } = await canopy.attempt(['check', 'fix', '--last', '--json']);
  expect([code, JSON.parse(stdout).stale]).toEqual([1, true]);
});

test("a check gets the agent's filter and the worktree's port, and leaves nothing running", async ({ canopy }) => {
  await configureAndTrust(canopy, { check: 'sleep 999 & echo "$! [$NPM_TOKEN] $CANOPY_PORT"' });
  await canopy.run(['new', 'fix']);
  const { output } = await canopy.json(['check', 'fix'], { env: { NPM_TOKEN: 'private' } });
  expect(output).toMatch(/^\d+ \[\] \d+$/);
  await eventually(() => !isRunning(Number.parseInt(output, 10)));
});

test('interrupting the command stops its check, which leaves no result', async ({ canopy }) => {
  await configureAndTrust(canopy, { check: 'echo $$ > pid; exec sleep 999' });
  await canopy.run(['new', 'fix']);
  const ui = canopy.terminal(process.execPath, [BIN, 'check', 'fix']);
  const pid = await eventually(() => Number(worktreeOf(canopy, 'fix').read('pid')));
  ui.type('\x03');
  await eventually(() => !isRunning(pid));
  await eventually(async () => (await canopy.attempt(['check', 'fix', '--last'])).stderr.includes('not been checked'));
});

test('the sidebar shows the result until the files change, and one key sends a failure', async ({ canopy }) => {
  await configureAndTrust(canopy, { check: NEEDS_FIX });
  const log = join(canopy.sandbox, 'prompts');
  const { files } = await canopy.agent('fix', '--env', `FAKE_LOG=${log}`);
  const ui = await canopy.open();
  ui.prefix('v');
  await ui.shows(/failed with exit code 3[\s\S]*cart\.test is red/);
  ui.type('q');
  await ui.shows('✗ check');
  ui.prefix('V');
  const { prompt } = await eventually(() => JSON.parse(readFileSync(log, 'utf8')));
  expect(prompt).toMatch(/exit code 3[\s\S]*\ncart\.test is red\n/);
  files.write({ fixed: '' });
  await ui.shows('old check');
  ui.prefix('v');
  await ui.shows('The check passed');
  ui.type('q');
  await ui.shows('✓ check');
});

test('the panel shows a running check, which goes on when the panel closes', async ({ canopy }) => {
  const gate = join(canopy.sandbox, 'repo/gate');
  await configureAndTrust(canopy, { check: `echo $((6 * 7)) tests; until [ -e ${gate} ]; do sleep 0.05; done` });
  await canopy.run(['new', 'fix']);
  const ui = await canopy.open();
  ui.prefix('v');
  await ui.shows('42 tests');
  ui.type('q');
  await ui.hides('42 tests');
  await ui.shows('… check');
  canopy.repo.write({ gate: '' });
  await ui.shows('The check of fix passed');
});

test('the command prints each line once, while the check runs', async ({ canopy }) => {
  const gate = join(canopy.sandbox, 'repo/gate');
  await configureAndTrust(canopy, {
    check: `printf 'first\\nsec'; until [ -e ${gate} ]; do sleep 0.05; done; echo ond`,
  });
  await canopy.run(['new', 'fix']);
  const ui = canopy.terminal(process.execPath, [BIN, 'check', 'fix']);
  await ui.shows('first');
  canopy.repo.write({ gate: '' });
  await ui.exited;
  await ui.shows(/^first\nsecond\nThe check of fix passed/);
});
