// @module-tag slow
import { readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { planOf, Repo, specOf, tempFolder } from '../support/repo.js';
import { done, expectTidy, failed, said, stateOf, step } from '../support/watch.js';

test('bad input gets its code, its cause and a hint, and changes nothing', async () => {
  const repo = Repo.create({
    phases: ['schema', { id: 'api', depends_on: ['schema'], verify: ['true'] }, { id: 'old', status: 'completed' }],
  });
  repo.write('stray.txt', '');
  const agent = await repo.agent();
  const before = stateOf(repo);
  const adding = (fields) => ({
    phases: [
      { id: 'fine', name: 'Fine' },
      { id: 'new', name: 'New', ...fields },
    ],
  });
  for (const [tool, args, code, cause] of [
    ['start_phase', { phase_id: 'shema' }, 'PHASE_NOT_FOUND', 'Did you mean "schema"'],
    ['start_phase', { phase_id: 'api' }, 'DEPENDENCIES_UNMET', '"schema" (pending)'],
    ['start_phase', { phase_id: 'old' }, 'INVALID_TRANSITION', 'completed'],
    ['start_phase', { phase_id: 'schema' }, 'DIRTY_TREE', 'stray.txt'],
    ['start_phase', { phaseId: 'schema' }, 'INVALID_ARGUMENT', 'phase_id'],
    ['commit_phase', step('schema'), 'INVALID_TRANSITION', 'pending'],
    ['commit_phase', step('schema', { commit_message: ' ' }), 'INVALID_ARGUMENT', 'commit_message'],
    ['complete_phase', done('schema'), 'INVALID_TRANSITION', 'pending'],
    ['complete_phase', { phase_id: 'schema' }, 'INVALID_ARGUMENT', 'summary is required'],
    ['fail_phase', failed('schema'), 'INVALID_TRANSITION', 'pending'],
    ['fail_phase', failed('schema', { error_log: 'x'.repeat(2 ** 20 + 1) }), 'LIMIT_EXCEEDED', 'error_log'],
    ['update_phase', { phase_id: 'schema', status: 'completed' }, 'INVALID_TRANSITION', 'completed'],
    ['update_phase', { phase_id: 'schema', status: 'nearly' }, 'INVALID_ARGUMENT', 'nearly'],
    ['update_phase', { phase_id: 'schema', depends_on: ['api'] }, 'INVALID_ARGUMENT', 'cycle'],
    ['update_phase', { phase_id: 'api', verify: [] }, 'INVALID_ARGUMENT', 'verify'],
    ['update_phase', { phase_id: 'schema', priority: { urgency: 9 } }, 'INVALID_ARGUMENT', 'urgency'],
    ['update_phase', { phase_id: 'old', status: 'pending' }, 'INVALID_TRANSITION', 'completed'],
    ['add_phases', adding({ id: 'api' }), 'INVALID_ARGUMENT', '"api"'],
    ['add_phases', adding({ id: 'two\nlines' }), 'INVALID_ARGUMENT', 'line break'],
    ['add_phases', adding({ depends_on: ['nothing'] }), 'INVALID_ARGUMENT', 'nothing'],
    ['add_phases', adding({ file_scope: ['../other'] }), 'INVALID_ARGUMENT', '../other'],
    ['add_phases', adding({ 'Approved-Via': 'cli' }), 'INVALID_ARGUMENT', 'approved_via'],
    ['add_phases', adding({ require_review: 'perhaps' }), 'INVALID_ARGUMENT', 'require_review'],
    ['add_phases', adding({ ID: 'other' }), 'INVALID_ARGUMENT', 'same key'],
    ['add_phases', { phases: Array(50_001).fill({ id: 'x', name: 'X' }) }, 'LIMIT_EXCEEDED', '50,000'],
    ['commit_phase', step('schema', { commit_message: '\x1b[0m' }), 'INVALID_ARGUMENT', 'blank'],
    ['get_project_state', { cursor: 'x' }, 'INVALID_ARGUMENT', 'cursor'],
  ])
    expect.soft(await agent.refused(tool, args), tool).toMatchObject({ code, message: expect.stringContaining(cause) });
  expect(stateOf(repo)).toEqual(before);
  expect((await (await Repo.create().agent()).refused('start_phase')).code).toBe('NO_PLAN');
});

test('each limit is refused within a small heap', () => {
  const repo = Repo.create();
  const aliases = Array.from({ length: 12 }, (_, n) => `k${n + 1}: &k${n + 1} [${`*k${n},`.repeat(9)}*k${n}]\n`).join(
    '',
  );
  for (const text of [
    planOf(['a'], 'x'.repeat(16 * 2 ** 20)),
    planOf(Array.from({ length: 50_001 }, (_, n) => `p${n}`)),
    `---\nphases: []\ndeep: ${'['.repeat(100_000)}${']'.repeat(100_000)}\n---\n`,
    `---\nk0: &k0 text\n${aliases}phases: [{id: a, name: A, extra: *k12}]\n---\n`,
  ]) {
    repo.write('PLAN.md', text);
    expect(repo.cli(['status', '--json'], { env: { NODE_OPTIONS: '--max-old-space-size=128' } }).json.error.code).toBe(
      'LIMIT_EXCEEDED',
    );
  }
});

test('any id gets a branch, a worktree and a ref of its own, inside the project', async () => {
  const ids = [
    '../../up',
    'two words',
    'two:words',
    'x.lock',
    'HEAD',
    'ui',
    'ui/menu',
    'db/seed',
    'db',
    'API',
    'api',
    '🙂',
    'con',
  ];
  const repo = Repo.create({ phases: ids.map((id) => ({ id, parallel: true })) });
  const agent = await repo.agent();
  const started = [];
  for (const id of ids) started.push(await agent.work(id));
  // Also where the file system does not tell case apart.
  for (const key of ['branch', 'workspace'])
    expect(new Set(started.map((reply) => reply[key].toLowerCase())).size).toBe(ids.length);
  expect(readdirSync(repo.path('.phaseline/worktrees'))).toHaveLength(ids.length);
  for (const id of ids) repo.git('rev-parse', '--verify', (await agent.call('fail_phase', failed(id))).saved_ref);
  expectTidy(repo);
});

test("an agent's text stays text in the plan, the log and the commits", async () => {
  const text = 'yes\n---\n# Heading\n<!-- --><script>\n- id: evil\n\nPhaseline-Phase: other\nPhaseline-Outcome: failed';
  const repo = Repo.create();
  const agent = await repo.agent();
  await agent.call('add_phases', { phases: [{ id: 'a', name: text, description: text }] });
  await agent.work('a', { 'a.txt': 'a' }, { executor_name: text });
  await agent.call('commit_phase', step('a', { commit_message: `\0\x1b[31m${text}` }));
  await agent.call('complete_phase', done('a', { summary: text, problems: text }));
  expect(await (await repo.clone().agent()).call('get_phase', { phase_id: 'a' })).toMatchObject({
    name: text,
    description: text,
    previous_attempts: [{ summary: text }],
  });
  expect(repo.read('AGENTS.md')).not.toMatch(/^(# Heading|Phaseline-|<!-- -->)/m);
  expect(repo.git('log', '--topo-order', '--format=%B').match(/^Phaseline-(Phase|Outcome).*/gm)).toEqual(
    Array(2).fill(['Phaseline-Phase: a', 'Phaseline-Outcome: completed']).flat(),
  );
});

test('secrets reach no committed file and no commit message', async () => {
  const secret = `ghp_${'a1B2'.repeat(9)}`;
  const text = `The token ${secret} was refused`;
  const repo = Repo.create({
    phases: ['a', 'b', 'c'],
    rules: { copy: ['.env'], verify: 'cat .env; test -f a.txt' },
    files: { '.gitignore': '.env\n', '.env': text },
  });
  const agent = await repo.agent();
  await agent.call('update_phase', { phase_id: 'b', status: 'blocked', reason: text });
  await agent.call('update_phase', { phase_id: 'c', status: 'blocked', blocker: text, resolution: text });
  await agent.call('add_phases', { phases: [{ id: 'd', name: 'D', blocker: text, approval_note: text }] });
  await agent.call('set_approval', { phase_id: 'c', approval_status: 'denied', note: text });
  await agent.work('a', { 'first.txt': '' });
  await agent.call('commit_phase', step('a', { commit_message: text }));
  expect((await agent.refused('complete_phase', done('a'))).message).toContain('The token [masked]');
  await agent.call('fail_phase', failed('a', { error_log: text }));
  await agent.work('a', { 'a.txt': '' });
  await agent.call('complete_phase', done('a', { summary: text, problems: text }));
  expect(repo.git('log', '--all', '-p', '-m')).not.toContain(secret);
});

test("worktree_dir cannot stand among the project's files, and leaves it only when it says so", async () => {
  const repo = Repo.create({ phases: [{ id: 'api', parallel: true }], files: { 'src/api/index.ts': 'code' } });
  const outside = tempFolder();
  symlinkSync(outside, repo.path('link'));
  const agent = await repo.agent();
  for (const worktree_dir of ['..', 'link/deeper', '.', 'src', '.git/refs', '.phaseline/audit']) {
    repo.write('SPEC.md', specOf({ worktree_dir }));
    expect.soft(JSON.stringify((await agent.try('start_phase')).error), worktree_dir).toContain('worktree_dir');
  }
  expect(readdirSync(outside)).toEqual([]);
  expect(repo.read('src/api/index.ts')).toBe('code');
  expect(repo.read('.git/info/exclude')).not.toContain('/src');
  repo.write('SPEC.md', specOf({ worktree_dir: 'tmp\\trees' }));
  expect((await agent.work('api')).workspace).toBe(repo.path('tmp/trees/api'));
  expect(repo.git('status', '--porcelain')).not.toContain('tmp');
  await agent.call('fail_phase', failed('api'));

  repo.write('SPEC.md', specOf({ worktree_dir: '../trees' }));
  repo.write('../trees/api/theirs', '');
  expect((await agent.refused('start_phase')).code).toBe('DIRTY_TREE');
  rmSync(repo.path('../trees/api'), { recursive: true });
  expect((await agent.land('api')).files_changed).toBe(1);
});

test('nothing is written through a .phaseline that links elsewhere', async () => {
  const repo = Repo.create({ phases: [{ id: 'a', parallel: true }] });
  const outside = tempFolder();
  symlinkSync(outside, repo.path('.phaseline'));
  expect((await (await repo.agent()).refused('start_phase')).message).toContain('leads out of the project');
  expect(readdirSync(outside)).toEqual([]);
});

test('copy brings nothing in from outside the project; a link stays a link', async () => {
  const repo = Repo.create({
    phases: [{ id: 'a', parallel: true }],
    rules: { copy: ['../x'] },
    files: { '.gitignore': 'door\n.env\n' },
  });
  const outside = repo.at(tempFolder());
  outside.write('private', 'mine');
  symlinkSync(outside.root, repo.path('door'));
  symlinkSync(outside.path('private'), repo.path('.env'));
  const agent = await repo.agent();
  expect((await agent.refused('start_phase')).code).toBe('PLAN_INVALID');
  repo.write('SPEC.md', specOf({ copy: ['door/private', '.env', '.git/config'] }));
  const started = await agent.work('a');
  expect(said(started)).toContain('door/private');
  expect(repo.at(started.workspace).has('door')).toBe(false);
  expect(readFileSync(join(started.workspace, '.env'), 'utf8')).toBe('mine');
  rmSync(outside.path('private'));
  expect(repo.at(started.workspace).has('.env')).toBe(false);
});
