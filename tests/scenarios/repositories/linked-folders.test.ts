import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Repo, tempFolder } from '../../support/repo.js';
import { done, step } from '../../support/watch.js';

test('a link out of the project in the place of an ignored folder does not land', async () => {
  const files = { '.gitignore': 'venv/\nbuild/\n', 'app/.gitignore': '/data/\n' };
  const repo = Repo.create({ phases: [{ id: 'a', parallel: true }], files });
  const agent = await repo.agent();
  const workspace = repo.at((await agent.work('a')).workspace);
  const links = { venv: tempFolder(), 'app/data': '../../../../app/data', build: 'app', hosts: tempFolder() };
  for (const [path, target] of Object.entries(links)) symlinkSync(target, workspace.path(path));
  const refusal = { code: 'UNSAFE_FILES', files: ['app/data', 'venv'] };
  expect(await agent.refused('commit_phase', step('a'))).toMatchObject(refusal);
  workspace.commitAll('With Git itself');
  expect(await agent.refused('complete_phase', done('a'))).toMatchObject(refusal);
  expect((await agent.call('complete_phase', done('a', { allow: refusal.files }))).files_changed).toBe(4);
});
