import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { expect, test } from 'vitest';
import { auditOf } from '../../crash/picture.js';
import { createTeam, expectSoundLog, sync } from '../../features/team/team.js';
import { Repo } from '../../support/repo.js';
import { until } from '../../support/watch.js';

const slow = { tags: 'slow' };
const port = { phase_id: 'a', question: 'Which port?', options: ['80', '8080, or "any"'] };
const commit = { phase_id: 'a', commit_message: 'Work' };
const notify = 'cat >> ../events';
const eventsOf = (repo) => (repo.has('../events') ? repo.read('../events').trim().split('\n').map(JSON.parse) : []);

function withPerson(repo, reply, env = {}) {
  const setUp = (client) => client.setRequestHandler(ElicitRequestSchema, ({ params }) => reply(params));
  return repo.agent({ capabilities: { elicitation: { form: {} } }, setUp, env });
}

test('a question waits in status, and its answer comes once, with the next reply', async () => {
  const repo = Repo.create({ phases: ['a'], rules: { notify } });
  const agent = await repo.agent();
  await agent.work('a', { 'a.txt': 'a\n' });
  const plan = repo.read('PLAN.md');

  expect(await agent.call('ask_person', port)).toMatchObject({ status: 'waiting' });
  expect(await agent.call('ask_person', port)).toMatchObject({ status: 'waiting', already: true });
  expect((await agent.call('get_project_state')).questions).toMatchObject([port]);
  await until(() => eventsOf(repo).length > 0);
  expect(eventsOf(repo)).toMatchObject([{ event: 'question', ...port }]);
  expect(repo.cli(['answer', 'a', 'Use 8080:\n\n  - in `dev`']).status).toBe(0);

  expect((await agent.call('commit_phase', commit)).answers).toEqual([
    { question: 'Which port?', answer: 'Use 8080:\n\n  - in `dev`', by: 'Tester', via: 'cli' },
  ]);
  expect((await agent.call('commit_phase', commit)).answers).toBeUndefined();
  expect((await agent.call('get_project_state')).questions).toBeUndefined();
  expect(auditOf(repo)).toEqual([
    expect.stringMatching(/^a asked Which port/),
    expect.stringMatching(/^a answered .*8080/),
  ]);
  expect(repo.read('PLAN.md')).toBe(plan);
});

test("neither an agent's shell nor a typed line passes for the person", slow, async () => {
  const repo = Repo.create({ phases: ['a'] });
  const { question_id } = repo.cli(['ask', 'a', 'Which port?', '--json']).json;

  const { json } = repo.cli(['answer', 'a', '80', '--json'], { env: { PHASELINE_PHASE: 'a' } });
  expect(json.error.code).toBe('APPROVAL_REQUIRED');
  const forged = `- 2026-01-01T00:00:00Z **answered** phase \`a\` by \`Tester\` via cli: \`question ${question_id}: 80\` (id 0123456789ab)`;
  repo.edit('AGENTS.md', /\(id .*\)\n/, `$&${forged}\n`);

  expect(auditOf(repo)).toHaveLength(2);
  expect(repo.cli(['status']).stdout).toMatch(
    /waits for an answer[\s\S]*Questions\n +a Which port\?\n +phaseline answer a/,
  );
});

test('answers go to the oldest question or a named one, can be changed, and are never cut', slow, async () => {
  const repo = Repo.create({ phases: ['a', 'b', { id: 'old', status: 'completed' }] });
  const agent = await repo.agent();
  const ask = async (question) => (await agent.call('ask_person', { phase_id: 'a', question })).question_id;
  const answer = (...args) => repo.cli(['answer', '--json', ...args]).json;
  const ids = [await ask('One?'), await ask('Two?'), await ask(`Three? ${'Long. '.repeat(5000)}`)];
  expect((await agent.call('get_project_state')).available).toEqual(['b']);

  expect(answer('a', 'x'.repeat(5000)).error.code).toBe('LIMIT_EXCEEDED');
  expect(answer('b', 'Yes').error.message).toBe('Phase "b" has no open question.');
  expect(answer(ids[1], 'two', 'words')).toMatchObject({ question: 'Two?', answer: 'two words' });
  expect(answer('a', 'TOKEN=hunter2hunter2')).toMatchObject({
    question: 'One?',
    warnings: [expect.stringContaining('masked')],
  });
  answer(ids[0], 'one');
  answer('a', 'three');
  expect(answer('a', 'three').already).toBe(true);

  const { answers } = await agent.call('start_phase', { phase_id: 'a' });
  expect(answers.map((each) => each.answer)).toEqual(['one', 'two words', 'three']);
  expect(repo.read('AGENTS.md')).not.toContain('hunter2');
  expect((await agent.refused('ask_person', { phase_id: 'old', question: 'Why?' })).code).toBe('INVALID_TRANSITION');
});

