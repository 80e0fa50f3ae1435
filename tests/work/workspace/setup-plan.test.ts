import { expect, test } from 'vitest';
import { Folder } from '../../../src/toolchains/folder.js';
import { isPureInstall } from '../../../src/work/workspace/warm/setup-plan.js';
import { folderWith } from '../../support/sample-plan.js';

const isPure = (line, files = {}) => isPureInstall(line, new Folder(folderWith(files), '.', Object.keys(files)));
const preparing = (prepare) => ({ 'package.json': { scripts: { prepare } } });

test.each([
  ['npm ci'],
  ['npm ci --prefer-offline && uv sync --locked'],
  ['cd web && pnpm install --frozen-lockfile', preparing('tsc')],
  ['npm ci', preparing('husky')],
  ['npm ci --ignore-scripts', preparing('tsc')],
  [
    'python -m venv .venv && . .venv/bin/activate && pip install -e . -r requirements-dev.txt',
    { 'pyproject.toml': '' },
  ],
  ['pip install "pytest>=8"'],
  ['go mod download'],
  ['bundle install'],
])('"%s" only installs', (line, files?) => {
  expect(isPure(line, files)).toBe(true);
});

test.each([
  ['sh bundle.sh'],
  ['npm ci && npm run anything'],
  ['npm ci > log'],
  ['npm ci', preparing('husky && tsc')],
  ['npm ci', { 'package.json': { workspaces: ['a'] }, 'a/package.json': { scripts: { postinstall: 'node x' } } }],
  ['yarn install', { 'package.json': { dependencies: { a: 'file:./a' } } }],
  ['npm ci', { 'package.json': {}, 'binding.gyp': '' }],
  ['pip install ".[dev]"'],
  ['pip install -r requirements.txt', { 'requirements.txt': 'flask\n./lib\n' }],
  ['pip install -r unwatched.list'],
  ['uv sync', { 'pyproject.toml': '[build-system]\nbuild-backend = "maturin"' }],
  ['composer install', { 'composer.json': { autoload: { classmap: ['src'] } } }],
])('"%s" may read the code, with %j', (line, files?) => {
  expect(isPure(line, files)).toBe(false);
});
