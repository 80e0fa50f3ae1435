import { expect, test } from 'vitest';
import { createTeam, mergePullRequest, protectMain, sync } from '../../features/team/team.js';
import { Repo } from '../../support/repo.js';
import { done, failed } from '../../support/watch.js';

const slow = { tags: 'slow' };

/** As jj keeps a repository that it shares with Git. */
async function detached(rules = { workspace: 'worktree' }) {
  const repo = Repo.create({ phases: ['a', 'b'], rules });
  repo.git('switch', '-q', '--detach');
  return { repo, agent: await repo.agent() };
}

function expectAtTip(repo, changes = []) {
  expect(repo.git('status', '--porcelain', '-b').split('\n')).toEqual(['## HEAD (no branch)', ...changes]);
  expect(repo.git('rev-parse', 'HEAD')).toBe(repo.git('rev-parse', 'main'));
}

test("phases in worktrees start and land while the root is detached at the base's tip", async () => {
  const { repo, agent } = await detached();
  repo.write('README.md', 'My own edit\n');
  await agent.land('a');
  await agent.land('b');
  expectAtTip(repo, [' M README.md']);
  expect(repo.read('a.txt')).toBe('a\n');
  expect(repo.read('b.txt')).toBe('b\n');
  expect(repo.cli(['audit', 'verify']).status).toBe(0);
});

test('the root follows a failure and a revert too', slow, async () => {
  const { repo, agent } = await detached();
  await agent.work('a', { 'a.txt': 'wrong\n' });
  await agent.call('fail_phase', failed('a'));
  expectAtTip(repo);
  await agent.land('a');
  expect(repo.cli(['revert', 'a'])).toMatchObject({ status: 0 });
  expectAtTip(repo);
  expect(repo.has('a.txt')).toBe(false);
});

test('a landing waits while the root is detached anywhere else, and names the way back for jj', slow, async () => {
  const { repo, agent } = await detached();
  await agent.work('a', { 'a.txt': 'a\n' });
  repo.git('commit', '-q', '--allow-empty', '-m', 'Ahead of main');
  repo.write('.jj/.gitignore', '/*\n');
  expect(await agent.refused('complete_phase', done('a'))).toMatchObject({
    code: 'WRONG_BRANCH',
    hint: expect.stringContaining('jj bookmark set main -r @-'),
  });
  repo.git('branch', '-f', 'main');
  await agent.call('complete_phase', done('a'));
  expectAtTip(repo);
});

test('a phase that would work in the root is refused, with the key that helps', slow, async () => {
  const { repo, agent } = await detached({ workspace: 'auto' });
  expect(await agent.refused('start_phase', { phase_id: 'a' })).toMatchObject({
    code: 'WRONG_BRANCH',
    hint: expect.stringContaining('workspace: worktree'),
  });
  expectAtTip(repo);
});

test('a detached root follows what the team lands', slow, async () => {
  const { clones } = createTeam(2, { phases: ['a', 'b'], rules: { workspace: 'worktree' } });
  const [ours, theirs] = clones;
  ours.git('switch', '-q', '--detach');
  await (await theirs.agent()).land('a');
  await (await ours.agent()).land('b');
  expectAtTip(ours);
  expect(ours.read('a.txt')).toBe('a\n');
  expect(ours.git('rev-parse', 'origin/main')).toEqual(ours.git('rev-parse', 'HEAD'));
});

test('it also follows a base that goes back to a protected remote', slow, async () => {
  const { origin, clones } = createTeam(1, { phases: ['a'], rules: { workspace: 'worktree', land: 'push' } });
  const [repo] = clones;
  protectMain(origin);
  repo.git('switch', '-q', '--detach');
  const agent = await repo.agent();
  await agent.work('a', { 'a.txt': 'wrong\n' });
  await agent.call('fail_phase', failed('a'));
  expect((await agent.land('a')).status).toBe('waiting');
  expect(repo.git('rev-parse', 'HEAD', 'main').split('\n')).toEqual(Array(2).fill(origin.git('rev-parse', 'main')));
  mergePullRequest(origin, 'feature/a', '--no-ff');
  sync(repo);
  expect(repo.read('a.txt')).toBe('a\n');
  expect(repo.git('rev-parse', 'HEAD')).toEqual(repo.git('rev-parse', 'main'));
});
