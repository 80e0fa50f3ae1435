// @module-tag slow
import { readdirSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { appendRecords } from '../../../src/files/audit-log/log-file.js';
import { createTeam } from '../../features/team/team.js';
import { Repo } from '../../support/repo.js';
import { startDashboard } from './dashboard.js';

test('each phase is in the lane that says what it waits for', async () => {
  const repo = Repo.create({
    phases: [
      { id: 'done', status: 'completed' },
      { id: 'free', depends_on: ['done'], parallel: true },
      { id: 'busy', parallel: true, file_scope: ['src/'] },
      { id: 'later', depends_on: ['busy'] },
      { id: 'blocked', status: 'blocked', blocker: 'No keys yet' },
      { id: 'gated', require_approval: true },
      { id: 'gated-later', require_approval: true, depends_on: ['busy'] },
      { id: 'denied', require_approval: true, approval_status: 'denied' },
      { id: 'locked', status: 'failed', attempts: 3 },
      { id: 'session', kind: 'session' },
      { id: 'session.1', parent: 'session' },
      { id: 'alone' },
      { id: 'overlapping', parallel: true, file_scope: ['src/a.js'] },
      { id: 'put-off', parallel: true, status: 'deferred' },
    ],
  });
  repo.cli(['start', 'busy']);
  const { cards } = await (await startDashboard(repo)).read('board');

  expect(
    Object.fromEntries(cards.map(({ id, lane, kind, asks }) => [id, [lane ?? kind, asks].join(' ').trim()])),
  ).toEqual({
    done: 'done',
    free: 'ready',
    busy: 'running',
    later: 'waiting',
    blocked: 'waiting',
    gated: 'person approval',
    'gated-later': 'waiting approval',
    denied: 'waiting',
    locked: 'person unlock',
    session: 'session',
    'session.1': 'item',
    alone: 'waiting',
    overlapping: 'waiting',
    'put-off': 'ready',
  });
  expect(
    cards
      .filter(({ lane }) => lane === 'ready')
      .map(({ id }) => id)
      .sort(),
  ).toEqual(repo.cli(['status', '--json']).json.available.sort());
  expect(cards.filter(({ held_by }) => held_by === 'busy').map(({ id }) => id)).toEqual(['alone', 'overlapping']);
  expect(cards[4].note).toBe('No keys yet');
});

test('a review covers only the commit that was shown, and is recorded as made on the web', async () => {
  const repo = Repo.create({ phases: ['a'], rules: { require_review: true } });
  const [agent, { read, act }] = await Promise.all([repo.agent(), startDashboard(repo)]);
  const complete = () => agent.try('complete_phase', { phase_id: 'a', summary: 'Done' });
  const approve = ({ seen }) => act('set_approval', { phase_id: 'a', approval_status: 'approved', seen });
  await agent.work('a', { 'a.txt': 'first\n' });
  await complete();
  const shown = await read('panel', { phase_id: 'a' });
  expect(shown.changes.committed[0].patch).toContain('+first');

  repo.write('a.txt', 'second\n');
  await complete();
  expect((await approve(shown)).error.message).toContain('has changed since it was shown');
  expect((await complete()).error.code).toBe('REVIEW_REQUIRED');

  expect((await approve(await read('panel', { phase_id: 'a' }))).review).toMatchObject({ by: 'Tester', via: 'web' });
  expect((await complete()).status).toBe('completed');
});

test('the panel gives small patches as text, and leaves a large one to be fetched', async () => {
  const repo = Repo.create({ phases: ['a'], rules: { require_review: true } });
  const [agent, { read }] = await Promise.all([repo.agent(), startDashboard(repo)]);
  const shown = () => read('panel', { phase_id: 'a' });
  expect(await shown()).toMatchObject({ changes: { committed: [], uncommitted: [] } });

  await agent.work('a', { 'a.txt': 'first\n' });
  await agent.try('complete_phase', { phase_id: 'a', summary: 'Done' });
  repo.write('b.txt', 'second\n');
  const commit = repo.git('rev-parse', 'feature/a');
  expect(await shown()).toMatchObject({
    phase: { id: 'a' },
    seen: commit,
    commit,
    review_reason: 'require_review is on',
    changes: {
      committed: [{ patch: expect.stringContaining('+first') }],
      uncommitted: [{ patch: expect.stringContaining('+second') }],
    },
  });

  repo.write('b.txt', 'a long line of text\n'.repeat(110_000));
  repo.edit('SPEC.md', '# Spec', '# Other');
  const { uncommitted, controls } = (await shown()).changes;
  expect(controls).toContainEqual(expect.objectContaining({ patch: expect.stringContaining('+# Other') }));
  expect(uncommitted[0].patch).toBeUndefined();
  const { patch } = await read('patch', { phase_id: 'a', id: uncommitted[0].id });
  expect(patch.match(/^\+a long line of text$/gm)).toHaveLength(110_000);
});

test('checks name the commit under review for as long as its code is what they saw', async () => {
  const repo = Repo.create({ phases: [{ id: 'a', parallel: true }], rules: { verify: 'true', require_review: true } });
  const [agent, { read }] = await Promise.all([repo.agent(), startDashboard(repo)]);
  const workspace = repo.at((await agent.work('a', { 'a.txt': '' })).workspace);
  await agent.try('complete_phase', { phase_id: 'a', summary: 'Done' });
  workspace.git('commit', '--allow-empty', '-qm', 'Same code');
  const { commit } = await read('panel', { phase_id: 'a' });
  const checks = () => read('checks', { phase_id: 'a' }).then((it) => [it.commit, it.out_of_date]);
  expect(await checks()).toEqual([commit, undefined]);

  repo.edit('SPEC.md', 'verify: "true"', 'verify: "false"');
  repo.cli(['approve', '--rules']);
  expect(await checks()).toEqual([commit, 'The verify commands have changed since.']);
});

test("a page started from an agent's shell opens no gate", async () => {
  const phases = [
    { id: 'a', require_approval: true },
    { id: 'b', status: 'failed', attempts: 3 },
  ];
  const repo = Repo.create({ phases });
  const { act } = await startDashboard(repo, { env: { PHASELINE_AGENT: 'builder' } });

  await act('set_approval', { phase_id: 'a', approval_status: 'approved' });
  expect(repo.cli(['start', 'a', '--json']).json.error.code).toBe('APPROVAL_REQUIRED');
  expect((await act('unlock', { phase_id: 'b' })).error.code).toBe('PHASE_LOCKED');
  expect((await act('answer', { phase_id: 'a', answer: 'Yes' })).error.code).toBe('APPROVAL_REQUIRED');
});

test("a retry does not show the last attempt's check output as its own", async () => {
  const repo = Repo.create({ phases: ['a'], rules: { verify: 'echo broken; false' } });
  const [agent, { read }] = await Promise.all([repo.agent(), startDashboard(repo)]);
  await agent.work('a', { 'a.txt': '' });
  await agent.refused('complete_phase', { phase_id: 'a', summary: 'Done' });
  expect(await read('checks', { phase_id: 'a' })).toMatchObject({
    running: false,
    output: expect.stringContaining('broken'),
    results: [{ passed: false }],
  });

  await agent.call('fail_phase', { phase_id: 'a', error_log: 'No' });
  expect(Date.parse((await read('checks', { phase_id: 'a' })).left_at)).toBeGreaterThan(0);
  await agent.work('a');
  expect((await read('checks', { phase_id: 'a' })).output).toBeUndefined();
});

test('a phase that a teammate starts appears as running on their machine', async () => {
  const [mine, theirs] = createTeam(2, { phases: ['a'] }).clones;
  const { read } = await startDashboard(mine);

  expect(theirs.cli(['start', 'a', '--executor', 'teammate']).status).toBe(0);
  await expect
    .poll(async () => (await read('board')).cards[0], { timeout: 60_000 })
    .toMatchObject({ lane: 'running', attempt: { executor: 'teammate', machine: expect.any(String) } });
});

test('only the landings that a revert or a rewind took off the base count as undone', async () => {
  const repo = Repo.create({ phases: ['a', 'b', 'c'] });
  const [agent, { read }] = await Promise.all([repo.agent(), startDashboard(repo)]);
  const undone = async () => {
    const { records, undone } = await read('audit');
    const entry = (id) => records.find((record) => record.id === id);
    return undone.map(([id, how]) => `${entry(id).phase} ${entry(id).attempt} ${how}`).sort();
  };
  await agent.land('a');
  await agent.call('checkpoint', { label: 'one' });
  await agent.land('b');
  await agent.call('checkpoint', { label: 'two' });
  expect(await undone()).toEqual([]);

  expect(repo.cli(['rewind', 'one']).status).toBe(0);
  expect(await undone()).toEqual(['b 1 rewound']);
  await agent.land('b', { 'other.txt': '' });
  expect(await undone()).toEqual(['b 1 rewound']);
  expect(repo.cli(['rewind', 'two']).status).toBe(0);
  expect(await undone()).toEqual(['b 2 rewound']);
  expect(repo.cli(['revert', 'a']).status).toBe(0);
  await agent.land('a');
  expect(await undone()).toEqual(['a 1 reverted', 'b 2 rewound']);
});

test('an archive is missed even when AGENTS.md no longer names it', async () => {
  const repo = Repo.create({ phases: ['a'] });
  const decision = (n) => ({
    type: 'decision',
    id: n.toString(16).padStart(12, '0'),
    date: '2026-01-01T00:00:00Z',
    action: 'unlocked',
    via: 'cli',
  });
  let { log } = appendRecords(undefined, []);
  for (let from = 0; from < 2000; from += 100) {
    const grown = appendRecords(
      log,
      Array.from({ length: 100 }, (_, n) => decision(from + n)),
    );
    for (const { name, bytes } of grown.archives) repo.write(`.phaseline/audit/${name}`, bytes);
    log = grown.log;
  }
  repo.write('AGENTS.md', log.bytes);
  const [oldest] = readdirSync(repo.path('.phaseline/audit')).sort();
  expect(repo.read('AGENTS.md')).not.toContain(oldest);
  const { read } = await startDashboard(repo);
  expect((await read('audit', { limit: 1 })).warnings).toEqual([]);

  rmSync(repo.path(`.phaseline/audit/${oldest}`));
  expect((await read('audit', { limit: 1 })).warnings).toEqual([expect.stringContaining('this log is incomplete')]);
});

test('the turns route lists what get_history does', async () => {
  const repo = Repo.create({ phases: ['a'] });
  repo.cli(['checkpoint', 'one']);
  const { read } = await startDashboard(repo);

  const reply = await read('turns');
  const agent = await repo.agent();
  expect(reply.turns.at(-1).label).toBe('one');
  const { session, head, total, turns } = await agent.call('get_history', {});
  expect(reply).toMatchObject({ session, head, total, turns });
});
