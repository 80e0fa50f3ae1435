import { expect, test } from 'vitest';
import { changedScripts } from '../../src/formats/check-scripts.js';

const manifest = (scripts, more = {}) => JSON.stringify({ scripts, ...more });

/** What `command` runs of the changes to a project, as `path` or `path#script`. */
async function found(command, changes, files = {}) {
  const bytesIn = (all, path) => (typeof all[path] === 'string' ? Buffer.from(all[path]) : undefined);
  const scripts = await changedScripts([command], {
    changed: new Set(Object.keys(changes)),
    before: async (path) => bytesIn(files, path),
    after: (path) => bytesIn({ ...files, ...changes }, path),
  });
  return scripts.map(({ path, script }) => (script ? `${path}#${script}` : path));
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
