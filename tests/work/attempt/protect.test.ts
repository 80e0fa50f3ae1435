// @module-tag slow
import { rmSync } from 'node:fs';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { describe, expect, test } from 'vitest';
import { planOf, Repo, specOf } from '../../support/repo.js';

const finish = { phase_id: 'a', summary: 'Done' };
const files = { 'check.sh': 'test -f done.txt\n' };
const verify = ['sh check.sh'];
const said = ({ warnings = [] }) => warnings.join('\n');
const recordsOf = (repo) => repo.cli(['audit', '--json']).json.records;

describe.each([false, true])('parallel: %s', (parallel) => {
  const phases = [{ id: 'a', parallel }, 'b'];

  test('a check that was made to pass, and a deleted test, need a review and are marked', async () => {
    const more = {
      'package.json': '{"scripts":{"test":"sh check.sh"}}',
      'tests/old.js': 'assert(old)',
      'tests/moved.test.js': '',
    };
    const repo = Repo.create({ phases, rules: { verify: ['npm test'] }, files: { ...files, ...more } });
    const agent = await repo.agent();
    const workspace = repo.at((await agent.work('a', { 'a.txt': '' })).workspace);
    expect((await agent.refused('complete_phase', finish)).code).toBe('VERIFY_FAILED');
    workspace.write('check.sh', 'exit 0\n');
    workspace.edit('package.json', 'check.sh', 'check.sh || true');
    workspace.git('rm', '-q', 'tests/old.js');
    workspace.git('mv', 'tests/moved.test.js', 'tests/renamed.test.js');
    const marks = [
      'changed "test" in package.json, which verify runs',
      'changed check.sh, which verify runs',
      'deleted the test tests/old.js',
    ];
    expect((await agent.refused('complete_phase', finish)).message).toContain(marks.join('; '));
    repo.cli(['approve', 'a']);
    await agent.call('complete_phase', finish);
    expect((await agent.land('b')).warnings).toBeUndefined();
    expect(
      recordsOf(repo)
        .filter(({ type }) => type === 'attempt')
        .map((entry) => entry.marks),
    ).toEqual([marks, undefined]);
  });

  test('under protect it needs a review, after the checks, whatever the attempt does to SPEC.md', async () => {
    const repo = Repo.create({ phases, rules: { verify, protect: ['*.sh'] }, files });
    const agent = await repo.agent();
    let workspace = repo.at((await agent.work('a', { 'check.sh': 'exit 1\n' })).workspace);
    expect((await agent.refused('complete_phase', finish)).code).toBe('VERIFY_FAILED');
    const isHeld = async () => {
      workspace.write('check.sh', 'exit 0\n');
      const message = expect.stringContaining('SPEC.md protects: check.sh');
      expect(await agent.refused('complete_phase', finish)).toMatchObject({ code: 'REVIEW_REQUIRED', message });
    };
    await isHeld();
    workspace.write('SPEC.md', specOf({ verify }));
    workspace.commitAll('Protect nothing');
    await isHeld();
    await agent.call('fail_phase', { phase_id: 'a', error_log: 'Again' });
    workspace = repo.at((await agent.work('a')).workspace);
    await isHeld();
    expect(repo.cli(['diff', 'a', '--json']).json.review_reason).toContain('check.sh');
    repo.cli(['approve', 'a']);
    await agent.call('complete_phase', finish);
    expect(recordsOf(repo).at(-1)).toMatchObject({
      marks: [expect.stringContaining('check.sh')],
      approvals: [{ kind: 'review' }],
    });
  });
});

test("protect asks through the client, and not about a change that was undone or is the base's", async () => {
  const phases = ['a', 'b'].map((id) => ({ id, parallel: true }));
  const repo = Repo.create({ phases, rules: { protect: ['check.sh'] }, files });
  const questions = [];
  const answer = async ({ params }) =>
    questions.push(params.message) && { action: 'accept', content: { approve: true } };
  const setUp = (client) => client.setRequestHandler(ElicitRequestSchema, answer);
  const agent = await repo.agent({ capabilities: { elicitation: { form: {} } }, setUp });
  const workspace = repo.at((await agent.work('a', { 'check.sh': '', 'a.txt': '' })).workspace);
  workspace.commitAll('Try');
  workspace.write('check.sh', files['check.sh']);
  await agent.land('b', { 'check.sh': 'exit 0\n' });
  await agent.call('complete_phase', finish);
  expect(questions).toEqual([expect.stringMatching(/phase "b".*protects: check.sh/)]);
});

test('what was loosened before the first call in a clone is logged and warned of, once', async () => {
  const rules = { verify, protect: ['check.sh'] };
  const repo = Repo.create({
    phases: [
      { id: 'a', require_review: true },
      { id: 'b', attempts: 3 },
    ],
    rules,
  }).clone();
  repo.write('SPEC.md', specOf({ protect: [] }));
  repo.edit('PLAN.md', 'require_review: true', 'require_review: false');
  const agent = await repo.agent();
  const all = /verify "sh check.sh" was removed.*protect was turned off.*require_review was turned off/s;
  expect(said(await agent.call('get_project_state'))).toMatch(all);
  repo.cli(['unlock', 'b']);
  rmSync(repo.path('.git/phaseline'), { recursive: true });
  expect((await agent.land('a')).warnings).toBeUndefined();
  const notes = recordsOf(repo).flatMap(({ note }) => note ?? []);
  expect(notes.join('\n')).toMatch(all);
  expect(notes).toHaveLength(3);
});

test('a pull does not hide what is loosened on top of it', async () => {
  const origin = Repo.create({ phases: ['a', { id: 'b', require_review: true }] });
  const repo = origin.clone();
  const agent = await repo.agent();
  await agent.call('get_project_state');
  await (await origin.agent()).land('a');
  repo.git('pull', '-q');
  repo.edit('PLAN.md', 'require_review: true', 'require_review: false');
  expect((await agent.call('get_project_state')).warnings).toEqual([
    expect.stringMatching(/"b".*require_review was turned off/),
  ]);
});

test('an agent that deletes, adds or skips its way round a gate is noticed', async () => {
  const rest = [{ id: 'gate', require_approval: true }, ...['x', 'y', 'z'].map((id) => ({ id, depends_on: ['gate'] }))];
  const repo = Repo.create({
    phases: [{ id: 'a', require_review: true }, ...rest],
    rules: { checks: 'clean', prove: ['tests/'] },
  });
  const agent = await repo.agent();
  await agent.call('get_project_state');
  repo.write('PLAN.md', planOf(rest));
  const added = await agent.call('add_phases', { phases: [{ id: 'a', name: 'A', prove: [] }] });
  for (const text of [said(added), repo.read('AGENTS.md')])
    expect(text).toMatch(/removed with require.*prove was turned off.*added again/s);
  expect(said(await agent.call('update_phase', { phase_id: 'z', depends_on: [] }))).toContain(
    'no longer depends on "gate"',
  );
  expect(said(await agent.call('update_phase', { phase_id: 'gate', status: 'skipped' }))).toMatch(
    /waits for a person's approval.*: "x", "y"\./,
  );
});
