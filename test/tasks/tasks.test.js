import { expect } from 'vitest';
import { BUILT_IN } from '../../src/agents/catalogue.ts';
import { promptIn, submittedText } from '../../src/host/features/tasks/prompts-seen.ts';
import { isAgentCommand, keptPrompt } from '../../src/host/features/tasks/task-text.ts';
import { nameForTask } from '../../src/tui/features/agents/task-name.ts';
import { imitate, say, startsOf } from '../restore/host.js';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { KEYS } from '../support/ui.js';

test.for([
  ['claude', ['--model', 'opus', 'Fix it'], 'Fix it'],
  ['claude', ['--resume', 'abc'], ''],
  ['codex', ['--image=a.png', '--', '-x is broken'], '-x is broken'],
  ['gemini', ['-y', '-i', 'Fix it'], 'Fix it'],
  ['opencode', ['some/folder', '--prompt=Fix it'], 'Fix it'],
])("the first prompt is found in %s's arguments %j", ([agent, args, prompt]) => {
  expect(promptIn(BUILT_IN[agent].options, args)).toBe(prompt);
});

test('a prompt is taken from the keys where the box shows only part, and from the box where keys edited it', () => {
  expect(submittedText('one\ntwo three', 'two thr\nee')).toBe('one\ntwo three');
  expect(submittedText('a long paste', '[Pasted text #1]')).toBe('a long paste');
  expect(submittedText('big ', 'fix the big\nbug')).toBe('fix the big bug');
});

test("a task holds no credential or control character, and is not one of the agent's own commands", () => {
  expect(keptPrompt(' Log in\r\nThe password is hunter2 \x1b[2J')).toBe('Log in\nThe password is [hidden] ^[[2J');
  expect(keptPrompt('word '.repeat(9000))).toMatch(/^[a-z ]{1999}…$/);
  const texts = ['/clear', '/model opus', '!ls -l', '/review the cart page', '/src/a.ts fails'];
  expect(texts.filter(isAgentCommand)).toEqual(texts.slice(0, 3));
});

test.for([
  'The password is "zq9 zq9 zq9"',
  'Use {"password": "zq9"}',
  'Log in with password zq9zq9',
  'Run deploy --db-password zq9',
  'Send Authorization: Bearer zq9',
  'curl -u admin:zq9',
  'Key zq9rXUtnFEMI/K7MDENG/zq9RfiCYEXAMPLEKEY',
  'Use -----BEGIN RSA PRIVATE KEY-----\nzq9/zq9\n-----END RSA PRIVATE KEY-----',
])('the secret in %j is in neither the task nor the name', (prompt) => {
  expect(keptPrompt(prompt)).toContain('[hidden]');
  expect(`${keptPrompt(prompt)} ${nameForTask(prompt)}`).not.toContain('zq9');
});

test('a task about passwords, with a long path in it, stays whole', () => {
  const prompt = 'Fix the password field in src/components/UserProfile2/HeaderBar/index.ts, and token refresh';
  expect(keptPrompt(prompt)).toBe(prompt);
});

test('what an agent reads without showing it, as it does a password, is no task', async ({ canopy }) => {
  canopy.install(
    'quiet',
    `box() { printf '\\033[H\\033[J%s\\n──────────\\n> \\n──────────\\033[3;3H' "$1"; }
     stty -echo; box Ready; read -r secret; stty echo; box Unlocked; read -r prompt; box "You: $prompt"; sleep 60`,
  );
  canopy.configure('[agents.quiet]\ncommand = "quiet"');
  await canopy.run(['new', 'fix', '--no-worktree', '--agent', 'quiet']);
  await canopy.reaches('fix', 'idle');
  await canopy.run(['keys', 'fix', ...'zqzq', 'Enter']);
  await canopy.captured('fix', /Unlocked/);
  await canopy.reaches('fix', 'idle');
  await canopy.run(['send', 'fix', 'Round the total']);
  expect(await canopy.run(['task', 'fix'])).toBe('Round the total\n');
});

