import { execFileSync, spawn } from 'node:child_process';
import { existsSync, renameSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parallel, scripted, statuses } from '../features/runner/scripted.js';
import { Repo, tempFolder } from '../support/repo.js';
import { done, failed, said, until, writeScript } from '../support/watch.js';

const slow = { tags: 'slow' };
const phases = ['a', 'b'].map((id) => ({ id, parallel: true }));

/** Prunes as a container does that has the repository, and sees none of its worktrees. */
function pruneUnseen(repo) {
  const tops = [...repo.git('worktree', 'list', '--porcelain').matchAll(/^worktree (.+)/gm)]
    .slice(1)
    .map(([, top]) => top);
  for (const top of tops) renameSync(top, `${top}.unseen`);
  repo.git('worktree', 'prune');
  for (const top of tops) renameSync(`${top}.unseen`, top);
  return tops;
}

test("git worktree prune leaves a phase's worktree and the clean checkout on record", slow, async () => {
  const repo = Repo.create({ phases, rules: { verify: ['true'] } });
  const agent = await repo.agent();
  await agent.land('a');
  await agent.work('b', { 'b.txt': 'b\n' });
  const before = repo.git('worktree', 'list');
  expect(pruneUnseen(repo)).toHaveLength(2);
  expect(repo.git('worktree', 'list')).toBe(before);
});

test('a worktree whose record is gone is attached again, and all its work lands', async () => {
  const repo = Repo.create({ phases, files: { 'old.txt': 'old\n' } });
  const agent = await repo.agent();
  const { workspace } = await agent.work('a', { 'first.txt': 'first\n' });
  await agent.call('commit_phase', { phase_id: 'a', commit_message: 'First' });
  repo.at(workspace).write('second.txt', 'second\n');
  rmSync(join(workspace, 'old.txt'));
  repo.git('worktree', 'unlock', workspace);
  pruneUnseen(repo);
  expect(said(await agent.call('complete_phase', done('a')))).toContain('attached again');
  expect(repo.git('ls-tree', '--name-only', 'main').match(/\w+\.txt/g)).toEqual(['first.txt', 'second.txt']);
  expect(existsSync(workspace)).toBe(false);
  expect(repo.has('.phaseline/trash')).toBe(false);
  expect(repo.branches()).toEqual(['main']);
});

test('attaching a worktree again survives kill -9', slow, async () => {
  const repo = Repo.create({ phases });
  const agent = await repo.agent();
  await agent.work('a', { 'a.txt': 'a\n' });
  rmSync(repo.path('.git/worktrees'), { recursive: true });
  // Git runs this while it makes the new record, and its parent is phaseline.
  const hook = writeScript(repo.path('.git/hooks/post-index-change'), 'kill -9 $(ps -o ppid= -p $PPID)');
  expect(repo.cli(['status']).status).toBe(null);
  rmSync(hook);
  await agent.call('complete_phase', done('a'));
  expect(repo.read('a.txt')).toBe('a\n');
  expect(repo.branches()).toEqual(['main']);
  expect(repo.git('worktree', 'list').split('\n')).toHaveLength(1);
});

test('the files that a sparse worktree lacks do not land as deleted once it is attached again', slow, async () => {
  const repo = Repo.create({ phases, files: { 'in/a.txt': 'in\n', 'out/b.txt': 'out\n' } });
  repo.git('sparse-checkout', 'set', 'in');
  const agent = await repo.agent();
  await agent.work('a', { 'in/new.txt': 'new\n' });
  rmSync(repo.path('.git/worktrees'), { recursive: true });
  await agent.call('complete_phase', done('a'));
  expect(repo.git('ls-tree', '-r', '--name-only', 'main', 'in', 'out')).toBe('in/a.txt\nin/new.txt\nout/b.txt');
});

test('a clean checkout whose record is gone is made anew', slow, async () => {
  const repo = Repo.create({ phases, rules: { verify: ['test -f a.txt'] } });
  const agent = await repo.agent();
  await agent.land('a');
  rmSync(repo.path('.git/worktrees'), { recursive: true, force: true });
  expect((await agent.land('b')).status).toBe('completed');
  expect(repo.git('worktree', 'list')).toContain('phaseline/checks/');
});

test('a reused worktree does not blame a phase for the commit of the one that was parked there', slow, async () => {
  const repo = Repo.create({ phases, rules: { reuse_worktrees: true } });
  const agent = await repo.agent();
  const { workspace } = await agent.work('a', { 'a.txt': 'a\n' });
  await agent.call('update_phase', { phase_id: 'a', status: 'pending' });
  expect((await agent.work('b', { 'b.txt': 'b\n' })).workspace).toBe(workspace);
  await agent.work('a');
  expect(said(await agent.call('complete_phase', done('b')))).not.toContain('detached');
  expect(repo.git('for-each-ref', 'refs/phaseline/detached')).toBe('');
});

