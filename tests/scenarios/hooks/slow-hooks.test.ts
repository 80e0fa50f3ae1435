// @module-tag slow
import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { Repo } from '../../support/repo.js';
import { done, expectTidy, failed, heldCommand, isRunning, said, step, writeScript } from '../../support/watch.js';

const hook = (repo, name, lines) => writeScript(repo.path(`.git/hooks/${name}`), lines);

/** A project whose hook waits for the test, and a client that does not. */
async function withHeldHook(name, parallel) {
  const repo = Repo.create({ phases: [{ id: 'a', parallel }, 'b'] });
  const held = heldCommand();
  const agent = await repo.agent({ env: { PHASELINE_PATIENCE: '0.3' } });
  return { repo, held, agent, hold: () => hook(repo, name, `exec ${held.command} >/dev/null 2>&1`) };
}

/** Repeats a call for as long as it says that it is still at work. */
async function collect(agent, tool, args) {
  for (;;) {
    const reply = await agent.try(tool, args);
    if (!['verifying', 'committing'].includes(reply.status) && !reply.setup) return reply;
  }
}

async function expectOthersServed(repo) {
  await (await repo.agent()).call('update_phase', { phase_id: 'b', status: 'deferred' });
  expect(repo.read('PLAN.md')).toContain('deferred');
}

test('a slow post-merge hook holds up no other call, and the landing answers meanwhile', async () => {
  const { repo, held, agent, hold } = await withHeldHook('post-merge', true);
  hold();
  await agent.work('a', { 'a.txt': '' });
  await agent.call('complete_phase', done('a'));
  await held.started();
  await expectOthersServed(repo);
  expect(await agent.call('complete_phase', done('a'))).toMatchObject({
    status: 'verifying',
    next: expect.stringContaining('post-merge hook'),
  });
  held.release();
  expect(await collect(agent, 'complete_phase', done('a'))).toMatchObject({ status: 'completed' });
  expect(held.runs()).toBe(1);
});

test.each([false, true])('a start answers during a slow post-checkout hook (parallel: %s)', async (parallel) => {
  const { repo, held, agent, hold } = await withHeldHook('post-checkout', parallel);
  hold();
  const resume = { phase_id: 'a', resume: true };
  expect(await agent.call('start_phase', { phase_id: 'a' })).toMatchObject({ setup: 'running' });
  await held.started();
  await expectOthersServed(repo);
  expect((await agent.call('start_phase', resume)).next).toContain('post-checkout hook is still running');
  held.release();
  expect(await collect(agent, 'start_phase', resume)).toMatchObject({ branch: 'feature/a' });
  expect(held.runs()).toBe(1);
});

test('a failure answers during a slow post-checkout hook', async () => {
  const { repo, held, agent, hold } = await withHeldHook('post-checkout', false);
  await agent.work('a', { 'a.txt': '' });
  hold();
  expect(said(await agent.call('fail_phase', failed('a')))).toContain('post-checkout hook, which goes on');
  await held.started();
  expectTidy(repo);
  await expectOthersServed(repo);
  held.release();
});

test('commit_phase answers during a slow hook, and the same call joins it', async () => {
  const { repo, held, agent, hold } = await withHeldHook('pre-commit', false);
  hold();
  await agent.work('a', { 'a.txt': '' });
  const meanwhile = { status: 'committing', committed: false, next: expect.stringContaining('commit_phase again') };
  expect(await agent.call('commit_phase', step('a'))).toMatchObject(meanwhile);
  await held.started();
  await expectOthersServed(repo);
  expect(await agent.call('commit_phase', step('a'))).toMatchObject(meanwhile);
  held.release();
  expect(await collect(agent, 'commit_phase', step('a'))).toMatchObject({ committed: true, files: ['a.txt'] });
  expect(held.runs()).toBe(1);
});

test.each([
  [0, { committed: true, files: ['a.txt'] }],
  [1, { error: { code: 'HOOK_FAILED' } }],
])('the verdict of a hook that exits %i while nobody waits is kept for the next call', async (code, verdict) => {
  const { repo, held, agent, hold } = await withHeldHook('pre-commit', false);
  hold();
  await agent.work('a', { 'a.txt': '' });
  await agent.call('commit_phase', step('a'));
  await held.started();
  held.release(code);
  // This waits for the phase's lock, which the commit holds to its end, and is refused once it has it.
  const other = await repo.agent();
  repo.write('.env', 'SECRET=1\n');
  expect((await other.refused('commit_phase', step('a'))).code).toBe('UNSAFE_FILES');
  repo.git('clean', '-fq', '.env');
  expect(await collect(agent, 'commit_phase', step('a'))).toMatchObject(verdict);
  expect(held.runs()).toBe(1);
});

