import { cpSync, renameSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Repo } from '../../support/repo.js';
import { done, expectTidy, failed, said, step } from '../../support/watch.js';

const PLACES = { inside: '.phaseline/worktrees', beside: '../trees' };
const slow = { tags: 'slow' };

async function working(place, { prepare, cold } = {}) {
  const repo = Repo.create({ phases: [{ id: 'a', parallel: true }], rules: { worktree_dir: PLACES[place] } });
  prepare?.(repo);
  const agent = await repo.agent({ cold });
  const workspace = repo.at((await agent.work('a', { 'a.txt': 'a' })).workspace);
  await agent.call('commit_phase', step('a'));
  workspace.write('draft.txt', 'draft');
  const moved = repo.at('../moved');
  return { repo, agent, workspace, moved, now: moved.at(`${PLACES[place]}/a`) };
}

async function expectToLand(repo, agent) {
  const reply = await agent.call('complete_phase', done('a'));
  expect(reply.files_changed).toBe(2);
  expect(repo.read('draft.txt')).toBe('draft');
  expect(repo.has('.phaseline/trash')).toBe(false);
  expectTidy(repo);
}

describe.each(Object.keys(PLACES))('a worktree %s a project', (place) => {
  test('that is renamed is found again', place === 'inside' ? {} : slow, async () => {
    const { repo, moved, now } = await working(place);
    renameSync(repo.root, moved.root);
    const agent = await moved.agent();
    const resumed = await agent.call('start_phase', { phase_id: 'a', resume: true });
    expect(resumed.workspace).toEqual(now.root);
    expect(now.git('status', '-s')).toBe('?? draft.txt');
    if (place === 'inside') expect(said(resumed)).toContain(now.root);
    await expectToLand(moved, agent);
    expect(repo.has('.')).toBe(false);
  });

  test.each(['root', 'worktree'])('is found from the %s after git worktree repair', slow, async (from) => {
    const { repo, moved, now } = await working(place);
    renameSync(repo.root, moved.root);
    moved.git('worktree', 'repair', now.root);
    await expectToLand(moved, await (from === 'root' ? moved : now).agent());
  });

  test('is found by a process that starts in it, or that is told how', slow, async () => {
    const { repo, moved, now } = await working(place);
    renameSync(repo.root, moved.root);
    if (place === 'beside') {
      expect(now.cli(['status']).stderr).toContain('run phaseline status in its new place');
      moved.cli(['status']);
    }
    await expectToLand(moved, await now.agent());
  });

  test('is found by the server that was running, with its submodule', slow, async () => {
    const prepare = (repo) => {
      repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', Repo.create().root, 'vendor');
      repo.commitAll('Add vendor');
    };
    const { repo, agent, moved } = await working(place, { prepare, cold: true });
    renameSync(repo.root, moved.root);
    await expectToLand(moved, agent);
  });

  test('is not taken by a copy of the project', slow, async () => {
    const { repo, agent, moved: copy, now } = await working(place);
    cpSync(repo.root, copy.root, { recursive: true });
    const { saved_ref } = await (await (place === 'inside' ? now : copy).agent()).call('fail_phase', failed('a'));
    expect(copy.git('ls-tree', saved_ref).includes('draft.txt')).toBe(place === 'inside');
    await expectToLand(repo, agent);
  });
});

test('a package of a renamed monorepo is found from inside its worktree', slow, async () => {
  const top = Repo.create({ files: { 'app/PLAN.md': '---\nphases:\n  - {id: a, name: A, parallel: true}\n---\n' } });
  await (await top.at('app').agent()).work('a', { 'a.txt': 'a', 'draft.txt': 'draft' });
  const moved = top.at('../moved/app');
  renameSync(top.root, top.path('../moved'));
  await expectToLand(moved, await moved.at('.phaseline/worktrees/a/app').agent());
});
