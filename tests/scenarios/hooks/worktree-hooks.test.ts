import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Repo } from '../../support/repo.js';

function script(repo, path, body) {
  repo.write(path, `#!/bin/sh\n${body}\n`);
  chmodSync(repo.path(path), 0o755);
}

const phases = [{ id: 'a', parallel: true, file_scope: ['*.txt'] }];

test("a worktree runs the hooks of an ignored folder such as husky's, with the root's programs", async () => {
  const repo = Repo.create({ phases, files: { '.gitignore': 'node_modules\n', '.husky/pre-commit': 'no-todo\n' } });
  repo.write('.husky/_/.gitignore', '*');
  script(repo, '.husky/_/pre-commit', 'PATH="node_modules/.bin:$PATH" sh -e "$(dirname "$0")/../pre-commit"');
  script(repo, 'node_modules/.bin/no-todo', '! grep TODO a.txt');
  repo.git('config', 'core.hooksPath', '.husky/_');
  const agent = await repo.agent();
  const { workspace } = await agent.work('a', { 'a.txt': 'TODO: all of it\n' });
  expect(await agent.refused('commit_phase', { phase_id: 'a', commit_message: 'A' })).toMatchObject({
    code: 'HOOK_FAILED',
    message: expect.stringContaining('TODO: all of it'),
  });
  repo.at(workspace).write('a.txt', 'Done\n');
  expect(await agent.call('complete_phase', { phase_id: 'a', summary: 'A' })).toMatchObject({ files_changed: 1 });
});

test('a worktree that has the folder runs its own hooks', { tags: 'slow' }, async () => {
  const repo = Repo.create({ phases });
  script(repo, 'hooks/pre-commit', 'exit 0');
  repo.commitAll('Add hooks');
  repo.git('config', 'core.hooksPath', 'hooks');
  const agent = await repo.agent();
  const { workspace } = await agent.work('a');
  script(repo.at(workspace), 'hooks/pre-commit', 'echo my own; exit 1');
  expect((await agent.refused('commit_phase', { phase_id: 'a', commit_message: 'A' })).message).toContain('my own');
});
