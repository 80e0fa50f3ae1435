// @module-tag slow
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { describe, expect, test } from 'vitest';
import { logLines, openReview } from '../../features/reviews/review.js';
import { Repo } from '../../support/repo.js';

const api = { phase_id: 'api' };
const approve = { ...api, approval_status: 'approved' };
const finish = { ...api, summary: 'Done' };
const accept = (content) => ({ action: 'accept', content });

/** A client whose person gives these answers in turn. An answer may be a function. */
function answering(...answers) {
  const questions = [];
  const setUp = (client) =>
    client.setRequestHandler(ElicitRequestSchema, async ({ params }) => {
      const answer = answers[questions.push(params.message) - 1];
      return typeof answer === 'function' ? answer() : answer;
    });
  return { questions, options: { capabilities: { elicitation: { form: {} } }, setUp } };
}

describe('require_approval', () => {
  const create = () =>
    Repo.create({ phases: ['api'], rules: { require_approval: true }, body: '## api\nAdd the routes.\n' });

  test("neither an agent's word nor its shell opens the gate; a person's command does", async () => {
    const repo = create();
    const agent = await repo.agent();
    expect((await agent.call('set_approval', approve)).warnings[0]).toContain('does not open the gate');
    repo.cli(['approve', 'api'], { env: { CLAUDECODE: '1' } });
    const refusal = await agent.refused('start_phase', api);
    expect(refusal).toMatchObject({
      code: 'APPROVAL_REQUIRED',
      hint: expect.stringContaining('phaseline approve api'),
    });
    expect(repo.cli(['approve', 'api', '--note', 'Fine']).status).toBe(0);
    expect(await agent.call('set_approval', approve)).toMatchObject({ approved_via: 'cli', approved_by: 'Tester' });
    await agent.land('api');
    const lines = logLines(repo, 'api');
    expect(lines[0]).toMatch(/approved.*test-agent.* via agent/);
    expect(lines[1]).toMatch(/approved.*CLAUDECODE.* via agent/);
    expect(lines[2]).toMatch(/approved.*Tester.* via cli.*Fine/);
  });

  test.each([
    ['name', (_repo, agent) => agent.call('update_phase', { ...api, name: 'Rewrite everything' })],
    ['scope', (_repo, agent) => agent.call('update_phase', { ...api, file_scope: ['**'] })],
    ['brief', (repo) => repo.edit('PLAN.md', 'Add the routes.', 'Drop the routes.')],
  ])('an approval lapses when the %s changes', async (_what, change) => {
    const repo = create();
    const agent = await repo.agent();
    repo.cli(['approve', 'api']);
    await agent.call('update_phase', { ...api, priority: 'high' });
    expect((await agent.call('get_project_state')).available).toEqual(['api']);
    await change(repo, agent);
    expect((await agent.refused('start_phase', api)).message).toContain('has changed since');
  });

  test('an approval typed by hand counts, is logged as such, and lapses too', async () => {
    const repo = create();
    const agent = await repo.agent();
    await agent.refused('start_phase', api);
    repo.edit('PLAN.md', 'name: "Phase api"', 'name: "Phase api"\n    approval_status: approved');
    expect((await agent.call('get_project_state')).available).toEqual(['api']);
    expect((await agent.call('update_phase', { ...api, description: 'More' })).approval_lapsed).toBe(true);
    expect(logLines(repo, 'api')[0]).toMatch(/approved.* via hand/);
  });

  test("a denial's note reaches the agent, which cannot take the denial back", async () => {
    const repo = create();
    const agent = await repo.agent();
    repo.cli(['deny', 'api', '--note', 'Use GraphQL']);
    await agent.refused('set_approval', approve);
    await agent.refused('set_approval', { ...api, approval_status: 'unreviewed' });
    const refusal = await agent.refused('start_phase', api);
    expect(refusal).toMatchObject({ code: 'APPROVAL_DENIED', message: expect.stringContaining('Use GraphQL') });
  });

  test('through elicitation the person can decline to answer, deny, and approve', async () => {
    const repo = create();
    const { questions, options } = answering(
      { action: 'decline' },
      { action: 'cancel' },
      accept({ approve: false, note: 'Not yet' }),
      accept({ approve: true }),
    );
    const agent = await repo.agent(options);
    expect((await agent.call('set_approval', approve)).approved_via).toBe('agent');
    expect((await agent.refused('start_phase', api)).code).toBe('APPROVAL_REQUIRED');
    expect((await agent.refused('start_phase', api)).message).toContain('denied: Not yet');
    expect(await agent.call('set_approval', approve)).toMatchObject({ approved_via: 'elicitation' });
    await agent.call('start_phase', api);
    expect(questions).toHaveLength(4);
    expect(questions[0]).toContain('Add the routes.');
  });

  test('an answer to a question about something that has since changed is not recorded', async () => {
    const repo = create();
    const { options } = answering(() => {
      repo.edit('PLAN.md', 'Add the routes.', 'Drop the routes.');
      return accept({ approve: true });
    });
    expect((await (await repo.agent(options)).refused('start_phase', api)).message).toContain('since it was shown');
    expect(repo.read('PLAN.md')).not.toContain('approv');
  });

  test('obo_set_approval asks the person, whose answer stands', async () => {
    const { options } = answering(accept({ approve: true }), accept({ approve: false, note: 'No' }));
    const { obo } = await openReview(['One', 'Two'], { rules: { require_approval: true }, agent: options });
    const later = { approval_status: 'approved', approval_mode: 'delayed' };
    expect(await obo('set_approval', { item_id: 1, ...later })).toMatchObject({
      approved_via: 'elicitation',
      lifecycle_status: 'deferred',
    });
    expect(await obo('set_approval', { item_id: 2, ...later, lifecycle_status: 'completed' })).toMatchObject({
      approval_status: 'denied',
      approval_note: 'No',
      lifecycle_status: 'pending',
    });
    await obo('mark_complete', { item_id: 1, resolution: 'Agreed' });
  });
});

