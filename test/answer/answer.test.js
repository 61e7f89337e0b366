import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { asks, loggingAgent, read } from '../prompts/agents.js';
import { test } from '../support/canopy.js';

const STRANGER = fileURLToPath(new URL('stranger.js', import.meta.url));

test('an answer reaches only the dialog that was read, and no agent may give one', async ({ canopy }) => {
  const { logged } = await loggingAgent(canopy, 'fix');
  expect((await canopy.attempt(['answer', 'fix'])).stderr).toContain('shows no dialog');
  await asks(canopy, 'fix', 'echo one');
  const { id, ...dialog } = await canopy.json(['answer', 'fix']);
  const options = [
    { number: 1, label: 'Yes' },
    { number: 2, label: 'No' },
  ];
  expect(dialog).toMatchObject({ question: 'Run this command?', subject: 'echo one', options });
  expect((await canopy.attempt(['answer', 'fix', 'yes'])).stderr).toContain('needs --id');
  expect((await canopy.attempt(['answer', 'fix', '7', '--id', id])).stderr).toContain('no option 7');
  canopy.install('approve', `canopy answer fix yes --id ${id}; sleep 60`);
  canopy.configure('agent_rights = "full"\n[agents.approver]\ncommand = "approve"');
  await canopy.run(['new', 'other', '--no-worktree', '--agent', 'approver']);
  await canopy.captured('other', /Only the user/);
  await canopy.run(['answer', 'fix', 'yes', '--id', id]);

  await asks(canopy, 'fix', 'echo one');
  expect((await canopy.attempt(['answer', 'fix', 'yes', '--id', id])).stderr).toContain('not open');
  await canopy.run(['answer', 'fix', 'no', '--id', (await canopy.json(['answer', 'fix'])).id]);
  expect((await logged(4)).filter(({ prompt }) => !prompt)).toEqual([{ approved: 'echo one' }, { denied: 'echo one' }]);
});

test('an unknown agent, started as a command, gets prompts and answers even in a small pane', async ({ canopy }) => {
  const path = join(canopy.sandbox, 'stranger.log');
  await canopy.run(['new', 'odd', '--no-worktree', '--prompt', 'one\ntwo', '--', process.execPath, STRANGER, path]);
  await canopy.captured('odd', /I read 2 lines/);
  const { cols, agent } = await canopy.pane('odd');
  expect(agent).toBeNull();

  const wide = `echo ${'x'.repeat(cols - 16)}`;
  await asks(canopy, 'odd', wide);
  expect((await canopy.pane('odd')).dialog).toMatchObject({ blind: true, yes: null });
  const whole = await canopy.json(['answer', 'odd']);
  expect([whole.subject, whole.cutOff, (await canopy.pane('odd')).cols]).toEqual([wide, true, cols]);
  await canopy.run(['answer', 'odd', 'yes', '--id', whole.id]);

  const endless = `echo ${'y'.repeat(600)}`;
  await asks(canopy, 'odd', endless);
  const { id, options } = await canopy.json(['answer', 'odd']);
  expect(options).toEqual([{ number: 3, label: 'Deny' }]);
  expect((await canopy.attempt(['answer', 'odd', '2', '--id', id])).stderr).toContain('only "no"');
  await canopy.run(['answer', 'odd', 'no', '--id', id]);
  const lines = read(path).trim().split('\n').map(JSON.parse);
  expect(lines).toEqual(['one\ntwo', `run ${wide}`, `Allow: ${wide}`, `run ${endless}`, `Deny: ${endless}`]);
});

test('a menu that takes only digits is answered by its digit', async ({ canopy }) => {
  canopy.install(
    'digits',
    `stty -echo -icanon; printf '\\033[?25lRun this command?\\n  ls\\n❯ 1. Yes\\n  2. No\\n'
     until key=$(dd bs=1 count=1 2>/dev/null | tr -cd 12); [ -n "$key" ]; do :; done
     printf '\\033[H\\033[Jgot:%s\\n' "$key"; sleep 60`,
  );
  await canopy.run(['new', 'menu', '--no-worktree', '--', 'digits']);
  await canopy.reaches('menu', 'waiting');
  await canopy.run(['answer', 'menu', 'no', '--id', (await canopy.json(['answer', 'menu'])).id]);
  await canopy.captured('menu', /got:2/);
});

test("a shell's question is answered with a whole line", async ({ canopy }) => {
  await canopy.shell('sh');
  await canopy.run(['send', 'sh', 'read -p "Wipe it? [y/N] " answer; echo "got:$answer"', '--wait']);
  await canopy.reaches('sh', 'waiting');
  await canopy.run(['answer', 'sh', 'yes', '--id', (await canopy.json(['answer', 'sh'])).id]);
  await canopy.captured('sh', /^got:y$/m);
});

test('an answer is not added to one that the user has begun', async ({ canopy }) => {
  await canopy.shell('sh');
  await canopy.run(['send', 'sh', 'read -p "Wipe it? [y/N] " answer; echo "got:$answer"', '--wait']);
  await canopy.reaches('sh', 'waiting');
  await canopy.run(['type', 'sh', 'y']);
  await canopy.captured('sh', /^Wipe it\? \[y\/N\] y$/m);
  const { id } = await canopy.json(['answer', 'sh']);
  expect((await canopy.attempt(['answer', 'sh', 'no', '--id', id])).stderr).toContain('already been typed');
  expect((await canopy.pane('sh')).state).toBe('waiting');
});

test('a question above a bare prompt holds back a prompt, and takes an answer', async ({ canopy }) => {
  const script = `const lines = require('node:readline').createInterface(process.stdin, process.stdout);
    lines.on('line', (line) => { console.log('got:' + line); lines.prompt(); });
    console.log('Allow this action? [y/n/t]:\\n'); lines.prompt();`;
  await canopy.run(['new', 'chat', '--no-worktree', '--prompt', 'tidy up', '--', process.execPath, '-e', script]);
  await canopy.reaches('chat', 'waiting');
  await canopy.run(['answer', 'chat', 'no', '--id', (await canopy.json(['answer', 'chat'])).id]);
  await canopy.captured('chat', /got:n\s+> tidy up\s+got:tidy up/);
});
