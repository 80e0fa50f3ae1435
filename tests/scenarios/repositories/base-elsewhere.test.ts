import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createTeam, expectSoundLog } from '../../features/team/team.js';
import { Repo } from '../../support/repo.js';
import { done, expectTidy, failed, said, stateOf } from '../../support/watch.js';

const slow = { tags: 'slow' };
const project = { phases: ['a', 'b'], files: { 'notes.md': 'notes\n', '.gitignore': '*.local\n' } };

/** Phase a runs in the root, and a person has committed a hotfix in their own worktree of the base. */
async function duringHotfix(repo = Repo.create(project)) {
  const agent = await repo.agent();
  await agent.work('a', { 'a.txt': 'a\n', 'README.md': 'Ours\n' });
  repo.git('worktree', 'add', '-q', '../hotfix', 'main');
  const theirs = repo.at('../hotfix');
  theirs.write('fix.txt', 'fix\n');
  theirs.commitAll('Hotfix');
  return { repo, agent, theirs };
}

function expectDetached(repo, reply, changes = []) {
  expect(said(reply)).toContain('the root is left detached');
  expect(repo.git('status', '--porcelain', '-b').split('\n')).toEqual(['## HEAD (no branch)', ...changes]);
  expect(repo.git('rev-parse', 'HEAD')).toBe(repo.git('rev-parse', 'main'));
}

test('the phase lands in their checkout, and the root comes back once the base is free', async () => {
  const { repo, agent, theirs } = await duringHotfix();
  theirs.write('notes.md', 'half a thought\n');
  expectDetached(repo, await agent.call('complete_phase', done('a')));
  expect(theirs.git('status', '--porcelain', '-b')).toBe('## main\n M notes.md');
  expect(theirs.read('a.txt')).toBe('a\n');
  expect(theirs.read('PLAN.md')).toEqual(repo.read('PLAN.md'));
  expect(await agent.refused('start_phase')).toMatchObject({
    code: 'WRONG_BRANCH',
    message: expect.stringContaining(theirs.root),
  });

  await agent.call('add_phases', { phases: [{ id: 'c', name: 'Added while detached' }] });
  theirs.edit('PLAN.md', 'Phase b', 'Their b');
  theirs.commitAll('Go on');
  repo.git('worktree', 'remove', theirs.root);
  expect(await agent.work('b')).toMatchObject({ name: 'Their b' });
  await agent.call('complete_phase', done('b'));
  expectTidy(repo);
  expect(repo.read('notes.md')).toBe('half a thought\n');
  expect(repo.git('show', 'main:PLAN.md')).toContain('Added while detached');
  expect(repo.cli(['audit', 'verify']).status).toBe(0);
});

test('status in their checkout shows the phase as running, and it cannot be started there', slow, async () => {
  const { repo, agent, theirs } = await duringHotfix();
  const person = await theirs.agent();
  const state = await person.call('get_project_state');
  expect(state.running).toMatchObject([{ id: 'a', branch: 'feature/a' }]);
  expect(state.phases).toMatchObject([{ id: 'a', status: 'in_progress' }, { id: 'b' }]);
  expect(theirs.cli(['status']).stdout).toMatch(/\ba +test-agent/);
  for (const resume of [false, true]) {
    expect(await person.refused('start_phase', { phase_id: 'a', resume })).toMatchObject({
      code: 'ALREADY_RUNNING',
      hint: expect.stringContaining(repo.root),
    });
  }
  expect(theirs.git('status', '--porcelain')).toBe('');
  await agent.call('complete_phase', done('a'));
  const { running, phases } = await person.call('get_project_state');
  expect(running).toEqual([]);
  expect(phases.find(({ id }) => id === 'a').status).toBe('completed');
});

