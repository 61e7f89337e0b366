import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { installSample } from '../restore/sample.js';
import { test } from '../support/canopy.js';
import { needsProgram } from '../support/needs.js';

const SHELLS = {
  bash: { args: ['--norc', '-i'], load: 'eval "$(canopy completion bash)"' },
  zsh: { args: ['-f', '-i'], load: 'autoload compinit; compinit -u -D; eval "$(canopy completion zsh)"' },
  fish: { args: ['-i'], load: 'set fish_autosuggestion_enabled 0; canopy completion fish | source' },
};

const COMPLETED = {
  'canopy doc': 'canopy doctor',
  'canopy --vers': 'canopy --version',
  'canopy focus ser': 'canopy focus server',
  'canopy new x --in par': 'canopy new x --in parked',
  'canopy type server,lo': 'canopy type server,logs',
  'canopy new --agent claude,gem': 'canopy new --agent claude,gemini',
  'canopy new --agent=fa': 'canopy new --agent=fake',
  'canopy wait --state wor': 'canopy wait --state working',
  'canopy capture --hist': 'canopy capture --history',
  'canopy record server READ': 'canopy record server README.md',
  'canopy account l': 'canopy account ls',
};

test.for(Object.keys(SHELLS))('Tab completes in %s, and starts no host', async (name, { canopy, skip }) => {
  const path = needsProgram({ skip }, name);
  await canopy.shell('server');
  await canopy.shell('logs');
  await canopy.run(['new', 'parked']);
  await canopy.run(['close', 'parked']);
  await canopy.run(['stop']);

  const ui = canopy.terminal(path, SHELLS[name].args, { cols: 200 });
  ui.type(`${SHELLS[name].load}; expr 6 \\* 7\r`);
  await ui.shows(/^42$/m);
  for (const [typed, completed] of Object.entries(COMPLETED)) {
    ui.type(`${typed}\t`);
    await ui.shows(completed);
    ui.type('\x15');
    await ui.hides(completed);
  }
  expect(existsSync(join(canopy.stateDir, 'host.sock'))).toBe(false);
});

test("a running host's panes are offered from inside a worktree, and another project's are not", async ({ canopy }) => {
  const { cwd } = await canopy.agent('cart');
  const offered = (where) => canopy.run(['completion', 'bash', '--', 'focus', ''], { cwd: where });
  await expect.poll(() => offered(cwd), { timeout: 30_000 }).toBe('words\ncart\tfake\n');
  expect(await offered(canopy.home)).toBe('words\n');
});

test('rewind is offered checkpoints, and restore the removed worktrees', async ({ canopy }) => {
  installSample('0.1.0', canopy);
  // Completion changes no file, so a host must first move the sample's checkpoints into the store.
  await canopy.run(['checkpoints', 'cart']);
  await canopy.run(['stop']);
  const offered = (...words) => canopy.run(['completion', 'bash', '--', ...words, '']);
  expect(await offered('rewind', 'cart')).toMatch(/^\d+\tBefore the tests$/m);
  expect(await offered('rewind', 'job')).toBe('words\n');
  expect(await offered('restore')).toBe('words\ngone\tremoved\n');
});

test('an unknown shell is wrong usage', async ({ canopy }) => {
  expect(await canopy.attempt(['completion', 'csh'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('bash, zsh, fish'),
  });
});
