import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Repo, tempFolder } from '../../support/repo.js';
import { done, expectTidy, failed, heldCommand, said, step } from '../../support/watch.js';

const scoped = (scopes) => Object.entries(scopes).map(([id, file_scope]) => ({ id, parallel: true, file_scope }));

test(
  'eight servers claim and land 40 phases, each exactly once',
  { tags: 'slow' },
  async () => {
    const ids = Array.from({ length: 40 }, (_, n) => `p${n}`);
    const repo = Repo.create({
      phases: scoped(Object.fromEntries(ids.map((id) => [id, [id]]))),
      rules: { verify: 'true' },
    });
    const claimed = [];
    const work = async () => {
      const agent = await repo.agent();
      for (
        let next = await agent.try('start_phase');
        next.error?.code !== 'NOTHING_AVAILABLE';
        next = await agent.try('start_phase')
      ) {
        expect(next.error).toBeUndefined();
        claimed.push(next.phase_id);
        repo.at(next.workspace).write(`${next.phase_id}/file`, next.phase_id);
        await agent.call('complete_phase', done(next.phase_id));
      }
    };
    await Promise.all(Array.from({ length: 8 }, work));
    expect(claimed.sort()).toEqual(ids.toSorted());
    expect(repo.git('rev-list', '--count', '--first-parent', '--merges', 'main')).toBe('40');
    expect(repo.git('ls-files', '*/file').split('\n')).toHaveLength(40);
    expect(repo.git('grep', '-h', '^- Summary', 'main', '--', 'AGENTS.md', '.phaseline').split('\n')).toHaveLength(40);
    expect(repo.git('fsck', '--no-dangling')).toBe('');
    expectTidy(repo);
  },
  400_000,
);

test('of two callers racing for a phase one wins, and the other can take it over only by saying so', async () => {
  const repo = Repo.create({ phases: scoped({ a: ['a'] }) });
  const agents = await Promise.all([repo.agent(), repo.agent()]);
  const replies = await Promise.all(agents.map((agent) => agent.try('start_phase', { phase_id: 'a' })));
  expect(replies.map((reply) => reply.error?.code ?? reply.status).sort()).toEqual(['ALREADY_RUNNING', 'in_progress']);
  await agents[0].call('start_phase', { phase_id: 'a', resume: true, executor_name: 'night shift' });
  expect((await agents[1].call('get_project_state')).running).toMatchObject([
    { executor: 'night shift', last_activity: expect.any(String) },
  ]);
});

test('overlapping scopes do not run together, but for their shared files', async () => {
  const phases = scoped({ ts: ['src/**/*.ts', 'lock'], api: ['src/api'], css: ['src/*.css', 'lock'] });
  const repo = Repo.create({ phases: [...phases, 'alone'], rules: { shared_files: ['lock'] } });
  const agent = await repo.agent();
  expect((await agent.call('get_project_state')).parallel_groups).toEqual([
    ['ts', 'css'],
    ['api', 'css'],
  ]);
  await agent.work('ts', { lock: 'ts' });
  expect(await agent.refused('start_phase', { phase_id: 'api' })).toMatchObject({
    code: 'FILE_CONFLICT',
    phase_id: 'ts',
    message: expect.stringMatching(/src\/api\/.*\.ts.*strictly sequentially/),
  });
  expect((await agent.call('get_phase', { phase_id: 'alone' })).cannot_start.code).toBe('SEQUENTIAL_CONFLICT');
  expect((await agent.call('start_phase')).phase_id).toBe('css');
  expect((await agent.refused('update_phase', { phase_id: 'css', file_scope: ['src'] })).code).toBe('FILE_CONFLICT');
  expect((await agent.refused('start_phase')).code).toBe('NOTHING_AVAILABLE');
});

test('what a running phase really changed counts, committed or not, on both sides of a rename', async () => {
  const repo = Repo.create({
    phases: scoped({ a: [], from: ['from'], to: ['to'], draft: ['draft'] }),
    files: { 'from/x': 'x' },
  });
  const agent = await repo.agent();
  const started = await agent.work('a');
  expect(said(started)).toContain('no file_scope');
  const workspace = repo.at(started.workspace);
  workspace.git('mv', 'from', 'to');
  await agent.call('commit_phase', step('a'));
  workspace.write('draft/x', '');
  for (const phase_id of ['from', 'to', 'draft'])
    expect(await agent.refused('start_phase', { phase_id })).toMatchObject({
      code: 'FILE_CONFLICT',
      paths: [`${phase_id}/x`],
    });
});

test('two phases that drift onto one file both hear of it at their next commit', async () => {
  const agent = await Repo.create({ phases: scoped({ a: ['a'], b: ['b'] }) }).agent();
  for (const id of ['a', 'b']) await agent.work(id, { 'README.md': id });
  expect(said(await agent.call('commit_phase', step('a')))).toContain('"b" has also changed README.md');
  expect(said(await agent.call('commit_phase', step('b')))).toContain('"a" has also changed README.md');
});

