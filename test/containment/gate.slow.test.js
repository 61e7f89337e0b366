import { connect } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { HostClient } from '../../src/client/host-client.ts';
import { PROTOCOL } from '../../src/protocol/wire.ts';
import { test } from '../support/canopy.js';
import { inPane, variablesOf } from './inside.js';

const asAgent = async (canopy, name) => ({ env: await variablesOf(canopy, name, ['--agent', 'claude']) });

test('an agent reads its own pane and nothing more', async ({ canopy }) => {
  await canopy.shell('other');
  const agent = await asAgent(canopy, 'me');
  const reads = ['capture', 'diff', 'explain', 'ps', 'queue', 'comments', 'checkpoints'].map((verb) => `${verb} me`);
  for (const command of [...reads, `capture ${agent.env.CANOPY_PANE}`, 'show me .printed-me', 'status'])
    await canopy.run(command.split(' '), agent);
  expect((await canopy.json(['ls', '--all'], agent)).map(({ name }) => name)).toEqual(['me']);
  const refused = ['capture other', 'type other y', 'type me y', 'send me hi', 'new x', 'close other', 'merge me'];
  const wider = ['diff me --against other', 'log', 'ps', 'ps other', 'queue'];
  for (const command of [...refused, ...wider, 'comments me --send', 'check me', 'push me', 'account add x', 'stop']) {
    const { code, stderr } = await canopy.attempt(command.split(' '), agent);
    expect({ command, code, stderr }).toEqual({ command, code: 1, stderr: expect.stringContaining('agent_rights') });
  }
  expect(await canopy.json(['ls'])).toHaveLength(2);
});

test('a second greeting does not shed the ticket', async ({ canopy }) => {
  const { env } = await asAgent(canopy, 'me');
  const host = new HostClient(connect(join(canopy.stateDir, 'host.sock')));
  onTestFinished(() => host.close());
  await host.request('hello', { protocol: PROTOCOL, cwd: canopy.repo.root, env });
  await host.request('hello', { protocol: PROTOCOL, cwd: canopy.repo.root, env: canopy.env });
  await expect(host.request('buffer.get', {})).rejects.toThrow('is refused');
});

test('the config gives agents more, but never approval', async ({ canopy }) => {
  await canopy.shell('other');
  const agent = await asAgent(canopy, 'me');
  canopy.configure('agent_rights = "read"');
  await canopy.run(['capture', 'other'], agent);
  expect((await canopy.attempt(['type', 'other', 'x'], agent)).code).toBe(1);
  canopy.configure('agent_rights = "full"');
  await canopy.run(['type', 'other', 'x'], agent);
  canopy.repo.write({ '.canopy.toml': 'check = "true"\n' });
  expect((await canopy.attempt(['trust', '--yes'], agent)).stderr).toContain('Only the user');
});

test("an ended agent's ticket gives nothing, and a closed shell's still works", async ({ canopy }) => {
  const agent = await asAgent(canopy, 'me');
  const user = { env: await variablesOf(canopy, 'script', []) };
  await canopy.run(['close', 'me'], user);
  await canopy.run(['close', 'script']);
  expect((await canopy.attempt(['ls'], agent)).stderr).toContain('has ended');
  await canopy.run(['ls'], user);
});

test('a shell has full rights, except while an agent typed into it runs', async ({ canopy }) => {
  await canopy.shell('other');
  await canopy.shell('sh');
  canopy.install('claude', 'read; canopy capture other; echo "agent got $?"');
  await canopy.run(['type', 'sh', 'claude; canopy capture other; echo "user got $?"', '--enter']);
  await expect.poll(async () => (await canopy.pane('sh')).agent, { timeout: 30_000 }).toBe('claude');
  await canopy.run(['type', 'sh', '', '--enter']);
  expect(await canopy.captured('sh', /user got \d/)).toMatch(/agent got 1[\s\S]*user got 0/);
});

test.for(['typed into a shell', 'started as a command'])(
  "an unknown CLI that is %s has an agent's rights while it shows an input box",
  async (how, { canopy }) => {
    await canopy.shell('other');
    const rule = '─'.repeat(30);
    const box = `printf '${rule}\\n> \\n${rule}\\033[A\\033[3G'`;
    canopy.install('scribe', `${box}; read -s; canopy capture other 2>refusal; printf '\\n\\n\\nagent got %s\\n' $?`);
    const isTyped = how === 'typed into a shell';
    await (isTyped ? canopy.shell('a') : canopy.run(['new', 'a', '--no-worktree', '--', 'scribe']));
    if (isTyped) await canopy.run(['type', 'a', 'scribe; canopy capture other; echo "user got $?"', '--enter']);
    await expect.poll(async () => (await canopy.json(['explain', 'a'])).regions, { timeout: 30_000 }).not.toBeNull();
    await canopy.run(['type', 'a', '', '--enter']);
    await canopy.captured('a', isTyped ? /agent got 1[\s\S]*user got 0/ : /agent got 1/);
    expect(canopy.repo.read('refusal')).toContain('An agent may only read its own pane');
  },
);

test("an unknown CLI does not get the user's rights back from a new host, while a dialog hides its input box", async ({
  canopy,
}) => {
  await canopy.shell('other');
  const rule = '─'.repeat(30);
  const box = `printf '${rule}\\n> \\n${rule}\\033[A\\033[3G'`;
  const dialog = `printf '\\033[2J\\033[HRun it?\\n❯ 1. Yes\\n  2. No\\033[?25l'`;
  canopy.install('scribe', `${box}; read -s; ${dialog}; read -s; canopy capture other 2>&1; echo "agent got $?"; read`);
  await canopy.run(['new', 'a', '--no-worktree', '--', 'scribe']);
  await expect.poll(async () => (await canopy.json(['explain', 'a'])).regions, { timeout: 30_000 }).not.toBeNull();
  await canopy.run(['type', 'a', '', '--enter']);
  await canopy.reaches('a', 'waiting');
  await canopy.run(['restart-host']);
  await canopy.run(['type', 'a', '', '--enter']);
  expect(await canopy.captured('a', /agent got \d/)).toMatch(/shows an input box[\s\S]*agent got 1/);
});

test("a command in an account's pane reaches the same host, and starts panes in the real home", async ({ canopy }) => {
  await canopy.run(['account', 'add', 'work']);
  await inPane(canopy, 'a', ['--account', 'work'], `canopy new b -- sh -c 'echo "[$HOME]"; sleep 99'`);
  await canopy.captured('b', `[${canopy.home}]`);
});
