import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { Repo, tempFolder } from '../../support/repo.js';
import { writeScript } from '../../support/watch.js';
import { entriesOf, scripted } from './scripted.js';

const slow = { tags: 'slow' };
const NODE = { 'package.json': '{}', 'package-lock.json': '{}\n', '.gitignore': 'node_modules/\n' };
const INSTALL = 'mkdir node_modules && echo installed > node_modules/dep';
const READ_DEP = "work('a.txt', fs.existsSync('node_modules/dep') ? 'has it' : 'lacks it')";

/** A project whose `npm` is this script. */
function withNpm(script, rules, files = NODE) {
  const [repo, bin] = [Repo.create({ phases: ['a'], rules, files }), tempFolder()];
  writeScript(join(bin, 'npm'), script);
  repo.env.PATH = bin + delimiter + repo.env.PATH;
  return repo;
}

test("with no setup, the agent's worktree gets the toolchain's install", () => {
  const repo = withNpm(INSTALL);
  expect(repo.cli(scripted(READ_DEP).args()).status).toBe(0);
  expect(repo.read('a.txt')).toBe('has it\n');
  expect(repo.has('node_modules')).toBe(false);
  expect(repo.has('.phaseline/trash')).toBe(false);
});

test('setup: [] runs no install', slow, () => {
  const repo = withNpm(INSTALL, { setup: [] });
  expect(repo.cli(scripted(READ_DEP).args()).status).toBe(0);
  expect(repo.read('a.txt')).toBe('lacks it\n');
});

test('an install that nobody asked for may fail', slow, () => {
  const repo = withNpm('exit 1');
  const { status, json } = repo.cli(scripted(READ_DEP).args('--json'));
  expect(status).toBe(0);
  expect(json.warnings.join('\n')).toContain('"npm ci" failed');
});

test('nothing that it writes lands as the work of the agent', slow, () => {
  const repo = withNpm(`${INSTALL}; echo rewritten > package-lock.json; echo new > other.lock`);
  expect(repo.cli(scripted(READ_DEP).args()).status).toBe(0);
  expect(repo.read('a.txt')).toBe('has it\n');
  expect(entriesOf(repo)).toMatchObject([{ files: ['a.txt'] }]);
});

test("a check in the workspace finds the root's venv, which stays whole", slow, () => {
  const rules = { verify: ['.venv/bin/pytest'], checks: 'workspace' };
  const repo = Repo.create({
    phases: ['a'],
    rules,
    files: { 'requirements.txt': '', 'app.py': '', '.gitignore': '.venv/\n' },
  });
  repo.write('.venv/pyvenv.cfg', '');
  writeScript(repo.path('.venv/bin/pytest'), 'test -f a.txt');
  expect(repo.cli(scripted().args())).toMatchObject({ status: 0 });
  expect(entriesOf(repo)).toMatchObject([{ files: ['a.txt'] }]);
  expect(repo.has('.venv/bin/pytest')).toBe(true);
  expect(repo.has('.phaseline/trash')).toBe(false);
});

/** What husky's `prepare` script does. */
const HUSKY = `[ "$HUSKY" = 0 ] && exit; git config core.hooksPath .husky/_; mkdir -p .husky/_; echo '*' > .husky/_/.gitignore`;

test.for([
  ['setup', { setup: ['npm ci'] }],
  ['the default install', undefined],
])("%s leaves the person's Git configuration alone", slow, ([, rules]) => {
  const repo = withNpm(HUSKY, rules);
  const before = repo.read('.git/config');
  expect(repo.cli(scripted().args()).status).toBe(0);
  expect(repo.read('.git/config')).toBe(before);
});

test('where the person has installed the hooks, a worktree gets its own', slow, () => {
  const repo = withNpm(HUSKY, { setup: ['npm ci'] });
  repo.git('config', 'core.hooksPath', '.husky/_');
  repo.write('.husky/_/.gitignore', '*\n');
  expect(repo.cli(scripted("work('a.txt', fs.existsSync('.husky/_'))").args()).status).toBe(0);
  expect(repo.read('a.txt')).toBe('true\n');
});