test('an enforced scope keeps a phase from landing, until a person widens it, and every widening is logged', async () => {
  const repo = Repo.create({
    phases: scoped({ a: ['a'], b: ['b'] }),
    rules: { scope: 'enforce', shared_files: ['lock'] },
  });
  const agent = await repo.agent();
  await agent.work('a', { 'a/x': '', lock: '', stray: '' });
  const refusal = await agent.refused('complete_phase', done('a'));
  expect(refusal).toMatchObject({
    code: 'SCOPE_VIOLATION',
    files: ['stray'],
    hint: expect.stringContaining('ask_person'),
  });
  const widening = await agent.refused('update_phase', { phase_id: 'a', file_scope: ['a', 'stray'] });
  expect(widening.code).toBe('APPROVAL_REQUIRED');
  const [, command] = /phaseline (update .*)/.exec(refusal.hint);
  expect(repo.cli(command.replace('GLOBS', 'a,stray').split(' ')).status).toBe(0);
  await agent.call('complete_phase', done('a'));
  await agent.call('update_phase', { phase_id: 'b', file_scope: [] });
  expect(repo.read('AGENTS.md').match(/scope changed/g)).toHaveLength(2);
});

test('setup and teardown run in each worktree, with a slot that no other running phase has', async () => {
  const log = join(tempFolder(), 'log');
  const note = (word) =>
    `echo ${word} $PHASELINE_PHASE $PHASELINE_SLOT $(basename $PWD) $(basename $PHASELINE_ROOT) >> ${log}`;
  const rules = {
    workspace: 'worktree',
    setup: [note('up'), 'mkdir deps && touch deps/x'],
    teardown: note('down'),
    copy: ['.env*'],
  };
  const repo = Repo.create({
    phases: [...scoped({ a: ['a'], b: ['b'] }), 'c'],
    rules,
    files: { '.gitignore': 'deps\n.env*\n', '.env.test': 'A=1' },
  });
  const agent = await repo.agent();
  await agent.work('a');
  const b = repo.at((await agent.work('b', { '.env.test': 'A=2' })).workspace);
  expect(b.has('deps/x')).toBe(true);
  expect((await agent.call('complete_phase', done('a'))).trash).toBeUndefined();
  const { trash } = await agent.call('fail_phase', failed('b'));
  expect(repo.read(`${trash}/.env.test`)).toBe('A=2');
  expect(repo.has(`${trash}/deps`)).toBe(false);
  expect(repo.read('.env.test')).toBe('A=1');
  await agent.land('c');
  const lines = ['up a 1 a', 'up b 2 b', 'down a 1 a', 'down b 2 b', 'up c 1 c', 'down c 1 c'];
  expect(repo.read(log)).toBe(lines.map((line) => `${line} project\n`).join(''));
  expectTidy(repo);
});

test('a setup that fails uses no attempt and leaves nothing behind', async () => {
  const repo = Repo.create({ phases: scoped({ a: ['a'] }), rules: { setup: 'echo no network; false' } });
  const agent = await repo.agent();
  expect(await agent.refused('start_phase')).toMatchObject({
    code: 'SETUP_FAILED',
    message: expect.stringContaining('\nno network'),
  });
  expect(await agent.call('get_phase', { phase_id: 'a' })).toMatchObject({ status: 'pending', attempts: 0 });
  expect(repo.branches()).toEqual(['main']);
});

test('a long setup goes on after the reply, and can be given up', async () => {
  const setup = heldCommand();
  const repo = Repo.create({ phases: scoped({ a: ['a'] }), rules: { setup: setup.command } });
  const agent = await repo.agent({ env: { PHASELINE_PATIENCE: '0.2' } });
  expect((await agent.call('start_phase')).setup).toBe('running');
  await setup.started();
  await agent.call('fail_phase', failed('a'));
  await setup.gone();
  expectTidy(repo);
});

test("setup's output does not pass for lost work when a phase is parked and picked up", async () => {
  const repo = Repo.create({
    phases: scoped({ a: ['a'] }),
    rules: { setup: 'touch deps' },
    files: { '.gitignore': 'deps\n' },
  });
  const agent = await repo.agent();
  await agent.work('a', { 'a/x': 'half' });
  expect((await agent.call('update_phase', { phase_id: 'a', status: 'blocked', reason: 'No key' })).blocker).toBe(
    'No key',
  );
  await agent.call('update_phase', { phase_id: 'a', status: 'pending' });
  expect((await agent.work('a')).warnings).toBeUndefined();
  expect((await agent.call('complete_phase', done('a'))).files_changed).toBe(1);
  expect(repo.has('.phaseline/trash')).toBe(false);
});
