// With nobody attached, a warning waits for the next command. By then it must still be true, and still be news.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { sandboxed, soon, test } from './sandboxed.js';

const REFUSAL = 'took nothing more';
const sandboxFile = ({ outside }, name) => join(outside.git('rev-parse', '--absolute-git-dir'), 'canopy-sandbox', name);
const timesTold = async (canopy, ...args) => (await canopy.attempt(args)).stderr.split(REFUSAL).length - 1;

test('a refusal is told to the next command, unless the agent has put its cause right', async ({ canopy }) => {
  const held = await sandboxed(canopy, 'held');
  // A command would take the warning, so the record is read instead.
  const record = () => soon(() => readFileSync(sandboxFile(held, 'agreed.json'), 'utf8'));
  const spoil = async () => {
    await held.inside(`printf "160000 $(git rev-parse HEAD) %s\\tsub\\n" 2 3 | git update-index --index-info`);
    await record().toContain(REFUSAL);
  };
  const mend = async () => {
    await held.inside('git update-index --force-remove sub');
    await record().not.toContain(REFUSAL);
  };
  await spoil();
  await mend();
  expect(await timesTold(canopy, 'ls')).toBe(0);

  await spoil();
  expect(await timesTold(canopy, 'merge', 'held')).toBe(1);
  await mend();

  await spoil();
  expect(await timesTold(canopy, 'ls')).toBe(1);
  expect(await timesTold(canopy, 'ls')).toBe(0);
});

test.for(['merge', 'diff'])(
  'a refusal that %s finds is told by it, and by no later command',
  async (command, { canopy }) => {
    const held = await sandboxed(canopy, 'held');
    await held.inside('echo one > one; git add one; git commit -qm one');
    await canopy.run(['close', 'held']);
    await canopy.run(['diff', 'held']);
    // With no pane, nothing watches the sandbox, so the command is the first to find this.
    const index = sandboxFile(held, 'git/index');
    const whole = readFileSync(index);
    writeFileSync(index, 'damaged');
    expect(await timesTold(canopy, command, 'held')).toBe(1);
    writeFileSync(index, whole);
    expect(await timesTold(canopy, 'merge', 'held')).toBe(0);
    expect(canopy.repo.git('show', 'HEAD:one')).toBe('one');
  },
);
