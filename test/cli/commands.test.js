import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { Canopy, isRunning, test } from '../support/canopy.js';

const FIELDS = 'id name agent state unseen exitCode pid cwd worktree branch base account cpu memory ports'.split(' ');

test('a pane from start to close', async ({ canopy }) => {
  const pane = await canopy.json(['new', 'fix']);
  const worktree = `${canopy.repo.root}.worktrees/fix`;
  expect(Object.keys(pane)).toEqual(expect.arrayContaining(FIELDS));
  expect(pane).toMatchObject({ name: 'fix', agent: null, cwd: worktree, worktree, branch: 'canopy/fix', base: 'main' });
  await canopy.run(['type', pane.id, 'printf "\\e[31m%s\\e[0m\\n" "$CANOPY_PANE $CANOPY_WORKTREE"', '--enter']);
  await canopy.captured('fix', `${pane.id} ${worktree}`);
  expect(await canopy.run(['capture', 'fix', '--ansi'])).toContain(`\x1b[31m${pane.id}`);
  expect(await canopy.run(['ls'], { cwd: worktree })).toMatch(/^ID +NAME.*\n%1 +fix +- +\w+ +canopy\/fix .*\n$/);
  await canopy.run(['close', 'fix']);
  expect([isRunning(pane.pid), existsSync(worktree), await canopy.json(['ls'])]).toEqual([false, true, []]);
});

test('several agents get a worktree each', async ({ canopy }) => {
  canopy.install('codex', 'exec cat');
  const panes = await canopy.json(['new', 'try', '--agent', 'fake,codex']);
  expect(panes.map(({ agent, branch }) => `${agent} ${branch}`)).toEqual([
    'fake canopy/try-fake',
    'codex canopy/try-codex',
  ]);
});

test('eight worktrees at once, of one name, all succeed', async ({ canopy }) => {
  const panes = await Promise.all(Array.from({ length: 8 }, () => canopy.json(['new', 'same', '--', 'true'])));
  expect(new Set(panes.map(({ worktree }) => worktree)).size).toBe(8);
});

test('`wait` gives up at its timeout, and when the pane can never get there', async ({ canopy }) => {
  await canopy.shell('sleeper', 'sleep 999');
  await canopy.shell('quitter', 'exit 2');
  expect(await canopy.attempt(['wait', 'sleeper', '--state', 'exited', '--timeout', '0.1'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Timed out'),
  });
  expect(await canopy.attempt(['wait', 'quitter', '--state', 'waiting'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('exited with code 2'),
  });
});

test('bad input is refused with its cause, and leaves nothing half made', async ({ canopy }) => {
  for (const [args, cause] of [
    [[], /needs a terminal.*ssh -t/],
    [['new', '--agent', 'cluade'], /no agent "cluade".*Did you mean "claude"/],
    [['new', '--agent', 'fake,gemini'], /"gemini" is not on your PATH. Install it/],
    [['new', 'x', '--', './missing.sh'], /"\.\/missing\.sh" is not an executable/],
    [['new', 'x', '--base', 'nowhere'], /nowhere/],
    [['capture', 'nobody'], /no pane "nobody"/],
    [['type', 'all', 'x'], /No agent is running/],
  ]) {
    const { code, stdout, stderr } = await canopy.attempt(args);
    expect({ code, stdout, stderr }).toEqual({ code: 1, stdout: '', stderr: expect.stringMatching(cause) });
    expect(stderr).not.toMatch(/^\s+at /m);
  }
  expect(canopy.repo.git('branch', '--format=%(refname:short)')).toBe('main');
  expect(readdirSync(canopy.sandbox)).not.toContain('repo.worktrees');
});

test('wrong usage exits 2', async ({ canopy }) => {
  for (const args of [
    ['lss'],
    ['ls', '--nope'],
    ['wait', 'x'],
    ['wait', 'x', '--state', 'busy'],
    ['new', 'x', 'vim'],
    ['new', '--env', '=1'],
  ]) {
    expect([args, (await canopy.attempt(args)).code]).toEqual([args, 2]);
  }
  expect(existsSync(join(canopy.stateDir, 'host.sock'))).toBe(false);
});

test('a repository without commits gets a clear refusal, and still has plain panes', async () => {
  const canopy = new Canopy(null);
  expect(await canopy.attempt(['new', 'fix'])).toMatchObject({ code: 1, stderr: expect.stringMatching(/commit/) });
  expect(await canopy.shell('plain')).toMatchObject({ worktree: null });
});
