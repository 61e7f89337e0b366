// A prompt may give an agent a key, which canopy knows for one only once it is in a `.env` file.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { imitate, readStored, saved, say, storedFiles } from './host.js';

test('a key that reaches a .env file after it was in a prompt is hidden in the task, and in the commit', async ({
  canopy,
}) => {
  const key = 'other-93hf83Q';
  const { files } = await canopy.agent('w');
  await canopy.run(['send', 'w', `Pay with ${key}`, '--wait']);
  await canopy.reaches('w', 'idle');
  expect(await canopy.run(['task', 'w'])).toContain(key);
  canopy.repo.write({ '.env': `OTHER_KEY=${key}\n` });
  files.write({ 'pay.txt': 'paid\n' });
  await canopy.run(['send', 'w', 'hello', '--wait']);
  await eventually(async () => (await canopy.run(['task', 'w'])).includes('Pay with [hidden]'));
  await canopy.reaches('w', 'idle');
  await canopy.run(['merge', 'w']);
  expect(canopy.repo.git('log', '--format=%B')).toContain('Pay with [hidden]');
});

test("a key that a turn puts in a .env file is hidden in its checkpoint's prompt", async ({ canopy }) => {
  const { files } = await canopy.agent('w');
  const done = join(canopy.sandbox, 'done 93hf83Q');
  await canopy.run(['send', 'w', `hold ${done}`]);
  await canopy.reaches('w', 'working');
  files.write({ '.env': 'OTHER_KEY=93hf83Q\n' });
  writeFileSync(done, '');
  const prompt = await eventually(async () =>
    /"prompt": ?"(.*?)"/.exec(await canopy.run(['checkpoints', 'w', '--json'])),
  );
  expect(prompt[1]).toContain('done [hidden]');
});

test.for([
  [
    'while the host runs',
    (canopy) => canopy.run(['checkpoint', 'w']).then(() => saved(canopy, 'timeline', '[hidden]')),
  ],
  ['when the host stops', (canopy) => canopy.run(['stop'])],
])(
  "a key that reaches a .env file late is hidden in the timeline and a check's output %s",
  async ([, then], { canopy }) => {
    const key = 'other-9300Q';
    canopy.repo.commit({ '.canopy.toml': `check = 'echo got other-$((93 * 100))Q'\n` });
    await canopy.run(['trust', '--yes']);
    await canopy.agent('w');
    await canopy.run(['send', 'w', `Pay "Zoë" with ${key}`, '--wait']);
    await saved(canopy, 'timeline', `"prompt":"Pay \\"Zoë\\" with ${key}"`);
    expect(await canopy.run(['check', 'w'])).toContain(key);
    const before = await canopy.run(['log', '--json']);
    canopy.repo.write({ '.env': `OTHER_KEY=${key}\n` });
    await then(canopy);
    await saved(canopy, 'checks.json', 'got [hidden]');
    await canopy.run(['stop']);
    for (const path of storedFiles(canopy)) expect(readStored(path), path).not.toContain(key);
    const masked = JSON.parse(before.replaceAll(key, '[hidden]'));
    expect((await canopy.json(['log'])).slice(0, masked.length)).toEqual(masked);
  },
);

test('a merge reads the .env files before it takes the task, however quiet the panes are', async ({ canopy }) => {
  const { files } = await canopy.agent('w');
  await canopy.run(['task', 'w', 'Pay with other-93hf83Q']);
  files.write({ 'pay.txt': 'paid\n' });
  await saved(canopy, 'history', 'Fake agent');
  canopy.repo.write({ '.env': 'OTHER_KEY=other-93hf83Q\n' });
  await canopy.run(['merge', 'w']);
  const messages = canopy.repo.git('log', '--format=%B');
  expect(messages).toContain('Pay with [hidden]');
  expect(messages).not.toContain('other-93hf83Q');
});

test('a task that the user sets has a known key hidden', async ({ canopy }) => {
  canopy.repo.write({ '.env': 'OTHER_KEY=other-93hf83Q\n' });
  await canopy.agent('w');
  await canopy.run(['task', 'w', 'Rotate other-93hf83Q']);
  expect(await canopy.run(['task', 'w'])).toBe('Rotate [hidden]\n');
});

async function parkWithKey(canopy, command) {
  imitate(canopy, 'claude');
  await canopy.run(['new', 'w', '--agent', 'claude']);
  await say(canopy, 'w', 'remember this');
  await canopy.run(['task', 'w', 'Pay with other-93hf83Q']);
  await canopy.run(command);
  await saved(canopy, 'parked.json', 'other-93hf83Q');
  canopy.repo.write({ '.env': 'OTHER_KEY=other-93hf83Q\n' });
}

test('a parked agent is reopened with the key in its task hidden', async ({ canopy }) => {
  await parkWithKey(canopy, ['close', 'w']);
  expect(await canopy.json(['open', 'w'])).toMatchObject({ task: 'Pay with [hidden]' });
});

test("a removed worktree's task has a late key hidden", async ({ canopy }) => {
  await parkWithKey(canopy, ['rm', 'w', '--force']);
  await canopy.printer('a');
  await saved(canopy, 'parked.json', 'Pay with [hidden]');
  await saved(canopy, 'removed.json', 'Pay with [hidden]');
});
