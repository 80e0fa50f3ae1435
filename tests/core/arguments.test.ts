import { expect, test } from 'vitest';
import { Repo } from '../support/repo.js';

test('empty lists, empty texts, yes and other letter case are taken for what they mean', async () => {
  const repo = Repo.create({ phases: ['a'] });
  const agent = await repo.agent();
  await agent.call('add_phases', { phases: [{ id: 'b', name: 'B', parallel: 'yes' }] });
  const verdict = { phase_id: 'b', approval_status: 'Approved', approval_mode: '' };
  expect(await agent.call('set_approval', verdict)).toMatchObject({ parallel: true, approval_status: 'approved' });
  expect((await agent.call('get_project_state', { cursor: '', limit: '' })).phases).toHaveLength(2);
  await agent.work('a', { 'a.txt': 'a\n' }, { resume: '' });
  const landed = await agent.call('complete_phase', { phase_id: 'a', summary: 'Done', problems: [] });
  expect(landed.status).toBe('completed');
  expect(repo.read('AGENTS.md')).toContain('Problems: none');
});

test('token counts may come as a total or in parts', async () => {
  const repo = Repo.create({ phases: ['a'] });
  const agent = await repo.agent();
  for (const tokens of [1, '20', { input: 100, output: 200 }, '{"input": 1000, "output": 3000, "total": 4000}'])
    await agent.call('checkpoint', { label: 'now', tokens });
  expect(repo.cli(['history', 'info', '--json']).json.tokens).toBe(4321);
  expect((await agent.refused('checkpoint', { label: 'now', tokens: { input: 'many' } })).message).toContain('tokens');
});

test('an id that lost its zeros as a number is pointed to, and an unlike id is not', async () => {
  const agent = await Repo.create({ phases: ['1.10', '007', '1', 'a'] }).agent();
  const said = async (phase_id) => (await agent.refused('get_phase', { phase_id })).message;
  expect(await said(1.1)).toContain('Did you mean "1.10"? Send it as a string.');
  expect(await said(7)).toContain('Did you mean "007"?');
  expect(await said('z')).toBe('There is no phase "z".');
});

test('a hint never sends the caller to a start that would be refused', async () => {
  const phases = [{ id: 'done', status: 'completed' }, { id: 'stuck', status: 'blocked', blocker: 'No key' }, 'open'];
  const agent = await Repo.create({ phases }).agent();
  for (const [tool, args] of [
    ['commit_phase', { commit_message: 'Work' }],
    ['fail_phase', { error_log: 'Broke' }],
  ]) {
    const hint = async (phase_id) => (await agent.refused(tool, { phase_id, ...args })).hint;
    expect(await hint('done')).toContain('Add a new phase');
    expect(await hint('stuck')).toContain('Set it to pending');
    expect(await hint('open')).toContain('Call start_phase');
  }
  expect((await agent.refused('start_phase', { phase_id: 'stuck' })).message).toContain('blocked (No key)');
});

test.each([true, false])('the hint for a phase with no record of its attempt works (branch: %s)', async (hasBranch) => {
  const repo = Repo.create({ phases: [{ id: 'a', status: 'in_progress' }] });
  if (hasBranch) repo.git('branch', 'feature/a');
  expect(repo.cli(['complete', 'a', '-s', 'Done']).stderr).toContain('phaseline start --resume');
  expect(repo.cli(['start', '--resume', 'a']).status).toBe(0);
  expect(repo.cli(['complete', 'a', '-s', 'Done']).status).toBe(0);
});
