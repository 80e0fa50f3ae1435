import { expect, test } from 'vitest';
import { MOVES } from './moves.js';
import { World } from './world.js';

/** Short enough for the whole audit log to stay in AGENTS.md. */
const STEPS_PER_RUN = 80;
const runs = Math.ceil(Number(process.env.PHASELINE_MODEL_STEPS ?? 160) / STEPS_PER_RUN);
const firstSeed = Number(process.env.PHASELINE_MODEL_SEED ?? 1);

test.skipIf(process.platform === 'win32').each(Array.from({ length: runs }, (_, run) => firstSeed + run))(
  `the promises hold after each of ${STEPS_PER_RUN} random steps (seed %i)`,
  async (seed) => {
    const world = await World.create(Math.imul(seed, 0x9e3779b1));
    const story = [];
    try {
      while (story.length < STEPS_PER_RUN) {
        const possible = Object.entries(MOVES).filter(([, [, when]]) => when(world));
        const [name, [, , move]] = world.pick(possible.flatMap((entry) => Array(entry[1][0]).fill(entry)));
        story.push(name);
        await move(world);
        await world.expectPromisesKept();
      }
    } catch (error) {
      error.message += `\nAfter: ${story.join(', ')}`;
      throw error;
    }
    expect(world.repo.cli(['audit', 'verify'])).toMatchObject({ status: 0 });
  },
);