test.each([
  ['an edit', 'README.md', (theirs) => theirs.write('README.md', 'Theirs\n')],
  ['a deletion', 'README.md', (theirs) => rmSync(theirs.path('README.md'))],
  ['an edit of the plan', 'PLAN.md', (theirs) => theirs.edit('PLAN.md', 'Phase b', 'Their b')],
  ['an ignored file', 'x.local', (theirs) => theirs.write('x.local', 'Theirs\n')],
])('%s of theirs that is in the way stops the landing, and stays', slow, async (_what, file, change) => {
  const { repo, agent, theirs } = await duringHotfix();
  repo.write('x.local', 'Ours\n');
  repo.git('add', '-f', 'x.local');
  change(theirs);
  const look = () => [
    theirs.git('status', '-sb'),
    theirs.git('rev-parse', 'main'),
    theirs.has(file) && theirs.read(file),
  ];
  const before = look();
  expect(await agent.refused('complete_phase', done('a'))).toMatchObject({
    code: 'DIRTY_TREE',
    message: expect.stringContaining(theirs.root),
    files: [file],
  });
  expect(look()).toEqual(before);
  expect(repo.git('branch', '--show-current')).toBe('feature/a');
});

test('a rebase of the base in their checkout is waited for', slow, async () => {
  const { repo, agent, theirs } = await duringHotfix();
  expect(() => theirs.git('rebase', '--exec', 'false', 'HEAD^')).toThrow();
  expect((await agent.refused('complete_phase', done('a'))).code).toBe('REPO_BUSY');
  const before = stateOf(repo);
  expect((await agent.refused('fail_phase', failed('a'))).code).toBe('REPO_BUSY');
  expect(stateOf(repo)).toEqual(before);
  theirs.git('rebase', '--continue');
  expectDetached(repo, await agent.call('complete_phase', done('a')));
});

test('the phase fails, and is tried again after their folder is simply deleted', slow, async () => {
  const { repo, agent, theirs } = await duringHotfix();
  const reply = await agent.call('fail_phase', failed('a'));
  expectDetached(repo, reply);
  expect(repo.git('show', `${reply.saved_ref}:a.txt`)).toBe('a');
  expect(theirs.git('status', '-sb')).toBe('## main');
  expect(theirs.read('PLAN.md')).toEqual(repo.read('PLAN.md'));
  rmSync(theirs.root, { recursive: true });
  await agent.work('a');
  await agent.call('fail_phase', failed('a', { error_log: 'Again' }));
  expect(repo.git('status', '-sb')).toBe('## main');
});

test('the phase is parked, and picked up once they have switched away', slow, async () => {
  const { repo, agent, theirs } = await duringHotfix();
  const reply = await agent.call('update_phase', { phase_id: 'a', status: 'deferred' });
  expectDetached(repo, reply, [' M PLAN.md', '?? AGENTS.md']);
  theirs.git('switch', '-qc', 'other');
  await agent.work('a');
  await agent.call('complete_phase', done('a'));
  expect(repo.git('status', '-sb')).toBe('## main');
  expect(repo.read('a.txt')).toBe('a\n');
  expect(repo.read('fix.txt')).toBe('fix\n');
});

test('under base_branch: HEAD, the detached root still knows its base', slow, async () => {
  const { repo, agent, theirs } = await duringHotfix(Repo.create({ ...project, rules: { base_branch: 'HEAD' } }));
  await agent.call('complete_phase', done('a'));
  expect(await agent.call('get_project_state')).toMatchObject({ base: 'main' });
  repo.git('worktree', 'remove', theirs.root);
  await agent.land('b');
  expectTidy(repo);
});

test('a commit that a person makes on the detached root is not left behind', slow, async () => {
  const { repo, agent, theirs } = await duringHotfix();
  await agent.call('complete_phase', done('a'));
  repo.git('worktree', 'remove', theirs.root);
  const commit = repo.commitAll('On no branch');
  expect((await agent.refused('start_phase')).code).toBe('WRONG_BRANCH');
  expect(repo.git('rev-parse', 'HEAD')).toBe(commit);
});

test.each([
  ['complete_phase', done('a'), 'completed'],
  ['fail_phase', failed('a'), 'failed'],
])('in a team, %s reaches their checkout and the remote', slow, async (tool, args, status) => {
  const { origin, clones } = createTeam(1, project);
  const { repo, agent, theirs } = await duringHotfix(clones[0]);
  theirs.git('push', '-q');
  expectDetached(repo, await agent.call(tool, args));
  expect(theirs.git('status', '--porcelain')).toBe('');
  expect(theirs.read('PLAN.md')).toContain(status);
  expect(origin.git('rev-parse', 'main')).toBe(theirs.git('rev-parse', 'HEAD'));
  repo.git('worktree', 'remove', theirs.root);
  await agent.land('b');
  expectSoundLog(origin);
});
