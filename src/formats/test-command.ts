import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { roughText } from '../files/encoding.js';
import { isJsonObject, type JsonObject } from '../plan/json.js';
import { ifPossible } from '../system/if-possible.js';
import { readJson } from './json-text.js';

export type Commands = { verify?: string; setup?: string; sharedFiles: string[] };

/** What one toolchain would run, and the lockfiles that it may keep. */
type Toolchain = { verify?: string; setup?: string; lockfiles?: string[] };
type Folder = { path: string; has(...names: string[]): boolean; text(name: string): string };

const NODE_LOCKFILES = {
  pnpm: ['pnpm-lock.yaml'],
  yarn: ['yarn.lock'],
  bun: ['bun.lock', 'bun.lockb'],
  npm: ['package-lock.json', 'npm-shrinkwrap.json'],
};
type NodeTool = keyof typeof NODE_LOCKFILES;
const NODE_TOOLS = Object.keys(NODE_LOCKFILES) as NodeTool[];

export function folderAt(path: string): Folder {
  return {
    path,
    has: (...names) => names.some((name) => existsSync(join(path, name))),
    // Only ASCII names are looked for, so an author's name in another encoding does no harm.
    text: (name) => ifPossible(() => roughText(readFileSync(join(path, name)))) ?? '',
  };
}

/** This only proposes, so a missing or broken manifest means no proposal rather than an error. */
export function manifest(folder: Folder, name: string): JsonObject | undefined {
  const json = ifPossible(() => readJson(name, Buffer.from(folder.text(name))));
  return isJsonObject(json) ? json : undefined;
}

function testScript(json: JsonObject | undefined, key = 'scripts'): string {
  const scripts = json?.[key];
  return isJsonObject(scripts) ? String(scripts.test ?? '').trim() : '';
}

/** A package of a monorepo keeps its lockfile and `packageManager` further up. */
function nodeTool(start: Folder): { tool: NodeTool; home: Folder } {
  for (let home = start; ; home = folderAt(dirname(home.path))) {
    const declared = String(manifest(home, 'package.json')?.packageManager).split('@')[0];
    const tool =
      NODE_TOOLS.find((name) => name === declared) ?? NODE_TOOLS.find((name) => home.has(...NODE_LOCKFILES[name]));
    if (tool) return { tool, home };
    if (home.has('.git') || dirname(home.path) === home.path) return { tool: 'npm', home: start };
  }
}

function node(folder: Folder): Toolchain | undefined {
  const json = manifest(folder, 'package.json');
  if (!json) return undefined;
  const { tool, home } = nodeTool(folder);
  const lockfiles = NODE_LOCKFILES[tool];
  const berry = /^__metadata:/m.test(home.text('yarn.lock')) || home.has('.yarnrc.yml');
  const flag = tool === 'yarn' && berry ? '--immutable' : '--frozen-lockfile';
  const frozen = tool === 'npm' ? 'npm ci' : `${tool} install ${flag}`;
  // Without a lockfile, a plain `npm install` would leave a new one in every worktree.
  const loose = tool === 'npm' ? 'npm install --no-package-lock' : `${tool} install`;
  const needsInstall = ['dependencies', 'devDependencies', 'workspaces'].some((key) => json[key]);
  const script = testScript(json);
  // `bun test` is Bun's own runner, not the project's script.
  const run = tool === 'bun' ? 'bun run test' : `${tool} test`;
  return {
    verify: script && !/no tests? specified/i.test(script) ? run : undefined,
    setup: home.has(...lockfiles) ? frozen : needsInstall ? loose : undefined,
    lockfiles,
  };
}

