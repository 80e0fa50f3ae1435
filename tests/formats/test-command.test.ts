import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { detectCommands } from '../../src/formats/test-command.js';
import { folderWith } from './sample-plan.js';

const tested = { scripts: { test: 'vitest run' } };
const placeholder = { scripts: { test: 'echo "Error: no test specified" && exit 1' } };
const detect = (files, inner = '') => detectCommands(join(folderWith({ '.git/HEAD': '', ...files }), inner));

describe("proposing a project's commands", () => {
  it.each([
    ['package-lock.json', '', 'npm test', 'npm ci'],
    ['pnpm-lock.yaml', '', 'pnpm test', 'pnpm install --frozen-lockfile'],
    ['yarn.lock', '# yarn lockfile v1', 'yarn test', 'yarn install --frozen-lockfile'],
    ['yarn.lock', '__metadata:\n', 'yarn test', 'yarn install --immutable'],
    ['bun.lock', '', 'bun run test', 'bun install --frozen-lockfile'],
  ])('goes by %s %j', (lockfile, text, verify, setup) => {
    expect(detect({ 'package.json': tested, [lockfile]: text })).toEqual({ verify, setup, sharedFiles: [lockfile] });
  });

  it.each([
    [{ 'package.json': { ...tested, packageManager: 'pnpm@9.1.0' }, 'package-lock.json': '' }, 'pnpm test'],
    [{ 'package.json': `\ufeff${JSON.stringify(tested)}` }, 'npm test'],
    [{ 'package.json': placeholder, 'go.mod': '' }, 'go test ./...'],
    [{ 'package.json': '{broken', 'Cargo.toml': '[workspace]' }, 'cargo test --workspace'],
    [{ 'go.mod': '', Makefile: 'all:\r\ntest: all\r\n' }, 'make test'],
    [{ Makefile: 'test := 1\npretest:\n' }, undefined],
    [{ 'pyproject.toml': '[tool.pytest.ini_options]', 'uv.lock': '' }, 'uv run pytest'],
    [{ 'pytest.ini': '' }, 'pytest'],
    [{ 'pyproject.toml': '' }, undefined],
    [{ 'pom.xml': '', mvnw: '' }, './mvnw -B test'],
    [{ 'build.gradle.kts': '' }, 'gradle test'],
    [{ Gemfile: '', '.rspec': '' }, 'bundle exec rspec'],
  ])('for %j proposes %s', (files, verify) => {
    expect(detect(files).verify).toBe(verify);
  });

  it("finds a monorepo's tool above the package, but shares no file outside it", () => {
    expect(detect({ 'pnpm-lock.yaml': '', 'apps/web/package.json': tested }, 'apps/web')).toEqual({
      verify: 'pnpm test',
      setup: 'pnpm install --frozen-lockfile',
      sharedFiles: [],
    });
  });

  it("proposes nothing for npm's placeholder", () => {
    expect(detect({ 'package.json': placeholder })).toStrictEqual({ sharedFiles: [] });
  });
});
