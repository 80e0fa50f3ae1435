import { expect, test } from 'vitest';
import { Repo } from '../../support/repo.js';
import { worktreesOf } from '../../support/watch.js';
import { createTeam, expectSoundLog, mergePullRequest, protectMain, sync } from '../team/team.js';
import { gitRevert, project, snapshot, statuses } from './story.js';

const slow = { tags: 'slow' };
const CHAIN = ['a', { id: 'b', depends_on: ['a'] }, { id: 'c', depends_on: ['b'] }, 'd'];
const present = (repo) => [...'abcd'].filter((id) => repo.has(`${id}.txt`)).join('');

async function refusedRevert(repo, agent, args, code) {
  const before = await snapshot(repo, agent);
  const error = await agent.refused('revert_phase', args);
  expect(error.code).toBe(code);
  expect(await snapshot(repo, agent)).toEqual(before);
  return error;
}

function expectVerifies(repo) {
  const { status, stdout, stderr } = repo.cli(['audit', 'verify']);
  expect(status, stdout + stderr).toBe(0);
}

test('one phase is undone by a checked commit, and later work stays', async () => {
  const { repo, agent } = await project({ rules: { verify: 'ls > "$HOME/checked"' } });
  for (const id of 'abc') await agent.land(id);
  repo.write('notes.txt', 'mine\n');
  const tip = repo.git('rev-parse', 'main');
  const before = await snapshot(repo, agent);

  const foreseen = await agent.call('revert_phase', { phase_id: 'b', dry_run: true });
  expect(foreseen).toMatchObject({ dry_run: true, reverted: ['b'], files: ['b.txt'] });
  expect(await snapshot(repo, agent)).toEqual(before);
  const reply = await agent.call('revert_phase', { phase_id: 'b' });

  expect(reply).toMatchObject({ status: 'pending', reverted: ['b'], files: ['b.txt'], checks: [{ passed: true }] });
  expect(repo.git('log', '-1', '--format=%H %P %s')).toBe(`${reply.commit} ${tip} Revert phase b: Phase b`);
  expect(repo.read('../checked').match(/\w+\.txt/g)).toEqual(['a.txt', 'c.txt']);
  expect(present(repo)).toBe('ac');
  expect(repo.git('status', '--porcelain')).toBe('?? notes.txt');
  expect(worktreesOf(repo)).toHaveLength(1);
  expect(await statuses(agent)).toEqual({ a: 'completed', b: 'pending', c: 'completed' });
  expect(await agent.call('revert_phase', { phase_id: 'b' })).toMatchObject({ already: true });
  expectVerifies(repo.clone());
});

test('a reverted phase lands again, and that landing can be reverted', slow, async () => {
  const { repo, agent } = await project({ rules: { merge_style: 'squash', commit_style: 'conventional' } });
  await agent.land('a');
  await agent.call('revert_phase', { phase_id: 'a' });
  expect(repo.git('log', '-1', '--format=%s')).toBe('revert(a): phase a');
  expect(await agent.work('a', { 'b.txt': 'second try\n' })).toMatchObject({ attempt: 2 });
  await agent.call('complete_phase', { phase_id: 'a', summary: 'Again' });
  expectVerifies(repo);

  expect(repo.cli(['revert', 'a']).stdout).toMatch(/^Reverted a with commit \w+\.\n {2}Files +b\.txt\n/);
  repo.edit('PLAN.md', 'status: pending', 'status: completed');
  expect(repo.cli(['audit', 'verify']).status).toBe(1);
});

