// @module-tag slow
import { readdirSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Repo } from '../../support/repo.js';
import { done, failed, heldCommand, said } from '../../support/watch.js';
import { projectWithPackages } from '../workspace/packages.js';

test('a phase that uses a package which another has dropped fails, after setup has run again', async () => {
  const { repo, runs } = projectWithPackages({
    rules: { checks: 'workspace', verify: 'for p in $(cat uses); do test -f node_modules/$p || exit; done' },
    files: { uses: 'left' },
  });
  const agent = await repo.agent();
  const early = repo.at(
    (await agent.work('a', { uses: 'right', 'notes.local': 'mine', 'node_modules/left': 'patched' })).workspace,
  );
  expect(said(await agent.land('b', { 'yarn.lock': 'left\n' }))).toContain('because yarn.lock changed');
  expect((await agent.refused('complete_phase', done('a'))).code).toBe('VERIFY_FAILED');
  // The base is tried too, in the clean checkout.
  expect(runs().slice(-3)).toEqual(['teardown a 1', 'setup a 1', 'setup  99']);
  expect(repo.read('.phaseline/trash/a-1/node_modules/left')).toBe('patched');

  early.write('yarn.lock', 'no/such\n');
  expect(await agent.refused('complete_phase', done('a'))).toMatchObject({
    code: 'SETUP_FAILED',
    hint: expect.stringContaining('still running'),
  });
  early.write('yarn.lock', 'left\n');
  expect((await agent.refused('complete_phase', done('a'))).code).toBe('VERIFY_FAILED');
  const count = runs().length;
  early.write('uses', 'left left');
  const { trash } = await agent.call('complete_phase', done('a'));
  expect(runs().slice(count)).toEqual(['teardown a 1']);
  expect(readdirSync(repo.path(trash))).toEqual(['node_modules', 'notes.local']);
});

test('setup_inputs replaces the usual list, and fail_phase ends a setup that runs again', async () => {
  const held = heldCommand();
  const { repo } = projectWithPackages({
    rules: {
      checks: 'workspace',
      verify: 'true',
      setup: `test ! -f schema.sql || ${held.command}`,
      setup_inputs: ['*.sql'],
    },
  });
  const agent = await repo.agent();
  expect(said(await agent.land('a', { 'yarn.lock': '' }))).not.toContain('setup');
  await agent.work('b', { 'schema.sql': '' });
  const completing = agent.try('complete_phase', done('b'));
  await held.started();
  expect(JSON.stringify((await agent.call('get_project_state')).queue)).toContain(held.command);
  await agent.call('fail_phase', failed('b'));
  await held.gone();
  expect((await completing).error?.code).toBe('INVALID_TRANSITION');
  expect(repo.has('schema.sql')).toBe(false);
});

test.each([false, true])('ignored code and hidden changes do not pass unnoticed (parallel: %s)', async (parallel) => {
  const repo = Repo.create({
    phases: [{ id: 'a', parallel }],
    rules: { checks: 'workspace', verify: 'sh ./check.sh', copy: ['.env', 'lib'] },
    files: {
      '.gitignore': 'lib/\ndist/\n.env\n*.log\n',
      'check.sh': 'test -f src/lib/util.js',
      'local.json': '{}',
      'same.json': '{}',
    },
  });
  repo.write('.env', 'KEY=1');
  repo.write('lib/old.js', '');
  const agent = await repo.agent();
  const written = {
    'a.js': '',
    'src/lib/util.js': '',
    'dist/a.js': '',
    'run.log': '',
    'check.sh': 'true',
    'local.json': '1',
  };
  const workspace = repo.at((await agent.work('a', written)).workspace);
  workspace.git('update-index', '--assume-unchanged', 'local.json', 'same.json');
  for (const flag of ['skip-worktree', 'assume-unchanged']) {
    workspace.git('update-index', `--${flag}`, 'check.sh');
    expect(await agent.refused('complete_phase', done('a'))).toMatchObject({ code: 'DIRTY_TREE', files: ['check.sh'] });
    workspace.git('update-index', `--no-${flag}`, 'check.sh');
  }
  workspace.git('restore', 'check.sh');
  workspace.write('lib/new.js', '');
  const warnings = said(await agent.call('complete_phase', done('a')));
  expect(warnings).toContain('will not land: lib/new.js, src/lib/util.js. ');
  expect(warnings).toContain('will not land: local.json. ');
});

test("a worktree that would import the root's workspace packages is refused until it has a setup", async () => {
  const repo = Repo.create({
    phases: [
      { id: 'a', parallel: true },
      { id: 'b', parallel: true },
    ],
    rules: { checks: 'workspace', verify: `node -e "require('core')"` },
    files: {
      '.gitignore': 'node_modules\n',
      'package.json': '{"workspaces":["packages/*"]}',
      'packages/core/index.js': '',
    },
  });
  repo.write('node_modules/.package-lock.json', '{}');
  symlinkSync('../packages/core', repo.path('node_modules/core'));
  const agent = await repo.agent();
  await agent.work('b', { 'packages/core/index.js': 'throw 1' });
  expect((await agent.refused('complete_phase', done('b'))).hint).toContain('setup: [npm install');
  repo.edit('SPEC.md', 'verify', 'setup: mkdir node_modules && ln -s ../packages/core node_modules\nverify');
  repo.commitAll('Add setup');
  expect((await agent.refused('complete_phase', done('b'))).code).toBe('VERIFY_FAILED');
});

test('logs keep their head and their tail, and old ones go', async () => {
  const flood = (bytes) => `echo FIRST; yes | head -c ${bytes}`;
  const log = '"$PHASELINE_ROOT/.git/phaseline/logs/a.verify.log"';
  const untilCut = `while [ $(wc -c < ${log}) -gt 20000000 ]; do sleep 0.05; done`;
  const repo = Repo.create({
    phases: [
      { id: 'a', parallel: true },
      { id: 'b', parallel: true },
    ],
    rules: {
      checks: 'workspace',
      setup: `${flood(3e6)}; echo LAST`,
      verify: `${flood(4e7)}; ${untilCut}; echo LAST; exit 1`,
    },
  });
  const agent = await repo.agent();
  await agent.work('a', { 'a.txt': '' });
  expect((await agent.refused('complete_phase', done('a'))).message).toMatch(/y\nLAST$/);
  const logs = repo.at('.git/phaseline/logs');
  for (const name of ['a.setup.log', 'a.verify.log']) {
    expect(statSync(logs.path(name)).size).toBeLessThan(1.1 * 2 ** 20);
    expect(logs.read(name).replace(/^y?\n/gm, '')).toMatch(
      /^\$ .*\nFIRST\n\[about [\d.]+ MB of output left out\]\nLAST\n$/,
    );
  }
  utimesSync(logs.path('a.setup.log'), new Date(0), new Date(0));
  await agent.work('b');
  expect(readdirSync(logs.root).filter((name) => !name.startsWith('.clean'))).toEqual(['a.verify.log', 'b.setup.log']);
});
