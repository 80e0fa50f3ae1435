import { describe, expect, test } from 'vitest';
import { scripted, statuses } from '../../features/runner/scripted.js';
import { Repo } from '../../support/repo.js';
import { done, failed } from '../../support/watch.js';
import { entriesOf, linesIn } from './queue.js';

const verify = 'ls *.txt >> ~/runs; echo end >> ~/runs; test ! -e BAD';
const failing = (rules = {}, phases = ['a', 'b', 'c', 'd']) =>
  Repo.create({ phases, rules: { verify, max_attempts: 1, ...rules }, files: { BAD: '', 'base.txt': '' } });
const runsOf = (repo) => linesIn(repo).filter((line) => line === 'end').length;

describe.each(['clean', 'workspace'])('checks: %s', (checks) => {
  test('a base that fails too is named, and checked once for its tree', async () => {
    const repo = failing({ checks });
    const agent = await repo.agent();
    await agent.work('a', { 'a.txt': '' });
    const refusal = { code: 'VERIFY_FAILED', base_fails: true, message: expect.stringMatching(/^The base fails/) };
    expect(await agent.refused('complete_phase', done('a'))).toMatchObject(refusal);
    repo.write('more.txt', '');
    expect(await agent.refused('complete_phase', done('a'))).toMatchObject(refusal);
    expect(runsOf(repo)).toBe(3);
  });

  test('giving up on it spends no attempt', async () => {
    const repo = failing({ checks });
    const agent = await repo.agent();
    await agent.work('a', { 'a.txt': '' });
    await agent.refused('complete_phase', done('a'));
    expect(await agent.call('fail_phase', failed('a'))).toMatchObject({ attempts: 0, locked: false });
    expect(entriesOf(repo)[0].marks).toEqual([expect.stringContaining('no attempt was spent')]);
    expect(repo.cli(['audit', 'verify']).status).toBe(0);
  });

  test("a failure on a base that passes is the phase's own", async () => {
    const repo = Repo.create({ phases: ['a'], rules: { checks, verify } });
    const agent = await repo.agent();
    await agent.work('a', { BAD: '' });
    expect((await agent.refused('complete_phase', done('a'))).base_fails).toBe(false);
    expect((await agent.call('fail_phase', failed('a'))).attempts).toBe(1);
  });
});

test('a base that has just landed is not checked again', async () => {
  const repo = Repo.create({ phases: ['a', 'b'], rules: { verify } });
  const agent = await repo.agent();
  await agent.land('a');
  await agent.work('b', { BAD: '' });
  await agent.refused('complete_phase', done('b'));
  expect(runsOf(repo)).toBe(2);
});

test("a phase's own check is meant to fail on the base", async () => {
  const agent = await Repo.create({
    phases: [{ id: 'a', verify: 'test -e a.txt' }],
    rules: { verify: 'true' },
  }).agent();
  await agent.work('a', { other: '' });
  expect((await agent.refused('complete_phase', done('a'))).base_fails).toBeUndefined();
});

test('a project that builds only in its workspace is not excused by that', async () => {
  const rules = { checks: 'workspace', verify: 'cat local && test ! -e BAD' };
  const repo = Repo.create({ phases: ['a'], rules, files: { '.gitignore': 'local\n' } });
  repo.write('local', '');
  const agent = await repo.agent();
  await agent.work('a', { BAD: '' });
  expect((await agent.refused('complete_phase', done('a'))).base_fails).toBeUndefined();
});

describe('run', { tags: 'slow' }, () => {
  const pending = { a: 'pending', b: 'pending', c: 'pending', d: 'pending' };
  const apart = [...'abcd'].map((id) => ({ id, parallel: true, file_scope: [`${id}.txt`] }));

  test('gives the first phase its repairs, and stops at the second', () => {
    const [repo, agent] = [failing(), scripted('work(undefined, String(Math.random()))')];
    const { json } = repo.cli(agent.args('--repairs', '2', '--json'));
    expect(agent.calls().map(({ id }) => id)).toEqual(['a', 'a', 'a', 'b']);
    expect(json).toMatchObject({
      failed: [],
      locked: [],
      halted: { message: expect.stringMatching(/^The base fails/) },
    });
    expect(statuses(repo)).toEqual(pending);
    expect(repo.cli(['doctor']).stdout).toContain('The base fails');
  });

  test('with four at a time, makes under ten calls', () => {
    const [repo, agent] = [failing({}, apart), scripted()];
    repo.cli(agent.args('--repairs', '2', '-j', '4'));
    expect(agent.calls().length).toBeLessThan(10);
    expect(statuses(repo)).toEqual(pending);
  });

  test('lands the parked work without an agent, once the base is mended', () => {
    const [repo, agent] = [failing({}, ['a', 'b']), scripted()];
    repo.cli(agent.args());
    repo.git('rm', '-q', 'BAD');
    repo.commitAll('Mend the base');
    expect(repo.cli(agent.args('--json')).json).toMatchObject({ ok: true, completed: ['a', 'b'] });
    expect(agent.calls()).toHaveLength(2);
  });

  test('goes back to a parked phase when another is the cure', () => {
    const [repo, agent] = [failing(), scripted(`work(); if (id === 'b') fs.rmSync('BAD');`)];
    expect(repo.cli(agent.args('--json')).json).toMatchObject({
      ok: true,
      completed: ['b', 'a', 'c', 'd'],
      failed: [],
    });
  });

  test('asks the agent again in a later run, since its phase may be the cure', () => {
    const [repo, agent] = [
      failing({}, ['a']),
      scripted(`work(); if (input.includes('The base fails')) fs.rmSync('BAD');`),
    ];
    expect(repo.cli(agent.args('--json')).json).toMatchObject({ parked: ['a'], failed: [] });
    expect(repo.cli(agent.args('--json')).json).toMatchObject({ completed: ['a'] });
  });

  test('spends no attempt on an agent that gives up on it', () => {
    const agent = scripted(`work(); if (input.includes('The base fails')) console.log('VERDICT: gave up: not mine');`);
    expect(failing({}, ['a']).cli(agent.args('--repairs', '2', '--json')).json).toMatchObject({
      parked: ['a'],
      failed: [],
    });
  });

  test('stops at once for a missing program, which doctor names too', () => {
    const [repo, agent] = [failing({ verify: 'nobodys-gradle test' }), scripted()];
    const { status, stdout } = repo.cli(agent.args('--repairs', '2'));
    expect(status).toBe(1);
    expect(agent.calls().length).toBe(1);
    expect(stdout).toContain('The program "nobodys-gradle" is not installed');
    expect(statuses(repo)).toEqual(pending);
    expect(repo.cli(['doctor'])).toMatchObject({ status: 1, stdout: expect.stringContaining('nobodys-gradle') });
  });

  test('sends a setup that the phase broke back to its agent', () => {
    const repo = Repo.create({ phases: ['a'], rules: { setup: 'test ! -e BAD', verify: 'true' } });
    const agent = scripted(`work(); if (input.includes('SETUP_FAILED')) fs.rmSync('BAD'); else work('BAD');`);
    expect(repo.cli(agent.args('--repairs', '1', '--json')).json.completed).toEqual(['a']);
  });

  test('says at its start and its end that nothing is checked', () => {
    const { stdout, stderr } = Repo.create({ phases: ['a'] }).cli(scripted().args());
    expect(stderr).toContain('Nothing is checked');
    expect(stdout).toMatch(/Finished after.*Nothing is checked/s);
  });
});
