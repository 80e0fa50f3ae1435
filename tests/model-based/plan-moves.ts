import { expect } from 'vitest';
import { planIsWhole } from './moves.js';

const atRest = ({ model }) => model.phases.filter(({ work }) => !work);
const isFinished = ({ status }) => ['completed', 'skipped'].includes(status);
const itemOf = (id) => new RegExp(` {2}- id: ${id}\\n(?: {4}.*\\n)*`);

/** The model keeps a phase's files and entries by its id, so a rename is taken back within the move. */
async function renameAndBack(world) {
  const { id, status } = world.pick(world.model.phases);
  const to = world.fresh('renamed');
  const { previous_attempts } = await world.agent.call('get_phase', { phase_id: id });
  const due = status === 'in_progress' ? ['ALREADY_RUNNING'] : [];
  if ((await world.call('revise_plan', { action: 'rename', phase_id: id, to }, due)).error) return;
  expect(await world.agent.call('get_phase', { phase_id: to })).toMatchObject({ status, previous_attempts });
  await world.call('revise_plan', { action: 'rename', phase_id: to, to: id }, []);
}

async function moveToEnd(world) {
  const { id } = world.pick(world.model.phases);
  await world.call('revise_plan', { action: 'move', phase_id: id }, []);
  const [item] = itemOf(id).exec(world.typed);
  world.typed = world.typed.replace(item, '').replace('\n---\n', `\n${item}---\n`);
}

async function remove(world) {
  const { model } = world;
  const phase = world.pick(atRest(world).filter((each) => !model.phases.some(({ needs }) => needs === each)));
  if (!phase) return;
  const due = [
    ...(phase.status === 'completed' ? ['INVALID_TRANSITION'] : []),
    ...(phase.attempts > 0 ? ['PHASE_LOCKED', 'INVALID_ARGUMENT'] : []),
  ];
  if ((await world.call('revise_plan', { action: 'remove', phase_id: phase.id }, due)).error) return;
  model.phases = model.phases.filter((each) => each !== phase);
  world.typed = world.typed.replace(itemOf(phase.id), '');
}

/** The model knows one dependency for each phase, so the phase has no dependents. It stays as the first part. */
async function splitOff(world) {
  const { model, repo } = world;
  const phase = world.pick(model.phases.filter((each) => !model.phases.some(({ needs }) => needs === each)));
  const id = world.fresh('p');
  const due = [
    ...(isFinished(phase) ? ['INVALID_TRANSITION'] : []),
    ...(model.isLocked(phase) ? ['PHASE_LOCKED'] : []),
  ];
  const into = [phase.id, { id, file_scope: [`${id}/**`] }];
  if ((await world.call('revise_plan', { action: 'split', phase_id: phase.id, into }, due)).error) return;
  const status = phase.status === 'in_progress' ? 'pending' : phase.status;
  model.phases.push({ ...phase, id, status, work: undefined });
  // The part's attempts are numbered on from the failures that it inherits.
  model.takenBack.push(...Array(phase.attempts).fill(`${id} failed`));
  const [item] = itemOf(id).exec(repo.read('PLAN.md'));
  world.typed = world.typed.replace(itemOf(phase.id), (own) => own + item);
}

const archivable = ({ model }) => model.phases.filter((each) => isFinished(each) && !each.work);

function archive(world) {
  const { model, repo } = world;
  const going = archivable(world);
  const { archived, file } = repo.cli(['archive', '--json']).json;
  expect(archived.sort()).toEqual(going.map(({ id }) => id).sort());
  model.phases = model.phases.filter((each) => !going.includes(each));
  for (const phase of model.phases) if (going.includes(phase.needs)) phase.needs = undefined;
  for (const { id } of going) {
    expect(repo.git('show', `${world.base}:${file}`)).toContain(`- id: ${id}\n`);
    const link = new RegExp(` {4}depends_?on: \\[?${id}\\]?\\n`, 'gi');
    world.typed = world.typed.replace(itemOf(id), '').replace(link, '');
  }
  world.uncounted++;
}

const canArchive = (world) => archivable(world).length > 0 && world.model.phases.length - archivable(world).length > 1;

export const PLAN_MOVES = {
  'split a phase': [3, planIsWhole, splitOff],
  archive: [4, (world) => planIsWhole(world) && canArchive(world), archive],
  'rename a phase, and back': [3, planIsWhole, renameAndBack],
  'move a phase': [2, planIsWhole, moveToEnd],
  'remove a phase': [2, (world) => planIsWhole(world) && world.model.phases.length > 3, remove],
};
