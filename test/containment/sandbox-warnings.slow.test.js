// With nobody attached, a warning waits for the next command. By then it must still be true, and still be news.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { sandboxed, soon, test } from './sandboxed.js';

const REFUSAL = 'took nothing more';
const sandboxFile = ({ outside }, name) => join(outside.git('rev-parse', '--absolute-git-dir'), 'canopy-sandbox', name);
const warnings = async (canopy) => (await canopy.attempt(['ls'])).stderr;

test('a refusal is told to the next command, unless the agent has put its cause right', async ({ canopy }) => {
  const held = await sandboxed(canopy, 'held');
  // A command would take the warning, so the record is read instead.
  const record = () => soon(() => readFileSync(sandboxFile(held, 'agreed.json'), 'utf8'));
  const spoil = async () => {
    await held.inside(`printf "160000 $(git rev-parse HEAD) %s\\tsub\\n" 2 3 | git update-index --index-info`);
    await record().toContain(REFUSAL);
  };
  await spoil();
  await held.inside('git update-index --force-remove sub');
  await record().not.toContain(REFUSAL);
  expect(await warnings(canopy)).toBe('');

  await spoil();
  expect(await warnings(canopy)).toContain(REFUSAL);
});

test('a refusal that a command has failed with is not told again', async ({ canopy }) => {
  const held = await sandboxed(canopy, 'held');
  await held.inside('echo one > one; git add one; git commit -qm one');
  await canopy.run(['close', 'held']);
  await canopy.run(['diff', 'held']);
  // With no pane, nothing watches the sandbox, so the merge is the first to find this.
  const index = sandboxFile(held, 'git/index');
  const whole = readFileSync(index);
  writeFileSync(index, 'damaged');
  expect((await canopy.attempt(['merge', 'held'])).stderr).toContain(REFUSAL);
  writeFileSync(index, whole);
  expect((await canopy.attempt(['merge', 'held'])).stderr).not.toContain(REFUSAL);
  expect(canopy.repo.git('show', 'HEAD:one')).toBe('one');
});
