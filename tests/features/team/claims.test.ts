// @module-tag slow
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { createTeam, refsOf, sync } from './team.js';

const agentsOf = (clones) => Promise.all(clones.map((clone) => clone.agent()));

test(
  'four clones race through 40 phases: each is done once, and all end with the same files',
  { timeout: 900_000 },
  async () => {
    const phases = Array.from({ length: 40 }, (_, n) => ({
      id: `p${n}`,
      parallel: n % 2 === 0,
      file_scope: [`p${n}.txt`],
    }));
    const { origin, clones } = createTeam(4, { phases });
    const done = [];
    await Promise.all(
      (await agentsOf(clones)).map(async (agent, n) => {
        for (;;) {
          const { phase_id, workspace, error } = await agent.try('start_phase', { executor_name: `clone-${n}` });
          if (error) return expect(error.code).toBe('NOTHING_AVAILABLE');
          clones[n].at(workspace).write(`${phase_id}.txt`, phase_id);
          await agent.call('complete_phase', { phase_id, summary: `Summary of ${phase_id}.` });
          done.push(phase_id);
        }
      }),
    );
    expect(done.sort()).toEqual(phases.map(({ id }) => id).sort());
    for (const clone of clones) sync(clone);

    expect(origin.git('rev-list', '--first-parent', '--count', 'main')).toBe('41');
    expect(refsOf(origin)).toEqual(['refs/heads/main']);
    for (const clone of clones) {
      expect(clone.git('rev-parse', 'HEAD')).toBe(origin.git('rev-parse', 'main'));
      expect(clone.git('status', '--porcelain')).toBe('');
      expect(clone.read('PLAN.md').match(/status: completed/g)).toHaveLength(40);
    }
    const log = origin.git('grep', '-h', 'Summary of', 'main', '--', 'AGENTS.md', '.phaseline');
    expect(log.split('\n')).toHaveLength(40);
  },
  600_000,
);

test('of two clones that want one phase, or two overlapping ones, one wins', async () => {
  const scoped = (id, file_scope) => ({ id, parallel: true, file_scope });
  const { origin, clones } = createTeam(2, {
    phases: [scoped('a', ['a']), scoped('b', ['src/**']), scoped('c', ['src/c.ts'])],
  });
  const agents = await agentsOf(clones);
  const race = async (...ids) =>
    (await Promise.all(agents.map((agent, n) => agent.try('start_phase', { phase_id: ids[n] }))))
      .map(({ error }) => error?.code ?? 'won')
      .sort();
  expect(await race('a', 'a')).toEqual(['ALREADY_RUNNING', 'won']);
  expect(await race('b', 'c')).toEqual(['FILE_CONFLICT', 'won']);
  expect(refsOf(origin).filter((ref) => ref.includes('/claims/'))).toHaveLength(2);
});

test("another clone's phase shows with its owner and scope, and its real changes count as conflicts", async () => {
  const { clones } = createTeam(2, {
    phases: [{ id: 'a', file_scope: ['a'] }, { id: 'b', file_scope: ['lib/**'] }, 'c'],
  });
  const [ann, bob] = await agentsOf(clones);
  await ann.work('a', { 'lib/stray.js': '' }, { executor_name: 'first' });
  expect((await ann.call('commit_phase', { phase_id: 'a', commit_message: 'Stray' })).published).toBe(true);

  // A read only sets a fetch going; a later one has its result.
  await vi.waitFor(async () => expect((await bob.call('get_project_state')).running).toHaveLength(1), {
    timeout: 60_000,
    interval: 100,
  });
  const state = await bob.call('get_project_state');
  expect(state.running[0]).toMatchObject({
    id: 'a',
    executor: 'first',
    file_scope: ['a'],
    machine: expect.any(String),
  });
  expect(state).toMatchObject({ counts: { in_progress: 1 }, available: ['c'] });
  expect(await bob.refused('start_phase', { phase_id: 'b' })).toMatchObject({
    code: 'FILE_CONFLICT',
    paths: ['lib/stray.js'],
  });
});

