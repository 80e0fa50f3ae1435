// @module-tag slow
import { describe, expect, it } from 'vitest';
import { createTeam, expectSoundLog, mergePullRequest, protectMain, sync } from '../team/team.js';
import { project, refusedRewind, statuses } from './story.js';

async function shared(rules) {
  const { repo, agent } = await project({ rules: { remote: 'origin', ...rules } });
  repo.git('init', '-q', '--bare', '../origin.git');
  repo.git('remote', 'add', 'origin', repo.path('../origin.git'));
  repo.git('push', '-qu', 'origin', 'main');
  await agent.call('checkpoint', { label: 'start' });
  return { repo, agent, other: repo.clone(repo.path('../origin.git')) };
}

/** Publishes phase a with two commits, and lets another clone merge it with the given Git command. */
async function mergedBy(...merge) {
  const { repo, agent, other } = await shared({ land: 'push' });
  await agent.work('a', { 'one.txt': '1\n' });
  await agent.call('commit_phase', { phase_id: 'a', commit_message: 'One' });
  repo.write('two.txt', '2\n');
  await agent.call('complete_phase', { phase_id: 'a', summary: 'Two' });
  other.write('theirs.txt', 'theirs\n');
  other.commitAll('Theirs');
  other.git('fetch', '-q');
  other.git(...merge);
  if (other.git('status', '--porcelain')) other.commitAll('Squashed');
  other.git('push', '-q');
  expect(repo.cli(['sync']).status).toBe(0);
  expect(repo.cli(['audit', 'verify', '--json']).json).toMatchObject({ ok: true, verified: 1 });
  return { repo, agent };
}

describe('rewinding in team mode', () => {
  it('lands on the remote first', async () => {
    const { repo, agent, other } = await shared();
    await agent.land('a');
    const { commit } = await agent.call('rewind', { to: 'start' });
    other.git('pull', '-q');
    expect([repo, other].map((clone) => clone.git('rev-parse', 'main'))).toEqual([commit, commit]);
    expect(other.has('a.txt')).toBe(false);
    expect((await statuses(await other.agent())).a).toBe('pending');
    expect(other.cli(['audit', 'verify', '--json']).json).toMatchObject({ ok: true, verified: 2 });
  });

  it('is a turn, which can be taken back', async () => {
    const { repo, agent, other } = await shared();
    await agent.land('a');
    const { head, previous_head } = await agent.call('rewind', { to: 'start' });
    expect((await agent.call('get_history')).head).toBe(head);
    expect((await agent.call('rewind', { to: previous_head })).redone).toEqual(['a']);
    other.git('pull', '-q');
    expect(other.has('a.txt')).toBe(true);
    expect(repo.git('status', '--porcelain')).toBe('');
    expect(other.cli(['audit', 'verify', '--json']).json).toMatchObject({ ok: true, verified: 3 });
  });

  it('takes back edits of the plan that no commit holds', async () => {
    const { repo, agent } = await shared();
    await agent.land('a');
    await agent.call('add_phases', { phases: [{ id: 'late', name: 'Late' }] });
    expect((await agent.call('rewind', { to: 'start' })).removed).toEqual(['late']);
    expect(await statuses(agent)).toEqual({ a: 'pending', b: 'pending', c: 'pending' });
    expect(repo.git('status', '--porcelain')).toBe('');
  });

  it('checks the result with what other clones have pushed', async () => {
    const { repo, agent, other } = await shared({ checks: 'clean', verify: 'test ! -f needs-a || test -f a.txt' });
    await agent.land('a');
    other.git('pull', '-q');
    other.write('needs-a', '');
    const tip = other.commitAll('Use a');
    other.git('push', '-q');
    expect((await agent.refused('rewind', { to: 'start' })).code).toBe('VERIFY_FAILED');
    expect(repo.git('ls-remote', '--refs', 'origin')).toBe(`${tip}\trefs/heads/main`);
  });

  it.each(['--no-ff', '--squash'])('goes by pull request on a protected base; merged with %s', async (how) => {
    const { origin, clones } = createTeam(1, { phases: ['a', 'b'], rules: { checks: 'clean', verify: 'true' } });
    const [repo, agent] = [clones[0], await clones[0].agent()];
    await agent.call('checkpoint', { label: 'start' });
    await agent.land('a');
    protectMain(origin);

    const { branch, ...offered } = await agent.call('rewind', { to: 'start' });
    expect(offered).toMatchObject({ status: 'waiting', undone: ['a'], checks: [{ passed: true }] });
    expect(repo.has('a.txt')).toBe(true);
    expect((await statuses(agent)).a).toBe('completed');
    expect(await agent.call('rewind', { to: 'start' })).toMatchObject({ branch });
    await agent.call('checkpoint', { label: 'offered' });
    const merged = mergePullRequest(origin, branch, how);
    sync(repo);
    expect(repo.has('a.txt')).toBe(false);
    expect((await statuses(agent)).a).toBe('pending');

    const { head } = await agent.call('rewind', { to: 'start' });
    expect((await agent.call('get_history')).head).toEqual(head);
    expect(repo.git('rev-parse', 'main')).toEqual(merged);
    expect(repo.git('status', '--porcelain')).toBe('');
    expectSoundLog(origin);

    mergePullRequest(origin, (await agent.call('rewind', { to: 'offered' })).branch, how);
    expect(await agent.call('rewind', { to: 'offered' })).toMatchObject({ redone: ['a'], files: [] });
    expect(repo.has('a.txt')).toBe(true);
    expect((await statuses(agent)).a).toBe('completed');
    expect((await agent.call('rewind', { to: 'start' })).status).toBe('waiting');
    expectSoundLog(origin);
  });

  it('undoes a squashed pull request', async () => {
    const { repo, agent } = await mergedBy('merge', '--squash', 'origin/feature/a');
    const { files, branch } = await agent.call('rewind', { to: 'start' });
    expect(files).toEqual(['one.txt', 'two.txt']);
    mergePullRequest(repo.at('../origin.git'), branch, '--no-ff');
    sync(repo);
    expect(repo.has('theirs.txt')).toBe(true);
    expect((await statuses(agent)).a).toBe('pending');
    expect(repo.cli(['audit', 'verify']).status).toBe(0);
  });

  it('refuses to undo only the last commit of a rebased pull request', async () => {
    const { repo, agent } = await mergedBy('cherry-pick', 'HEAD..origin/feature/a');
    expect((await refusedRewind(repo, agent, 'start')).message).toContain('only part of it');
  });
});
