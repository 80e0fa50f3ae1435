import { expect, test } from 'vitest';
import { createTeam } from './team.js';

test('what runs on another clone cannot be closed by a decision here, even without a sync', async () => {
  const phases = [
    { id: 'a', parallel: true },
    { id: 's', kind: 'session' },
    { id: 's.1', parent: 's', parallel: true },
  ];
  const { clones } = createTeam(2, { phases });
  const [theirs, ours] = clones;
  const agent = await ours.agent();
  const plan = ours.read('PLAN.md');
  expect(theirs.cli(['start', 'a']).status).toBe(0);
  expect((await agent.refused('update_phase', { phase_id: 'a', status: 'skipped' })).code).toBe('ALREADY_RUNNING');
  expect(theirs.cli(['start', 's.1']).status).toBe(0);
  const item = { session_file: 's', item_id: 1 };
  expect((await agent.refused('obo_mark_complete', { ...item, resolution: 'Done' })).message).toContain('feature/s.1');
  expect((await agent.refused('obo_mark_skip', item)).code).toBe('ALREADY_RUNNING');
  expect(ours.read('PLAN.md')).toBe(plan);
});
