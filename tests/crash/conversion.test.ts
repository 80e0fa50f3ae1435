import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { planOf, Repo } from '../support/repo.js';
import { litterIn } from './picture.js';
import { killPoints } from './trials.js';

const NODE_OPTIONS = `--import=${new URL('faults.mjs', import.meta.url).href}`;
const TEXTS = { 'PLAN.md': planOf([{ id: 'a', name: 'Café' }]), 'AGENTS.md': '# Señor\n' };

test.skipIf(process.platform === 'win32')('a conversion survives kill -9', { timeout: 1_800_000 }, () => {
  const originals = Object.entries(TEXTS).map(([name, text]) => [name, Buffer.from(text, 'latin1')]);
  const repo = Repo.create({ files: Object.fromEntries(originals) });
  const fix = (env = {}) => repo.cli(['doctor', '--fix'], { env: { NODE_OPTIONS, ...env } });
  const folder = repo.path('.phaseline/broken');
  const kept = () => readdirSync(folder).map((name) => readFileSync(`${folder}/${name}`));
  execFileSync('cp', ['-a', repo.root, repo.path('../ready')]);
  fix({ CRASH_LOG: repo.path('../effects.json') });
  const effects = JSON.parse(repo.read('../effects.json'));
  const last = effects.findIndex(({ target }) => target === repo.path('AGENTS.md'));
  // The conversion itself starts no Git.
  const points = killPoints(effects).filter(({ at }) => at <= last + 1 && effects[at].name !== 'git');
  const aroundRename = points.filter(({ at }) => at >= last);
  expect(aroundRename).toHaveLength(2);

  for (const { at, how } of process.env.PHASELINE_CRASH ? points : aroundRename) {
    rmSync(repo.root, { recursive: true });
    execFileSync('cp', ['-a', repo.path('../ready'), repo.root]);
    expect(fix({ CRASH_AT: String(at), CRASH_HOW: how }).status).toBeNull();
    for (const [name, original] of originals) {
      if (readFileSync(repo.path(name)).equals(original)) continue;
      expect(repo.read(name)).toBe(TEXTS[name]);
      expect(kept()).toContainEqual(original);
    }
    expect(fix().status).toBe(0);
    for (const [name, original] of originals) {
      expect(repo.read(name)).toBe(TEXTS[name]);
      expect(kept()).toContainEqual(original);
    }
    expect(repo.git('status', '--short')).toBe(' M AGENTS.md\n M PLAN.md');
    expect(litterIn(repo)).toEqual([]);
  }
  if (process.env.PHASELINE_CRASH) process.stdout.write(`conversion: ${points.length} points survived\n`);
});
