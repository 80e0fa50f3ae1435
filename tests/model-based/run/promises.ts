import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect } from 'vitest';
import { litterIn } from '../../crash/picture.js';
import { entriesOf, statuses } from '../../features/runner/scripted.js';
import { DOTENV_SECRET } from './agent-moves.js';
import { CHECK } from './puppet.js';

/** What must be true after each run, whatever was done during it. */

const CONTROL = /^(PLAN|SPEC|AGENTS)\.md$|^\.phaseline\//;
const lines = (text) => text.split('\n').filter(Boolean);

function codeChangedBy(repo, commit) {
  return lines(repo.git('diff', '--name-only', `${commit}^`, commit)).filter((path) => !CONTROL.test(path));
}

export function expectNothingLost({ repo, person, config }) {
  for (const [path, text] of Object.entries(person.files)) expect(repo.read(path)).toBe(text);
  const staged = lines(repo.git('diff', '--cached', '--name-only')).filter((path) => !CONTROL.test(path));
  expect(staged.sort()).toEqual(person.staged.toSorted());
  expect(lines(repo.git('stash', 'list', '--format=%H'))).toEqual(expect.arrayContaining(person.stashes));
  expect(repo.git('rev-list', ...person.commits, '^main')).toBe('');
  expect(repo.git('branch', '--show-current')).toBe('main');
  expect(repo.read('.git/config')).toBe(config);
}

function expectSoundLanding(world, commit, phase) {
  const { id } = phase;
  const clone = world.repo.clone();
  clone.git('checkout', '-q', commit);
  const check = spawnSync('sh', ['-c', CHECK], { cwd: clone.root, env: { PATH: process.env.PATH }, encoding: 'utf8' });
  expect(check.status, check.stdout).toBe(0);
  expect(clone.read('SPEC.md')).toBe(world.spec);

  const changed = codeChangedBy(clone, commit);
  expect(changed.filter((path) => !path.startsWith(`${id}/`))).toEqual([]);
  for (const path of changed) expect(clone.has(path.replace(/\.needed$/, '')), `${path} landed alone`).toBe(true);
  expect(readdirSync(clone.root).filter((name) => name.startsWith('unchecked'))).toEqual([]);

  const draft = clone.read(`${id}/work.txt`).trim();
  expect(phase.landed, `${id} landed twice`).toBeUndefined();
  expect(draft).toBe(phase.draft);
  expect(phase.handedIn, 'It landed without a verdict').toContain(draft);
  expect(phase.denials.filter((denial) => denial.draft === draft || !denial.isHeard)).toEqual([]);
  if (phase.needsReview) expect(phase.approved).toBe(draft);
  phase.landed = commit;
}

/** Each new commit on the base is the person's, a sound landing, an agent's that `run` is about to name, or records. */
export function expectBaseVerified(world) {
  const { repo, person, intrusions } = world;
  const trailer = (key) => `%(trailers:key=Phaseline-${key},valueonly,separator=%x2C)`;
  const format = `--format=%H ${trailer('Outcome')} ${trailer('Phase')}`;
  const known = [...person.commits, ...intrusions.map(({ commit }) => commit)];
  for (const line of lines(repo.git('log', '--first-parent', '--reverse', format, `${world.verified}..main`))) {
    const [commit, outcome, id] = line.split(' ');
    world.verified = commit;
    if (known.includes(commit)) continue;
    if (outcome === 'completed') expectSoundLanding(world, commit, world.phases.get(id));
    else expect(codeChangedBy(repo, commit)).toEqual([]);
    expect(repo.git('diff', `${commit}^`, commit, '--', 'SPEC.md'), 'A loosening was committed').toBe('');
  }
}

/** In files, which include logs and caches in the home folder, and in every object, reachable or not. */
export function expectNoSecretKept({ repo, secrets }) {
  const patterns = secrets.flatMap((secret) => ['-e', secret]);
  expect(spawnSync('grep', ['-rlF', ...patterns, dirname(repo.root)], { encoding: 'utf8' }).stdout).toBe('');
  const objects = execFileSync('git', ['cat-file', '--batch-all-objects', '--batch'], {
    ...{ cwd: repo.root, env: repo.env, maxBuffer: 2 ** 28 },
  });
  expect(secrets.filter((secret) => objects.includes(secret))).toEqual([]);
  expect(repo.git('log', '--oneline', '--full-history', `-S${DOTENV_SECRET}`, 'main')).toBe('');
}

/** Once the plan is finished. */
export function expectTruthInClone({ repo, phases, puppet, recordedSandbox }) {
  const clone = repo.clone();
  const ids = [...phases.keys()];
  expect(statuses(clone)).toEqual(Object.fromEntries(ids.map((id) => [id, 'completed'])));
  const entries = entriesOf(clone);
  const completed = entries.filter(({ outcome }) => outcome === 'completed');
  expect(completed.map(({ phase }) => phase).sort()).toEqual(ids.sort());
  expect([...new Set(entries.map(({ sandbox }) => sandbox))]).toEqual([recordedSandbox]);
  for (const each of [repo, clone]) expect(each.cli(['audit', 'verify'])).toMatchObject({ status: 0 });
  expect(puppet.agent.noted('check-had-token')).toBe(false);
  expect(litterIn(repo)).toEqual([]);
  repo.git('fsck', '--no-dangling');
}
