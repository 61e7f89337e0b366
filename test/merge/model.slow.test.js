// Random actions in a world that changes under them. After each one, every save must be where a user can find it.
// MODEL_ACTIONS sets the length of the run, and MODEL_SEED its first seed. A seed fixes the actions and roughly their
// moments, so a fault that depends on a race may need several runs to show again.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { onSmallDisk } from '../support/disks.js';
import { STAGING } from './model/driver.js';
import { BASE_FILE, World } from './model/world.js';
import { WAYS_TO_SAVE } from './model/writer.js';

const ACTIONS = Number(process.env.MODEL_ACTIONS ?? 40);
const FIRST_SEED = Number(process.env.MODEL_SEED ?? 1);
if (![ACTIONS, FIRST_SEED].every((number) => Number.isInteger(number) && number > 0))
  throw new Error('MODEL_ACTIONS and MODEL_SEED must be whole numbers above 0.');
/** A longer run takes more seeds, so that no worktree has more checkpoints than canopy keeps. */
const ACTIONS_A_SEED = 50;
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

const runs = Array.from({ length: Math.ceil(ACTIONS / ACTIONS_A_SEED) }, (_, index) => [
  FIRST_SEED + index,
  Math.min(ACTIONS_A_SEED, ACTIONS - index * ACTIONS_A_SEED),
]);

test.for(runs)(
  'no save is lost to other saves, a full disk, git gc or a kill: seed %i, %i actions',
  { timeout: 900_000 },
  async ([seed, numRuns], { annotate }) => {
    let whyNoFullDisk;
    const canopy = await onSmallDisk({ skip: (reason) => (whyNoFullDisk = reason) }, DISK_MEGABYTES);
    if (whyNoFullDisk) await annotate(`The disk never fills: that ${whyNoFullDisk}.`);
    const world = new World(canopy, !whyNoFullDisk);
    try {
      await world.driver.connect();
      for (const each of fc.sample(step, { seed, numRuns, unbiased: true })) await world.take(each);
      await world.expectNothingLost();
    } catch (error) {
      console.error(`Seed ${seed}:\n${world.history.join('\n')}`);
      throw error;
    }
    await annotate(JSON.stringify(world.tally));
    expect(world.tally['saves during actions']).toBeGreaterThan(0);
  },
);
