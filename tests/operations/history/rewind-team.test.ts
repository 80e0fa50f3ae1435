// @module-tag slow
import { describe, expect, it } from 'vitest';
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
  it('undoes a pushed landing, and sync shares that', async () => {
    const { repo, agent, other } = await shared();
    await agent.land('a');
    await agent.call('rewind', { to: 'start' });
    expect(repo.cli(['sync']).status).toBe(0);
    other.git('pull', '-q');
    expect([other.has('a.txt'), (await statuses(await other.agent())).a]).toEqual([false, 'pending']);
    expect(other.cli(['audit', 'verify', '--json']).json).toMatchObject({ ok: true, verified: 2 });
  });

  it('undoes a squashed pull request', async () => {
    const { repo, agent } = await mergedBy('merge', '--squash', 'origin/feature/a');
    expect((await agent.call('rewind', { to: 'start' })).files).toEqual(['one.txt', 'two.txt']);
    expect([repo.has('theirs.txt'), (await statuses(agent)).a]).toEqual([true, 'pending']);
    expect(repo.cli(['audit', 'verify']).status).toBe(0);
  });

  it('refuses to undo only the last commit of a rebased pull request', async () => {
    const { repo, agent } = await mergedBy('cherry-pick', 'HEAD..origin/feature/a');
    expect((await refusedRewind(repo, agent, 'start')).message).toContain('only part of it');
  });
});
