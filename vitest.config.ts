import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

/** These need Chromium or the npm registry, so `npm test` leaves them to `--mode browser` and `--mode package`. */
const APART = ['browser', 'package'];

export default defineConfig(({ mode }) => ({
  test: {
    include: [APART.includes(mode) ? `tests/${mode}/*.test.ts` : 'tests/**/*.test.ts'],
    exclude: APART.filter((name) => name !== mode).map((name) => `tests/${name}/**`),
    env: mode === 'crash' ? { PHASELINE_CRASH: 'all' } : {},
    // The tests mostly wait for Git, so the default of one worker less than the cores leaves a small machine half idle.
    maxWorkers: Math.min(availableParallelism() + 1, 8),
    globalSetup: 'tests/support/build.ts',
    // Most tests start real processes. The limit only ends one that hangs.
    testTimeout: mode === 'test' ? 180_000 : 900_000,
    hookTimeout: 180_000,
  },
}));
