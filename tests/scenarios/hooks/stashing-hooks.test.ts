import { describe, expect, test } from 'vitest';
import { Repo } from '../../support/repo.js';
import { done, expectTidy, heldCommand, isRunning, said, step, until, writeScript } from '../../support/watch.js';

/** The ways in which hooks keep unstaged changes from a linter, which is `$LINT`. */
const HOOKS = {
  'lint-staged': `backup=$(git stash create); git stash store -q "$backup"
$LINT || { git reset -q --hard; git stash apply -q --index; git stash drop -q; exit 1; }
git stash drop -q`,
  'pre-commit': `git diff-index --binary $(git write-tree) -- > .git/patch
[ -s .git/patch ] && git checkout -- .
$LINT; code=$?
git diff --quiet || code=1
[ -s .git/patch ] && { git apply .git/patch || { git checkout -- .; git apply .git/patch; }; }
exit $code`,
  'stash and pop': `git stash -q --keep-index
$LINT; code=$?
git reset -q --hard; git stash pop -q --index
exit $code`,
};

async function committing(hook, { parallel = false, prepare } = {}) {
  const lint = heldCommand();
  const repo = Repo.create({ phases: [{ id: 'a', parallel }], rules: {}, files: { 'AGENTS.md': '# Agents\n' } });
  prepare?.(repo);
  const path = writeScript(repo.path('.git/hooks/pre-commit'), `echo $PPID > ${repo.path('.git/pid')}\n${hook}`);
  repo.edit(path, '$LINT', `${lint.command} >/dev/null 2>&1`);
  const [agent, other] = [await repo.agent(), await repo.agent()];
  const { workspace } = await agent.work('a', { 'a.txt': 'work' });
  repo.edit('SPEC.md', '# Spec', '# Spec\nBefore.');
  const reply = agent.try('commit_phase', step('a')).catch(() => {});
  await lint.started();
  const added = await other.call('add_phases', { phases: [{ id: 'b', name: 'B' }] });
  expect(said(added)).toBe('');
  repo.edit('SPEC.md', 'Before.', 'Before. Meanwhile.');
  repo.edit('PLAN.md', 'Phase a', 'Renamed');
  return { repo, agent, other, lint, reply, workspace: repo.at(workspace) };
}

async function expectBothLand({ repo, other, lint }) {
  expect(said(await other.call('get_project_state'))).toBe('');
  expect(repo.git('ls-files', '-t')).not.toMatch(/^S/m);
  lint.release();
  await other.call('complete_phase', done('a'));
  expect(repo.git('show', 'main:PLAN.md')).toMatch(/Renamed.*id: b/s);
  expect(repo.git('show', 'main:SPEC.md')).toContain('Before. Meanwhile.');
  expect(repo.git('show', 'main:a.txt')).toBe('work');
  expectTidy(repo);
}

describe.each(Object.entries(HOOKS))('add_phases and a hand edit during a hook like %s', (name, hook) => {
  test('stay when it fails', { tags: name === 'lint-staged' ? [] : ['slow'] }, async () => {
    const scene = await committing(hook);
    scene.lint.release(1);
    expect((await scene.reply).error.code).toBe('HOOK_FAILED');
    await expectBothLand(scene);
  });

  test('stay when it passes', { tags: 'slow' }, async () => {
    const scene = await committing(hook);
    scene.lint.release();
    expect((await scene.reply).files).toEqual(['a.txt']);
    await expectBothLand(scene);
  });

  test('stay when the server is killed and the hook goes on to fail', { tags: 'slow' }, async () => {
    const scene = await committing(hook);
    await scene.agent.kill();
    scene.lint.release(1);
    await until(() => !isRunning(Number(scene.repo.read('.git/pid'))));
    await expectBothLand(scene);
  });
});

test('they stay in a sparse checkout too', { tags: 'slow' }, async () => {
  const scene = await committing(HOOKS['lint-staged'], {
    prepare: (repo) => repo.git('sparse-checkout', 'set', 'src'),
  });
  scene.lint.release(1);
  await scene.reply;
  await expectBothLand(scene);
});

test.each([false, true])(
  'work that a killed hook had stashed comes back (parallel: %s)',
  { tags: 'slow' },
  async (parallel) => {
    const scene = await committing('git stash -q\n$LINT || exit 1\ngit stash pop -q --index', { parallel });
    expect(scene.workspace.has('a.txt')).toBe(false);
    await scene.agent.kill();
    scene.lint.release(1);
    await until(() => !isRunning(Number(scene.repo.read('.git/pid'))));
    await expectBothLand(scene);
  },
);

test("a hook may stage a control file by name, and a person's own mark stays", { tags: 'slow' }, async () => {
  const repo = Repo.create({ phases: ['a'], rules: {}, files: { 'AGENTS.md': '# Agents\n' } });
  repo.git('update-index', '--skip-worktree', 'SPEC.md');
  writeScript(repo.path('.git/hooks/pre-commit'), 'git add AGENTS.md');
  const agent = await repo.agent();
  await agent.work('a', { 'a.txt': '' });
  expect((await agent.call('commit_phase', step('a'))).files).toEqual(['a.txt']);
  expect(repo.git('ls-files', '-t').match(/^S.*/gm)).toEqual(['S SPEC.md']);
});
