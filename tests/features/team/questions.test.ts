// @module-tag slow
import { chmodSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { startCli, until } from '../../support/background.js';
import { done, heldCommand, said, step } from '../../support/watch.js';
import { parallel, scripted, statuses } from '../runner/scripted.js';
import { createTeam, expectSoundLog, mergePullRequest, protectMain, sync } from './team.js';

const ASKING = "if (input.includes('8080')) work(); else console.log('VERDICT: question - Which port?')";
const count = (repo, action) => repo.read('AGENTS.md').split(`**${action}`).length - 1;

describe.each([
  ['a person', (clone) => clone.cli(['ask', 'a', 'Which port?'])],
  ["a run's agent", (clone) => clone.cli(scripted(ASKING).args())],
])('when %s asks in one clone', (_who, ask) => {
  test.each([0, 1, 2])('the phase waits in the others, and an answer in clone %i frees it', (answering) => {
    const { origin, clones } = createTeam(3, { phases: [parallel('a')] });
    const agent = scripted(ASKING);
    ask(clones[0]);
    const { unfinished } = clones[1].cli(agent.args('--json')).json;
    expect(unfinished[0].message).toEqual(expect.stringContaining('Which port?'));
    expect(agent.noted('a')).toEqual(false);
    expect(clones[1].cli(['start', '--json']).json.error.code).toBe('NOTHING_AVAILABLE');
    expect(clones[answering].cli(['answer', 'a', '8080']).status).toBe(0);
    expect(clones[1].cli(agent.args('--json')).json.completed).toEqual(['a']);
    for (const clone of clones) {
      sync(clone);
      expect(statuses(clone).a).toEqual('completed');
      expect(count(clone, 'asked')).toEqual(1);
      expect(count(clone, 'answered')).toEqual(1);
      expect(clone.read('PLAN.md')).not.toContain('blocker');
    }
    expectSoundLog(origin);
  });
});

test('a question travels although the base is protected, and is logged once', () => {
  const { origin, clones } = createTeam(2, { phases: [parallel('a')] });
  protectMain(origin);
  const agent = scripted(ASKING);
  clones[0].cli(agent.args());
  clones[1].cli(agent.args());
  expect(agent.calls()).toHaveLength(1);
  clones[1].cli(['answer', 'a', '8080']);
  expect(clones[0].cli(agent.args('--json')).json.published).toEqual(['a']);
  mergePullRequest(origin, 'feature/a', '--no-ff');
  sync(clones[1]);
  expect(statuses(clones[1]).a).toEqual('completed');
  expect(count(clones[1], 'asked')).toEqual(1);
});

test('a phase that is set going without an answer is free in every clone', () => {
  const { clones } = createTeam(2, { phases: [parallel('a')] });
  clones[0].cli(scripted(ASKING).args());
  clones[1].cli(scripted().args());
  expect(statuses(clones[1]).a).toBe('blocked');
  clones[0].cli(['update', 'a', '--status', 'pending']);
  sync(clones[0]);
  expect(clones[1].cli(scripted().args('--json')).json.completed).toEqual(['a']);
});

test("a question from another clone during the agent's turn keeps its work from landing", async () => {
  const { origin, clones } = createTeam(2, { phases: [parallel('a')] });
  const agent = scripted("waitFor(() => noted('go')); work()");
  const run = startCli(clones[1], agent.args());
  await until(() => agent.noted('a'));
  clones[0].cli(['ask', 'a', 'Which port?']);
  agent.note('go');
  expect(await run.exit).toBe(1);
  expect(origin.git('ls-tree', '--name-only', 'main', 'a.txt')).toBe('');
});

test("an agent over MCP hears another clone's answer", async () => {
  const { clones } = createTeam(2, { phases: [parallel('a')] });
  const agent = await clones[0].agent();
  await agent.work('a', { 'a.txt': '' });
  const asked = { phase_id: 'a', question: 'Which port?' };
  await agent.call('ask_person', asked);
  clones[1].cli(['answer', 'a', '8080']);
  expect(await agent.call('ask_person', asked)).toMatchObject({ status: 'answered', answer: '8080' });
});

test('a question that is asked while the remote is away goes out later', () => {
  const { origin, clones } = createTeam(2, { phases: ['a', 'b'] });
  clones[0].git('remote', 'set-url', 'origin', origin.path('nowhere'));
  expect(said(clones[0].cli(['ask', 'a', 'Which port?', '--json']).json)).toContain('not published');
  clones[0].git('remote', 'set-url', 'origin', origin.root);
  clones[0].cli(['start', 'b']);
  expect(clones[1].cli(['start', '--json']).json.error.code).toBe('NOTHING_AVAILABLE');
});

test('a denial that comes while the landing is being pushed says that it came too late', async () => {
  const { origin, clones } = createTeam(1, { phases: [parallel('a')] });
  const [clone, hook] = [clones[0], heldCommand()];
  const agent = await clone.agent();
  await agent.work('a', { 'a.txt': '' });
  origin.write('hooks/update', `#!/bin/sh\n[ "$1" != refs/heads/main ] || ${hook.command} >/dev/null 2>&1\n`);
  chmodSync(origin.path('hooks/update'), 0o755);
  const landing = agent.call('complete_phase', done('a'));
  await hook.started();
  const deny = startCli(clone, ['deny', 'a', '--note', 'No']);
  hook.release();
  await Promise.all([landing, deny.exit]);
  expect(deny.output).toContain('completed already');
});

test('a clone that takes denied work over gets the note, and cannot land it unchanged', async () => {
  const { origin, clones } = createTeam(2, { phases: [parallel('a')] });
  const [first, second] = [await clones[0].agent(), await clones[1].agent()];
  await first.work('a', { 'a.txt': 'wrong\n' });
  await first.call('commit_phase', step('a'));
  clones[0].cli(['deny', 'a', '--note', 'Use a constant']);
  expect((await second.work('a', {}, { resume: true })).review_note).toBe('Use a constant');
  expect((await second.refused('complete_phase', done('a'))).denied).toBe(true);
  await second.work('a', { 'a.txt': 'right\n' }, { resume: true });
  await second.call('complete_phase', done('a'));
  sync(clones[0]);
  expect(count(clones[0], 'review denied')).toBe(1);
  expectSoundLog(origin);
});
