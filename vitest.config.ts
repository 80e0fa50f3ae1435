import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['tests/**/*.test.ts'],
    globalSetup: 'tests/support/build.ts',
    // Most tests start real processes. The limit only ends one that hangs.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
