// @module-tag slow
import { readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { planOf, Repo, specOf } from '../../support/repo.js';
import { done, heldCommand, said } from '../../support/watch.js';
import { CHECK, entriesOf, linesIn } from './queue.js';

const clean = (rules, more = {}) =>
  Repo.create({ phases: ['a', 'b', 'c', 'd'], rules: { checks: 'clean', ...rules }, ...more });
const cacheOf = ({ env }) => join(env.HOME, '.cache/phaseline/checks');
const checkoutOf = (repo) => repo.at(join(cacheOf(repo), readdirSync(cacheOf(repo))[0]));

describe('the clean checkout', () => {
  test('lacks an ignored file that the code needs, and the hint names it', async () => {
    const repo = clean({ verify: 'sh src/main.sh' }, { files: { '.gitignore': 'lib/\n' } });
    const agent = await repo.agent();
    await agent.work('a', { 'src/main.sh': '. ./src/lib/util.sh\n', 'src/lib/util.sh': 'true\n' });
    expect(await agent.refused('complete_phase', done('a'))).toMatchObject({
      code: 'VERIFY_FAILED',
      hint: expect.stringContaining('src/lib/util.sh'),
    });
    repo.write('.gitignore', '/lib/\n');
    await agent.call('complete_phase', done('a', { allow: ['src/lib/util.sh'] }));
    expect(repo.git('ls-files', 'src')).toBe('src/lib/util.sh\nsrc/main.sh');
  });

  test('keeps the usage that a call with failing checks reported', async () => {
    const repo = clean({ verify: 'test ! -e BAD' });
    const agent = await repo.agent();
    await agent.work('a', { BAD: '' });
    await agent.refused('complete_phase', done('a', { usage: { input_tokens: 7 } }));
    rmSync(repo.path('BAD'));
    await agent.call('complete_phase', done('a'));
    expect(entriesOf(repo)[0].usage).toEqual({ input_tokens: 7 });
  });

  test('runs the committed check script, not one that skip-worktree hides', async () => {
    const repo = clean({ verify: 'sh check.sh' }, { files: { 'check.sh': 'test ! -e BAD\n' } });
    const agent = await repo.agent();
    await agent.work('a', { BAD: '' });
    repo.git('update-index', '--skip-worktree', 'check.sh');
    repo.write('check.sh', 'true\n');
    expect((await agent.refused('complete_phase', done('a'))).code).toBe('VERIFY_FAILED');
  });

  test('stays warm, keeps nothing of the last checks, and is set up again when its inputs change', async () => {
    const rules = {
      copy: ['.env'],
      setup_inputs: ['package.json'],
      setup: 'echo setup >> "$HOME/runs"; mkdir -p deps; cp package.json deps/',
      teardown: 'echo teardown >> "$HOME/runs"',
      verify:
        'cmp package.json deps/package.json && cmp .env "$PHASELINE_ROOT/.env" && mkdir out && test ! -e stray && touch stray',
    };
    const repo = clean(rules, { files: { '.gitignore': 'deps/\nout/\n.env\n', 'package.json': '{}' } });
    repo.write('.env', 'A=1\n');
    const agent = await repo.agent();
    await agent.land('a');
    await agent.land('b');
    expect(linesIn(repo)).toEqual(['setup']);
    await agent.land('c', { 'package.json': '{ }' });
    repo.write('.env', 'A=2\n');
    await agent.land('d');
    expect(linesIn(repo)).toEqual(['setup', 'teardown', 'setup', 'teardown', 'setup']);
    expect(repo.has('deps')).toBe(false);
    expect(repo.git('status', '--porcelain')).toBe('');
  });

  test('is rebuilt however it was damaged', async () => {
    const damages = [
      (kept) => rmSync(kept.root, { recursive: true }),
      (kept) => rmSync(kept.path('.git')),
      (kept) => rmSync(kept.path('deps/x')),
      (kept) => kept.write('deps/x', 'edited'),
      (kept) => kept.write('deps/y', 'added'),
      (kept) => writeFileSync(join(kept.git('rev-parse', '--git-dir'), 'index'), 'torn'),
      (kept) => kept.git('switch', '-qc', 'mine'),
      () => {},
    ];
    const phases = damages.map((_, n) => `p${n}`);
    const repo = clean(
      { setup: 'mkdir deps; touch deps/x', verify: 'test -e deps/x -a ! -s deps/x -a ! -e deps/y' },
      { phases, files: { '.gitignore': 'deps/\n' } },
    );
    const agent = await repo.agent();
    for (const [n, damage] of damages.entries()) {
      expect(await agent.land(phases[n])).toMatchObject({ status: 'completed' });
      damage(checkoutOf(repo));
    }
    expect(repo.git('ls-tree', '--name-only', 'mine')).not.toContain('p7.txt');
    expect(repo.git('worktree', 'list').split('\n')).toHaveLength(2);
  });

  test('does not pass on what setup built from earlier code', async () => {
    const manifest = { name: 'p', version: '1.0.0', scripts: { prepare: 'mkdir -p dist && cp main.sh dist/' } };
    const files = { '.gitignore': 'dist/\n', 'package.json': JSON.stringify(manifest), 'main.sh': 'true' };
    const setup = 'npm install --no-package-lock --offline --no-audit';
    const agent = await clean({ setup, verify: 'sh dist/main.sh' }, { files }).agent();
    await agent.land('a');
    await agent.work('b', { 'main.sh': 'false' });
    expect((await agent.refused('complete_phase', done('b'))).code).toBe('VERIFY_FAILED');
  });

  test.each(['**/yarn.lock', '../yarn.lock'])('is set up again for a lockfile above the project: %j', async (input) => {
    const rules = {
      checks: 'clean',
      setup: 'echo setup >> ~/runs',
      verify: 'true',
      setup_inputs: [input],
    };
    const repo = Repo.create({ files: { 'app/PLAN.md': planOf(['a', 'b', 'c']), 'app/SPEC.md': specOf(rules) } });
    const agent = await repo.at('app').agent();
    await agent.land('a');
    await agent.land('b', { '../other/package.json': '{}' });
    await agent.land('c', { '../yarn.lock': '' });
    expect(linesIn(repo)).toHaveLength(2);
  });

  test('gets a submodule that a phase adds', async () => {
    const library = Repo.create();
    const repo = clean({ verify: 'test ! -e .gitmodules || test -e lib/README.md' });
    const agent = await repo.agent();
    await agent.land('a');
    await agent.work('b');
    repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', library.root, 'lib');
    expect(await agent.call('complete_phase', done('b'))).toMatchObject({ status: 'completed' });
  });

  test('names the way on when its folder cannot be made', async () => {
    const repo = clean({ verify: 'true' });
    repo.write('../.cache', 'a file');
    const agent = await repo.agent();
    await agent.work('a', { 'a.txt': '' });
    expect(await agent.refused('complete_phase', done('a'))).toMatchObject({
      code: 'WRITE_FAILED',
      hint: expect.stringContaining('XDG_CACHE_HOME'),
    });
  });

  test('follows a project that moved, and doctor --fix drops it', async () => {
    const repo = clean({ verify: CHECK });
    await (await repo.agent()).land('a');
    const moved = repo.at('../moved');
    renameSync(repo.root, moved.root);
    await (await moved.agent()).land('b');
    expect(readdirSync(cacheOf(repo))).toEqual([expect.stringMatching(/^moved-/)]);
    expect(moved.cli(['doctor']).stdout).toContain(checkoutOf(repo).root);
    expect(moved.cli(['doctor', '--fix'])).toMatchObject({ status: 0 });
    expect(readdirSync(cacheOf(repo))).toEqual([]);
    expect(moved.git('worktree', 'list').split('\n').length).toBe(1);
  });

  test('a setup that the phase broke is its failure, and the next phase is set up anew', async () => {
    const repo = clean({ setup: 'grep -q good package.json', verify: CHECK }, { files: { 'package.json': 'good' } });
    const agent = await repo.agent();
    await agent.work('a', { 'package.json': 'bad' });
    expect((await agent.refused('complete_phase', done('a'))).code).toBe('SETUP_FAILED');
    repo.write('package.json', 'good again');
    await agent.call('complete_phase', done('a'));
  });

  test('serves a project in a subfolder, and remembers a pass whatever happens to the plan', async () => {
    const repo = Repo.create({
      files: {
        'app/PLAN.md': '---\nphases:\n  - id: a\n    name: A\n---\n',
        'app/SPEC.md': `---\nchecks: clean\nrequire_review: true\nverify: test -e a.txt && echo run >> ~/runs\n---\n`,
      },
    });
    const app = repo.at('app');
    const agent = await app.agent();
    await agent.work('a', { 'a.txt': '' });
    await agent.refused('complete_phase', done('a'));
    app.write('PLAN.md', `${app.read('PLAN.md')}More prose\n`);
    app.commitAll('The plan');
    await agent.refused('complete_phase', done('a'));
    expect(linesIn(repo)).toEqual(['run']);
    repo.write('outside.txt', '');
    await agent.refused('complete_phase', done('a'));
    expect(linesIn(repo)).toEqual(['run', 'run']);
  });
});

describe.each(['workspace', 'clean'])('checks: %s', (checks) => {
  test('a pass on a retry is marked, and the retries are bounded', async () => {
    const verify = 'test -e a.txt || exit 0; echo run >> "$HOME/runs"; test $(wc -l < "$HOME/runs") -ge 4';
    const repo = clean({ checks, verify, verify_retries: 1 });
    const agent = await repo.agent();
    await agent.work('a', { 'a.txt': '' });
    expect((await agent.refused('complete_phase', done('a'))).message).toContain('the last of 2 tries');
    await agent.call('complete_phase', done('a'));
    expect(entriesOf(repo)[0].checks).toMatchObject([{ passed: true, retry: 1 }]);
    expect(repo.read('AGENTS.md')).toContain('passed on retry 1');
  });

  test('a cancelled call ends the checks, and the phase keeps running', async () => {
    const check = heldCommand();
    const repo = clean({ checks, verify: check.command });
    const agent = await repo.agent();
    await agent.work('a', { 'a.txt': '' });
    const cancel = new AbortController();
    const reply = agent.try('complete_phase', done('a'), { signal: cancel.signal }).catch(() => 'cancelled');
    await check.started();
    cancel.abort();
    await check.gone();
    expect(await reply).toBe('cancelled');
    expect((await agent.call('get_phase', { phase_id: 'a' })).status).toBe('in_progress');
    check.release();
    expect(await agent.call('complete_phase', done('a'))).toMatchObject({ status: 'completed' });
    expect(check.runs()).toBe(2);
  });

  test('the checks run before a person is asked, once, and show tells of them', async () => {
    const repo = clean({ checks, verify: 'ls BAD good 2>/dev/null >> ~/runs; test ! -e BAD', require_review: true });
    const agent = await repo.agent();
    await agent.work('a', { BAD: '' });
    expect((await agent.refused('complete_phase', done('a'))).code).toBe('VERIFY_FAILED');
    renameSync(repo.path('BAD'), repo.path('good'));
    const report = { phase_id: 'a', summary: 'Wrote the parser', problems: 'It is slow' };
    expect((await agent.refused('complete_phase', report)).code).toBe('REVIEW_REQUIRED');
    expect(repo.cli(['show', 'a']).stdout).toMatch(/Wrote the parser.*It is slow.*test ! -e BAD: passed in/s);
    repo.cli(['approve', 'a']);
    await agent.call('complete_phase', report);
    expect(linesIn(repo)).toHaveLength(2);
  });
});

test("a pass while a person had switched the root to main is not the phase's", async () => {
  const [before, after] = [heldCommand(), heldCommand()];
  const repo = clean({ checks: 'workspace', verify: `${before.command} && test ! -e BAD && ${after.command}` });
  const agent = await repo.agent();
  await agent.work('a', { BAD: '' });
  const reply = agent.try('complete_phase', done('a'));
  await before.started();
  repo.git('switch', '-q', 'main');
  before.release();
  await after.started();
  repo.git('switch', '-q', '-');
  after.release();
  expect((await reply).error.code).toBe('VERIFY_FAILED');
});

describe('prove', () => {
  const verify = 'for test in tests/*; do sh "$test" || exit 1; done';
  const proving = (more, rules) =>
    clean({ verify, prove: ['tests/**'], ...rules }, { files: { 'tests/old': 'true\n' }, ...more });

  test('takes tests that fail without the change, and any clone can replay that', async () => {
    const repo = proving({}, { setup: 'echo setup >> ~/runs' });
    const agent = await repo.agent();
    await agent.work('a', { feature: '' });
    expect(await agent.refused('complete_phase', done('a'))).toMatchObject({
      code: 'PROOF_FAILED',
      message: expect.stringContaining('no test file'),
    });
    repo.write('tests/new', 'true\n');
    expect(await agent.refused('complete_phase', done('a'))).toMatchObject({
      code: 'PROOF_FAILED',
      message: expect.stringContaining('tests/new'),
    });
    repo.write('tests/new', 'false\n');
    expect((await agent.refused('complete_phase', done('a'))).code).toBe('VERIFY_FAILED');
    repo.write('tests/new', 'test -e feature || test -e ~/easy\ntest $? = 0 -a ! -e ~/hard\n');
    await agent.call('complete_phase', done('a'));
    const [entry] = entriesOf(repo);
    expect(entry.proof).toEqual({ command: verify, tests: ['tests/new'] });
    expect(entry.marks).toBeUndefined();

    const clone = repo.clone();
    const setups = linesIn(repo).length;
    expect(clone.cli(['audit', 'replay', entry.id, '--dry-run']).stdout).toMatch(
      /setup +echo setup.*check +for test.*proof/s,
    );
    expect(linesIn(repo)).toHaveLength(setups);
    expect(clone.cli(['audit', 'replay', 'a'])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/check +for.*passed in.*fails on the base/s),
    });
    for (const [file, code] of [
      ['easy', 'PROOF_FAILED'],
      ['hard', 'VERIFY_FAILED'],
    ]) {
      repo.write(`../${file}`, '');
      expect(clone.cli(['audit', 'replay', 'a', '--json'])).toMatchObject({ status: 1, json: { error: { code } } });
    }
    expect(clone.cli(['audit', 'replay', 'b', '--json']).json.error.code).toBe('INVALID_ARGUMENT');
    expect(clone.git('worktree', 'list').split('\n').length).toBe(1);
    expect(clone.git('status', '--porcelain')).toBe('');
  });

  test("lets a refactoring through on a person's review, or with prove: [], and says so", async () => {
    const repo = proving({ phases: ['a', { id: 'b', prove: [] }] });
    const agent = await repo.agent();
    await agent.work('a', { tidy: '' });
    await agent.refused('complete_phase', done('a'));
    await agent.call('set_approval', { phase_id: 'a', approval_status: 'approved' });
    expect((await agent.refused('complete_phase', done('a'))).code).toBe('PROOF_FAILED');
    repo.cli(['approve', 'a']);
    await agent.call('complete_phase', done('a'));
    await agent.land('b');
    expect(entriesOf(repo).map(({ marks }) => marks.join())).toEqual([
      expect.stringContaining('review'),
      expect.stringContaining('prove: []'),
    ]);
  });

  test('on a phase alone brings clean checks with it, and doubts a proof on a base that fails anyway', async () => {
    const phases = [{ id: 'a', prove: ['tests/**'] }];
    const repo = proving({ phases, files: { 'tests/old': 'test -e fix\n' } }, { checks: 'workspace', prove: [] });
    const reply = await (await repo.agent()).land('a', { fix: '', 'tests/new': 'true\n' });
    expect(said(reply)).toMatch(/prove needs clean checks.*the proof shows little/s);
    expect(entriesOf(repo)[0].marks).toHaveLength(1);
  });
});

test('init warns of a dependency that a clean checkout lacks', () => {
  const repo = Repo.create({ files: { 'go.mod': 'replace lib => ../lib', 'api/go.mod': 'replace app => ../' } });
  expect(repo.cli(['init', '--json']).json.notes).toContainEqual(
    expect.stringMatching(/lacks \.\.\/lib\..*checks: workspace/),
  );
});
