// @module-tag slow
import { expect, test } from 'vitest';
import { Repo, tempFolder } from '../../support/repo.js';

async function parkFailAndLand(bare) {
  const source = Repo.create({ phases: ['a'] });
  const project = source.at(tempFolder());
  project.git('clone', '-q', '--bare', source.root, bare);
  if (bare !== '.git') project.write('.git', `gitdir: ./${bare}\n`);
  project.git('worktree', 'add', '-q', 'main', 'main');
  const repo = project.at('main');
  const agent = await repo.agent();

  await agent.work('a', { 'a.txt': 'first\n' });
  await agent.call('update_phase', { phase_id: 'a', status: 'deferred' });
  expect(repo.git('branch', '--show-current')).toBe('main');
  expect(repo.has('a.txt')).toBe(false);
  await agent.work('a');
  const { saved_ref } = await agent.call('fail_phase', { phase_id: 'a', error_log: 'No good' });
  expect(repo.git('show', `${saved_ref}:a.txt`)).toBe('first');
  await agent.land('a');
  expect(repo.git('status', '--short', '--branch')).toBe('## main');
  expect(repo.git('show', 'main:a.txt')).toBe('a');
}

test('a sequential phase is parked, failed and landed beside project/.bare', () => parkFailAndLand('.bare'));

test('and beside a bare project/.git', () => parkFailAndLand('.git'));
