// @module-tag slow
import { expect, test } from 'vitest';
import { Repo } from '../../support/repo.js';

const TIME = '2026-03-01T09:30:00.123456';

const item = (id, more) => ({
  id,
  title: `Finding ${id}`,
  description: '',
  category: 'General',
  urgency: 3,
  importance: 3,
  effort: 3,
  dependencies: 1,
  priority_score: 10,
  status: 'pending',
  resolution: null,
  skip_reason: null,
  blocker: null,
  blocked_at: null,
  approval_status: 'unreviewed',
  approval_mode: null,
  approved_at: null,
  approval_note: null,
  ...more,
});

const session = (session_file, more) => ({
  session_file,
  created: TIME,
  title: 'no',
  description: '',
  status: 'active',
  parent_session_file: null,
  parent_item_id: null,
  child_session_files: [],
  active_child_session: null,
  ...more,
});

const waitsForChild = { type: 'child_session', session_file: 'session_2.json', title: 'no', summary: 'Nested' };
const PARENT = session('session_1.json', {
  status: 'paused',
  child_session_files: ['session_2.json'],
  active_child_session: 'session_2.json',
  require_review: false,
  items: [
    item(1, { approval_status: 'approved', approval_mode: 'immediate', approved_at: TIME, approved_via: 'cli' }),
    item(2, { status: 'blocked', blocker: waitsForChild, blocked_at: TIME, urgency: 5, priority_score: 12 }),
    item('3', { title: '1.10', status: 'completed', resolution: '', description: ' a\r\n---\n', owner: null }),
    item('x', { status: 'blocked', blocker: { summary: 'Key' }, verify: 'touch ran', depends_on: ['gone'] }),
    item(9, { depends_on: [1], where: { lines: [1, 2.5], file: '007' }, description: null }),
  ],
});
const CHILD = session('session_2.json', {
  status: 'completed',
  parent_session_file: 'session_1.json',
  parent_item_id: '2',
  completed_at: TIME,
  items: [item(1, { status: 'skipped', skip_reason: 'null', approval_status: 'denied', approval_note: '# no' })],
});
const files = {
  '.github/obo_sessions/session_1.json': JSON.stringify(PARENT),
  '.github/obo_sessions/session_2.json': JSON.stringify(CHILD),
};

test("Oboe's sessions come in once, and go out with every field", () => {
  const repo = Repo.create({ files });
  expect(repo.cli(['import', '.', '--dry-run']).stdout).toContain('Would add 8 phases from oboe');
  expect(repo.has('PLAN.md')).toBe(false);
  expect(repo.cli(['import', '.github/obo_sessions']).stdout).toMatch(/note: depends_on names nothing/);
  const written = repo.read('PLAN.md') + repo.read('AGENTS.md');
  expect(repo.cli(['import', '.', '--json']).json).toMatchObject({ added: [], present: 8 });
  expect(repo.read('PLAN.md') + repo.read('AGENTS.md')).toBe(written);

  repo.cli(['export', '--format', 'oboe', '--session', 'session_2', '--out', 'out']);
  repo.cli(['export', '--format', 'oboe', '--session', 'session_1', '--out', 'out']);
  expect(JSON.parse(repo.read('out/session_1.json'))).toEqual(PARENT);
  expect(JSON.parse(repo.read('out/session_2.json'))).toEqual(CHILD);
  expect(JSON.parse(repo.read('out/index.json')).sessions).toMatchObject([
    { file: 'session_2.json', status: 'completed' },
    { file: 'session_1.json', status: 'paused', open: 4, created: '2026-03-01' },
  ]);
  expect(JSON.parse(repo.cli(['export', '--format', 'oboe']).stdout)).toEqual([PARENT, CHILD]);
  expect(repo.cli(['obo', 'complete-child']).stdout).toContain('session_1.json is active');
});

