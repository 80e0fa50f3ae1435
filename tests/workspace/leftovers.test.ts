import { expect, test } from 'vitest';
import { Repo } from '../support/repo.js';

test.each([
  ['complete_phase', { summary: 'Done' }],
  ['fail_phase', { error_log: 'No' }],
])('%s keeps what was written among the output of setup, and edits hidden from Git', async (tool, args) => {
  const repo = Repo.create({
    phases: [{ id: 'a', parallel: true }],
    rules: { setup: 'mkdir data node_modules && touch data/seed node_modules/dep' },
    files: { '.gitignore': 'data\nnode_modules\n', 'settings.json': '{}' },
  });
  const agent = await repo.agent();
  const workspace = repo.at((await agent.work('a', { 'a.txt': '' })).workspace);
  workspace.git('update-index', '--assume-unchanged', 'settings.json');
  workspace.write('settings.json', 'mine');
  workspace.write('data/results.csv', 'a day of work');

  const trash = repo.at((await agent.call(tool, { phase_id: 'a', ...args })).trash);
  expect([trash.read('settings.json'), trash.read('data/results.csv')]).toEqual(['mine', 'a day of work']);
  expect([trash.has('data/seed'), trash.has('node_modules')]).toEqual([false, false]);
});

test('a file in scope that was written in the root instead of the worktree is named at the landing', async () => {
  const repo = Repo.create({ phases: [{ id: 'a', parallel: true, file_scope: ['src'] }] });
  const agent = await repo.agent();
  await agent.work('a', { 'src/one.js': '' });
  repo.write('src/two.js', '');
  const { warnings } = await agent.call('complete_phase', { phase_id: 'a', summary: 'Done' });
  expect(warnings).toEqual([expect.stringContaining('src/two.js')]);
  expect(repo.git('status', '--porcelain')).toBe('?? src/two.js');
});