test.for([
  ['Please fix the failing cart test', 'fix-failing-cart'],
  ['See https://example.com/a?key=1: token=abc is wrong', 'see-token-wrong'],
  ['Überprüfe die Größe', 'überprüfe-die-größe'],
  ['Internationalise everything', 'internationalise'],
  ['?!', undefined],
])('the task "%s" names its worktree %s', ([task, name]) => {
  expect(nameForTask(task)).toBe(name);
});

test('a parked worktree reopens with its conversation, arguments and task, even after a stop', async ({ canopy }) => {
  imitate(canopy, 'claude');
  await canopy.run(['new', 'fix', '--agent', 'claude', '--arg', '--model', '--arg=opus', '--arg', 'Round the total']);
  await say(canopy, 'fix', 'remember this');
  expect(await canopy.run(['task', 'fix'])).toBe('Round the total\n');
  await canopy.run(['task', 'fix', 'Rounding']);
  await canopy.run(['close', 'fix']);
  await canopy.run(['stop']);
  expect(await canopy.json(['open', 'fix'])).toMatchObject({ name: 'fix', agent: 'claude', task: 'Rounding' });
  const [first, second] = await startsOf(canopy, 2);
  expect(first.args.slice(0, 3)).toEqual(['--model', 'opus', 'Round the total']);
  expect(second).toMatchObject({
    args: ['--resume', first.args.at(-1), '--model', 'opus'],
    remembers: ['remember this'],
  });
  expect((await canopy.attempt(['new', '--arg', 'x'])).stderr).toContain('Choose one with --agent');
});

test('the dialog starts attempts at a task, whose turns are listed and compared', async ({ canopy }) => {
  imitate(canopy, 'claude');
  await canopy.run(['new', 'other', '--', 'cat']);
  const ui = await canopy.open({ cols: 80, rows: 24 });
  const prompt = 'write total.txt rounded to whole cents, so that no customer overpays again';
  ui.prefix('a');
  ui.type(prompt);
  await ui.shows(/no customer +[│┃]\n.* overpays again/);
  ui.type(`\t ${KEYS.right} `);
  await ui.shows(/Name +write-total-txt.*claude and fake get a worktree each/s);
  ui.type('\t\t\t\t--model "big one\r');
  await ui.shows('quote that is not closed');
  ui.type('"\r');
  const [claude, fake] = ['write-total-txt-claude', 'write-total-txt-fake'];
  const turns = async () => (await canopy.json(['log'])).filter(({ kind }) => kind === 'turn');
  await eventually(async () => (await turns()).length === 2);
  expect(await turns()).toMatchObject(Array(2).fill({ prompt, added: 1, removed: 0 }));
  expect((await startsOf(canopy, 1))[0].args.slice(0, 2)).toEqual(['--model', 'big one']);

  await say(canopy, fake, 'write total.txt truncated');
  expect((await canopy.pane(fake)).task).toBe(prompt);
  await eventually(async () => (await canopy.json(['checkpoints', fake])).length === 3);
  expect(await canopy.run(['conflicts'])).not.toContain('total.txt');
  await canopy.run(['focus', fake]);
  await ui.until(() => ui.focused?.name.endsWith('fake'));
  ui.prefix('h');
  await ui.shows(/3 +write total.txt truncated +\+1 -1/);
  ui.prefix('t');
  await ui.shows(/folded.*turn +\+1 -1 +"write total.txt trunc/s);
  expect(ui.text).not.toMatch(/state +working/);
  ui.resize(45, 30);
  await ui.shows(/write-…fake +\+1 -1 +"write total/);
  ui.resize(80, 24);
  ui.type('a');
  await ui.shows(/state +working/);

  ui.prefix('=');
  await ui.shows(/Compare attempts.*K keep/s);
  expect(ui.text).toContain(claude);
  expect(ui.text).not.toMatch(/other +cat/);
  ui.type('\r');
  await ui.shows('+ truncated');
  ui.type('qa');
  await ui.shows(/Compare worktrees.*other +cat/s);
  ui.resize(45, 30);
  await ui.shows(/write-t…claude +\S \w+ +\+1 -0/);
});
