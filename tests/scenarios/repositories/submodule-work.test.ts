import { expect, test } from 'vitest';
import { Repo } from '../../support/repo.js';
import { done, expectTidy, failed, said } from '../../support/watch.js';

function addSubmodule(repo, library, path, ignore) {
  repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', library.root, path);
  if (ignore) repo.git('config', '-f', '.gitmodules', `submodule.${path}.ignore`, ignore);
  repo.commitAll(`Add ${path}`);
}

/** A phase in a project with the submodule `vendor`, which may have the submodule `deep`. */
async function working({ ignore, nested, rules, parallel = true } = {}) {
  const repo = Repo.create({ phases: [{ id: 'a', parallel }], rules });
  const [library, deep] = [0, 1].map(() => Repo.create({ files: { '.gitignore': '*.log\n' } }));
  repo.git('config', '--global', 'protocol.file.allow', 'always');
  if (nested) addSubmodule(library, deep, 'deep', ignore);
  addSubmodule(repo, library, 'vendor', ignore);
  if (nested) repo.git('submodule', 'update', '-q', '--init', '--recursive');
  if (!parallel) repo.write('vendor/README.md', "a person's own");
  const agent = await repo.agent();
  return { repo, agent, workspace: repo.at((await agent.work('a', { 'a.txt': '' })).workspace) };
}

test.each([
  ['dirty', 'vendor/README.md'],
  ['all', 'vendor/README.md'],
  ['untracked', 'vendor/new.js'],
  ['dirty', 'vendor/deep/README.md'],
])('ignore = %s does not hide %s in a worktree', { tags: 'slow' }, async (ignore, path) => {
  const { repo, agent, workspace } = await working({ ignore, nested: path.includes('deep') });
  workspace.write(path, 'edited');
  expect(await agent.refused('complete_phase', done('a'))).toMatchObject({ code: 'DIRTY_TREE', files: ['vendor'] });
  const { trash } = await agent.call('complete_phase', done('a', { allow: ['vendor'] }));
  expect(repo.read(`${trash}/${path}`)).toBe('edited');
});

test("ignore = dirty still spares a person's changes in the root", { tags: 'slow' }, async () => {
  const { repo, agent } = await working({ ignore: 'dirty', parallel: false });
  await agent.call('complete_phase', done('a'));
  expect(repo.read('vendor/README.md')).toBe("a person's own");
});

test.each([
  ['complete_phase', done('a'), 'vendor', 'vendor'],
  ['fail_phase', failed('a'), 'vendor/deep', 'vendor/modules/deep'],
])(
  '%s keeps and names a side branch, a stash and an ignored file',
  { tags: 'slow' },
  async (tool, args, path, name) => {
    const { repo, agent, workspace } = await working({ nested: path !== 'vendor' });
    const inner = workspace.at(path);
    const pinned = inner.git('rev-parse', 'HEAD');
    inner.git('switch', '-qc', 'side');
    inner.write('side.js', 'on the side');
    inner.commitAll('Side');
    inner.git('switch', '-q', '--detach', pinned);
    inner.write('README.md', 'stashed');
    inner.git('stash');
    inner.write('run.log', 'ignored');

    const reply = await agent.call(tool, args);
    expect(said(reply)).toMatch(new RegExp(`${name} \\((side, stash|stash, side)\\)`));
    expect(said(reply)).toContain(`${path}/run.log`);
    expect(repo.read(`${reply.trash}/${path}/run.log`)).toBe('ignored');
    const source = /git fetch (.*)<submodule>/.exec(said(reply))[1] + name;
    for (const [ref, file, text] of [
      ['side', 'side.js', 'on the side'],
      ['stash', 'README.md', 'stashed'],
    ]) {
      repo.at(path).git('fetch', source, ref);
      expect(repo.at(path).git('show', `FETCH_HEAD:${file}`)).toBe(text);
    }
    expectTidy(repo);
  },
);

test('a commit that a submodule was moved away from is kept', { tags: 'slow' }, async () => {
  const { repo, agent, workspace } = await working();
  const commit = workspace.at('vendor').commitAll('Left behind');
  workspace.git('submodule', 'update', '-q');
  const reply = await agent.call('complete_phase', done('a'));
  expect(said(reply)).toContain('vendor (reflog)');
  expect(repo.git(`--git-dir=${reply.trash}/.git-modules/vendor`, '--work-tree=.', 'cat-file', '-t', commit)).toBe(
    'commit',
  );
});

test('submodules with nothing but the output of setup leave no trash', { tags: 'slow' }, async () => {
  const { repo, agent } = await working({ nested: true, rules: { setup: 'touch vendor/a.log vendor/deep/b.log' } });
  expect(said(await agent.call('complete_phase', done('a')))).toBe('');
  expect(repo.has('.phaseline/trash')).toBe(false);
});
