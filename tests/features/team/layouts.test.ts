// @module-tag slow
import { expect, test } from 'vitest';
import { planOf, specOf } from '../../support/repo.js';
import { createTeam, expectSoundLog, mergePullRequest, refsOf, sync } from './team.js';

const agentsOf = (clones) => Promise.all(clones.map((clone) => clone.agent()));

test('clones that rotate the audit log at the same time keep every record once', async () => {
  const { origin, clones } = createTeam(2, { phases: ['a', 'b', 'c'] });
  const agents = await agentsOf(clones);
  await agents[0].land('c');
  sync(clones[1]);
  for (const [n, agent] of agents.entries()) {
    for (let i = 0; i < 22; i++) {
      const reason = `Reason-${n}-${i}. ${'Words and more words. '.repeat(40)}`;
      await agent.call('update_phase', { phase_id: 'ab'[n], status: i % 2 ? 'pending' : 'deferred', reason });
    }
  }
  await Promise.all(agents.map((agent, n) => agent.land('ab'[n])));
  for (const clone of [...clones, clones[0]]) sync(clone);
  for (const clone of clones) expect(clone.git('status', '--porcelain')).toBe('');
  const { records } = origin.clone().cli(['audit', '--json']).json;
  expect(records.length).toEqual(47);
  expect(new Set(records.map(({ id }) => id)).size).toEqual(47);
  expectSoundLog(origin);
});

test('control files that were never committed are shared by the first landing', async () => {
  const { origin, clones } = createTeam(2, { phases: ['old'] });
  clones[0].git('rm', '-q', 'PLAN.md', 'SPEC.md');
  clones[0].commitAll('No plan');
  clones[0].git('push', '-q');
  clones[1].git('pull', '-q');
  for (const clone of clones) {
    clone.write('PLAN.md', planOf(['a', { id: 'b', parallel: true }]));
    clone.write('SPEC.md', specOf({ remote: 'origin' }));
  }
  const [ann, bob] = await agentsOf(clones);
  await bob.work('b', { 'b.txt': '' });
  await ann.land('a');
  await bob.call('complete_phase', { phase_id: 'b', summary: 'B' });
  expect(origin.git('show', 'main:PLAN.md').match(/completed/g)).toHaveLength(2);
  expect(clones[1].git('status', '--porcelain')).toBe('');
  expectSoundLog(origin);
});

test('projects in one repository have claims of their own', async () => {
  const project = (name) => ({ [`${name}/PLAN.md`]: planOf(['a']), [`${name}/SPEC.md`]: specOf({ remote: 'origin' }) });
  const { origin, clones } = createTeam(2, { files: { ...project('web'), ...project('api') } });
  const [web, api] = await agentsOf([clones[0].at('web'), clones[1].at('api')]);
  await web.work('a', { 'page.txt': '' });
  expect(clones[1].at('web').cli(['start', 'a', '--json']).json.error.code).toBe('ALREADY_RUNNING');
  await api.land('a');
  await web.call('commit_phase', { phase_id: 'a', commit_message: 'Page' });
  await web.call('complete_phase', { phase_id: 'a', summary: 'Page' });
  expect(origin.git('grep', '-l', 'status: completed', 'main').split('\n')).toHaveLength(2);
  expect(clones[0].git('status', '--porcelain')).toEqual('');
  expect(refsOf(origin)).toEqual(['refs/heads/main']);
});

test("a rewind, and a person's own pull and push, reach the other clones", async () => {
  const { origin, clones } = createTeam(2, { phases: ['a', { id: 'b', parallel: true }] });
  const [ann, bob] = await agentsOf(clones);
  await ann.call('checkpoint', { label: 'before' });
  await bob.work('b', { 'b.txt': '' });
  await ann.land('a');
  sync(clones[1]);
  await ann.call('rewind', { to: 'before' });
  clones[0].git('push', '-q');
  await bob.call('complete_phase', { phase_id: 'b', summary: 'B' });
  expect(clones[1].has('a.txt')).toBe(false);
  await bob.land('a');
  clones[0].git('pull', '-q');
  expect((await ann.call('get_project_state')).counts.completed).toBe(2);
  expectSoundLog(origin);
});

test('a pull request that two clones record at once has one entry', async () => {
  const { origin, clones } = createTeam(2, { phases: ['a', 'b'], rules: { land: 'push' } });
  const agents = await agentsOf(clones);
  await agents[0].land('a');
  mergePullRequest(origin, 'feature/a', '--squash');
  await agents[0].work('b');
  sync(clones[1]);
  sync(clones[0]);
  expect(origin.git('show', 'main:AGENTS.md').match(/Did a/g)).toHaveLength(1);
  expectSoundLog(origin);
});

test('a phase that another clone committed as in_progress is free once it is parked there', async () => {
  const scoped = (id) => ({ id, parallel: true, file_scope: [`${id}.txt`] });
  const { clones } = createTeam(2, { phases: [scoped('a'), scoped('b')] });
  const [ann, bob] = await agentsOf(clones);
  await ann.work('a');
  await ann.land('b');
  expect((await bob.refused('start_phase')).code).toBe('NOTHING_AVAILABLE');
  await ann.call('update_phase', { phase_id: 'a', status: 'pending' });
  expect((await bob.call('start_phase')).phase_id).toBe('a');
});

test('several servers on one clone, and another clone, each get a phase of their own', async () => {
  const phases = ['a', 'b', 'c'].map((id) => ({ id, parallel: true, file_scope: [id] }));
  const { origin, clones } = createTeam(2, { phases, rules: { verify: 'true' } });
  const work = async (agent) => {
    const { phase_id, workspace } = await agent.call('start_phase');
    clones[0].at(workspace).write(phase_id, '');
    return (await agent.call('complete_phase', { phase_id, summary: 'Done' })).phase_id;
  };
  const done = await Promise.all((await agentsOf([clones[0], ...clones])).map(work));
  expect(done.sort()).toEqual(['a', 'b', 'c']);
  expect(refsOf(origin)).toEqual(['refs/heads/main']);
  expectSoundLog(origin);
});
