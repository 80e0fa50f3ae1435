import { expect } from 'vitest';
import { done } from '../support/watch.js';
import { entriesOf } from '../work/landing/queue.js';
import { planIsWhole, rootIsFree, start, write } from './moves.js';

/** Starts what can start, and asks for every landing at once. Whichever order they take, the same phases land. */
async function completeTogether(world) {
  const { model, repo } = world;
  for (let n = 0; n < 3; n++) world.addPhase();
  for (const phase of model.phases)
    if (phase.parallel && model.running.length < 5 && model.obstacles(phase).length === 0) await start(world, phase);
  const { running } = model;
  for (const phase of running) write(world, phase, world.roll(5) === 0 ? 'BAD' : 'together');
  for (const phase of running.filter(({ id, work }) => !(`${id}/BAD` in work) && world.roll(4) === 0)) {
    // It is stale, and lands as the checks make it.
    write(world, phase, 'made');
    phase.work[`${phase.id}/made`] = 'made\n';
  }
  const replies = await Promise.all(running.map(({ id }) => world.agent.try('complete_phase', done(id))));

  const isBroken = ({ id, work }) => `${id}/BAD` in work;
  expect(
    replies.map(({ status, error }) => status ?? (error.code === 'INTERNAL_ERROR' ? error.message : error.code)),
  ).toEqual(running.map((phase) => (isBroken(phase) ? 'VERIFY_FAILED' : 'completed')));
  const count = running.filter((phase) => !isBroken(phase)).length;
  if (count === 0) return;
  const entries = entriesOf(repo).slice(-count);
  for (const entry of entries) model.complete(running.find(({ id }) => id === entry.phase));
  world.batched = (world.batched ?? 0) + entries.filter(({ checked_with }) => checked_with.length > 0).length;
  world.expectBaseChecked();
  world.expectHolds(
    world.base,
    Object.fromEntries(Object.entries(model.base).filter(([path]) => path.endsWith('/made'))),
  );
}

export const BATCH_MOVES = {
  'complete together': [
    6,
    (world) => planIsWhole(world) && rootIsFree(world) && world.model.phases.length < 45,
    completeTogether,
  ],
};
