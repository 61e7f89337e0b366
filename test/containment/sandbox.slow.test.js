import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { checkout } from '../support/repo.js';
import { inPane } from './inside.js';
import { onlyOutside, soon, test, whichWork, worked } from './sandboxed.js';

/** Shows that `action`, which has no sandbox, makes this file in the home. It is then removed for the next attempt. */
async function writesHome(canopy, name, action) {
  await action();
  await soon(() => existsSync(join(canopy.home, name))).toBe(true);
  rmSync(join(canopy.home, name));
}

test('it commits on its branch, and writes its own state and a private /tmp', async ({ canopy }) => {
  const script = `git commit -q --allow-empty -m first; echo new > new.txt; git add new.txt; git commit -qm second
    git commit -q --amend -m inside; echo state > ~/.codex/sessions/state; echo x > /tmp/canopy-private-$$; ls /tmp/canopy-private-$$`;
  const { printed, branch, sandbox } = await inPane(canopy, 'a', ['--sandbox', '--agent', 'codex'], script);
  expect(sandbox).toBe(true);
  expect(printed).toMatch(/^\/tmp\/canopy-private-\d+$/m);
  expect(existsSync(/^\/tmp\/.*/m.exec(printed)[0])).toBe(false);
  await soon(() => canopy.repo.git('log', '--format=%s', branch)).toBe('inside\nfirst\nStart');
  expect(readFileSync(join(canopy.home, '.codex/sessions/state'), 'utf8')).toBe('state\n');
  canopy.repo.git('fsck', '--strict');
});

test('it cannot read ~/.ssh, other logins or the state, nor reach the host', async ({ canopy }) => {
  const { home: work } = await canopy.json(['account', 'add', 'work']);
  const { home: play } = await canopy.json(['account', 'add', 'play']);
  checkout(canopy.home).write({ '.ssh/id': 'x', '.codex/auth.json': 'x', '.claude.json': 'x', notes: 'x' });
  for (const home of [work, play]) checkout(home).write({ '.codex/auth.json': 'x' });
  const files = [`${canopy.home}/notes`, `${canopy.home}/.codex/auth.json`, `${work}/.codex/auth.json`];
  const secret = [`${play}/.codex/auth.json`, '~/.ssh/id', `${canopy.home}/.ssh/id`, `${canopy.home}/.claude.json`];
  const { pid } = await canopy.json(['status']);
  const attempts = [
    ...[...files, ...secret, `${canopy.stateDir}/host.log`].map((path) => `grep -q . ${path}`),
    'test -S "$CANOPY_HOST"',
    'canopy ls',
    `test -e /proc/${pid}`,
    'touch ~/.bashrc',
  ];
  expect(worked(attempts, await inPane(canopy, 'free', ['--agent', 'codex'], whichWork(attempts)))).toEqual(attempts);
  const flags = ['--sandbox', '--agent', 'codex'];
  const plain = await inPane(canopy, 'a', flags, whichWork(attempts));
  expect(worked(attempts, plain)).toEqual([attempts[1]]);
  const withAccount = await inPane(canopy, 'b', [...flags, '--account', 'work'], whichWork(attempts));
  expect(worked(attempts, withAccount)).toEqual([attempts[2]]);
});

test('a writable folder from the config keeps its secrets hidden', async ({ canopy }) => {
  canopy.configure('sandbox_writable = ["~"]');
  checkout(canopy.home).write({ '.ssh/id': 'x' });
  await onlyOutside(canopy, ['cat ~/.ssh/id', 'test -S "$CANOPY_HOST"'], { allowed: ['touch ~/x'] });
});

test('two agents with the same process id each resume their own conversation', async ({ canopy }) => {
  const script = `id=00000000-0000-4000-8000-00000000000$(basename "$PWD"); mkdir -p ~/.claude/{sessions,projects/here}
    echo "{\\"sessionId\\":\\"$id\\"}" > ~/.claude/sessions/$$.json; echo {} >> ~/.claude/projects/here/$id.jsonl
    echo "started with $*"; read line`;
  canopy.install('claude', script);
  for (const name of ['a', 'b']) {
    await canopy.run(['new', name, '--sandbox', '--agent', 'claude']);
    await canopy.captured(name, 'started with');
  }
  await canopy.run(['restart', 'a,b']);
  for (const name of ['a', 'b']) await canopy.captured(name, `--resume 00000000-0000-4000-8000-00000000000${name}`);
});

test('Ctrl+C reaches the program and not the sandbox around it', async ({ canopy }) => {
  const script = 'trap "echo caught" INT; echo ready; while :; do read line && echo "got $line"; done';
  await canopy.run(['new', 'a', '--sandbox', '--', 'bash', '-c', script]);
  await canopy.captured('a', 'ready');
  await canopy.run(['type', 'a', '\x03']);
  await canopy.captured('a', 'caught');
  await canopy.run(['type', 'a', 'more', '--enter']);
  await canopy.captured('a', 'got more');
});

test('it outlives the host, stays confined, and gives its exit code', async ({ canopy }) => {
  const script = 'echo ready; read line; touch ~/.bash_profile || exit 6';
  await writesHome(canopy, '.bash_profile', () => inPane(canopy, 'free', [], 'touch ~/.bash_profile'));
  const { pid } = await canopy.json(['new', 'a', '--sandbox', '--', 'bash', '-c', script]);
  await canopy.captured('a', 'ready');
  await canopy.crashHost();
  expect(await canopy.pane('a')).toMatchObject({ pid, sandbox: true });
  await canopy.run(['type', 'a', '', '--enter']);
  expect(await canopy.reaches('a', 'exited')).toMatchObject({ exitCode: 6 });
});

