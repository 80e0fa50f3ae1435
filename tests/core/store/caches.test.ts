// @module-tag slow
import { readdirSync, rmSync, statSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openProject } from '../../../src/index.js';
import { Repo } from '../../support/repo.js';

test('a hand edit that keeps the size and the time of the file is seen, and committed', async () => {
  const repo = Repo.create({ phases: ['a', 'b'], rules: { verify: 'exit 0' } });
  const agent = await repo.agent();
  const editUnseen = async (name, from, to) => {
    utimesSync(repo.path(name), 1e9, 1e9);
    await agent.call('get_project_state');
    const { size } = statSync(repo.path(name));
    repo.edit(name, from, to);
    utimesSync(repo.path(name), 1e9, 1e9);
    expect(statSync(repo.path(name)).size).toBe(size);
  };

  await editUnseen('PLAN.md', 'Phase b', 'Phase B');
  expect((await agent.call('get_phase', { phase_id: 'b' })).name).toBe('Phase B');
  await agent.land('a');
  expect(repo.git('show', 'main:PLAN.md')).toContain('Phase B');

  await editUnseen('SPEC.md', 'exit 0', 'exit 1');
  await agent.work('b', { 'b.txt': 'b\n' });
  expect((await agent.refused('complete_phase', { phase_id: 'b', summary: 'Done' })).code).toBe('VERIFY_FAILED');
});

test('the rows of an unchanged plan follow a change of the rules', async () => {
  const repo = Repo.create({ phases: ['a'], rules: { require_approval: false } });
  const agent = await repo.agent();
  expect((await agent.call('get_project_state')).phases[0]).not.toHaveProperty('approval');

  repo.edit('SPEC.md', 'false', 'true');

  expect((await agent.call('get_project_state')).phases[0].approval).toBe('required');
});

test('a program that changes a reply does not change the next one', async () => {
  const project = await openProject({ root: Repo.create({ phases: ['a'] }).root });
  const first = await project.getProjectState();
  first.phases[0].status = 'completed';
  first.counts.total = 0;

  expect(await project.getProjectState()).toMatchObject({ phases: [{ status: 'pending' }], counts: { total: 1 } });
});

const DELETIONS = {
  '.git/phaseline': (repo) => rmSync(repo.path('.git/phaseline'), { recursive: true }),
  '.phaseline': (repo) => {
    const names = repo.has('.phaseline') ? readdirSync(repo.path('.phaseline')) : [];
    for (const name of names) if (name !== 'audit') rmSync(repo.path(`.phaseline/${name}`), { recursive: true });
  },
};

test.each([
  [['.git/phaseline'], false],
  [['.git/phaseline'], true],
  [['.phaseline'], true],
  [['.phaseline', '.git/phaseline'], true],
])('after deleting %j, resume finds the running phase (parallel: %s)', async (folders, parallel) => {
  const repo = Repo.create({ phases: ['first', { id: 'a', parallel }] });
  const agent = await repo.agent();
  await agent.land('first');
  await agent.work('a');
  await agent.call('fail_phase', { phase_id: 'a', error_log: 'The first try broke' });
  const { workspace } = await agent.work('a', { 'committed.txt': 'committed\n' });
  await agent.call('commit_phase', { phase_id: 'a', commit_message: 'Work' });
  // A worktree's uncommitted files lie inside .phaseline/, and go with it.
  const keepsWorkspace = !folders.includes('.phaseline');
  if (keepsWorkspace) repo.at(workspace).write('uncommitted.txt', 'uncommitted\n');
  const { counts } = await agent.call('get_project_state');

  for (const folder of folders) DELETIONS[folder](repo);

  expect((await agent.call('get_project_state')).counts).toEqual(counts);
  expect(await agent.call('start_phase', { phase_id: 'a', resume: true })).toMatchObject({
    workspace,
    attempt: 2,
    previous_attempts: [{ error: 'The first try broke' }],
  });
  await agent.call('complete_phase', { phase_id: 'a', summary: 'Done' });
  expect(repo.read('committed.txt')).toBe('committed\n');
  expect(repo.has('uncommitted.txt')).toBe(keepsWorkspace);
  expect(repo.git('status', '--porcelain')).toBe('');
  expect(repo.branches()).toEqual(['main']);
});

test("history in a folder of the user's hides only its own files from Git", async () => {
  const repo = Repo.create({ phases: ['a'], rules: { history: 'docs' } });

  await (await repo.agent()).land('a', { 'docs/guide.md': 'guide\n' });

  expect(repo.git('ls-tree', '-r', '--name-only', 'main', 'docs')).toBe('docs/guide.md');
  expect(repo.git('status', '--porcelain')).toBe('');
});
