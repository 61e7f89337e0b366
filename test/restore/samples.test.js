// For a release, or when a stored format gets a new version, add a sample and keep the old ones:
//   npm run build && CANOPY_TEST_SAVE_SAMPLE=NAME npx vitest run test/restore/samples.test.js -t 'this build'
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { sandboxed } from '../containment/sandboxed.js';
import { Canopy, test } from '../support/canopy.js';
import { startForge } from '../support/forge/index.js';
import { needsGh, needsProgram } from '../support/needs.js';
import { startMachine } from '../support/sshd.js';
import { imitate, say, startsOf, storedFiles } from './host.js';
import { populate } from './populate.js';
import { installSample, SAMPLES, saveSample } from './sample.js';

async function expectWhole(canopy) {
  expect((await canopy.json(['ls'])).filter(({ name }) => name !== 'confined')).toMatchObject([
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
}

/** Uses the features that store something and that 0.1.0 lacked. */
async function populateNewer(canopy, context) {
  await startForge(canopy, needsGh(context));
  await startMachine(canopy, context, 'box');
  imitate(canopy, 'claude');
  await canopy.run(['new', 'parked', '--agent', 'claude']);
  await say(canopy, 'parked', 'remember this');
  await canopy.run(['task', 'parked', 'Round the total']);
  await canopy.run(['close', 'parked']);
  const { inside } = await sandboxed(canopy, 'confined');
  await inside('echo 1 > one; git add one; git commit -qm One; echo 2 > one; git stash -qm Aside');
  await canopy.run(['pr', 'create', 'confined', '--title', 'Add one']);
}

async function expectNewerWhole(canopy, context) {
  needsProgram(context, 'bwrap');
  imitate(canopy, 'claude');
  // The machine is never reached: it was a server of the test that made the sample.
  canopy.install('ssh', 'exit 255');
  expect(await canopy.run(['machine', 'ls'])).toContain('box');
  const worktrees = await canopy.json(['worktrees']);
  expect(worktrees.find(({ name }) => name === 'confined').pr).toMatchObject({ number: 1, title: 'Add one' });
  await expectWhole(canopy);
  expect(await canopy.json(['open', 'parked'])).toMatchObject({ agent: 'claude', task: 'Round the total' });
  expect(await startsOf(canopy, 1)).toMatchObject([{ remembers: ['remember this'] }]);
  await canopy.run(['new', 'look', '--in', 'confined', '--sandbox', '--', 'sh', '-c', 'git stash list | cat']);
  await canopy.captured('look', 'Aside');
}

test.for(readdirSync(SAMPLES))('the state that release %s left opens whole', async (name, { canopy, skip }) => {
  installSample(name, canopy);
  await (name === '0.1.0' ? expectWhole(canopy) : expectNewerWhole(canopy, { skip }));
});

test('a sample that this build makes opens whole', async ({ canopy, skip }) => {
  needsProgram({ skip }, 'bwrap');
  await populateNewer(canopy, { skip });
  await populate((line) => canopy.run(line), canopy.repo.root);
  const name = process.env.CANOPY_TEST_SAVE_SAMPLE ?? join(canopy.sandbox, 'sample');
  saveSample(name, canopy);
  const later = new Canopy();
  installSample(name, later);
  await expectNewerWhole(later, { skip });
});