test('completed dependents stop it unless they go too, and running ones always do', slow, async () => {
  const { repo, agent } = await project({ phases: CHAIN });
  for (const id of 'abd') await agent.land(id);
  await agent.work('c', { 'c.txt': 'c\n' });
  const all = { phase_id: 'a', with_dependents: true };
  expect(await refusedRevert(repo, agent, all, 'INVALID_TRANSITION')).toMatchObject({ dependents: ['c'] });
  await refusedRevert(repo, agent, { phase_id: 'd' }, 'SEQUENTIAL_CONFLICT');
  await refusedRevert(repo, agent, { phase_id: 'c' }, 'INVALID_TRANSITION');
  await agent.call('complete_phase', { phase_id: 'c', summary: 'Done' });
  const error = await refusedRevert(repo, agent, { phase_id: 'a' }, 'INVALID_TRANSITION');
  expect(error.dependents).toEqual(['b', 'c']);

  expect(await agent.call('revert_phase', all)).toMatchObject({ reverted: ['c', 'b', 'a'] });
  expect(present(repo)).toBe('d');
  expect(await statuses(agent)).toEqual({ a: 'pending', b: 'pending', c: 'pending', d: 'completed' });
  expectVerifies(repo.clone());
});

test.each(['workspace', 'clean'])(
  'failing checks, a conflict or an edit change nothing; checks: %s',
  slow,
  async (checks) => {
    const { repo, agent } = await project({ rules: { checks, verify: 'test ! -f b.txt || test -f a.txt' } });
    await agent.land('a');
    await agent.land('b');
    await agent.land('c');
    await refusedRevert(repo, agent, { phase_id: 'a' }, 'VERIFY_FAILED');
    repo.write('c.txt', 'edited\n');
    await refusedRevert(repo, agent, { phase_id: 'c' }, 'DIRTY_TREE');
    repo.commitAll('Edit');
    expect(await refusedRevert(repo, agent, { phase_id: 'c' }, 'REWIND_CONFLICT')).toMatchObject({ files: ['c.txt'] });
  },
);

test("under checks: workspace without setup, the checks find the root's dependencies", slow, async () => {
  const files = { '.gitignore': 'node_modules\n', 'node_modules/dep/index.js': '' };
  const { agent } = await project({ files, rules: { checks: 'workspace', verify: `node -e 'require("dep")'` } });
  await agent.land('a');
  expect(await agent.call('revert_phase', { phase_id: 'a' })).toMatchObject({ checks: [{ passed: true }] });
});

test('a commit that arrives during the checks is kept, and checked', slow, async () => {
  const arrive = 'cd "$PHASELINE_ROOT"; echo d > d.txt; git add d.txt; git commit -qm Meanwhile';
  const verify = `ls > "$HOME/checked"; test -f a.txt || test -f d.txt || { ${arrive}; }`;
  const { repo, agent } = await project({ rules: { verify } });
  await agent.land('a');
  await agent.call('revert_phase', { phase_id: 'a' });
  expect(present(repo)).toBe('d');
  expect(repo.read('../checked')).toContain('d.txt');
});

test('work that needed a review is for a person to revert', slow, async () => {
  const { repo, agent } = await project();
  await agent.land('a');
  repo.write('SPEC.md', '---\nprotect: a.txt\n---\n');
  await agent.call('checkpoint', { label: 'protected' });
  expect((await refusedRevert(repo, agent, { phase_id: 'a' }, 'REVIEW_REQUIRED')).hint).toContain('phaseline revert a');
  expect(repo.cli(['revert', 'a']).status).toBe(0);
});