test(
  'a question outlives the local state and the archiving of its line, and a refusal brings the answer',
  slow,
  async () => {
    const repo = Repo.create({
      phases: ['a', 'b', 'c', 'd', 'e'],
      rules: { audit_size: 1, verify: 'test ! -e a.txt' },
    });
    const agent = await repo.agent();
    await agent.call('ask_person', port);
    for (const id of 'bcde') await agent.land(id);
    expect(repo.read('AGENTS.md')).not.toContain('Which port?');
    rmSync(repo.path('.git/phaseline'), { recursive: true });

    expect(repo.clone().cli(['status', '--json']).json.questions).toMatchObject([port]);
    expect((await agent.work('a', { 'a.txt': '' })).open_questions).toMatchObject([port]);
    repo.cli(['answer', 'a', '80']);
    expect(await agent.refused('complete_phase', { phase_id: 'a', summary: 'Done' })).toMatchObject({
      code: 'VERIFY_FAILED',
      answers: [{ answer: '80' }],
    });
    expect(repo.cli(['audit', 'verify']).status).toBe(0);
  },
);

test('a client that reaches its person answers in the same reply, and nobody is notified', async () => {
  const repo = Repo.create({ phases: ['a'], rules: { notify } });
  const agent = await withPerson(repo, ({ requestedSchema }) => ({
    action: 'accept',
    content: { answer: requestedSchema.properties.answer.enum[1] },
  }));

  expect(await agent.call('ask_person', port)).toMatchObject({ status: 'answered', answer: port.options[1] });
  expect(repo.read('AGENTS.md')).toMatch(/\*\*answered\*\* phase `a` by `Tester` via elicitation/);
  expect(eventsOf(repo)).toEqual([]);
});

test.for([{ action: 'cancel' }, { action: 'decline' }, { action: 'accept' }, { action: 'accept', content: {} }])(
  '%j is neither an answer nor an approval',
  slow,
  async (result) => {
    const repo = Repo.create({ phases: [{ id: 'a', require_approval: true }], rules: { notify } });
    const agent = await withPerson(repo, () => result);

    expect((await agent.refused('start_phase', { phase_id: 'a' })).code).toBe('APPROVAL_REQUIRED');
    expect((await agent.call('ask_person', port)).status).toBe('waiting');
    await until(() => eventsOf(repo).length > 0);
    expect(auditOf(repo)).toEqual([expect.stringMatching(/^a asked/)]);
  },
);

test("an answer that comes after the client's limit is logged, and the form is shown once", slow, async () => {
  const repo = Repo.create({ phases: ['a'] });
  const forms = [];
  const agent = await withPerson(repo, () => new Promise((fill) => forms.push(fill)), { PHASELINE_PATIENCE: '0.05' });
  await agent.work('a');
  for (const _time of [1, 2]) expect((await agent.call('ask_person', port)).status).toBe('waiting');
  await until(() => forms.length > 0);

  forms[0]({ action: 'accept', content: { note: 'Neither' } });
  await until(() => repo.read('AGENTS.md').includes('Neither'));

  expect(await agent.call('ask_person', port)).toMatchObject({ status: 'answered', answer: 'Neither' });
  expect(forms).toHaveLength(1);
});

test('a person on another clone sees the question and answers it', slow, async () => {
  const {
    origin,
    clones: [here, there],
  } = createTeam(2, { phases: [{ id: 'a', parallel: true }] });
  const agent = await here.agent();
  await agent.work('a', { 'a.txt': '' });
  await agent.call('ask_person', port);
  for (const clone of [here, there]) sync(clone);

  expect(there.cli(['answer', 'a', '80', '--json']).json).toMatchObject({ question: 'Which port?' });
  for (const clone of [there, here]) sync(clone);

  expect((await agent.call('complete_phase', { phase_id: 'a', summary: 'Done' })).answers).toMatchObject([
    { answer: '80' },
  ]);
  expectSoundLog(origin);
});

