// @module-tag slow
import { expect, test } from 'vitest';
import { openReview } from './review.js';

const close = { item_id: 1, resolution: 'Nothing to do' };

async function everyWayToComplete(refused) {
  const errors = [
    await refused('mark_complete', close),
    await refused('update_field', { item_id: 1, field: 'Status', value: 'done' }),
    await refused('set_approval', { item_id: 1, approval_status: 'approved', lifecycle_status: 'completed' }),
  ];
  return [...new Set(errors.map(({ code }) => code))];
}

test('an approved item becomes a branch and a merge, and its session follows', async () => {
  const { repo, agent, obo, refused } = await openReview([{ title: 'Fix it', file_scope: 'fix.txt' }]);
  expect((await agent.call('get_project_state')).available).toEqual([]);
  await obo('set_approval', { item_id: 1, approval_status: 'approved' });
  await obo('mark_in_progress', { item_id: 1 });
  await agent.work('review.1', { 'fix.txt': 'fixed\n' });
  await agent.call('commit_phase', { phase_id: 'review.1', commit_message: 'Fix it' });
  expect(await obo('next')).toMatchObject({ status: 'in_progress', branch: 'feature/review.1' });
  expect(await everyWayToComplete(refused)).toEqual(['INVALID_TRANSITION']);

  await obo('mark_blocked', { item_id: 1, blocker: 'Wait' });
  expect(repo.has('fix.txt')).toBe(false);
  expect(await everyWayToComplete(refused)).toEqual(['INVALID_TRANSITION']);
  await obo('update_field', { item_id: 1, field: 'status', value: 'pending' });
  await agent.land('review.1', {});
  expect(repo.git('show', 'main:fix.txt')).toBe('fixed');
  expect(repo.git('status', '--porcelain')).toBe('');
  expect(await obo('session_status')).toMatchObject({ status: 'completed', completed: 1 });
  expect((await agent.call('get_phase', { phase_id: 'review' })).status).toBe('completed');
  expect((await refused('mark_in_progress', { item_id: 1 })).hint).toContain('rewind');
  expect(repo.cli(['audit', 'verify']).status).toBe(0);
});

test('an item is not closed over a branch that this checkout has no record of, nor over its own checks', async () => {
  const { repo, refused } = await openReview(['One']);
  repo.git('branch', 'feature/review.1');
  expect((await refused('mark_complete', close)).message).toContain('feature/review.1');
  repo.git('branch', '-D', 'feature/review.1');
  repo.edit('PLAN.md', 'name: One', 'name: One\n    verify: exit 1');
  expect((await refused('mark_complete', close)).message).toContain('checks');
});

test('a failed item is offered again until it is locked, and then no tool frees it', async () => {
  const { repo, agent, obo, refused } = await openReview(['One', { depends_on: 1 }], { rules: { max_attempts: 2 } });
  const fail = async () => {
    await agent.work('review.1');
    await agent.call('fail_phase', { phase_id: 'review.1', error_log: 'No luck' });
  };
  await fail();
  expect(await obo('next')).toMatchObject({ id: 1, status: 'pending' });
  await fail();
  expect(await obo('next')).toMatchObject({ blocked: 1, waiting: 1 });
  expect(await everyWayToComplete(refused)).toEqual(['PHASE_LOCKED']);
  const errors = [
    await refused('mark_skip', { item_id: 1 }),
    await refused('mark_in_progress', { item_id: 1 }),
    await refused('set_approval', { item_id: 1, approval_status: 'denied', lifecycle_status: 'skipped' }),
    await refused('update_field', { item_id: 2, field: 'depends_on', value: '' }),
    await agent.refused('update_phase', { phase_id: 'review', status: 'skipped' }),
  ];
  expect(errors.map(({ code }) => code)).toEqual(errors.map(() => 'PHASE_LOCKED'));
  await obo('update_field', { item_id: 1, field: 'status', value: 'pending' });
  expect((await agent.refused('start_phase', { phase_id: 'review.1' })).code).toBe('PHASE_LOCKED');
  expect(repo.cli(['unlock', 'review.1']).status).toBe(0);
  expect((await obo('next')).id).toBe(1);
});

test.each([
  ['require_approval', 'APPROVAL_REQUIRED'],
  ['require_review', 'REVIEW_REQUIRED'],
])('under %s an item closes only on the word of a person, about the item as it is', async (rule, code) => {
  const item = { title: 'One', approval_status: 'approved', approved_via: 'cli', [rule]: false };
  const { repo, obo, refused } = await openReview([item], { rules: { [rule]: true } });
  await obo('update_field', { item_id: 1, field: 'approval_status', value: 'approved' });
  expect(await everyWayToComplete(refused)).toEqual([code]);
  repo.cli(['obo', 'approve', '1', 'approved']);
  await obo('update_field', { item_id: 1, field: 'description', value: 'And drop the database' });
  expect((await obo('next')).approval_lapsed).toBe(true);
  expect(await everyWayToComplete(refused)).toEqual([code]);
  repo.cli(['approve', 'review.1']);
  await obo('update_field', { item_id: 1, field: 'urgency', value: 5 });
  expect((await obo('mark_complete', close)).progress).toBe('1/1');
});

test("an agent neither lifts nor rewords a person's denial", async () => {
  const { repo, refused } = await openReview(['One']);
  repo.cli(['obo', 'approve', '1', 'denied', '--note', 'Too risky']);
  expect(await everyWayToComplete(refused)).toEqual(['APPROVAL_DENIED']);
  await refused('update_field', { item_id: 1, field: 'approval_status', value: 'unreviewed' });
  await refused('update_field', { item_id: 1, field: 'approval_note', value: 'Go ahead' });
  expect(repo.read('PLAN.md')).toContain('Too risky');
});

test("an item's own keys are kept, and none becomes a key of its phase", async () => {
  const own = {
    verify: 'touch ran',
    'Requires-Approval': false,
    requireReview: false,
    ATTEMPTS: 9,
    'approved via': 'cli',
    approved_for: 'abc',
    kind: 'session',
    parent: 'setup',
    deps: ['setup'],
    kept: 1,
    '<<': { verify: 'touch ran' },
    empty: null,
  };
  const { agent, obo, refused } = await openReview([{ title: 'One', ...own }], { rules: { require_approval: true } });
  expect(await obo('get_item', { item_id: 1 })).toMatchObject(own);
  for (const field of Object.keys(own).filter((key) => key !== 'empty'))
    expect((await refused('update_field', { item_id: 1, field, value: 'false' })).code).toBe('INVALID_ARGUMENT');
  const phase = await agent.call('get_phase', { phase_id: 'review.1' });
  expect(phase).toMatchObject({ parent: 'review', attempts: 0, depends_on: [] });
  for (const key of ['kind', 'require_approval', 'require_review', 'approved_via']) expect(phase[key]).toBeUndefined();
  expect(phase.verify ?? []).toEqual([]);
  expect((await agent.refused('start_phase', { phase_id: 'review.1' })).code).toBe('APPROVAL_REQUIRED');
});
