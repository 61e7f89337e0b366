import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';

const PERSONAL = { env: { ANTHROPIC_API_KEY: 'personal' } };

/** Each start of `claude` notes its key. `keyAt(n)` waits for start number `n`, from 1. */
async function prepare(canopy) {
  const file = join(canopy.sandbox, 'keys');
  canopy.install('claude', `echo "key=$ANTHROPIC_API_KEY$ANTHROPIC_BASE_URL" >>${file}; exec cat`);
  for (const name of ['work', 'play']) await canopy.run(['account', 'add', name]);
  return (start) => eventually(() => readFileSync(file, 'utf8').split('\n')[start - 1]);
}

const claude = (name, ...flags) => ['new', name, '--no-worktree', '--agent', 'claude', ...flags];
const inAccount = (name) => ['--account', name, '--env', `ANTHROPIC_API_KEY=${name}`];

async function workShell(canopy, flags = inAccount('work')) {
  await canopy.run(['new', 'w', '--no-worktree', ...flags], PERSONAL);
  await canopy.captured('w', /^\$$/m);
  return (line) => canopy.run(['type', 'w', line, '--enter']);
}

test("an account's shell gives its key to no pane that it restarts or starts, unless asked to", async ({ canopy }) => {
  const keyAt = await prepare(canopy);
  await canopy.run(claude('a'), PERSONAL);
  expect(await keyAt(1)).toBe('key=personal');
  await canopy.run(claude('p', ...inAccount('play')), PERSONAL);
  expect(await keyAt(2)).toBe('key=play');
  const type = await workShell(canopy);
  const lines = [
    ['canopy restart a', 'personal'],
    ['canopy restart p', 'play'],
    ['export ANTHROPIC_API_KEY=exported ANTHROPIC_BASE_URL=gateway; canopy restart a', 'personal'],
    [`canopy ${claude('b').join(' ')}`, 'personal'],
    [`canopy ${claude('c', '--account', 'play').join(' ')}`, ''],
    [`canopy ${claude('d', '--account', 'work', '--env', 'ANTHROPIC_API_KEY').join(' ')}`, 'exported'],
  ];
  for (const [index, [line, key]] of lines.entries()) {
    await type(line);
    expect(await keyAt(index + 3), line).toBe(`key=${key}`);
  }
});

test.for(['canopy send a hello', 'canopy'])(
  'after a stop, "%s" in an account\'s shell wakes a default pane with the user\'s key',
  async (line, { canopy }) => {
    const keyAt = await prepare(canopy);
    await canopy.run(claude('a'), PERSONAL);
    await keyAt(1);
    await canopy.run(['stop']);
    const type = await workShell(canopy);
    await type(line === 'canopy' ? 'env -u CANOPY_PANE canopy' : line);
    expect(await keyAt(2)).toBe('key=personal');
  },
);

test("a default pane opened beside an account's does not get its key", async ({ canopy }) => {
  const keyAt = await prepare(canopy);
  await workShell(canopy);
  await canopy.run(['new', 'a', '--in', 'w', '--agent', 'claude', '--account', 'default']);
  expect(await keyAt(1)).toBe('key=personal');
});

test('a key that a terminal has passed to an account stays out of the panes that it restarts', async ({ canopy }) => {
  const keyAt = await prepare(canopy);
  await canopy.run(claude('a'), PERSONAL);
  await keyAt(1);
  const exported = { env: { ANTHROPIC_API_KEY: 'work' } };
  await canopy.run(['new', 'w', '--no-worktree', '--account', 'work', '--env', 'ANTHROPIC_API_KEY'], exported);
  await canopy.run(['restart', 'a'], exported);
  expect(await keyAt(2)).toBe('key=personal');
  await canopy.run(['restart', 'a'], { env: { ANTHROPIC_API_KEY: 'rotated' } });
  expect(await keyAt(3)).toBe('key=rotated');
});

test("a set-up and a check get no other account's key", async ({ canopy }) => {
  const keyAt = await prepare(canopy);
  canopy.repo.commit({ '.canopy.toml': `setup = 'claude </dev/null'\ncheck = 'claude'\n` });
  await canopy.run(['trust', '--yes']);
  await canopy.run(['new', 'p', '--account', 'play'], PERSONAL);
  expect(await keyAt(1)).toBe('key=');
  await canopy.run(['new', 'a', '--no-setup', '--agent', 'claude'], PERSONAL);
  await keyAt(2);
  const type = await workShell(canopy);
  await type('canopy check a');
  expect(await keyAt(3)).toBe('key=personal');
});
