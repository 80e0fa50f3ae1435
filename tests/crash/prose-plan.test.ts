// @module-tag slow
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Repo } from '../support/repo.js';
import { litterIn } from './picture.js';
import { killPoints } from './trials.js';

const NODE_OPTIONS = `--import=${new URL('faults.mjs', import.meta.url).href}`;
const PROSE = '# Shop\r\n## Phase 1: Schema\r\n- [x] Tables\r\n## Phase 2: Billing\r\nCharge cards.  ';

test.skipIf(process.platform === 'win32')('init --convert survives kill -9', { timeout: 1_800_000 }, () => {
  const repo = Repo.create();
  // Git has no copy of it.
  repo.write('PLAN.md', PROSE);
  const convert = (env = {}) => repo.cli(['init', '--convert'], { env: { NODE_OPTIONS, ...env } });
  execFileSync('cp', ['-a', repo.root, repo.path('../ready')]);
  convert({ CRASH_LOG: repo.path('../effects.json') });
  const converted = repo.read('PLAN.md');
  expect(converted).toContain('id: phase-2-billing');
  const effects = JSON.parse(repo.read('../effects.json'));
  const renamed = effects.findLastIndex(({ name, target }) => name === 'renameSync' && target === repo.path('PLAN.md'));
  expect(renamed).toBeGreaterThan(0);
  // It moves nothing in Git.
  const points = killPoints(effects).filter(({ at }) => effects[at].name !== 'git');
  const tried = process.env.PHASELINE_CRASH === 'all' ? points : points.filter(({ at }) => Math.abs(at - renamed) < 3);

  for (const { at, how } of tried) {
    rmSync(repo.root, { recursive: true });
    execFileSync('cp', ['-a', repo.path('../ready'), repo.root]);
    expect(convert({ CRASH_AT: String(at), CRASH_HOW: how }).status).toBeNull();
    expect([PROSE, converted]).toContain(repo.read('PLAN.md'));
    expect(convert().status).toBe(0);
    expect(repo.read('PLAN.md')).toBe(converted);
    expect(repo.read('AGENTS.md').match(/2 phases from/g)).toHaveLength(1);
    expect(litterIn(repo)).toEqual([]);
  }
  if (process.env.PHASELINE_CRASH) process.stdout.write(`init --convert: ${tried.length} points survived\n`);
});
