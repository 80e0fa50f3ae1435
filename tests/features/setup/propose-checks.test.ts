import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { proposeChecks } from '../../../src/features/setup/propose/checks.js';
import { Folder } from '../../../src/toolchains/folder.js';
import { toolchainInstalls } from '../../../src/work/workspace/warm/setup-plan.js';
import { folderWith } from '../../support/sample-plan.js';

const tested = { scripts: { test: 'vitest run' } };
const placeholder = { scripts: { test: 'echo "Error: no test specified" && exit 1' } };
const projectOf = (files, inner = '') => new Folder(folderWith(files), '.', Object.keys(files)).at(inner);
const verifyOf = async (files, inner?) => (await proposeChecks(projectOf(files, inner))).verify;

/** A folder for PATH with a program of this name, which is looked for and never run. */
function programs(name) {
  const folder = folderWith({ [name]: '' });
  chmodSync(join(folder, name), 0o755);
  return folder;
}

afterEach(() => vi.unstubAllEnvs());

describe("a toolchain's own commands", () => {
  test.each([
    ['package-lock.json', '', 'npm test', 'npm ci'],
    ['pnpm-lock.yaml', '', 'pnpm test', 'pnpm install --frozen-lockfile'],
    ['yarn.lock', '# yarn lockfile v1', 'yarn test', 'yarn install --frozen-lockfile'],
    ['yarn.lock', '__metadata:\n', 'yarn test', 'yarn install --immutable'],
    ['bun.lock', '', 'bun run test', 'bun install --frozen-lockfile'],
  ])('go by %s %j', async (lockfile, text, verify, setup) => {
    const project = projectOf({ 'package.json': tested, [lockfile]: text });
    expect((await proposeChecks(project)).verify).toEqual([verify]);
    expect(toolchainInstalls(project, project.path)).toEqual([setup]);
  });

  test.each([
    [{ 'package.json': { ...tested, packageManager: 'pnpm@9.1.0' }, 'package-lock.json': '' }, 'pnpm test'],
    [{ 'package.json': `\ufeff${JSON.stringify(tested)}` }, 'npm test'],
    [{ 'package.json': placeholder, 'go.mod': '' }, 'go test ./...'],
    [{ 'package.json': '{broken', 'Cargo.toml': '[workspace]', 'a/Cargo.toml': '' }, 'cargo test --workspace'],
    [
      { 'pnpm-workspace.yaml': 'packages: [apps/*]', 'package.json': {}, 'apps/a/package.json': tested },
      'pnpm -r test',
    ],
    [{ Makefile: 'all:\r\ntest: all\r\n' }, 'make test'],
    [{ Makefile: 'test := 1\npretest:\n' }, undefined],
    [{ 'pyproject.toml': '[tool.pytest.ini_options]', 'uv.lock': '' }, 'uv run pytest'],
    [{ 'pytest.ini': '', 'test_a.py': '' }, 'pytest'],
    [{ 'tests/test_a.py': 'def test_a(): pass' }, 'pytest'],
    [
      { 'setup.py': '', 'tests/test_a.py': 'import unittest' },
      expect.stringMatching(/^python3? -m unittest discover -s tests$/),
    ],
    [{ 'pyproject.toml': '' }, undefined],
    [{ 'pom.xml': '', mvnw: '', 'core/pom.xml': '' }, './mvnw -B test'],
    [{ 'build.gradle.kts': '' }, 'gradle test'],
    [{ Gemfile: '', '.rspec': '' }, 'bundle exec rspec'],
    [{ 'A.sln': '', 'tests/T/T.csproj': 'Microsoft.NET.Test.Sdk' }, 'dotnet build && dotnet test --no-build'],
    [
      { 'CMakeLists.txt': 'option(FOO_BUILD_TESTS "Tests" OFF)\nenable_testing()', '.gitignore': 'build/\n' },
      'cmake -S . -B build -DFOO_BUILD_TESTS=ON && cmake --build build --parallel 4 && ctest --test-dir build --output-on-failure --no-tests=error',
    ],
    [
      { 'CMakeLists.txt': 'option(DISABLE_TESTS "" OFF)' },
      'cmake -S . -B .phaseline/build && cmake --build .phaseline/build --parallel 4',
    ],
  ])('for %j are %s', async (files, verify) => {
    expect(await verifyOf(files)).toEqual(verify ? [verify] : []);
  });

  const unit = 'import unittest\nclass T(unittest.TestCase):\n    def test_a(self): pass\n';
  test.each([
    [['tests/unit/test_a.py', 'tests/wide/test_b.py'], [], [' -s tests/unit', ' -s tests/wide']],
    [['tests/unit/test_a.py', 'tests/wide/test_b.py'], ['tests/unit', 'tests/wide'], [' -s tests']],
    [['tests/unit/test_a.py', 'tests/wide/test_b.py'], ['tests', 'tests/unit', 'tests/wide'], ['']],
    [['tests/app/test_a.py'], ['app', 'tests/app'], [' -s tests/app']],
    [['test_a.py', 'tests/b_test.py'], [], ['', ' -s tests -p "*_test.py"']],
  ])('have unittest find all of %j, with the packages %j', async (tests, packages, options) => {
    const files = [...tests.map((path) => [path, unit]), ...packages.map((dir) => [`${dir}/__init__.py`, ''])];
    const [verify] = await verifyOf({
      'setup.py': '',
      'tools/testing.py': 'class Base(unittest.TestCase): pass',
      ...Object.fromEntries(files),
    });
    expect(verify.replace(/python3? -m unittest discover/g, '').split(' && ')).toEqual(options);
  });

  test("use a monorepo's package manager for a project inside it", async () => {
    expect(await verifyOf({ 'pnpm-lock.yaml': '', 'apps/web/package.json': tested }, 'apps/web')).toEqual([
      'pnpm test',
    ]);
  });
});