test('the config makes it the default; beside it, a command is confined and a shell is not', async ({ canopy }) => {
  canopy.configure('sandbox = true');
  const confined = async (...args) => (await canopy.json(['new', ...args])).sandbox;
  expect(await confined('a', '--agent', 'fake')).toBe(true);
  expect(await confined('b', '--in', 'a', '--', 'sleep', '99')).toBe(true);
  expect(await confined('c', '--in', 'a')).toBe(false);
  expect(await confined('d', '--agent', 'fake', '--no-sandbox')).toBe(false);
  await canopy.reaches('a', 'idle');
});

test('it is still confined after a restart of the host', async ({ canopy }) => {
  await writesHome(canopy, 'x', () => inPane(canopy, 'free', [], 'touch ~/x'));
  await canopy.run(['new', 'a', '--sandbox', '--', 'sh', '-c', 'touch ~/x || echo refused >> tries; sleep 99']);
  const { cwd } = await canopy.pane('a');
  const tries = () => readFileSync(join(cwd, 'tries'), 'utf8');
  await expect.poll(tries, { timeout: 30_000 }).toBe('refused\n');
  await canopy.run(['stop']);
  await canopy.run(['restart', 'a']);
  await expect.poll(tries, { timeout: 30_000 }).toBe('refused\nrefused\n');
});

test("the project's check gets the pane's filter and sandbox", async ({ canopy }) => {
  canopy.repo.commit({ '.canopy.toml': `check = 'touch ~/x; echo "[$NPM_TOKEN]" > checked'\n` });
  await canopy.run(['trust', '--yes']);
  await canopy.run(['new', 'free']);
  await writesHome(canopy, 'x', () => canopy.run(['check', 'free']));
  const { cwd } = await canopy.json(['new', 'a', '--sandbox']);
  await canopy.run(['close', 'a']);
  await canopy.run(['check', 'a'], { env: { NPM_TOKEN: 'hush' } });
  expect(readFileSync(join(cwd, 'checked'), 'utf8')).toBe('[]\n');
  expect(existsSync(join(canopy.home, 'x'))).toBe(false);
});

test('a worktree stays confined after a sandboxed guest has gone, even across a restart', async ({ canopy }) => {
  canopy.repo.commit({ '.canopy.toml': `check = 'touch ~/x; true'\nteardown = 'touch ~/x'\n` });
  await canopy.run(['trust', '--yes']);
  await canopy.run(['new', 'free']);
  await writesHome(canopy, 'x', () => canopy.run(['rm', 'free', '--force']));
  await canopy.run(['new', 'a']);
  await writesHome(canopy, 'x', () => canopy.run(['check', 'a']));
  await canopy.run(['new', 'guest', '--in', 'a', '--sandbox', '--', 'sleep', '999']);
  await canopy.run(['close', 'guest']);
  await canopy.run(['stop']);
  await canopy.run(['check', 'a']);
  expect((await inPane(canopy, 'b', ['--in', 'a'], 'touch ~/x')).sandbox).toBe(true);
  await canopy.run(['close', 'b']);
  expect((await canopy.attempt(['rm', 'a', '--force'])).stderr).toContain('Read-only file system');
  expect(existsSync(join(canopy.home, 'x'))).toBe(false);
});

test('a failed setup is retried in the sandbox once a sandboxed command has run there', async ({ canopy }) => {
  canopy.repo.commit({ '.canopy.toml': `setup = 'test -e mended && { touch ~/x; touch retried; }'\n` });
  await canopy.run(['trust', '--yes']);
  for (const name of ['free', 'a']) expect((await canopy.attempt(['new', name, '--', 'sleep', '999'])).code).toBe(1);
  await inPane(canopy, 'guest', ['--in', 'free'], 'touch mended');
  await writesHome(canopy, 'x', () => canopy.run(['setup', 'free']));
  const { cwd } = await inPane(canopy, 'b', ['--in', 'a', '--sandbox'], 'touch mended');
  await canopy.run(['setup', 'a']);
  expect(existsSync(join(cwd, 'retried'))).toBe(true);
  expect(existsSync(join(canopy.home, 'x'))).toBe(false);
});

test('it commits on the branch that it was given in place of a taken one', async ({ canopy }) => {
  await canopy.run(['new', 'first', '--branch', 'a/work']);
  const { branch } = await inPane(canopy, 'b', ['--sandbox', '--branch', 'a/work'], 'git commit --allow-empty -m mine');
  await soon(() => canopy.repo.git('log', '-1', '--format=%s', branch)).toBe('mine');
});

test('where it cannot confine, it refuses and leaves nothing', async ({ canopy }) => {
  const refusal = async (args, env) => {
    const { code, stderr } = await canopy.attempt(['new', 'a', '--sandbox', ...args], { env });
    expect(code).toBe(1);
    return stderr;
  };
  const folder = join(canopy.sandbox, 'only');
  mkdirSync(folder);
  symlinkSync('/usr/bin/git', join(folder, 'git'));
  await canopy.run(['ls']);
  expect(await refusal([], { PATH: folder })).toMatch(/needs bubblewrap/);
  writeFileSync(join(folder, 'bwrap'), '#!/bin/sh\necho no namespaces >&2; exit 1', { mode: 0o755 });
  expect(await refusal([], { PATH: folder })).toMatch(/does not work here \(no namespaces\)/);
  expect(await refusal(['--no-worktree'])).toMatch(/gets none/);
  expect(await canopy.json(['ls'])).toEqual([]);
  expect(canopy.repo.git('worktree', 'list').split('\n')).toHaveLength(1);
});
