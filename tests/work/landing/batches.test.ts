// @module-tag slow
import { expect, test } from 'vitest';
import { Repo } from '../../support/repo.js';
import { done, failed, heldCommand, said, until } from '../../support/watch.js';
import { CHECK, entriesOf, Line, linesIn, parallel } from './queue.js';

const EIGHT = [...'abcdefgh'];
const all = (ids, outcome = 'completed') => Object.fromEntries(['gate', ...ids].map((id) => [id, outcome]));

/** Three phases wait in the merge queue behind a fourth, whose check is held. */
async function waitingBatch(merge_style) {
  const notify = 'cat >> "$HOME/events"';
  const fields = { b: { verify: 'test -f b/file' } };
  const line = await Line.create(['a', 'b', 'c'], { rules: { merge_style, notify }, fields });
  const { repo, agent } = line;
  await line.shut();
  await line.join('a');
  (await line.join('b')).workspace.write('.git-ignored', '');
  repo.write('.git/info/exclude', `${repo.read('.git/info/exclude')}.git-ignored\n`);
  await line.join('c', undefined, { agent });
  return line;
}

const landingsOf = (repo) => repo.git('rev-list', '--first-parent', '-4', 'main').split('\n').reverse();

test('the state and the status show who is checked and who waits', async () => {
  const line = await waitingBatch('merge');
  const { repo, agent } = line;

  const { queue, running } = await agent.call('get_project_state');
  expect(queue).toMatchObject({ checking: { phases: ['gate'], command: line.gate.command } });
  expect(running.map(({ state }) => state)).toEqual(['verifying', 'queued', 'queued', 'queued']);
  expect(repo.cli(['status']).stdout).toMatch(/checking gate: .*held\.sh, for \d.*\n +waiting: a \(.*\), b \(.*\), c/);
  await line.open();
});

test.each(['merge', 'squash'])('phases that wait land in one run and one move: %s', async (merge_style) => {
  const line = await waitingBatch(merge_style);
  const { repo, replies } = line;
  expect(await line.open()).toEqual(all(['a', 'b', 'c']));

  expect(line.runs).toEqual(['a b c']);
  const landings = landingsOf(repo);
  expect(Object.values(replies).map(({ merge_commit, already }) => already ?? merge_commit)).toEqual(landings);
  expect(repo.git('rev-parse', 'main@{1}')).toBe(landings[0]);
  expect(repo.git('diff', '--name-only', 'main~2', 'main~1')).toBe('AGENTS.md\nPLAN.md\nb/file');
  expect(repo.git('rev-list', '--merges', '--count', 'main') === '0').toBe(merge_style === 'squash');
  expect(entriesOf(repo).map(({ checked_with, checks }) => [checked_with, checks.length])).toEqual([
    [[], 2],
    [['b', 'c'], 1],
    [['a', 'c'], 2],
    [['a', 'b'], 1],
  ]);
  expect(replies.b.trash).toBe('.phaseline/trash/b-1');
  expect(replies.a.trash).toBeUndefined();
  expect(repo.branches()).toEqual(['main']);
  expect(repo.git('status', '--porcelain')).toBe('');
  expect(await line.queue()).toBeUndefined();
  await until(() => linesIn(repo, 'events').length === 4);
  expect(
    linesIn(repo, 'events')
      .map((event) => JSON.parse(event).merge_commit)
      .sort(),
  ).toEqual([...landings].sort());
  expect(repo.cli(['audit', 'verify'])).toMatchObject({ status: 0 });
});

test.each(['merge', 'squash'])('a batch survives a rebase, and a rewind can go into it: %s', async (merge_style) => {
  const line = await waitingBatch(merge_style);
  const { repo, agent } = line;
  await line.open();

  const clone = repo.clone();
  clone.git('rebase', '-q', '--force-rebase', `${landingsOf(repo)[0]}^1`);
  expect(clone.git('diff', 'origin/main')).toBe('');
  expect(clone.cli(['audit', 'verify']).status).toBe(0);

  const { turns } = await agent.call('get_history');
  const rewound = await agent.call('rewind', { to: turns.find(({ label }) => label === 'complete_phase b').id });
  expect(rewound.checks).toMatchObject([{ passed: true }]);
  expect((await agent.call('get_project_state')).counts.completed).toBe(3);
  expect(repo.has('b/file')).toBe(true);
  expect(repo.has('c/file')).toBe(false);
});

