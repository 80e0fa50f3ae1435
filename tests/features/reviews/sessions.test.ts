import { expect, test } from 'vitest';
import { Repo } from '../../support/repo.js';
import { logLines, openReview } from './review.js';

const ids = ({ items }) => items.map(({ id }) => id);

test('the tool lists are complete and small', async () => {
  const repo = Repo.create();
  const list = async (set) => (await (await repo.agent({ args: ['--tools', set] })).client.listTools()).tools;
  const [all, oboe] = await Promise.all([list('all'), list('oboe')]);
  const obo = all.filter(({ name }) => name.startsWith('obo_'));
  expect(obo).toHaveLength(16);
  expect(Buffer.byteLength(JSON.stringify(obo))).toBeLessThan(9500);
  expect(Buffer.byteLength(JSON.stringify(all))).toBeLessThan(18_000);
  expect(oboe.filter(({ name }) => name.startsWith('oboe_'))).toHaveLength(20);
  expect(oboe).toHaveLength(20);
  expect(JSON.stringify(oboe)).not.toMatch(/obo_|_phase/);
});

test('a session opens where there is no commit and no plan, and is written without defaults', async () => {
  const repo = Repo.create({ commit: false, branch: 'trial' });
  const agent = await repo.agent();
  expect(await agent.call('obo_list_sessions')).toEqual({ sessions: [], total: 0 });
  const plain = { title: 'Plain', description: '', category: 'General', urgency: 3, status: 'pending', blocker: null };
  const items = JSON.stringify([plain, { urgency: '5', line: 12 }]);
  const { session_file } = await agent.call('obo_create', { title: 'Findings', items });
  expect(session_file).toMatch(/^session_\d{8}_\d{6}\.json$/);
  const id = session_file.replace('.json', '');
  expect(repo.read('PLAN.md').replaceAll(id, 's')).toContain(
    ['  - id: s.1', '    name: Plain', '    parent: s', '  - id: s.2', '    name: Item 2', '    parent: s']
      .concat('    priority: {urgency: 5}', '    line: 12', '---')
      .join('\n'),
  );
  for (const handle of [id, `.github/obo_sessions/${session_file}`, `C:\\sessions\\${session_file}`]) {
    const next = await agent.call('obo_next', { session_file: handle, base_dir: repo.root });
    expect(next).toMatchObject({ id: 2, line: 12, priority_score: 12, description: '', resolution: null });
  }
  expect((await agent.call('obo_create', { title: 'Another', items: [] })).session_file).not.toBe(session_file);
});

test('next prefers in progress, then pending, then deferred, and passes over what waits', async () => {
  const { obo } = await openReview(['Tie', 'Other tie', { urgency: 5, depends_on: [2] }, { urgency: 1 }]);
  expect(ids(await obo('list_items'))).toEqual([3, 1, 2, 4]);
  expect((await obo('next')).id).toBe(1);
  await obo('mark_in_progress', { item_id: 4 });
  expect((await obo('next')).id).toBe(4);
  await obo('set_approval', { item_id: 4, approval_status: 'approved', approval_mode: 'delayed' });
  await obo('mark_blocked', { item_id: 2, blocker: 'No key' });
  await obo('mark_skip', { item_id: 1 });
  expect(await obo('next')).toMatchObject({ id: 4, status: 'deferred' });
  await obo('mark_complete', { item_id: 4, resolution: 'Done' });
  expect(await obo('next')).toMatchObject({ message: expect.any(String), blocked: 1, waiting: 1 });
  await obo('mark_complete', { item_id: 2, resolution: 'Got it' });
  expect(await obo('get_item', { item_id: 2 })).toMatchObject({ blocker: null, blocked_at: null });
  expect(await obo('next')).toMatchObject({ id: 3, depends_on: [2] });
});

