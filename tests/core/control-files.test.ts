// @module-tag slow
import { lstatSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { planOf, Repo } from '../support/repo.js';
import { done, expectTidy, failed, said, step } from '../support/watch.js';

const ENDINGS = [
  ['complete_phase', done('a')],
  ['fail_phase', failed('a')],
];
const conflicted = (text) => `<<<<<<< HEAD\n${text}=======\n${text}>>>>>>> topic\n`;

describe('an unreadable control file', () => {
  test.each(['PLAN.md', 'SPEC.md', 'AGENTS.md'])(
    '%s is left alone by reads, and restored by the next write',
    async (name) => {
      const repo = Repo.create({ phases: ['a', 'b'], rules: { max_attempts: 1 }, files: { 'AGENTS.md': '# Ours\n' } });
      const agent = await repo.agent();
      await agent.work('a');
      await agent.call('fail_phase', failed('a'));
      const good = repo.read(name);
      for (const broken of [undefined, '', conflicted(good)]) {
        if (broken === undefined) rmSync(repo.path(name));
        else repo.write(name, broken);
        const state = await agent.call('get_project_state');
        expect(state.phases[0].locked).toBe(true);
        expect(said(state)).toEqual(expect.stringContaining(name));
        expect(repo.has(name) ? repo.read(name) : undefined).toBe(broken);
        const written = await agent.call('update_phase', { phase_id: 'b', name: 'Phase b' });
        expect(repo.read(name)).toBe(good);
        if (broken) expect(repo.read(/\.phaseline\/broken\/\S+\.md/.exec(said(written))[0])).toBe(broken);
      }
      expectTidy(repo);
    },
  );

  test('SPEC.md with no good copy never means "no rules"', async () => {
    const repo = Repo.create({ phases: ['a'], files: { 'SPEC.md': '---\nverify: [npm test\n---\n' } });
    expect((await (await repo.agent()).refused('start_phase')).code).toBe('PLAN_INVALID');
  });

  test('falls back on the good copy of its own branch', async () => {
    const repo = Repo.create({ phases: ['on-main'] });
    const agent = await repo.agent();
    await agent.call('get_project_state');
    repo.git('switch', '-q', '-c', 'topic');
    repo.write('PLAN.md', planOf(['on-topic']));
    repo.commitAll('Another plan');
    await agent.call('get_project_state');
    repo.git('switch', '-q', 'main');
    repo.write('PLAN.md', '');
    expect((await agent.call('get_project_state')).available).toEqual(['on-main']);
  });
});

test.each([[['checkout', '.']], [['stash']], [['reset', '--hard']]])(
  'a plan put back by git %s is honoured, and restore brings the state back',
  async (command) => {
    const repo = Repo.create({ phases: ['a', 'b'] });
    const agent = await repo.agent();
    await agent.land('a');
    await agent.call('update_phase', { phase_id: 'b', status: 'skipped', reason: 'Not needed' });
    await agent.call('add_phases', { phases: [{ id: 'c', name: 'C' }] });
    const [plan, log] = [repo.read('PLAN.md'), repo.read('AGENTS.md')];
    repo.git(...command);
    const state = await agent.call('get_project_state');
    expect(state.available).toEqual(['b']);
    expect(said(state)).toEqual(expect.stringContaining('phaseline restore'));
    expect(repo.cli(['restore', '--json']).json.restored).toEqual(['PLAN.md', 'AGENTS.md']);
    expect(repo.read('PLAN.md')).toBe(plan);
    expect(repo.read('AGENTS.md')).toBe(log);
    expect((await agent.call('get_project_state')).warnings).toEqual([]);
  },
);

test('an older buffer saved over the plan does not stop a running phase', async () => {
  const repo = Repo.create({ phases: ['first'] });
  const old = repo.read('PLAN.md');
  const agent = await repo.agent();
  await agent.call('add_phases', { phases: [{ id: 'a', name: 'A' }] });
  await agent.work('a', { 'a.txt': 'a' });
  repo.write('PLAN.md', old);
  expect((await agent.call('get_phase', { phase_id: 'a' })).status).toBe('in_progress');
  await agent.call('complete_phase', done('a'));
  expect(repo.read('PLAN.md')).toMatch(/id: a\n.*\n\s+status: completed/);
});

test('reopening a phase or lowering attempts by hand is honoured, logged and warned of', async () => {
  const repo = Repo.create({ phases: ['a', { id: 'b', status: 'failed', attempts: 3 }] });
  const agent = await repo.agent();
  await agent.land('a');
  repo.edit('PLAN.md', 'status: completed', 'status: pending');
  repo.edit('PLAN.md', 'attempts: 3', 'attempts: 1');
  const again = await agent.work('a', { 'more.txt': '' });
  expect(again.attempt).toBe(2);
  for (const text of [said(again), repo.read('AGENTS.md')]) expect(text).toMatch(/reopened.*attempts lowered/s);
  await agent.call('complete_phase', done('a'));
  await agent.land('b');
});

test('a phase that is in_progress in a fresh clone can be started, and knows its earlier errors', async () => {
  const repo = Repo.create({ phases: ['a', 'b'].map((id) => ({ id, parallel: true })) });
  const agent = await repo.agent();
  await agent.work('a');
  await agent.call('fail_phase', failed('a'));
  await agent.work('a');
  await agent.land('b');
  expect(await (await repo.clone().agent()).call('start_phase')).toMatchObject({
    phase_id: 'a',
    attempt: 2,
    previous_attempts: [{ error: 'It broke' }],
  });
});

describe.each([false, true])('parallel: %s', (parallel) => {
  const phases = [{ id: 'a', parallel }, 'b'];

  test.each(ENDINGS)(
    'control files that were never committed stay out of the work, and arrive with %s',
    async (tool, args) => {
      const repo = Repo.create();
      const agent = await repo.agent();
      await agent.call('add_phases', { phases: [{ id: 'a', name: 'A', parallel }] });
      repo.git('add', 'PLAN.md');
      await agent.work('a', { 'a.txt': 'a' });
      expect((await agent.call('commit_phase', step('a'))).files).toEqual(['a.txt']);
      await agent.call(tool, args);
      expect(repo.git('ls-files', '*.md').split('\n')).toEqual(['AGENTS.md', 'PLAN.md', 'README.md', 'SPEC.md']);
      expect(repo.git('rev-list', '--count', '--first-parent', 'main')).toBe('2');
      expectTidy(repo);
    },
  );

  test.each(ENDINGS)('an agent that commits with git add -A can still call %s', async (tool, args) => {
    const repo = Repo.create({ phases });
    const agent = await repo.agent();
    const workspace = repo.at((await agent.work('a', { 'a.txt': 'a' })).workspace);
    workspace.write('PLAN.md', `${workspace.read('PLAN.md')}My note.\n`);
    workspace.commitAll('All of it');
    repo.edit('PLAN.md', 'Phase b', 'Renamed');
    const reply = await agent.call(tool, args);
    expect(repo.read('PLAN.md')).toContain('Renamed');
    expect(repo.read('PLAN.md').includes('My note')).toBe(!parallel);
    if (parallel)
      expect(
        reply.saved_ref
          ? repo.git('show', `${reply.saved_ref}:PLAN.md`)
          : repo.read(/\.phaseline\/broken\/\S+\.md/.exec(said(reply))[0]),
      ).toContain('My note');
    expectTidy(repo);
  });

  test.each(ENDINGS)('a link from AGENTS.md to CLAUDE.md is still a link after %s', async (tool, args) => {
    const repo = Repo.create({ phases, files: { 'CLAUDE.md': '# Ours\n' } });
    symlinkSync('CLAUDE.md', repo.path('AGENTS.md'));
    repo.commitAll('Link');
    const agent = await repo.agent();
    await agent.call('update_phase', { phase_id: 'b', status: 'skipped' });
    await agent.work('a', { 'a.txt': 'a' });
    await agent.call(tool, args);
    expect(lstatSync(repo.path('AGENTS.md')).isSymbolicLink()).toBe(true);
    expect(repo.git('show', 'main:CLAUDE.md')).toMatch(/# Ours.*skipped.*(Done|It broke)/s);
    expectTidy(repo);
  });

  test('under core.autocrlf the files keep CRLF, and the repository LF', async () => {
    const repo = Repo.create({ phases, files: { 'AGENTS.md': '# Ours\n' } });
    repo.git('config', 'core.autocrlf', 'true');
    for (const name of ['PLAN.md', 'AGENTS.md']) rmSync(repo.path(name));
    repo.git('checkout', '.');
    const agent = await repo.agent();
    await agent.work('a', { 'a.txt': 'a\r\n' });
    await agent.call('fail_phase', failed('a'));
    expectTidy(repo);
    expect((await agent.land('a')).warnings).toBeUndefined();
    expect(repo.git('ls-files', '--eol', 'AGENTS.md', 'PLAN.md')).toMatch(/^(i\/lf +w\/crlf.*\n?){2}$/);
    expectTidy(repo);
  });

  test('old audit entries move to committed archives, with a clean tree after every landing', async () => {
    const ids = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'];
    const repo = Repo.create({ phases: ids.map((id) => ({ id, parallel })), files: { '.gitignore': '.phaseline/\n' } });
    const agent = await repo.agent();
    const long = 'Some words. '.repeat(400);
    for (const id of ids) {
      await agent.work(id, { [id]: id });
      const reply = await (id < 'c' || id > 'f'
        ? agent.call('fail_phase', failed(id, { error_log: long }))
        : agent.call('complete_phase', done(id, { summary: long, problems: long })));
      expect(reply.warnings).toBeUndefined();
      expect(repo.git('status', '--porcelain')).toBe('');
    }
    const archives = readdirSync(repo.path('.phaseline/audit'));
    expect(readdirSync(repo.clone().path('.phaseline/audit'))).toEqual(archives);
    expect(repo.read('AGENTS.md').length).toBeLessThan(20_000);
    expect((await agent.work('a')).previous_attempts).toHaveLength(1);
  });
});

test.each([...ENDINGS, ['update_phase', { phase_id: 'a', status: 'deferred' }]])(
  "what the base gained while the root was on a phase's branch is merged in by %s",
  async (tool, args) => {
    const repo = Repo.create({
      phases: ['a', 'b', 'c'],
      rules: { max_attempts: 3 },
      files: { 'AGENTS.md': '# Ours\n' },
    });
    const agent = await repo.agent();
    await agent.work('a', { 'a.txt': 'a' });
    repo.edit('PLAN.md', 'Phase b', 'Renamed here');
    const other = repo.clone();
    other.git('switch', '-q', 'main');
    other.edit('PLAN.md', 'Phase c', 'Renamed there');
    other.edit('SPEC.md', '3', '5');
    other.edit('AGENTS.md', 'Ours', 'Our guide');
    other.write('theirs.txt', '');
    other.commitAll('Meanwhile');
    repo.git('fetch', '-q', other.root, 'main:main');
    await agent.call(tool, args);
    expect(repo.read('PLAN.md')).toMatch(/Renamed here.*Renamed there/s);
    expect(repo.read('SPEC.md') + repo.read('AGENTS.md')).toMatch(/max_attempts: 5.*Our guide/s);
    expect(repo.has('theirs.txt')).toBe(true);
    await agent.land('b');
    expectTidy({
      git: (...all) => repo.git(...all),
      branches: () => repo.branches().filter((name) => tool !== 'update_phase' || name !== 'feature/a'),
    });
  },
);

test.each([['commit_phase', step('a')], ...ENDINGS])(
  "a worktree's copy never overwrites the root's, and %s says where it was saved",
  async (tool, args) => {
    const repo = Repo.create({ phases: [{ id: 'a', parallel: true }] });
    const agent = await repo.agent();
    await agent.work('a', { 'a.txt': 'a', 'PLAN.md': planOf(['a', 'mine']), 'AGENTS.md': 'My guide' });
    const saved = said(await agent.call(tool, args)).match(/\.phaseline\/broken\/\S+\.md/g);
    expect(saved.map((path) => repo.read(path)).sort()).toEqual([planOf(['a', 'mine']), 'My guide']);
    expect(repo.read('PLAN.md')).not.toContain('mine');
  },
);