test.each([false, true])('a rewind passes a revert in both directions; rebased: %s', slow, async (isRebased) => {
  const { repo, agent } = await project();
  await agent.call('checkpoint', { label: 'empty' });
  await agent.work('a', { 'a.txt': 'a\n' });
  await agent.call('commit_phase', { phase_id: 'a', commit_message: 'Half' });
  repo.write('d.txt', 'd\n');
  await agent.call('complete_phase', { phase_id: 'a', summary: 'Done' });
  await agent.land('b');
  if (isRebased) repo.git('rebase', '-q', '--force-rebase', '--root', '--signoff');
  await agent.call('checkpoint', { label: 'landed' });
  await agent.call('revert_phase', { phase_id: 'a' });
  await agent.call('checkpoint', { label: 'reverted' });
  expect(present(repo)).toBe('b');

  expect(await agent.call('rewind', { to: 'landed' })).toMatchObject({ redone: ['a'], undone: [] });
  expect(present(repo)).toBe('abd');
  expect((await statuses(agent)).a).toBe('completed');
  expectVerifies(repo);
  expect(await agent.call('rewind', { to: 'reverted' })).toMatchObject({ redone: [], undone: ['a'] });
  expect(await agent.call('rewind', { to: 'empty' })).toMatchObject({ redone: [], undone: ['b'] });
  expect(present(repo)).toBe('');
});

test('in a team it lands on the remote first', slow, async () => {
  const { origin, clones } = createTeam(2, { phases: ['a', 'b'] });
  const [one, two] = await Promise.all(clones.map((clone) => clone.agent()));
  await one.land('a');
  await two.land('b');

  const { commit } = await one.call('revert_phase', { phase_id: 'a' });
  expect(origin.git('rev-parse', 'main')).toEqual(commit);
  expect(clones[0].git('rev-parse', 'main')).toEqual(commit);
  sync(clones[1]);
  expect(present(clones[1])).toBe('b');
  expect(await statuses(two)).toEqual({ a: 'pending', b: 'completed' });
  expectSoundLog(origin);
});

test('on a protected base it goes by pull request', slow, async () => {
  const { origin, clones } = createTeam(1, { phases: ['a', 'b'] });
  const agent = await clones[0].agent();
  await agent.land('a');
  protectMain(origin);

  const { status, branch } = await agent.call('revert_phase', { phase_id: 'a' });
  expect(status).toBe('waiting');
  expect((await statuses(agent)).a).toBe('completed');
  expect(await agent.call('revert_phase', { phase_id: 'a' })).toMatchObject({ branch });
  mergePullRequest(origin, branch, '--no-ff');
  sync(clones[0]);
  expect(present(clones[0])).toBe('');
  expect((await statuses(agent)).a).toBe('pending');
  expect(await statuses(await origin.clone().agent())).toEqual({ a: 'pending', b: 'pending' });
  expectSoundLog(origin);
});

test("a person's git revert of the last landing reopens the phase, and loses nothing that the landing carried", async () => {
  const { repo, agent } = await project();
  await agent.land('a');
  await agent.call('add_phases', { phases: [{ id: 'late', name: 'Added meanwhile' }] });
  await agent.land('b');
  gitRevert(repo, '-m', '1', 'HEAD');

  const { warnings } = await agent.call('get_project_state');
  expect(warnings).toEqual([expect.stringMatching(/reverts phase "b", which is now pending/)]);
  expect(await statuses(agent)).toEqual({ a: 'completed', b: 'pending', c: 'pending', late: 'pending' });
  expect(repo.read('AGENTS.md')).toMatch(/Did b.*reverted.*by git revert/s);
  expectVerifies(repo);
});

test.each(['merge', 'squash'])(
  'so does that of an earlier one, in any clone, and its own revert; %s',
  slow,
  async (merge_style) => {
    const { repo, agent } = await project({ phases: CHAIN, rules: { merge_style } });
    const { merge_commit } = await agent.land('a');
    await agent.land('b');
    gitRevert(repo, ...(merge_style === 'merge' ? ['-m', '1'] : []), merge_commit);
    const [revert, clone] = [repo.git('rev-parse', 'HEAD'), repo.clone()];

    expect((await agent.call('get_project_state')).warnings.join()).toContain('Completed phases still depend on it: b');
    expect(await statuses(await clone.agent())).toMatchObject({ a: 'pending', b: 'completed' });
    expect(clone.read('AGENTS.md')).toBe(repo.read('AGENTS.md'));
    await agent.land('d');
    expectVerifies(repo.clone());

    gitRevert(repo, revert);
    expect(present(repo)).toBe('abd');
    expect((await statuses(agent)).a).toBe('completed');
    repo.commitAll('Records');
    const fresh = repo.clone();
    expectVerifies(fresh);
    expect(fresh.git('status', '--porcelain')).toBe('');
  },
);

