import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { Repo, tempFolder } from '../support/repo.js';

/** A server that has been through one phase, and a way to count the Git processes that a call starts. */
async function countingAgent(parallel) {
  const bin = tempFolder();
  const [log, git] = [join(bin, 'calls'), execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim()];
  writeFileSync(join(bin, 'git'), `#!/bin/sh\nprintf . >> '${log}'\nexec '${git}' "$@"\n`);
  chmodSync(join(bin, 'git'), 0o755);
  const repo = Repo.create({ phases: ['first', 'a', 'b'].map((id) => ({ id, parallel, file_scope: [`${id}.txt`] })) });
  const agent = await repo.agent({ env: { PATH: bin + delimiter + process.env.PATH } });
  await agent.land('first');
  async function count(work) {
    writeFileSync(log, '');
    await work();
    return readFileSync(log).length;
  }
  return { agent, count };
}

test.each([
  ['the root', false, { start: 2, commit: 3, complete: 10, fail: 13 }],
  ['a worktree', true, { start: 2, commit: 3, complete: 15, fail: 16 }],
])('the Git processes of an attempt in %s', async (_where, parallel, expected) => {
  const { agent, count } = await countingAgent(parallel);
  const start = await count(() => agent.work('a', { 'a.txt': '' }));
  const commit = await count(() => agent.call('commit_phase', { phase_id: 'a', commit_message: 'A' }));
  const complete = await count(() => agent.call('complete_phase', { phase_id: 'a', summary: 'A' }));
  await agent.work('b', { 'b.txt': '' });
  const fail = await count(() => agent.call('fail_phase', { phase_id: 'b', error_log: 'B' }));
  expect({ start, commit, complete, fail }).toEqual(expected);
});

test.each([
  ['get_project_state', {}],
  ['get_phase', { phase_id: 'a' }],
  ['update_phase', { phase_id: 'a', status: 'deferred' }],
  ['add_phases', { phases: [{ id: 'c', name: 'C' }] }],
  ['set_approval', { phase_id: 'a', approval_status: 'approved' }],
  ['checkpoint', { label: 'here' }],
  ['get_history', {}],
])('%s starts no Git process', async (tool, args) => {
  const { agent, count } = await countingAgent(false);
  expect(await count(() => agent.call(tool, args))).toBe(0);
});

test('a commit of edits to tracked files needs no process to stage them', async () => {
  const { agent, count } = await countingAgent(false);
  await agent.work('a', { 'README.md': 'Edited\n' });
  expect(await count(() => agent.call('commit_phase', { phase_id: 'a', commit_message: 'A' }))).toBe(2);
});

test.each(['--assume-unchanged', '--skip-worktree'])('a landing commits a plan that is marked %s', async (mark) => {
  const repo = Repo.create({ phases: ['a'] });
  repo.git('update-index', mark, 'PLAN.md');
  await (await repo.agent()).land('a');
  expect(repo.git('show', 'main:PLAN.md')).toContain('status: completed');
  expect(repo.git('diff', '--name-only', 'main^', 'main').split('\n')).toEqual(['AGENTS.md', 'PLAN.md', 'a.txt']);
});
