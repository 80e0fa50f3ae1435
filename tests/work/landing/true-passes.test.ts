import { mkdirSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { planOf, Repo } from '../../support/repo.js';
import { done, said, writeScript } from '../../support/watch.js';
import { entriesOf, linesIn } from './queue.js';

const project = (rules, files = {}, phases = ['a', 'b', 'c']) => Repo.create({ phases, rules, files });

async function refusalOf(repo, files, id = 'a') {
  const agent = await repo.agent();
  await agent.work(id, files);
  return agent.refused('complete_phase', done(id));
}

describe('with no word on where the checks run', () => {
  const needsIgnored = { 'main.sh': '. ./lib/util.sh\n', 'lib/util.sh': 'true\n' };

  test('code that needs an ignored file does not land', async () => {
    const repo = project({ verify: 'sh main.sh' }, { '.gitignore': 'lib/\n', 'main.sh': '' });
    expect(await refusalOf(repo, needsIgnored)).toMatchObject({ code: 'VERIFY_FAILED', files: ['lib/util.sh'] });
  });

  test('init has an ignored .env copied, and leaves the checks clean', async () => {
    const Makefile = 'test:\n\t. ./.env && sh main.sh\n';
    const repo = Repo.create({ phases: ['a'], files: { '.gitignore': 'lib/\n.env\n', 'main.sh': '', Makefile } });
    repo.write('.env', 'A=1\n');
    expect(repo.cli(['init', '--json']).json).toMatchObject({ verify: ['make test'], copy: ['.env'] });
    repo.edit('SPEC.md', 'make test', '. ./.env && sh main.sh');
    repo.commitAll('Set up');
    expect(await refusalOf(repo, needsIgnored)).toMatchObject({ code: 'VERIFY_FAILED', base_fails: false });
  });

  test.each([false, true])('a sparse clone has its whole tree checked (parallel: %s)', async (parallel) => {
    const files = { 'in/lib.sh': 'greet() { :; }\n', 'out/main.sh': '. ./in/lib.sh; greet\n' };
    const repo = project({ verify: 'for f in */main.sh; do [ ! -e "$f" ] || sh -e "$f"; done' }, files, [
      { id: 'a', parallel },
    ]);
    repo.git('sparse-checkout', 'set', 'in');
    expect(await refusalOf(repo, { 'in/lib.sh': '' })).toMatchObject({ code: 'VERIFY_FAILED', base_fails: false });
  });
});

test('checks: workspace marks each entry', async () => {
  const repo = project({ checks: 'workspace', verify: 'true' });
  await (await repo.agent()).land('a');
  expect(entriesOf(repo)[0].marks).toEqual([expect.stringContaining('checks: workspace')]);
});

test("checks in the workspace do not see Python's old bytecode", async () => {
  const repo = project(
    { checks: 'workspace', verify: 'test ! -e __pycache__' },
    { '.gitignore': '__pycache__\n', 'a.py': '' },
  );
  expect((await (await repo.agent()).land('a', { 'a.py': '1', '__pycache__/a.pyc': '' })).status).toBe('completed');
});

describe('a tracked file that the checks rewrite', () => {
  const files = { source: 'old\n', generated: 'old\n' };

  test.each([
    ['verify', false],
    ['verify', true],
    ['setup', false],
  ])('lands as it passed, when %s writes it (parallel: %s)', async (key, parallel) => {
    const repo = project({ verify: 'true', [key]: 'cp source generated' }, files, [{ id: 'a', parallel }]);
    const reply = await (await repo.agent()).land('a', { source: 'new\n' });
    expect(repo.git('show', 'main:generated')).toBe('new');
    expect(said(reply)).toContain('(generated)');
    expect(entriesOf(repo)[0].files).toEqual(['generated', 'source']);
    expect(repo.cli(['audit', 'verify']).status).toBe(0);
  });

  test('does not land without a new file that goes with it', async () => {
    const verify = 'for f in schema/*; do mkdir -p gen/$f; touch gen/$f/index.js; done; ls schema > gen/index.js';
    const repo = project({ verify }, { 'schema/a': '', 'gen/schema/a/index.js': '', 'gen/index.js': 'a\n' });
    const agent = await repo.agent();
    await agent.work('a', { 'schema/b': '' });
    const message = expect.stringContaining('neither commits nor ignores: gen/schema/b/index.js');
    expect(await agent.refused('complete_phase', done('a'))).toMatchObject({ code: 'VERIFY_FAILED', message });
    repo.write('gen/schema/b/index.js', '');
    await agent.call('complete_phase', done('a'));
    expect(repo.git('show', 'main:gen/index.js')).toBe('a\nb');
  });

  test('is deleted where the work takes its source away', async () => {
    const repo = project({ verify: 'test -e source || rm -f generated' }, files);
    const agent = await repo.agent();
    await agent.work('a');
    repo.git('rm', '-q', 'source');
    await agent.call('complete_phase', done('a'));
    expect(repo.has('generated')).toBe(false);
  });

  test('is not deleted for a clean-up that swept it away', async () => {
    const repo = project({ verify: 'rm -rf out' }, { 'out/README.md': 'By hand\n' });
    await (await repo.agent()).land('a');
    expect(entriesOf(repo)[0].files).toEqual(['a.txt']);
  });

  test('goes through the gates', async () => {
    const repo = project({ verify: 'cp source generated', protect: ['generated'] }, files);
    expect((await refusalOf(repo, { source: 'new\n' })).code).toBe('REVIEW_REQUIRED');
  });

  test('is named if it never settles', async () => {
    const repo = project({ verify: 'echo run >> generated' }, files);
    expect(await refusalOf(repo, { source: 'new\n' })).toMatchObject({ code: 'DIRTY_TREE', files: ['generated'] });
  });

  test('fails a replay', async () => {
    const repo = project({ verify: 'test ! -e ~/later || echo new > generated' }, files);
    await (await repo.agent()).land('a');
    repo.write('../later', '');
    expect(repo.cli(['audit', 'replay', 'a', '--json']).json.error.message).toContain('not this commit: generated');
  });
});

test('what the checks and setup leave on the base too neither lands nor holds anything up', async () => {
  const rules = { setup: 'echo token > src/local.js', verify: 'touch test/tmp-$$.js; echo run >> ~/runs' };
  const repo = project(rules, { 'src/a.js': '', 'test/a.js': '' });
  const agent = await repo.agent();
  await agent.land('a');
  await agent.land('b');
  expect(entriesOf(repo).map(({ files }) => files)).toEqual([['a.txt'], ['b.txt']]);
  // The base was asked once.
  expect(linesIn(repo)).toHaveLength(3);
  expect(repo.cli(['revert', 'b']).status).toBe(0);
});

test.each([
  ['add', 'touch report.js'],
  ['delete', 'rm -r out'],
])('what later checks %s on the base is still passed over once an earlier one has failed', async (_, command) => {
  const repo = project({ verify: ['test ! -e lint.txt', command] }, { 'out/NOTES.txt': 'By hand\n', 'a.js': '' });
  const agent = await repo.agent();
  await agent.work('a', { 'lint.txt': '' });
  expect(await agent.refused('complete_phase', done('a'))).toMatchObject({ base_fails: false });
  repo.git('mv', 'lint.txt', 'a.txt');
  await agent.call('complete_phase', done('a'));
  expect(entriesOf(repo)[0].files).toEqual(['a.txt']);
});

describe('setup', () => {
  test.each(['clean', 'workspace'])('that builds the code runs for every change (checks: %s)', async (checks) => {
    const files = { '.gitignore': 'out\n', 'bundle.sh': 'cat code > out\n', code: 'true\n' };
    const phases = ['a', 'b'].map((id) => ({ id, parallel: true }));
    const repo = project({ checks, setup: ['sh bundle.sh'], verify: 'sh out' }, files, phases);
    await (await repo.agent()).land('a');
    expect((await refusalOf(repo, { code: 'false\n' }, 'b')).code).toBe('VERIFY_FAILED');
  });

  /** Stands in for the package manager, which would need a registry. */
  function installing(rules, install = 'mkdir -p node_modules && touch node_modules/dep') {
    const manifest = JSON.stringify({ dependencies: { dep: '1' } });
    const repo = project(rules, {
      '.gitignore': 'node_modules\n',
      'package.json': manifest,
      'package-lock.json': '{}',
    });
    writeScript(repo.path('../bin/npm'), `echo "npm $*" >> ~/runs; ${install}`);
    repo.env.PATH = `${repo.path('../bin')}:${repo.env.PATH}`;
    return repo;
  }

  test("is the toolchain's own install where SPEC.md has none, once, and that is said", async () => {
    const repo = installing({ verify: 'test -e node_modules/dep' });
    const agent = await repo.agent();
    expect(said(await agent.land('a'))).toMatch(/SPEC.md has no setup.*npm ci/);
    await agent.land('b');
    expect(linesIn(repo)).toEqual(['npm ci']);
    await agent.land('c', { 'package-lock.json': '{ }' });
    expect(linesIn(repo)).toEqual(['npm ci', 'npm ci']);
  });

  test('is nothing where SPEC.md has an empty list', async () => {
    const repo = installing({ verify: 'true', setup: [] });
    await (await repo.agent()).land('a');
    expect(linesIn(repo)).toEqual([]);
  });

  test('that nobody asked for may fail, if the checks do without it', async () => {
    const repo = installing({ verify: 'test ! -e needs-it' }, 'echo no network; false');
    expect(said(await (await repo.agent()).land('a'))).toContain('"npm ci" failed');
    expect((await refusalOf(repo, { 'needs-it': '' }, 'b')).message).toContain('no network');
  });

  test('that nobody asked for must not be broken by the phase', async () => {
    const repo = installing({ verify: 'true' }, '! grep bogus package-lock.json');
    const refusal = await refusalOf(repo, { 'package-lock.json': '{"bogus":1}' });
    expect(refusal).toMatchObject({ code: 'SETUP_FAILED', base_fails: false });
  });

  test('that nobody asked for must not be broken through the code that it reads', async () => {
    const repo = installing({ verify: 'true' }, 'test ! -e broken.js');
    repo.write('package.json', JSON.stringify({ scripts: { prepare: 'tsc' } }));
    repo.commitAll('Build on install');
    expect(await refusalOf(repo, { 'broken.js': '' })).toMatchObject({ code: 'SETUP_FAILED', base_fails: false });
  });

  test("that nobody asked for must not be broken behind another package's that fails anyway", async () => {
    const repo = installing({ verify: 'true' }, 'test ! -d web && ! grep bogus package-lock.json');
    repo.write('web/package.json', '{}');
    repo.write('web/package-lock.json', '{}');
    repo.commitAll('A second package');
    expect((await refusalOf(repo, { 'web/package-lock.json': '{"bogus":1}' })).code).toBe('SETUP_FAILED');
  });

  test('keeps its install, and repeats only what follows', async () => {
    const repo = installing({ setup: ['npm ci', 'echo build >> ~/runs'], verify: 'test -e node_modules/dep' });
    const agent = await repo.agent();
    await agent.land('a');
    await agent.land('b');
    expect(linesIn(repo)).toEqual(['npm ci', 'build', 'build']);
  });

  test('does not land the lockfile that an install rewrote', async () => {
    const repo = installing({ setup: 'npm ci', verify: 'true' }, 'echo >> package-lock.json');
    await (await repo.agent()).land('a');
    expect(entriesOf(repo)[0].files).toEqual(['a.txt']);
  });
});

describe("another checkout's code", () => {
  test.each(['clean', 'workspace'])('is not reached through PATH (checks: %s)', async (checks) => {
    const repo = Repo.create({ phases: [{ id: 'a', parallel: true }], rules: { checks, verify: 'greet' } });
    writeScript(repo.path('bin/greet'), 'true');
    repo.commitAll('A program');
    repo.env.PATH = `${repo.path('bin')}:${repo.env.PATH}`;
    expect((await refusalOf(repo, { 'bin/greet': '#!/bin/sh\nfalse\n' })).code).toBe('VERIFY_FAILED');
  });

  test.each([
    ['workspace', {}],
    ['clean', { setup: 'ln -s "$PHASELINE_ROOT/node_modules" .' }],
  ])("is refused where Node would find a monorepo's package there (checks: %s)", async (checks, rules) => {
    const files = { '.gitignore': 'node_modules\n', 'package.json': '{"workspaces":["core"]}', 'core/index.js': '' };
    const repo = project({ checks, verify: `node -e "require('core')"`, ...rules }, files, [
      { id: 'a', parallel: true },
    ]);
    mkdirSync(repo.path('node_modules'));
    symlinkSync('../core', repo.path('node_modules/core'));
    expect(await refusalOf(repo, { 'core/index.js': 'throw 1' })).toMatchObject({
      code: 'SETUP_FAILED',
      message: expect.stringContaining(`core from ${repo.path('core')}`),
    });
  });

  test('is refused where a check names a build folder for all checkouts', async () => {
    const repo = project({ verify: 'true cargo test --target-dir ~/shared' }, { 'src/lib.rs': '' });
    expect((await refusalOf(repo, {})).message).toContain('--target-dir ~/shared');
  });
});

test("a submodule's ignored files do not outlive a run", async () => {
  const library = Repo.create({ files: { '.gitignore': '*.o\n' } });
  const repo = project({ verify: 'test -e lib/a.o || cp code lib/a.o; sh lib/a.o' }, { code: 'true\n' });
  repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', library.root, 'lib');
  repo.commitAll('Add the library');
  await (await repo.agent()).land('a');
  expect((await refusalOf(repo, { code: 'false\n' }, 'b')).code).toBe('VERIFY_FAILED');
});

test('a revert under checks: workspace finds what lies beside the repository', async () => {
  const repo = project({ checks: 'workspace', verify: 'cat ../lib/x' });
  repo.write('../lib/x', '');
  await (await repo.agent()).land('a');
  expect(repo.cli(['revert', 'a', '--json']).json.checks).toMatchObject([{ passed: true }]);
  expect(repo.git('worktree', 'list').split('\n')).toHaveLength(1);
});

describe('an incremental build', () => {
  const files = { '.gitignore': 'build/\nother/\n', 'CMakeLists.txt': '', 'a.c': '' };
  const verify =
    'ls build other >> ~/runs 2>/dev/null; echo - >> ~/runs; mkdir -p build other; touch build/CMakeCache.txt other/x';
  const foundBy = async (change) => {
    const repo = project({ verify }, files);
    const agent = await repo.agent();
    await agent.land('a');
    await agent.land('b', change);
    return linesIn(repo).filter((line) => /^(CMakeCache.txt|x)$/.test(line));
  };

  test('is kept, and nothing else is', async () => {
    expect(await foundBy({ 'a.c': 'int a;' })).toEqual(['CMakeCache.txt']);
  });

  test.each(['CMakeLists.txt', 'new.h'])('is dropped for a change to %s', async (path) => {
    expect(await foundBy({ [path]: '\n' })).toEqual([]);
  });
});

describe('a mistake in a safety key', () => {
  test.each([
    ['SPEC.md', 'verfy: "false"'],
    ['SPEC.md', 'verify_command: "false"'],
    ['SPEC.md', 'checks: claen'],
    ['SPEC.md', 'checks: [npm test]'],
    ['SPEC.md', 'protect: { a: b }'],
    ['SPEC.md', 'require_reveiw: true'],
    ['PLAN.md', 'require_review: true'],
  ])('in %s, "%s", stops every landing until it is mended', async (file, line) => {
    const repo = project({ name: 'shop' });
    const agent = await repo.agent();
    await agent.land('a');
    await agent.work('b', { 'b.txt': '' });
    repo.edit(file, '---\n', `---\n${line}\n`);
    const refusal = { code: 'PLAN_INVALID', message: expect.stringMatching(`${file} line 2.*Nothing lands`) };
    expect(await agent.refused('complete_phase', done('b'))).toMatchObject(refusal);
    expect(said(await agent.call('get_project_state'))).toContain('Nothing lands');
    repo.edit(file, `${line}\n`, '');
    expect((await agent.call('complete_phase', done('b'))).status).toBe('completed');
  });

  test('of a phase stops a landing too', async () => {
    const repo = project({}, { 'PLAN.md': planOf([{ id: 'a', verfy: 'false' }]) });
    expect((await refusalOf(repo, {})).code).toBe('PLAN_INVALID');
  });

  test.each([['revert', 'a'], ['run', '--', 'true'], ['validate']])('stops phaseline %s', async (...args) => {
    const repo = project({ verify: 'true' });
    await (await repo.agent()).land('a');
    repo.edit('SPEC.md', 'verify', 'verfy');
    expect(repo.cli(args)).toMatchObject({ status: 1, stderr: expect.stringContaining('Did you mean "verify"?') });
  });

  test('is not found in other words, or in a key that is gone', async () => {
    const repo = project({ project: 'Shop', lang: 'en', brief_changes: 'warn' });
    expect((await (await repo.agent()).land('a')).warnings).toBeUndefined();
  });
});