test('a session completes with its last item, and opens again with a new one', async () => {
  const { repo, agent, obo, refused } = await openReview(['One', 'Two', 'Three']);
  await agent.call('add_phases', { phases: [{ id: 'release', name: 'Release', depends_on: ['review'] }] });
  await obo('mark_complete', { item_id: 1, resolution: 'Fine\n## as it is' });
  await obo('set_approval', { item_id: 2, approval_status: 'denied', lifecycle_status: 'skipped', note: 'No' });
  expect((await refused('complete_session')).message).toContain('3 (pending)');
  expect(await obo('session_status')).toMatchObject({ status: 'active', done: 2, open: 1, pct_done: 66 });
  await obo('mark_skip', { item_id: 3 });
  expect((await agent.call('get_project_state')).available).toEqual(['release']);
  expect((await obo('complete_session')).session_status).toBe('completed');
  for (const id of [1, 2, 3]) expect(logLines(repo, `review.${id}`)).toHaveLength(1);

  expect(await obo('merge_items', { items: [{ title: 'Four' }] })).toMatchObject({ session_status: 'active' });
  expect((await agent.call('get_project_state')).available).toEqual([]);
  expect(repo.read('PLAN.md')).not.toContain('completed_at');
  expect(repo.read('PLAN.md')).toMatch(/review\.4[\s\S]*id: release/);
});

test('sessions and items written by hand work, and edits show at once', async () => {
  const phases = [
    { id: 'ideas', kind: 'session', status: 'done' },
    { id: 'cache', parent: 'ideas' },
    { id: 'ideas.7', parent: 'ideas' },
  ];
  const repo = Repo.create({ phases, body: '## cache\nTry Redis.\n' });
  const agent = await repo.agent();
  const session = { session_file: 'ideas' };
  expect(await agent.call('obo_next', session)).toMatchObject({ id: 'cache', brief: 'Try Redis.' });
  repo.edit('PLAN.md', 'name: "Phase ideas.7"', 'name: Seven # mine\n    priority: high');
  expect(await agent.call('obo_next', session)).toMatchObject({ id: 7, title: 'Seven', urgency: 5 });
  await agent.call('obo_update_field', { ...session, item_id: 7, field: 'effort', value: 1 });
  await agent.call('obo_merge_items', { ...session, items: [{ title: 'Eight' }] });
  await agent.call('obo_mark_skip', { ...session, item_id: 'cache' });
  expect(repo.read('PLAN.md')).toContain('Seven # mine');
  expect((await agent.call('obo_list_items', session)).items).toMatchObject([
    { id: 7, priority_score: 16 },
    { id: 'cache', status: 'skipped' },
    { id: 8 },
  ]);
});

test('nested sessions pause and resume their parents, also in a fresh clone', async () => {
  const { repo, agent: first, refused } = await openReview(['Origin']);
  const child = (parent_session_file, session_filename) => ({
    parent_session_file,
    session_filename,
    title: 'Closer',
    items: [{ title: 'Question' }],
    parent_item_id: 1,
  });
  await first.call('obo_create_child_session', child('review', 'inner'));
  await first.call('obo_create_child_session', child('inner', 'innermost'));
  expect((await refused('next')).active_child_session).toBe('inner.json');
  await first.refused('obo_create_child_session', child('review', 'second'));
  repo.commitAll('Review so far');

  const agent = await repo.clone().agent();
  const origin = () => agent.call('obo_get_item', { session_file: 'review', item_id: 1 });
  expect((await origin()).blocker).toMatchObject({ type: 'child_session', session_file: 'inner.json' });
  for (const name of ['innermost', 'inner']) {
    await agent.refused('obo_complete_child_session', { child_session_file: name });
    await agent.call('obo_mark_skip', { session_file: name, item_id: 1 });
    expect((await agent.call('obo_session_status', { session_file: 'review' })).status).toBe('paused');
    const done = await agent.call('obo_complete_child_session', { child_session_file: name, resolution: name });
    expect(done).toMatchObject({ parent_status: 'active', active_child_session: null });
  }
  expect(await origin()).toMatchObject({ status: 'pending', blocker: null, child_session_resolution: 'inner' });
});