test('hooks run once each, where and with the arguments that Git would give them', async () => {
  const repo = Repo.create({
    phases: [{ id: 'a', parallel: true }, 'b'],
    rules: { setup: 'test -f ../../../.git/ran' },
  });
  for (const name of ['post-checkout', 'post-merge'])
    hook(repo, name, `echo "${name} $PWD $*" >> ${repo.path('.git/ran')}; echo grumble; exit 1`);
  const [agent, first] = [await repo.agent(), repo.git('rev-parse', 'main')];
  const started = await agent.work('a', { 'a.txt': '' });
  expect(said(started)).toContain('The post-checkout hook failed, which undoes nothing: grumble');
  const { merge_commit } = await agent.call('complete_phase', done('a'));
  await agent.work('b', { 'b.txt': '' });
  const { saved_ref } = await agent.call('fail_phase', failed('b'));
  expect(repo.read('.git/ran').trimEnd().split('\n')).toEqual([
    `post-checkout ${started.workspace} ${'0'.repeat(40)} ${first} 1`,
    `post-merge ${repo.root} 0`,
    `post-checkout ${repo.root} ${merge_commit} ${merge_commit} 1`,
    `post-checkout ${repo.root} ${repo.git('rev-parse', saved_ref)} ${repo.git('rev-parse', 'main')} 1`,
  ]);
});

test('a hook that refuses a ref still does so beside one that is put off', async () => {
  const repo = Repo.create({ phases: ['a'] });
  hook(repo, 'post-checkout', 'exit 0');
  hook(repo, 'reference-transaction', '! grep -q feature/a || { echo no new branches >&2; exit 1; }');
  expect((await (await repo.agent()).refused('start_phase')).message).toContain('no new branches');
  expectTidy(repo);
});

test.runIf(spawnSync('git', ['lfs', 'version']).status === 0)('Git LFS has its files and its hooks', async () => {
  const repo = Repo.create({ phases: [{ id: 'a', parallel: true }] });
  repo.git('lfs', 'install', '--local');
  repo.git('lfs', 'track', '*.bin');
  repo.write('old.bin', 'old\n');
  repo.commitAll('Add a large file');
  const agent = await repo.agent();
  const started = await agent.work('a', { 'new.bin': 'new\n' });
  expect(repo.at(started.workspace).read('old.bin')).toBe('old\n');
  expect(said(started) + said(await agent.call('complete_phase', done('a')))).not.toContain('hook');
  expect(repo.read('new.bin')).toBe('new\n');
  expect(repo.git('show', 'main:new.bin')).toEqual(expect.stringContaining('oid sha256'));
  expectTidy(repo);
});

const LEAVING = {
  'post-commit': (repo, lines) => hook(repo, 'post-commit', lines),
  'post-index-change': (repo, lines) => hook(repo, 'post-index-change', lines),
  'reference-transaction': (repo, lines) => hook(repo, 'reference-transaction', lines),
  'a clean filter': (repo, lines) => {
    writeScript(repo.path('../filter'), `{\n${lines}\n} >&2\ncat`);
    repo.write('.git/info/attributes', 'a.txt filter=leaving\n');
    repo.git('config', 'filter.leaving.clean', repo.path('../filter'));
  },
};

test.each(Object.keys(LEAVING))('a command ends while what %s left running goes on', (name) => {
  const repo = Repo.create({ phases: ['a'] });
  LEAVING[name](repo, `sleep 170 &\necho $! >> ${repo.path('../pids')}`);
  repo.cli(['start', 'a']);
  repo.write('a.txt', 'a');
  expect(repo.cli(['complete', 'a', '-s', 'Done']).status).toBe(0);
  const pids = repo.read('../pids').trim().split('\n').map(Number);
  expect(pids.filter(isRunning)).toEqual(pids);
  for (const pid of pids) process.kill(pid);
  expect(repo.git('show', 'main:a.txt')).toBe('a');
});
