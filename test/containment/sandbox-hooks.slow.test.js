import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { addRemote, probes, refused, worktree } from '../merge/steps.js';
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

test('a pre-push hook hears of what the remote lacks, whatever was pushed before', async ({ canopy }) => {
  const origin = addRemote(canopy);
  await addHooks(canopy, { 'pre-push': 'while read -r ref commit name there; do echo "from $there"; exit 1; done' });
  (await sandboxed(canopy, 'held')).outside.write({ 'a.txt': 'a\n' });
  await canopy.run(['push', 'held', '-m', 'Work', '--no-verify']);
  await canopy.run(['push', 'held']);
  origin('branch', '-D', 'canopy/held');
  await refused(canopy, ['push', 'held'], /from 0{40}/);
  expect(origin('branch')).toBe('');
});

test('tracked hooks find their neighbours and the merge, and the config adds what else they need', async ({
  canopy,
}) => {
  const { repo, home } = canopy;
  const hooks = {
    '.githooks/pre-commit': `#!/bin/sh\nset -e\n. "$(dirname "$0")/../scripts/lib.sh"\ncat ${home}/rules\n`,
    '.githooks/post-merge': '#!/bin/sh\necho "merged $(git diff --name-only ORIG_HEAD HEAD)"\n',
  };
  repo.write(hooks);
  for (const file of Object.keys(hooks)) chmodSync(join(repo.root, file), 0o755);
  repo.commit({ 'scripts/lib.sh': 'true\n' });
  repo.git('config', 'core.hooksPath', '.githooks');
  writeFileSync(join(home, 'rules'), 'rules\n');
  await canopy.run(['trust', '--yes']);
  (await sandboxed(canopy, 'held')).outside.write({ 'a.txt': 'a\n' });
  await refused(canopy, ['commit', 'held', '-m', 'Work'], 'sandbox_readable');
  canopy.configure('sandbox_readable = ["~/rules"]');
  await canopy.run(['commit', 'held', '-m', 'Work']);

  repo.commit({ 'lock.json': '{}\n' });
  expect((await canopy.attempt(['update', 'held'])).stderr).toContain('merged lock.json');
});

test("the user's own hooks run outside, where their settings are", async ({ canopy }) => {
  const { program, ran } = probes(canopy);
  program('pre-commit');
  canopy.repo.git('config', '--global', 'core.hooksPath', canopy.sandbox);
  (await sandboxed(canopy, 'held')).outside.write({ 'a.txt': 'a\n' });
  await canopy.run(['commit', 'held', '-m', 'Work']);
  expect(ran()).toEqual(['pre-commit']);
});
