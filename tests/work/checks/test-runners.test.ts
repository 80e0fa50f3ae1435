import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runnersThatEnterWorktrees } from '../../../src/features/setup/doctor/checks.js';
import { tempFolder, writeFile } from '../../support/repo.js';

const script = (line, more = {}) => ({ 'package.json': JSON.stringify({ scripts: { test: line }, ...more }) });

test.each([
  [script('vitest run'), ['Vitest']],
  [{ ...script('vitest'), 'vite.config.ts': "export default { test: { include: ['**/*.spec.ts'] } }" }, ['Vitest']],
  [{ ...script('vitest'), 'vitest.config.ts': "export default { test: { include: ['tests/**'] } }" }, []],
  [{ ...script('vitest'), 'vitest.config.js': "export default { test: { exclude: ['.phaseline/**'] } }" }, []],
  [script('jest --ci'), ['Jest']],
  [script('jest', { jest: { roots: ['src'] } }), []],
  [script('tsc && node --test'), ['node --test']],
  [script('node --test test/*.js'), []],
  [script('mocha'), []],
  [{ 'pytest.ini': '[pytest]\n' }, []],
  [{ 'pytest.ini': '[pytest]\nnorecursedirs = build\n' }, ['pytest']],
  [{ 'pyproject.toml': '[tool.pytest.ini_options]\nnorecursedirs = [".*", "build"]\n' }, []],
])('%j lets %j into the worktrees', (files, runners) => {
  const folder = tempFolder();
  for (const [name, text] of Object.entries(files)) writeFile(join(folder, name), text);
  expect(runnersThatEnterWorktrees(folder, '.phaseline/worktrees').map(({ runner }) => runner)).toEqual(runners);
});
