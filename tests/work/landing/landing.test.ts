import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Repo, tempFolder } from '../../support/repo.js';
import { done, expectTidy, failed, heldCommand, said, step, until } from '../../support/watch.js';

/** A phase and the base have each changed the same files. */
async function conflicting(parallel, ours = { 'app.js': 'ours\n' }) {
  const repo = Repo.create({ phases: [{ id: 'a', parallel }], files: { 'app.js': 'old\n', 'old.js': 'old\n' } });
  const agent = await repo.agent();
  const workspace = repo.at((await agent.work('a', ours)).workspace);
  const other = repo.clone();
  other.git('switch', '-q', 'main');
  other.write('app.js', 'theirs\n');
  other.write('new.js', 'theirs\n');
  other.git('rm', '-q', 'old.js');
  other.write('PLAN.md', `${other.read('PLAN.md')}Their note.\n`);
  other.commitAll('Meanwhile');
  if (parallel) {
    repo.git('checkout', 'PLAN.md');
    repo.git('pull', '-q', other.root, 'main');
  } else repo.git('fetch', '-q', other.root, 'main:main');
  expect(await agent.refused('complete_phase', done('a'))).toMatchObject({
    code: 'MERGE_CONFLICT',
    files: Object.keys(ours),
  });
  return { repo, agent, workspace };
}

describe.each([false, true])('a merge conflict (parallel: %s)', (parallel) => {
  test('is left for the agent, and lands once its markers are gone', async () => {
    const { repo, agent, workspace } = await conflicting(parallel);
    expect((await agent.refused('complete_phase', done('a'))).code).toBe('MERGE_CONFLICT');
    workspace.commitAll('Markers and all');
    expect((await agent.refused('complete_phase', done('a'))).code).toBe('MERGE_CONFLICT');
    workspace.write('app.js', 'both\n');
    expect((await agent.call('complete_phase', done('a'))).files_changed).toBe(1);
    expect(repo.read('app.js')).toBe('both\n');
    expect(repo.read('new.js')).toBe('theirs\n');
    expect(repo.read('PLAN.md')).toEqual(expect.stringContaining('Their note'));
    expectTidy(repo);
  });

  test("can be concluded by commit_phase, which does not take the base's files for the phase's", async () => {
    const { repo, agent, workspace } = await conflicting(parallel);
    workspace.write('app.js', 'both\n');
    expect((await agent.call('commit_phase', step('a'))).files).toEqual(['app.js']);
    expect((await agent.call('complete_phase', done('a'))).warnings).toBeUndefined();
    expectTidy(repo);
  });

  test('without markers waits for a decision', async () => {
    const { repo, agent, workspace } = await conflicting(parallel, { 'old.js': 'ours\n' });
    expect((await agent.refused('complete_phase', done('a'))).files).toEqual(['old.js']);
    rmSync(workspace.path('old.js'));
    await agent.call('complete_phase', done('a'));
    expect(repo.has('old.js')).toBe(false);
  });

  test('can be failed in the middle', async () => {
    const { repo, agent, workspace } = await conflicting(parallel);
    workspace.write('app.js', 'half resolved\n');
    const { saved_ref, trash } = await agent.call('fail_phase', failed('a'));
    expect(repo.git('show', `${saved_ref}:app.js`)).toBe('half resolved');
    expect(repo.read('app.js')).toBe('theirs\n');
    expect(trash).toBeUndefined();
    expect(repo.has('.git/MERGE_HEAD')).toBe(false);
    expectTidy(repo);
  });

  test('can be parked in the middle, and still has to be resolved afterwards', async () => {
    const { repo, agent, workspace } = await conflicting(parallel);
    await agent.call('update_phase', { phase_id: 'a', status: 'deferred' });
    expect(repo.read('app.js')).toBe('theirs\n');
    await agent.work('a');
    expect((await agent.refused('complete_phase', done('a'))).code).toBe('MERGE_CONFLICT');
    workspace.write('app.js', 'both\n');
    await agent.call('complete_phase', done('a'));
    expectTidy(repo);
  });
});

async function checking({ parallel = true, rules = {}, env = {} } = {}) {
  const check = heldCommand();
  const repo = Repo.create({
    phases: [
      { id: 'a', parallel, verify: check.command },
      { id: 'b', parallel },
    ],
    rules,
  });
  const agent = await repo.agent({ env });
  const workspace = repo.at((await agent.work('a', { 'a.txt': 'a' })).workspace);
  const progress = [];
  const completing = agent.try('complete_phase', done('a'), { onprogress: ({ message }) => progress.push(message) });
  await check.started();
  return { repo, agent, workspace, check, completing, progress };
}