describe('every toolchain is covered', () => {
  test('side by side', async () => {
    expect(await verifyOf({ 'package.json': tested, 'go.mod': '' })).toEqual(['npm test', 'go test ./...']);
  });

  test('in subfolders, each with its own install', async () => {
    const project = projectOf({ 'back end/go.mod': '', 'frontend/package.json': tested, 'frontend/yarn.lock': '' });
    expect((await proposeChecks(project)).verify).toEqual([
      'cd frontend && yarn test',
      "cd 'back end' && go test ./...",
    ]);
    expect(toolchainInstalls(project, project.path)).toEqual(['cd frontend && yarn install --frozen-lockfile']);
  });

  test('but once, where another check runs it already', async () => {
    const files = { 'package.json': { scripts: { test: 'vitest run && cd api && go test ./...' } }, 'api/go.mod': '' };
    expect(await verifyOf(files)).toEqual(['npm test']);
  });

  test('and what is left out is said', async () => {
    const files = {
      'go.mod': '',
      'examples/a/go.mod': '',
      'web/package.json': {},
      'tests/fixture/go.mod': '',
      'lib/a.rb': '',
    };
    expect(await proposeChecks(projectOf(files))).toEqual({
      verify: ['go test ./...'],
      left_out: [
        { command: 'JavaScript and TypeScript in web', why: 'no tests were found' },
        { command: 'Ruby, such as lib/a.rb', why: 'no manifest says how to check it' },
        { command: 'cd examples/a && go test ./...', why: expect.stringContaining('examples') },
      ],
    });
  });
});

