// @module-tag slow
import { expect, test } from 'vitest';
import { Repo } from '../../support/repo.js';

test.each([
  ['auto', '--no-sparse-index'],
  ['auto', '--sparse-index'],
  ['worktree', '--sparse-index'],
])('archives outside a sparse checkout are read from Git and added to: %s %s', async (workspace, index) => {
  const files = { 'src/a.txt': '', 'other/b.txt': '' };
  const repo = Repo.create({ phases: ['a', 'b', 'c', 'd'], rules: { audit_size: 0, workspace }, files });
  const agent = await repo.agent();
  const fail = async (phase_id) => {
    await agent.work(phase_id, { 'src/tried.txt': '' });
    await agent.call('fail_phase', { phase_id, error_log: 'It broke' });
  };
  await fail('a');
  const clone = repo.clone();
  clone.git('sparse-checkout', 'set', index, 'src');
  await (await clone.agent()).call('checkpoint', { label: 'seen' });
  await agent.land('b');
  repo.git('status');
  repo.git('sparse-checkout', 'set', index, 'src');
  expect(repo.has('.phaseline/audit')).toBe(false);

  // What a pull moved to an archive is not lost.
  clone.git('pull', '-q', '--ff-only');
  expect(clone.cli(['status', '--json']).json.warnings).toEqual([]);
  expect((await agent.call('get_phase', { phase_id: 'a' })).previous_attempts).toMatchObject([{ error: 'It broke' }]);

  await agent.land('c', { 'src/c.txt': '' });
  await fail('d');
  await agent.land('a', { 'src/a.txt': 'a' });
  expect(repo.git('status', '--porcelain')).toBe('');
  expect(repo.git('ls-tree', '-r', '--name-only', 'main', '.phaseline', 'other').split('\n')).toHaveLength(2);
  for (const checkout of [repo, repo.clone()]) {
    expect(checkout.cli(['audit', '--json']).json.records.map(({ phase }) => phase)).toEqual([...'abcda']);
    expect(checkout.cli(['audit', 'verify', '--json']).json).toMatchObject({ ok: true, verified: 5 });
  }
});
