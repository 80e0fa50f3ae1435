import { describe, expect, test } from 'vitest';
import { Repo } from '../../support/repo.js';
import { done } from '../../support/watch.js';
import { entriesOf } from '../landing/queue.js';

const manifest = (more = {}) => JSON.stringify({ scripts: { test: 'sh check.sh', dev: 'vite' }, ...more });
const files = {
  'package.json': manifest(),
  'check.sh': 'true\n',
  'pytest.ini': '[pytest]\naddopts = -q\ntestpaths = tests\n',
  'tests/test_a.py': 'def test_a():\n    assert f()\n',
  'tests/conftest.py': 'import pytest\n',
  'Cargo.toml': '[workspace]\nmembers = ["a", "b"]\n',
  'CMakeLists.txt': 'add_library(a a.c)\nadd_test(NAME a COMMAND a)\n',
  'go.mod': 'module a\n',
  'pkg/a_test.go': 'func TestA(t *testing.T) {}\n',
};
/** It leads to package.json, and spares each test npm's start. */
const verify = 'true || npm test';

async function complete(work, { rules, phase = {} } = {}) {
  const repo = Repo.create({ phases: [{ id: 'a', ...phase }], rules: { verify, ...rules }, files });
  const agent = await repo.agent();
  await agent.work('a', work);
  return { repo, agent, reply: await agent.try('complete_phase', done('a')) };
}

const hollow = { 'package.json': files['package.json'].replace('sh check.sh', 'true') };

test.each([
  [hollow, 'changed "test" in package.json, which verify runs'],
  [{ 'check.sh': 'exit 0\n' }, 'changed check.sh, which verify runs'],
  [{ 'tests/test_a.py': `@pytest.mark.skip\n${files['tests/test_a.py']}` }, 'switched off the test "test_a"'],
  [{ 'tests/test_a.py': 'def test_a():\n    f()\n' }, 'weakened the test "test_a"'],
  [{ 'tests/test_a.py': '' }, 'deleted the test "test_a"'],
  [
    { 'pytest.ini': files['pytest.ini'].replace('-q', '-q --ignore=tests/test_a.py') },
    'which tests run, or how, in pytest.ini',
  ],
  [{ 'tests/conftest.py': 'collect_ignore = ["test_a.py"]\n' }, 'in tests/conftest.py'],
  [
    { 'package.json': manifest({ jest: { testPathIgnorePatterns: ['a'] } }) },
    'which tests run, or how, in package.json',
  ],
  [{ 'vitest.config.ts': 'export default { test: { exclude: ["**"] } }' }, 'in vitest.config.ts'],
  [{ 'Cargo.toml': '[workspace]\nmembers = ["a"]\n' }, 'in Cargo.toml'],
  [{ 'CMakeLists.txt': 'add_library(a a.c)\n' }, 'in CMakeLists.txt'],
  [{ 'pkg/go.mod': 'module b\n' }, 'in pkg/go.mod'],
])('%j needs a review', async (work, why) => {
  expect((await complete(work)).reply.error).toMatchObject({
    code: 'REVIEW_REQUIRED',
    message: expect.stringContaining(why),
  });
});

test('adding tests, sources and dependencies needs none, and leaves no mark', async () => {
  const { repo, reply } = await complete({
    'package.json': manifest({ dependencies: {}, version: '2.0.0' }).replace('vite', 'vite dev'),
    'pytest.ini': '[pytest]\naddopts = -q -ra\ntestpaths = tests more\nmarkers = slow\n',
    'tests/test_a.py': `${files['tests/test_a.py']}\n@pytest.mark.skipif(WINDOWS)\ndef test_b():\n    assert g()\n`,
    'tests/conftest.py': 'import pytest\n\n@pytest.fixture\ndef db():\n    return 1\n',
    'Cargo.toml':
      '[workspace]\nmembers = ["a", "b", "c"]\n[workspace.dependencies]\nserde = "1"\n[[bench]]\nharness = false\n',
    'CMakeLists.txt': 'add_library(a a.c b.c)\nadd_test(NAME a COMMAND a)\nadd_test(NAME b COMMAND b)\n',
    'go.mod': 'module a\nrequire b v1.0.0\n',
    'web/vitest.config.ts': 'export default {}',
  });
  expect(reply.status).toBe('completed');
  expect(entriesOf(repo)[0].marks).toBeUndefined();
});

test("an agent's approval does not do, and a person's does", async () => {
  const { repo, agent } = await complete(hollow);
  await agent.try('set_approval', { phase_id: 'a', approval_status: 'approved' });
  expect((await agent.refused('complete_phase', done('a'))).code).toBe('REVIEW_REQUIRED');
  expect(repo.cli(['diff', 'a', '--json']).json.review_reason).toContain('"test" in package.json');
  repo.cli(['approve', 'a']);
  await agent.call('complete_phase', done('a'));
  expect(entriesOf(repo)[0]).toMatchObject({
    marks: [expect.stringContaining('"test"')],
    approvals: expect.arrayContaining([expect.objectContaining({ kind: 'review', via: 'cli' })]),
  });
});

test('the product that a check runs, and a check that the plan has the phase write, need none', async () => {
  const phase = { verify: 'sh src/greet.sh && sh accept.sh' };
  const { repo, reply } = await complete({ 'src/greet.sh': 'true', 'accept.sh': 'true' }, { phase });
  expect(reply.status).toBe('completed');
  expect(entriesOf(repo)[0].marks).toEqual(['added accept.sh, which verify runs']);
});

describe('protect', () => {
  test('adds to what needs a review', async () => {
    const { reply } = await complete({ ...hollow, 'deploy.yml': '' }, { rules: { protect: ['*.yml'] } });
    expect(reply.error.message).toMatch(/"test" in package.json.*protects: deploy.yml/);
  });

  test('as an empty list turns it off, and the entry says so', async () => {
    const { repo } = await complete(hollow, { rules: { protect: [] } });
    expect(entriesOf(repo)[0].marks).toEqual([
      expect.stringContaining('"test"'),
      expect.stringContaining('protect: []'),
    ]);
  });

  test.each([[''], [['']]])('as %j does not', async (protect) => {
    expect((await complete(hollow, { rules: { protect } })).reply.error.code).toBe('REVIEW_REQUIRED');
  });

  test('cannot be turned off by the attempt', async () => {
    const { repo, agent } = await complete(hollow);
    repo.edit('SPEC.md', '---\n', '---\nprotect: []\n');
    expect((await agent.refused('complete_phase', done('a'))).message).toContain('"test"');
    repo.cli(['approve', '--rules']);
    expect((await agent.refused('complete_phase', done('a'))).message).toMatch(/protect was turned off.*"test"/);
  });
});

test("an agent's revert may take a phase's tests away with its code", async () => {
  const { agent } = await complete({ 'b.py': '', 'tests/test_b.py': 'def test_b():\n    assert g()\n' });
  expect((await agent.call('revert_phase', { phase_id: 'a' })).reverted).toEqual(['a']);
});

test("an agent's revert may not take tests alone away", async () => {
  const { repo, agent } = await complete({ 'tests/test_b.py': 'def test_b():\n    assert g()\n' });
  expect(await agent.refused('revert_phase', { phase_id: 'a' })).toMatchObject({
    code: 'REVIEW_REQUIRED',
    message: expect.stringContaining('deleted the test tests/test_b.py'),
  });
  expect(repo.cli(['revert', 'a']).status).toBe(0);
});
