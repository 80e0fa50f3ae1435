import { expect, test } from 'vitest';
import { planOf } from '../../support/repo.js';
import { createTeam, expectSoundLog, sync } from '../team/team.js';
import { expectVerified, failOnce, TYPED, typedProject } from './typed-plan.js';

const slow = { tags: 'slow' };
const archive = (repo, ...flags) => repo.cli(['archive', '--json', ...flags]).json;

test(
  'finished phases and their briefs move to a committed file, and an id starts again at attempt 1',
  slow,
  async () => {
    const { repo, agent, phase } = await typedProject();
    const first = await failOnce(agent, 'schema');
    await agent.land('schema');
    const { file, archived } = archive(repo);
    expect(archived).toEqual(['schema']);
    expect(repo.git('status', '--porcelain')).toBe('');
    expect(repo.git('show', `HEAD:${file}`)).toMatch(
      /name: 'Database {2}schema' {3}# as agreed\n.*## schema\n\nTwo tables\./s,
    );
    expect(repo.read('PLAN.md')).toContain(
      TYPED.slice(TYPED.indexOf('# Plan')).replace('## schema\n\nTwo tables.\n\n', ''),
    );
    expect(await phase('api')).not.toHaveProperty('cannot_start');

    await agent.call('add_phases', { phases: [{ id: 'schema', name: 'Next' }] });
    expect(await agent.work('schema', { 'try.txt': 'again' })).toMatchObject({ attempt: 1, previous_attempts: [] });
    const second = await agent.call('fail_phase', { phase_id: 'schema', error_log: 'again' });
    expect([first, second].map(({ saved_ref }) => repo.git('show', `${saved_ref}:try.txt`))).toEqual([
      'broken',
      'again',
    ]);
    expect((await phase('schema')).previous_attempts).toMatchObject([{ attempt: 1, error: 'again' }]);
    expectVerified(repo);
  },
);

test('a whole plan leaves a clean one, which a rewind does not go back past', slow, async () => {
  const { repo, agent } = await typedProject({ rules: { merge_style: 'squash', audit_size: 2 } });
  await agent.call('checkpoint', { label: 'start' });
  for (const id of ['schema', 'api', 'docs']) await agent.land(id);
  const plan = repo.read('PLAN.md');
  expect(archive(repo, '--dry-run')).toMatchObject({ archived: ['schema', 'api', 'docs'], remaining: 0 });
  expect(repo.read('PLAN.md')).toBe(plan);
  const { file } = archive(repo);
  expect(repo.read(file)).toContain(plan.slice(0, plan.indexOf('# Plan')));
  expect(repo.read('PLAN.md')).toMatch(/phases: \[\]\n---\n# Plan\n\nIntro\.\n\n$/);
  expect(archive(repo)).toMatchObject({ archived: [] });
  expect((await agent.refused('rewind', { to: 'start' })).code).toBe('REWIND_CONFLICT');
  await agent.call('add_phases', { phases: [{ id: 'api', name: 'Next' }] });
  await agent.land('api', { 'next.txt': 'next\n' });
  expect(repo.cli(['diff', 'api', '--json']).json.files).toEqual(['next.txt']);
  expect(archive(repo).file).not.toBe(file);
  expectVerified(repo);
});

test('it works beside a running phase, keeps approvals, and leaves parked work in the plan', slow, async () => {
  const phases = ['done', 'parked', 'running', { id: 'next', depends_on: ['done'], require_approval: true }];
  const { repo, agent } = await typedProject({ plan: planOf(phases) });
  await agent.land('done');
  repo.cli(['approve', 'next']);
  await agent.work('parked', { 'p.txt': 'p' });
  await agent.call('update_phase', { phase_id: 'parked', status: 'skipped' });
  await agent.work('running', { 'r.txt': 'r' });
  const { file, ...reply } = archive(repo);
  expect(reply).toMatchObject({ archived: ['done'], kept: [{ phase: 'parked' }] });
  await agent.call('complete_phase', { phase_id: 'running', summary: 'Done' });
  await agent.land('next');
  expect(repo.git('status', '--porcelain')).toBe('');
  expect(repo.has(file)).toBe(true);
  expectVerified(repo);
});

test(
  'it does not hide a phase that was only marked completed, nor lend its merge to the next of its id',
  slow,
  async () => {
    const { repo, agent } = await typedProject({ plan: planOf(['a', 'b']) });
    await agent.land('a');
    repo.edit('PLAN.md', '"Phase b"', '"Phase b"\n    status: completed');
    archive(repo);
    await agent.call('add_phases', { phases: [{ id: 'a', name: 'Next' }] });
    repo.edit('PLAN.md', 'status: pending', 'status: completed');
    const { problems } = repo.cli(['audit', 'verify', '--json']).json.error;
    expect(problems.map(({ kind, phase }) => `${kind} ${phase}`)).toEqual(['missing_merge a', 'missing_merge b']);
  },
);

test('an agent cannot shed a gate or a check by skipping a phase and archiving it', async () => {
  const phases = [
    'plain',
    { id: 'gated', require_review: true },
    { id: 'checked', verify: ['false'] },
    { id: 'scoped', file_scope: ['src'] },
    { id: 'item', parent: 'session', require_approval: true },
    { id: 'session', kind: 'session' },
  ];
  const { repo, agent } = await typedProject({ plan: planOf(phases), rules: { scope: 'enforce' } });
  const guarded = ['gated', 'checked', 'scoped', 'item'];
  for (const phase_id of ['plain', ...guarded]) await agent.call('update_phase', { phase_id, status: 'skipped' });
  expect(await agent.call('archive')).toMatchObject({
    archived: ['plain'],
    kept: [...guarded.map((phase) => ({ phase, why: expect.stringContaining('only a person') })), { phase: 'session' }],
  });
  expect(archive(repo).archived).toEqual([...guarded, 'session']);
  expectVerified(repo);
});

test('other clones get the archive, and start an id again at attempt 1', slow, async () => {
  const { origin, clones } = createTeam(2, { phases: ['a', { id: 'b', depends_on: ['a'] }] });
  const [ann, bob] = clones;
  const agent = await bob.agent();
  await failOnce(agent, 'a');
  await agent.land('a');
  await agent.work('b', { 'b.txt': 'b' });
  expect(archive(ann, '--dry-run').warnings).toContainEqual(expect.stringContaining('phaseline sync'));
  const { file, archived } = archive(ann);
  expect(archived).toEqual(['a']);
  await agent.call('complete_phase', { phase_id: 'b', summary: 'Done' });
  expect(bob.read(file)).toBe(ann.read(file));
  await agent.call('add_phases', { phases: [{ id: 'a', name: 'Next' }] });
  expect((await agent.work('a')).attempt).toBe(1);
  await agent.call('complete_phase', { phase_id: 'a', summary: 'Done' });
  sync(ann);
  expect(ann.git('status', '--porcelain')).toBe('');
  expectSoundLog(origin);
});
