import { expect } from 'vitest';
import { Repo } from '../../support/repo.js';

export async function project(options = {}) {
  const repo = Repo.create({ phases: ['a', 'b', 'c'], ...options });
  return { repo, agent: await repo.agent() };
}

export async function statuses(agent) {
  const { phases } = await agent.call('get_project_state');
  return Object.fromEntries(phases.map(({ id, status }) => [id, status]));
}

/** Everything that a refused or dry rewind must leave alone. */
export async function snapshot(repo, agent) {
  return {
    // Copies of a remote's refs say only when it was last fetched.
    refs: repo.git('for-each-ref').replace(/^.*\trefs\/phaseline\/remote\/.*\n?/gm, ''),
    status: repo.git('status', '--porcelain', '--ignored'),
    plan: repo.read('PLAN.md'),
    log: repo.has('AGENTS.md') && repo.read('AGENTS.md'),
    head: (await agent.call('get_history')).head,
  };
}

export async function refusedRewind(repo, agent, to, code = 'REWIND_CONFLICT') {
  const before = await snapshot(repo, agent);
  const error = await agent.refused('rewind', { to });
  expect(error.code).toBe(code);
  expect(await agent.refused('rewind', { to, dry_run: true })).toEqual(error);
  expect(await snapshot(repo, agent)).toEqual(before);
  return error;
}

/** Where the control files conflict, people keep them as they are. */
export function gitRevert(repo, ...what) {
  try {
    repo.git('revert', '--no-edit', ...what);
  } catch {
    repo.git('checkout', 'HEAD', '--', 'PLAN.md', 'AGENTS.md');
    repo.git('-c', 'core.editor=true', 'revert', '--continue');
  }
}
