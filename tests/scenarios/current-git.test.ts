// @module-tag slow

import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { createTeam } from '../features/team/team.js';
import { Repo } from '../support/repo.js';
import { done, expectTidy, failed, step, writeScript } from '../support/watch.js';

const [major, minor] = String(execFileSync('git', ['--version']))
  .match(/\d+/g)
  .map(Number);

// Where reftable is asked for, an older Git must fail these rather than skip them.
describe.runIf(major > 2 || minor >= 54 || process.env.PHASELINE_REF_FORMAT)('with Git 2.54 or later', () => {
  const create = (parallel) => Repo.create({ phases: [{ id: 'a', parallel }], refFormat: 'reftable' });

  test.each([
    ['cherry-pick', false],
    ['revert', true],
  ])('under reftable, nothing lands in the middle of a %s (parallel: %s)', async (what, parallel) => {
    const repo = create(parallel);
    const agent = await repo.agent();
    const workspace = repo.at((await agent.work('a', { 'a.txt': 'one\n' })).workspace);
    const { commit } = await agent.call('commit_phase', step('a'));
    workspace.write('a.txt', 'two\n');
    await agent.call('commit_phase', step('a'));
    expect(() => workspace.git(what, commit)).toThrow();
    workspace.git('checkout', 'HEAD', 'a.txt');
    const busy = { code: 'REPO_BUSY', message: expect.stringContaining(`middle of a ${what}`) };
    expect(await agent.refused('complete_phase', done('a'))).toMatchObject(busy);
    expect(await agent.refused('fail_phase', failed('a'))).toMatchObject(busy);
    workspace.git(what, '--abort');
    await agent.call('complete_phase', done('a'));
    expectTidy(repo);
  });

  test('a hook that the settings name rejects a commit', async () => {
    const repo = create(false);
    repo.git('config', 'hook.lint.command', 'echo untidy; false');
    for (const event of ['pre-commit', 'pre-push']) repo.git('config', '--add', 'hook.lint.event', event);
    const agent = await repo.agent();
    await agent.work('a', { 'README.md': 'Edited\n' });
    expect(await agent.refused('commit_phase', step('a'))).toMatchObject({
      code: 'HOOK_FAILED',
      message: expect.stringContaining('untidy'),
    });
  });

  test('one that rejects a push is not taken for a network fault', async () => {
    const [clone] = createTeam(1, { phases: ['a'] }).clones;
    clone.git('config', 'hook.lint.command', 'echo untidy; false');
    clone.git('config', 'hook.lint.event', 'pre-push');
    const agent = await clone.agent();
    await agent.work('a', { 'a.txt': 'one\n' });
    expect(await agent.refused('complete_phase', done('a'))).toMatchObject({
      code: 'HOOK_FAILED',
      message: expect.stringContaining('untidy'),
    });
  });

  test("one that follows a merge runs once, with the project's lock free", async () => {
    const repo = create(true);
    const script = writeScript(repo.path('.git/note'), 'echo "$1 $(ls .git/phaseline/lock 2>/dev/null)" >> .git/ran');
    repo.git('config', 'hook.note.command', script);
    repo.git('config', 'hook.note.event', 'post-merge');
    await (await repo.agent()).land('a');
    expect(repo.read('.git/ran')).toBe('0 \n');
  });
});
