import { execSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { Repo } from '../support/repo.js';
import { done, failed, said, step } from '../support/watch.js';

const WAYS = {
  'a detached HEAD': ['--detach'],
  'a detached HEAD behind its branch': ['--detach', 'HEAD^'],
  'a branch of its own': ['-c', 'mine'],
  'a branch of its own from the base': ['-c', 'mine', 'main'],
};
const FILES = ['draft.txt', 'first.txt', 'second.txt'];

async function strayed(parallel, way) {
  const repo = Repo.create({ phases: [{ id: 'a', parallel }] });
  const agent = await repo.agent();
  const workspace = repo.at((await agent.work('a', { 'first.txt': '1' })).workspace);
  await agent.call('commit_phase', step('a'));
  workspace.git('switch', '-q', ...way);
  workspace.write('second.txt', '2');
  workspace.git('add', 'second.txt');
  workspace.git('commit', '-qm', 'Astray');
  workspace.write('draft.txt', '3');
  const follow = ({ code, hint }) => {
    expect(code).toBe('WRONG_BRANCH');
    execSync(/run there: (.*)$/i.exec(hint)[1], { cwd: workspace.root, env: repo.env, stdio: 'pipe' });
  };
  /** A worktree is saved as it is; the root has to be brought back first. */
  const putAway = async (tool, args) => {
    if (!parallel) follow(await agent.refused(tool, args));
    return agent.call(tool, args);
  };
  const filesIn = (ref) => repo.git('ls-tree', '--name-only', ref).match(/\w+\.txt/g);
  return { repo, agent, workspace, follow, putAway, filesIn };
}

describe.each([false, true])('parallel: %s', (parallel) => {
  describe.each(Object.entries(WAYS))('commits on %s', (name, way) => {
    test('land after our hint', { tags: parallel && name === 'a detached HEAD' ? [] : ['slow'] }, async () => {
      const { agent, follow, filesIn } = await strayed(parallel, way);
      follow(await agent.refused('complete_phase', done('a')));
      expect(said(await agent.call('complete_phase', done('a')))).not.toContain('detached');
      expect(filesIn('main')).toEqual(FILES);
    });

    test('are saved by fail_phase', { tags: 'slow' }, async () => {
      const { putAway, filesIn } = await strayed(parallel, way);
      expect(filesIn((await putAway('fail_phase', failed('a'))).saved_ref)).toEqual(FILES);
    });

    test('are parked, and land later', { tags: 'slow' }, async () => {
      const { agent, putAway, filesIn } = await strayed(parallel, way);
      await putAway('update_phase', { phase_id: 'a', status: 'pending' });
      await agent.land('a', {});
      expect(filesIn('main')).toEqual(FILES);
    });
  });
});

test('commits that were left behind on a detached HEAD outlive the worktree', { tags: 'slow' }, async () => {
  const { agent, workspace, filesIn } = await strayed(true, ['--detach']);
  workspace.git('switch', '-q', 'feature/a');
  const [ref] = /refs\/phaseline\/detached\/a\/\w+/.exec(said(await agent.call('complete_phase', done('a'))));
  expect(filesIn(ref)).toContain('second.txt');
});
