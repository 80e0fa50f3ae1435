import { describe, expect, test } from 'vitest';
import { Repo } from '../support/repo.js';

const busy = { id: 'busy', parallel: true, file_scope: ['busy.txt'] };
const gate = { id: 'gate', require_approval: true };
const next = { id: 'next', file_scope: ['src'] };
const update = (phase_id, fields) => ['update_phase', { phase_id, ...fields }];
const add = (fields) => ['add_phases', { phases: [{ id: 'new', name: 'New', ...fields }] }];
const ofItem = (field, value) => ['obo_update_field', { session_file: 'review', item_id: '1', field, value }];

async function atWork() {
  const review = [
    { id: 'review', kind: 'session' },
    { id: 'review.1', parent: 'review', file_scope: ['docs'] },
  ];
  const phases = [busy, gate, next, { id: 'tried', attempts: 1, file_scope: ['lib'] }, ...review];
  const repo = Repo.create({ phases, rules: { scope: 'enforce', prove: ['tests/'], verify: ['true'] } });
  const agent = await repo.agent();
  await agent.work('busy', { 'busy.txt': '' });
  return { repo, agent };
}

describe("an agent's tools", { tags: ['slow'] }, () => {
  test('loosen no key while a phase runs', async () => {
    const { repo, agent } = await atWork();
    const plan = repo.read('PLAN.md');
    const [waits, invalid] = ['APPROVAL_REQUIRED', 'INVALID_ARGUMENT'];
    const split = (part) => ['revise_plan', { action: 'split', phase_id: 'next', into: ['x', { id: 'y', ...part }] }];
    for (const [code, [tool, args]] of [
      [waits, update('busy', { file_scope: ['busy.txt', 'more.txt'] })],
      [waits, update('busy', { status: 'pending', file_scope: [] })],
      [waits, update('next', { file_scope: ['**'] })],
      [invalid, update('next', { parent: 'review' })],
      [invalid, update('next', { allow_empty: true })],
      [invalid, update('next', { prove: [] })],
      [invalid, update('tried', { attempts: 0 })],
      [waits, add({ prove: [] })],
      [waits, add({ prove: [], status: 'skipped' })],
      [invalid, split({ file_scope: ['**'] })],
      [invalid, split({ allow_empty: true })],
      [invalid, ['revise_plan', { action: 'remove', phase_id: 'tried' }]],
      [waits, ofItem('file_scope', '')],
      [invalid, ofItem('prove', 'nothing/')],
      [invalid, ofItem('allow_empty', true)],
      [invalid, ofItem('attempts', 0)],
      [invalid, ofItem('parent', '')],
    ]) {
      expect((await agent.try(tool, args)).error?.code, `${tool} ${JSON.stringify(args)}`).toBe(code);
    }
    expect(repo.read('PLAN.md')).toBe(plan);
  });

  test('narrow a scope while a phase runs', async () => {
    const { repo, agent } = await atWork();
    await agent.call(...update('next', { file_scope: ['src/api'] }));
    expect(repo.read('PLAN.md')).toContain('src/api');
  });

  test.each([
    ['parked', update('busy', { status: 'pending' })],
    ['failed', ['fail_phase', { phase_id: 'busy', error_log: 'Out of scope' }]],
  ])('do not widen the scope of a phase that the agent has %s', async (_, stop) => {
    const { agent } = await atWork();
    await agent.call(...stop);
    expect((await agent.refused(...update('busy', { file_scope: [] }))).code).toBe('APPROVAL_REQUIRED');
  });

  test('do not widen a scope by removing the phase and adding it again', async () => {
    const { agent } = await atWork();
    await agent.call('revise_plan', { action: 'remove', phase_id: 'next' });
    expect((await agent.refused(...add({ id: 'next' }))).code).toBe('APPROVAL_REQUIRED');
  });

  test('give a new review item no setting that loosens', async () => {
    const { repo, agent } = await atWork();
    const items = [{ title: 'New', prove: [], allow_empty: true }];
    const { warnings } = await agent.call('obo_merge_items', { session_file: 'review', items });
    expect(warnings.join()).toContain('have no effect: prove, allow_empty');
    expect(repo.read('PLAN.md')).toContain('kept:\n      prove: []\n      allow_empty: true');
  });

  test.each([
    ['a narrower scope', ['--file-scope', 'src/api'], 'file_scope is now src'],
    ['a dependency on a gate', ['--depends-on', 'gate'], 'no longer depends on "gate"'],
  ])('do not rewind past %s, as a person may', async (_, change, note) => {
    const { repo, agent } = await atWork();
    await agent.call('checkpoint', { label: 'loose' });
    repo.cli(['update', 'next', ...change]);
    const refusal = await agent.refused('rewind', { to: 'loose' });
    expect(refusal).toMatchObject({ code: 'APPROVAL_REQUIRED', message: expect.stringContaining(note) });
    expect(repo.cli(['rewind', 'loose', '--json']).json.changed).toEqual(['next']);
  });
});
