import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { LongFirst } from './test/support/long-first.js';

export default defineConfig({
  test: {
    include: ['test/**/*.test.js'],
    // These only end a test that hangs: none asserts on speed.
    testTimeout: 300_000,
    hookTimeout: 60_000,
    // Tests spend much of their time waiting for agents and timers, so more workers than cores keep the cores busy.
    maxWorkers: Math.min(3 * availableParallelism(), 12),
    // Each test has a HOME and a host of its own, so a new process for each file would only load everything again.
    // No test may use `vi.mock`, since the modules that were loaded with the mock would keep it in later files.
    isolate: false,
    sequence: { sequencer: LongFirst },
  },
});