describe("CI's commands", () => {
  const scripts = {
    test: 'vitest run',
    typecheck: 'tsc',
    lint: 'eslint .',
    format: 'prettier --write .',
    'test:e2e': 'playwright test',
    release: 'np',
  };
  const workflow = (steps, { job = '', on = 'on: [push, pull_request]' } = {}) => ({
    'package.json': { scripts },
    '.github/workflows/ci.yml': `${on}\njobs:\n  check:\n${job}    steps:\n${steps.map((step) => `      - ${step}\n`).join('')}`,
  });

  test('come first: types, lint, then tests, and nothing that is no check', async () => {
    const steps = [
      'uses: actions/checkout@v4',
      'run: npm ci && npm test',
      'run: "npm run lint\\nnpm run typecheck"',
      'run: npm run release',
    ];
    expect(await verifyOf(workflow(steps))).toEqual(['npm run typecheck', 'npm run lint', 'npm test']);
  });

  test.each([
    ['npm run format', {}, 'it changes files'],
    ['npm run test:e2e', {}, 'it runs playwright'],
    ['npm run lint -- $FLAGS', {}, "it needs CI's variables"],
    ['npm run lint || true', {}, 'it is part of a longer script'],
    ['npm run release:latest', {}, undefined],
    ['./scripts/tag-latest.sh', {}, undefined],
    ['npm run db:reset:test', {}, 'phaseline does not know what it does'],
    ['npm run lint', { job: '    environment: production\n' }, 'its job deploys'],
    ['npm run lint', { job: "    if: github.ref == 'refs/heads/main'\n" }, 'CI does not run it on every change'],
    ['make lint', {}, expect.stringMatching(/^(make|nobodys-linter) is not installed$/)],
    ['npm run lint', { job: '    services: { db: { image: postgres } }\n' }, 'its job needs services'],
    ['npm run lint', { job: '    runs-on: windows-latest\n' }, 'it is for another system'],
    ['npm run lint', { on: 'on: { push: { tags: [v*] } }' }, undefined],
  ])('leave out %s %j: %s', async (command, more, why) => {
    const files = { ...workflow([`run: ${command}`], more), Makefile: 'lint:\n\tnobodys-linter\n' };
    expect(await proposeChecks(projectOf(files))).toEqual({
      verify: ['npm test'],
      left_out: why ? [{ command, why }] : [],
    });
  });

  const pytests = {
    'pytest.ini': '',
    'tests/unit/test_a.py': 'def test_a(): 1',
    'tests/wide/test_b.py': 'def test_b(): 1',
  };
  const nodeTests = {
    'package.json': { scripts: { test: 'node all.js' } },
    'test/a.test.js': "test('a')",
    'src/b.test.js': 'assert(b)',
  };

  test.each([
    ['go test ./a/...', { 'go.mod': '', 'a/a.go': '', 'b/b.go': '' }, ['go test ./a/...', 'go test ./...']],
    ['go test ./a/...', { 'go.mod': '', 'a/a.go': '' }, ['go test ./a/...']],
    ['cargo test -p a', { 'Cargo.toml': '[workspace]' }, ['cargo test -p a', 'cargo test --workspace']],
    ['pytest -m browser', { 'pytest.ini': '', 'test_a.py': '' }, ['pytest']],
    ['pytest tests/unit', pytests, ['pytest tests/unit', 'pytest']],
    ['pytest tests/unit/test_a.py::test_a tests/wide', pytests, [expect.stringContaining('::'), 'pytest']],
    ['python -m unittest tests.unit', pytests, ['python -m unittest tests.unit', 'pytest']],
    ['pytest tests/unit tests/wide/test_b.py', pytests, ['pytest tests/unit tests/wide/test_b.py']],
    ['python -m unittest test_a', pytests, ['python -m unittest test_a', 'pytest']],
    ['pytest tests', { ...pytests, 'scripts/test_connection.py': '' }, ['pytest tests']],
    ['pytest --ignore tests/wide', pytests, ['pytest --ignore tests/wide']],
    ['node --test test/a.test.js', nodeTests, ['node --test test/a.test.js', 'npm test']],
    ['node --test test src/*.test.js', nodeTests, ['node --test test src/*.test.js']],
    ['npm run test', nodeTests, ['npm run test']],
  ])('such as "%s" do not pass for all of the tests of %j', async (command, files, verify) => {
    const { 'package.json': _, ...ci } = workflow([`run: ${command}`]);
    vi.stubEnv('PATH', programs(command.split(' ')[0]));
    expect(await verifyOf({ ...ci, ...files })).toEqual(verify);
  });

  test("keep their step's own variables", async () => {
    expect(await verifyOf(workflow(['{ run: npm test, env: { TZ: Asia/Tokyo } }']))).toEqual([
      'TZ=Asia/Tokyo npm test',
    ]);
  });

  const inTwoJobs = (first, second) => {
    vi.stubEnv('PATH', programs('pytest'));
    const ci = `on: push\njobs:\n  a: { env: { APP_ENV: test }, steps: [run: ${first}] }\n  b: ${second}\n`;
    return proposeChecks(projectOf({ ...pytests, '.github/workflows/ci.yml': ci }));
  };

  test.each(['pytest tests/unit', 'pytest --ignore=tests/wide'])(
    'such as "%s" are joined by all of the tests, with their variables, when another job runs the rest',
    async (command) => {
      const { verify } = await inTwoJobs(command, '{ steps: [run: pytest tests/wide] }');
      expect(verify).toEqual([`APP_ENV=test ${command}`, 'APP_ENV=test pytest']);
    },
  );

  test('that run some tests are not joined by those that need a service', async () => {
    const proposal = await inTwoJobs('pytest tests/unit', '{ services: { db: {} }, steps: [run: pytest tests/wide] }');
    expect(proposal.verify).toEqual(['APP_ENV=test pytest tests/unit']);
    expect(proposal.left_out).toContainEqual({ command: 'pytest', why: 'some of its tests need services or secrets' });
  });

  test('that run some tests are not joined by a test script that needs a browser', async () => {
    const scripts = { test: 'playwright test', 'test:unit': 'node --test test' };
    const files = { ...workflow(['run: npm run test:unit']), ...nodeTests, 'package.json': { scripts } };
    expect(await proposeChecks(projectOf(files))).toEqual({
      verify: ['npm run test:unit'],
      left_out: [{ command: 'npm test', why: 'it runs playwright' }],
    });
  });

  const expression = (name) => `\${{ ${name} }}`;
  const path = `${expression('github.workspace')}/src`;
  test.each([
    ['of the job', workflow(['run: npm test'], { job: `    env: { NODE_PATH: "${path}", FORCE_COLOR: 1 }\n` })],
    ['of the workflow', workflow(['run: npm test'], { on: `on: push\nenv: { NODE_PATH: "${path}" }` })],
    ['of the step', workflow([`{ run: npm test, env: { NODE_PATH: "${path}" } }`])],
    ['that the script exports', workflow(['run: "export NODE_PATH=$PWD/src\\nnpm test"'])],
    ['of GitLab', { '.gitlab-ci.yml': 'variables: { NODE_PATH: $CI_PROJECT_DIR/src }\na: { script: npm test }\n' }],
  ])('keep a search path %s', async (_, files) => {
    expect(await proposeChecks(projectOf({ 'package.json': { scripts }, ...files }))).toEqual({
      verify: ['NODE_PATH="$PWD"/src npm test'],
      left_out: [],
    });
  });

  test('keep a value as text, and a path from their own folder', async () => {
    const step = `{ run: npm test, working-directory: web, env: { API_TOKEN: "a b; c", LIB: "${path}" } }`;
    expect(await verifyOf({ ...workflow([step]), 'package.json': {}, 'web/package.json': { scripts } })).toEqual([
      `cd web && API_TOKEN='a b; c' LIB="$PWD"/../src npm test`,
    ]);
  });

  test('name the variables that they do without', async () => {
    const job = '    env: { DB_PASSWORD: hunter2, RUSTC_WRAPPER: sccache }\n';
    const files = workflow([`{ run: npm test, env: { DB: "${expression('matrix.db')}" } }`], { job });
    expect(await proposeChecks(projectOf(files))).toEqual({
      verify: ['npm test'],
      left_out: [{ command: "CI's variables DB_PASSWORD, RUSTC_WRAPPER, DB", why: expect.any(String) }],
    });
  });

  test('in a file that does not parse are not passed over in silence', async () => {
    const { left_out } = await proposeChecks(projectOf({ '.github/workflows/ci.yml': 'jobs:\n\ta: [' }));
    expect(left_out).toEqual([{ command: '.github/workflows/ci.yml', why: 'it is not valid YAML' }]);
  });

  test('keep their folder', async () => {
    const files = { ...workflow(['{ run: npm run lint, working-directory: ./web }']), 'web/package.json': { scripts } };
    expect(await verifyOf(files)).toEqual(['cd web && npm run lint', 'npm test', 'cd web && npm test']);
  });

  test("put CTest in place of a Makefile's test, with CI's options", async () => {
    const files = {
      '.github/workflows/ci.yml':
        'on: push\njobs:\n  a:\n    steps:\n      - run: |\n          mkdir out && cd out\n          cmake -DWITH_UTILS=On -DWITH_VALGRIND=On ..\n          make\n          ctest\n',
      'CMakeLists.txt': 'option(WITH_UTILS "" OFF)\noption(WITH_VALGRIND "" OFF)\ninclude(CTest)',
      Makefile: 'test: demo\n\t./demo\n',
    };
    expect(await proposeChecks(projectOf(files))).toEqual({
      verify: [expect.stringMatching(/^cmake -S \. -B \S+ -DWITH_UTILS=ON && .* && ctest /)],
      left_out: [{ command: 'make test', why: 'CI tests in another way' }],
    });
  });

  test.each([
    ['.gitlab-ci.yml', 'lint:\n  before_script: !reference [.setup, script]\n  script:\n    - npm run lint\n'],
    ['.gitlab-ci.yml', 'lint:\n  script: [\n    npm run lint,\n  ]\n'],
    ['.travis.yml', 'script: npm run lint\n'],
    ['.circleci/config.yml', 'jobs:\n  a:\n    steps:\n      - checkout\n      - run: { command: npm run lint }\n'],
    ['.gitea/workflows/a.yaml', '\ufeffon: push\r\njobs:\r\n  a:\r\n    steps:\r\n      - run: npm run lint\r\n'],
  ])('are read from %s', async (path, text) => {
    expect(await verifyOf({ 'package.json': { scripts }, [path]: text })).toEqual(['npm run lint', 'npm test']);
  });
});
