import { expect } from 'vitest';
import { Repo } from '../support/repo.js';
import { done, step } from '../support/watch.js';

/** Three phases landed on the branch `work`, two of them side by side, with a failure, a decision and a hand edit. */
export async function featureBranch(rules = {}) {
  const phases = ['a', { id: 'b', parallel: true }, { id: 'c', parallel: true }, 'd', 'e'];
  const repo = Repo.create({ phases, rules: { base_branch: 'HEAD', ...rules } });
  repo.git('switch', '-qc', 'work');
  const agent = await repo.agent();
  await agent.call('checkpoint', { label: 'start' });
  await agent.work('a', { 'a.txt': 'wrong\n' });
  await agent.call('fail_phase', { phase_id: 'a', error_log: 'Wrong' });
  repo.edit('SPEC.md', '# Spec', '# Spec, by hand');
  await agent.land('a');
  await agent.call('checkpoint', { label: 'after a' });
  await agent.call('update_phase', { phase_id: 'e', status: 'skipped', reason: 'Not needed' });
  const { workspace } = await agent.work('b', { 'b.txt': 'one\n' });
  await agent.call('commit_phase', step('b'));
  await agent.land('c');
  repo.at(workspace).write('b.txt', 'one\ntwo\n');
  await agent.call('complete_phase', done('b'));

  repo.git('switch', '-q', 'main');
  repo.write('theirs.txt', 'theirs\n');
  repo.commitAll('Move main');
  repo.git('switch', '-q', 'work');
  return { repo, agent, files: controlFiles(repo) };
}

export const controlFiles = (repo) => ['PLAN.md', 'SPEC.md', 'AGENTS.md'].map((name) => repo.read(name));

/** With none of the commits that were rewritten. */
export const freshClone = (repo) => {
  repo.git('clone', '-q', '--single-branch', `file://${repo.root}`, '../fresh');
  return repo.at('../fresh');
};

export function squashIntoMain(repo) {
  repo.git('switch', '-q', 'main');
  repo.git('merge', '-q', '--squash', 'work');
  repo.commitAll('The feature');
  repo.git('branch', '-D', 'work');
}

export const verify = (repo) => repo.cli(['audit', 'verify', '--json']).json;

export function faults(repo) {
  const { error } = verify(repo);
  expect(error?.code).toBe('AUDIT_FAILED');
  return error.problems.map(({ kind, phase }) => `${kind} ${phase}`);
}
