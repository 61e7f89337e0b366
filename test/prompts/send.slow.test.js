import { readFileSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { asks, awkwardAgent, loggingAgent } from './agents.js';

const statuses = (receipts) => receipts.map(({ pane, status }) => `${pane} ${status}`);

test('a prompt waits out an approval menu, and answers nothing', async ({ canopy }) => {
  const [asking, free] = [await loggingAgent(canopy, 'asking'), await loggingAgent(canopy, 'free')];
  await asks(canopy, 'asking', 'touch approved');
  const receipts = await canopy.json(['send', 'all', 'yes, run the tests']);
  expect(statuses(receipts)).toEqual(['asking queued', 'free delivered']);
  expect(receipts[0].reason).toBe('it shows a dialog');
  expect(free.log()).toEqual([{ prompt: 'yes, run the tests' }]);
  await canopy.run(['type', 'asking', 'n']);
  expect((await asking.logged(3)).slice(1)).toEqual([{ denied: 'touch approved' }, { prompt: 'yes, run the tests' }]);
});

test('a menu that no rule knows gets nothing', async ({ canopy }) => {
  const { keys } = await awkwardAgent(canopy, 'odd', 'unknown-menu');
  const { code, stdout } = await canopy.attempt(['send', 'odd', 'run the tests', '--timeout', '1.5']);
  expect([code, stdout]).toEqual([1, 'Queued for odd: it shows no input prompt.\n']);
  expect(keys()).toBe('');
});

test('a dialog that opens after the paste gets no Enter, and the text is kept', async ({ canopy }) => {
  const { keys } = await awkwardAgent(canopy, 'late', 'dialog-on-paste');
  const { code, stderr } = await canopy.attempt(['send', 'late', 'run the tests', '--wait']);
  expect(code).toBe(1);
  expect(stderr).toContain('a dialog opened');
  expect(keys()).toBe('\x1b[200~run the tests\x1b[201~');
  expect(await canopy.json(['queue'])).toMatchObject([{ pane: 'late', status: 'failed', text: 'run the tests' }]);
});

test('10 KB of several lines is submitted exactly once, and prompts keep their order', async ({ canopy }) => {
  const agent = await loggingAgent(canopy, 'fix');
  const text = Array.from({ length: 400 }, (_, line) => `${line}: check that A != B\tü`).join('\n');
  await canopy.run(['send', 'fix'], { input: text.replaceAll('\n', '\r\n') });
  await canopy.run(['send', 'fix', 'second']);
  await canopy.run(['send', 'fix', 'third \x1b[201~\x03', '--wait']);
  expect(agent.log()).toEqual([{ prompt: text }, { prompt: 'second' }, { prompt: 'third ^[[201~^C' }]);
  expect(await canopy.json(['queue'])).toEqual([]);
});

test('an Enter that starts no turn is reported, and not repeated', async ({ canopy }) => {
  const { keys } = await awkwardAgent(canopy, 'deaf', 'ignores-enter');
  const { code, stdout } = await canopy.attempt(['send', 'deaf', 'hello', '--wait', '--json']);
  expect(code).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject([{ status: 'failed', reason: expect.stringContaining('no turn started') }]);
  expect(keys()).toBe('\x1b[200~hello\x1b[201~\r');
});

test.for(['first-enter-breaks-line', 'busy-line-break'])(
  'an Enter that is seen to become a line break is pressed again: %s',
  async (mode, { canopy }) => {
    const { keys } = await awkwardAgent(canopy, 'slow', mode);
    await canopy.run(['send', 'slow', 'hello', '--wait']);
    expect(keys()).toBe('\x1b[200~hello\x1b[201~\r\r');
  },
);

test('waiting for idle waits for the turns of all the prompts that are about to go', async ({ canopy }) => {
  await canopy.run(['new', 'fix', '--agent', 'fake', '--prompt', 'first']);
  await canopy.run(['send', 'fix', 'second']);
  await canopy.reaches('fix', 'idle');
  expect(await canopy.run(['capture', 'fix'])).toContain('You: second');
  expect(await canopy.json(['queue'])).toEqual([]);
});

test('a half-typed draft is left alone, and a cancelled prompt never arrives', async ({ canopy }) => {
  const agent = await loggingAgent(canopy, 'fix');
  await canopy.run(['type', 'fix', 'my own']);
  await canopy.captured('fix', '> my own');
  const [first] = await canopy.json(['send', 'fix', 'dropped']);
  expect(first).toMatchObject({ status: 'queued', reason: 'there is a draft in its input' });
  await canopy.run(['send', 'fix', 'kept']);
  await canopy.reaches('fix', 'idle');
  await canopy.run(['queue', '--cancel', first.id]);
  await canopy.run(['type', 'fix', ' words', '--enter']);
  expect(await agent.logged(2)).toEqual([{ prompt: 'my own words' }, { prompt: 'kept' }]);
});

test('the queue survives a restart, and a prompt wakes its pane', async ({ canopy }) => {
  const agent = await loggingAgent(canopy, 'fix');
  await canopy.run(['send', 'fix', 'hold /nonexistent', '--wait']);
  await canopy.run(['send', 'fix', 'second']);
  await canopy.run(['stop']);
  expect(await canopy.json(['queue'])).toMatchObject([{ status: 'queued', text: 'second' }]);
  await canopy.run(['send', 'fix', 'third', '--wait'], { env: { FAKE_LOG: agent.path } });
  expect(agent.log().map(({ prompt }) => prompt)).toEqual(['hold /nonexistent', 'second', 'third']);
});

test('a prompt that was being typed when the host died is not sent again until it is retried', async ({ canopy }) => {
  const { keys } = await awkwardAgent(canopy, 'blind', 'blind');
  const sending = canopy.attempt(['send', 'blind', 'once', '--wait']);
  await eventually(keys);
  process.kill((await canopy.json(['status'])).pid, 'SIGKILL');
  await sending;
  const [kept] = await canopy.json(['queue']);
  expect(kept).toMatchObject({ status: 'failed', text: 'once', reason: expect.stringContaining('may have arrived') });
  expect(await canopy.run(['queue', '--show', kept.id])).toBe('once\n');
  expect(statuses(await canopy.json(['queue', '--retry', kept.id]))).toEqual(['blind queued']);
});

test('closing a pane fails its prompts and keeps their text', async ({ canopy }) => {
  await awkwardAgent(canopy, 'menu', 'menu');
  await canopy.run(['send', 'menu', 'precious']);
  await canopy.run(['close', 'menu']);
  await eventually(async () => /menu +failed +precious/.test(await canopy.run(['queue'])));
});

test('files and long text are saved in the worktree, outside its diff', async ({ canopy }) => {
  const agent = await loggingAgent(canopy, 'fix');
  const [image, long] = [Buffer.from([0x89, 0, 0xff, 13, 10]), 'word '.repeat(30_000)];
  await canopy.run(['send', 'fix', 'see this', '--file', '-', '--name', '../my shot.png', '--wait'], { input: image });
  await canopy.run(['send', 'fix', '--wait'], { input: long });
  const paths = agent.log().map(({ prompt }) => /\/\S+$/.exec(prompt)[0]);
  expect(agent.log()[0].prompt).toMatch(/^see this.*\/my_shot\.png$/);
  expect(paths.map((path) => path.startsWith(`${agent.cwd}/`))).toEqual([true, true]);
  expect(readFileSync(paths[0])).toEqual(image);
  expect(readFileSync(paths[1], 'utf8')).toBe(long);
  expect(agent.files.git('status', '--porcelain', '--untracked-files=all')).toBe('');
});

test("a link in the attachments folder's place is not followed", async ({ canopy }) => {
  const agent = await loggingAgent(canopy, 'fix');
  symlinkSync(canopy.bin, join(agent.cwd, '.canopy-attachments'));
  await canopy.run(['send', 'fix', '--file', '-', '--wait'], { input: 'x' });
  expect(agent.log()[0].prompt).toContain(canopy.stateDir);
});

test('too much, nothing, and a missing file are refused before anything is queued', async ({ canopy }) => {
  await canopy.shell('sh');
  const big = join(canopy.sandbox, 'big');
  writeFileSync(big, '');
  truncateSync(big, 8 * 2 ** 20 + 1);
  for (const [args, message] of [
    [['x', '--file', big], /over 8 MB/],
    [['x', '--file', '/dev/zero'], /over 8 MB/],
    [['x', '--file', 'none'], /no such file/],
    [[' '], /empty/],
  ]) {
    expect(await canopy.attempt(['send', 'sh', ...args])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(message),
    });
  }
  expect(await canopy.json(['queue'])).toEqual([]);
});