function python(folder: Folder): Toolchain | undefined {
  const files = ['pyproject.toml', 'setup.cfg', 'setup.py', 'tox.ini', 'Pipfile', 'requirements.txt'];
  const settings = [...files, 'requirements-dev.txt'].map(folder.text).join('\n');
  const pytest = folder.has('pytest.ini', 'conftest.py', 'tests/conftest.py') || settings.includes('pytest');
  const test = pytest ? 'pytest' : folder.has('manage.py') ? 'python manage.py test' : undefined;
  for (const [tool, lockfile, setup] of [
    ['uv', 'uv.lock', 'uv sync --locked'],
    ['poetry', 'poetry.lock', 'poetry install'],
    ['pdm', 'pdm.lock', 'pdm sync'],
    ['pipenv', 'Pipfile.lock', 'pipenv sync --dev'],
  ] as const) {
    if (folder.has(lockfile)) return { verify: test && `${tool} run ${test}`, setup, lockfiles: [lockfile] };
  }
  return { verify: test };
}

function ruby(folder: Folder): Toolchain {
  const runner = folder.has('.rspec', 'spec') ? 'rspec' : folder.has('Rakefile') && folder.has('test') && 'rake test';
  return { verify: runner ? `bundle exec ${runner}` : undefined, setup: 'bundle install', lockfiles: ['Gemfile.lock'] };
}

function toolchainsIn(folder: Folder): Toolchain[] {
  const { has, text } = folder;
  const makefile = ['GNUmakefile', 'Makefile', 'makefile'].map(text).join('\n');
  const deno = manifest(folder, 'deno.json') ?? manifest(folder, 'deno.jsonc');
  const composerTest = testScript(manifest(folder, 'composer.json')) ? 'composer test' : undefined;
  const dart = /sdk:\s*flutter/.test(text('pubspec.yaml')) ? 'flutter' : 'dart';
  const found: (Toolchain | false | undefined)[] = [
    node(folder),
    // A `test` target is the project's own word on how to test, so it beats a toolchain's default.
    /^test[ \t]*:(?!:?=)/m.test(makefile) && { verify: 'make test' },
    /^test[ \t]*(\*\w+)?:(?!=)/m.test(`${text('justfile')}\n${text('Justfile')}`) && { verify: 'just test' },
    deno && { verify: testScript(deno, 'tasks') ? 'deno task test' : 'deno test', lockfiles: ['deno.lock'] },
    has('Cargo.toml') && {
      verify: /^\[workspace\]/m.test(text('Cargo.toml')) ? 'cargo test --workspace' : 'cargo test',
      lockfiles: ['Cargo.lock'],
    },
    has('go.mod') && { verify: 'go test ./...', lockfiles: ['go.sum'] },
    python(folder),
    has('pom.xml') && { verify: `${has('mvnw') ? './mvnw' : 'mvn'} -B test` },
    has('build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts') && {
      verify: `${has('gradlew') ? './gradlew' : 'gradle'} test`,
      lockfiles: ['gradle.lockfile'],
    },
    has('Gemfile') && ruby(folder),
    has('composer.json') && {
      verify: composerTest ?? (has('phpunit.xml', 'phpunit.xml.dist') ? 'vendor/bin/phpunit' : undefined),
      setup: 'composer install',
      lockfiles: ['composer.lock'],
    },
    has('mix.exs') && { verify: 'mix test', setup: 'mix deps.get', lockfiles: ['mix.lock'] },
    has('Package.swift') && { verify: 'swift test', lockfiles: ['Package.resolved'] },
    has('pubspec.yaml') && { verify: `${dart} test`, setup: `${dart} pub get`, lockfiles: ['pubspec.lock'] },
  ];
  return found.filter((toolchain): toolchain is Toolchain => Boolean(toolchain));
}

/** Proposes `verify`, `setup` and `shared_files` from the files in a project. Nothing is run. */
export function detectCommands(dir: string): Commands {
  const folder = folderAt(resolve(dir));
  const toolchains = toolchainsIn(folder);
  const verify = toolchains.find((toolchain) => toolchain.verify)?.verify;
  const setup = toolchains.flatMap((toolchain) => toolchain.setup ?? []).join(' && ');
  const sharedFiles = toolchains.flatMap(({ lockfiles = [] }) => lockfiles).filter((name) => folder.has(name));
  return { ...(verify && { verify }), ...(setup && { setup }), sharedFiles };
}
