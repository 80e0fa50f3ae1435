// @module-tag slow
import { describe, expect, test } from 'vitest';
import { done, failed, heldCommand, step } from '../../support/watch.js';
import { parallel, scripted, statuses } from '../runner/scripted.js';
import { createTeam, expectSoundLog, protectMain, sync } from './team.js';

const WRONG = { 'a.txt': 'wrong\n' };
const deny = (clone, id = 'a', note = 'Use a constant') => clone.cli(['deny', id, '--note', note]);
const sharedLines = (origin) => origin.git('for-each-ref', 'refs/phaseline/questions', '--format=%(contents)');

async function committedWork(rules = {}) {
  const team = createTeam(2, { phases: [parallel('a')], rules });
  const agent = await team.clones[0].agent();
  await agent.work('a', WRONG);
  await agent.call('commit_phase', step('a'));
  return { ...team, agent };
}

async function expectDenied(agent, id = 'a') {
  const refusal = await agent.refused('complete_phase', done(id));
  expect(refusal).toMatchObject({ denied: true, message: expect.stringContaining('Use a constant') });
}

describe('a denial in a clone that does not have the work', () => {
  test('holds it until it has changed', async () => {
    const { origin, clones, agent } = await committedWork();
    deny(clones[1]);
    await expectDenied(agent);
    await expectDenied(agent);
    await agent.work('a', { 'a.txt': 'right\n' }, { resume: true });
    await agent.call('complete_phase', done('a'));
    sync(clones[1]);
    expect(origin.git('show', 'main:a.txt')).toContain('right');
    expectSoundLog(origin);
  });

  test('reaches the clone that took it over', async () => {
    const { clones } = await committedWork();
    const second = await clones[1].agent();
    await second.work('a', {}, { resume: true });
    deny(clones[0]);
    await expectDenied(second);
  });

  test('stops a landing whose checks are running', async () => {
    const check = heldCommand();
    const { clones, agent } = await committedWork({ verify: [check.command] });
    const landing = expectDenied(agent);
    await check.started();
    deny(clones[1]);
    check.release();
    await landing;
  });

  test('outlasts the approval that lets parked work go on', async () => {
    const { clones, agent } = await committedWork();
    await agent.call('update_phase', { phase_id: 'a', status: 'pending' });
    deny(clones[1]);
    clones[1].cli(['approve', 'a']);
    const second = await clones[1].agent();
    expect((await second.work('a', {})).review_note).toBe('Use a constant');
    await expectDenied(second);
  });

  test('holds for work that waits as a pull request', async () => {
    const { clones, agent } = await committedWork({ land: 'push' });
    await agent.call('complete_phase', done('a'));
    deny(clones[0]);
    clones[0].cli(['approve', 'a']);
    await agent.work('a', {}, { resume: true });
    await expectDenied(agent);
  });
});

test.each([
  ['has not started', () => {}],
  ['has failed', (agent) => agent.work('a', WRONG).then(() => agent.call('fail_phase', failed('a')))],
  ['waits as a pull request', (agent) => agent.land('a'), { land: 'push' }],
])('the denial of a phase that %s reaches the other clone at once', async (_state, prepare, rules) => {
  const { clones } = createTeam(2, { phases: [parallel('a')], rules });
  const agent = await clones[0].agent();
  await prepare(agent);

  deny(clones[1]);

  expect((await agent.refused('start_phase', { phase_id: 'a', resume: true })).message).toContain('denied');
  clones[1].cli(['approve', 'a']);
  sync(clones[1]);
  await agent.call('start_phase', { phase_id: 'a', resume: true });
});

test('a denial that a protected base does not take says that it stays here', () => {
  const { origin, clones } = createTeam(1, { phases: [parallel('a')] });
  protectMain(origin);

  const { json } = clones[0].cli(['deny', 'a', '--json']);

  expect(json).toMatchObject({ approval_status: 'denied', warnings: [expect.stringContaining('next pull request')] });
});

