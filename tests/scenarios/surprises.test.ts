// @module-tag slow
import { rmSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Repo } from '../support/repo.js';
import { done, expectTidy, failed, heldCommand, said, step } from '../support/watch.js';

describe.each([false, true])('parallel: %s', (parallel) => {
  const phases = [{ id: 'a', parallel }];

  test('with the local state deleted and the refs packed, resume finds the work again', async () => {
    const repo = Repo.create({ phases });
    const agent = await repo.agent();
    const { workspace } = await agent.work('a', { 'committed.txt': '1' });
    await agent.call('commit_phase', step('a'));
    repo.at(workspace).write('draft.txt', '2');
    repo.git('pack-refs', '--all');
    rmSync(repo.path('.git/phaseline'), { recursive: true });
    expect((await agent.refused('start_phase', { phase_id: 'a' })).hint).toMatch(/resume|git switch main/);
    await agent.call('start_phase', { phase_id: 'a', resume: true });
    expect((await agent.call('complete_phase', done('a'))).files_changed).toBe(2);
    expectTidy(repo);
  });

  test('an agent that resets its workspace with Git can carry on', async () => {
    const repo = Repo.create({ phases });
    const agent = await repo.agent();
    await agent.call('add_phases', { phases: [{ id: 'b', name: 'B' }] });
    const workspace = repo.at((await agent.work('a', { 'README.md': 'wrong' })).workspace);
    workspace.git('reset', '--hard');
    workspace.git('clean', '-fdx');
    workspace.write('a.txt', 'right');
    const reply = await agent.call('complete_phase', done('a'));
    if (!parallel) expect(said(reply)).toContain('phaseline restore');
    expect(repo.cli(['restore']).status).toBe(0);
    expect((await agent.call('get_project_state')).counts).toMatchObject({ completed: 1, pending: 1 });
  });

  test.runIf(process.platform === 'linux')('a file whose name is not UTF-8 is not passed over', async () => {
    const repo = Repo.create({ phases });
    const agent = await repo.agent();
    const { workspace } = await agent.work('a');
    writeFileSync(Buffer.concat([Buffer.from(workspace), Buffer.from('/caf\xe9.txt', 'latin1')]), 'precious');
    for (const [tool, args] of [
      ['complete_phase', done('a')],
      ['fail_phase', failed('a')],
    ])
      expect((await agent.refused(tool, args)).hint).toContain('git add -A');
    repo.at(workspace).git('add', '-A');
    const { saved_ref } = await agent.call('fail_phase', failed('a'));
    expect(repo.git('grep', '-h', 'precious', saved_ref)).toBe('precious');
  });

  test('diff shows committed and uncommitted work while it runs, and what landed afterwards', async () => {
    const repo = Repo.create({ phases });
    const agent = await repo.agent();
    const { workspace } = await agent.work('a', { 'one.txt': 'first\n' });
    await agent.call('commit_phase', step('a'));
    repo.at(workspace).write('two.txt', 'second\n');
    expect(repo.cli(['diff', 'a', '--json']).json).toMatchObject({
      files: ['one.txt', 'two.txt'],
      diff: expect.stringContaining('+first'),
      uncommitted: expect.stringContaining('+second'),
    });
    expect(() => repo.git('cat-file', '-e', repo.at(workspace).git('hash-object', 'two.txt'))).toThrow();
    await agent.call('complete_phase', done('a'));
    expect(repo.cli(['diff', 'a', '--json']).json.diff.match(/^\+\w+/gm)).toEqual(['+first', '+second']);
  });
});

test('a setup that a killed server left half done is run again before anything lands', async () => {
  const setup = heldCommand();
  const repo = Repo.create({ phases: [{ id: 'a', parallel: true }], rules: { setup: setup.command } });
  const first = await repo.agent();
  first.try('start_phase').catch(() => {});
  await setup.started();
  await first.kill();
  await setup.gone();
  const agent = await repo.agent();
  expect(await agent.refused('complete_phase', done('a'))).toMatchObject({
    code: 'SETUP_FAILED',
    hint: expect.stringContaining('resume'),
  });
  setup.release();
  await agent.call('start_phase', { phase_id: 'a', resume: true });
  expect(setup.runs()).toBe(2);
  await agent.call('complete_phase', done('a'));
});

test('a scope typed as one text with commas is pointed out', async () => {
  const agent = await Repo.create({ phases: ['a'] }).agent();
  expect(said(await agent.call('update_phase', { phase_id: 'a', file_scope: 'src/a, src/b' }))).toContain(
    'read as one path',
  );
  await agent.call('update_phase', { phase_id: 'a', file_scope: 'src/{a, b}' });
  expect((await agent.call('get_project_state')).warnings).toEqual([]);
});

test('a review session follows its items, and is no way round the checks of a phase', async () => {
  const agent = await Repo.create({ phases: [{ id: 's', kind: 'session', status: 'completed' }, 'a'] }).agent();
  expect((await agent.refused('update_phase', { phase_id: 'a', parent: 's' })).code).toBe('INVALID_ARGUMENT');
  await agent.call('add_phases', { phases: [{ id: 's.1', name: 'One', parent: 's', approval_status: 'approved' }] });
  expect((await agent.call('get_phase', { phase_id: 's' })).status).not.toBe('completed');
  expect((await agent.call('get_project_state')).available).toEqual(['a', 's.1']);
  await agent.call('update_phase', { phase_id: 's', status: 'skipped' });
  expect((await agent.call('get_project_state')).available).toEqual(['a']);
});
