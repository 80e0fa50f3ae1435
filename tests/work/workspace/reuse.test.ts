// @module-tag slow
import { mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { filesIn } from '../../crash/picture.js';
import { Repo } from '../../support/repo.js';
import { done, expectTidy, failed, said, writeScript } from '../../support/watch.js';
import { projectWithPackages } from './packages.js';

async function reusing({ rules, files } = {}) {
  const { repo, runs } = projectWithPackages({ rules: { reuse_worktrees: true, ...rules }, files });
  const agent = await repo.agent();
  const start = async (id, written) => repo.at((await agent.work(id, written)).workspace);
  return { repo, runs, agent, start };
}

test.each([
  ['complete_phase', done('a')],
  ['fail_phase', failed('a')],
  ['update_phase', { phase_id: 'a', status: 'deferred' }],
])('after %s, the next phase has the worktree and its packages, and none of the work', async (tool, args) => {
  const files = { 'one.json': '{}', 'two.json': '{}' };
  const { repo, runs, agent, start } = await reusing({ rules: { copy: ['.env'] }, files });
  repo.write('.env', 'root');
  const mine = {
    '.env': 'edited',
    'deep/notes.local': 'notes',
    'node_modules/added': 'added',
    'one.json': '1',
    'two.json': '2',
  };
  const first = await start('a', { 'a.txt': 'work', 'node_modules/.vite/results': 'cache', ...mine });
  first.git('update-index', '--assume-unchanged', 'one.json');
  first.git('update-index', '--skip-worktree', 'two.json');
  mkdirSync(first.path('empty'));
  await agent.call(tool, args);
  expect(filesIn(repo.path('.phaseline/trash/a-1'))).toEqual(mine);

  repo.write('.env', 'newer');
  const second = await start('b');
  expect(second.root).toBe(first.root);
  expect(runs()).toEqual(['setup a 1']);
  const tracked = repo.git('ls-tree', '--name-only', 'main').split('\n');
  expect(readdirSync(second.root).sort()).toEqual([...tracked, '.env', '.git', 'node_modules'].sort());
  expect(readdirSync(second.path('node_modules'))).toEqual(['left', 'right']);
  expect(['.env', 'one.json', 'two.json'].map((name) => second.read(name))).toEqual(['newer', '{}', '{}']);
  expect(second.git('ls-files', '-v')).not.toMatch(/^[^H]/m);
  expect(second.git('status', '-sb')).toBe('## feature/b');
  if (tool !== 'update_phase') return;

  await agent.call('update_phase', { phase_id: 'a', status: 'blocked' });
  await agent.call('update_phase', { phase_id: 'a', status: 'pending' });
  await agent.call('complete_phase', done('b'));
  const again = await start('a');
  expect(again.root).toBe(first.root);
  expect(again.git('status', '-s')).toBe('?? a.txt');
  expect(runs().length).toBe(1);
});

test('setup runs again after an edit to its output, a deletion from it, or a change of its inputs', async () => {
  const { repo, runs, agent, start } = await reusing();
  await agent.land('a', { 'a.txt': '', 'node_modules/left': 'patched' });
  expect(repo.read('.phaseline/trash/a-1/node_modules/left')).toBe('patched');
  const worktree = await start('b', { 'b.txt': '' });
  expect(worktree.read('node_modules/left')).toBe('left\n');
  await agent.call('complete_phase', done('b'));
  rmSync(worktree.path('node_modules/right'));
  await agent.land('c');
  expect(worktree.has('node_modules/right')).toBe(true);
  repo.write('yarn.lock', 'left\n');
  repo.commitAll('Drop a package');
  expect((await start('d')).root).toBe(worktree.root);
  expect(readdirSync(worktree.path('node_modules'))).toEqual(['left']);
  expect(runs().join()).toBe('setup a 1,teardown a 1,setup b 1,teardown b 1,setup c 1,teardown c 1,setup d 1');
});

test('a copy that setup adapts is kept until the original changes', async () => {
  const setup = 'echo "PORT=$PHASELINE_SLOT" >> .env';
  const { repo, agent, start } = await reusing({ rules: { copy: ['.env'], setup } });
  repo.write('.env', 'KEY=1\n');
  expect((await agent.land('a')).trash).toBeUndefined();
  expect((await start('b', { 'b.txt': '' })).read('.env')).toBe('KEY=1\nPORT=1\n');
  await agent.call('complete_phase', done('b'));
  repo.write('.env', 'KEY=22\n');
  expect((await start('c')).read('.env')).toBe('KEY=22\nPORT=1\n');
});

test('what is written or committed in an idle worktree is kept, and reaches no phase', async () => {
  const { repo, runs, agent, start } = await reusing();
  await agent.land('a');
  const idle = repo.at('.phaseline/worktrees/slot-1');
  idle.write('late.txt', 'late');
  const second = await start('b', { 'b.txt': '' });
  expect(second.has('late.txt')).toBe(false);
  expect(idle.has('.')).toBe(false);
  expect(repo.read('.phaseline/trash/a-1/late.txt')).toBe('late');
  expect(runs()).toContain('teardown a 1');
  await agent.call('complete_phase', done('b'));
  const commit = second.commitAll('By a person');
  const third = await agent.work('c');
  expect(said(third)).toContain('yours to remove');
  expect(third.workspace).not.toBe(second.root);
  expect(second.git('rev-parse', 'HEAD')).toBe(commit);
});

test('a base that comes to track a file among the output of setup gets a new worktree', async () => {
  const { repo, agent, start } = await reusing();
  await agent.land('a');
  repo.write('node_modules/left', 'vendored');
  repo.git('add', '-f', 'node_modules');
  repo.commitAll('Vendor a package');
  expect((await start('b')).git('ls-files', 'node_modules')).toBe('node_modules/left');
  expect(repo.has('.phaseline/worktrees/slot-1')).toBe(false);
});

test('submodules and the post-checkout hook start afresh, and a conflicted merge is left behind', async () => {
  const { repo, runs, agent, start } = await reusing();
  repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', Repo.create().root, 'vendor');
  repo.commitAll('Add a submodule');
  writeScript(repo.path('.git/hooks/post-checkout'), '[ ! -f PLAN.md ] || echo "$1" >> hook.local');
  const first = await start('a', { 'README.md': 'ours' });
  first.at('vendor').git('branch', 'side');
  repo.write('README.md', 'theirs');
  repo.commitAll('Clash');
  expect((await agent.refused('complete_phase', done('a'))).code).toBe('MERGE_CONFLICT');
  await agent.call('fail_phase', failed('a'));
  const second = await start('b');
  expect(second.root).toBe(first.root);
  expect(runs().length).toBe(1);
  expect(second.git('status', '-s')).toBe('');
  expect(second.read('README.md')).toBe('theirs');
  expect(second.read('vendor/README.md')).toBe('# Project\n');
  expect(second.at('vendor').branches()).not.toContain('side');
  expect(second.read('hook.local')).toMatch(/^0+\n$/);
  expect(second.has(second.git('rev-parse', '--git-path', 'MERGE_HEAD'))).toBe(false);
});

test('a running phase is found again without the local state, and nobody takes its worktree', async () => {
  const { repo, agent, start } = await reusing();
  await start('a');
  const second = await start('b', { 'b.txt': 'work', 'b.local': 'notes' });
  rmSync(repo.path('.git/phaseline'), { recursive: true });
  expect((await start('c')).root).toBe(repo.path('.phaseline/worktrees/slot-3'));
  expect(await agent.call('start_phase', { phase_id: 'b', resume: true })).toMatchObject({
    workspace: second.root,
    slot: 2,
  });
  const { trash } = await agent.call('complete_phase', done('b'));
  expect(repo.read('b.txt')).toBe('work');
  expect(filesIn(repo.path(trash))).toEqual({ 'b.local': 'notes' });
});

test('idle worktrees move with the project, doctor knows them, and they go with the key', async () => {
  const { repo: former, runs, agent, start } = await reusing();
  await start('a', { 'a.txt': '' });
  await agent.land('b');
  await agent.call('complete_phase', done('a'));
  const repo = former.at('../moved');
  renameSync(former.root, repo.root);
  expect(repo.cli(['status']).status).toBe(0);
  const findings = () =>
    repo.cli(['doctor', '--json']).json.findings.filter(({ check }) => check.includes('worktrees'));
  expect(findings()).toMatchObject([
    { level: 'ok', message: expect.stringContaining('moved/.phaseline/worktrees/slot-1') },
    { level: 'ok' },
  ]);
  repo.edit('SPEC.md', 'reuse_worktrees: true\n', '');
  repo.commitAll('No more reuse');
  expect(findings()[0]).toMatchObject({ level: 'warning', fixable: true });
  expect(repo.cli(['status']).status).toBe(0);
  expect(runs().slice(2).sort()).toEqual(['teardown a 1', 'teardown b 2']);
  expect(repo.has('.phaseline/trash')).toBe(false);
  expectTidy(repo);
});

test('an idle worktree does not change what is said of a SPEC.md in another encoding', async () => {
  const { repo, agent } = await reusing();
  await agent.land('a');
  repo.write('SPEC.md', Buffer.from(`${repo.read('SPEC.md')}café\n`, 'latin1'));
  expect((await agent.refused('start_phase', { phase_id: 'b' })).message).toMatch(/^SPEC.md line \d/);
});

test('under clean checks, phases that land together each leave a worktree for the next', async () => {
  const { runs, agent, start } = await reusing({ rules: { checks: 'clean', verify: 'test -f node_modules/left' } });
  const first = [await start('a', { 'a.txt': '' }), await start('b', { 'b.txt': '' })];
  await Promise.all(['a', 'b'].map((id) => agent.call('complete_phase', done(id))));
  const count = runs().length;
  const next = [await start('c'), await start('d')];
  expect(next.map(({ root }) => root).sort()).toEqual(first.map(({ root }) => root));
  expect(runs().length).toEqual(count);
  expect(next.every((worktree) => worktree.has('a.txt') && worktree.has('b.txt'))).toBe(true);
});
