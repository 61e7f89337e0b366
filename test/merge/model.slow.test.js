// MODEL_ACTIONS sets the length of the run, and MODEL_SEED its first seed.
import { expect, test } from 'vitest';
import { runModel } from './model/run.js';

const ACTIONS = Number(process.env.MODEL_ACTIONS ?? 50);
const FIRST_SEED = Number(process.env.MODEL_SEED ?? 1);
if (![ACTIONS, FIRST_SEED].every((number) => Number.isInteger(number) && number > 0))
  throw new Error('MODEL_ACTIONS and MODEL_SEED must be whole numbers above 0.');
/** A longer run takes more seeds, so that no worktree has more checkpoints than canopy keeps. */
const ACTIONS_A_SEED = 50;

const runs = Array.from({ length: Math.ceil(ACTIONS / ACTIONS_A_SEED) }, (_, index) => [
  FIRST_SEED + index,
  Math.min(ACTIONS_A_SEED, ACTIONS - index * ACTIONS_A_SEED),
]);

test.for(runs)(
  'no save is lost to other saves, a full disk, git gc or a kill: seed %i, %i actions',
  { timeout: 900_000 },
  async ([seed, actions], { annotate }) => {
    const tally = await runModel(seed, actions, annotate);
    expect(tally['saves during actions']).toBeGreaterThan(0);
  },
);
