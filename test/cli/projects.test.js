import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';

test('a folder belongs to the open project around it only where git says so', async ({ canopy }) => {
  const { root } = canopy.repo;
  await canopy.shell('one');
  const cwd = join(root, 'deep');
  mkdirSync(cwd);
  expect(await canopy.json(['ls'], { cwd })).toMatchObject([{ name: 'one' }]);
  expect(await canopy.json(['ls'], { cwd, env: { GIT_CEILING_DIRECTORIES: root } })).toEqual([]);

  canopy.repo.git('init', '--bare', 'bare.git');
  const { stderr } = await canopy.attempt(['ls'], { cwd: join(root, 'bare.git/refs') });
  expect(stderr).toContain('is a bare repository');
});
