import { expect, test } from 'vitest';
import { createTeam, sync } from '../features/team/team.js';
import { Repo } from '../support/repo.js';

const SLOW = { tags: 'slow' };
const treeOf = (repo) => repo.git('ls-tree', '-r', '--name-only', 'main').split('\n');
const phasesIn = (repo) => repo.cli(['audit', '--json']).json.records.map(({ phase }) => phase);
const ignoring = (name, rules = {}) =>
  Repo.create({ phases: ['a', 'b', 'c'], rules, files: { '.gitignore': `${name}\n` } });

test('an ignored log stays out of the commit, which seals nothing', async () => {
  const repo = ignoring('AGENTS.md');
  const { warnings } = await (await repo.agent()).land('a');
  expect(warnings.join()).toContain('Git ignores AGENTS.md, so the log is local');
  expect(treeOf(repo)).not.toContain('AGENTS.md');
  expect(repo.git('log', '--format=%B')).not.toContain('Phaseline-Entry');
  expect(repo.read('AGENTS.md')).toContain('Did a');
});

test.for(['auto', 'worktree'])(
  'a local log and its archives outlast failing and switching: %s',
  SLOW,
  async (workspace) => {
    const repo = ignoring('AGENTS.md', { audit_size: 0, workspace });
    const agent = await repo.agent();
    await agent.land('a');
    await agent.work('b', { '.gitignore': 'other\n' });
    await agent.call('fail_phase', { phase_id: 'b', error_log: 'It broke' });
    repo.git('switch', '-qc', 'side', 'main^');
    repo.git('switch', '-q', 'main');
    await agent.land('b');
    repo.git('clean', '-fdq');
    expect(treeOf(repo)).toEqual(['.gitignore', 'PLAN.md', 'README.md', 'SPEC.md', 'a.txt', 'b.txt']);
    expect(repo.git('status', '--porcelain')).toBe('');
    expect(phasesIn(repo)).toEqual(['a', 'b', 'b']);
    for (const checkout of [repo, repo.clone()]) {
      const { json } = checkout.cli(['audit', 'verify', '--json']);
      expect(json).toMatchObject({ ok: true, verified: 0 });
      expect(json.warnings.join()).toContain('the log is local');
    }

    repo.write('.gitignore', '');
    repo.git('commit', '-qam', 'Share the log');
    await agent.land('c');
    expect(phasesIn(repo.clone())).toEqual(['a', 'b', 'b', 'c']);
    expect(repo.has('.phaseline/audit/.gitignore')).toBe(false);
  },
);

test.for(['PLAN.md', 'SPEC.md'])('an ignored %s stays out, and the log is sealed', SLOW, async (name) => {
  const repo = ignoring(name);
  const agent = await repo.agent();
  expect((await agent.land('a')).warnings.join()).toContain(`Git ignores ${name}`);
  await agent.work('b', { 'b.txt': '' });
  await agent.call('fail_phase', { phase_id: 'b', error_log: 'It broke' });
  expect(treeOf(repo)).not.toContain(name);
  expect(repo.has('SPEC.md')).toBe(true);
  expect(repo.read('PLAN.md').match(/completed|failed/g)).toEqual(['completed', 'failed']);
  for (const checkout of [repo, repo.clone()])
    expect(checkout.cli(['audit', 'verify', '--json']).json).toMatchObject({ ok: true, verified: 2 });
});

test('a tracked log is committed, whatever the ignore rules or a phase say', SLOW, async () => {
  const repo = Repo.create({ phases: ['a', 'b'] });
  const agent = await repo.agent();
  await agent.land('a');
  await agent.work('b', { '.gitignore': 'AGENTS.md\n' });
  repo.git('rm', '-q', '--cached', 'AGENTS.md');
  await agent.call('complete_phase', { phase_id: 'b', summary: 'Did b' });
  expect(repo.git('show', 'main:AGENTS.md')).toContain('Did b');
});

test('a local log is no news for the team', SLOW, async () => {
  const { origin, clones } = createTeam(1, { phases: ['a'], files: { '.gitignore': 'AGENTS.md\n' } });
  await (await clones[0].agent()).land('a');
  const landed = origin.git('rev-parse', 'main');
  sync(clones[0]);
  expect(origin.git('rev-parse', 'main')).toBe(landed);
  expect(treeOf(origin)).not.toContain('AGENTS.md');
  expect(phasesIn(clones[0])).toEqual(['a']);
});

test('a squash landing with a local log is not taken for missing', SLOW, async () => {
  const repo = ignoring('AGENTS.md', { merge_style: 'squash' });
  await (await repo.agent()).land('a');
  const { json } = repo.cli(['audit', 'verify', '--json']);
  expect(json).toMatchObject({ ok: true, verified: 0, unchecked: 1 });
  expect(json.rewritten).toBeUndefined();
});
