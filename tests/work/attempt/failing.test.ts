// @module-tag slow
import { chmodSync, lstatSync, rmSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Repo } from '../../support/repo.js';
import { done, expectTidy, failed, said, step } from '../../support/watch.js';

async function working(parallel, files = {}, prepare = () => {}) {
  const repo = Repo.create({ phases: [{ id: 'a', parallel }], files });
  prepare(repo);
  const agent = await repo.agent();
  return { repo, agent, workspace: repo.at((await agent.work('a')).workspace) };
}

const park = (agent) => agent.call('update_phase', { phase_id: 'a', status: 'pending' });

function addSubmodule(repo) {
  repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', Repo.create().root, 'vendor');
  repo.commitAll('Add the library');
}

test.each([false, true])(
  'a file that was ignored at the start outlives an attempt that un-ignores it (committed with Git: %s)',
  async (committed) => {
    const { repo, agent } = await working(false, {
      '.gitignore': '.env\ncache/\n',
      '.env': 'KEY=1',
      'cache/data': '1',
    });
    repo.write('.gitignore', '');
    if (committed) repo.commitAll('All of it');
    else expect((await agent.call('commit_phase', step('a'))).files).toEqual(['.gitignore']);
    await agent.call('fail_phase', failed('a'));
    expect(repo.read('.env')).toBe('KEY=1');
    expect(repo.read('cache/data')).toBe('1');
    expectTidy(repo);
  },
);

describe.each([false, true])('parallel: %s', (parallel) => {
  test("what only the attempt's own ignore rules hide, and nested repositories, move to the trash", async () => {
    const { repo, agent, workspace } = await working(parallel, { 'settings.json': 'old' });
    workspace.write('.gitignore', 'node_modules\n*.log\nsettings.json\n');
    workspace.git('rm', '-q', '--cached', 'settings.json');
    const hidden = ['node_modules/x/i.js', 'logs/run.log', 'settings.json', 'nested/file'];
    for (const path of hidden) workspace.write(path, path);
    workspace.git('init', '-q', 'nested');
    const { trash } = await agent.call('fail_phase', failed('a'));
    expect(hidden.map((path) => repo.read(`${trash}/${path}`))).toEqual(hidden);
    expect(repo.has(`${trash}/nested/.git`)).toBe(true);
    expect(repo.read('settings.json')).toBe('old');
    expectTidy(repo);
  });

  test('parking says what it moved to the trash', async () => {
    const { repo, agent, workspace } = await working(parallel);
    workspace.git('init', '-q', 'nested');
    expect(said(await park(agent))).toContain('.phaseline/trash/a-1');
    expect(repo.has('.phaseline/trash/a-1/nested/.git')).toBe(true);
  });

  test('a nested repository that was committed with Git keeps its own history', async () => {
    const { repo, agent, workspace } = await working(parallel);
    workspace.git('clone', '-q', Repo.create().root, 'nested');
    workspace.commitAll('All of it');
    expect(await agent.refused('complete_phase', done('a'))).toMatchObject({ code: 'UNSAFE_FILES', files: ['nested'] });
    const { trash } = await agent.call('fail_phase', failed('a'));
    expect(repo.at(`${trash}/nested`).git('log', '--format=%s')).toBe('Initial commit');
    expectTidy(repo);
  });

  test.each([
    ['complete_phase', done('a')],
    ['fail_phase', failed('a')],
  ])('files, folders and links that swapped places come through %s', async (tool, args) => {
    const files = { file: 'f', 'folder/x': 'x', 'linked/x': 'x', 'run.sh': '' };
    const { repo, agent, workspace } = await working(parallel, files, (repo) => {
      symlinkSync('folder', repo.path('link'));
      repo.commitAll('Link');
    });
    for (const path of ['file', 'folder', 'linked', 'link']) rmSync(workspace.path(path), { recursive: true });
    for (const path of ['file/x', 'folder', 'link/x']) workspace.write(path, 'new');
    symlinkSync('file', workspace.path('linked'));
    chmodSync(workspace.path('run.sh'), 0o755);
    const { saved_ref = 'main', trash } = await agent.call(tool, args);
    const tree = repo
      .git('ls-tree', '-r', '--format=%(objectmode) %(path)', saved_ref)
      .split('\n')
      .filter((line) => !line.endsWith('.md'));
    expect(tree).toEqual(['100644 file/x', '100644 folder', '100644 link/x', '120000 linked', '100755 run.sh']);
    expect(trash).toBe(undefined);
    expect(lstatSync(repo.path('link')).isSymbolicLink()).toEqual(tool === 'fail_phase');
    expectTidy(repo);
  });

  test.each([false, true])('content that was only staged is saved (parked first: %s)', async (parked) => {
    const { repo, agent, workspace } = await working(parallel);
    for (const path of ['README.md', 'gone.txt']) workspace.write(path, 'only staged');
    workspace.git('add', 'README.md', 'gone.txt');
    workspace.write('README.md', 'on disk');
    rmSync(workspace.path('gone.txt'));
    if (parked) await park(agent).then(() => agent.work('a'));
    const { saved_ref } = await agent.call('fail_phase', failed('a'));
    expect(repo.git('show', `${saved_ref}:README.md`)).toBe('on disk');
    expect(repo.git('log', '-p', saved_ref, '--', 'README.md', 'gone.txt').match(/^\+only staged/gm)).toHaveLength(2);
    expectTidy(repo);
  });

  test("a submodule's commits and edits outlive a failed attempt", async () => {
    const { repo, agent, workspace } = await working(parallel, {}, addSubmodule);
    const inner = workspace.at('vendor');
    inner.write('fix.js', 'committed');
    const commit = inner.commitAll('Fix');
    inner.write('draft.js', 'uncommitted');
    const reply = await agent.call('fail_phase', failed('a'));
    const [kept, gitDir] = parallel
      ? [`${reply.trash}/vendor`, `${reply.trash}/.git-modules/vendor`]
      : ['vendor', '.git/modules/vendor'];
    expect(repo.read(`${kept}/draft.js`)).toBe('uncommitted');
    expect(repo.git(`--git-dir=${gitDir}`, '--work-tree=.', 'show', `${commit}:fix.js`)).toBe('committed');
    expect(said(reply)).toContain('vendor');
  });

  test('a commit made in a submodule lands with the phase', async () => {
    const { repo, agent, workspace } = await working(parallel, {}, addSubmodule);
    workspace.write('vendor/fix.js', 'fix');
    const commit = workspace.at('vendor').commitAll('Fix');
    const reply = await agent.call('complete_phase', done('a'));
    if (parallel) repo.git(.../git (submodule.*)/.exec(said(reply))[1].split(' '));
    expect(repo.git('rev-parse', 'main:vendor')).toBe(commit);
    expect(repo.at('vendor').git('show', `${commit}:fix.js`)).toBe('fix');
    expectTidy(repo);
  });

  test('edits in a submodule that no commit holds do not pass for verified work', async () => {
    const { agent, workspace } = await working(parallel, {}, addSubmodule);
    workspace.write('vendor/README.md', 'what makes the checks pass');
    expect(await agent.refused('complete_phase', done('a'))).toMatchObject({ code: 'DIRTY_TREE', files: ['vendor'] });
  });

  test('repeating the call is harmless', async () => {
    const { repo, agent, workspace } = await working(parallel);
    workspace.write('a.txt', 'lost?\n');
    const first = await agent.call('fail_phase', failed('a'));
    expect(await agent.call('fail_phase', failed('a'))).toEqual({ ...first, already: true });
    expect(repo.git('rev-list', '--count', 'main')).toBe('2');
  });
});

