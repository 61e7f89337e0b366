import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

/** The long kill, model and install tests, which `npm run test:slow` runs. */
const SLOW = ['test/restore/kills.test.js', 'test/merge/model.test.js', 'test/cli/package.test.js'];

export default defineConfig({
  test: {
    // These only end a test that hangs: none asserts on speed.
    testTimeout: 120_000,
    hookTimeout: 60_000,
    // Tests spend much of their time waiting for agents and timers, so more workers than cores keep the cores busy.
    maxWorkers: Math.min(3 * availableParallelism(), 12),
    // Each test has a HOME and a host of its own, so a new process for each file would only load everything again.
    isolate: false,
    projects: [
      { extends: true, test: { name: 'quick', include: ['test/**/*.test.js'], exclude: SLOW } },
      { extends: true, test: { name: 'slow', include: SLOW } },
    ],
  },
});
