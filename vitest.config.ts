import { readFileSync, statfsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

/** These need Chromium, a sandbox or programs from a registry, so `npm test` leaves each to the `--mode` of its name. */
const APART = ['agents', 'browser', 'forge', 'package', 'sandbox', 'toolchains'];

/** Repositories in memory spare the tests their waits for the disk. A container's /dev/shm is often tiny, or noexec. */
function inMemory() {
  if (process.platform !== 'linux' || process.env.TMPDIR) return {};
  const mount = readFileSync('/proc/mounts', 'utf8')
    .match(/ \/dev\/shm .*/g)
    ?.at(-1);
  if (!/ rw\b(?!.*noexec)/.test(mount ?? '')) return {};
  const { bavail, bsize } = statfsSync('/dev/shm');
  return bavail * bsize > 2 ** 30 ? { TMPDIR: '/dev/shm' } : {};
}

export default defineConfig(({ mode }) => ({
  test: {
    include: [APART.includes(mode) ? `tests/${mode}/*.test.ts` : 'tests/**/*.test.ts'],
    exclude: APART.filter((name) => name !== mode).map((name) => `tests/${name}/**`),
    env: mode === 'crash' ? { PHASELINE_CRASH: 'all' } : mode === 'test' ? inMemory() : {},
    // The tests mostly wait for Git, so the default of one worker less than the cores leaves a small machine half idle.
    maxWorkers: Math.min(availableParallelism() + 1, 8),
    // Files share a worker's modules and its warm servers.
    isolate: false,
    tags: [{ name: 'slow', description: 'Left out of `npm test`, and run by `npm run test:slow`.' }],
    globalSetup: 'tests/support/build.ts',
    // Most tests start real processes. The limit only ends one that hangs.
    testTimeout: mode === 'test' ? 180_000 : 900_000,
    hookTimeout: 180_000,
  },
}));
