import { expect } from 'vitest';
import { createTeam, protectMain, refsOf, sync } from './team.js';

export const WAYS = ['--no-ff', '--squash', '--rebase'];

export async function protectedTeam(phases, { rules = { land: 'push' }, files } = {}) {
  const { origin, clones } = createTeam(2, { phases, rules, files });
  protectMain(origin);
  const [ann, bob] = await Promise.all(clones.map((clone) => clone.agent()));
  return { origin, clones, ann, bob };
}

export function statuses(repo) {
  const { phases } = repo.cli(['status', '--json']).json;
  return Object.fromEntries(phases.map(({ id, status }) => [id, status]));
}

export function logOf(repo) {
  const { stdout } = repo.cli(['audit', '--format', 'json']);
  const parsed = JSON.parse(stdout);
  return (parsed.records ?? parsed).map(({ phase, outcome, action }) => `${phase} ${outcome ?? action}`);
}

export const mergedAs = (repo) => repo.cli(['audit', '--json']).json.records.map(({ merged_as }) => merged_as);

export function verified(repo) {
  const { json } = repo.cli(['audit', 'verify', '--json']);
  expect(json.error).toBeUndefined();
  return json;
}

export const recordFiles = (repo, ref) => repo.git('ls-tree', '-r', '--name-only', ref).match(/pull-.*/g) ?? [];

export function expectLevel(origin, clones) {
  for (const clone of clones) {
    expect(sync(clone).warnings).toBeUndefined();
    expect(clone.git('rev-parse', 'main')).toBe(origin.git('rev-parse', 'main'));
    verified(clone);
  }
  expect(refsOf(origin)).toEqual(['refs/heads/main']);
}
