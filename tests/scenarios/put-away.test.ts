import { expect, test } from 'vitest';
import { Repo } from '../support/repo.js';
import { failed, said, step } from '../support/watch.js';

/** A person commits in the root between two commits of a sequential phase. */
async function withHotfix() {
  const repo = Repo.create({ phases: ['a'] });
  const agent = await repo.agent();
  await agent.work('a', { 'one.txt': '1' });
  await agent.call('commit_phase', step('a', { commit_message: 'One' }));
  repo.write('hotfix.txt', 'urgent');
  repo.git('add', 'hotfix.txt');
  repo.git('commit', '-qm', 'Hotfix', '--author', 'Pat <pat@example.com>');
  const hotfix = repo.git('rev-parse', 'HEAD');
  repo.write('two.txt', '2');
  await agent.call('commit_phase', step('a', { commit_message: 'Two' }));
  repo.write('draft.txt', '3');
  return { repo, agent, hotfix };
}

test('a failure lists what it put away, marks the hotfix, and says how to get it back', async () => {
  const { repo, agent, hotfix } = await withHotfix();
  const reply = await agent.call('fail_phase', failed('a'));
  expect(reply).toMatchObject({
    commits: [
      { subject: 'Two', by_commit_phase: true },
      { subject: 'Hotfix', by_commit_phase: false, commit: hotfix, author: 'Pat' },
      { subject: 'One', by_commit_phase: true },
    ],
    files: ['draft.txt', 'hotfix.txt', 'one.txt', 'two.txt'],
  });
  expect(said(reply)).toContain(`${hotfix.slice(0, 12)} "Hotfix" by Pat`);
  const commands = reply.get_back.replace('<commit>', hotfix).replace('<file>', 'draft.txt');
  for (const [, command] of commands.matchAll(/: git ([^;]+)/g)) repo.git(...command.split(' '));
  expect(repo.git('show', 'main:hotfix.txt')).toBe('urgent');
  expect(repo.read('draft.txt')).toBe('3');
  expect((await agent.call('fail_phase', failed('a'))).commits).toEqual(reply.commits);
});

test('the command line shows the same', { tags: 'slow' }, async () => {
  const { stdout } = (await withHotfix()).repo.cli(['fail', 'a', '-e', 'It broke']);
  expect(stdout).toMatch(/Two\n.*Hotfix {2}\(by Pat, not through phaseline\)\n.*One\n/);
  expect(stdout).toMatch(/draft\.txt.*git cherry-pick/s);
});

test('parking names the hotfix too', { tags: 'slow' }, async () => {
  const { agent } = await withHotfix();
  expect(said(await agent.call('update_phase', { phase_id: 'a', status: 'pending' }))).toMatch(
    /phase: \w+ "Hotfix" by Pat\. They are in feature\/a/,
  );
});
