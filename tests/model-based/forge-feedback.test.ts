// @module-tag slow
import { expect, test } from 'vitest';
import { parallel, scripted } from '../features/runner/scripted.js';
import { GITEA, publish, reply, teamOn } from '../features/team/pull-requests/stand-in.js';
import { World } from './world.js';

const STEPS = 14;
const runs = Math.ceil(Number(process.env.PHASELINE_MODEL_STEPS ?? 240) / 240);
const firstSeed = Number(process.env.PHASELINE_MODEL_SEED ?? 1);

test.each(Array.from({ length: runs }, (_, run) => firstSeed + run))(
  `two clones and a forge that comes and goes: one pull request, each comment read once, over ${STEPS} random steps (seed %i)`,
  { timeout: 600_000 },
  async (seed) => {
    const dice = Object.assign(new World(), { seed: Math.imul(seed, 0x9e3779b1) });
    const { forge, clones } = await teamOn(GITEA, 2, { phases: [parallel('a')] });
    const agent = scripted("work('a.txt', 'repair ' + process.pid)");
    const [story, said, read] = [[], [], []];
    let isAway = true;
    forge.trouble = () => (isAway ? [503, ''] : undefined);
    const comment = () => {
      if (forge.pulls.length === 0) return;
      said.push(dice.fresh('Point '));
      forge.comment(1, said.at(-1));
    };
    const moves = {
      comment,
      'comment too': comment,
      'forge comes or goes': () => (isAway = !isAway),
      sync: (clone) => reply(clone, 'sync'),
      run: (clone) => reply(clone, ...agent.args()),
      async 'repair by hand'(clone) {
        const { pull_request } = await reply(clone, 'start', 'a', '--resume');
        read.push(...(pull_request?.feedback ?? []).map(({ quote }) => quote));
        expect((await reply(clone, 'complete', 'a', '-s', 'Repaired')).status).toBe('waiting');
      },
    };
    await publish(clones[0], 'a');
    isAway = false;
    while (story.length < STEPS) {
      story.push(dice.pick(Object.keys(moves)));
      expect((await moves[story.at(-1)](dice.pick(clones)))?.error, story.join(', ')).toBeUndefined();
    }
    isAway = false;
    await moves['repair by hand'](clones[1]);
    if (agent.noted('calls')) read.push(...agent.calls().flatMap(({ input }) => input.match(/^> .*/gm)));
    expect(read.sort(), story.join(', ')).toEqual(said.map((words) => `> ${words}`).sort());
    expect(forge.pulls).toHaveLength(1);
  },
);