test('the parts of a split phase keep its denial', async () => {
  const { clones, agent } = await committedWork();
  deny(clones[0]);
  await agent.call('fail_phase', { phase_id: 'a', error_log: 'Too big' });
  sync(clones[1]);
  clones[1].cli(['split', 'a', ...[...'123456789'].map((digit) => `a${digit}`)]);
  clones[1].cli(['rename', 'a9', 'z']);
  const next = await clones[1].agent();
  expect((await next.work('z', WRONG)).review_note).toBe('Use a constant');
  await expectDenied(next, 'z');
});

test.each([
  ['renamed', ['rename', 'a', 'z']],
  ['split', ['split', 'a', 'y', 'z']],
])('a question holds a phase that another clone has %s', (_how, revision) => {
  const { clones } = createTeam(2, { phases: [parallel('a')] });
  clones[1].cli(revision);
  clones[0].cli(scripted("console.log('VERDICT: question - Which port?')").args());
  const agent = scripted();
  clones[1].cli(agent.args());
  expect(agent.noted('calls')).toEqual(false);
  expect(statuses(clones[1]).z).toEqual('blocked');
  clones[0].cli(['answer', 'a', '8080']);
  expect(clones[1].cli(agent.args('--json')).json.completed).toContain('z');
});

test.each([
  ['renamed', ['rename', 'a', 'z']],
  ['split', ['split', 'a', 'y', 'z']],
])('a question on a phase that was %s here holds it in a clone that has the old id', (_how, revision) => {
  const { clones } = createTeam(2, { phases: [parallel('a')] });
  clones[0].cli(revision);
  clones[0].cli(['ask', 'z', 'Which port?']);
  const agent = scripted();
  clones[1].cli(agent.args());
  expect(agent.noted('calls')).toBe(false);
  clones[0].cli(['answer', 'z', '8080']);
  expect(clones[1].cli(['start', 'a', '--json']).json.answers).toMatchObject([{ answer: '8080' }]);
});

describe('redacted text', () => {
  test('is not quoted to the agent of another clone', async () => {
    const { origin, clones, agent } = await committedWork();
    deny(clones[1], 'a', 'Log in with zebrafish');
    await agent.refused('complete_phase', done('a'));
    clones[1].cli(['audit', 'redact', 'a', 'zebrafish']);
    sync(clones[1]);
    expect((await agent.refused('complete_phase', done('a'))).message).toContain('Log in with [redacted]');
    expect(sharedLines(origin)).not.toContain('zebrafish');
  });

  test("does not come back in the landing's entry", async () => {
    const { origin, clones, agent } = await committedWork({ require_review: true });
    clones[0].cli(['approve', 'a', '--note', 'Tried with zebrafish']);
    clones[0].cli(['audit', 'redact', 'a', 'zebrafish']);
    sync(clones[0]);
    await agent.call('complete_phase', done('a'));
    expect(origin.git('show', 'main:AGENTS.md').match(/Tried with [^`]+/g)).toEqual(
      Array(2).fill('Tried with [redacted]'),
    );
  });

  test('leaves the shared questions and every blocker, and an answer still frees the phase', () => {
    const { origin, clones } = createTeam(2, { phases: [parallel('a')] });
    clones[0].cli(scripted("console.log('VERDICT: question - Is it zebrafish?')").args());
    clones[1].cli(scripted().args());
    clones[0].cli(['audit', 'redact', 'a', 'zebrafish']);
    for (const clone of clones) sync(clone);
    for (const text of [sharedLines(origin), ...clones.map((clone) => clone.read('PLAN.md'))])
      expect(text.match(/Is it [^?]+/g)).toEqual(['Is it [redacted]']);
    clones[1].cli(['answer', 'a', 'No']);
    expect(statuses(clones[1]).a).toBe('pending');
  });
});
