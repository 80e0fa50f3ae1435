import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { CLI, Repo } from '../../support/repo.js';
import { stateOf } from '../../support/watch.js';

const files = {
  'web/package.json': '{}',
  'web/src/a.js': '',
  'web/a.test.js': 'require("./src/a.js")',
  'api/go.mod': '',
  'api/main.go': 'package main\n',
};
const [ofWeb, ofApi] = ['node web/a.test.js', 'grep -q "^package" api/main.go'];

function tried(rules, more = files) {
  const repo = Repo.create({ phases: ['a'], rules, files: more });
  const before = stateOf(repo);
  const { status, json } = repo.cli(['doctor', '--checks', '--json']);
  expect(stateOf(repo)).toEqual(before);
  const problems = json.findings.filter(({ check, level }) => check === 'checks' && /error|warning/.test(level));
  return { repo, status, checks: json.checks, problems: problems.map(({ level, message }) => `${level}: ${message}`) };
}

test('shows which command sees which language', () => {
  const { repo, status, checks } = tried({ verify: [ofWeb, ofApi] });
  expect(status).toBe(0);
  expect(checks.languages).toEqual([
    { language: 'Go', folder: 'api', files: 1, seen_by: [ofApi] },
    { language: 'JavaScript and TypeScript', folder: 'web', files: 1, seen_by: [ofWeb] },
  ]);
  expect(repo.cli(['doctor', '--checks']).stdout).toContain(
    `JavaScript and TypeScript in web (1 file) is seen by "${ofWeb}"`,
  );
});

test('fails for a language that no check sees', () => {
  expect(tried({ verify: ofWeb })).toMatchObject({
    status: 1,
    problems: [expect.stringMatching(/^error: No check sees Go in api/)],
  });
});

test("fails for a check that tests the root's code", () => {
  expect(tried({ verify: [ofApi, `cd "$PHASELINE_ROOT" && ${ofWeb}`] }).problems).toEqual([
    expect.stringContaining('No check sees JavaScript'),
  ]);
});

test('fails when the base does, and tries every command there', () => {
  const { status, checks, problems } = tried({ verify: ['echo broken; false', ofWeb] });
  expect(status).toBe(1);
  expect(problems).toEqual([expect.stringMatching(/^error: The base fails.*broken$/s)]);
  expect(checks).toMatchObject({ base: [{ passed: false }, { passed: true }], languages: [] });
});

test('fails when there is no check', () => {
  expect(tried({})).toMatchObject({ status: 1, problems: [expect.stringContaining('no verify')] });
});

test('only warns of a stray script in another language', () => {
  const many = Object.fromEntries(Array.from({ length: 12 }, (_, n) => [`web/src/f${n}.js`, '']));
  expect(tried({ verify: [ofWeb, ofApi] }, { ...files, ...many, 'release.py': '' })).toMatchObject({
    status: 0,
    problems: [expect.stringMatching(/^warning: No check sees Python/)],
  });
});

test('is named by init', () => {
  const repo = Repo.create({ files: { 'go.mod': '' } });
  expect(repo.cli(['init']).stdout).toContain('phaseline doctor --checks');
});

test.skipIf(process.platform !== 'linux')('is offered by init at a terminal', { tags: 'slow' }, () => {
  const repo = Repo.create({ files: { 'package.json': '{"scripts":{"test":"node a.js"}}', 'a.js': '' } });
  const line = `"${process.execPath}" "${CLI}" init`;
  const options = { cwd: repo.root, env: { ...repo.env, NO_COLOR: '1' }, input: 'y\n', encoding: 'utf8' };
  expect(spawnSync('script', ['-qc', line, '/dev/null'], options).stdout).toMatch(
    /Test the checks now.*passes on the base/s,
  );
});
