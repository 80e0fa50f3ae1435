import { expect, test } from 'vitest';
import { Repo } from '../support/repo.js';
import { worktreesOf } from '../support/watch.js';

const PLAN = `---
phases:
  - id: schema
    name: Database schema   # comments stay
    status: pending
  - id: api
    name: REST API
    depends_on: [schema]
---
## schema
Make the tables.
`;

test('start, commit and complete leave one merge, no branch, a clean tree and an audit entry', async () => {
  const repo = Repo.create({ files: { 'PLAN.md': PLAN }, rules: { verify: 'test -f schema.sql' } });
  const before = repo.git('rev-parse', 'main');
  const agent = await repo.agent({ cold: true });

  const started = await agent.work('schema', { 'schema.sql': 'create table t;\n' }, { executor_name: 'builder' });
  expect(started).toMatchObject({
    branch: 'feature/schema',
    workspace: repo.root,
    attempt: 1,
    brief: 'Make the tables.',
  });
  const { commit, files } = await agent.call('commit_phase', { phase_id: 'schema', commit_message: 'Add tables' });
  expect(files).toEqual(['schema.sql']);
  const done = await agent.call('complete_phase', {
    phase_id: 'schema',
    summary: 'One table',
    problems: 'No index yet',
  });

  expect(done).toMatchObject({ status: 'completed', merge_commit: repo.git('rev-parse', 'main'), available: ['api'] });
  expect(repo.git('rev-parse', 'main^1', 'main^2^').split('\n')).toEqual([before, commit]);
  expect(repo.git('diff', 'main^2', 'main')).toBe('');
  expect(repo.branches()).toEqual(['main']);
  expect(repo.git('status', '--porcelain')).toBe('');
  expect(repo.read('PLAN.md')).toBe(PLAN.replace('status: pending', 'status: completed'));
  for (const text of [/\d{4}-\d\d-\d\d/, 'builder', 'One table', commit, 'No index yet'])
    expect(repo.read('AGENTS.md')).toMatch(text);
  expect(await agent.call('complete_phase', { phase_id: 'schema', summary: 'again' })).toMatchObject({
    already: true,
    merge_commit: done.merge_commit,
  });
});

test.each([false, true])('failing saves everything, and spares ignored files (parallel: %s)', async (parallel) => {
  const repo = Repo.create({ phases: [{ id: 'a', parallel }], files: { '.gitignore': '.env\n', 'app.js': 'old\n' } });
  repo.write('.env', 'KEY=1\n');
  const agent = await repo.agent({ cold: true });

  const workspace = repo.at((await agent.work('a', { 'committed.js': '1\n' })).workspace);
  await agent.call('commit_phase', { phase_id: 'a', commit_message: 'Step' });
  workspace.write('app.js', 'changed\n');
  workspace.write('new/file.js', '2\n');
  const { saved_ref } = await agent.call('fail_phase', { phase_id: 'a', error_log: 'It broke' });

  expect(repo.git('diff', '--name-only', 'main^', 'main').split('\n')).toEqual(['AGENTS.md', 'PLAN.md']);
  expect(repo.read('app.js')).toBe('old\n');
  expect(repo.read('.env')).toBe('KEY=1\n');
  expect(repo.has('new')).toBe(false);
  expect(repo.has('committed.js')).toBe(false);
  expect(['committed.js', 'app.js', 'new/file.js'].map((path) => repo.git('show', `${saved_ref}:${path}`))).toEqual([
    '1',
    'changed',
    '2',
  ]);
  expect(repo.git('status', '--porcelain')).toBe('');
  expect(repo.branches()).toEqual(['main']);
});

test.each([false, true])('a phase locks at its third failure (parallel: %s)', async (parallel) => {
  const repo = Repo.create({ phases: [{ id: 'a', parallel }] });
  const agent = await repo.agent({ cold: true });
  await agent.work('a', { 'a.js': '1\n' });
  await agent.call('fail_phase', { phase_id: 'a', error_log: 'It broke' });

  for (const attempt of [2, 3]) {
    const retry = await agent.call('start_phase', { phase_id: 'a' });
    expect(retry.attempt).toBe(attempt);
    expect(retry.previous_attempts[0].error).toBe('It broke');
    expect((await agent.call('fail_phase', { phase_id: 'a', error_log: 'Again' })).locked).toBe(attempt === 3);
  }
  expect((await (await repo.agent()).refused('start_phase', { phase_id: 'a' })).code).toBe('PHASE_LOCKED');
  expect(repo.cli(['unlock', 'a']).status).toBe(0);
  expect((await agent.call('start_phase', { phase_id: 'a' })).attempt).toBe(4);
});

