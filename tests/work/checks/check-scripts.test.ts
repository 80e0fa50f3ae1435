import { describe, expect, test } from 'vitest';
import { CheckScripts } from '../../../src/work/workspace/check-scripts.js';

const manifest = (scripts, more = {}) => JSON.stringify({ scripts, ...more });

/** What `command` runs of the changes to a project, as `path` or `path#script`. */
async function found(command, changes, files = {}) {
  const after = { ...files, ...changes };
  const kindOf = (path) => (after[path] === undefined ? 'D' : path in files ? 'M' : 'A');
  const trail = await CheckScripts.of([command], {
    changed: new Map(Object.keys(changes).map((path) => [path, kindOf(path)])),
    before: async (path) => files[path],
    after: async (path) => after[path],
  });
  return trail.found.map(({ path, part }) => (part ? `${path}#${part}` : path));
}

test.each([
  ['./check.sh', 'check.sh'],
  ['sh check.sh src/a.js', 'check.sh'],
  ['/bin/bash -euo pipefail "ci/my check"', 'ci/my check'],
  ['CI=1 timeout 60 bin/test --all', 'bin/test'],
  ['true && (cd web; node --import ./hooks.js run.js)', 'web/run.js'],
  ['node --import=./hooks.js run.js', 'hooks.js'],
  ["sh -c 'true | python3 -u tools/check.py'", 'tools/check.py'],
  ['uv run python -m tools.check', 'tools/check.py'],
  ['npx tsx scripts/check.ts', 'scripts/check.ts'],
  ['if ! . ./env.sh; then exit 1; fi', 'env.sh'],
  ['make -C api test', 'api/Makefile'],
  ['bun run check.ts', 'check.ts'],
])('%s runs %s', async (command, path) => {
  expect(await found(command, { [path]: '', 'src/a.js': '' })).toEqual([path]);
});

test.each([
  'grep -q done a.js',
  'test -f a.js',
  'echo "sh a.js; sh a.js"',
  'true # node a.js',
  'node lint.js a.js',
  'cd web && node a.js',
  'sh "unclosed',
  '',
])('%j does not run a.js', async (command) => {
  expect(await found(command, { 'a.js': '' })).toEqual([]);
});

test('shell scripts are followed, also in a circle and from their own folder', async () => {
  const files = {
    'ci/all': '#!/usr/bin/env bash\n# Don\'t run old.sh\n"$(dirname "$0")/lint.sh"\nci/all\n',
    'ci/lint.sh': 'cd "$(dirname "$0")/.."\nnode \\\n  tools/lint.js\n',
  };
  expect(await found('ci/all', { 'tools/lint.js': '', 'old.sh': '' }, files)).toEqual(['tools/lint.js']);
});

const scripts = {
  test: 'npm run unit && run-s lint:*',
  unit: 'node run.js',
  'lint:js': 'sh lint.sh',
  dev: 'node dev.js',
};
const files = { 'package.json': manifest(scripts) };

test.each(['npm test', 'npm t', 'npm run -s test -- --all', 'yarn test', 'pnpm run test', 'node --run test'])(
  '%s is followed through package.json',
  async (command) => {
    expect(await found(command, { 'run.js': '', 'lint.sh': '', 'dev.js': '' }, files)).toEqual(['run.js', 'lint.sh']);
  },
);

test.each([
  [manifest({ ...scripts, unit: 'exit 0' }), ['package.json#unit']],
  [manifest({ ...scripts, pretest: 'rm -r tests' }), ['package.json#pretest']],
  [manifest({ ...scripts, 'lint:js': undefined }), ['package.json#lint:js']],
  [manifest({ ...scripts, dev: 'vite' }, { dependencies: { vite: '7' } }), []],
  ['{ broken', ['package.json#test']],
])('only the lines of package.json that are run count: %s', async (text, expected) => {
  expect(await found('npm test', { 'package.json': text }, files)).toEqual(expected);
});

test.each([
  ['npm test --workspaces', ['api', 'web']],
  ['pnpm -r test', ['api', 'web']],
  ['npm test -w @shop/api', ['api']],
  ['npm test --workspace=./apps/web', ['web']],
  ['yarn workspace @shop/web test', ['web']],
  ['npm --prefix apps/api test', ['api']],
  ['npm test', []],
])('%s reaches the packages %j', async (command, reached) => {
  const packages = (test) =>
    Object.fromEntries(
      ['api', 'web'].map((name) => [`apps/${name}/package.json`, manifest({ test }, { name: `@shop/${name}` })]),
    );
  expect(await found(command, packages('true'), packages('jest'))).toEqual(
    reached.map((name) => `apps/${name}/package.json#test`),
  );
});

test("a monorepo's new package only adds to what is run", async () => {
  expect(await found('pnpm -r test', { 'apps/new/package.json': manifest({ test: 'jest' }) })).toEqual([]);
});

