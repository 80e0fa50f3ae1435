// @module-tag slow
import { existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { planOf, Repo, specOf, tempFolder, writeFile } from '../../support/repo.js';
import { done, expectTidy, failed, said, stateOf, step, writeScript } from '../../support/watch.js';

const PARALLEL = [{ id: 'a', parallel: true }];

test.each(['master', 'trunk'])('the base may be %s', async (branch) => {
  const repo = Repo.create({ phases: ['a'], branch });
  const { merge_commit } = await (await repo.agent()).land('a');
  expect(repo.git('rev-parse', branch)).toBe(merge_commit);
  expectTidy(repo, branch);
});

test('no commit, a detached HEAD and no identity each get the command that fixes them', async () => {
  const repo = Repo.create({ phases: ['a'], commit: false });
  const agent = await repo.agent();
  expect((await agent.refused('start_phase')).hint).toContain('git commit');
  repo.commitAll('First');
  repo.git('switch', '-q', '--detach');
  expect((await agent.refused('start_phase')).hint).toContain('git switch main');
  repo.git('switch', '-q', 'main');
  await agent.work('a', { 'a.txt': 'a' });
  writeFile(join(repo.env.HOME, '.gitconfig'), '[user]\n\tuseConfigOnly = true\n');
  for (const [tool, args] of [
    ['complete_phase', done('a')],
    ['fail_phase', failed('a')],
  ])
    expect((await agent.refused(tool, args)).hint).toContain('git config user.name');
  repo.git('config', 'user.name', 'Ann');
  repo.git('config', 'user.email', 'ann@example.com');
  await agent.call('complete_phase', done('a'));
  expectTidy(repo);
});

describe('a package of a monorepo', () => {
  test.each([false, true])('has its control files and scopes relative to itself (parallel: %s)', async (parallel) => {
    const files = {
      'packages/api/PLAN.md': planOf([{ id: 'a', parallel, file_scope: ['src'] }]),
      'packages/api/SPEC.md': specOf({ verify: 'test -f src/x.ts' }),
    };
    const repo = Repo.create({ files });
    const agent = await repo.agent({ cwd: repo.path('packages/api') });
    await agent.work('a', { '../web/lost.ts': '1' });
    await agent.call('fail_phase', failed('a'));
    expectTidy(repo);
    const { workspace } = await agent.work('a', { 'src/x.ts': '1', '../web/y.ts': '2' });
    expect(workspace).toMatch(/packages\/api$/);
    const committed = await agent.call('commit_phase', step('a'));
    expect(committed.files).toEqual(['../web/y.ts', 'src/x.ts']);
    expect(said(committed)).toContain('outside file_scope: ../web/y.ts.');
    await agent.call('complete_phase', done('a'));
    expect(repo.has('packages/api/AGENTS.md')).toBe(true);
    expect(repo.has('AGENTS.md')).toBe(false);
    expectTidy(repo);
  });

  test('gets a workspace although nothing of it is committed yet', async () => {
    const repo = Repo.create();
    repo.write('packages/new/PLAN.md', planOf(PARALLEL));
    const { workspace } = await (await repo.agent({ cwd: repo.path('packages/new') })).work('a');
    expect(existsSync(workspace)).toBe(true);
  });
});

test('paths with spaces, Cyrillic, a leading dash or glob characters are exact everywhere', async () => {
  const paths = ['-rf', ':colon', 'app/[id].ts', 'my docs/a b.md', 'отчёт/итог.txt'];
  const repo = Repo.create({
    phases: [{ id: 'a', parallel: true, file_scope: [...paths.slice(0, 3), 'my docs', 'отчёт/*.txt'] }],
    rules: { scope: 'enforce' },
  });
  const agent = await repo.agent();
  await agent.work('a', Object.fromEntries(paths.map((path) => [path, path])));
  expect((await agent.call('commit_phase', step('a'))).files).toEqual(paths);
  await agent.call('complete_phase', done('a'));
  for (const path of paths) expect(repo.read('AGENTS.md')).toContain(path);
  expectTidy(repo);
});

test.each([
  ['complete_phase', done('a')],
  ['fail_phase', failed('a')],
])("a person's staged, unstaged and untracked changes survive %s, outside its commit", async (tool, args) => {
  const repo = Repo.create({ phases: PARALLEL, files: { staged: '1\n', edited: '1\n' } });
  const agent = await repo.agent();
  await agent.work('a', { 'a.txt': 'a' });
  repo.write('staged', '2\n');
  repo.git('add', 'staged');
  for (const path of ['staged', 'edited', 'untracked']) repo.write(path, '3\n');
  await agent.call(tool, args);
  expect(repo.git('status', '--porcelain').split('\n')).toEqual([' M edited', 'MM staged', '?? untracked']);
  expect(repo.git('show', ':staged')).toBe('2');
  expect(repo.read('staged')).toBe('3\n');
  expect(repo.read('edited')).toBe('3\n');
  expect(repo.git('diff', '--name-only', 'main^', 'main')).not.toMatch(/staged|edited|untracked/);
});

test("a person's edit, deletion or ignored file in the way of a landing is named and kept", async () => {
  const repo = Repo.create({ phases: PARALLEL, files: { edited: '1', deleted: '1', '.gitignore': 'local\n' } });
  const agent = await repo.agent();
  await agent.work('a', { edited: '2', deleted: '2', '.gitignore': '', local: 'theirs' });
  repo.write('edited', 'mine');
  rmSync(repo.path('deleted'));
  expect(await agent.refused('complete_phase', done('a'))).toMatchObject({
    code: 'DIRTY_TREE',
    files: ['deleted', 'edited'],
  });
  repo.git('checkout', 'edited', 'deleted');
  repo.write('local', 'mine');
  const before = stateOf(repo);
  expect(await agent.refused('complete_phase', done('a'))).toMatchObject({ code: 'DIRTY_TREE', files: ['local'] });
  expect(repo.read('local')).toBe('mine');
  expect(stateOf(repo)).toEqual(before);
});

describe('a pre-commit hook', () => {
  test('that rejects is heard, keeps what it rewrote, and cannot stop a failure being saved', async () => {
    const repo = Repo.create({ phases: ['a'] });
    writeScript(repo.path('.git/hooks/pre-commit'), 'echo tidied > a.txt; echo "lint: no good"; exit 3');
    const agent = await repo.agent();
    await agent.work('a', { 'a.txt': 'rough' });
    expect(await agent.refused('commit_phase', step('a'))).toMatchObject({
      code: 'HOOK_FAILED',
      message: expect.stringContaining('lint: no good'),
    });
    const { saved_ref } = await agent.call('fail_phase', failed('a'));
    expect(repo.git('show', `${saved_ref}:a.txt`)).toBe('tidied');
    expect(repo.git('show', `${saved_ref}^:a.txt`)).toBe('rough');
    expectTidy(repo);
  });

  test.each(['', '; git add -A'])('that rewrites files%s has its version checked and landed', async (staging) => {
    const repo = Repo.create({ phases: ['a'], rules: { verify: 'grep tidied a.txt' } });
    writeScript(repo.path('.git/hooks/pre-commit'), `echo tidied > a.txt${staging}`);
    await (await repo.agent()).land('a');
    expect(repo.git('show', 'main:a.txt')).toBe('tidied');
    expectTidy(repo);
  });
});

test('signing that wants a passphrase is an error, and signing that works covers the merge', async () => {
  const repo = Repo.create({ phases: ['a'] });
  const signer = join(tempFolder(), 'signer');
  writeScript(signer, 'cat > /dev/null; echo "no passphrase given" >&2; exit 2');
  repo.git('config', 'gpg.program', signer);
  repo.git('config', 'commit.gpgSign', 'true');
  const agent = await repo.agent();
  await agent.work('a', { 'a.txt': 'a' });
  expect((await agent.refused('commit_phase', step('a'))).hint).toContain('signing key');
  writeScript(
    signer,
    `cat > /dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; printf -- '-----BEGIN PGP SIGNATURE-----\\nx\\n-----END PGP SIGNATURE-----\\n'`,
  );
  await agent.call('complete_phase', done('a'));
  for (const commit of ['main', 'main^2']) expect(repo.git('cat-file', 'commit', commit)).toContain('gpgsig');
});

test('a remote that wants a password is an error, never a prompt', async () => {
  const server = createServer((_request, response) => response.writeHead(401, { 'WWW-Authenticate': 'Basic' }).end());
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  onTestFinished(() => void server.close());
  const repo = Repo.create({ phases: ['a'], rules: { remote: 'origin' } });
  repo.git('remote', 'add', 'origin', `http://127.0.0.1:${server.address().port}/shop.git`);
  expect((await (await repo.agent()).refused('start_phase')).code).toBe('REMOTE_UNREACHABLE');
  expect(repo.branches()).toEqual(['main']);
});

test("another program's index.lock is waited for, and never deleted", async () => {
  const repo = Repo.create({ phases: ['a'] });
  const agent = await repo.agent();
  await agent.work('a', { 'a.txt': 'a' });
  repo.write('.git/index.lock', '');
  expect((await agent.refused('commit_phase', step('a'))).code).toBe('REPO_BUSY');
  expect(repo.has('.git/index.lock')).toBe(true);
  setTimeout(() => rmSync(repo.path('.git/index.lock')), 300);
  expect((await agent.call('commit_phase', step('a'))).committed).toBe(true);
});

test('a worktree that was deleted is rebuilt by resume, and a stale folder is set aside', async () => {
  const repo = Repo.create({ phases: PARALLEL });
  const agent = await repo.agent();
  const { workspace } = await agent.work('a', { 'a.txt': 'a' });
  await agent.call('commit_phase', step('a'));
  rmSync(workspace, { recursive: true });
  expect((await agent.refused('commit_phase', step('a'))).hint).toContain('resume');
  writeFile(join(workspace, 'notes.txt'), 'stale');
  const resumed = await agent.call('start_phase', { phase_id: 'a', resume: true });
  expect(repo.at(workspace).read('a.txt')).toBe('a');
  expect(repo.read(`${/moved to (.*)\./.exec(said(resumed))[1]}/notes.txt`)).toBe('stale');
  await agent.call('complete_phase', done('a'));
  expectTidy(repo);
});

test("a branch that is not the phase's own is left alone", async () => {
  const repo = Repo.create({ phases: ['a', { id: 'b', parallel: true }, 'c'] });
  repo.git('branch', 'feature/a');
  repo.git('worktree', 'add', '-q', '-b', 'feature/b', join(tempFolder(), 'elsewhere'));
  const agent = await repo.agent();
  const before = stateOf(repo);
  for (const phase_id of ['a', 'b'])
    expect((await agent.refused('start_phase', { phase_id })).code).toBe('BRANCH_EXISTS');
  expect(stateOf(repo)).toEqual(before);
});

test('a branch named like the prefix is named as the obstacle', async () => {
  const repo = Repo.create({ phases: ['a'] });
  repo.git('branch', 'feature');
  expect(await (await repo.agent()).refused('start_phase')).toMatchObject({
    code: 'BRANCH_EXISTS',
    hint: expect.stringContaining('branch_prefix'),
  });
});

test.each([
  ['complete_phase', done('a')],
  ['fail_phase', failed('a')],
])('after %s, what a link in the worktree pointed at is still there', async (tool, args) => {
  const repo = Repo.create({ phases: PARALLEL, files: { '.gitignore': 'hidden\n' } });
  const outside = repo.at(tempFolder());
  outside.write('precious', '1');
  const agent = await repo.agent();
  const { workspace } = await agent.work('a');
  for (const name of ['link', 'hidden']) symlinkSync(outside.root, join(workspace, name));
  await agent.call(tool, args);
  expect(outside.read('precious')).toBe('1');
  expect(existsSync(workspace)).toBe(false);
});

test('a new worktree has the submodules and the ignored files that copy names', async () => {
  const library = Repo.create({ files: { 'lib.js': 'lib' } });
  const repo = Repo.create({
    phases: PARALLEL,
    rules: { copy: ['.env'], verify: 'test -f .env -a -f vendor/lib.js' },
    files: { '.gitignore': '.env\n' },
  });
  repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', library.root, 'vendor');
  repo.commitAll('Add the library');
  repo.write('.env', 'KEY=1');
  const landed = await (await repo.agent()).land('a');
  expect(landed.warnings).toBeUndefined();
  expect(landed.files_changed).toBe(1);
  expect(repo.read('vendor/lib.js')).toBe('lib');
  expectTidy(repo);
});

test("when the base has moved on, a phase's changed files are only its own", async () => {
  const repo = Repo.create({
    phases: [{ id: 'a', parallel: true, file_scope: ['a.txt'] }],
    rules: { scope: 'enforce' },
  });
  const agent = await repo.agent();
  await agent.work('a', { 'a.txt': 'a' });
  repo.write('theirs.txt', '1');
  repo.commitAll('Meanwhile');
  const changed = async () => (await agent.call('get_phase', { phase_id: 'a' })).changed_files;
  expect(await changed()).toEqual(['a.txt']);
  await agent.call('complete_phase', done('a'));
  expect(await changed()).toEqual(['a.txt']);
});

test('a server started inside a worktree serves its owner if it is ours, and that worktree if not', async () => {
  const repo = Repo.create({ phases: [...PARALLEL, 'b'] });
  const { workspace } = await (await repo.agent()).work('a', { 'deep/a.txt': 'a' });
  const inner = await repo.agent({ cwd: join(workspace, 'deep') });
  await inner.call('complete_phase', done('a'));
  expect((await inner.call('get_project_state')).counts.completed).toBe(1);
  expectTidy(repo);

  const other = repo.at(join(tempFolder(), 'other'));
  repo.git('worktree', 'add', '-q', '-b', 'topic', other.root);
  other.write('SPEC.md', specOf({ base_branch: 'topic' }));
  await (await other.agent()).land('b');
  expect(other.has('b.txt')).toBe(true);
  expect(repo.has('b.txt')).toBe(false);
  expect(other.git('status', '--porcelain')).toBe('');
  expect(repo.git('status', '--porcelain')).toBe('');
});

test("in the middle of someone's merge, or on an unrelated branch, only the plan can be changed", async () => {
  const repo = Repo.create({ phases: ['a', { id: 'b', parallel: true }] });
  const agent = await repo.agent();
  await agent.work('b', { 'b.txt': 'b' });
  repo.git('switch', '-q', '-c', 'topic');
  repo.git('commit', '-q', '--allow-empty', '-m', 'Topic');
  expect((await agent.refused('complete_phase', done('b'))).code).toBe('WRONG_BRANCH');
  expect((await agent.call('update_phase', { phase_id: 'a', name: 'Renamed' })).name).toBe('Renamed');
  repo.git('switch', '-q', 'main');
  repo.git('merge', '-q', '--no-ff', '--no-commit', 'topic');
  for (const [tool, args] of [
    ['complete_phase', done('b')],
    ['fail_phase', failed('b')],
  ])
    expect((await agent.refused(tool, args)).code).toBe('REPO_BUSY');
  expect(repo.has('.git/MERGE_HEAD')).toBe(true);
});

test('outside a repository the tools are listed, and calls say why they cannot work', async () => {
  const repo = Repo.create();
  const cwd = join(tempFolder(), 'plain');
  mkdirSync(cwd);
  const agent = await repo.agent({ cwd });
  expect((await agent.client.listTools()).tools.map(({ name }) => name)).toContain('start_phase');
  expect((await agent.refused('get_project_state')).code).toBe('NOT_A_REPO');
});
