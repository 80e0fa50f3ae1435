import { expect, test } from 'vitest';
import { Repo } from '../../support/repo.js';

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
  expect(trash.read('settings.json')).toBe('mine');
  expect(trash.read('data/results.csv')).toBe('a day of work');
  expect(trash.has('data/seed')).toBe(false);
  expect(trash.has('node_modules')).toBe(false);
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

test("an agent that takes a phase over from a run is not blamed for the root's earlier changes", {
  tags: 'slow',
}, async () => {
  const repo = Repo.create({
    phases: [{ id: 'a', parallel: true, file_scope: ['src'] }],
    rules: { require_review: true },
  });
  repo.write('src/earlier.js', '');
  repo.cli(['run', '--wait', '0', '--', 'sh', '-c', 'mkdir src && echo work > src/one.js']);
  const agent = await repo.agent();
  expect(await agent.call('start_phase', { phase_id: 'a', resume: true })).toMatchObject({
    changed_files: ['src/one.js'],
  });
  repo.write('src/later.js', '');
  expect(repo.cli(['approve', 'a']).status).toBe(0);
  const { warnings } = await agent.call('complete_phase', { phase_id: 'a', summary: 'Done' });
  expect(warnings).toEqual([expect.stringMatching(/not in its worktree: src\/later\.js\.$/)]);
});
