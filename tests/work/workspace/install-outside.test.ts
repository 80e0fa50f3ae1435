import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Folder } from '../../../src/toolchains/folder.js';
import { node } from '../../../src/toolchains/languages/node.js';

test('the search for a lockfile ends for an install outside the checkout', () => {
  const around = mkdtempSync(join(tmpdir(), 'phaseline-folder-'));
  onTestFinished(() => rmSync(around, { recursive: true }));
  expect(node.isPureInstall('npm ci', new Folder(join(around, 'top')).at('../beside'))).toBe(true);
});
