// @module-tag slow
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { startCli, until } from '../../support/background.js';
import { Repo, tempFolder } from '../../support/repo.js';
import { parallel, scripted, statuses } from './scripted.js';

describe('run', () => {
  test('works a diamond in which one phase fails once and another locks', () => {
    const after = (...depends_on) => ({ depends_on });
    const repo = Repo.create({
      phases: [
        parallel('top'),
        parallel('flaky', after('top')),
        parallel('doomed', after('top')),
        parallel('bottom', after('flaky', 'doomed')),
        { id: 'last', ...after('bottom') },
      ],
      body: '## top\nLay the ground.\n',
    });
    const agent = scripted(`
      if (id !== 'top') waitFor(() => noted('flaky') && noted('doomed'));
      work();
      if (id === 'doomed' || (id === 'flaky' && !input.includes('no luck'))) { console.error('no luck'); process.exit(3); }`);
    const { status, stdout } = repo.cli(agent.args('-j', '4'));
    expect(status).toBe(1);
    expect(stdout).toMatch(/doomed PHASE_LOCKED.*\n +Waiting on it: bottom, last\n.*phaseline unlock doomed/);
    expect(statuses(repo)).toEqual({
      top: 'completed',
      flaky: 'completed',
      doomed: 'failed',
      bottom: 'pending',
      last: 'pending',
    });
    expect(
      agent
        .calls()
        .map(({ id }) => id)
        .sort(),
    ).toEqual(['doomed', 'doomed', 'doomed', 'flaky', 'flaky', 'top']);
    expect(agent.calls()[0].input).toContain('Lay the ground.');
    expect(repo.branches()).toEqual(['main']);
    expect(repo.git('status', '--porcelain')).toBe('');
    expect(repo.has('doomed.txt')).toBe(false);
    expect(repo.cli(agent.args('--json')).json).toMatchObject({
      ok: false,
      completed: [],
      locked: ['doomed'],
      waiting: ['bottom', 'last'],
    });
  });

  test("gives a retry the end of the failed check's output", () => {
    const repo = Repo.create({
      phases: ['a'],
      rules: { verify: 'test ! -f a.txt || { echo need-$((40+2)); exit 1; }' },
    });
    const agent = scripted(
      `work(input.includes('need-42') ? 'fix.txt' : 'a.txt'); console.log('VERDICT: done - All fixed.')`,
    );
    const { status, json } = repo.cli(agent.args('--json'));
    expect(status).toBe(0);
    expect(json.failed).toEqual(['a']);
    expect(json.completed).toEqual(['a']);
    expect(repo.read('AGENTS.md')).toContain('All fixed.');
  });

  test('leaves alone what the agent completed, failed or parked itself', () => {
    const repo = Repo.create({
      phases: ['done', 'given-up', 'parked'].map((id) => parallel(id)),
      rules: { max_attempts: 1 },
    });
    const agent = scripted(`work();
      if (id === 'done') cli('complete', id, '-s', 'My own words');
      if (id === 'given-up') cli('fail', id, '-e', 'Too hard');
      if (id === 'parked') cli('update', id, '--status', 'pending');
      process.exit(id === 'given-up' ? 0 : 1);`);
    expect(repo.cli(agent.args('-j', '3', '--json')).json).toMatchObject({ completed: ['done'], failed: ['given-up'] });
    expect(statuses(repo)).toEqual({ done: 'completed', 'given-up': 'failed', parked: 'pending' });
    expect(agent.calls()).toHaveLength(3);
    expect(repo.git('show', 'feature/parked:parked.txt')).toBe('parked');
  });

  test('stops at gates, passes on what a reviewer asks for, and lands approved work without the agent', () => {
    const repo = Repo.create({
      phases: [parallel('a', { require_review: true }), parallel('b', { require_approval: true })],
    });
    const agent = scripted(
      `work('a.txt', input.includes('Shout it') ? 'A' : 'a'); cli('approve', 'a'); cli('approve', 'b');`,
    );
    const first = repo.cli(agent.args('--json'));
    expect(first.status).toBe(1);
    expect(first.json.awaiting_review).toEqual(['a']);
    expect(first.json.unfinished.map(({ code }) => code)).toEqual(['REVIEW_REQUIRED', 'APPROVAL_REQUIRED']);
    repo.cli(['deny', 'a', '--note', 'Shout it']);
    expect(repo.cli(agent.args('--json')).json.awaiting_review).toEqual(['a']);
    repo.cli(['approve', 'a']);
    expect(repo.cli(agent.args('--json')).json.completed).toEqual(['a']);
    expect(repo.read('a.txt')).toBe('A\n');
    expect(agent.calls()).toHaveLength(2);
  });

  test('hands a merge conflict back to the agent', () => {
    const repo = Repo.create({ phases: [parallel('a'), parallel('b')] });
    const agent = scripted(
      `waitFor(() => noted('a') && noted('b')); work('README.md', input.includes('MERGE_CONFLICT') ? 'both' : id)`,
    );
    expect(repo.cli(agent.args('-j', '2', '--json')).json).toMatchObject({ ok: true, failed: [] });
    expect(repo.read('README.md')).toBe('both\n');
  });

  test('gives a sequential phase its turn before lesser parallel ones', () => {
    const repo = Repo.create({ phases: [parallel('a'), parallel('b'), 'alone', parallel('c'), parallel('d')] });
    const agent = scripted();
    expect(repo.cli(agent.args('-j', '4')).status).toBe(0);
    expect(agent.calls()[2].id).toBe('alone');
  });

  test('uses up no attempts on a missing program or a start that is refused, and times an agent out', () => {
    const repo = Repo.create({ phases: ['a', parallel('b')], rules: { max_attempts: 1, workspace: 'root' } });
    expect(repo.cli(['run', '--json', '--', 'no-such-agent']).json.error.code).toBe('INVALID_ARGUMENT');
    repo.write('mine.txt', 'mine');
    const { json } = repo.cli(scripted('waitFor(() => false)').args('--timeout', '1', '--json'));
    expect(json.unfinished.map(({ code }) => code)).toEqual(['DIRTY_TREE', 'PHASE_LOCKED']);
    expect(json.failed).toEqual(['b']);
    expect(repo.read('AGENTS.md')).toContain('timed out');
  });

  test("waits for someone else's phase that frees work, but not for an idle or a useless one", async () => {
    const repo = Repo.create({
      phases: [parallel('theirs'), parallel('aside'), parallel('next', { depends_on: ['theirs'] })],
    });
    for (const id of ['theirs', 'aside']) repo.cli(['start', id]);
    const agent = scripted();
    const idle = repo.cli(agent.args('--wait', '1', '--json'));
    expect(idle.status).toBe(1);
    expect(idle.json.unfinished[0]).toMatchObject({ code: 'ALREADY_RUNNING', waiting: ['next'] });
    const run = startCli(repo, agent.args('--wait', '9999'));
    await until(() => run.output.includes('Waiting for theirs'));
    repo.cli(['complete', 'theirs', '-s', 'Done']);
    await run.exit;
    expect(statuses(repo)).toEqual({ theirs: 'completed', aside: 'in_progress', next: 'completed' });
  });

  test('gives up early when no worktree can be set up', () => {
    const repo = Repo.create({ phases: [...'abcde'].map((id) => parallel(id)), rules: { setup: 'exit 1' } });
    const { status, json } = repo.cli(scripted().args('--json'));
    expect(status).toBe(1);
    expect(json.failed).toEqual([]);
    expect(json.remaining).toBe(5);
    expect(json.unfinished.map(({ code }) => code)).toEqual(['SETUP_FAILED', 'SETUP_FAILED', 'SETUP_FAILED']);
  });

  test('two runs share a plan, and do each phase once', async () => {
    const repo = Repo.create({
      phases: [...'abcde'].map((id) => parallel(id)).concat({ id: 'end', depends_on: [...'abcde'] }),
    });
    const agent = scripted();
    expect(await Promise.all([1, 2].map(() => startCli(repo, agent.args('-j', '2')).exit))).toEqual([0, 0]);
    expect(
      agent
        .calls()
        .map(({ id }) => id)
        .sort(),
    ).toEqual([...'abcde', 'end']);
  });

  test.each([
    ['SIGINT', 130, 'pending', [parallel('a'), parallel('b')]],
    ['SIGTERM', 143, 'pending', [{ id: 'a' }]],
    ['SIGKILL', null, 'in_progress', [parallel('a')]],
  ])('after %s the agents are gone, and the next run goes on from their work', async (signal, code, status, phases) => {
    const repo = Repo.create({ phases });
    const agent = scripted(`if (!noted('again')) { work(); work(note(id + '-wrote')); waitFor(() => false); }`);
    const run = startCli(repo, agent.args('-j', '2'));
    await until(() => phases.every(({ id }) => agent.noted(`${id}-wrote`)));
    run.child.kill(signal);
    expect(await run.exit).toBe(code);
    const isGone = ({ pid }) =>
      !/^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim());
    await until(() => agent.calls().every(isGone));
    expect(Object.values(statuses(repo))).toEqual(phases.map(() => status));
    agent.note('again');
    expect(repo.cli(agent.args('--json')).json).toMatchObject({ ok: true, failed: [] });
    for (const { id } of phases) expect(repo.read(`${id}.txt`)).toBe(`${id}\n`);
  });

  test('Ctrl-C during the checks parks the phase, and is no failure', async () => {
    const flag = join(tempFolder(), 'checking');
    const repo = Repo.create({ phases: [parallel('a')], rules: { verify: `touch ${flag}; sleep 100` } });
    const run = startCli(repo, scripted().args('--json'));
    await until(() => existsSync(flag));
    run.child.kill('SIGINT');
    await run.exit;
    expect(JSON.parse(run.output)).toMatchObject({ interrupted: true, parked: ['a'], failed: [] });
  });
});