test.each([
  [PARENT, CHILD],
  [CHILD, PARENT],
])('a session imported alone keeps its links, which hold once the other comes', (first, second) => {
  const repo = Repo.create({ files });
  for (const each of [first, second]) {
    repo.cli(['import', `.github/obo_sessions/${each.session_file}`]);
    expect(JSON.parse(repo.cli(['export', '--format', 'oboe', '-s', each.session_file]).stdout)).toEqual(each);
  }
  expect(repo.cli(['obo', 'status', '-s', 'session_1', '--json']).json.status).toBe('paused');
});

test.each([
  ['an agent', { CLAUDECODE: '1' }, []],
  ['a person', {}, ['session_1.1']],
])('approvals that %s imports count as theirs', (_who, env, available) => {
  const repo = Repo.create({ files, rules: { require_approval: true } });
  repo.cli(['import', '.'], { env });
  expect(repo.cli(['status', '--json']).json.available).toEqual(available);
  const { phases } = JSON.parse(repo.cli(['export']).stdout);
  expect(phases.filter((phase) => 'verify' in phase || 'require_review' in phase)).toEqual([]);
});

test('a bad session file is named, and nothing of its folder is imported', () => {
  const repo = Repo.create({ files, phases: ['api'] });
  for (const [change, message] of [
    [{ items: [item(1, { urgency: 9 })] }, /session_2.json: Item 1 of 1: urgency/],
    [{ items: [item(1), item(1)] }, /Duplicate item id/],
    [{ items: 'none' }, /items must be a list/],
    [{ session_file: 'api.json' }, /another phase with the id "api"/],
  ]) {
    repo.write('.github/obo_sessions/session_2.json', JSON.stringify({ ...CHILD, ...change }));
    expect(repo.cli(['import', '.'])).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
  }
  expect(repo.git('status', '--porcelain', 'PLAN.md')).toBe('');
});

test('a prose PLAN.md is imported into itself, and keeps its prose', () => {
  const prose = '# Shop\n\n- [x] Schema\n- [ ] API\n';
  const repo = Repo.create({ files: { 'PLAN.md': prose } });
  expect(repo.cli(['import', 'PLAN.md', '--parallel', '--json']).json.added).toEqual(['schema', 'api']);
  expect(repo.read('PLAN.md').endsWith(prose)).toBe(true);
  expect(repo.has('SPEC.md') && repo.has('AGENTS.md')).toBe(true);
  expect(repo.cli(['import', 'PLAN.md', '--json']).json).toMatchObject({ added: [], notes: [] });
  expect(repo.cli(['status', '--json']).json.phases[0]).toMatchObject({ id: 'api', parallel: true });
});

test("another planner's tag is read, and what was repaired is told", () => {
  const tasks = { master: { tasks: [] }, next: { tasks: [{ id: 1, title: 'Login', dependencies: [7] }] } };
  const repo = Repo.create({ files: { 'tasks.json': JSON.stringify(tasks) } });
  const { json } = repo.cli(['import', 'tasks.json', '--tag', 'next', '--json']);
  expect(json).toMatchObject({ format: 'task-master', added: ['1'] });
  expect(json.notes.join(' ')).toMatch(/dependenc/i);
});

test('the plan is exported as JSON, CSV and Mermaid, but never over one of the three files', () => {
  const phases = ['a', { id: 'b', name: '=SUM(1)', depends_on: ['a'], owner: 'Sam' }];
  const repo = Repo.create({ phases, body: '## a\nFirst.\n' });
  const exported = (...args) => repo.cli(['export', '--format', ...args]);
  expect(JSON.parse(exported('json').stdout).phases).toMatchObject([{ id: 'a', brief: 'First.' }, phases[1]]);
  expect(exported('mermaid').stdout).toMatch(/^flowchart[\s\S]*p1 ==> p2/);
  exported('csv', '--out', 'reports/plan.csv');
  expect(repo.read('reports/plan.csv')).toMatch(/^id,name,status,[\s\S]*\r\nb,'=SUM\(1\),pending,,,a,/);
  expect(exported('json', '--out', 'PLAN.md').status).toBe(1);
  expect(exported('oboe').stderr).toContain('no review session');
  expect(exported('xml').status).toBe(2);
});
