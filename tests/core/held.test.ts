import { rmSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Project } from '../../src/core/project.js';
import { readSpec } from '../../src/files/spec/spec-file.js';
import { planOf, Repo, specOf } from '../support/repo.js';

const verify = ['test ! -e broken'];
const parallel = (id, more = {}) => ({ id, parallel: true, file_scope: [`${id}.txt`], ...more });
const finish = (phase_id) => ({ phase_id, summary: 'Done' });
const REMOVED = 'SPEC.md: verify "test ! -e broken" was removed';

const stateOf = (repo) => repo.cli(['status', '--json']).json;
const heldIn = (repo) => stateOf(repo).held?.changes;
const statusOf = (repo, id) => stateOf(repo).phases.find((phase) => phase.id === id).status;
const committed = (repo, name) => `${repo.git('show', `main:${name}`)}\n`;
const recordsOf = (repo) => JSON.parse(repo.cli(['audit', '--format', 'json']).stdout).records;

/** An agent is at work on the phase "busy". */
async function atWork(phases = ['next'], rules = { verify }) {
  const repo = Repo.create({ phases: [parallel('busy'), ...phases], rules });
  const agent = await repo.agent();
  await agent.work('busy', { 'busy.txt': '' });
  return { repo, agent };
}

/** The same in a clone of a team. */
async function atWorkInTeam(rules = {}, phases = []) {
  const seed = Repo.create({ phases: [parallel('busy'), ...phases], rules: { verify, remote: 'origin', ...rules } });
  seed.git('clone', '-q', '--bare', '.', '../remote.git');
  const join = () => seed.clone(seed.path('../remote.git'));
  const repo = join();
  const agent = await repo.agent();
  await agent.work('busy', { 'busy.txt': '' });
  return { repo, agent, join };
}

/** The same, after `verify` was deleted and that phase has landed. */
async function afterLoosening() {
  const { repo, agent } = await atWork();
  repo.write('SPEC.md', specOf({ name: 'p' }));
  await agent.call('complete_phase', finish('busy'));
  return { repo, agent };
}

async function landBroken(agent) {
  await agent.work('next', { broken: '' });
  return (await agent.try('complete_phase', finish('next'))).error?.code;
}

test('a check that is deleted while an agent is at work still holds for the next phase, and on the base', async () => {
  const { repo, agent } = await afterLoosening();
  expect(await landBroken(agent)).toBe('VERIFY_FAILED');
  await agent.call('fail_phase', { phase_id: 'next', error_log: 'Broken' });
  expect((await agent.call('get_project_state')).held.changes).toEqual([REMOVED]);
  expect(repo.read('SPEC.md')).toBe(specOf({ name: 'p' }));
  expect(committed(repo, 'SPEC.md')).toBe(`---\nverify: ["test ! -e broken"]\nname: p\n---\n# Spec\n`);
});

