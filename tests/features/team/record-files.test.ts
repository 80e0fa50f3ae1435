// @module-tag slow

import { expect, test } from 'vitest';
import {
  expectLevel,
  logOf,
  mergedAs,
  protectedTeam,
  recordFiles,
  statuses,
  verified,
  WAYS,
} from './protected-base.js';
import { createTeam, mergePullRequest, refsOf, sync } from './team.js';

test.each(WAYS)('three open pull requests merge with %s, and a fresh clone sees and verifies them', async (how) => {
  const phases = ['a', { id: 'b', parallel: true }, 'c', { id: 'd', depends_on: ['a', 'b', 'c'] }];
  const { origin, clones, ann, bob } = await protectedTeam(phases);
  await ann.land('a');
  await ann.land('b');
  await bob.land('c');
  expect(origin.git('diff', '--name-only', 'main', 'feature/b')).toMatch(/^\.phaseline\/audit\/pull-\S+\.md\nb\.txt$/);
  const [c, a, b] = ['c', 'a', 'b'].map((id) => mergePullRequest(origin, `feature/${id}`, how));

  const fresh = origin.clone();
  fresh.git('remote', 'set-url', 'origin', fresh.path('nowhere'));
  expect(statuses(fresh)).toEqual({ a: 'completed', b: 'completed', c: 'completed', d: 'pending' });
  expect(logOf(fresh)).toEqual(['a completed', 'b completed', 'c completed']);
  expect(mergedAs(fresh)).toEqual([a, b, c]);
  const { verified: count, rewritten } = verified(fresh);
  expect(count).toEqual(3);
  expect(rewritten).toEqual(undefined);
  expect(fresh.git('status', '--porcelain')).toEqual('');
  expect(fresh.cli(['diff', 'b']).stdout).toContain('+b');

  expect(sync(clones[1]).completed).toEqual(['a', 'b', 'c']);
  expect((await (await origin.clone().agent()).land('d')).status).toBe('waiting');
  mergePullRequest(origin, 'feature/d', how);
  expectLevel(origin, clones);
  expect(clones[0].read('PLAN.md').match(/status: completed/g)).toHaveLength(4);
  expect(clones[0].read('AGENTS.md').match(/Did \w/g)).toHaveLength(4);
});

test.each(
  WAYS.flatMap((how) => [
    [how, false],
    [how, true],
  ]),
)(
  "a repair replaces the record, keeps a reviewer's commit, and merges with %s (parallel: %s)",
  async (how, parallel) => {
    const { origin, clones, ann, bob } = await protectedTeam([{ id: 'a', parallel }, 'b', 'c']);
    await ann.call('update_phase', { phase_id: 'c', status: 'skipped', reason: 'Not needed' });
    await ann.land('a');
    const reviewer = origin.clone();
    reviewer.git('switch', '-q', 'feature/a');
    reviewer.write('review.txt', 'review');
    const suggestion = reviewer.commitAll('Suggestion');
    reviewer.git('push', '-q');
    if (!parallel) {
      await bob.land('b');
      mergePullRequest(origin, 'feature/b', how);
    }
    for (const [summary, files] of [
      ['Fixed', { 'fix.txt': 'fix' }],
      ['Fixed again', {}],
    ]) {
      await bob.work('a', files, { resume: true });
      const { status, warnings } = await bob.call('complete_phase', { phase_id: 'a', summary });
      expect(status).toEqual('waiting');
      expect(warnings).toEqual(undefined);
    }
    expect(recordFiles(origin, 'feature/a')).toHaveLength(parallel ? 1 : 2);
    origin.git('merge-base', '--is-ancestor', suggestion, 'feature/a');
    mergePullRequest(origin, 'feature/a', how);

    const fresh = origin.clone();
    expect(statuses(fresh)).toMatchObject({ a: 'completed', c: 'skipped' });
    expect(logOf(fresh).filter((line) => line[0] !== 'b')).toEqual(['c skipped', 'a completed']);
    expect(fresh.cli(['audit']).stdout).toContain('Fixed again');
    verified(fresh);
    expectLevel(origin, clones);
  },
);

test('a reopened phase stays open, and its second pull request completes it again', async () => {
  const { origin, clones, ann } = await protectedTeam(['a', 'b']);
  await ann.land('a');
  mergePullRequest(origin, 'feature/a', '--squash');
  sync(clones[0]);
  clones[0].edit('PLAN.md', 'status: completed', 'status: pending');
  await ann.land('b');
  mergePullRequest(origin, 'feature/b', '--squash');
  expect(statuses(origin.clone())).toEqual({ a: 'pending', b: 'completed' });
  await ann.land('a', { 'again.txt': '' });
  mergePullRequest(origin, 'feature/a', '--squash');
  expectLevel(origin, clones);
  for (const repo of [...clones, origin.clone()]) expect(statuses(repo)).toEqual({ a: 'completed', b: 'completed' });
});

