import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { configureAndTrust, worktreeOf } from './project.js';

/** Its setup would overwrite a file that no checkpoint holds. */
async function restored(canopy) {
  canopy.repo.commit({ '.gitignore': '.env\nnode_modules\n' });
  await configureAndTrust(canopy, {
    setup:
      'mkdir -p node_modules/x; echo "new[$NPM_TOKEN]" | tee node_modules/x/y > .env; touch node_modules/x/package.json; echo x > node_modules/.package-lock.json',
  });
  await canopy.run(['new', 'fix']);
  const files = worktreeOf(canopy, 'fix');
  files.write({ '.env': 'mine\n' });
  await canopy.run(['rm', 'fix']);
  await canopy.run(['restore', 'fix']);
  return files;
}

test('a restored worktree is not set up again unasked', async ({ canopy }) => {
  const files = await restored(canopy);
  expect((await canopy.attempt(['new', '--in', 'fix'])).stderr).toContain('may lack its dependencies');
  expect([files.read('.env'), files.has('node_modules')]).toEqual(['mine\n', false]);
});

test("with --setup it is, under the agent's filter", async ({ canopy }) => {
  const files = await restored(canopy);
  await canopy.run(['new', '--in', 'fix', '--setup'], { env: { NPM_TOKEN: 'private' } });
  expect(files.read('node_modules/x/y')).toBe('new[]\n');
});
