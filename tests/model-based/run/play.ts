import { expect, onTestFinished, test, vi } from 'vitest';
import { DENIALS, PERSON_MOVES } from './person-moves.js';
import { expectTruthInClone } from './promises.js';
import { RunWorld } from './world.js';

const games = Number(process.env.PHASELINE_MODEL_GAMES ?? 1);
const firstSeed = Number(process.env.PHASELINE_MODEL_SEED ?? 1);

async function play(seed, setting) {
  // Under strict, /dev is the sandbox's own, so the files cannot be in /dev/shm.
  if (setting.sandbox === 'strict') vi.stubEnv('TMPDIR', '/tmp');
  onTestFinished(() => void vi.unstubAllEnvs());
  const world = new RunWorld(seed, setting);
  try {
    while (world.deck.length + world.denials.length > 0) await world.playRound();
    expectTruthInClone(world);
    const due = [...Object.keys({ ...world.moves, ...PERSON_MOVES }), ...DENIALS.map((moment) => `denies ${moment}`)];
    expect(due.filter((move) => !world.made.has(move))).toEqual([]);
  } catch (error) {
    error.message += `\nAfter: ${world.story.join(', ')}\nThe last run printed: ${world.lastRun?.output}`;
    throw error;
  }
}

/** One test for each setting and seed. A setting's `offset` gives it games of its own. */
export function playAll(settings) {
  for (let seed = firstSeed; seed < firstSeed + games; seed++)
    for (const setting of settings)
      test(
        `${setting.agent}, -j ${setting.jobs}, sandbox: ${setting.sandbox}, seed ${seed}`,
        { tags: 'slow', timeout: 900_000 },
        () => play(seed + setting.offset, setting),
      );
}
