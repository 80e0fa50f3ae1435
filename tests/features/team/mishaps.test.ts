// @module-tag slow
import { chmodSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createTeam, expectSoundLog, mergePullRequest, protectMain, refsOf, sync } from './team.js';

const run = (clone, ...args) => clone.cli([...args, '--json']).json;

function hook(repo, path, script) {
  repo.write(path, `#!/bin/sh\n${script}\n`);
  chmodSync(repo.path(path), 0o755);
}

/** Starts a phase and commits one file, by the command line. */
function commitOne(clone, id, file, ...flags) {
  const started = run(clone, 'start', id, ...flags);
  expect(started.error).toBeUndefined();
  clone.at(started.workspace).write(file, file);
  return { ...started, ...run(clone, 'commit', id, '-m', file) };
}

/** Rewrites a phase's claim on the remote. */
function forgeClaim(origin, id, change) {
  const ref = `refs/phaseline/claims/${id}`;
  const claim = JSON.parse(origin.git('log', '-1', '--format=%b', ref));
  const message = `phaseline claim\n\n${JSON.stringify(change(claim))}`;
  origin.git('update-ref', ref, origin.git('commit-tree', `${ref}^{tree}`, '-p', claim.head, '-m', message));
}

test.each(['held back by a commit of its own', 'declined'])('a failure whose record is %s still counts', (why) => {
  const { origin, clones } = createTeam(2, { phases: ['a'], rules: { max_attempts: 2 } });
  const [ann, bob] = clones;
  if (why === 'declined') protectMain(origin);
  else {
    ann.write('private.txt', '');
    ann.commitAll('Not for pushing yet');
  }
  run(ann, 'start', 'a');
  run(ann, 'fail', 'a', '-e', 'First error');
  expect(origin.git('rev-list', '--count', 'main')).toBe('1');
  expect(run(bob, 'start', 'a')).toMatchObject({ attempt: 2, previous_attempts: [{ error: 'First error' }] });
  expect(run(bob, 'fail', 'a', '-e', 'Second error').locked).toBe(true);
  expect(run(ann, 'start', 'a').error.code).toBe('PHASE_LOCKED');

  rmSync(origin.path('hooks/update'), { force: true });
  for (const clone of [ann, bob]) sync(clone);
  expect(origin.git('show', 'main:AGENTS.md').match(/(First|Second) error/g)).toHaveLength(2);
  expect(refsOf(origin).filter((ref) => ref.includes('claims'))).toEqual([]);
  expectSoundLog(origin);

  expect(run(ann, 'unlock', 'a').error).toBeUndefined();
  sync(ann);
  expect(run(bob, 'start', 'a').attempt).toBe(3);
});

test.each(['sync', 'start'])(
  'work survives a clone that is killed while taking it over, and its next %s',
  async (next) => {
    const { origin, clones } = createTeam(2, { phases: ['a'] });
    commitOne(clones[0], 'a', 'one.txt');
    const bob = await clones[1].agent();
    hook(origin, 'hooks/post-receive', `kill -9 ${bob.pid}; rm "$0"`);
    await expect(bob.try('start_phase', { phase_id: 'a', resume: true })).rejects.toThrow();
    if (next === 'sync') sync(clones[1]);
    expect(run(clones[1], 'start', 'a').error).toBeUndefined();
    expect(clones[1].read('one.txt')).toBe('one.txt');
  },
);

test.each([false, true])(
  'work done after a landing that was never heard of is kept (parallel: %s)',
  async (parallel) => {
    const { origin, clones } = createTeam(1, { phases: [{ id: 'a', parallel }] });
    const [clone] = clones;
    const agent = await clone.agent();
    const workspace = clone.at((await agent.work('a', { 'a.txt': '1' })).workspace);
    hook(origin, 'hooks/post-receive', `kill -9 ${agent.pid}; rm "$0"`);
    await expect(agent.try('complete_phase', { phase_id: 'a', summary: 'Once' })).rejects.toThrow();
    workspace.write('later.txt', 'later');
    const { commit, warnings } = run(clone, 'commit', 'a', '-m', 'Later');
    expect(warnings.join()).toContain('already landed');
    workspace.write('a.txt', 'unsaved');

    const reply = run(clone, 'complete', 'a', '-s', 'Once');
    expect(reply.status).toBe('completed');
    const saved = reply.warnings.join().match(/refs\/phaseline\/attempts\/a\/\d+/)[0];
    expect(clone.git('show', `${saved}:a.txt`)).toEqual('unsaved');
    expect(clone.git('rev-parse', `${saved}^`)).toEqual(commit);
    expect(clone.git('status', '--porcelain')).toEqual('');
    expect(clone.branches()).toEqual(['main']);
  },
);

