import { expect, test } from 'vitest';
import { Repo } from '../../support/repo.js';
import { heldCommand, writeScript } from '../../support/watch.js';
import { Line } from '../landing/queue.js';

const slow = { tags: 'slow' };
const commit = { phase_id: 'a', commit_message: 'Work' };
const done = { phase_id: 'a', summary: 'Done' };
const briefed = (rules, more = {}) =>
  Repo.create({ phases: [{ id: 'a', ...more }], body: '## a\n\nServe on port 80.\n', rules });
const given = (repo) =>
  repo.cli(['show', 'a', '--json']).json.briefs_given?.map(({ attempt, text }) => `${attempt}: ${text}`);

test('a changed brief comes with the next reply, once, and new wrapping is no change', async () => {
  const repo = briefed();
  const agent = await repo.agent();
  await agent.work('a', { 'a.txt': '' });
  repo.edit('PLAN.md', 'Serve on', 'Serve\r\non');
  expect((await agent.call('commit_phase', commit)).brief).toBeUndefined();

  const changed = { brief_changed: true, brief: 'Over TLS.\n\nServe\non port 80.' };
  expect(await agent.call('update_phase', { phase_id: 'a', description: 'Over TLS.' })).toMatchObject(changed);
  expect(await agent.call('checkpoint', { phase_id: 'a', label: 'Half' })).toMatchObject(changed);
  expect(await agent.call('set_approval', { phase_id: 'a', approval_status: 'unreviewed' })).toMatchObject(changed);

  expect(await agent.call('commit_phase', commit)).toMatchObject(changed);
  expect(await agent.call('complete_phase', done)).toEqual(expect.not.objectContaining({ brief_changed: true }));
});

test.for([false, true])(
  'a landing that is the first to hear is refused once (parallel: %s)',
  slow,
  async (parallel) => {
    const repo = briefed(undefined, { parallel });
    const agent = await repo.agent();
    await agent.work('a', { 'a.txt': '' });
    repo.edit('PLAN.md', 'port 80', 'port 443');

    expect(await agent.refused('complete_phase', done)).toMatchObject({
      code: 'BRIEF_CHANGED',
      brief: 'Serve on port 443.',
    });
    expect((await agent.call('complete_phase', done)).status).toBe('completed');

    repo.edit('PLAN.md', 'port 443', 'no port');
    repo.commitAll('Rewrite the past');
    expect(given(repo.clone())).toEqual(['1: Serve on port 80.', '1: Serve on port 443.']);
    expect(repo.cli(['audit', 'verify']).status).toBe(0);
  },
);

test('a brief that changes while the checks run stops the landing too, and a terminal shows it', slow, () => {
  const repo = briefed({ verify: 'cd "$PHASELINE_ROOT"; grep -q TLS PLAN.md || echo "Over TLS." >> PLAN.md' });
  repo.cli(['start', 'a']);
  repo.write('a.txt', '');

  expect(repo.cli(['complete', 'a', '-s', 'Done'])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/Over TLS\.[\s\S]*BRIEF_CHANGED/),
  });
  expect(repo.cli(['complete', 'a', '-s', 'Done']).status).toBe(0);
});

test.for([
  { what: 'brief', from: 'port 80', to: 'port 443', code: 'BRIEF_CHANGED' },
  { what: 'scope', from: '*.txt', to: '*.md', code: 'SCOPE_VIOLATION' },
])("a $what that changes during the last commit's hook stops the landing", async ({ from, to, code }) => {
  const repo = briefed({ scope: 'enforce' }, { parallel: true, file_scope: ['*.txt'] });
  const hook = heldCommand();
  const agent = await repo.agent();
  await agent.work('a', { 'a.txt': '' });
  writeScript(repo.path('.git/hooks/pre-commit'), `${hook.command} >/dev/null 2>&1`);

  const refusal = agent.refused('complete_phase', done);
  await hook.started();
  repo.edit('PLAN.md', from, to);
  hook.release();

  expect((await refusal).code).toBe(code);
  expect(repo.has('a.txt')).toBe(false);
});

test('a SPEC.md that still has brief_changes: warn opens, and does not let the change pass', slow, async () => {
  const repo = briefed({ brief_changes: 'warn' });
  const agent = await repo.agent();
  await agent.work('a', { 'a.txt': '' });
  repo.edit('PLAN.md', 'port 80', 'port 443');
  expect((await agent.refused('complete_phase', done)).code).toBe('BRIEF_CHANGED');
});

test('a start hands over what each dependency left, and a resume the work so far', async () => {
  const repo = Repo.create({
    phases: ['db', { id: 'old', status: 'skipped' }, { id: 'a', depends_on: ['db', 'old'] }],
  });
  const agent = await repo.agent();
  await agent.work('db', { 'schema.sql': '' });
  await agent.call('complete_phase', { phase_id: 'db', summary: 'Two tables', problems: 'No index yet' });

  const started = await agent.work('a', { 'one.txt': '' });
  expect(started.dependencies).toEqual([
    {
      phase_id: 'db',
      name: 'Phase db',
      status: 'completed',
      summary: 'Two tables',
      problems: 'No index yet',
      files: ['schema.sql'],
    },
    { phase_id: 'old', name: 'Phase old', status: 'skipped' },
  ]);
  const made = await agent.call('commit_phase', commit);
  repo.write('two.txt', '');

  expect(await agent.call('start_phase', { phase_id: 'a', resume: true })).toMatchObject({
    commits: [{ commit: made.commit, subject: 'Work' }],
    changed_files: ['one.txt', 'two.txt'],
  });
});

test('a long handover gives way before the brief does, and comes from the archives too', slow, async () => {
  const ids = [...'bcdefghi'];
  const description = 'Every word counts. '.repeat(200).trim();
  const repo = Repo.create({ phases: [...ids, { id: 'a', parallel: true, depends_on: ids, description }] });
  const agent = await repo.agent();
  for (const phase_id of ids) {
    await agent.work(phase_id, { [`${phase_id}.txt`]: '' });
    await agent.call('complete_phase', { phase_id, summary: `Did ${phase_id}. ${'Lots. '.repeat(600)}` });
  }
  expect(repo.read('AGENTS.md')).not.toContain('Did b.');

  const started = await agent.work('a', { 'a.txt': '' });

  expect(Buffer.byteLength(JSON.stringify(started))).toBeLessThan(8000);
  expect(started).toMatchObject({ brief: description, truncated: expect.stringContaining('dependencies') });
  expect(started.dependencies[0].summary).toMatch(/^Did b\./);
  await agent.call('update_phase', { phase_id: 'a', status: 'pending' });
  expect(await agent.call('start_phase', { phase_id: 'a' })).toMatchObject({ commits: [], changed_files: ['a.txt'] });
});

test('a phase whose brief changes while it waits in the queue does not land with the batch', slow, async () => {
  const line = await Line.create(['a', 'b']);
  await line.shut();
  for (const id of ['a', 'b']) await line.join(id);
  await line.agent.call('update_phase', { phase_id: 'b', description: 'Something else' });
  expect(await line.open()).toEqual({ gate: 'completed', a: 'completed', b: 'BRIEF_CHANGED' });
});