describe('a Makefile', () => {
  const Makefile = [
    'CFLAGS = -Wall',
    'SOURCES = a.c \\\n  b.c',
    'TESTS := test_a test_b',
    'test: $(TESTS) lint',
    '\t@for t in $(TESTS); do ./$$t || exit 1; done',
    '\t$(MAKE) -C sub check',
    'test_%: test_%.c $(SOURCES)',
    '\t$(CC) $(CFLAGS) -o $@ $^ $(LIBS)',
    'lint:',
    '\tsh lint.sh',
    'docs:',
    '\tdoxygen',
    '',
  ].join('\n');
  const files = { Makefile, 'sub/Makefile': 'check:\n\t./run\n', 'b.c': '', 'lint.sh': '' };
  const edited = (from, to, more) => found('make test', { Makefile: Makefile.replace(from, to), ...more }, files);
  const newTest = { 'test_c.c': '' };

  test.each([
    ['a recipe that cannot fail', '|| exit 1', '|| true', 'test'],
    ['a line whose failure is ignored', '\tsh lint', '\t-sh lint', 'lint'],
    ['a dropped prerequisite', ' lint\n', '\n', 'test'],
    ['a dropped test', ' test_b', '', 'TESTS'],
    ['assertions compiled out', '-Wall', '-Wall -DNDEBUG', 'CFLAGS'],
    ['another shell', 'docs:', 'SHELL = true\ndocs:', 'SHELL'],
    ['ignored errors', 'docs:', '.IGNORE:\ndocs:', '.IGNORE'],
    ['a second recipe', 'docs:', 'test:\n\ttrue\ndocs:', 'test'],
    ['a condition', '\tsh lint.sh', 'ifeq (0,1)\n\tsh lint.sh\nendif', 'lint'],
    ['a pattern rule', '$(CC) $(CFLAGS) -o $@ $^ $(LIBS)', 'cp /bin/true $@', 'test_%'],
    ["a new test's recipe in place of the old", 'docs:', 'test: test_c\n\t./test_c\ndocs:', 'test', newTest],
    ["a list of the target's own", 'docs:', 'test: TESTS = test_c\ndocs:', 'test', newTest],
    ['a new test in place of the list', '\ntest:', '\nTESTS = test_c\ntest:', 'TESTS', newTest],
  ])('with %s has changed what runs', async (_, from, to, part, more?) => {
    expect(await edited(from, to, more)).toEqual([`Makefile#${part}`]);
  });

  test.each([
    ['a new source', 'a.c', 'a.c c.c', { 'c.c': '' }],
    ['a source that is gone', '\\\n  b.c', '', { 'b.c': undefined }],
    ['a new test', 'test_b', 'test_b test_c', { 'test_c.c': '' }],
    ['a new test on a line of its own', '\ntest:', '\nTESTS += test_c\ntest:', newTest],
    ['a new prerequisite in a rule of its own', 'docs:', 'test: test_c\ndocs:', newTest],
    ['a line for a new test', 'lint:', '\t./extra\nlint:', { 'extra.c': '' }],
    ['a library', 'docs:', 'LIBS += -lm\ndocs:'],
    ['options for a library', '-Wall', '-Wall $(shell pkg-config --cflags zlib)'],
    ['another target', 'doxygen', 'mkdocs build'],
    ['a comment', 'lint:', '# Style\nlint:'],
    ['other line ends', /\n/g, '\r\n'],
  ])('with %s has not', async (_, from, to, more?) => {
    expect(await edited(from, to, more)).toEqual([]);
  });

  test('with a new source beside a wildcard has not', async () => {
    const withSources = (more) => ({ Makefile: `SOURCES = $(wildcard src/*.c)${more}\ntest: $(SOURCES)\n\t./run\n` });
    expect(await found('make test', { ...withSources(' c.c'), 'c.c': '' }, withSources(''))).toEqual([]);
  });

  test('whose runner is narrowed to a new test has changed what runs', async () => {
    const changes = { Makefile: 'test:\n\tpytest test_new.py\n', 'test_new.py': '' };
    expect(await found('make test', changes, { Makefile: 'test:\n\tpytest\n' })).toEqual(['Makefile#test']);
  });

  test('is followed into scripts and other Makefiles', async () => {
    const changes = { 'lint.sh': 'exit 0', 'sub/Makefile': 'check:\n\ttrue\n' };
    expect(await found('make test', changes, files)).toEqual(['sub/Makefile#check', 'lint.sh']);
  });

  test('can be hidden by one that Make prefers', async () => {
    expect(await found('make test', { GNUmakefile: 'test:\n\ttrue\n' }, files)).toContain('GNUmakefile#test');
  });
});

test("a justfile's recipes count as a Makefile's do", async () => {
  const justfile = 'flags := "-q"\n\ntest *args: build\n  pytest {{flags}}\n\nbuild:\n  true\n\ndocs:\n  mkdocs\n';
  const edited = (from, to) => found('just test', { justfile: justfile.replace(from, to) }, { justfile });
  expect(await edited('mkdocs', 'sphinx')).toEqual([]);
  expect(await edited('pytest', 'echo')).toEqual(['justfile#test']);
  expect(await edited('-q', '-k fast')).toEqual(['justfile#flags']);
});

test.each([
  ['a here-document', 'sh check.sh', { 'check.sh': 'bash -e <<EOF\n./unit.sh\nEOF\n' }],
  ['a here-document for a container', 'sh check.sh', { 'check.sh': "docker run -i x sh <<'EOF'\n./unit.sh\nEOF\n" }],
  ['a here-string', 'sh check.sh', { 'check.sh': 'sh <<< ./unit.sh\n' }],
  ['a case in a Makefile', 'make', { Makefile: '.ONESHELL:\ntest:\n\tcase x in\n\t*) ./unit.sh ;;\n\tesac\n' }],
  ["a function of just's", 'just test', { justfile: 'test:\n  cargo test --jobs {{num_cpus()}} && ./unit.sh\n' }],
])('a script is found behind %s', async (_what, command, files) => {
  expect(await found(command, { 'unit.sh': 'exit 0' }, { ...files, 'unit.sh': 'exit 1' })).toEqual(['unit.sh']);
});
