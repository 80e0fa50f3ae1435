// @module-tag slow
import { spawnSync } from 'node:child_process';
import { truncateSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Repo } from '../../support/repo.js';
import { done, expectTidy, stateOf, writeScript } from '../../support/watch.js';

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

const LARGE = 60 * 2 ** 20;
const GIVEN_TO_LFS = { '.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n' };

/** A running phase whose workspace has a new file of 60 MB. */
async function withLargeFile(repo) {
  const agent = await repo.agent();
  const workspace = repo.at((await agent.work('a', { 'model.bin': 'weights' })).workspace);
  truncateSync(workspace.path('model.bin'), LARGE);
  return { agent, workspace };
}

test('a large file is refused when its filter is not installed, and the filter is named', async () => {
  const { agent } = await withLargeFile(Repo.create({ phases, files: GIVEN_TO_LFS }));
  expect(await agent.refused('complete_phase', done('a'))).toMatchObject({
    code: 'UNSAFE_FILES',
    message: expect.stringContaining('"lfs", which is not installed'),
  });
});

test('a large file is refused when its filter does not make it small', async () => {
  const repo = Repo.create({ phases, files: { '.gitattributes': '*.bin filter=vault\n' } });
  repo.git('config', 'filter.vault.clean', 'cat');
  const { agent } = await withLargeFile(repo);
  expect(await agent.refused('commit_phase', { phase_id: 'a', commit_message: 'Add' })).toMatchObject({
    code: 'UNSAFE_FILES',
  });
});

test('a large file is refused when a later commit only cut it down', async () => {
  const { agent, workspace } = await withLargeFile(Repo.create({ phases }));
  workspace.commitAll('Add the model');
  workspace.write('model.bin', 'small');
  expect(await agent.refused('complete_phase', done('a'))).toMatchObject({ code: 'UNSAFE_FILES' });
});

describe.runIf(spawnSync('git-lfs', ['version']).status === 0)('under Git LFS', () => {
  function withLfs(options) {
    const repo = Repo.create({ phases, ...options });
    repo.git('lfs', 'install', '--local');
    return repo;
  }

  test.each([
    ['left uncommitted', () => {}],
    ['staged', (workspace) => workspace.git('add', '-A')],
    ['committed by the agent', (workspace) => workspace.commitAll('Add the model')],
  ])('a file of 60 MB that was %s lands as a pointer', async (_how, hand) => {
    const verify = [`test $(wc -c < model.bin) -eq ${LARGE}`];
    const repo = withLfs({ files: GIVEN_TO_LFS, rules: { checks: 'clean', verify } });
    const { agent, workspace } = await withLargeFile(repo);
    hand(workspace);
    expect(await agent.call('complete_phase', done('a'))).toMatchObject({ status: 'completed' });
    expect(repo.git('cat-file', 'blob', 'main:model.bin')).toContain(`size ${LARGE}`);
  });

  test('a large file that it does not track is refused', async () => {
    const { agent } = await withLargeFile(withLfs());
    expect(await agent.refused('complete_phase', done('a'))).toMatchObject({ code: 'UNSAFE_FILES' });
  });

  test('a file that an earlier commit holds whole is refused', async () => {
    const { agent, workspace } = await withLargeFile(withLfs());
    workspace.commitAll('Add the model');
    workspace.git('lfs', 'track', '*.bin');
    workspace.git('add', '--renormalize', '.');
    expect(await agent.refused('complete_phase', done('a'))).toMatchObject({
      code: 'UNSAFE_FILES',
      hint: expect.stringContaining('git reset'),
    });
  });
});
