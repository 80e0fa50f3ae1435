import { defineConfig } from 'vitest/config';

/** These need Chromium or the npm registry, so `npm test` leaves them to `--mode browser` and `--mode package`. */
const APART = ['browser', 'package'];

export default defineConfig(({ mode }) => ({
  test: {
    include: [APART.includes(mode) ? `tests/${mode}/*.test.ts` : 'tests/**/*.test.ts'],
    exclude: APART.filter((name) => name !== mode).map((name) => `tests/${name}/**`),
    env: mode === 'crash' ? { PHASELINE_CRASH: 'all' } : {},
    globalSetup: 'tests/support/build.ts',
    // Most tests start real processes. The limit only ends one that hangs.
    testTimeout: mode === 'test' ? 180_000 : 900_000,
    hookTimeout: 180_000,
  },
}));
