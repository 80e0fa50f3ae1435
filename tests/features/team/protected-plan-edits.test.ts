// @module-tag slow

import { expect, test } from 'vitest';
import { expectLevel, logOf, protectedTeam, statuses, verified } from './protected-base.js';
import { mergePullRequest, refsOf, sync } from './team.js';

test.each([{ land: 'push' }, {}])('failures, approvals and plan edits ride along under %o', async (rules) => {
  const phases = ['a', { id: 'b', requires_approval: true }, 'gone'];
  const { origin, clones, ann, bob } = await protectedTeam(phases, { rules });
  await ann.work('a', { 'bad.txt': '' });
  await ann.call('fail_phase', { phase_id: 'a', error_log: 'It broke' });
  await ann.call('add_phases', { phases: [{ id: 'new', name: 'New', parallel: true }] });
  clones[0].edit('PLAN.md', /^ {2}- id: "gone"\n.*\n/m, '');
  clones[0].write('PLAN.md', `${clones[0].read('PLAN.md')}\n## new\n\nBy Ann\n\`\`\`json\n{}\n\`\`\`\n`);
  expect(clones[0].cli(['approve', 'b']).status).toBe(0);
  expect(sync(clones[0]).warnings.join()).toContain('will go with its next pull request');
  expect(clones[0].git('rev-parse', 'main')).toBe(origin.git('rev-parse', 'main'));
  verified(clones[0]);

  await bob.call('add_phases', { phases: [{ id: 'other', name: 'Other' }] });
  clones[1].write('PLAN.md', `${clones[1].read('PLAN.md')}\n## other\n\nBy Bob\n`);
  clones[1].commitAll('Plan by hand');
  await bob.land('other');
  await ann.land('new');
  expect(refsOf(origin).filter((ref) => ref.startsWith('refs/heads/phaseline'))).toEqual([]);
  for (const id of ['other', 'new']) {
    mergePullRequest(origin, `feature/${id}`, '--squash');
    sync(clones[0]);
  }

  const fresh = origin.clone();
  expect(statuses(fresh)).toEqual({ a: 'failed', b: 'pending', new: 'completed', other: 'completed' });
  expect(logOf(fresh)).toEqual(expect.arrayContaining(['a failed', 'b approved', 'new completed']));
  verified(fresh);
  expectLevel(origin, [...clones, fresh]);
  for (const clone of [...clones, fresh])
    expect(
      clone
        .read('PLAN.md')
        .match(/By \w+/g)
        .sort(),
    ).toEqual(['By Ann', 'By Bob']);
  expect((await (await fresh.agent()).work('b')).status).toBe('in_progress');
});

test('a pull request that is turned down completes nothing, and what rode on it takes the next', async () => {
  const { origin, clones, ann, bob } = await protectedTeam(['a', 'b']);
  await ann.call('update_phase', { phase_id: 'b', description: 'Mine' });
  await ann.land('a');
  await ann.work('a', {}, { resume: true });
  const failed = await ann.call('fail_phase', { phase_id: 'a', error_log: 'Turned down' });
  expect(failed.commits.map(({ subject }) => subject)).toEqual(['Did a']);
  expect((await bob.land('a', { 'second.txt': '' })).warnings).toBeUndefined();
  await ann.land('b');
  for (const id of ['a', 'b']) mergePullRequest(origin, `feature/${id}`, '--rebase');
  const fresh = origin.clone();
  expect(logOf(fresh).filter((line) => line[0] === 'a')).toEqual(['a failed', 'a completed']);
  expect(statuses(fresh)).toEqual({ a: 'completed', b: 'completed' });
  expect(fresh.cli(['show', 'b']).stdout).toContain('Mine');
  verified(fresh);
  expectLevel(origin, clones);
});

test('of two edits the later wins, in whatever order they are merged', async () => {
  const { origin, clones, ann, bob } = await protectedTeam(['a', 'b', 'c']);
  for (const id of ['a', 'b']) {
    await ann.call('update_phase', { phase_id: 'c', description: `With ${id}` });
    await ann.land(id);
  }
  const late = origin.clone();
  for (const id of ['b', 'a']) {
    mergePullRequest(origin, `feature/${id}`, '--squash');
    sync(clones[1]);
  }
  expectLevel(origin, [...clones, late]);
  for (const agent of [ann, bob, await late.agent()])
    expect((await agent.call('get_phase', { phase_id: 'c' })).description).toBe('With b');
});

test('edits that together make a cycle are left out, and both phases are completed', async () => {
  const { origin, ann, bob } = await protectedTeam(['a', 'b', 'x', 'y']);
  await ann.call('update_phase', { phase_id: 'x', depends_on: ['y'] });
  await bob.call('update_phase', { phase_id: 'y', depends_on: ['x'] });
  await ann.land('a');
  await bob.land('b');
  for (const id of ['a', 'b']) mergePullRequest(origin, `feature/${id}`, '--squash');
  const fresh = origin.clone();
  expect(statuses(fresh)).toMatchObject({ a: 'completed', b: 'completed' });
  expect(sync(fresh).warnings.join()).toMatch(/phase "b" would make it invalid/);
});

test('a rename, a move and an archive ride along, and the id can be used again', async () => {
  const { origin, clones, ann } = await protectedTeam(['a', 'b', 'c']);
  await ann.land('a');
  mergePullRequest(origin, 'feature/a', '--squash');
  sync(clones[0]);
  for (const words of [['archive'], ['rename', 'c', 'd'], ['move', 'd', '--before', 'b']])
    expect(clones[0].cli(words), words.join()).toMatchObject({ status: 0 });
  await ann.land('b');
  mergePullRequest(origin, 'feature/b', '--squash');
  await ann.call('add_phases', { phases: [{ id: 'a', name: 'Another' }] });
  await ann.land('d');
  mergePullRequest(origin, 'feature/d', '--squash');
  const fresh = origin.clone();
  expect(statuses(fresh)).toEqual({ d: 'completed', b: 'completed', a: 'pending' });
  expectLevel(origin, [...clones, fresh]);
  expect(fresh.read('PLAN.md').match(/(?<=id: "?)\w/g)).toEqual(['d', 'b', 'a']);
});