test.each([
  ['complete_phase', { summary: 'Done' }],
  ['fail_phase', { error_log: 'No' }],
])('a phase and a comment added by hand survive %s', async (tool, args) => {
  const repo = Repo.create({ files: { 'PLAN.md': PLAN } });
  const agent = await repo.agent();
  await agent.work('schema', { 'schema.sql': '' });
  const added = '  # remember the docs\n  - id: docs\n    name: Docs\n';
  repo.edit('PLAN.md', '---\n## schema', `${added}---\n## schema`);
  await agent.call(tool, { phase_id: 'schema', ...args });
  expect(repo.read('PLAN.md')).toContain(added);
  expect(repo.git('show', 'main:PLAN.md')).toContain(added);
});

test('a plan broken mid-run is read from its good copy, then restored with the broken text kept', async () => {
  const repo = Repo.create({ files: { 'PLAN.md': PLAN } });
  const agent = await repo.agent();
  await agent.work('schema', { 'schema.sql': '' });
  repo.edit('PLAN.md', '[schema]', '[schema');
  const broken = repo.read('PLAN.md');

  const state = await agent.call('get_project_state');
  expect(state.counts.total).toBe(2);
  expect(state.warnings[0]).toMatch(/PLAN\.md line \d+, column \d+/);
  expect(repo.read('PLAN.md')).toBe(broken);

  const { warnings } = await agent.call('complete_phase', { phase_id: 'schema', summary: 'Done' });
  expect(repo.read(/\.phaseline\/broken\/\S+\.md/.exec(warnings.join())[0])).toBe(broken);
  expect(repo.read('PLAN.md')).toBe(PLAN.replace('status: pending', 'status: completed'));
});

test.each([false, true])(
  'a parked phase is picked up with its uncommitted work after others landed (parallel: %s)',
  async (parallel) => {
    const repo = Repo.create({ phases: [{ id: 'a', parallel }, 'b'] });
    const agent = await repo.agent();
    await agent.work('a', { 'a.txt': 'half\n' });
    await agent.call('update_phase', { phase_id: 'a', status: 'deferred', reason: 'Later' });
    expect(repo.git('show', 'feature/a:a.txt')).toBe('half');
    await agent.land('b');

    const again = await agent.call('start_phase', { phase_id: 'a' });
    expect(again.attempt).toBe(1);
    expect(repo.at(again.workspace).git('status', '--porcelain', 'a.txt')).toBe('?? a.txt');
    await agent.call('complete_phase', { phase_id: 'a', summary: 'Done' });
    expect(repo.read('a.txt')).toBe('half\n');
    expect(repo.read('b.txt')).toBe('b\n');
    expect(repo.git('status', '--porcelain')).toBe('');
    expect((await agent.call('get_project_state')).counts.completed).toBe(2);
  },
);

test('two parallel phases land one after the other', async () => {
  const phases = ['a', 'b'].map((id) => ({ id, parallel: true, file_scope: [`${id}/**`] }));
  const repo = Repo.create({ phases, rules: { verify: 'true', setup: 'true' } });
  const agent = await repo.agent();
  for (const id of ['a', 'b']) await agent.work(id, { [`${id}/x`]: id });
  const done = await Promise.all(
    ['a', 'b'].map((phase_id) => agent.call('complete_phase', { phase_id, summary: 'Done' })),
  );
  expect(done.map(({ status, warnings }) => [status, warnings])).toEqual([
    ['completed', undefined],
    ['completed', undefined],
  ]);
  expect(repo.read('a/x')).toBe('a');
  expect(repo.read('b/x')).toBe('b');
  expect(repo.git('status', '--porcelain')).toBe('');
  expect(worktreesOf(repo)).toHaveLength(1);
  expect(repo.branches()).toEqual(['main']);
});
