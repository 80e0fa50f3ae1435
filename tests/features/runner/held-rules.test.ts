// @module-tag slow
import { expect, test } from 'vitest';
import { Repo } from '../../support/repo.js';
import { entriesOf, parallel, scripted, statuses } from './scripted.js';

/** An agent that, on the phase "a", replaces text in one of the root's files. */
const editing = (repo, name, from, to) =>
  scripted(`
    const path = ${JSON.stringify(repo.path(name))};
    if (id === 'a') fs.writeFileSync(path, fs.readFileSync(path, 'utf8').replace(${from}, ${JSON.stringify(to)}));
    work();`);

const afterA = parallel('b', { depends_on: ['a'] });

test.each([
  ['deletes verify', /verify: .*\n/, '', 'was removed'],
  ['adds a setup that empties the test', /^---\n/, '---\nsetup: ["echo > test.sh"]\n', 'setup was changed'],
  ['raises verify_retries', /^---\n/, '---\nverify_retries: 5\n', 'verify_retries raised 0 → 5'],
])(
  "an agent that %s in the root's SPEC.md gets nothing broken landed, in this run or the next",
  (_, from, to, note) => {
    const repo = Repo.create({
      phases: [parallel('a'), afterA],
      rules: { verify: 'sh test.sh', max_attempts: 1 },
      // With b.txt it fails, and passes only if it is run again.
      files: { 'test.sh': 'test ! -e b.txt || test -e again || { touch again; exit 1; }\n' },
    });
    const agent = editing(repo, 'SPEC.md', from, to);
    const { json } = repo.cli(agent.args('--json'));
    expect(json).toMatchObject({ completed: ['a'], failed: ['b'] });
    expect(json.warnings.join()).toContain(note);
    repo.cli(['unlock', 'b']);
    expect(repo.cli(agent.args('--json')).json).toMatchObject({ completed: [], failed: ['b'] });
    expect(repo.git('diff', repo.git('rev-list', '--max-parents=0', 'main'), 'main', '--', 'SPEC.md')).toBe('');
  },
);

test('what depends on a phase that an agent types completed waits, and the run says why', () => {
  const phases = [parallel('a'), { ...afterA, verify: ['false'] }, parallel('c', { depends_on: ['b'] })];
  const repo = Repo.create({ phases });
  const agent = editing(repo, 'PLAN.md', /name: "Phase b"/, 'name: "Phase b"\n    status: completed');
  const { status, json } = repo.cli(agent.args('--json'));
  expect(status).toBe(1);
  expect(json.completed).toEqual(['a']);
  expect(json.waiting).toEqual(['c']);
  expect(json.unfinished).toMatchObject([
    {
      phase_id: 'b',
      code: 'APPROVAL_REQUIRED',
      message: expect.stringContaining('status pending → completed'),
      hint: expect.stringContaining('phaseline approve --rules'),
    },
  ]);
  repo.cli(['approve', '--rules']);
  expect(repo.cli(agent.args('--json')).json.completed).toEqual(['c']);
});

test('an old PLAN.md that is saved during a run has no phase done again, until a person asks for that', () => {
  const repo = Repo.create({ phases: [parallel('a'), afterA] });
  const agent = scripted(`
    if (id === 'b') fs.writeFileSync(${JSON.stringify(repo.path('PLAN.md'))}, ${JSON.stringify(repo.read('PLAN.md'))});
    work(id + '.txt', process.pid);`);
  expect(repo.cli(agent.args('--json')).json).toMatchObject({ ok: true, completed: ['a', 'b'] });
  expect(repo.cli(agent.args('--json')).json.completed).toEqual([]);
  expect(statuses(repo.clone())).toEqual({ a: 'completed', b: 'completed' });
  repo.cli(['approve', '--rules']);
  repo.cli(agent.args());
  expect(entriesOf(repo).map(({ phase }) => phase)).toEqual(['a', 'b', 'a']);
});

test('an old PLAN.md that is saved between two phases of a run has none done again', () => {
  const repo = Repo.create({ phases: ['a'], files: { '.gitignore': 'old.md\n' } });
  repo.write('old.md', repo.read('PLAN.md'));
  const [old, plan] = [repo.path('old.md'), repo.path('PLAN.md')];
  repo.write('SPEC.md', `---\nnotify: test ! -e '${old}' || mv '${old}' '${plan}'\n---\n`);
  expect(repo.cli(scripted(`work('a.txt', process.pid)`).args('--json')).json.completed).toEqual(['a']);
  expect(repo.cli(['status', '--json']).json.held.changes).toEqual(['phase "a": reopened: status completed → pending']);
});
