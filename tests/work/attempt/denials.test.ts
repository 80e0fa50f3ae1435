// @module-tag slow
import { readFileSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parallel } from '../../features/runner/scripted.js';
import { until } from '../../support/background.js';
import { Repo } from '../../support/repo.js';
import { done, failed, heldCommand, said, step } from '../../support/watch.js';

const NOTE = 'Use a constant';

async function working(phase = 'a', rules = undefined, more = []) {
  const repo = Repo.create({ phases: [phase, ...more], rules, files: { 'old.txt': '1\n2\n3\n4\n5\n6\n7\n8\n' } });
  const agent = await repo.agent();
  const workspace = repo.at((await agent.work('a', { 'a.txt': 'wrong\n' })).workspace);
  const deny = (note = NOTE, id = 'a') => expect(repo.cli(['deny', id, '--note', note]).status).toBe(0);
  return { repo, agent, workspace, deny, refused: () => agent.refused('complete_phase', done('a')) };
}

const onMain = (repo, name = 'a.txt') => repo.git('ls-tree', '--name-only', 'main', name) !== '';

describe.each([
  ['in the root', 'a'],
  ['in a worktree', parallel('a')],
])('%s', (_where, phase) => {
  test('uncommitted work that was denied lands only once it has changed', async () => {
    const { repo, agent, workspace, deny, refused } = await working(phase);
    deny();
    expect((await agent.call('get_phase', { phase_id: 'a' })).review_lapsed).toBeUndefined();
    expect(await refused()).toMatchObject({ code: 'REVIEW_REQUIRED', denied: true, review_note: NOTE });
    workspace.git('commit', '--allow-empty', '-m', 'Nothing');
    expect(await refused()).toMatchObject({ denied: true, message: expect.stringContaining(NOTE) });
    workspace.write('a.txt', 'right\n');
    await agent.call('complete_phase', done('a'));
    expect(repo.read('a.txt')).toBe('right\n');
  });

  test('a denial outlasts parking, and one of parked work outlasts the approval that lets it go on', async () => {
    const { repo, agent, deny, refused } = await working(phase);
    await agent.call('update_phase', { phase_id: 'a', status: 'pending' });
    deny();
    expect((await agent.refused('start_phase', { phase_id: 'a' })).code).toBe('APPROVAL_DENIED');
    repo.cli(['approve', 'a']);
    expect((await agent.work('a')).review_note).toBe(NOTE);
    await agent.call('update_phase', { phase_id: 'a', status: 'pending' });
    await agent.work('a');
    expect((await refused()).denied).toBe(true);
    await agent.work('a', { 'a.txt': 'right\n' }, { resume: true });
    await agent.call('complete_phase', done('a'));
  });

  test('a denial during the checks stops the landing', async () => {
    const check = heldCommand();
    const { repo, deny, refused } = await working(phase, { verify: [check.command] });
    const completing = refused();
    await check.started();
    deny();
    check.release();
    expect((await completing).review_note).toBe(NOTE);
    expect(onMain(repo)).toBe(false);
  });

  test('a denial survives a killed server and the loss of the local state', async () => {
    const { repo, agent, deny } = await working(phase);
    deny();
    await agent.kill();
    rmSync(repo.path('.git/phaseline/state.json'));
    const next = await repo.agent();
    expect((await next.work('a', {}, { resume: true })).review_note).toBe(NOTE);
    expect((await next.refused('complete_phase', done('a'))).denied).toBe(true);
  });
});

test('work that changed only before the agent heard of the denial goes back to the person', async () => {
  const { repo, agent, workspace, deny, refused } = await working();
  deny();
  workspace.write('a.txt', 'wrong, and more\n');
  expect(said(await agent.call('commit_phase', step('a')))).toContain(NOTE);
  const refusal = await refused();
  expect(refusal.denied).toBe(undefined);
  expect(refusal.message).toEqual(expect.stringContaining('has not changed since'));
  expect(repo.cli(['diff', 'a']).stdout).toContain('It needs a review');
  repo.cli(['approve', 'a']);
  await agent.call('complete_phase', done('a'));
});

