import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { filesIn } from '../crash/picture.js';
import { statuses } from '../features/history/story.js';
import { mergePullRequest, protectMain, refsOf, sync } from '../features/team/team.js';
import { controlFiles, faults, freshClone, verify } from '../scenarios/rewriting.js';
import { isolatedEnv, Repo, tempFolder } from '../support/repo.js';
import { done, expectTidy } from '../support/watch.js';
import { unpack } from './snapshot.mjs';

/** A project as the release left it; the record.mjs beside it tells its story. */
async function open(name) {
  const folder = tempFolder();
  const repo = new Repo(join(folder, 'project'), isolatedEnv(folder));
  unpack(readFileSync(new URL(`${name}.yaml`, import.meta.url), 'utf8'), folder, repo.env);
  return { repo, agent: await repo.agent() };
}

function expectLandedWhole(repo, id) {
  expect(repo.git('show', `main:${id}.txt`, `main:${id}.new`)).toBe(`${id}\nuncommitted\nuntracked`);
  expect(repo.git('log', '--format=%s', 'main')).toContain(`Begin ${id}`);
  const ignored = Object.entries(filesIn(repo.root)).filter(([name]) => name.endsWith(`${id}.log`));
  expect(ignored.map(([, text]) => text)).toEqual(['ignored\n']);
}

function expectSound(repo) {
  expect(repo.cli(['audit', 'verify'])).toMatchObject({ status: 0 });
  expect(repo.git('fsck', '--no-dangling', '--no-progress')).toBe('');
  expect(repo.read('PLAN.md')).toContain('# Typed by hand.');
  expect(repo.has('.phaseline/broken')).toBe(false);
}

