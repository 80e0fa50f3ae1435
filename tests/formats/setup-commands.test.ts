import { expect, test } from 'vitest';
import { buildsCode } from '../../src/formats/setup-commands.js';

test.each([
  ['npm ci', undefined, false],
  ['npm ci', 'husky', false],
  ['npm ci', '^0.13.0', false],
  ['npm ci', 'husky && tsc', true],
  ['pnpm install --frozen-lockfile', 'prisma generate', true],
  ['npm ci --ignore-scripts', 'tsc', false],
  ['npm ci && npm run build', undefined, true],
  ['make deps', undefined, true],
  ['pip install ".[dev]"', undefined, true],
  ['pip install -e . -r requirements-build.txt', undefined, false],
  ['uv sync --locked', 'tsc', false],
])('"%s" with the install script %j builds code: %s', async (setup, script, builds) => {
  expect(await buildsCode([setup], async () => (script ? [`"prepare": "${script}"`] : []))).toBe(builds);
});