test.each([
  ['a', ['a b c d e f g h', 'a b c d', 'a b', 'a', 'b c d e f g h']],
  ['f', ['a b c d e f g h', 'a b c d', 'a b c d e f', 'a b c d e', 'g h']],
])('of eight, broken %s is refused and the rest land', async (broken, runs) => {
  const line = await Line.create(EIGHT);
  const { repo, agent } = line;
  await line.shut();
  const places = {};
  for (const id of EIGHT)
    places[id] = await line.join(id, { [`${id}/${id === broken ? 'BAD' : 'file'}`]: id }, { agent });

  expect(await line.open()).toEqual({ ...all(EIGHT), [broken]: 'VERIFY_FAILED' });
  expect(line.runs).toEqual(runs);
  expect(line.replies[broken].error.message).toContain(`./${broken}/BAD`);
  const { workspace } = places[broken];
  expect(workspace.has('gate/file')).toBe(true);
  workspace.git('mv', `${broken}/BAD`, `${broken}/file`);
  await agent.call('complete_phase', done(broken));
  expect(repo.cli(['audit', 'verify'])).toMatchObject({ status: 0 });
});

test('a phase that conflicts with the stack, or waits for a review, is left out of it', async () => {
  const line = await Line.create(['a', 'b', 'c', 'd'], { fields: { c: { require_review: true } } });
  await line.shut();
  await line.join('a', { 'same.txt': 'a\n' });
  await line.join('b', { 'same.txt': 'b\n' });
  await line.join('c');
  await line.join('d');

  expect(await line.open()).toEqual({ ...all(['a', 'd']), b: 'MERGE_CONFLICT', c: 'REVIEW_REQUIRED' });
  expect(line.runs).toEqual(['a d', 'c']);
  expect(line.repo.has('c/file')).toBe(false);
});

test('a phase that guts the check script does not get one ahead of it through', async () => {
  const line = await Line.create(['a', 'b'], { rules: { verify: 'sh check.sh' }, files: { 'check.sh': CHECK } });
  await line.shut();
  await line.join('a', { 'a/BAD': '' });
  await line.join('b', { 'check.sh': 'true' });
  expect(await line.open()).toEqual({ gate: 'completed', a: 'VERIFY_FAILED', b: 'REVIEW_REQUIRED' });
});

test('checks whose script asks for the phase run for each one', async () => {
  const files = { 'check.sh': `${CHECK}\ntest "$PHASELINE_PHASE" != b` };
  const line = await Line.create(['a', 'b'], { rules: { verify: 'sh check.sh' }, files });
  await line.shut();
  await line.join('a');
  await line.join('b');
  expect(await line.open()).toEqual({ ...all(['a']), b: 'VERIFY_FAILED' });
  expect(line.runs).toEqual(['a', 'b']);
});

test("a phase is not blamed for another phase's own check", async () => {
  const line = await Line.create(['a', 'b'], { fields: { a: { verify: 'test ! -e b/file' } } });
  await line.shut();
  await line.join('a');
  await line.join('b');
  expect(await line.open()).toEqual(all(['a', 'b']));
  expect(line.runs).toEqual(['a b', 'a', 'b']);
});

test("a person's file in one member's way holds up that phase alone", async () => {
  const line = await Line.create(['a', 'b', 'c']);
  await line.shut();
  for (const id of ['a', 'b', 'c']) await line.join(id);
  line.repo.write('b/file', 'mine\n');
  expect(await line.open()).toEqual({ ...all(['a', 'c']), b: 'DIRTY_TREE' });
  expect(line.repo.read('b/file')).toBe('mine\n');
});

const MISHAPS = {
  'the holder is killed': ['a', ({ a }) => a.server.kill()],
  "the holder's call is cancelled": ['a', ({ cancel }) => cancel.a.abort()],
  "a member's call is cancelled": ['b', ({ cancel }) => cancel.b.abort()],
  'a member is killed': ['b', ({ b }) => b.server.kill()],
  'a member is given up': ['b', ({ line }) => line.agent.call('fail_phase', failed('b'))],
};