test('each field can be updated, from text or a number', async () => {
  const { repo, obo } = await openReview(['One', 'Two']);
  const changes = [
    ['title', 1.1, '1.1'],
    ['description', 'null', 'null'],
    ['category', 'UI', 'UI'],
    ['urgency', '5', 5],
    ['dependencies', 4, 4],
    ['status', 'In Progress', 'in_progress'],
    ['approval_status', 'approved', 'approved'],
    ['approval_mode', 'delayed', 'delayed'],
    ['blocker', 'Key', { summary: 'Key' }],
    ['depends_on', '["2"]', [2]],
    ['file_scope', ['src/**'], ['src/**']],
    ['ticket', 'A-1', 'A-1'],
    ['category', '', 'General'],
  ];
  for (const [field, value, wanted] of changes) {
    expect((await obo('update_field', { item_id: 1, field, value })).new_value).toEqual(wanted);
    expect((await obo('get_item', { item_id: 1 }))[field]).toEqual(wanted);
  }
  expect(repo.read('PLAN.md')).not.toContain('category');
});

test('a misspelt score is pointed out, and blanks do not split a category', async () => {
  const { obo } = await openReview([{ category: 'UI' }]);
  const { warnings } = await obo('merge_items', { items: [{ category: ' UI ', urgncy: 5, file: 'a.ts' }] });
  expect(warnings).toEqual([expect.stringMatching(/"urgncy".*Did you mean "urgency"/)]);
  expect((await obo('session_status')).categories).toEqual({ UI: { total: 2, completed: 0 } });
});

