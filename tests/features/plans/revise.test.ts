import { describe, expect, test } from 'vitest';
import { auditOf } from '../../crash/picture.js';
import { planOf, Repo } from '../../support/repo.js';
import { createTeam, expectSoundLog, sync } from '../team/team.js';
import { expectVerified, failOnce, idsIn, TYPED, typedProject } from './typed-plan.js';

const slow = { tags: 'slow' };

describe('split', () => {
  test('the parts keep the checks, the brief and covers, and dependents wait for all of them', async () => {
    const { repo, revise, phase } = await typedProject();
    const into = [{ id: 'read', name: 'Read', verify: 'test 1' }, 'write'];
    expect(await revise('split', 'api', { into, reason: 'too big' })).toMatchObject({ dependents: ['docs'] });
    expect(idsIn(repo)).toEqual(['schema', 'read', 'write', 'docs']);
    const inherited = { depends_on: ['schema'], covers: ['Endpoints'], brief: 'Serve `api` routes.' };
    expect(await phase('read')).toMatchObject({ ...inherited, verify: ['true', 'test 1'] });
    expect(await phase('write')).toMatchObject({ ...inherited, verify: ['true'], name: 'REST API (2/2)' });
    expect((await phase('docs')).depends_on).toEqual(['read', 'write']);
    expect(repo.read('PLAN.md')).toContain('- id: read   # the big one');
    expect(repo.read('PLAN.md').split('---').at(-1)).toBe(TYPED.split('---').at(-1));
    expect(auditOf(repo)).toEqual(['api split into "read", "write": too big']);
    repo.write('PLAN.md', `${repo.read('PLAN.md')}\n### write\n\nIts own.\n`);
    expect((await phase('write')).brief).toBe('Its own.');
  });

  test('a running phase goes on as the part that keeps its id', slow, async () => {
    const { repo, agent, revise, refused, phase } = await typedProject();
    await agent.work('schema', { 'a.sql': 'a' });
    expect((await refused('split', 'schema', { into: ['x', 'y'] })).hint).toContain('"schema"');
    await revise('split', 'schema', { into: ['seed', 'schema', 'index'] });
    await agent.call('complete_phase', { phase_id: 'schema', summary: 'Tables' });
    expect(idsIn(repo)).toEqual(['seed', 'schema', 'index', 'api', 'docs']);
    expect(await phase('index')).toMatchObject({ status: 'pending', brief: 'Two tables.' });
    expect((await phase('api')).cannot_start.unmet).toEqual(['seed', 'index']);
    expectVerified(repo);
  });
});