test.each(Object.keys(MISHAPS))('when %s during the checks, the others go on without it', async (name) => {
  const [victim, strike] = MISHAPS[name];
  const slow = heldCommand();
  const line = await Line.create(['a', 'b', 'c'], { fields: { [victim]: { verify: slow.command } } });
  await line.shut();
  const [places, cancel] = [{}, {}];
  for (const id of ['a', 'b', 'c']) {
    cancel[id] = new AbortController();
    const agent = await line.repo.agent({ cold: id === victim });
    places[id] = await line.join(id, undefined, { agent, options: { signal: cancel[id].signal } });
  }
  line.gate.release();
  await slow.started();
  await strike({ ...places, cancel, line });
  await slow.gone();

  const others = ['a', 'b', 'c'].filter((id) => id !== victim);
  expect(await line.open()).toMatchObject(all(others));
  expect(line.runs).toEqual(['a b c', others.join(' ')]);
  const { status } = await line.agent.call('get_phase', { phase_id: victim });
  expect(status).toEqual(/given up/.test(name) ? 'failed' : 'in_progress');
  expect(line.repo.has(`${victim}/file`)).toBe(false);
});

test('what a member writes during the checks is checked before it lands', async () => {
  const slow = heldCommand();
  const line = await Line.create(['a', 'b'], { fields: { a: { verify: slow.command } } });
  await line.shut();
  await line.join('a');
  const { workspace } = await line.join('b');
  line.gate.release();
  await slow.started();
  workspace.write('b/BAD', '');
  slow.release();
  expect(await line.open()).toEqual({ ...all(['a']), b: 'VERIFY_FAILED' });
});

test('members are proved one by one, and a replay checks the whole batch', async () => {
  const verify = [CHECK, 'for test in */*.test; do test ! -e "$test" || sh "$test" || exit 1; done'];
  const line = await Line.create(['a', 'b', 'c'], {
    rules: { verify, prove: ['**/*.test'] },
    fields: { gate: { prove: [] } },
  });
  await line.shut();
  for (const id of ['a', 'b', 'c'])
    await line.join(id, { [`${id}/file`]: id, [`${id}/x.test`]: id === 'b' ? 'true' : `test -e ${id}/file` });

  expect(await line.open()).toEqual({ ...all(['a', 'c']), b: 'PROOF_FAILED' });
  expect(entriesOf(line.repo).map(({ proof }) => proof?.tests)).toEqual([undefined, ['a/x.test'], ['c/x.test']]);
  const { json } = line.repo.clone().cli(['audit', 'replay', 'a', '--json']);
  expect(json).toMatchObject({ commit: line.replies.c.merge_commit, proof: { tests: ['a/x.test'] } });
});

function withRemote(options) {
  const repo = Repo.create({ ...options, rules: { ...options.rules, remote: 'origin' } });
  repo.git('clone', '-q', '--bare', '.', '../origin.git');
  repo.git('remote', 'add', 'origin', repo.path('../origin.git'));
  return repo;
}

test('in a team, a batch is one push, and the other clones wait for their turn', async () => {
  const line = await Line.create(['a', 'b', 'c'], { make: withRemote });
  const origin = line.repo.at('../origin.git');
  origin.git('config', 'core.logAllRefUpdates', 'true');
  const other = await line.repo.clone(origin.root).agent();
  await other.work('c', { 'c/file': 'c\n' });
  await line.shut();
  await line.join('a');
  await line.join('b');
  line.replies.c = other.try('complete_phase', done('c'));
  await until(async () => (await other.call('get_project_state')).queue?.behind);

  expect(await line.open()).toEqual(all(['a', 'b', 'c']));
  expect(line.runs.sort()).toEqual(['a b', 'c']);
  expect(origin.git('reflog', 'main').split('\n')).toHaveLength(3);
  expect(origin.git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
  expect(Object.values(line.replies).map(said).join('')).toBe('');
  expect(line.repo.clone(origin.root).cli(['audit', 'verify'])).toMatchObject({ status: 0 });
  const { turns } = await line.agent.call('get_history');
  expect(turns.map(({ label }) => label)).toEqual(expect.arrayContaining(['complete_phase a', 'complete_phase b']));
});

test('the turn of a clone that died passes on', async () => {
  const slow = heldCommand();
  const repo = withRemote({
    phases: parallel(['a', 'b'], { a: { verify: slow.command } }),
    rules: { checks: 'clean', verify: CHECK },
  });
  const [victim, other] = [await repo.agent({ cold: true }), await repo.clone(repo.path('../origin.git')).agent()];
  victim.land('a').catch(() => {});
  await slow.started();
  await victim.kill();
  expect(await other.land('b')).toMatchObject({ status: 'completed' });
});
