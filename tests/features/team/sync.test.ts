// @module-tag slow
import { expect, test } from 'vitest';
import { Repo } from '../../support/repo.js';
import { createTeam, mergePullRequest, protectMain, refsOf, sync } from './team.js';

test('plans merge by phase and field, and logs by union', async () => {
  const { clones } = createTeam(2, { phases: ['a', 'b'] });
  const [ann, bob] = await Promise.all(clones.map((clone) => clone.agent()));
  await ann.call('update_phase', { phase_id: 'a', category: 'one', status: 'blocked', reason: 'Reason one' });
  await ann.call('add_phases', { phases: [{ id: 'c', name: 'C' }] });
  await bob.call('update_phase', { phase_id: 'a', description: 'two' });
  await bob.call('update_phase', { phase_id: 'b', status: 'skipped', reason: 'Reason two' });
  await bob.call('add_phases', { phases: [{ id: 'd', name: 'D' }] });
  clones[1].write('code.txt', 'by hand');
  clones[1].commitAll('A commit by hand');
  for (const clone of [...clones, clones[0]]) expect(sync(clone).warnings).toBeUndefined();

  for (const name of ['PLAN.md', 'AGENTS.md', 'code.txt']) expect(clones[0].read(name)).toBe(clones[1].read(name));
  expect(await ann.call('get_phase', { phase_id: 'a' })).toMatchObject({
    category: 'one',
    description: 'two',
    status: 'blocked',
  });
  expect((await ann.call('get_project_state')).counts.total).toBe(4);
  expect(clones[0].read('AGENTS.md')).toMatch(/Reason one[\s\S]*Reason two/);
  expect(sync(clones[0])).toMatchObject({ changed: false, pushed: false });
});

test('a true clash of one field is reported, with no markers in the file', () => {
  const { clones } = createTeam(2, { phases: ['a'] });
  for (const [n, clone] of clones.entries()) clone.edit('PLAN.md', 'Phase a', `Name ${n}`);
  sync(clones[0]);
  expect(sync(clones[1]).warnings.join()).toMatch(/name of phase "a".*Name 1.*Name 0/);
  expect(clones[1].read('PLAN.md')).not.toContain('<<<');
});

test('sync works while a sequential phase runs in the root, and does not publish its work', async () => {
  const { origin, clones } = createTeam(2, { phases: ['a', 'b'] });
  const [ann, bob] = await Promise.all(clones.map((clone) => clone.agent()));
  await ann.work('a', { 'a.txt': 'a' });
  expect(sync(clones[0]).pushed).toBe(false);
  await bob.land('b');
  await ann.call('add_phases', { phases: [{ id: 'c', name: 'C' }] });
  expect(sync(clones[0]).pushed).toBe(true);
  expect(origin.git('ls-tree', '--name-only', 'main')).not.toContain('a.txt');
  await ann.call('complete_phase', { phase_id: 'a', summary: 'A' });
  expect((await ann.call('get_project_state')).counts).toMatchObject({ completed: 2, total: 3 });
  expect(clones[0].git('status', '--porcelain')).toEqual('');
  expect(clones[0].read('b.txt')).toEqual('b\n');
});

test.each([
  ['--no-ff', false],
  ['--squash', true],
])('with land: push the phase waits until its branch is merged with %s', async (how, parallel) => {
  const phases = [{ id: 'a', parallel }, { id: 'b', depends_on: ['a'] }, 'c'];
  const { origin, clones } = createTeam(2, { phases, rules: { land: 'push' } });
  const before = origin.git('rev-parse', 'main');
  const agent = await clones[0].agent();
  expect(await agent.land('a')).toMatchObject({ status: 'waiting', branch: 'feature/a' });
  expect(origin.git('rev-parse', 'main')).toEqual(before);
  expect(origin.git('show', 'feature/a:a.txt')).toEqual('a');
  expect(sync(clones[1])).toMatchObject({ waiting: ['a'], completed: [] });
  expect((await agent.call('complete_phase', { phase_id: 'a', summary: 'Again' })).status).toBe('waiting');
  expect((await agent.refused('start_phase', { phase_id: 'b' })).code).toBe('DEPENDENCIES_UNMET');
  expect((await agent.land('c')).status).toBe('waiting');

  mergePullRequest(origin, 'feature/a', how);
  expect(sync(clones[1]).completed).toEqual(['a']);
  sync(clones[0]);
  expect(await agent.call('get_project_state')).toMatchObject({
    available: ['b'],
    counts: { completed: 1, in_progress: 1 },
  });
  expect(clones[0].read('AGENTS.md').match(/Did a/g)).toHaveLength(1);
  expect(origin.git('show', 'main:AGENTS.md')).toContain('Did a');
  expect(refsOf(origin)).toEqual(['refs/heads/feature/c', 'refs/heads/main', 'refs/phaseline/claims/c']);
});

