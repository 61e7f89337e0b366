import { readdirSync } from 'node:fs';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { storedFiles } from './host.js';
import { installSample, SAMPLES } from './sample.js';

test.for(readdirSync(SAMPLES))('the state that release %s left opens whole', async (name, { canopy }) => {
  installSample(name, canopy);
  expect(await canopy.json(['ls'])).toMatchObject([
    { name: 'cart', agent: 'fake', state: 'asleep', branch: 'canopy/cart', base: 'main' },
    { name: 'job', state: 'exited', exitCode: 3 },
  ]);
  const shows = async (line, wanted) => expect(await canopy.run(line), line.join(' ')).toMatch(wanted);
  await Promise.all([
    shows(['capture', 'job', '--history'], /^1\n2\n.*\n300\n/s),
    shows(['capture', 'cart'], 'a draft'),
    shows(['queue'], 'And then the tests'),
    shows(['comments', 'cart'], 'Name this number'),
    shows(['log'], 'write total.js'),
    shows(['checkpoints', 'cart'], 'Before the tests'),
    shows(['notify', 'cart'], /off|nothing/),
    shows(['account', 'ls'], 'work'),
  ]);
  await canopy.run(['restore', 'gone']);
  const ui = await canopy.open();
  await ui.tileShows('cart', 'Finished: And then the tests');
  expect(storedFiles(canopy).filter((path) => path.includes('.bad-'))).toEqual([]);
});