test('a parked phase that another clone took and gave up can be started again', () => {
  const [ann, bob] = createTeam(2, { phases: ['a'] }).clones;
  commitOne(ann, 'a', 'one.txt');
  ann.write('unsaved.txt', 'unsaved');
  run(ann, 'update', 'a', '--status', 'pending');
  run(bob, 'start', 'a');
  run(bob, 'fail', 'a', '-e', 'No luck');
  const { phase_id, warnings } = run(ann, 'start');
  expect(phase_id).toBe('a');
  expect(ann.git('show', `${warnings.join().match(/refs\/\S+\d/)[0]}:unsaved.txt`)).toBe('unsaved');
});

test('a remote that keeps every branch, and declines main in pre-receive, still gets a retry for review', () => {
  const { origin, clones } = createTeam(2, { phases: ['a'] });
  const [ann, bob] = clones;
  for (const key of ['denyDeletes', 'denyNonFastForwards']) origin.git('config', `receive.${key}`, 'true');
  hook(origin, 'hooks/pre-receive', '[ -n "$FORGE" ] || ! grep -q " refs/heads/main$"');
  const { commit } = commitOne(ann, 'a', 'bad.txt');
  run(ann, 'fail', 'a', '-e', 'Bad');
  expect(commitOne(bob, 'a', 'good.txt').published).toBe(true);
  bob.write('more.txt', '');
  const { status, branch } = run(bob, 'complete', 'a', '-s', 'Good');
  expect(status).toEqual('waiting');
  expect(origin.git('rev-parse', 'feature/a')).toEqual(commit);
  mergePullRequest(origin, branch, '--no-ff');
  expect(sync(ann).completed).toEqual(['a']);
  expect(ann.has('more.txt')).toEqual(true);
  expect(ann.has('bad.txt')).toEqual(false);
});

test("a phase's branch that a person pushed by hand is carried on", () => {
  const { origin, clones } = createTeam(1, { phases: ['a'], rules: { land: 'push' } });
  const [clone] = clones;
  commitOne(clone, 'a', 'one.txt');
  clone.write('two.txt', '');
  clone.git('add', 'two.txt');
  clone.git('commit', '-qm', 'Two');
  clone.git('push', '-q', 'origin', 'feature/a');
  clone.write('three.txt', '3');
  expect(run(clone, 'complete', 'a', '-s', 'Done')).toMatchObject({ status: 'waiting', branch: 'feature/a' });
  expect(origin.git('show', 'feature/a:three.txt')).toBe('3');
});

test.each(['reset', 'replaced'])('commits are not pushed back to a base that was %s to remove them', (how) => {
  const { origin, clones } = createTeam(2, { phases: ['a'] });
  const [ann, bob] = clones;
  ann.write('leak.txt', '');
  ann.commitAll('Leak');
  sync(ann);
  sync(bob);
  ann.git('reset', '-q', '--hard', 'HEAD^');
  if (how === 'replaced') ann.commitAll('Without the leak');
  ann.git('push', '-qf');
  const { message, hint } = run(bob, 'sync').error;
  expect(message).toContain('rewritten');
  expect(run(bob, 'start', 'a').error.message).toContain('rewritten');
  bob.git(...hint.match(/git (rebase [^,]+)/)[1].split(' '));
  expect(sync(bob).commit).toBe(ann.git('rev-parse', 'HEAD'));
  expect(origin.git('ls-tree', '--name-only', 'main')).not.toContain('leak.txt');
});

test('a remote with an unrelated base is named as such, and an empty one gets the base by sync alone', () => {
  const { origin, clones } = createTeam(1, { phases: ['a'] });
  const [clone] = clones;
  origin.git('update-ref', 'refs/heads/main', origin.git('commit-tree', 'main^{tree}', '-m', 'Another project'));
  clone.git('update-ref', '-d', 'refs/remotes/origin/main');
  expect(run(clone, 'start', 'a').error.message).toContain('no commit in common');
  origin.git('update-ref', '-d', 'refs/heads/main');
  commitOne(clone, 'a', 'one.txt');
  expect(run(clone, 'complete', 'a', '-s', 'Done').error.hint).toContain('phaseline sync');
  sync(clone);
  expect(run(clone, 'complete', 'a', '-s', 'Done').merge_commit).toBe(origin.git('rev-parse', 'main'));
});