describe('require_review', () => {
  async function awaitingReview(options) {
    const phases = [
      { id: 'api', parallel: true, file_scope: ['api.txt'], require_review: true },
      { id: 'docs', parallel: true, file_scope: ['docs.txt'] },
    ];
    const repo = Repo.create({ phases });
    const agent = await repo.agent(options);
    const { workspace } = await agent.work('api', { 'api.txt': 'one\n' });
    await agent.call('commit_phase', { ...api, commit_message: 'First' });
    return { repo, agent, workspace: repo.at(workspace) };
  }

  test('an agent cannot review its own work, and a commit after the review shuts the gate again', async () => {
    const { repo, agent, workspace } = await awaitingReview();
    await agent.call('set_approval', approve);
    repo.cli(['approve', 'api'], { env: { PHASELINE_PHASE: 'api' } });
    expect((await agent.refused('complete_phase', finish)).code).toBe('REVIEW_REQUIRED');
    repo.cli(['approve', 'api']);
    workspace.write('api.txt', 'two\n');
    expect((await agent.refused('complete_phase', finish)).message).toContain('lapsed');
    expect(repo.has('api.txt')).toBe(false);
    repo.cli(['approve', 'api']);
    await agent.call('complete_phase', finish);
    expect(repo.read('api.txt')).toBe('two\n');
  });

  test('a clean merge of the base keeps the review', async () => {
    const { repo, agent, workspace } = await awaitingReview();
    repo.cli(['approve', 'api']);
    await agent.land('docs');
    workspace.git('merge', '--no-edit', 'main');
    repo.write('more.txt', 'more\n');
    repo.commitAll('More');
    expect((await agent.call('complete_phase', finish)).status).toBe('completed');
  });

  test('a change hidden in a merge of the base does not', async () => {
    const { repo, agent, workspace } = await awaitingReview();
    repo.cli(['approve', 'api']);
    await agent.land('docs');
    workspace.git('merge', '--no-commit', 'main');
    workspace.write('api.txt', 'other\n');
    workspace.commitAll('Merge main');
    expect((await agent.refused('complete_phase', finish)).code).toBe('REVIEW_REQUIRED');
  });

  test('a denial with a note asks for changes, and the phase keeps running', async () => {
    const { repo, agent, workspace } = await awaitingReview();
    repo.cli(['deny', 'api', '--note', 'Add a test']);
    const { running } = await agent.call('get_project_state');
    expect(running).toMatchObject([{ state: 'changes requested', review_note: 'Add a test' }]);
    expect((await agent.refused('complete_phase', finish)).message).toContain('Add a test');
    workspace.write('api.txt', 'tested\n');
    expect((await agent.refused('complete_phase', finish)).code).toBe('REVIEW_REQUIRED');
    repo.cli(['approve', 'api']);
    await agent.call('complete_phase', finish);
  });

  test('through elicitation the person asks for changes, then approves the new commit', async () => {
    const { questions, options } = answering(accept({ approve: false, note: 'Say two' }), accept({ approve: true }));
    const { repo, agent, workspace } = await awaitingReview(options);
    expect((await agent.refused('complete_phase', finish)).message).toContain('Say two');
    workspace.write('api.txt', 'two\n');
    await agent.call('complete_phase', finish);
    expect(questions).toEqual([expect.stringContaining('api.txt'), expect.stringContaining('api.txt')]);
    expect(repo.read('AGENTS.md')).toMatch(/review approved.*Tester.* via elicitation/);
  });

  test('an agent that repeats an approval which a person gave neither asks again nor is told that it is shut', async () => {
    const { questions, options } = answering();
    const { repo, agent } = await awaitingReview(options);
    repo.cli(['approve', 'api']);
    const reply = await agent.call('set_approval', approve);
    expect(reply).toMatchObject({ review: { status: 'approved', via: 'cli' } });
    expect(reply.warnings).toBeUndefined();
    expect(questions).toEqual([]);
  });
});

