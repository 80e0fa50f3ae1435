import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { findPrograms } from '../../src/platform/process/programs.js';
import { folderWith } from '../support/sample-plan.js';

afterEach(() => vi.unstubAllEnvs());

test.skipIf(process.platform === 'win32')('a program is found as a shell in that folder would find it', () => {
  const cwd = folderWith({ 'a/tool': '', 'b/tool': '', 'plain/tool': '', 'folder/tool/file': '' });
  const [a, b] = ['a', 'b'].map((name) => join(cwd, name, 'tool'));
  for (const file of [a, b]) chmodSync(file, 0o755);
  vi.stubEnv('PATH', ['plain', 'folder', 'b', join(cwd, 'a')].join(delimiter));

  expect(findPrograms('tool', cwd)).toEqual([b, a]);
  expect(findPrograms('./a/tool', cwd)).toEqual([a]);
  expect(['missing', './tool', 'plain/tool', ''].flatMap((name) => findPrograms(name, cwd))).toEqual([]);
});
