// @module-tag slow
import { expect, test } from 'vitest';
import { createTeam, expectSoundLog, mergePullRequest, protectMain, refsOf, sync } from '../team/team.js';
import { failOnce } from './typed-plan.js';

const phases = ['a', { id: 'b', depends_on: ['a'] }, 'c', 'd'];

async function team(rules) {
  const { origin, clones } = createTeam(2, { phases, rules });
  if (rules) protectMain(origin);
  const [ann, bob] = await Promise.all(clones.map((clone) => clone.agent()));
  return { origin, clones, ann, bob };
}

const protectedTeam = () => team({ land: 'push' });
const rename = (agent, phase_id, to) => agent.call('revise_plan', { action: 'rename', phase_id, to });

/** Every clone, and a fresh one, has these phases. */
function expectEverywhere(origin, clones, wanted) {
  for (const clone of clones) sync(clone);
  for (const clone of [...clones, origin.clone()]) {
    const { phases } = clone.cli(['status', '--json']).json;
    expect(phases.map(({ id, status }) => `${id} ${status}`).sort()).toEqual(wanted);
  }
  expectSoundLog(origin);
}

test.each([0, 1])('of two ids for one phase the merging clone keeps its own, with all records: %i', async (first) => {
  const { origin, clones, ann, bob } = await team();
  const renames = [() => rename(ann, 'a', 'anns'), () => rename(bob, 'a', 'bobs')];
  await failOnce(ann, 'a');
  sync(clones[1]);
  await renames[first]();
  await renames[1 - first]();
  await bob.land('bobs');

  expect(sync(clones[0]).warnings.join()).toContain('both sides changed id of phase "a" (ours "anns", theirs "bobs")');
  expectEverywhere(origin, clones, ['anns completed', 'b pending', 'c pending', 'd pending']);
  expect((await bob.call('get_phase', { phase_id: 'b' })).depends_on).toEqual(['anns']);
  expect((await bob.call('get_phase', { phase_id: 'anns' })).previous_attempts).toMatchObject([
    { outcome: 'failed' },
    { outcome: 'completed' },
  ]);
});

test.each(['a c', 'c a'])('a pull request under the old id completes the renamed phase; merged: %s', async (order) => {
  const { origin, clones, ann, bob } = await protectedTeam();
  await rename(ann, 'a', 'first');
  await ann.land('c');
  await bob.call('add_phases', { phases: [{ id: 'e', name: 'E', depends_on: ['a'] }] });
  await bob.land('a');
  for (const id of order.split(' ')) {
    mergePullRequest(origin, `feature/${id}`, '--squash');
    for (const clone of clones) sync(clone);
  }
  expectEverywhere(origin, clones, ['b pending', 'c completed', 'd pending', 'e pending', 'first completed']);
  expect((await bob.call('get_phase', { phase_id: 'e' })).depends_on).toEqual(['first']);
  expect(refsOf(origin)).toEqual(['refs/heads/main']);
});

test('a gate that comes by pull request holds for a phase that was renamed meanwhile', async () => {
  const { origin, clones, ann, bob } = await protectedTeam();
  await bob.call('update_phase', { phase_id: 'a', require_approval: true });
  await bob.land('d');
  await rename(ann, 'a', 'first');
  mergePullRequest(origin, 'feature/d', '--squash');
  sync(clones[0]);
  expect((await ann.refused('start_phase', { phase_id: 'first' })).code).toBe('APPROVAL_REQUIRED');
});

test('of two ids that come by pull request the later stands, whichever is merged first', async () => {
  const { origin, clones, ann, bob } = await protectedTeam();
  await rename(ann, 'a', 'anns');
  await ann.land('c');
  await rename(bob, 'a', 'bobs');
  await bob.land('d');
  for (const id of 'dc') {
    mergePullRequest(origin, `feature/${id}`, '--squash');
    for (const clone of clones) sync(clone);
  }
  expectEverywhere(origin, clones, ['b pending', 'bobs pending', 'c completed', 'd completed']);
});

test('on a protected base an archive goes with the next pull request', async () => {
  const { origin, clones, ann, bob } = await protectedTeam();
  await ann.land('a');
  mergePullRequest(origin, 'feature/a', '--squash');
  sync(clones[0]);
  const { file, warnings } = clones[0].cli(['archive', '--json']).json;
  expect(warnings.join()).toContain('next pull request');
  await ann.call('add_phases', { phases: [{ id: 'a', name: 'Next' }] });
  await ann.land('b');
  mergePullRequest(origin, 'feature/b', '--squash');

  expectEverywhere(origin, clones, ['a pending', 'b completed', 'c pending', 'd pending']);
  expect(clones[1].read(file)).toContain('Phase a');
  expect(await bob.work('a')).toMatchObject({ name: 'Next', attempt: 1 });
});