test("update_phase takes the approval fields as an agent's verdict", async () => {
  const repo = Repo.create({ phases: ['api'], rules: { require_approval: true } });
  const agent = await repo.agent();
  const updated = await agent.call('update_phase', { ...approve, approval_mode: 'delayed', approval_note: 'Soon' });
  expect(updated).toMatchObject({ status: 'deferred', approved_via: 'agent', approval_note: 'Soon' });
  expect((await agent.refused('start_phase', api)).code).toBe('APPROVAL_REQUIRED');
  repo.cli(['deny', 'api', '--note', 'No']);
  const plan = repo.read('PLAN.md');
  expect((await agent.refused('update_phase', { ...approve, name: 'Other' })).code).toBe('APPROVAL_DENIED');
  expect((await agent.refused('update_phase', { ...api, approval_note: 'Yes' })).code).toBe('INVALID_ARGUMENT');
  expect(repo.read('PLAN.md')).toBe(plan);
});

test('an entry does not pass off a review as covering later commits, nor a late denial as an undo', async () => {
  const repo = Repo.create({ phases: ['api'] });
  const agent = await repo.agent();
  await agent.work('api', { 'api.js': 'one\n' });
  const { commit } = await agent.call('commit_phase', { ...api, commit_message: 'One' });
  repo.cli(['approve', 'api', '--note', 'Fine']);
  repo.write('api.js', 'two\n');
  await agent.call('complete_phase', finish);
  expect(repo.cli(['audit', '--json']).json.records.at(-1).approvals).toEqual([
    { kind: 'review', by: 'Tester', via: 'cli', note: `covers commit ${commit.slice(0, 12)} only: Fine` },
  ]);
  expect(repo.cli(['deny', 'api']).stderr).toContain('a denial does not undo that');
});