describe.skipIf(process.platform === 'win32')('a project that commit 9f6a4de left', () => {
  test('in mid-flight is finished, and rewound to a checkpoint of that time', async () => {
    const { repo, agent } = await open('9f6a4de/mid-flight');
    const state = await agent.call('get_project_state');
    expect(state.warnings ?? []).toEqual([]);
    expect(state.running.map(({ id }) => id)).toEqual(['running', 'reviewed']);
    expect(await statuses(agent)).toMatchObject({ second: 'completed', locked: 'failed', parked: 'deferred' });

    await agent.call('complete_phase', done('reviewed'));
    expect(repo.read('AGENTS.md')).toContain('Looks right');
    await agent.call('complete_phase', done('running'));
    expect(await agent.call('start_phase', { phase_id: 'parked' })).toMatchObject({ attempt: 1 });
    await agent.call('complete_phase', done('parked'));
    for (const id of ['running', 'parked']) expectLandedWhole(repo, id);

    expect((await agent.refused('start_phase', { phase_id: 'locked' })).code).toBe('PHASE_LOCKED');
    expect(repo.cli(['unlock', 'locked']).status).toBe(0);
    const { attempt, previous_attempts } = await agent.work('locked', { 'locked.txt': 'at last\n' });
    expect(attempt).toBe(4);
    const third = previous_attempts.find(({ attempt }) => attempt === 3);
    expect(repo.git('show', `${third.saved_ref}:locked.txt`)).toBe('attempt 3');
    await agent.call('complete_phase', done('locked'));
    expectTidy(repo);

    const session = { session_file: 'findings.json' };
    expect((await agent.call('obo_get_item', { ...session, item_id: 1 })).resolution).toBe('Works as designed');
    expect(await agent.call('obo_next', session)).toMatchObject({ id: 2, title: 'Open' });
    await agent.call('obo_mark_complete', { ...session, item_id: 2, resolution: 'Fixed' });
    expect(new Set(Object.values(await statuses(agent)))).toEqual(new Set(['completed']));
    const attempts = repo.cli(['audit', '--json']).json.records.filter(({ type }) => type === 'attempt');
    expect(attempts.map(({ phase }) => phase).join(' ')).toBe(
      'first locked locked locked second reviewed running parked locked',
    );
    expectSound(repo);

    // One of the phases was reviewed, so the rewind is a person's.
    const { undone } = repo.cli(['rewind', 'after-first', '--json']).json;
    expect(undone).toEqual(['locked', 'parked', 'running', 'reviewed', 'second']);
    expect(repo.git('ls-files', '*.txt', '*.new')).toBe('first.txt');
    expect(await statuses(agent)).toMatchObject({ first: 'completed', second: 'pending', running: 'pending' });
    expectSound(repo);
  });

  test.each([false, true])(
    'whose records a rebase dropped gets them back (a call came between: %s)',
    { tags: 'slow' },
    async (between) => {
      const { repo, agent } = await open('9f6a4de/landed');
      const files = controlFiles(repo);
      repo.git('switch', '-qc', 'upstream', 'main~3');
      repo.commitAll('Moved on');
      repo.git('switch', '-q', 'main');
      repo.git('rebase', '-q', 'upstream');
      expect(repo.has('AGENTS.md')).toBe(false);
      if (between) await agent.call('checkpoint', { label: 'Unaware' });

      expect(repo.cli(['restore', '--json']).json.restored).toEqual(expect.arrayContaining(['PLAN.md', 'SPEC.md']));

      expect(controlFiles(repo).slice(0, 2)).toEqual(files.slice(0, 2));
      expect(repo.cli(['restore', '--json']).json.restored).toEqual([]);
      expect(repo.cli(['audit', 'verify']).stderr).toContain('phaseline audit reseal');
      const byAgent = repo.cli(['audit', 'reseal', '--json'], { env: { CLAUDECODE: '1' } });
      expect(byAgent.json.error.code).toBe('APPROVAL_REQUIRED');
      const { resealed } = repo.cli(['audit', 'reseal', '--json']).json;
      expect(resealed.map(({ phase }) => phase)).toEqual(['one', 'two', 'three']);
      expect(repo.read('AGENTS.md')).toMatch(/\*\*resealed\*\* by `Tester` via cli/);
      expect(repo.git('status', '--porcelain')).toBe('');

      await agent.land('next');
      repo.git('switch', '-q', 'upstream');
      repo.git('merge', '-q', '--squash', 'main');
      repo.commitAll('Squashed as well');
      const clone = freshClone(repo);
      expect(verify(clone).sealed.filter(({ by }) => by === 'person')).toHaveLength(3);
      clone.edit('AGENTS.md', 'Did three', 'Did more');
      expect(faults(clone)).toEqual(['altered three']);
    },
  );

  test('killed in the middle of a landing is recovered by a read', async () => {
    const { repo, agent } = await open('9f6a4de/interrupted');
    expect(repo.has('.git/phaseline/intent.json')).toBe(true);
    expect(await statuses(agent)).toEqual({ landing: 'completed', next: 'pending' });
    expect(repo.has('.git/phaseline/intent.json')).toBe(false);
    await agent.land('next');
    expectLandedWhole(repo, 'landing');
    expectTidy(repo);
    expectSound(repo);
  });

  test.for([true, false])(
    'with pull requests open finishes (its records branch is merged: %s)',
    { tags: 'slow' },
    async (isMerged) => {
      const { repo, agent } = await open('9f6a4de/published');
      const origin = repo.at('../origin.git');
      protectMain(origin);
      const records = origin.git('branch', '--list', '--format=%(refname:short)', 'phaseline/records-*');
      mergePullRequest(origin, 'feature/open', '--squash');
      expect(sync(repo).completed).toEqual(['open']);
      await agent.land('next');
      if (isMerged) mergePullRequest(origin, records, '--no-ff');
      mergePullRequest(origin, 'feature/next', '--squash');

      const fresh = origin.clone();
      expect(fresh.cli(['status', '--json']).json.counts.completed).toBe(3);
      expect(fresh.cli(['audit', 'verify', '--json']).json).toMatchObject({ ok: true, verified: 3 });
      expect(sync(repo).warnings).toBeUndefined();
      expect(repo.git('rev-parse', 'main')).toBe(origin.git('rev-parse', 'main'));
      expect(refsOf(origin)).toEqual(['refs/heads/main', `refs/heads/${records}`]);
      expectSound(repo);
    },
  );

  test('with a claim on the remote, running in the root, is landed there', async () => {
    const { repo, agent } = await open('9f6a4de/claimed');
    const origin = repo.at('../origin.git');
    const other = await origin.clone().agent();
    expect((await other.refused('start_phase', { phase_id: 'claimed' })).code).toBe('ALREADY_RUNNING');
    await agent.call('complete_phase', done('claimed'));
    expectLandedWhole(repo, 'claimed');
    expect(origin.git('for-each-ref', '--format=%(refname) %(objectname)')).toBe(
      `refs/heads/main ${repo.git('rev-parse', 'main')}`,
    );
    expectSound(repo);
  });
});