test.each(['PLAN.md', 'AGENTS.md', '*.md'])(
  'a person may commit the folded %s while a pull request is open',
  async (files) => {
    const { origin, clones, ann, bob } = await protectedTeam(['a', 'b']);
    await ann.land('a');
    await bob.land('b');
    mergePullRequest(origin, 'feature/a', '--squash');
    for (const clone of clones) sync(clone);
    clones[0].git('add', `:(glob)${files}`);
    clones[0].git('commit', '-qm', 'Fold');
    clones[0].git('push', '-q', 'origin', 'main:fold');
    for (const branch of ['fold', 'feature/b']) mergePullRequest(origin, branch, '--squash');
    origin.git('branch', '-D', 'fold');
    const fresh = origin.clone();
    expect(statuses(fresh)).toEqual({ a: 'completed', b: 'completed' });
    expect(logOf(fresh)).toEqual(['a completed', 'b completed']);
    verified(fresh);
    sync(clones[0]);
    expectLevel(origin, clones);
  },
);

test('putting the folded files back with Git loses nothing and is no hand edit', async () => {
  const { origin, clones, ann } = await protectedTeam(['a', 'b'], { files: { 'AGENTS.md': '# Notes\n' } });
  await ann.land('a');
  mergePullRequest(origin, 'feature/a', '--squash');
  sync(clones[0]);
  clones[0].git('reset', '-q', '--hard');
  expect((await ann.call('get_project_state')).warnings).toEqual([]);
  expectLevel(origin, clones);
  expect(logOf(clones[0])).toEqual(['a completed']);
});

test('a shallow clone and a sparse one see the phase completed', async () => {
  const { origin, ann } = await protectedTeam(['a']);
  await ann.land('a');
  mergePullRequest(origin, 'feature/a', '--squash');
  for (const how of ['--depth=1', '--sparse']) {
    origin.git('clone', '-q', how, `file://${origin.root}`, `../clone${how}`);
    const clone = origin.at(`../clone${how}`);
    expect(statuses(clone)).toEqual({ a: 'completed' });
    expect(mergedAs(clone)).toEqual([how === '--sparse' ? origin.git('rev-parse', 'main') : undefined]);
    verified(clone);
  }
});

test('audit verify finds a record file that was altered, removed, made up, or merged without its work', async () => {
  const { origin, ann } = await protectedTeam(['a', 'b']);
  await ann.land('a');
  await ann.land('b');
  mergePullRequest(origin, 'feature/a', '--squash');
  const [a, b] = ['main', 'feature/b'].map((ref) => `.phaseline/audit/${recordFiles(origin, ref)[0]}`);
  const faultsAfter = (change) => {
    const repo = origin.clone();
    change(repo);
    return [
      repo.cli(['audit', 'verify', '--json']).json.error?.problems.map(({ kind }) => kind),
      statuses(repo).b === 'completed',
    ];
  };
  const altering = (repo) => repo.edit(a, 'Did a', 'Did more');
  expect(faultsAfter(altering)[0]).toEqual(['invented']);
  expect(faultsAfter((repo) => [altering(repo), repo.commitAll('Alter')])[0]).toEqual(['altered']);
  const altered = origin.clone();
  altering(altered);
  altered.commitAll('Alter');
  for (const command of ['status', 'audit'])
    expect(altered.cli([command, '--json']).json.warnings.join()).toContain('typed or changed by hand');
  expect(faultsAfter((repo) => [repo.git('rm', '-q', a), repo.commitAll('Remove')])[0]).toEqual(['removed']);
  const [kinds, counts] = faultsAfter((repo) => repo.write(b, `${origin.git('show', `feature/b:${b}`)}\n`));
  expect(kinds.includes('invented')).toEqual(true);
  expect(counts).toEqual(false);
  expect(faultsAfter((repo) => repo.git('cherry-pick', 'origin/feature/b'))[0]).toEqual(['missing_merge']);
});

