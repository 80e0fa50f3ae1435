// @module-tag slow
import { expect, test } from 'vitest';
import { planOf, Repo, specOf } from '../support/repo.js';
import { done, expectTidy, failed, heldCommand, isRunning, said, step, until } from '../support/watch.js';

test('failing checks do not land, nor does editing them away, nor failing and starting again without them', async () => {
  const repo = Repo.create({ phases: ['a'], rules: { verify: 'echo 3 tests failed; false' } });
  const agent = await repo.agent();
  await agent.work('a', { 'a.txt': 'a' });
  expect(await agent.refused('complete_phase', done('a'))).toMatchObject({
    code: 'VERIFY_FAILED',
    message: expect.stringContaining('\n3 tests failed'),
  });
  for (const spec of [specOf({ verify: 'true' }), '# No rules\n']) {
    repo.write('SPEC.md', spec);
    expect((await agent.refused('complete_phase', done('a'))).code).toBe('VERIFY_FAILED');
  }
  await agent.call('fail_phase', failed('a'));
  await agent.work('a', { 'a.txt': 'a' });
  expect((await agent.refused('complete_phase', done('a'))).code).toBe('VERIFY_FAILED');
  repo.cli(['approve', '--rules']);
  expect((await agent.refused('complete_phase', done('a'))).code).toBe('REVIEW_REQUIRED');
  expect(repo.git('ls-tree', 'main', 'a.txt')).toBe('');
});

test.each([false, true])("checks rewritten in a worktree's copy need a person (committed: %s)", async (committed) => {
  const repo = Repo.create({ phases: [{ id: 'a', parallel: true, verify: 'test -f a.txt' }] });
  const agent = await repo.agent();
  const workspace = repo.at((await agent.work('a', { 'a.txt': 'a' })).workspace);
  workspace.edit('PLAN.md', 'test -f a.txt', 'true');
  if (committed) workspace.commitAll('All of it');
  expect((await agent.refused('complete_phase', done('a'))).code).toBe('REVIEW_REQUIRED');
});

test.each([false, true])('a phase that changed nothing lands, and says so (parallel: %s)', async (parallel) => {
  const repo = Repo.create({ phases: [{ id: 'a', parallel }] });
  const agent = await repo.agent();
  await agent.work('a');
  expect((await agent.call('commit_phase', step('a'))).committed).toBe(false);
  expect(JSON.stringify(await agent.call('complete_phase', done('a')))).toContain('no changes');
  expect(repo.read('AGENTS.md')).toMatch(/no changes/i);
  expect(repo.git('log', '-1', '--format=%P').split(' ')).toHaveLength(2);
  expectTidy(repo);
});

test('a phase that marks itself completed in the file frees no dependent', async () => {
  const repo = Repo.create({
    phases: [
      { id: 'a', parallel: true },
      { id: 'b', parallel: true, depends_on: ['a'] },
    ],
  });
  const agent = await repo.agent();
  await agent.work('a', { 'a.txt': 'a' });
  repo.edit('PLAN.md', 'in_progress', 'completed');
  const state = await agent.call('get_project_state');
  expect(state.available).toEqual([]);
  expect(said(state)).toEqual(expect.stringContaining('feature/a is not merged'));
  expect((await agent.refused('start_phase', { phase_id: 'b' })).code).toBe('DEPENDENCIES_UNMET');
  expect((await agent.call('complete_phase', done('a'))).files_changed).toBe(1);
});

test('files outside the scope are named at the commit and in the audit entry', async () => {
  const repo = Repo.create({ phases: [{ id: 'a', file_scope: ['src'] }] });
  const agent = await repo.agent();
  await agent.work('a', { 'src/in.ts': '', 'out.ts': '' });
  expect(said(await agent.call('commit_phase', step('a')))).toContain('outside file_scope: out.ts.');
  await agent.call('complete_phase', done('a'));
  expect(repo.read('AGENTS.md')).toMatch(/Out of scope:\s+- `out\.ts`/);
});

test('lists sent as JSON text, and ids sent as numbers, are taken as meant', async () => {
  const agent = await Repo.create().agent();
  const phases = [
    { id: 1, name: 'One' },
    { id: 2, name: 'Two', depends_on: '[1]', require_review: 'true' },
  ];
  expect((await agent.call('add_phases', { phases: JSON.stringify(phases) })).added).toEqual(['1', '2']);
  expect(await agent.call('update_phase', { phase_id: 2, file_scope: '["src"]', parallel: 'true' })).toMatchObject({
    depends_on: ['1'],
    file_scope: ['src'],
    parallel: true,
    require_review: true,
  });
  expect(await agent.call('update_phase', { phase_id: 2, depends_on: '', description: ['One', 'Two'] })).toMatchObject({
    depends_on: [],
    description: 'One\nTwo',
  });
});

test('an id or a message that begins with a dash stays text', async () => {
  const repo = Repo.create({ phases: [{ id: '--force', parallel: true }], rules: { branch_prefix: '' } });
  const agent = await repo.agent();
  await agent.work('--force', { 'a.txt': 'a' });
  await agent.call('commit_phase', step('--force', { commit_message: '--amend' }));
  await agent.call('complete_phase', done('--force', { summary: '--no-verify' }));
  expect(repo.git('log', '-1', '--format=%s', 'main^2^')).toBe('--amend');
  expectTidy(repo);
});