describe.skipIf(process.platform === 'win32')('a project that commit fa4c92c left', () => {
  test('with clean checks and reused worktrees is finished', async () => {
    const { repo, agent } = await open('fa4c92c/clean-checks');
    const state = await agent.call('get_project_state');
    expect(state.warnings ?? []).toEqual([]);
    expect(state.running.map(({ id }) => id)).toEqual(['running', 'reviewed', 'broken']);

    expect((await agent.refused('complete_phase', done('reviewed'))).code).toBe('REVIEW_REQUIRED');
    expect(repo.cli(['approve', 'reviewed']).status).toBe(0);
    await agent.call('complete_phase', done('reviewed'));
    await agent.call('complete_phase', done('running'));

    expect((await agent.refused('complete_phase', done('broken'))).code).toBe('VERIFY_FAILED');
    rmSync(repo.path('.phaseline/worktrees/slot-3/broken.bug'));
    await agent.call('complete_phase', done('broken'));

    expect(repo.cli(['status']).stdout).toContain('Which port?');
    expect(repo.cli(['answer', 'asked', '8080']).status).toBe(0);
    await agent.land('asked');
    expect(await agent.call('start_phase', { phase_id: 'parked' })).toMatchObject({ attempt: 1 });
    await agent.call('complete_phase', done('parked'));
    await agent.land('next');

    for (const id of ['running', 'parked']) expectLandedWhole(repo, id);
    expect(new Set(Object.values(await statuses(agent)))).toEqual(new Set(['completed']));
    expect(repo.git('status', '--porcelain')).toBe('');
    expect(repo.branches()).toEqual(['main']);
    expect(repo.read('SPEC.md')).toContain('brief_changes: enforce');
    expectSound(repo);
  });

  test('gives its idle worktree to the next phase, and keeps one clean checkout', async () => {
    const { repo, agent } = await open('fa4c92c/clean-checks');
    const { workspace } = await agent.work('next', { 'next.txt': 'next\n' });
    expect(workspace).toBe(repo.path('.phaseline/worktrees/slot-4'));
    expect(await agent.call('complete_phase', done('next'))).not.toHaveProperty('trash');
    expect(repo.git('worktree', 'list').match(/phaseline\/checks\//g)).toHaveLength(1);
  });

  test('with no checks key, and a failed check in the root, is finished', async () => {
    const { repo, agent } = await open('fa4c92c/no-checks-key');
    expect((await agent.refused('complete_phase', done('rooted'))).code).toBe('VERIFY_FAILED');
    rmSync(repo.path('rooted.bug'));
    await agent.call('complete_phase', done('rooted'));
    await agent.land('next');
    expectLandedWhole(repo, 'rooted');
    expect(repo.git('status', '--porcelain', '-b')).toBe('## main');
    expect(repo.branches()).toEqual(['main']);
    expectSound(repo);
  });
});
