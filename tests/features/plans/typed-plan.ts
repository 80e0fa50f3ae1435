import { expect } from 'vitest';
import { Repo } from '../../support/repo.js';

export const TYPED = `---
phases:
  # The ground work
  - id: schema
    name: 'Database  schema'   # as agreed

  - id: api   # the big one
    name: REST API
    dependsOn: schema
    verify: [ "true" ]
    covers: [Endpoints]

  - {id: docs, name: Docs, depends_on: [api]}
---
# Plan

Intro.

## schema

Two tables.

## Phase api: the api layer

Serve \`api\` routes.

## Docs

Write it up.
`;

export async function typedProject({ plan = TYPED, rules } = {}) {
  const repo = Repo.create({ rules, files: { 'PLAN.md': plan } });
  const agent = await repo.agent();
  const revise = (action, phase_id, more) => agent.call('revise_plan', { action, phase_id, ...more });
  const refused = (action, phase_id, more) => agent.refused('revise_plan', { action, phase_id, ...more });
  const phase = (phase_id) => agent.call('get_phase', { phase_id });
  return { repo, agent, revise, refused, phase };
}

export async function failOnce(agent, phase_id, text = 'broken') {
  await agent.work(phase_id, { 'try.txt': text });
  return agent.call('fail_phase', { phase_id, error_log: text });
}

export function expectVerified(repo) {
  for (const each of [repo, repo.clone()]) {
    const { status, stdout, stderr } = each.cli(['audit', 'verify']);
    expect(status, stdout + stderr).toBe(0);
  }
}

export const idsIn = (repo) => [...repo.read('PLAN.md').matchAll(/- \{?id: ([\w-]+)/g)].map(([, id]) => id);
