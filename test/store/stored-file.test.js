import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { StoredFile } from '../../src/store/stored-file.ts';
import { makeRepo } from '../support/repo.js';

const format = {
  version: 3,
  schema: z.object({ names: z.array(z.string()) }),
  steps: { 1: ({ title }) => ({ name: title.trim() }), 2: ({ name }) => ({ names: [name] }) },
};

function stored(content) {
  const { home } = makeRepo(null);
  const [path, text, warnings] = [join(home, 'file.json'), JSON.stringify(content), []];
  writeFileSync(path, text);
  return { home, path, text, warnings, open: () => new StoredFile(path, format, (warning) => warnings.push(warning)) };
}

test.for([
  { version: 1, title: ' a ' },
  { version: 2, name: 'a' },
  { version: 3, names: ['a'] },
])('a file of version $version goes through the steps that it needs, and changes only when saved', async (content) => {
  const { path, text, warnings, open } = stored(content);
  const file = open();
  const value = await file.load();
  expect([value, readFileSync(path, 'utf8'), warnings]).toEqual([{ names: ['a'] }, text, []]);
  await file.save(value);
  expect(JSON.parse(readFileSync(path))).toEqual({ version: 3, names: ['a'] });
});

test('a save that fails or is cut short leaves the older version whole', async () => {
  const { path, text, open } = stored({ version: 1, title: 'a' });
  const file = open();
  mkdirSync(`${path}.new`);
  expect(await file.save(await file.load())).toBe(false);
  rmSync(`${path}.new`, { recursive: true });
  writeFileSync(`${path}.new`, '{"version":3,"na');
  expect([readFileSync(path, 'utf8'), await open().load()]).toEqual([text, { names: ['a'] }]);
  expect(await file.save({ names: ['a', 'b'] })).toBe(true);
  expect(await open().load()).toEqual({ names: ['a', 'b'] });
});

test.for([{ version: 1 }, { version: 2, name: 7 }, { version: 0 }])(
  '%j cannot be upgraded, and is kept aside',
  async (content) => {
    const { home, text, warnings, open } = stored(content);
    expect(await open().load()).toBeUndefined();
    const aside = readdirSync(home).find((name) => name.includes('.bad-'));
    expect([readFileSync(join(home, aside), 'utf8'), warnings]).toEqual([text, [expect.stringContaining(aside)]]);
  },
);