describe('rename', () => {
  test('only the id, the links and the heading change', async () => {
    const { repo, revise } = await typedProject();
    await revise('rename', 'api', { to: 'rest' });
    const wanted = TYPED.replace('id: api', 'id: rest').replace('[api]', '[rest]').replace('Phase api', 'Phase rest');
    expect(repo.read('PLAN.md')).toBe(wanted);
    await revise('rename', 'docs', { to: 'manual' });
    expect(repo.read('PLAN.md')).toBe(wanted.replace('id: docs', 'id: manual'));
    const before = repo.read('PLAN.md');
    await revise('rename', 'schema', { to: 'db' });
    expect(repo.read('PLAN.md')).toBe(before.replace(/(id:|On:|##) schema/g, '$1 db'));
  });

  test('failures, the landing and the audit follow, also in a fresh clone', slow, async () => {
    const { repo, agent, revise, phase } = await typedProject();
    await failOnce(agent, 'schema');
    await revise('rename', 'schema', { to: 'db' });
    expect(await agent.work('db', { 'db.sql': 'x\n' })).toMatchObject({
      attempt: 2,
      previous_attempts: [{ error: 'broken' }],
    });
    await agent.call('complete_phase', { phase_id: 'db', summary: 'Done' });
    await revise('rename', 'db', { to: 'store' });
    await agent.call('add_phases', { phases: [{ id: 'schema', name: 'Another' }] });
    expect(await failOnce(agent, 'schema', 'other')).toMatchObject({ attempts: 1 });
    expect((await phase('schema')).previous_attempts).toMatchObject([{ attempt: 1, error: 'other' }]);
    for (const each of [repo, repo.clone()]) {
      const { records } = each.cli(['audit', '--phase', 'store', '--json']).json;
      expect(records.map(({ outcome, action }) => outcome ?? action)).toEqual([
        'failed',
        'renamed',
        'completed',
        'renamed',
      ]);
      expect(each.cli(['show', 'store', '--json']).json.changed_files).toEqual(['db.sql']);
      expect(each.cli(['diff', 'store']).stdout).toContain('+x');
    }
    expectVerified(repo);
  });

  test('a running phase is refused, and a parked one takes its branch along', slow, async () => {
    const { repo, agent, revise, refused } = await typedProject();
    await agent.work('schema', { 'a.sql': 'a' });
    expect((await refused('rename', 'schema', { to: 'db' })).code).toBe('ALREADY_RUNNING');
    await agent.call('update_phase', { phase_id: 'schema', status: 'pending' });
    await revise('rename', 'schema', { to: 'db' });
    expect(repo.branches()).toEqual(['feature/db', 'main']);
    await agent.land('db');
    expect(repo.git('show', 'main:a.sql')).toBe('a');
  });

  test('approvals of the phase and of its dependents stay in force', slow, async () => {
    const { repo, agent, revise } = await typedProject({ rules: { require_approval: true } });
    for (const id of ['schema', 'api']) expect(repo.cli(['approve', id]).status).toBe(0);
    await revise('rename', 'schema', { to: 'db' });
    await agent.land('db');
    await agent.land('api');
  });

  test('work that another clone landed under the old id is merged into the renamed phase', slow, async () => {
    const { origin, clones } = createTeam(2, { phases: ['a', { id: 'b', depends_on: ['a'] }] });
    const [ann, bob] = clones;
    expect(ann.cli(['rename', 'a', 'first']).status).toBe(0);
    const agent = await bob.agent();
    await agent.land('a');
    await agent.work('b');
    expect(ann.cli(['rename', 'b', 'second', '--json']).json.error.code).toBe('ALREADY_RUNNING');
    sync(ann);
    await agent.call('complete_phase', { phase_id: 'b', summary: 'Done' });
    const { phases } = await agent.call('get_project_state');
    expect(phases.map(({ id, status }) => `${id} ${status}`).sort()).toEqual(['b completed', 'first completed']);
    expect((await agent.call('get_phase', { phase_id: 'first' })).changed_files).toEqual(['a.txt']);
    expectSoundLog(origin);
  });
});

test.each([
  ['a block list', TYPED, TYPED.replace(/( {2}# The.*agreed\n)\n(.*Endpoints\]\n)\n(.*?\}\n)/s, '$3\n$1\n$2')],
  [
    'a flow list',
    '---\r\nphases: [{id: schema, name: A},  {id: docs,  name: "B"}]\r\n---\r\n',
    '---\r\nphases: [{id: docs,  name: "B"},  {id: schema, name: A}]\r\n---\r\n',
  ],
])('move takes the text along as typed, in %s', async (_, plan, moved) => {
  const { repo, revise } = await typedProject({ plan });
  await revise('move', 'docs', { before: 'schema' });
  expect(repo.read('PLAN.md')).toBe(moved);
  await revise('move', 'docs');
  expect(repo.read('PLAN.md')).toBe(plan);
  expect(auditOf(repo)).toEqual(['docs moved before "schema"', 'docs moved to the end']);
});

test('removing or skipping a phase says whom that frees, and the order of the rest holds', async () => {
  const phases = ['a', { id: 'b', depends_on: ['a'] }, { id: 'c', depends_on: ['b'] }, { id: 'd', depends_on: ['c'] }];
  const { agent, revise, phase } = await typedProject({ plan: planOf(phases) });
  expect(await revise('remove', 'b')).toMatchObject({ dependents: ['c'], freed: [] });
  expect((await phase('c')).depends_on).toEqual(['a']);
  expect((await revise('remove', 'a')).freed).toEqual(['c']);
  expect((await agent.call('update_phase', { phase_id: 'c', status: 'skipped' })).freed).toEqual(['d']);
});

test('no revision sheds a gate, a check or a lock', async () => {
  const phases = [
    { id: 'locked', status: 'failed', attempts: 3 },
    { id: 'tried', status: 'failed', attempts: 2 },
    { id: 'gated', require_approval: true },
    { id: 'checked', verify: ['false'], require_review: true, file_scope: ['src/**'] },
    { id: 'denied', approval_status: 'denied' },
  ];
  const { repo, agent, revise, refused, phase } = await typedProject({
    plan: planOf(phases),
    rules: { scope: 'enforce' },
  });
  for (const { id } of phases) await refused('remove', id);
  expect((await refused('split', 'locked', { into: ['x', 'y'] })).code).toBe('PHASE_LOCKED');
  for (const looser of [{ require_review: false }, { file_scope: ['**'] }, { prove: [] }, { attempts: 0 }])
    await refused('split', 'checked', { into: ['x', { id: 'y', ...looser }] });
  expect(repo.read('PLAN.md')).toBe(planOf(phases));

  await revise('rename', 'locked', { to: 'fresh' });
  for (const { id } of phases.slice(1)) await revise('split', id, { into: [`${id}1`, { id: `${id}2`, verify: [] }] });
  const codes = { fresh: 'PHASE_LOCKED', gated2: 'APPROVAL_REQUIRED', denied2: 'APPROVAL_DENIED' };
  for (const [phase_id, code] of Object.entries(codes))
    expect((await agent.refused('start_phase', { phase_id })).code).toBe(code);
  expect((await phase('tried2')).attempts).toBe(2);
  expect(await phase('checked2')).toMatchObject({ verify: ['false'], require_review: true, file_scope: ['src/**'] });
});

test('what a person removed with a gate is noticed when it comes back without', slow, async () => {
  const { repo, agent } = await typedProject({ plan: planOf([{ id: 'a', require_review: true }, 'b']) });
  expect(repo.cli(['remove', 'a']).status).toBe(0);
  const { warnings } = await agent.call('add_phases', { phases: [{ id: 'a', name: 'A' }] });
  expect(warnings.join()).toContain('removed with require_review');
});

test('a repeated revision is answered, and logged once', async () => {
  const { repo, revise } = await typedProject();
  for (const call of [
    ['rename', 'schema', { to: 'db' }],
    ['split', 'api', { into: ['api', 'auth'] }],
    ['remove', 'docs'],
  ]) {
    expect((await revise(...call)).already).toBeUndefined();
    expect((await revise(...call)).already).toBe(true);
  }
  expect(auditOf(repo)).toHaveLength(3);
});

test('bad input changes nothing', async () => {
  const { repo, refused } = await typedProject();
  for (const [action, more, said] of [
    ['split', { into: ['one'] }, 'two parts'],
    ['split', { into: ['x', 'docs'] }, 'Duplicate'],
    ['split', { into: ['api', 'api'] }, 'Duplicate'],
    ['split', { into: ['x', { id: 'y', depends_on: ['docs'] }] }, 'cycle'],
    ['rename', {}, 'new id'],
    ['rename', { to: 'docs' }, 'already'],
    ['rename', { to: 'a\nb' }, 'line break'],
    ['move', { to: 'docs' }, 'goes with rename'],
    ['move', { before: 'dosc' }, 'Did you mean'],
  ])
    expect((await refused(action, 'api', more)).message).toContain(said);
  expect(repo.read('PLAN.md')).toBe(TYPED);
});

test('update_phase tightens checks and gates, and only a person loosens them', async () => {
  const { repo, agent } = await typedProject();
  const update = { phase_id: 'api', verify: ['true', 'false'], require_review: true, covers: ['Auth'] };
  expect(await agent.call('update_phase', update)).toMatchObject(update);
  for (const looser of [{ verify: ['true'] }, { verify: [] }, { require_review: false }])
    expect((await agent.refused('update_phase', { phase_id: 'api', ...looser })).message).toContain('Only a person');
  expect(repo.cli(['update', 'api', '--no-require-review']).status).toBe(0);
  expect(auditOf(repo)).toEqual([
    'api checks changed verify true → true, false; require_review on',
    'api checks changed require_review off',
  ]);
});

test.each([
  [['echo start', 'false'], ['echo start, false']],
  [['none'], []],
])('an agent cannot swap the checks %j for %j, which read the same', async (verify, swapped) => {
  const agent = await Repo.create({ phases: [{ id: 'a', verify }] }).agent();
  expect((await agent.refused('update_phase', { phase_id: 'a', verify: swapped })).message).toContain('Only a person');
});

test("a hand edit of a running phase's scope is logged when it only parts a path at its comma", async () => {
  const repo = Repo.create({ phases: [{ id: 'a', file_scope: ['x,y'] }] });
  const agent = await repo.agent();
  await agent.work('a');
  repo.edit('PLAN.md', '"x,y"', '"x","y"');
  await agent.call('complete_phase', { phase_id: 'a', summary: 'Done' });
  expect(repo.read('AGENTS.md')).toContain('file_scope is now x, y');
});

test('a mistake elsewhere in the plan does not stop commit_phase, and is left as typed', async () => {
  const { repo, agent } = await typedProject();
  await agent.work('schema', { 'a.sql': 'a' });
  repo.edit('PLAN.md', '[api]', '[apy]');
  const typed = repo.read('PLAN.md');
  const reply = await agent.call('commit_phase', { phase_id: 'schema', commit_message: 'Tables' });
  expect(reply).toMatchObject({ committed: true, files: ['a.sql'], warnings: [expect.stringContaining('apy')] });
  expect(repo.read('PLAN.md')).toBe(typed);
  expect((await agent.refused('complete_phase', { phase_id: 'schema', summary: 'Done' })).code).toBe('PLAN_INVALID');
});

describe('rewind', slow, () => {
  test('goes back and forth through revisions, with the code', async () => {
    const { repo, agent, revise, phase } = await typedProject();
    await agent.call('checkpoint', { label: 'before' });
    await agent.land('schema');
    await revise('rename', 'schema', { to: 'db' });
    await revise('split', 'api', { into: ['read', 'write'] });
    await revise('move', 'docs', { before: 'db' });
    await agent.land('read');
    const { previous_head } = await agent.call('rewind', { to: 'before' });
    expect(idsIn(repo)).toEqual(['schema', 'api', 'docs']);
    expect(await phase('schema')).toMatchObject({
      status: 'pending',
      brief: 'Two tables.',
      previous_attempts: [{ attempt: 1 }],
    });
    expect(await phase('api')).toMatchObject({ depends_on: ['schema'], verify: ['true'] });
    expect(repo.has('schema.txt')).toBe(false);
    expect(repo.has('read.txt')).toBe(false);
    await agent.call('rewind', { to: previous_head });
    expect(idsIn(repo)).toEqual(['docs', 'db', 'read', 'write']);
    expect(await phase('db')).toMatchObject({ status: 'completed', changed_files: ['schema.txt'] });
    expect(repo.has('read.txt')).toBe(true);
    expectVerified(repo);
  });

  test('does not take off a gate that was turned on since', async () => {
    const { agent, phase } = await typedProject();
    await agent.call('checkpoint', { label: 'before' });
    await agent.call('update_phase', { phase_id: 'api', require_approval: true });
    await agent.call('rewind', { to: 'before' });
    expect((await phase('api')).require_approval).toBe(true);
  });
});