test('an agent without bracketed paste gets several lines as one, and one Enter', async ({ canopy }) => {
  const { keys } = await awkwardAgent(canopy, 'old', 'no-paste-mode');
  await canopy.run(['send', 'old', 'one\ny\n\tthree', '--wait']);
  expect(keys()).toBe('one\\ny\\n\\tthree\r');
});

test.for([
  ['is long', `${'x'.repeat(1000)}\ny`],
  ['has backslashes', 'C:\\new\ny'],
])('an agent without bracketed paste gets a text by file if it %s', async ([, text], { canopy }) => {
  const { keys } = await awkwardAgent(canopy, 'old', 'no-paste-mode');
  await canopy.run(['send', 'old', text, '--wait']);
  expect(readFileSync(/^[^\r\n]* (\/\S+)\r$/.exec(keys())[1], 'utf8')).toBe(text);
});

test("the timeline gets a prompt's first line, without its secrets", async ({ canopy }) => {
  await canopy.agent('fix');
  await canopy.run(['send', 'fix', 'log in with password: hunter2\nthen look around', '--wait']);
  const prompts = (await canopy.json(['log'])).filter(({ kind }) => kind === 'prompt');
  expect(prompts).toMatchObject([{ pane: 'fix', text: 'log in with password: [hidden]' }]);
});