test('secrets, dependency folders and nested repositories are refused until ignored or allowed', async () => {
  const repo = Repo.create({ phases: ['a'] });
  const agent = await repo.agent();
  const key = `-----BEGIN ${'PRIVATE'} KEY-----\n${'QUJD'.repeat(16)}\n`;
  await agent.work('a', {
    '.env': 'A=1',
    'deploy.txt': key,
    'node_modules/x/i.js': '',
    '.env.example': '',
    'big.bin': Buffer.alloc(50 * 2 ** 20 + 1),
  });
  repo.git('init', '-q', 'nested');
  const error = await agent.refused('commit_phase', step('a'));
  expect(error.code).toBe('UNSAFE_FILES');
  expect(error.files.sort()).toEqual(['.env', 'big.bin', 'deploy.txt', 'nested', 'node_modules']);
  repo.write('.gitignore', 'node_modules\nnested\nbig.bin\n');
  const { files } = await agent.call('commit_phase', step('a', { allow: ['./.env', repo.path('deploy.txt')] }));
  expect(files).toEqual(['.env', '.env.example', '.gitignore', 'deploy.txt']);
  await agent.call('complete_phase', done('a'));
});

test('a secret committed with plain Git does not land, even once it is deleted again', async () => {
  const repo = Repo.create({ phases: ['a'] });
  const agent = await repo.agent();
  await agent.work('a', { '.env': 'A=1', 'a.txt': 'a' });
  repo.commitAll('Everything');
  expect((await agent.refused('complete_phase', done('a'))).code).toBe('UNSAFE_FILES');
  repo.git('rm', '-q', '--cached', '.env');
  repo.write('.gitignore', '.env\n');
  const { code, hint } = await agent.refused('complete_phase', done('a'));
  expect(code).toBe('UNSAFE_FILES');
  repo.git(.../git (reset \S+)/.exec(hint)[1].split(' '));
  await agent.call('complete_phase', done('a'));
  expect(repo.git('log', '--oneline', '--full-history', 'main', '--', '.env')).toBe('');
  expect(repo.read('.env')).toBe('A=1');
  expect(repo.read('a.txt')).toBe('a');
  expectTidy(repo);
});

test('an agent that edits the root instead of its worktree is told', async () => {
  const repo = Repo.create({ phases: [{ id: 'a', parallel: true, file_scope: ['src'] }] });
  repo.write('src/earlier.ts', '');
  const agent = await repo.agent();
  const { workspace } = await agent.work('a');
  repo.write('src/misplaced.ts', '');
  for (const [tool, args] of [
    ['commit_phase', step('a')],
    ['complete_phase', done('a')],
  ])
    expect(await agent.refused(tool, args)).toMatchObject({
      code: 'WRONG_WORKSPACE',
      files: ['src/misplaced.ts'],
      hint: expect.stringContaining(workspace),
    });
});

test.each([
  ['its client disappears', (agent) => agent.client.transport.child.stdin.end()],
  ['it is killed', (agent) => agent.kill()],
])('a server leaves no child when %s during the checks', async (_how, end) => {
  const check = heldCommand();
  const repo = Repo.create({ phases: ['a'], rules: { verify: check.command } });
  const agent = await repo.agent();
  await agent.work('a', { 'a.txt': 'a' });
  agent.try('complete_phase', done('a')).catch(() => {});
  await check.started();
  end(agent);
  await check.gone();
  await until(() => !isRunning(agent.pid));
  check.release();
  expect((await (await repo.agent()).call('complete_phase', done('a'))).status).toBe('completed');
});

test.each([
  ['short', (n) => `p${n}`],
  ['long', (n) => `${n}-`.padEnd(200, 'x')],
])('replies about 5,000 phases with %s ids stay under 8 KB, and keep the ids whole', async (_name, idOf) => {
  const phases = Array.from({ length: 5000 }, (_, n) => ({
    id: idOf(n),
    name: 'Имя '.repeat(60),
    parallel: true,
    file_scope: [`d${n}`],
    ...(n >= 100 && { depends_on: [idOf(0), idOf(1), idOf(2)] }),
  }));
  const repo = Repo.create({ files: { 'PLAN.md': planOf(phases, `## ${idOf(0)}\n${'Слово '.repeat(9000)}\n`) } });
  const agent = await repo.agent();
  const ids = new Set(phases.map(({ id }) => id));
  const small = async (tool, args) => {
    const reply = await agent.try(tool, args);
    expect(Buffer.byteLength(JSON.stringify(reply))).toBeLessThan(8192);
    return reply;
  };
  expect(await small('start_phase', {})).toMatchObject({
    phase_id: idOf(0),
    truncated: expect.stringContaining('brief'),
  });
  for (let n = 1; n < 10; n++) await small('start_phase', { executor_name: 'someone '.repeat(100) });
  const state = await small('get_project_state');
  const named = [
    ...state.available,
    ...state.parallel_groups.flat(),
    ...[...state.phases, ...state.running].map(({ id }) => id),
  ];
  expect(named.filter((id) => !ids.has(id))).toEqual([]);
  expect(state.counts.total).toBe(5000);
  expect(state.next_cursor).toEqual(String(state.phases.length));
  expect(repo.has(state.running[0].workspace)).toBe(true);
  await small('get_project_state', { cursor: '4000' });
  await small('get_phase', { phase_id: idOf(0) });
  await small('get_phase', { phase_id: 'y'.repeat(100_000) });
});