test("neither a look nor a person's command hears a denial for the agent", async () => {
  const { repo, agent, workspace, deny, refused } = await working();
  deny();
  await agent.call('get_phase', { phase_id: 'a' });
  expect(repo.cli(['complete', 'a', '-s', 'Done']).stderr).toContain(NOTE);
  workspace.write('a.txt', 'other\n');
  expect(await refused()).toMatchObject({ denied: true, review_note: NOTE });
});

test('of two denials in a row both are heard, and going back to the first work is refused', async () => {
  const { workspace, deny, refused } = await working();
  deny('First');
  deny('Second');
  expect((await refused()).review_note).toBe('First\n\nSecond');
  workspace.write('a.txt', 'other\n');
  deny('Third');
  expect((await refused()).review_note).toMatch(/^Later, .* denied commit \w+:\nThird$/);
  workspace.write('a.txt', 'wrong\n');
  expect((await refused()).denied).toBe(true);
});

test('a merge of the base into the same file, with a binary file beside it, is no change', async () => {
  const { repo, agent, workspace, deny, refused } = await working({ id: 'a', parallel: true });
  workspace.edit('old.txt', '8', 'eight');
  workspace.write('a.bin', '\0one');
  deny();
  await refused();
  repo.edit('old.txt', '1\n', 'zero\none\n');
  repo.git('commit', '-m', 'Edit', 'old.txt');
  workspace.git('merge', '--no-edit', 'main');
  expect((await refused()).denied).toBe(true);
  workspace.write('a.bin', '\0two');
  await agent.call('complete_phase', done('a'));
});

test.each([
  ['waits in the queue', false],
  ['is checked in a batch', true],
])('a phase that is denied while it %s stays behind', async (_when, isAboard) => {
  const [first, second] = [heldCommand(), heldCommand()];
  const verify = [`if [ -e b.txt ]; then ${second.command}; else ${first.command}; fi`];
  const { repo, agent, deny, refused } = await working(parallel('a'), { verify }, [parallel('b'), parallel('c')]);
  const queued = (id) =>
    until(async () => (await agent.call('get_phase', { phase_id: id })).running.state === 'queued');
  const landings = [agent.land('c')];
  await first.started();
  landings.push(agent.land('b'));
  await until(() => repo.branches().length === 4);
  await queued('b');
  const completing = refused();
  await queued('a');
  if (isAboard) {
    first.release();
    await second.started();
  }
  deny();
  first.release();
  second.release();
  await Promise.all(landings);
  expect((await completing).review_note).toBe(NOTE);
  expect(['a.txt', 'b.txt', 'c.txt'].map((name) => onMain(repo, name))).toEqual([false, true, true]);
});

test('a new attempt has the comments, cannot land the denied work, and its reviewer sees the earlier round', async () => {
  const { repo, agent, deny, refused } = await working('a', { require_review: true });
  await refused();
  deny();
  await agent.call('fail_phase', failed('a'));
  expect((await agent.work('a', { 'a.txt': 'wrong\n' })).review_note).toBe(NOTE);
  expect((await refused()).denied).toBe(true);
  repo.write('a.txt', 'right\n');
  expect((await refused()).denied).toBeUndefined();
  const { reviews, since_review } = repo.cli(['diff', 'a', '--json']).json;
  expect(reviews).toMatchObject([{ status: 'denied', note: NOTE }]);
  expect(since_review.diff).toContain('-wrong\n+right');
  for (const command of ['diff', 'show']) expect(repo.cli([command, 'a']).stdout).toContain(NOTE);
});

test('a denial typed into PLAN.md holds a running phase until a person approves', async () => {
  const { repo, agent, refused } = await working(parallel('a'));
  repo.edit('PLAN.md', 'status: in_progress', 'status: in_progress\n    approval_status: denied');
  expect((await refused()).code).toBe('APPROVAL_DENIED');
  repo.cli(['approve', 'a']);
  await agent.call('complete_phase', done('a'));
  expect(readFileSync(repo.path('PLAN.md'), 'utf8')).not.toContain('denied');
});