test('bad input is refused by name, and the plan stays as it was', async () => {
  const { repo, refused } = await openReview(['One']);
  const before = repo.read('PLAN.md');
  const slips = [
    ['merge_items', { items: [{ title: 'Fine' }, { urgency: 6 }] }, /Item 2 of 2: urgency .* 1 to 5, not 6/],
    ['merge_items', { items: [{ effort: 2.5 }] }, /effort/],
    ['merge_items', { items: [{ status: 'failed' }] }, /status must be one of/],
    ['merge_items', { items: [{ id: '1' }] }, /Duplicate/],
    ['merge_items', { items: [{ depends_on: [9] }] }, /unknown dependency/],
    ['merge_items', { items: [{ file_scope: '../up' }] }, /leaves the project/],
    ['merge_items', { items: '[{"title"' }, /items/],
    ['update_field', { item_id: 1, field: 'urgency', value: 'high' }, /urgency/],
    ['update_field', { item_id: 1, field: 'urgency' }, /value is required/],
    ['update_field', { item_id: 1, field: 'priority_score', value: 20 }, /not a field/],
    ['update_field', { item_id: 1, field: 'depends_on', value: 1 }, /cycle/],
    ['set_approval', { item_id: 1, approval_status: 'denied', approval_mode: 'delayed' }, /approval_mode/],
    ['set_approval', { item_id: 1, approval_status: 'approved', lifecycle_status: 'soon' }, /lifecycle_status/],
    ['list_items', { status_filter: 'soon' }, /status_filter/],
    ['mark_skip', { item_id: 'setup' }, /no item "setup"/],
    ['next', { session_file: 'reveiw.json' }, /Did you mean "review"/],
    ['mark_skip', { item_id: 1, base_dir: Repo.create().root }, /not this server's project/],
  ];
  for (const [tool, args, message] of slips) expect((await refused(tool, args)).message).toMatch(message);
  expect(repo.read('PLAN.md')).toBe(before);
});

test('a session of everyday size is listed whole, and a large one in pages', async () => {
  const some = (count) => Array.from({ length: count }, (_, at) => `Finding ${at}`);
  const { agent, obo } = await openReview(some(50));
  expect((await obo('list_items')).items).toHaveLength(50);
  await obo('merge_items', { items: some(70).map((title) => ({ title })) });
  const seen = [];
  let page = {};
  do {
    page = await obo('list_items', { cursor: page.next_cursor });
    expect(JSON.stringify(page).length).toBeLessThan(8000);
    seen.push(...ids(page));
  } while (page.next_cursor);
  expect(seen).toEqual(some(120).map((_, at) => at + 1));
  const { phases } = await agent.call('get_project_state');
  expect(phases[0]).toMatchObject({ id: 'review', progress: '0/120' });
});

test('update_phase can only cancel a session or take that back, and nobody approves one whole', async () => {
  const { repo, agent, obo } = await openReview(['One']);
  for (const status of ['completed', 'blocked', 'in_progress'])
    expect((await agent.refused('update_phase', { phase_id: 'review', status })).message).toContain('review session');
  await agent.call('update_phase', { phase_id: 'review', status: 'skipped', name: 'Old' });
  expect(await obo('session_status')).toMatchObject({ status: 'cancelled', title: 'Old' });
  expect((await obo('next')).message).toContain('cancelled');
  await agent.call('update_phase', { phase_id: 'review', status: 'pending' });
  expect((await obo('next')).id).toBe(1);
  expect(repo.cli(['approve', 'review'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('obo review -s'),
  });
});

test("Oboe 0.3's names take items up, defer them and cancel a child", async () => {
  const { agent, obo } = await openReview(['One', 'Two'], { family: 'oboe' });
  const progress = { completed: 0, total: 2, remaining: 2 };
  expect(await obo('next', { mark_in_progress: true })).toMatchObject({ id: 1, status: 'in_progress', progress });
  await obo('mark_deferred', { item_id: 1, reason: 'Later', deferred_until: 'May' });
  expect(await obo('get_item', { item_id: 1 })).toMatchObject({ defer_reason: 'Later', deferred_until: 'May' });
  await obo('create_child_session', { session_file: 'inner', parent_session_file: 'review', title: 'In', items: [{}] });
  expect(await obo('next')).toMatchObject({ status: 'paused', active_child_session: 'inner.json' });
  await agent.call('oboe_complete_child_session', { child_session_file: 'inner', disposition: 'cancelled' });
  expect(await obo('get_session', { session_file: 'inner' })).toMatchObject({
    status: 'cancelled',
    completed_at: null,
  });
  expect((await obo('next')).id).toBe(2);
});

test('trimming keeps sessions with a branch, a lock or dependents, and saves what it removes', async () => {
  const session = (id, item = {}) => [
    { id, kind: 'session', created: '2020-01-01' },
    { id: `${id}.1`, parent: id, ...item },
  ];
  const phases = [
    ...session('free'),
    ...session('branched'),
    ...session('locked', { status: 'failed', attempts: 3 }),
    ...session('needed', { depends_on: ['indirect.1'] }),
    ...session('indirect'),
    { id: 'work', depends_on: ['needed'] },
  ];
  const repo = Repo.create({ phases });
  repo.git('branch', 'feature/branched.1');
  const agent = await repo.agent({ args: ['--tools', 'oboe'] });
  const trim = (args) => agent.call('oboe_trim_sessions', { status_filter: 'all', ...args });
  expect((await trim({ before: '2019-01-01' })).deleted).toEqual([]);
  expect((await trim({ dry_run: true })).deleted).toEqual(['free.json']);
  repo.edit('PLAN.md', '"Phase free"', '"Phase free" # mine');
  const { deleted, held_back, saved, warnings } = await trim({ before: 'now' });
  expect(repo.read(/kept in (.*)\.$/.exec(warnings.at(-1))[1])).toContain('# mine');
  expect(deleted).toEqual(['free.json']);
  expect(Object.keys(held_back)).toEqual(['branched.json', 'locked.json', 'needed.json', 'indirect.json']);
  expect(repo.read('PLAN.md')).not.toContain('free');
  expect(JSON.parse(repo.read(saved)).phases.map(({ id }) => id)).toEqual(['free', 'free.1']);
});