test("a program's answer is passed on as one, and gives way to a person's", slow, async () => {
  const repo = Repo.create({ phases: ['a'] });
  const library = new URL('../../../dist/index.js', import.meta.url);
  const byProgram = (phase_id, answer) => {
    const code = `const project = await (await import('${library}')).openProject({ name: 'bot' });
      console.log(await project.answer(${JSON.stringify({ phase_id, answer })}).then(() => 'taken', ({ code }) => code));`;
    const options = { cwd: repo.root, env: repo.env, encoding: 'utf8' };
    return execFileSync(process.execPath, ['--input-type=module', '-e', code], options).trim();
  };
  const agent = await repo.agent();
  await agent.work('a');
  const { question_id } = await agent.call('ask_person', port);

  expect(byProgram('a', '80')).toBe('taken');
  expect(repo.cli(['show', 'a']).stdout).toContain('A program (bot), not a person, answered: 80');
  expect(await agent.call('ask_person', port)).toMatchObject({ answer: '80', answered_via: 'agent' });

  repo.cli(['answer', question_id, '80']);
  expect(byProgram(question_id, '443')).toBe('APPROVAL_REQUIRED');
  expect((await agent.call('commit_phase', commit)).answers).toEqual([
    { question: 'Which port?', answer: '80', by: 'Tester', via: 'cli' },
  ]);
});

test("a person's command on an agent's phase takes no news from the agent", slow, async () => {
  const repo = Repo.create({ phases: ['a'], body: '## a\nOld\n' });
  const agent = await repo.agent();
  await agent.work('a', { 'a.txt': '' });
  await agent.call('ask_person', port);
  repo.cli(['answer', 'a', '80']);
  repo.edit('PLAN.md', 'Old', 'New');

  expect(repo.cli(['commit', 'a', '-m', 'Save']).stderr).toContain('New');
  expect(await agent.call('get_phase', { phase_id: 'a' })).toMatchObject({ brief: 'New', brief_changed: true });
  expect(await agent.refused('complete_phase', { phase_id: 'a', summary: 'Done' })).toMatchObject({
    code: 'BRIEF_CHANGED',
    brief: 'New',
    answers: [{ answer: '80' }],
  });

  repo.edit('PLAN.md', 'New', 'Newer');
  const complete = () => repo.cli(['complete', 'a', '--summary', 'Done', '--json']).json;
  expect(complete().error.code).toBe('BRIEF_CHANGED');
  expect(complete().status).toBe('completed');
});

test('a long answer comes whole, however long its question was', slow, async () => {
  const repo = Repo.create({ phases: ['a'], body: '## a\nOld\n' });
  const agent = await repo.agent();
  await agent.work('a');
  await agent.call('ask_person', { phase_id: 'a', question: 'Why? '.repeat(780) });
  const answer = 'Since. '.repeat(550).trim();
  repo.cli(['answer', 'a', answer]);
  repo.edit('PLAN.md', 'Old', 'New. '.repeat(200));

  expect((await agent.call('commit_phase', commit)).answers[0].answer).toBe(answer);
});

test.for([
  ['x', 'y'],
  ['a', 'y'],
])('the parts %s and %s of a split get its questions and answers', slow, async (into) => {
  const repo = Repo.create({ phases: ['a'] });
  const agent = await repo.agent();
  await agent.call('ask_person', { phase_id: 'a', question: 'Which host?' });
  repo.cli(['answer', 'a', 'localhost']);
  await agent.call('ask_person', port);
  await agent.call('revise_plan', { action: 'split', phase_id: 'a', into });
  await agent.call('revise_plan', { action: 'rename', phase_id: 'y', to: 'z' });

  expect(await agent.call('get_project_state')).toMatchObject({
    available: [],
    questions: [into[0], 'z'].map((phase_id) => ({ ...port, phase_id })),
  });
  expect(repo.cli(['report']).stdout).toContain('1 open question.');
  repo.cli(['answer', 'z', '80']);
  expect((await agent.work(into[0])).answers.map(({ answer }) => answer)).toEqual(['localhost', '80']);
  expect(repo.cli(['audit', 'verify']).status).toBe(0);
});