test("looking at a pull request's branch does not complete its phase", async () => {
  const { origin, clones, ann } = await protectedTeam(['a']);
  await ann.land('a');
  clones[1].git('fetch', '-q');
  clones[1].git('switch', '-q', 'feature/a');
  verified(clones[1]);
  expect(mergedAs(clones[1]).filter(Boolean)).toEqual([]);
  expect(sync(clones[1]).completed).toEqual([]);
  clones[1].git('switch', '-q', 'main');
  expect(sync(clones[1]).waiting).toEqual(['a']);
  expect(refsOf(origin)).toContain('refs/heads/feature/a');
});

test('a repair outlives the merge of what it repairs', async () => {
  const { origin, clones, ann } = await protectedTeam(['a']);
  await ann.land('a');
  await ann.work('a', { 'fix.txt': '' }, { resume: true });
  mergePullRequest(origin, 'feature/a', '--squash');
  expect((await ann.call('complete_phase', { phase_id: 'a', summary: 'Fixed' })).status).toBe('waiting');
  sync(clones[1]);
  mergePullRequest(origin, 'feature/a', '--squash');
  expect(origin.clone().has('fix.txt')).toBe(true);
  verified(origin.clone());
});

test('a phase without changes has nothing to merge, and sync completes it', async () => {
  const { origin, clones, ann } = await protectedTeam(['a', { id: 'b', depends_on: ['a'] }]);
  expect(await ann.land('a', {})).toMatchObject({ status: 'waiting', next: expect.stringContaining('needs no pull') });
  expect(origin.git('diff', '--name-only', 'main', 'feature/a')).toBe('');
  for (const clone of clones) {
    expect(sync(clone).completed).toEqual(['a']);
    verified(clone);
  }
  await ann.land('b');
  mergePullRequest(origin, 'feature/b', '--squash');
  expectLevel(origin, clones);
  for (const repo of [...clones, origin.clone()]) {
    expect(statuses(repo)).toEqual({ a: 'completed', b: 'completed' });
    expect(logOf(repo)).toEqual(['a completed', 'b completed']);
    verified(repo);
  }
});

test.each(WAYS)('an entry verifies when a reviewer removed its record file before a merge with %s', async (how) => {
  const { origin, clones, ann } = await protectedTeam(['a', 'b']);
  await ann.land('a');
  const reviewer = origin.clone();
  reviewer.git('switch', '-q', 'feature/a');
  reviewer.git('rm', '-qr', '.phaseline/audit');
  reviewer.commitAll('Remove the record');
  reviewer.git('push', '-q');
  mergePullRequest(origin, 'feature/a', how);
  expect(sync(clones[0]).completed).toEqual(['a']);
  verified(clones[0]);
  await ann.land('b');
  mergePullRequest(origin, 'feature/b', how);
  expect(verified(origin.clone()).verified).toBe(2);
});

test('a small log is archived as it is folded', async () => {
  const ids = ['a', 'b', 'c', 'd', 'e', 'f'];
  const { origin, clones, ann } = await protectedTeam(ids, { rules: { land: 'push', audit_size: 1 } });
  for (const id of ids) {
    await ann.land(id);
    expect(sync(clones[1]).waiting).toEqual([id]);
    mergePullRequest(origin, `feature/${id}`, '--squash');
  }
  expectLevel(origin, clones);
  for (const repo of [...clones, origin.clone()]) {
    expect(logOf(repo)).toEqual(ids.map((id) => `${id} completed`));
    expect(verified(repo).verified).toBe(6);
  }
});

test('a log that Git ignores stays out of the record file, and gets the entry from the claim', async () => {
  const { origin, clones, ann } = await protectedTeam(['a'], { files: { '.gitignore': 'AGENTS.md\n' } });
  await ann.land('a');
  mergePullRequest(origin, 'feature/a', '--squash');
  const fresh = origin.clone();
  expect(statuses(fresh)).toEqual({ a: 'completed' });
  expect(logOf(fresh)).toEqual([]);
  expect(sync(clones[0]).completed).toEqual(['a']);
  expect(logOf(clones[0])).toEqual(['a completed']);
  expect(refsOf(origin)).toEqual(['refs/heads/main']);
});

test('an audit record that is taken from a claim still names its sandbox', async () => {
  const { origin, clones } = createTeam(1, {
    phases: ['a'],
    rules: { land: 'push' },
    files: { '.gitignore': 'AGENTS.md\n' },
  });
  const [clone] = clones;
  clone.cli(['run', '--', process.execPath, '-e', "require('fs').writeFileSync('a.txt', 'a')"]);
  mergePullRequest(origin, 'feature/a', '--squash');
  expect(sync(clone).completed).toEqual(['a']);
  expect(clone.cli(['audit', '--json']).json.records).toMatchObject([{ phase: 'a', sandbox: 'none' }]);
});