test('plans that would merge into a cycle are not merged', () => {
  const [ann, bob] = createTeam(2, { phases: ['a', 'b'] }).clones;
  ann.edit('PLAN.md', '"Phase a"', 'A\n    depends_on: [b]');
  bob.edit('PLAN.md', '"Phase b"', 'B\n    depends_on: [a]');
  sync(ann);
  const before = bob.read('PLAN.md');
  expect(run(bob, 'sync').error).toMatchObject({ code: 'PLAN_INVALID', message: expect.stringMatching(/cycle/i) });
  expect(bob.read('PLAN.md')).toBe(before);
  bob.edit('PLAN.md', '\n    depends_on: [a]', '');
  expect(sync(bob).pushed).toBe(true);
});

test('the clone whose value lost a clash finds it in the log', () => {
  const { origin, clones } = createTeam(2, { phases: ['a'] });
  for (const [n, clone] of clones.entries()) run(clone, 'add', 'new', `Name ${n}`);
  for (const clone of [...clones, clones[0]]) sync(clone);
  expect(clones[0].read('AGENTS.md')).toMatch(/clashed.*Name 1.*Name 0/);
  expectSoundLog(origin);
});

test('a claim that does not hold together stops only its own phase, and can be replaced', () => {
  const { origin, clones } = createTeam(2, { phases: ['a', 'b'], rules: { land: 'push' } });
  const [ann, bob] = clones;
  commitOne(ann, 'a', 'one.txt');
  run(ann, 'complete', 'a', '-s', 'Done');
  forgeClaim(origin, 'a', (claim) => ({ ...claim, changed: [], entry: { ...claim.entry, date: 'soon' } }));
  expect(sync(bob).completed).toEqual([]);
  expect(run(bob, 'start', 'a').error.message).toContain('cannot read');
  expect(run(bob, 'start', 'a', '--resume').status).toBe('in_progress');
});

test("a claim cannot have a branch deleted that is no phase's", () => {
  const { origin, clones } = createTeam(2, { phases: ['a'] });
  const [ann, bob] = clones;
  commitOne(ann, 'a', 'one.txt');
  origin.git('branch', 'release', 'main');
  forgeClaim(origin, 'a', (claim) => ({ ...claim, branch: 'release', pushed: origin.git('rev-parse', 'release') }));
  run(bob, 'start', 'a', '--resume');
  expect(run(bob, 'complete', 'a', '-s', 'Done').status).toBe('completed');
  expect(refsOf(origin)).toContain('refs/heads/release');
});

test('a failure made offline frees its phase at the next start, with no sync', () => {
  const { origin, clones } = createTeam(2, { phases: ['a', 'b'] });
  const [ann, bob] = clones;
  commitOne(ann, 'a', 'one.txt');
  ann.git('remote', 'set-url', 'origin', `${origin.root}-gone`);
  run(ann, 'fail', 'a', '-e', 'Offline');
  ann.git('remote', 'set-url', 'origin', origin.root);
  run(ann, 'start', 'b');
  expect(run(bob, 'start', 'a')).toMatchObject({ attempt: 2, previous_attempts: [{ error: 'Offline' }] });
  run(ann, 'complete', 'b', '-s', 'B');
  run(bob, 'complete', 'a', '-s', 'A');
  expect(refsOf(origin)).toEqual(['refs/heads/main']);
  expectSoundLog(origin);
});

test('a machine keeps its claims when its host name changes', () => {
  const [clone] = createTeam(1, { phases: ['a'] }).clones;
  commitOne(clone, 'a', 'one.txt');
  clone.write('.git/rename.cjs', "require('os').hostname = () => 'cafe'; require('module').syncBuiltinESMExports();");
  clone.env = { ...clone.env, NODE_OPTIONS: `--require ${JSON.stringify(clone.path('.git/rename.cjs'))}` };
  expect(run(clone, 'complete', 'a', '-s', 'Done').status).toBe('completed');
});

test('a failure that was killed while it was shared gives its claim up when it is repeated', async () => {
  const { origin, clones } = createTeam(2, { phases: ['a'] });
  const ann = await clones[0].agent();
  await ann.work('a');
  expect(run(clones[1], 'complete', 'a', '-s', 'Not mine').error.code).toBe('ALREADY_RUNNING');
  hook(origin, 'hooks/post-receive', `kill -9 ${ann.pid}; rm "$0"`);
  await expect(ann.try('fail_phase', { phase_id: 'a', error_log: 'Bad' })).rejects.toThrow();
  expect(run(clones[0], 'fail', 'a', '-e', 'Bad').already).toBe(true);
  expect(refsOf(origin)).toEqual(['refs/heads/main']);
});