describe('long checks', () => {
  test('answer "verifying", send progress, hold up no other call, and are run once', async () => {
    const { repo, agent, check, completing, progress } = await checking({ env: { PHASELINE_PATIENCE: '2.5' } });
    expect((await completing).status).toBe('verifying');
    expect(progress).not.toEqual([]);
    expect((await agent.call('get_project_state')).running[0].state).toBe('verifying');
    await agent.work('b', { 'b.txt': 'b' });
    await agent.call('commit_phase', step('b'));
    check.release();
    await until(async () => (await agent.call('complete_phase', done('a'))).status === 'completed');
    expect(check.runs()).toBe(1);
    expect(repo.read('a.txt')).toBe('a');
    await check.gone();
  });

  test('keep their failure for the next call', async () => {
    const { agent, check, completing } = await checking({ env: { PHASELINE_PATIENCE: '0.2' } });
    await completing;
    check.release(1);
    await until(async () => (await agent.call('get_project_state')).running[0].state === 'checks failed');
    await until(async () => (await agent.try('complete_phase', done('a'))).error?.code === 'VERIFY_FAILED');
    expect(check.runs()).toBe(1);
  });

  test('that end between two calls still tell where things were moved', async () => {
    const { repo, agent, workspace, check, completing } = await checking({ env: { PHASELINE_PATIENCE: '0.2' } });
    await completing;
    repo.write('.git/info/exclude', `${repo.read('.git/info/exclude')}notes\n`);
    workspace.write('notes', 'mine');
    check.release();
    await until(() => repo.branches().length === 1);
    let heard = '';
    await until(async () => {
      const reply = await agent.call('complete_phase', done('a'));
      heard += said(reply);
      return reply.status === 'completed';
    });
    expect(heard).toContain('.phaseline/trash/a-1');
  });

  test.each([false, true])('run again when the workspace changed under them (parallel: %s)', async (parallel) => {
    const { repo, workspace, check, completing } = await checking({ parallel });
    workspace.write('a.txt', 'late');
    check.release();
    expect(said(await completing)).toContain('a.txt');
    expect(check.runs()).toBe(2);
    expect(repo.git('show', 'main:a.txt')).toBe('late');
  });

  test('run again when the base moved under them', async () => {
    const { repo, check, completing } = await checking();
    repo.write('theirs.txt', '');
    repo.commitAll('Meanwhile');
    check.release();
    expect((await completing).status).toBe('completed');
    expect(check.runs()).toBe(2);
    expect(repo.has('theirs.txt')).toBe(true);
    expectTidy(repo);
  });

  test.each([false, true])('are ended by fail_phase from another server (parallel: %s)', async (parallel) => {
    const { repo, check, completing } = await checking({ parallel });
    await (await repo.agent()).call('fail_phase', failed('a'));
    await check.gone();
    expect((await completing).error.code).toBe('INVALID_TRANSITION');
    expectTidy(repo);
  });

  test('are ended by verify_timeout', async () => {
    const { check, completing } = await checking({ rules: { verify_timeout: 1 } });
    expect((await completing).error).toMatchObject({
      code: 'VERIFY_FAILED',
      message: expect.stringContaining('timed out'),
    });
    await check.gone();
  });
});

test('checks that rewrite a file at every run are named, not run for ever', async () => {
  const repo = Repo.create({ phases: ['a'], rules: { checks: 'workspace', verify: 'echo run >> report.txt' } });
  const agent = await repo.agent();
  await agent.work('a');
  expect(await agent.refused('complete_phase', done('a'))).toMatchObject({ code: 'DIRTY_TREE', files: ['report.txt'] });
});

test('of two phases that pass alone and break together, the second does not land', async () => {
  const files = { 'lib.sh': 'greet() { :; }\n', 'main.sh': '. ./lib.sh\n' };
  const repo = Repo.create({
    phases: ['rename', 'call'].map((id) => ({ id, parallel: true })),
    rules: { verify: 'sh -e main.sh' },
    files,
  });
  const agent = await repo.agent();
  await agent.work('call', { 'main.sh': '. ./lib.sh\ngreet\n' });
  const { merge_commit } = await agent.land('rename', { 'lib.sh': 'welcome() { :; }\n' });
  expect((await agent.refused('complete_phase', done('call'))).code).toBe('VERIFY_FAILED');
  expect(repo.git('rev-parse', 'main')).toBe(merge_commit);
});

test('notify hears of landings, failures and locks, and its own failure is only a warning', async () => {
  const events = join(tempFolder(), 'events');
  const repo = Repo.create({ phases: ['a', 'b'], rules: { max_attempts: 1, notify: `cat >> ${events}; exit 1` } });
  const agent = await repo.agent();
  expect((await agent.land('a')).status).toBe('completed');
  await agent.work('b');
  await agent.call('fail_phase', failed('b'));
  const heard = () =>
    repo
      .read(events)
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  await expect.poll(heard, { timeout: 30_000 }).toMatchObject([
    { event: 'landed', phase_id: 'a', summary: 'Did a' },
    { event: 'failed', phase_id: 'b', error: 'It broke' },
    { event: 'locked', phase_id: 'b' },
  ]);
});