test.each([false, true])(
  'a claim taken over brings the work along, and its old owner cannot land (parallel: %s)',
  async (parallel) => {
    const { origin, clones } = createTeam(2, { phases: [{ id: 'a', parallel }] });
    const [ann, bob] = await agentsOf(clones);
    const first = await ann.work('a', { 'one.txt': '1' });
    await ann.call('commit_phase', { phase_id: 'a', commit_message: 'One' });
    expect(origin.git('show', 'feature/a:one.txt')).toBe('1');

    const second = await bob.work('a', { 'two.txt': '2' }, { resume: true, executor_name: 'second' });
    expect(clones[1].at(second.workspace).read('one.txt')).toBe('1');
    clones[0].at(first.workspace).write('late.txt', 'late');
    expect((await ann.refused('complete_phase', { phase_id: 'a', summary: 'Mine' })).code).toBe('CLAIM_LOST');
    await bob.call('complete_phase', { phase_id: 'a', summary: 'Taken over' });
    expect((await ann.refused('complete_phase', { phase_id: 'a', summary: 'Mine' })).code).toBe('CLAIM_LOST');

    const { saved_ref, attempts } = await ann.call('fail_phase', { phase_id: 'a', error_log: 'Lost it' });
    expect(clones[0].git('show', `${saved_ref}:late.txt`)).toEqual('late');
    expect(attempts).toEqual(0);
    sync(clones[0]);
    expect(origin.git('ls-tree', '--name-only', 'main')).not.toContain('late.txt');
    expect(clones[0].read('PLAN.md')).toContain('status: completed');
    expect(clones[0].read('AGENTS.md')).toContain('taken over');
    expect(clones[0].git('status', '--porcelain')).toEqual('');
    expect(clones[0].branches()).toEqual(['main']);
    expect(refsOf(origin)).toEqual(['refs/heads/main']);
  },
);

test('failures count across clones, and the retry hears of them', async () => {
  const { origin, clones } = createTeam(2, { phases: ['a'], rules: { max_attempts: 2 } });
  const [ann, bob] = await agentsOf(clones);
  await ann.work('a', { x: '1' });
  await ann.call('commit_phase', { phase_id: 'a', commit_message: 'X' });
  await ann.call('fail_phase', { phase_id: 'a', error_log: 'First error' });
  expect(refsOf(origin)).toEqual(['refs/heads/main']);
  expect(await bob.work('a')).toMatchObject({ attempt: 2, previous_attempts: [{ error: 'First error' }] });
  await bob.call('fail_phase', { phase_id: 'a', error_log: 'Second error' });
  expect((await ann.refused('start_phase', { phase_id: 'a' })).code).toBe('PHASE_LOCKED');
});

test('a start that is refused here gives its claim back', async () => {
  const {
    origin,
    clones: [clone],
  } = createTeam(1, { phases: ['a'] });
  clone.write('dirt.txt', '');
  expect((await (await clone.agent()).refused('start_phase', { phase_id: 'a' })).code).toBe('DIRTY_TREE');
  expect(refsOf(origin)).toEqual(['refs/heads/main']);
});

test('a parked phase can be picked up on another clone, without what was never committed', async () => {
  const { clones } = createTeam(2, { phases: ['a'] });
  const [ann, bob] = await agentsOf(clones);
  await ann.work('a', { 'done.txt': '1' });
  await ann.call('commit_phase', { phase_id: 'a', commit_message: 'Half' });
  clones[0].write('.env', 'KEY=1');
  await ann.call('update_phase', { phase_id: 'a', status: 'pending' });
  sync(clones[0]);
  await bob.work('a');
  expect(clones[1].has('done.txt')).toEqual(true);
  expect(clones[1].has('.env')).toEqual(false);
});

test('a base that moves during the checks is merged and verified again', async () => {
  const { origin, clones } = createTeam(2, {
    phases: ['a', 'b'],
    // Under clean checks, clones take turns.
    rules: { checks: 'workspace', verify: 'sh check.sh' },
    files: {
      'check.sh':
        'touch .git/checking; while [ -f .git/hold ]; do sleep 0.05; done; ! { [ -f a.txt ] && [ -f b.txt ]; }',
    },
  });
  const [ann, bob] = await agentsOf(clones);
  clones[0].write('.git/hold', '');
  await ann.work('a', { 'a.txt': '' });
  const completing = ann.try('complete_phase', { phase_id: 'a', summary: 'A' });
  while (!clones[0].has('.git/checking')) await sleep(20);
  await bob.land('b');
  clones[0].git('-c', 'alias.go=!rm .git/hold', 'go');
  expect((await completing).error.code).toBe('VERIFY_FAILED');
  expect(origin.git('ls-tree', '--name-only', 'main')).not.toContain('a.txt');
});

