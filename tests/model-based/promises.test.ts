import { describe, expect, test } from 'vitest';
import { AUDIT_MOVES } from './audit-moves.js';
import { BATCH_MOVES } from './batch-moves.js';
import { MOVES } from './moves.js';
import { PLAN_MOVES } from './plan-moves.js';
import { QUESTION_MOVES } from './question-moves.js';
import { expectLeftoversKept, REUSE_MOVES, REUSE_RULES } from './reuse-moves.js';
import { REVERT_MOVES } from './revert-moves.js';
import { REWRITING_MOVES } from './rewriting-moves.js';
import { VERIFY_ALL, World } from './world.js';

/** Short enough for the whole audit log to stay in AGENTS.md. */
const STEPS_PER_RUN = 80;
const runs = Math.ceil(Number(process.env.PHASELINE_MODEL_STEPS ?? 160) / STEPS_PER_RUN);
const firstSeed = Number(process.env.PHASELINE_MODEL_SEED ?? 1);

async function play(seed, steps, moves, rules) {
  const world = await World.create(Math.imul(seed, 0x9e3779b1), rules);
  const story = [];
  try {
    while (story.length < steps) {
      const possible = Object.entries(moves).filter(([, [, when]]) => when(world));
      const [name, [, , move]] = world.pick(possible.flatMap((entry) => Array(entry[1][0]).fill(entry)));
      story.push(name);
      await move(world);
      await world.expectPromisesKept();
      expectLeftoversKept(world);
    }
  } catch (error) {
    error.message += `\nAfter: ${story.join(', ')}`;
    throw error;
  }
  expect(world.repo.cli(['audit', 'verify'])).toMatchObject({ status: 0 });
  return world;
}

describe.skipIf(process.platform === 'win32')('the promises hold after each random step', () => {
  test('a short run', () => play(0, 30, MOVES));

  for (let seed = firstSeed; seed < firstSeed + runs; seed++) {
    test(`seed ${seed}`, { tags: 'slow' }, () => play(seed, STEPS_PER_RUN, MOVES));

    test(`with phases that finish together, seed ${seed}`, { tags: 'slow', timeout: 900_000 }, async () => {
      const rules = { checks: 'clean', verify: VERIFY_ALL };
      expect((await play(seed + 2000, STEPS_PER_RUN / 2, { ...MOVES, ...BATCH_MOVES }, rules)).batched).toBeGreaterThan(
        0,
      );
    });

    test(`with a plan that changes, seed ${seed}`, { tags: 'slow', timeout: 900_000 }, () =>
      play(seed + 3000, STEPS_PER_RUN, { ...MOVES, ...PLAN_MOVES, ...QUESTION_MOVES, ...AUDIT_MOVES }),
    );

    test(`with reverts and rewinds, seed ${seed}`, { tags: 'slow', timeout: 900_000 }, () =>
      play(seed + 4000, STEPS_PER_RUN, { ...MOVES, ...REVERT_MOVES }, { checks: 'workspace' }),
    );

    test(`with reused worktrees, seed ${seed}`, { tags: 'slow' }, () =>
      play(seed + 2000, STEPS_PER_RUN, REUSE_MOVES, REUSE_RULES),
    );

    test.each(['merge', 'squash'])(
      `with a person who rewrites the history, merge_style: %s, seed ${seed}`,
      { tags: 'slow', timeout: 900_000 },
      (merge_style) =>
        play(
          seed + (merge_style === 'squash' ? 1000 : 0),
          STEPS_PER_RUN,
          { ...MOVES, ...REWRITING_MOVES },
          { base_branch: 'HEAD', merge_style },
        ),
    );
  }
});