describe('a held rule', { tags: ['slow'] }, () => {
  test('is shown by status with the next step, and takes effect when a person approves it', async () => {
    const { repo, agent } = await afterLoosening();
    const { stdout } = repo.cli(['status']);
    expect(stdout).toContain(REMOVED);
    const [, command] = /To accept: phaseline (.*)/.exec(stdout);
    expect(repo.cli(command.split(' ')).stdout).toContain(REMOVED);
    expect(recordsOf(repo).at(-1)).toMatchObject({
      action: 'loosening approved',
      by: 'Tester',
      via: 'cli',
      note: REMOVED,
    });
    expect(await landBroken(agent)).toBeUndefined();
    expect(committed(repo, 'SPEC.md')).toBe(specOf({ name: 'p' }));
  });

  test("is not approved from an agent's shell, nor beyond what was shown", async () => {
    const { repo } = await atWork();
    repo.write('SPEC.md', specOf({ verify, setup: ['true'] }));
    const { seen } = stateOf(repo).held;
    const asAgent = repo.cli(['approve', '--rules', '--json'], { env: { PHASELINE_PHASE: 'busy' } });
    expect(asAgent.json.error.code).toBe('APPROVAL_REQUIRED');
    repo.write('SPEC.md', specOf({ verify, setup: ['rm test.js'] }));
    expect(repo.cli(['approve', '--rules', '--seen', seen, '--json']).json.error.code).toBe('INVALID_TRANSITION');
    expect(heldIn(repo)).toEqual(['SPEC.md: setup was changed']);
  });

  test('takes effect when a person commits it', async () => {
    const { repo, agent } = await afterLoosening();
    repo.git('commit', '-qm', 'Drop the check', 'SPEC.md');
    expect(await landBroken(agent)).toBeUndefined();
  });

  test('is never held if a person commits it at once', async () => {
    const { repo } = await atWork();
    repo.write('SPEC.md', specOf({ name: 'p' }));
    repo.git('commit', '-qm', 'Drop the check', 'SPEC.md');
    expect(heldIn(repo)).toBeUndefined();
  });

  test("stays held through a person's commit of other things", async () => {
    const { repo } = await afterLoosening();
    repo.write('notes.txt', '');
    repo.git('add', 'notes.txt');
    repo.git('commit', '-qm', 'Notes');
    expect(heldIn(repo)).toEqual([REMOVED]);
  });

  test('is held although it only takes back a check that no commit has yet', async () => {
    const repo = Repo.create({ phases: [parallel('busy')], rules: { name: 'p' } });
    repo.write('SPEC.md', specOf({ name: 'p', verify }));
    await (await repo.agent()).work('busy');
    repo.git('checkout', 'SPEC.md');
    expect(heldIn(repo)).toEqual([REMOVED]);
  });

  test('vanishes when it is taken back', async () => {
    const { repo } = await afterLoosening();
    repo.write('SPEC.md', specOf({ verify }));
    expect(stateOf(repo)).toMatchObject({ warnings: [] });
    expect(heldIn(repo)).toBeUndefined();
  });

  test('is taken out of the file by deny, which keeps the text', async () => {
    const { repo } = await atWork();
    const typed = `${specOf({ verify, verify_retries: 9 })}More prose.\n`;
    repo.write('SPEC.md', typed);
    const { kept } = repo.cli(['deny', '--rules', '--json']).json;
    expect(repo.read('SPEC.md')).toBe(`${specOf({ verify })}More prose.\n`);
    expect(repo.read(kept[0])).toBe(typed);
    expect(heldIn(repo)).toBeUndefined();
  });

  test('is held when it is first seen after the server was killed', async () => {
    const repo = Repo.create({ phases: [parallel('busy')], rules: { verify } });
    const agent = await repo.agent({ cold: true });
    await agent.work('busy');
    repo.write('SPEC.md', specOf({ name: 'p' }));
    await agent.kill();
    repo.cli(['update', 'busy', '--status', 'pending']);
    expect(heldIn(repo)).toEqual([REMOVED]);
  });

  test.each([
    ['deleted', (repo) => rmSync(repo.path('.git/phaseline'), { recursive: true })],
    ['torn', (repo) => repo.write('.git/phaseline/state.json', '{')],
  ])('is still held when the local state is %s', async (_, lose) => {
    const { repo } = await afterLoosening();
    lose(repo);
    expect(heldIn(repo)).toEqual([REMOVED]);
  });

  test('is still held on a new branch', async () => {
    const { repo } = await afterLoosening();
    repo.git('switch', '-qc', 'other');
    expect(heldIn(repo)).toEqual([REMOVED]);
  });

  test('is still held on a branch that was seen before, and no landing there commits it', async () => {
    const rules = { base_branch: 'HEAD' };
    const repo = Repo.create({ phases: [parallel('busy'), 'next'], rules: { ...rules, verify } });
    repo.git('switch', '-qc', 'other');
    stateOf(repo);
    repo.git('switch', '-q', 'main');
    const agent = await repo.agent();
    await agent.work('busy');
    repo.write('SPEC.md', specOf(rules));
    await agent.call('update_phase', { phase_id: 'busy', status: 'pending' });
    repo.git('switch', '-q', 'other');
    expect(await landBroken(agent)).toBe('VERIFY_FAILED');
    rmSync(repo.path('broken'));
    await agent.call('complete_phase', finish('next'));
    expect(repo.git('show', 'other:SPEC.md')).toContain(verify[0]);
  });

  test('is approved for every branch that holds it', async () => {
    const { repo } = await afterLoosening();
    repo.git('switch', '-qc', 'other');
    repo.cli(['approve', '--rules']);
    repo.git('switch', '-q', 'main');
    expect(heldIn(repo)).toBeUndefined();
  });

  test('is held again when it comes back from a stash', async () => {
    const { repo, agent } = await afterLoosening();
    repo.git('stash', '-q');
    expect(heldIn(repo)).toBeUndefined();
    await agent.work('next', { 'next.txt': '' });
    await agent.call('complete_phase', finish('next'));
    repo.git('stash', 'pop', '-q');
    expect(heldIn(repo)).toEqual([REMOVED]);
  });

  test('that was withdrawn does not hold back a different loosening by the person', async () => {
    const { repo } = await afterLoosening();
    repo.git('stash', '-q');
    stateOf(repo);
    repo.write('SPEC.md', specOf({ verify: ['true'] }));
    expect(heldIn(repo)).toBeUndefined();
  });

  test('is forgotten once it is denied', async () => {
    const { repo } = await afterLoosening();
    repo.git('stash', '-q');
    stateOf(repo);
    repo.git('stash', 'pop', '-q');
    expect(repo.cli(['deny', '--rules', '--json']).json.changes).toEqual([REMOVED]);
    repo.write('SPEC.md', specOf({ name: 'p' }));
    expect(heldIn(repo)).toBeUndefined();
  });

  test('that was withdrawn is forgotten once a commit sets its key', async () => {
    const { repo } = await afterLoosening();
    repo.git('stash', '-q');
    stateOf(repo);
    repo.write('SPEC.md', specOf({ verify: [...verify, 'true'] }));
    repo.commitAll('One more check');
    repo.write('SPEC.md', specOf({ name: 'p' }));
    expect(heldIn(repo)).toBeUndefined();
  });

  test.each([
    ['edits', (repo) => repo.write('SPEC.md', specOf({ name: 'p' }))],
    ['deletes', (repo) => rmSync(repo.path('SPEC.md'))],
  ])("gains nothing by an agent that %s SPEC.md and commits that on its phase's branch", async (_, change) => {
    const repo = Repo.create({ phases: ['first', 'next'], rules: { verify } });
    const agent = await repo.agent();
    await agent.work('first', { 'first.txt': '' });
    change(repo);
    repo.commitAll('Mine');
    await agent.call('complete_phase', finish('first'));
    expect(committed(repo, 'SPEC.md')).toContain(verify[0]);
    expect(await landBroken(agent)).toBe('VERIFY_FAILED');
  });

  test('does not reach the remote with a landing or a sync', async () => {
    const { repo, agent } = await atWorkInTeam();
    repo.write('SPEC.md', specOf({ remote: 'origin' }));
    await agent.call('complete_phase', finish('busy'));
    expect(repo.cli(['sync']).status).toBe(0);
    expect(`${repo.git('show', 'origin/main:SPEC.md')}\n`).toBe(specOf({ verify, remote: 'origin' }));
    expect(repo.read('SPEC.md')).toBe(specOf({ remote: 'origin' }));
    expect(heldIn(repo)).toEqual([REMOVED]);
  });

  test("gives way to another clone's commit of the same key", async () => {
    const { repo, agent, join } = await atWorkInTeam();
    repo.write('SPEC.md', specOf({ remote: 'origin' }));
    expect(heldIn(repo)).toEqual([REMOVED]);
    const [other, stricter] = [join(), specOf({ verify: [...verify, 'true'], remote: 'origin' })];
    other.write('SPEC.md', stricter);
    other.commitAll('One more check');
    other.git('push', '-q');
    await agent.call('complete_phase', finish('busy'));
    repo.cli(['sync']);
    expect(readSpec(Buffer.from(join().read('SPEC.md'))).rules.verify).toEqual([...verify, 'true']);
  });

  test("does not travel in a pull request's record", async () => {
    const { repo, agent, join } = await atWorkInTeam({ land: 'push' }, ['next']);
    repo.edit('PLAN.md', 'name: "Phase next"', 'name: "Phase next"\n    status: completed');
    await agent.call('complete_phase', finish('busy'));
    const other = join();
    other.git('merge', '-q', 'origin/feature/busy');
    expect(statusOf(other, 'busy')).toBe('completed');
    expect(statusOf(other, 'next')).toBe('pending');
  });

  test('is held when it is saved while the last attempt is ending', async () => {
    const { repo, agent } = await atWork();
    repo.write('loose.md', specOf({ name: 'p' }));
    const hook = `#!/bin/sh\ngrep -q refs/heads/main && cp '${repo.path('loose.md')}' '${repo.path('SPEC.md')}'\nexit 0\n`;
    writeFileSync(repo.path('.git/hooks/reference-transaction'), hook, { mode: 0o755 });
    await agent.call('complete_phase', finish('busy'));
    expect(heldIn(repo)).toEqual([REMOVED]);
  });

  test('is not in force for a look that comes before any call has seen it', async () => {
    const { repo } = await atWork();
    repo.write('SPEC.md', specOf({ verify, pass_env: ['GH_TOKEN'], name: 'p' }));
    expect((await Project.open({ root: repo.root })).rulesOnDisk()).toMatchObject({ pass_env: [], name: 'p' });
  });

  test('is not held when no agent is at work', async () => {
    const { repo, agent } = await atWork();
    await agent.call('complete_phase', finish('busy'));
    repo.write('SPEC.md', specOf({ name: 'p' }));
    expect(await landBroken(agent)).toBeUndefined();
  });
});

