import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { needs } from '../support/needs.js';

const FAKE_AGENT = fileURLToPath(new URL('../support/fake-agent.js', import.meta.url));

test('a shell runs a prompt as a command, and a prompt never answers its question', async ({ canopy }) => {
  await canopy.run(['new', 'sh', '--no-worktree', '--prompt', 'echo $((6 * 7))\necho $((7 * 8))']);
  await canopy.captured('sh', /^42\n56$/m);
  canopy.install('wipe', 'until [ -e go ]; do sleep 0.05; done; read -p "Wipe it? [y/N] " answer; echo "got:$answer"');
  await canopy.run(['send', 'sh', 'wipe', '--wait']);
  await canopy.reaches('sh', 'working');
  expect(await canopy.json(['send', 'sh', 'echo $((8 * 9))'])).toMatchObject([{ status: 'queued' }]);
  canopy.repo.write({ go: '' });
  expect(await canopy.reaches('sh', 'waiting')).toMatchObject({ question: 'Wipe it? [y/N]' });
  await canopy.run(['type', 'sh', 'n', '--enter']);
  await canopy.captured('sh', /^got:n$[\s\S]*^72$/m);
});

test('a shell with an unusual prompt gets its command, but not into a half-typed one', async ({ canopy }) => {
  await canopy.shell('sh');
  await canopy.run(['send', 'sh', "PS1='→ '", '--wait']);
  await canopy.run(['type', 'sh', 'echo mine']);
  expect(await canopy.json(['send', 'sh', 'echo $((6 * 7))'])).toMatchObject([{ status: 'queued' }]);
  await canopy.run(['type', 'sh', '', '--enter']);
  await canopy.captured('sh', /^mine$[\s\S]*^42$/m);
});

test('an interpreter gets a prompt at its own', async ({ canopy }) => {
  await canopy.run(['new', 'repl', '--no-worktree', '--prompt', '6 * 7', '--', 'node']);
  await canopy.captured('repl', /^42$/m);
});

test('a command that reads its input gets a line', async ({ canopy, skip }) => {
  needs({ skip }, process.platform === 'linux', 'Linux');
  await canopy.run(['new', 'upper', '--no-worktree', '--prompt', 'hello', '--', 'tr', 'a-z', 'A-Z']);
  await canopy.captured('upper', /^HELLO$/m);
});

test('a hand-typed agent is recognised, and the shell never runs what was meant for it', async ({ canopy }) => {
  await canopy.shell('sh');
  await canopy.run(['send', 'sh', `node ${FAKE_AGENT}`, '--wait']);
  await eventually(async () => (await canopy.pane('sh')).agent === 'fake');
  await canopy.run(['send', 'all', 'hold /nonexistent', '--wait']);
  await canopy.reaches('sh', 'working');
  await canopy.run(['send', 'sh', 'touch meant-for-the-agent']);
  await canopy.run(['type', 'sh', '\x04']);
  await eventually(async () => (await canopy.json(['queue']))[0].status === 'failed');
  expect(await canopy.pane('sh')).toMatchObject({ agent: null, state: 'idle' });
  expect(existsSync(join(canopy.repo.root, 'meant-for-the-agent'))).toBe(false);
});