test('with the remote away, reads and commits go on, landing is refused, and sync catches up later', async () => {
  const {
    origin,
    clones: [clone],
  } = createTeam(1, { phases: ['a', 'b'] });
  const agent = await clone.agent();
  await agent.work('a', { 'a.txt': 'kept' });
  clone.git('remote', 'set-url', 'origin', `${origin.root}-gone`);

  expect((await agent.call('get_project_state')).running).toHaveLength(1);
  expect(await agent.call('commit_phase', { phase_id: 'a', commit_message: 'A' })).toMatchObject({
    committed: true,
    published: false,
  });
  expect((await agent.refused('complete_phase', { phase_id: 'a', summary: 'A' })).code).toBe('REMOTE_UNREACHABLE');
  expect(clone.read('a.txt')).toBe('kept');
  expect((await agent.call('fail_phase', { phase_id: 'a', error_log: 'Offline' })).warnings.join()).toContain(
    'phaseline sync',
  );
  expect((await agent.refused('start_phase', { phase_id: 'b' })).code).toBe('REMOTE_UNREACHABLE');

  clone.git('remote', 'set-url', 'origin', origin.root);
  sync(clone);
  expect(origin.git('show', 'main:AGENTS.md')).toContain('Offline');
  expect(refsOf(origin)).toEqual(['refs/heads/main']);
});

test('a remote that never answers gives an error, not a hang', async () => {
  const {
    clones: [clone],
  } = createTeam(1, { phases: ['a'] });
  clone.git('remote', 'set-url', 'origin', 'ssh://localhost/project.git');
  const { json } = clone.cli(['start', 'a', '--json'], {
    env: { GIT_SSH_COMMAND: 'sleep 600 #', GIT_SSH_VARIANT: 'simple' },
  });
  expect(json.error).toMatchObject({ code: 'REMOTE_UNREACHABLE', message: expect.stringContaining('did not answer') });
});

test('a process killed after the remote took its landing finishes it on the next call', async () => {
  const {
    origin,
    clones: [clone],
  } = createTeam(1, { phases: ['a'] });
  const agent = await clone.agent();
  await agent.work('a', { 'a.txt': '1' });
  origin.write('hooks/post-receive', `#!/bin/sh\nkill -9 ${agent.pid}; rm "$0"\n`);
  origin.git('-c', 'alias.go=!chmod +x hooks/post-receive', 'go');
  await expect(agent.try('complete_phase', { phase_id: 'a', summary: 'Once' })).rejects.toThrow();

  const { json } = clone.cli(['complete', 'a', '-s', 'Once', '--json']);
  expect(json).toMatchObject({ status: 'completed', merge_commit: origin.git('rev-parse', 'main') });
  expect(clone.git('status', '--porcelain')).toBe('');
  expect(clone.branches()).toEqual(['main']);
  expect(clone.read('AGENTS.md').match(/Once/g)).toHaveLength(1);
});

test('status shows a claim at once when the remote is a folder, and never waits for any other', () => {
  const { origin, clones } = createTeam(2, { phases: [{ id: 'a', file_scope: ['a'] }] });
  clones[0].cli(['start', 'a']);
  const running = (env) => clones[1].cli(['status', '--json'], { env }).json.running;
  clones[1].git('remote', 'set-url', 'origin', 'ssh://localhost/project.git');
  expect(running({ GIT_SSH_COMMAND: 'touch called #' })).toEqual([]);
  expect(clones[1].has('called')).toBe(false);
  clones[1].git('remote', 'set-url', 'origin', `file://${origin.root}`);
  expect(running()).toMatchObject([{ id: 'a', file_scope: ['a'] }]);
});

test('a server learns of claims on a remote that is no folder, in the background', async () => {
  const { origin, clones } = createTeam(2, { phases: ['a'] });
  clones[0].cli(['start', 'a']);
  clones[1].git('config', `url.${origin.root}.insteadOf`, 'forge:project');
  clones[1].git('remote', 'set-url', 'origin', 'forge:project');
  const bob = await clones[1].agent();
  await vi.waitFor(async () => expect((await bob.call('get_project_state')).running).toHaveLength(1), 60_000);
});