describe('a list that is replaced while an agent is at work', { tags: ['slow'] }, () => {
  const other = ['test ! -e busy.txt'];

  test.each([
    [{ verify }, { verify: other }, 'VERIFY_FAILED'],
    [{ protect: ['old.txt'] }, { protect: ['busy.txt'] }, 'REVIEW_REQUIRED'],
    [{ verify, prove: ['old.txt'] }, { verify, prove: ['more.txt'] }, 'PROOF_FAILED'],
    [{ scope: 'enforce', shared_files: ['more.txt'] }, { scope: 'enforce', shared_files: ['lock'] }, 'SCOPE_VIOLATION'],
  ])('binds a landing at once in what it gained: %j → %j', async (before, typed, code) => {
    const repo = Repo.create({ phases: [parallel('busy')], rules: before });
    const agent = await repo.agent();
    await agent.work('busy', { 'busy.txt': '', 'more.txt': '' });
    repo.write('SPEC.md', specOf(typed));
    const refusal = await agent.refused('complete_phase', finish('busy'));
    expect(refusal.code).toBe(code);
    if (typed.prove) expect(refusal.message).toContain('more.txt');
  });

  test("binds it in a phase's own verify too, and no longer once it is denied", async () => {
    const repo = Repo.create({ phases: [parallel('busy', { verify })] });
    const agent = await repo.agent();
    await agent.work('busy', { 'busy.txt': '' });
    repo.edit('PLAN.md', verify[0], other[0]);
    expect((await agent.refused('complete_phase', finish('busy'))).code).toBe('VERIFY_FAILED');
    repo.cli(['deny', '--rules']);
    expect((await agent.call('complete_phase', finish('busy'))).status).toBe('completed');
  });

  test('lets work land that meets both, and commits only the earlier list', async () => {
    const { repo, agent } = await atWork([], { verify, scope: 'enforce' });
    repo.write('SPEC.md', specOf({ verify: ['true'], scope: 'enforce' }));
    repo.edit('PLAN.md', '["busy.txt"]', '["*.txt"]');
    await agent.call('complete_phase', finish('busy'));
    expect(committed(repo, 'PLAN.md')).toContain('busy.txt');
    expect(committed(repo, 'SPEC.md')).toBe(specOf({ verify, scope: 'enforce' }));
  });
});

