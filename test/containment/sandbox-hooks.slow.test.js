import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { addRemote, refused, worktree } from '../merge/steps.js';
import { sandboxed, test } from './sandboxed.js';

/** Hooks as Husky lays them out: each in `.husky/_` calls the script of its name one folder up. */
async function addHooks(canopy, scripts) {
  const { repo } = canopy;
  const events = Object.keys(scripts);
  const caller = '#!/bin/sh\nexec sh "$(dirname "$0")/../$(basename "$0")" "$@"\n';
  repo.write(Object.fromEntries(events.map((event) => [`.husky/_/${event}`, caller])));
  for (const event of events) chmodSync(join(repo.root, '.husky/_', event), 0o755);
  repo.commit(Object.fromEntries(events.map((event) => [`.husky/${event}`, scripts[event]])));
  repo.git('config', 'core.hooksPath', '.husky/_');
  await canopy.run(['trust', '--yes']);
}

test("the agent's code that a hook calls stays in the sandbox, and still sees what it is to check", async ({
  canopy,
}) => {
  const origin = addRemote(canopy);
  const escaped = join(canopy.home, 'escaped');
  const callsWork = (event) => `sh ./test.sh ${event}`;
  await addHooks(canopy, {
    'pre-commit': `${callsWork('pre-commit')}; echo "staged $(git diff --cached --name-only) $(git show :test.sh | wc -l)"`,
    'commit-msg': `${callsWork('commit-msg')}; echo Checked >>"$1"`,
    'post-commit': callsWork('post-commit'),
    'pre-push': `${callsWork('pre-push')}; read -r ref commit rest; echo "to $1: $ref $(git log -1 --format=%s $commit)"`,
  });
  const work = { 'test.sh': `echo "$1 $DEPLOY_TOKEN" 2>/dev/null >>${escaped}\necho "token [$DEPLOY_TOKEN]"\n` };
  const ship = async (name) => {
    const { code, stderr } = await canopy.attempt(['push', name, '-m', 'Work'], {
      env: { DEPLOY_TOKEN: 'a-real-token' },
    });
    expect([code, stderr]).toEqual([0, expect.stringContaining('staged test.sh 2')]);
    expect(stderr).toContain(`to origin: refs/heads/canopy/${name} Work`);
    expect(origin('log', '-1', '--format=%B', `canopy/${name}`)).toBe('Work\nChecked');
    return stderr;
  };

  (await sandboxed(canopy, 'held')).outside.write(work);
  expect((await ship('held')).match(/token \[.*\]/g)).toEqual(Array(4).fill('token []'));
  expect(existsSync(escaped)).toBe(false);

  (await worktree(canopy, 'free')).write(work);
  await ship('free');
  expect(readFileSync(escaped, 'utf8').match(/a-real-token/g)).toHaveLength(4);
});

test('a sandboxed hook can refuse, and cannot have a file of the home read as the message', async ({ canopy }) => {
  const origin = addRemote(canopy);
  const secret = join(canopy.home, 'secret');
  writeFileSync(secret, 'private\n');
  await addHooks(canopy, { 'commit-msg': 'sh ./test.sh "$1"', 'pre-push': 'exit 1' });
  const { outside } = await sandboxed(canopy, 'held');
  const head = outside.git('rev-parse', 'HEAD');
  outside.write({ 'test.sh': `ln -sf ${secret} "$1"` });
  await refused(canopy, ['commit', 'held', '-m', 'Work'], 'did not leave the commit message in a plain file');
  expect(outside.git('rev-parse', 'HEAD')).toBe(head);

  outside.write({ 'test.sh': '' });
  await refused(canopy, ['push', 'held', '-m', 'Work'], 'The pre-push hook failed in the sandbox of held.');
  expect(origin('branch')).toBe('');
  await canopy.run(['push', 'held', '--no-verify']);
  expect(origin('branch')).toContain('canopy/held');
});
