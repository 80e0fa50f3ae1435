import { expect, test } from 'vitest';
import { Repo } from '../support/repo.js';
import { createTeam } from '../workflow/team/team.js';
import { startDashboard } from './dashboard.js';

test('each phase is in the lane that says what it waits for', async () => {
  const repo = Repo.create({
    phases: [
      { id: 'done', status: 'completed' },
      { id: 'free', depends_on: ['done'] },
      { id: 'busy', parallel: true },
      { id: 'later', depends_on: ['busy'] },
      { id: 'blocked', status: 'blocked', blocker: 'No keys yet' },
      { id: 'gated', require_approval: true },
      { id: 'gated-later', require_approval: true, depends_on: ['busy'] },
      { id: 'denied', require_approval: true, approval_status: 'denied' },
      { id: 'locked', status: 'failed', attempts: 3 },
      { id: 'session', kind: 'session' },
      { id: 'session.1', parent: 'session' },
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
  });
  expect(cards[4].note).toBe('No keys yet');
});

test('a review covers only the commit that was shown, and is recorded as made on the web', async () => {
  const repo = Repo.create({ phases: ['a'], rules: { require_review: true } });
  const [agent, { read, act }] = await Promise.all([repo.agent(), startDashboard(repo)]);
  const complete = () => agent.try('complete_phase', { phase_id: 'a', summary: 'Done' });
  const approve = ({ seen }) => act('set_approval', { phase_id: 'a', approval_status: 'approved', seen });
  await agent.work('a', { 'a.txt': 'first\n' });
  await complete();
  const shown = await read('phase', { phase_id: 'a' });
  expect(shown.committed).toContain('+first');

  repo.write('a.txt', 'second\n');
  await complete();
  expect((await approve(shown)).error.message).toContain('has changed since it was shown');
  expect((await complete()).error.code).toBe('REVIEW_REQUIRED');

  expect((await approve(await read('phase', { phase_id: 'a' }))).review).toMatchObject({ by: 'Tester', via: 'web' });
  expect((await complete()).status).toBe('completed');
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