test('a phase that lands after another moved a submodule does not move it back', async () => {
  const repo = Repo.create({
    phases: ['a', 'b'].map((id) => ({ id, parallel: true })),
    rules: { verify: 'test -f vendor/fix.js' },
  });
  addSubmodule(repo);
  const agent = await repo.agent();
  await agent.work('b', { 'b.txt': 'b' });
  const { workspace } = await agent.work('a', { 'vendor/fix.js': 'fix' });
  const commit = repo.at(`${workspace}/vendor`).commitAll('Fix');
  for (const id of ['a', 'b']) await agent.call('complete_phase', done(id));
  expect(repo.git('rev-parse', 'main:vendor')).toBe(commit);
});

test('work that an agent left on a detached HEAD in its worktree is saved', async () => {
  const { repo, agent, workspace } = await working(true);
  workspace.write('on-branch', '1');
  const onBranch = workspace.commitAll('On the branch');
  workspace.git('switch', '-q', '--detach', 'main');
  workspace.write('detached', '1');
  const detached = workspace.commitAll('Detached');
  expect((await agent.refused('complete_phase', done('a'))).code).toBe('WRONG_BRANCH');
  const { saved_ref } = await agent.call('fail_phase', failed('a'));
  expect(repo.git('rev-list', saved_ref).split('\n')).toEqual(expect.arrayContaining([onBranch, detached]));
  expectTidy(repo);
});

test('no tool lifts a lock or gets round it', async () => {
  const repo = Repo.create({
    phases: [
      { id: 'a', status: 'failed', attempts: 3 },
      { id: 'b', depends_on: ['a'] },
    ],
  });
  const agent = await repo.agent();
  await agent.call('update_phase', { phase_id: 'a', status: 'pending' });
  for (const [tool, args] of [
    ['start_phase', { phase_id: 'a' }],
    ['update_phase', { phase_id: 'a', status: 'skipped' }],
    ['update_phase', { phase_id: 'b', depends_on: [] }],
  ])
    expect((await agent.refused(tool, args)).code).toBe('PHASE_LOCKED');
  expect(await agent.refused('update_phase', { phase_id: 'a', attempts: 0 })).toMatchObject({
    code: 'INVALID_ARGUMENT',
  });
  expect(repo.cli(['unlock', 'a', '--json'], { env: { CLAUDECODE: '1' } }).json.error.code).toBe('PHASE_LOCKED');
  expect(repo.cli(['unlock', 'a', '--json']).json.locked).toBe(false);
});
