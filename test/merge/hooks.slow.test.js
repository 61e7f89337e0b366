import { chmodSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { BIN, test } from '../support/canopy.js';
import { needsProgram } from '../support/needs.js';
import { addRemote, has, probes, refused, stateOf, useNewGit, worktree } from './steps.js';

/** A worktree with a commit and uncommitted work, whose base has moved. */
async function diverged(canopy) {
  addRemote(canopy);
  const fix = await worktree(canopy, 'fix');
  fix.commit({ 'a.txt': 'a\n' });
  fix.write({ 'b.txt': 'b\n' });
  canopy.repo.commit({ 'base.txt': 'base\n' });
  return fix;
}

const COMMIT = ['commit', 'fix', '-m', 'Work'];
const PUSH = ['push', 'fix', '-m', 'Work'];
const [MERGE, UPDATE] = [
  ['merge', 'fix'],
  ['update', 'fix'],
];

test.for([
  ['pre-commit', [COMMIT, PUSH, MERGE]],
  ['prepare-commit-msg', [COMMIT, MERGE, UPDATE]],
  ['commit-msg', [COMMIT, MERGE, UPDATE]],
  ['pre-merge-commit', [MERGE, UPDATE]],
  ['pre-push', [['push', 'fix', '--committed']]],
])(
  'a %s hook stops an action until it is trusted, then refuses it, unless skipped',
  async ([name, actions], { canopy }) => {
    const fix = await diverged(canopy);
    const { hook, ran } = probes(canopy);
    hook(name, 'exit 1');
    const state = () => [stateOf(canopy.repo), stateOf(fix), canopy.repo.git('ls-remote', 'origin')];
    const before = state();
    for (const action of actions) await refused(canopy, action, new RegExp(`${name} hook.*canopy trust.*--no-verify`));
    expect(ran()).toEqual([]);
    await canopy.run(['trust', '--yes']);
    for (const action of actions) await refused(canopy, action, /hook failed|could not push/);
    expect([ran(), state()]).toEqual([actions.map(() => name), before]);
    await canopy.run([...actions[0], '--no-verify']);
    expect(ran()).toEqual([]);
    expect(state()).not.toEqual(before);
  },
);

test('an untrusted hook that cannot refuse is skipped and named', async ({ canopy }) => {
  await diverged(canopy);
  const { hook, ran } = probes(canopy);
  hook('post-commit');
  expect((await canopy.json(COMMIT)).warnings).toEqual([expect.stringContaining('post-commit hook was not run')]);
  expect(ran()).toEqual([]);
});

test("a hook that only the worktree's branch has is not passed over", async ({ canopy }) => {
  const fix = await diverged(canopy);
  canopy.repo.git('config', 'core.hooksPath', 'hooks');
  fix.write({ 'hooks/pre-commit': 'exit 1\n' });
  chmodSync(join(fix.path, 'hooks/pre-commit'), 0o755);
  await refused(canopy, COMMIT, /canopy trust/);
  await canopy.run(['trust', '--yes']);
  await refused(canopy, COMMIT, /pre-commit hook failed/);
});

test("hooks in the repository's config need trust, and the user's own do not", async ({ canopy, skip }) => {
  useNewGit(canopy, skip);
  const { repo } = canopy;
  await diverged(canopy);
  const { program, ran } = probes(canopy);
  const define = (scope, name, event, command) => {
    repo.git('config', scope, `hook.${name}.command`, command);
    repo.git('config', scope, '--add', `hook.${name}.event`, event);
  };
  define('--global', 'mine', 'pre-commit', program('mine', '[ ! -e stop ]'));
  define('--global', 'after', 'post-merge', program('after'));
  define('--local', 'off', 'pre-commit', program('off', 'exit 1'));
  repo.git('config', 'hook.off.enabled', 'false');
  await canopy.run(MERGE);
  expect(ran()).toEqual(['mine', 'after']);

  define('--local', 'theirs', 'pre-push', `${program('theirs', 'echo "$1 to $2 of $(cut -d" " -f1)" >&2; exit 1')} no`);
  await refused(canopy, ['push', 'fix'], /pre-push hook.*canopy trust/);
  expect(await canopy.json(['trust', '--yes'])).toMatchObject([{ name: 'pre-push', command: /theirs no$/ }]);
  await refused(canopy, ['push', 'fix'], 'no to origin of refs/heads/canopy/fix');
  expect([ran(), repo.git('ls-remote', 'origin')]).toEqual([['theirs'], '']);
});

test.for([[[]], [['--no-verify']]])(
  'a push uploads its Git LFS objects with no trust: %j',
  async ([flags], { canopy, skip }) => {
    needsProgram({ skip }, 'git-lfs');
    const { repo } = canopy;
    repo.git('lfs', 'install');
    repo.commit({ '.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n' });
    addRemote(canopy);
    const fix = await worktree(canopy, 'fix');
    fix.write({ 'model.bin': 'weights\n' });
    expect(await canopy.json(['trust'])).toEqual([]);
    expect(await canopy.json([...PUSH, ...flags])).toMatchObject({ warnings: [] });
    const oid = /sha256:(\w+)/.exec(fix.git('show', 'HEAD:model.bin'))[1];
    expect(readdirSync(join(canopy.sandbox, 'remote.git/lfs/objects'), { recursive: true }).join()).toContain(oid);
  },
);

test('a merge that waits in a hook holds up no other, and lands on top of it', async ({ canopy }) => {
  const [slow, quick] = [await worktree(canopy, 'slow'), await worktree(canopy, 'quick')];
  slow.write({ 'slow.txt': 'slow\n' });
  quick.write({ 'quick.txt': 'quick\n' });
  const asked = join(canopy.sandbox, 'asked');
  probes(canopy).hook('pre-commit', `[ ! -e slow.txt -o -e ${asked} ] || { touch ${asked}; echo Sure?; read answer; }`);
  await canopy.run(['trust', '--yes']);
  const waiting = canopy.terminal(process.execPath, [BIN, 'merge', 'slow']);
  await waiting.shows('Sure?');
  await canopy.run(['merge', 'quick']);
  waiting.type('y\r');
  await waiting.shows('Merged slow into main');
  expect([has(canopy.repo, 'slow.txt'), has(canopy.repo, 'quick.txt')]).toEqual([true, true]);
});

test('the interface asks for trust when a hook stops a merge', async ({ canopy }) => {
  await diverged(canopy);
  probes(canopy).hook('pre-commit');
  const ui = await canopy.open();
  ui.prefix('M');
  await ui.shows('Merge fix into main');
  ui.type('\r');
  await ui.shows('pre-commit (git hook): not approved');
  expect(has(canopy.repo, 'a.txt')).toBe(false);
});
