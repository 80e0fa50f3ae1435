import { planIsWhole, rootIsFree } from './moves.js';

const isCompleted = ({ status }) => status === 'completed';
const buildsOn = (phase, other) => !!phase.needs && (phase.needs === other || buildsOn(phase.needs, other));

/** The phases that go with this one, or the refusals that are due. */
function judge(model, phase, with_dependents) {
  const dependents = model.phases.filter((each) => buildsOn(each, phase));
  const going = [phase, ...dependents.filter(isCompleted)];
  const isHeld = dependents.some(({ status }) => status === 'in_progress') || (going.length > 1 && !with_dependents);
  return {
    going,
    due: [...(isHeld ? ['INVALID_TRANSITION'] : []), ...(model.rootIsTaken ? ['SEQUENTIAL_CONFLICT'] : [])],
  };
}

function takeOff(world, going) {
  const { base } = world.model;
  for (const phase of going) {
    phase.status = 'pending';
    for (const path of Object.keys(base)) if (path.startsWith(`${phase.id}/`)) delete base[path];
  }
  world.uncounted++;
}

const anyLanded = (world) => planIsWhole(world) && world.model.phases.some(isCompleted);

/** The phase whose landing is the base's last commit. */
function lastLanded({ repo, model }) {
  const [, id] = /^Merge phase (\w+):/.exec(repo.git('log', '-1', '--format=%s', 'main')) ?? [];
  return model.phases.find((phase) => phase.id === id);
}

export const REVERT_MOVES = {
  revert: [
    3,
    anyLanded,
    async (world) => {
      const phase = world.pick(world.model.phases.filter(isCompleted));
      const with_dependents = world.roll(2) === 0;
      const { going, due } = judge(world.model, phase, with_dependents);
      await world.call('revert_phase', { phase_id: phase.id, with_dependents }, due);
      if (due.length > 0) return;
      takeOff(world, going);
      world.expectBaseChecked();
    },
  ],
  'git revert the last landing': [
    6,
    (world) => anyLanded(world) && rootIsFree(world) && lastLanded(world) && !world.repo.git('status', '-suno'),
    (world) => {
      takeOff(world, [lastLanded(world)]);
      world.repo.git('revert', '--no-edit', '-m', '1', 'HEAD');
    },
  ],
};