describe('PLAN.md, edited while an agent is at work', { tags: ['slow'] }, () => {
  const gate = { id: 'gate', require_approval: true };
  const after = parallel('after', { depends_on: ['gate'] });
  const rewrite = (repo, phases) =>
    repo.write('PLAN.md', planOf([parallel('busy', { status: 'in_progress' }), ...phases]));

  test('takes new, reordered, reworded, skipped and removed phases as ever', async () => {
    const { repo } = await atWork(['a', { id: 'b', verify }, { id: 'c', depends_on: ['a', 'b'] }, { id: 'd', verify }]);
    rewrite(repo, [
      { id: 'c', name: 'Other', priority: 'high', depends_on: ['b'] },
      { id: 'b', verify, status: 'skipped' },
      { id: 'new', require_review: true },
      { id: 'a', status: 'deferred' },
    ]);
    expect(heldIn(repo)).toBeUndefined();
    expect(statusOf(repo, 'b')).toBe('skipped');
  });

  test.each([
    ['completed', [{ ...gate, status: 'completed' }, after]],
    ['skipped', [{ ...gate, status: 'skipped' }, after]],
    ['approved', [{ ...gate, approval_status: 'approved' }, after]],
    ['turned off', ['gate', after]],
    ['dropped', [gate, parallel('after')]],
    ['removed', [parallel('after')]],
  ])('keeps a gate that is %s shut, here and in a fresh clone', async (_, phases) => {
    const { repo, agent } = await atWork([gate, after]);
    rewrite(repo, phases);
    const typed = repo.read('PLAN.md');
    await agent.call('complete_phase', finish('busy'));
    expect(repo.read('PLAN.md')).toBe(typed.replace('in_progress', 'completed'));
    for (const place of [repo, repo.clone()]) {
      expect(place.cli(['start', 'after', '--json']).json.error.code).toBe('DEPENDENCIES_UNMET');
      expect(place.cli(['start', 'gate', '--json']).json.error.code).toBe('APPROVAL_REQUIRED');
    }
    repo.cli(['approve', '--rules']);
    expect(stateOf(repo).available).not.toEqual([]);
  });

  test('holds a phase that is removed, and comes back without its gate', async () => {
    const { repo } = await atWork([gate]);
    rewrite(repo, []);
    expect(heldIn(repo)).toBeUndefined();
    rewrite(repo, ['gate']);
    expect(heldIn(repo)).toEqual(['phase "gate": require_approval was turned off']);
  });

  test('holds the gate of a phase that no commit has, through a stash', async () => {
    const { repo, agent } = await atWork([]);
    rewrite(repo, [gate]);
    stateOf(repo);
    rewrite(repo, ['gate']);
    await agent.call('update_phase', { phase_id: 'busy', status: 'pending' });
    repo.git('stash', '-q');
    expect(heldIn(repo)).toBeUndefined();
    repo.git('stash', 'pop', '-q');
    expect(heldIn(repo)).toEqual(['phase "gate": require_approval was turned off']);
    expect((await agent.refused('start_phase', { phase_id: 'gate' })).code).toBe('APPROVAL_REQUIRED');
  });

  test('refuses to split a phase away from what is held', async () => {
    const { repo, agent } = await atWork(['next']);
    rewrite(repo, [{ id: 'next', allow_empty: true }]);
    const refusal = await agent.refused('revise_plan', { action: 'split', phase_id: 'next', into: ['x', 'y'] });
    expect(refusal.code).toBe('APPROVAL_REQUIRED');
  });

  test("holds a new phase to the project's gates", async () => {
    const { repo } = await atWork([], { require_review: true });
    rewrite(repo, [{ id: 'new', require_review: false }]);
    expect(heldIn(repo)).toEqual(['phase "new": require_review was turned off']);
  });

  test("gives way to a person's own command on the same key", async () => {
    const { repo } = await atWork([gate]);
    rewrite(repo, [{ ...gate, approval_status: 'approved' }]);
    repo.cli(['approve', 'gate']);
    expect(heldIn(repo)).toBeUndefined();
    expect(repo.read('PLAN.md')).toContain('approved_via: cli');
  });

  test.each([
    ['update_phase', { phase_id: 'gate', status: 'skipped' }],
    ['update_phase', { phase_id: 'after', depends_on: [] }],
    ['add_phases', { phases: [{ id: 'new', name: 'New', prove: [] }] }],
  ])('leaves an agent no way round a gate by %s with %j', async (tool, args) => {
    const { repo, agent } = await atWork([gate, after]);
    repo.write('SPEC.md', specOf({ verify, prove: ['tests/'] }));
    expect((await agent.refused(tool, args)).message).toContain('only a person may loosen a gate');
  });

  test('refuses to rename a phase away from what is held', async () => {
    const { repo, agent } = await atWork([gate]);
    rewrite(repo, ['gate']);
    const refusal = await agent.refused('revise_plan', { action: 'rename', phase_id: 'gate', to: 'other' });
    expect(refusal.code).toBe('APPROVAL_REQUIRED');
  });
});