test('a protected base gets a branch for a pull request, and every clone learns of its merge', async () => {
  const { origin, clones } = createTeam(2, { phases: ['a'] });
  protectMain(origin);
  const reply = await (await clones[0].agent()).land('a');
  expect(reply.status).toBe('waiting');
  expect(reply.warnings.join()).toContain('main is protected');
  mergePullRequest(origin, 'feature/a', '--squash');
  for (const clone of clones) {
    const { completed, warnings } = sync(clone);
    expect(completed).toEqual(['a']);
    expect(warnings).toEqual(undefined);
    expect(refsOf(origin)).toEqual(['refs/heads/main']);
    expect(clone.read('PLAN.md')).toContain('status: completed');
  }
  expect(clones[0].read('AGENTS.md')).toBe(clones[1].read('AGENTS.md'));
});

test("the merge driver lets people's own git pull merge the plan and the log", async () => {
  const { clones } = createTeam(2, { phases: ['a', 'b'] });
  expect(clones[1].cli(['merge-driver', '--install']).status).toBe(0);
  for (const [n, clone] of clones.entries()) {
    const agent = await clone.agent();
    await agent.call('add_phases', { phases: [{ id: `new${n}`, name: 'New' }] });
    await agent.call('update_phase', { phase_id: 'ab'[n], status: 'skipped', reason: `Reason ${n}` });
    clone.commitAll('Plan');
  }
  clones[0].git('push', '-q');
  clones[1].git('pull', '-q', '--no-rebase', '--no-edit');
  expect(clones[1].cli(['status', '--json']).json.counts).toMatchObject({ total: 4, skipped: 2 });
  expect(clones[1].read('AGENTS.md').match(/Reason \d/g)).toHaveLength(2);

  for (const [n, clone] of clones.entries()) {
    clone.edit('PLAN.md', 'Phase a', `Name ${n}`);
    clone.commitAll('Rename');
  }
  clones[0].git('push', '-q');
  expect(() => clones[1].git('pull', '-q', '--no-rebase', '--no-edit')).toThrow(/both sides changed name of phase "a"/);
  expect(clones[1].cli(['validate']).status).toBe(0);
});

test('without a remote, sync and land: push say what to add', async () => {
  const repo = Repo.create({ phases: ['a'], rules: { land: 'push' } });
  expect(repo.cli(['sync', '--json']).json.error.hint).toContain('remote: origin');
  await expect((await repo.agent()).land('a')).rejects.toThrow(/no remote to push to/);
});

test("a waiting phase is resumed elsewhere with its reviewer's commit, and can be failed", async () => {
  const { origin, clones } = createTeam(2, { phases: ['a'], rules: { land: 'push' } });
  const [ann, bob] = await Promise.all(clones.map((clone) => clone.agent()));
  await ann.land('a');
  const reviewer = origin.clone();
  reviewer.git('switch', '-q', 'feature/a');
  reviewer.write('review.txt', 'review');
  reviewer.commitAll('Suggestion');
  reviewer.git('push', '-q');
  await bob.work('a', { 'fix.txt': '' }, { resume: true });
  expect((await bob.call('complete_phase', { phase_id: 'a', summary: 'Fixed' })).branch).toBe('feature/a');
  expect(origin.git('ls-tree', '--name-only', 'feature/a')).toMatch(/a\.txt\nfix\.txt\nreview\.txt/);

  await ann.work('a', {}, { resume: true });
  const { saved_ref } = await ann.call('fail_phase', { phase_id: 'a', error_log: 'Turned down' });
  expect(clones[0].git('show', `${saved_ref}:review.txt`)).toEqual('review');
  expect(refsOf(origin)).toEqual(['refs/heads/main']);
});

test('a waiting phase that shares no history with a new base does not stop the others', async () => {
  const { origin, clones } = createTeam(1, { phases: ['a', 'b'], rules: { land: 'push' } });
  await (await clones[0].agent()).land('a');
  const other = origin.clone();
  other.git('switch', '-q', '--orphan', 'anew');
  other.git('checkout', 'main', '--', '.');
  other.write('a.txt', 'other');
  other.commitAll('Start again');
  other.git('push', '-qf', 'origin', 'anew:main');
  const { status, warnings } = origin.clone().cli(['start', 'b', '--json']).json;
  expect(status).toEqual('in_progress');
  expect(warnings.join()).toEqual(expect.stringContaining('could not be told'));
});
