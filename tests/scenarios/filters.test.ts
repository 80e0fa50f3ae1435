// @module-tag slow
import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { Repo } from '../support/repo.js';
import { done, expectTidy, stateOf, writeScript } from '../support/watch.js';

const phases = [{ id: 'a', parallel: true }];

test.runIf(spawnSync('git-crypt', ['--version']).status === 0)(
  'a parallel phase reads what git-crypt guards, and lands it encrypted',
  async () => {
    const repo = Repo.create({ phases });
    repo.git('crypt', 'init');
    repo.write('.gitattributes', '*.private filter=git-crypt diff=git-crypt\n');
    repo.write('old.private', 'old\n');
    repo.commitAll('Add a private file');
    writeScript(repo.path('.git/hooks/post-checkout'), `cat old.private >> ${repo.path('.git/seen')}`);
    const agent = await repo.agent();
    await agent.work('a', { 'new.private': 'new\n' });
    expect(repo.read('.git/seen')).toBe('old\n');
    expect(await agent.call('complete_phase', done('a'))).toMatchObject({ files_changed: 1 });
    expect(repo.read('new.private')).toBe('new\n');
    expect(repo.git('cat-file', 'blob', 'main:new.private')).toMatch(/^.GITCRYPT/);
    expect(repo.has('.git/git-crypt/keys/default')).toBe(true);
    expectTidy(repo);
  },
);

test('another filter that fails in a worktree is named, with the way out', async () => {
  const repo = Repo.create({ phases, files: { '.gitattributes': 'README.md filter=vault\n' } });
  repo.git('config', 'filter.vault.clean', 'cat');
  repo.git('config', 'filter.vault.smudge', 'test -d .git && cat');
  repo.git('config', 'filter.vault.required', 'true');
  const [agent, before] = [await repo.agent(), stateOf(repo)];
  expect(await agent.refused('start_phase')).toMatchObject({
    code: 'GIT_FAILED',
    message: expect.stringContaining('filter "vault"'),
    hint: expect.stringContaining('parallel: false'),
  });
  expect(stateOf(repo)).toEqual(before);
  await agent.call('update_phase', { phase_id: 'a', parallel: false });
  expect(await agent.land('a')).toMatchObject({ status: 'completed' });
});