/** A Git that prunes all unreachable objects once, right after the `nth` command that makes a tree or a commit. */
function pruningGit(repo) {
  const [bin, real] = [tempFolder(), execFileSync('which', ['git'], { encoding: 'utf8' }).trim()];
  const notes = repo.at(bin);
  writeScript(
    join(bin, 'git'),
    [
      `"${real}" "$@"; code=$?`,
      'case " $* " in *" write-tree "*|*" commit-tree "*|*" merge-tree "*)',
      `  left=$(($(cat "${bin}/left" 2>/dev/null || echo 0) - 1)); echo $left > "${bin}/left"`,
      `  [ $left != 0 ] || env -u GIT_INDEX_FILE -u GIT_WORK_TREE "${real}" -C "${repo.root}" gc -q --prune=now;;`,
      'esac; exit $code',
    ].join('\n'),
  );
  return {
    env: { PATH: bin + delimiter + repo.env.PATH },
    after: (nth) => notes.write('left', `${nth}\n`),
    hasPruned: () => Number(notes.read('left')) <= 0,
  };
}

test.for([
  ['complete_phase', done('a'), 'completed'],
  ['fail_phase', failed('a'), 'failed'],
  ['update_phase', { phase_id: 'a', status: 'deferred' }, 'deferred'],
])('%s goes through git gc --prune=now after any object that it makes', slow, async ([tool, args, status]) => {
  for (let nth = 1; ; nth++) {
    const repo = Repo.create({ phases });
    const git = pruningGit(repo);
    const agent = await repo.agent({ env: git.env, cold: true });
    await agent.work('a', { 'a.txt': 'a\n' });
    git.after(nth);
    await agent.call(tool, args);
    expect(repo.read('PLAN.md')).toContain(`status: ${status}`);
    expect(repo.git('log', '--all', '--format=', '--name-only', '--', 'a.txt')).toBe('a.txt');
    repo.git('fsck', '--no-dangling');
    await agent.close();
    if (!git.hasPruned()) return expect(nth).toBeGreaterThan(2);
  }
});

test('a run lands every phase although each run of its checks prunes the repository', slow, () => {
  const ids = ['a', 'b', 'c', 'd'];
  // The batch that has "c" fails, so the commits of its stack are needed again after a prune.
  const verify = ['git reflog expire --expire=now --all && git gc -q --prune=now; ! grep -qs broken c.txt'];
  const repo = Repo.create({ phases: ids.map((id) => parallel(id)), rules: { verify } });
  const body = `waitFor(() => ${JSON.stringify(ids)}.every(noted));
    work(id + '.txt', id === 'c' && !noted('tried') ? 'broken' : id);
    if (id === 'c') fs.writeFileSync(note('tried'), '');`;
  expect(repo.cli(scripted(body).args('-j', '4'))).toMatchObject({ status: 0 });
  expect(Object.values(statuses(repo))).toEqual(ids.map(() => 'completed'));
  repo.git('fsck', '--no-dangling');
});

test('no branch moves while git gc --prune=now is at work', slow, async () => {
  const repo = Repo.create({ phases });
  const agent = await repo.agent();
  await agent.work('a', { 'a.txt': 'a\n' });
  // gc packs the refs while it holds its lock, and this hook keeps it there until it is let go.
  const [hooks, tips] = [repo.at(tempFolder()), () => repo.git('for-each-ref', 'refs/heads')];
  writeScript(
    hooks.path('reference-transaction'),
    `cd "${hooks.root}"; touch held; until [ -f go ]; do sleep 0.05; done`,
  );
  const gc = spawn('git', ['-c', `core.hooksPath=${hooks.root}`, 'gc', '-q', '--prune=now'], {
    cwd: repo.root,
    env: repo.env,
  });
  onTestFinished(() => void gc.kill());
  await until(() => hooks.has('held'));
  const before = tips();
  const impatient = await repo.agent({ env: { PHASELINE_PATIENCE: '1' }, cold: true });
  expect((await impatient.call('complete_phase', done('a'))).status).toBe('verifying');
  expect(tips()).toEqual(before);
  expect(repo.at('.phaseline/worktrees/a').git('status', '--porcelain')).toBe('?? a.txt');
  hooks.write('go', '');
  expect((await agent.call('complete_phase', done('a'))).status).toBe('completed');
  repo.git('fsck', '--no-dangling');
});
