import { expect, test } from 'vitest';
import { runModel } from './model/run.js';

test('no save is lost in a short run of random actions', async ({ annotate }) => {
  const tally = await runModel(1, 12, annotate);
  expect(tally['saves during actions']).toBeGreaterThan(0);
});
