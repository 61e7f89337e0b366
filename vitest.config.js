import { defineConfig } from 'vitest/config';

/** The long kill, model and install tests, which `npm run test:slow` runs. */
const SLOW = ['test/restore/kills.test.js', 'test/merge/model.test.js', 'test/cli/package.test.js'];

export default defineConfig({
  test: {
    // These only end a test that hangs: none asserts on speed.
    testTimeout: 120_000,
    hookTimeout: 60_000,
    maxWorkers: 3,
    projects: [
      { extends: true, test: { name: 'quick', include: ['test/**/*.test.js'], exclude: SLOW } },
      { extends: true, test: { name: 'slow', include: SLOW } },
    ],
  },
});
