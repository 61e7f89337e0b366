import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { configure, configureAndTrust } from './project.js';

test("the teardown runs in the worktree, with the agent's filter, and its failure stops no removal", async ({
  canopy,
}) => {
  const seen = join(canopy.sandbox, 'seen');
  await configureAndTrust(canopy, { teardown: `echo "$PWD [$NPM_TOKEN]" > ${seen}; echo no daemon; exit 4` });
  const { cwd } = await canopy.json(['new', 'fix']);
  const { code, stderr } = await canopy.attempt(['rm', 'fix'], { env: { NPM_TOKEN: 'private' } });
  expect([code, stderr]).toEqual([0, expect.stringMatching(/exit code 4\.\nno daemon/)]);
  expect(readFileSync(seen, 'utf8')).toBe(`${cwd} []\n`);
  expect(existsSync(cwd)).toBe(false);
});

test('an unapproved teardown is not run, and the removal says so', async ({ canopy }) => {
  const seen = join(canopy.sandbox, 'seen');
  configure(canopy, { teardown: `touch ${seen}` });
  await canopy.run(['new', 'fix']);
  expect(await canopy.attempt(['rm', 'fix'])).toMatchObject({ code: 0, stderr: expect.stringContaining('not run') });
  expect(existsSync(seen)).toBe(false);
});
