import { test } from 'vitest';
import { TEAM_MOVES } from './team-moves.js';
import { TeamWorld } from './team-world.js';

/** Short enough for the whole audit log to stay in AGENTS.md. */
const STEPS_PER_RUN = 60;
const runs = Math.ceil(Number(process.env.PHASELINE_MODEL_STEPS ?? 240) / STEPS_PER_RUN);
const firstSeed = Number(process.env.PHASELINE_MODEL_SEED ?? 1);

async function play(seed, steps) {
  const world = await TeamWorld.create(Math.imul(seed, 0x9e3779b1));
  const story = [];
  try {
    while (story.length < steps) {
      const member = world.pick(world.members);
      const possible = Object.entries(TEAM_MOVES).filter(([, [, when]]) => when(member));
      const [name, [, , move]] = world.pick(possible.flatMap((entry) => Array(entry[1][0]).fill(entry)));
      story.push(`${'AB'[world.members.indexOf(member)]}: ${name}`);
      await move(world, member);
      world.expectRemoteTrue();
      for (const each of world.members) await each.expectPromisesKept();
    }
    await world.expectAgreement();
  } catch (error) {
    error.message += `\nAfter: ${story.join(', ')}`;
    throw error;
  }
}

const onPosix = test.skipIf(process.platform === 'win32');

onPosix('the promises hold for two clones after each of a few random steps', () => play(2, 7));

onPosix.each(Array.from({ length: runs }, (_, run) => firstSeed + run))(
  `the promises hold for two clones after each of ${STEPS_PER_RUN} random steps (seed %i)`,
  { tags: 'slow' },
  (seed) => play(seed, STEPS_PER_RUN),
);
