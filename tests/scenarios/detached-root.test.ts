import { expect, test } from 'vitest';
import { Repo } from '../support/repo.js';
import { done, failed } from '../support/watch.js';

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
  expect([repo.read('a.txt'), repo.read('b.txt')]).toEqual(['a\n', 'b\n']);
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