test('a git revert of revert_phase completes the phase again', slow, async () => {
  const { repo, agent } = await project();
  await agent.land('a');
  await agent.call('revert_phase', { phase_id: 'a' });
  gitRevert(repo, 'HEAD');
  expect(present(repo)).toBe('a');
  expect((await statuses(agent)).a).toBe('completed');
  expectVerifies(repo);
});

test('a renamed phase is reverted, brought back and rewound under whatever id it has', slow, async () => {
  const { repo, agent } = await project();
  const rename = (phase_id, to) => agent.call('revise_plan', { action: 'rename', phase_id, to });
  await agent.call('checkpoint', { label: 'empty' });
  await agent.land('a');
  await rename('a', 'first');
  const { commit, files } = await agent.call('revert_phase', { phase_id: 'first' });
  expect(files).toEqual(['a.txt']);
  expect((await statuses(agent)).first).toBe('pending');
  expect(await agent.call('rewind', { to: 'empty', dry_run: true })).toMatchObject({ undone: [], redone: [] });

  await rename('first', 'second');
  repo.commitAll('Rename');
  gitRevert(repo, commit);
  expect(present(repo)).toBe('a');
  expect((await statuses(agent)).second).toBe('completed');
  expectVerifies(repo);
});

test('an archived phase is not reverted, and a git revert of it is told and logged', slow, async () => {
  const { repo, agent } = await project();
  const { merge_commit } = await agent.land('a');
  expect(repo.cli(['archive']).status).toBe(0);
  expect((await agent.refused('revert_phase', { phase_id: 'a' })).message).toContain('for the archive plan-001');
  await agent.call('add_phases', { phases: [{ id: 'a', name: 'Next' }] });
  await agent.land('a', { 'd.txt': 'd\n' });
  gitRevert(repo, '-m', '1', merge_commit);

  const { warnings } = await agent.call('get_project_state');
  expect(warnings).toEqual([expect.stringContaining('reverts phase "a", which is archived')]);
  expect(present(repo)).toBe('d');
  expect((await statuses(agent)).a).toBe('completed');
  expect(repo.read('AGENTS.md')).toMatch(/\*\*reverted\*\* by .*"a" of plan-001/);
  expectVerifies(repo);
});

test('after a rebase, a phase is reverted once all of its commits are', slow, async () => {
  const { repo, agent } = await project();
  await agent.work('a', { 'a.txt': 'a\n' });
  await agent.call('commit_phase', { phase_id: 'a', commit_message: 'Half' });
  repo.write('d.txt', 'd\n');
  await agent.call('complete_phase', { phase_id: 'a', summary: 'Done' });
  repo.git('rebase', '-q', '--force-rebase', '--root', '--signoff');
  const [second, first] = ['HEAD~1', 'HEAD~2'].map((name) => repo.git('rev-parse', name));

  gitRevert(repo, second);
  expect((await statuses(agent)).a).toBe('completed');
  gitRevert(repo, first);
  expect((await statuses(agent)).a).toBe('pending');
});

test('the revert of a landing that first committed the plan does not take the plan away', slow, async () => {
  const repo = Repo.create();
  const agent = await repo.agent();
  await agent.call('add_phases', { phases: [...'ab'].map((id) => ({ id, name: id })) });
  await agent.land('a');
  gitRevert(repo, '-m', '1', 'HEAD');

  expect(await statuses(agent)).toEqual({ a: 'pending', b: 'pending' });
  expect(['SPEC.md', 'AGENTS.md'].map((name) => repo.has(name))).toEqual([true, true]);
  expectVerifies(repo);
});
