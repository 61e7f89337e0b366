import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { droppedImages } from '../../src/tui/features/machines/dropped-images.ts';
import { makeRepo } from '../support/repo.js';

test('a drop is known in each form that terminals give it, and no other paste names a file', () => {
  const { root } = makeRepo();
  const [shot, photo, notes, folder] = ['my shot.png', 'b.JPG', 'notes.txt', 'c.png'].map((name) => join(root, name));
  for (const file of [shot, photo, notes]) writeFileSync(file, '');
  mkdirSync(folder);
  for (const text of [shot, `'${shot}' `, `"${shot}"`, shot.replace(' ', '\\ '), `${pathToFileURL(shot)}\r\n`])
    expect(droppedImages(text)).toEqual([shot]);
  expect(droppedImages(`'${shot}' ${photo}`)).toEqual([shot, photo]);
  for (const text of [notes, folder, `see ${photo}`, `${photo} ${notes}`, join(root, 'gone.png'), `'${photo}`, ''])
    expect(droppedImages(text)).toBeUndefined();
});
