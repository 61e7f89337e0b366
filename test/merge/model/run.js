// Random actions in a world that changes under them. After each one, every save must be where a user can find it.
// A seed fixes the actions and roughly their moments, so a fault that depends on a race may need several runs to show again.
import fc from 'fast-check';
import { onSmallDisk } from '../../support/disks.js';
import { STAGING } from './driver.js';
import { BASE_FILE, World } from './world.js';
import { WAYS_TO_SAVE } from './writer.js';

const DISK_MEGABYTES = 32;
const WEIGHTS = { new: 1, checkpoint: 1, commit: 2, rewind: 4, update: 3, merge: 4, revert: 2, rm: 2, restore: 2 };

const sometimes = (oneIn, arbitrary) => fc.oneof({ arbitrary: fc.constant(null), weight: oneIn - 1 }, arbitrary);
const percent = fc.nat(99);
const moment = fc.oneof(percent, fc.constant(STAGING));
/** NAME is the worktree's. Most work is in files of its own, or few merges would be free of conflicts. */
const edit = {
  file: fc.constantFrom('NAME.txt', 'NAME.txt', 'NAME.txt', 'src/NAME.txt', BASE_FILE, 'README.md', '.env'),
  way: fc.constantFrom(...WAYS_TO_SAVE),
};

const step = fc.record({
  kind: fc.constantFrom(...Object.entries(WEIGHTS).flatMap(([kind, weight]) => Array(weight).fill(kind))),
  choice: fc.nat(),
  flag: fc.boolean(),
  edits: fc.array(fc.record(edit), { minLength: 1, maxLength: 3 }),
  commitsFirst: fc.constantFrom(true, false, false),
  /** They go to the checkout that the action changes, or `elsewhere`: to the other of the worktree and the main one. */
  saves: fc.array(fc.record({ ...edit, at: moment, elsewhere: fc.constantFrom(true, false, false, false) }), {
    maxLength: 3,
  }),
  fill: sometimes(5, fc.record({ at: moment, blocks: fc.constantFrom(0, 0, 1, 2, 4, 8) })),
  gcAt: sometimes(5, moment),
  killAt: sometimes(7, percent),
});

/** Throws if a save is lost, and returns how often each thing happened. */
export async function runModel(seed, actions, annotate) {
  let whyNoFullDisk;
  const canopy = await onSmallDisk({ skip: (reason) => (whyNoFullDisk = reason) }, DISK_MEGABYTES);
  if (whyNoFullDisk) await annotate(`The disk never fills: that ${whyNoFullDisk}.`);
  const world = new World(canopy, !whyNoFullDisk);
  try {
    await world.driver.connect();
    for (const each of fc.sample(step, { seed, numRuns: actions, unbiased: true })) await world.take(each);
    await world.expectNothingLost();
  } catch (error) {
    console.error(`Seed ${seed}:\n${world.history.join('\n')}`);
    throw error;
  }
  await annotate(JSON.stringify(world.tally));
  return world.tally;
}
