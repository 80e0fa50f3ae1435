import { planIsWhole, rootIsFree, write } from './moves.js';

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

const mayLand = ({ model }) => model.running.filter(({ id, work }) => !(`${id}/BAD` in work));

/** Lands a phase and goes back to just before that. Gives the code that had landed, and the turn that redoes it. */
async function landAndRewind(world, phase) {
  write(world, phase, 'one');
  const { turn } = await world.call('checkpoint', { label: world.fresh('point ') }, []);
  await world.call('complete_phase', { phase_id: phase.id, summary: 'Done' }, world.model.complete(phase));
  const landed = { ...world.model.base };
  const { previous_head } = await world.call('rewind', { to: turn }, []);
  takeOff(world, [phase]);
  return { landed, previous_head };
}

export const REVERT_MOVES = {
  revert: [
    3,
    anyLanded,
    async (world) => {
      const phase = world.pick(world.model.phases.filter(isCompleted));
      const with_dependents = world.roll(2) === 0;
      const { going, due } = judge(world.model, phase, with_dependents);
      const { files } = await world.call('revert_phase', { phase_id: phase.id, with_dependents }, due);
      if (due.length > 0) return;
      takeOff(world, going);
      if (files.length > 0) world.expectBaseChecked();
    },
  ],
  'land, rewind, and perhaps redo': [
    3,
    (world) => planIsWhole(world) && mayLand(world).length > 0,
    async (world) => {
      const phase = world.pick(mayLand(world));
      const { landed, previous_head } = await landAndRewind(world, phase);
      world.expectBaseChecked();
      if (world.roll(2) === 0) return;
      await world.expectPromisesKept();
      await world.call('rewind', { to: previous_head }, []);
      phase.status = 'completed';
      world.model.base = landed;
      world.uncounted++;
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
