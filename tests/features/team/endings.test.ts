// @module-tag slow
import { expect, test } from 'vitest';
import { createTeam, refsOf, sync } from './team.js';

test('a second failure ends the phase also on the clone that it was taken from', async () => {
  const { origin, clones } = createTeam(2, { phases: ['a'] });
  const [ann, bob] = await Promise.all(clones.map((clone) => clone.agent()));
  await ann.work('a');
  await ann.call('fail_phase', { phase_id: 'a', error_log: 'First' });
  await ann.work('a');
  await bob.work('a', {}, { resume: true });
  await bob.call('fail_phase', { phase_id: 'a', error_log: 'Second' });
  await ann.call('fail_phase', { phase_id: 'a', error_log: 'Lost it' });
  sync(clones[0]);

  expect(await ann.call('get_phase', { phase_id: 'a' })).toMatchObject({ status: 'failed', attempts: 2 });
  expect(origin.git('show', 'main:PLAN.md')).toContain('status: failed');
});

test('a remote that forbids deleting branches keeps them, and takes the landing and the failure', async () => {
  const { origin, clones } = createTeam(1, { phases: ['a', 'b'] });
  origin.git('config', 'receive.denyDeletes', 'true');
  const agent = await clones[0].agent();
  const publish = async (phase_id) => {
    await agent.work(phase_id, { [phase_id]: 'work' });
    await agent.call('commit_phase', { phase_id, commit_message: 'Work' });
  };
  await publish('a');
  expect((await agent.call('complete_phase', { phase_id: 'a', summary: 'Done' })).status).toBe('completed');
  await publish('b');
  await agent.call('fail_phase', { phase_id: 'b', error_log: 'Broke' });

  expect(refsOf(origin)).toEqual(['refs/heads/feature/a', 'refs/heads/feature/b', 'refs/heads/main']);
  expect(origin.git('rev-parse', 'main')).toBe(clones[0].git('rev-parse', 'main'));
});
