// @module-tag slow

import { expect, test } from 'vitest';
import { expectLevel, protectedTeam, statuses, verified, WAYS } from './protected-base.js';
import { mergePullRequest, sync } from './team.js';

test('a rewind on a protected base gets a branch, and the clone is level again once that is squashed', async () => {
  const { origin, clones, ann } = await protectedTeam(['a', 'b']);
  await ann.call('checkpoint', { label: 'start' });
  await ann.land('a');
  mergePullRequest(origin, 'feature/a', '--squash');
  for (const clone of clones) sync(clone);
  const { files, branch } = await ann.call('rewind', { to: 'start' });
  expect(files).toEqual(['a.txt']);
  await ann.land('b');
  expect(origin.git('diff', '--name-only', 'main', 'feature/b')).not.toMatch(/PLAN|AGENTS/);
  for (const each of [branch, 'feature/b']) mergePullRequest(origin, each, '--squash');
  origin.git('branch', '-D', branch);
  expectLevel(origin, clones);
  for (const repo of [...clones, origin.clone()]) expect(statuses(repo)).toEqual({ a: 'pending', b: 'completed' });
  verified(origin.clone());
});

test.each(['--no-ff', '--squash'])('a git revert that is merged with %s opens the phase again', async (how) => {
  const { origin, clones, ann } = await protectedTeam(['a', 'b']);
  await ann.land('b');
  mergePullRequest(origin, 'feature/b', '--squash');
  await ann.call('add_phases', { phases: [{ id: 'rider', name: 'Rider' }] });
  await ann.land('a');
  const merged = mergePullRequest(origin, 'feature/a', '--squash');
  sync(clones[0]);
  const person = origin.clone();
  person.git('revert', '--no-edit', merged);
  person.git('push', '-q', 'origin', 'main:revert');
  mergePullRequest(origin, 'revert', how);
  sync(clones[0]);
  // The squash drops the message by which a revert is known. The next pull request brings back what it removed.
  if (how === '--squash') {
    await ann.call('add_phases', { phases: [{ id: 'next', name: 'Next' }] });
    await ann.land('next');
    mergePullRequest(origin, 'feature/next', how);
  }
  for (const repo of [clones[0], origin.clone()]) {
    expect(statuses(repo)).toMatchObject({ a: 'pending', b: 'completed', rider: 'pending' });
    verified(repo);
  }
});

test.each(WAYS)('revert_phase undoes a pull request that was merged with %s', async (how) => {
  const { origin, clones, ann } = await protectedTeam(['a']);
  await ann.work('a', { 'one.txt': '1' });
  await ann.call('commit_phase', { phase_id: 'a', commit_message: 'One' });
  clones[0].write('two.txt', '2');
  await ann.call('complete_phase', { phase_id: 'a', summary: 'Two' });
  const merged = mergePullRequest(origin, 'feature/a', how);
  sync(clones[0]);
  expect((await ann.call('complete_phase', { phase_id: 'a', summary: 'Two' })).merge_commit).toBe(merged);
  mergePullRequest(origin, (await ann.call('revert_phase', { phase_id: 'a' })).branch, '--squash');
  sync(clones[0]);
  for (const repo of [clones[0], origin.clone()]) {
    expect(statuses(repo).a).toEqual('pending');
    expect(repo.has('one.txt')).toEqual(false);
    expect(repo.has('two.txt')).toEqual(false);
    verified(repo);
  }
});
