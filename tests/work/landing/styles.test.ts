import conventional from '@commitlint/config-conventional';
import lint from '@commitlint/lint';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { quoteForCommit, readTrailers, sealTrailer } from '../../../src/files/audit-log/trailers.js';
import { composeMessage, withTrailers } from '../../../src/files/commit-message.js';
import { createTeam, expectSoundLog, sync } from '../../features/team/team.js';
import { Repo } from '../../support/repo.js';
import { done, expectTidy, failed, said, step, writeScript } from '../../support/watch.js';

async function expectConventional(message) {
  const { errors } = await lint(message, conventional.rules, { defaultIgnores: false });
  expect(
    errors.map(({ name }) => name),
    message,
  ).toEqual([]);
}

const messagesOf = (repo) =>
  repo.git('log', '--topo-order', '-z', '--format=%B', '--min-parents=1').split('\0').filter(Boolean);
const CONVENTIONAL_HOOK = 'head -1 "$1" | grep -Eq "^[a-z]+(\\(.+\\))?: " || { echo "type may not be empty"; exit 1; }';

test.each([
  [false, { merge_style: 'squash' }],
  [true, { land: 'squash' }],
])("a squash is one ordinary commit, and a ref keeps the branch's own (parallel: %s, %j)", async (parallel, rules) => {
  const repo = Repo.create({ phases: [{ id: 'a', parallel }], rules });
  const agent = await repo.agent();
  await agent.call('checkpoint', { label: 'before' });
  await agent.work('a', { 'a.txt': 'a\n' });
  const { commit } = await agent.call('commit_phase', step('a'));

  const { merge_commit } = await agent.call('complete_phase', done('a'));

  expect(repo.git('log', '--format=%H %s')).toMatch(
    new RegExp(`^${merge_commit} Land phase a: Phase a\n\\w+ Initial commit$`),
  );
  expect(repo.git('rev-parse', 'refs/phaseline/attempts/a/1')).toBe(commit);
  expectTidy(repo);
  const { ok, rewritten } = repo.clone(`file://${repo.root}`).cli(['audit', 'verify', '--json']).json;
  expect(ok).toBe(true);
  expect(rewritten).toBeUndefined();
  const { previous_head } = await agent.call('rewind', { to: 'before' });
  expect(repo.has('a.txt')).toBe(false);
  await agent.call('rewind', { to: previous_head });
  expect(repo.read('a.txt')).toBe('a\n');
});

test("a team's base stays linear under squash, also when clones' records cross", { tags: 'slow' }, async () => {
  const { origin, clones } = createTeam(2, { phases: ['a', 'b', 'c'], rules: { merge_style: 'squash' } });
  const [ann, bob] = [await clones[0].agent(), await clones[1].agent()];
  await ann.work('a', { 'a.txt': 'bad\n' });
  clones[0].git('remote', 'set-url', 'origin', `${origin.root}-away`);
  await ann.call('fail_phase', failed('a'));
  clones[0].git('remote', 'set-url', 'origin', origin.root);
  await bob.land('b');

  await ann.land('a');
  sync(clones[1]);

  expect(origin.git('rev-list', '--merges', 'main')).toBe('');
  expect(clones[0].git('show', 'refs/phaseline/attempts/a/2:a.txt')).toBe('a');
  expect(clones[1].read('AGENTS.md').match(/^### Phase/gm)).toHaveLength(3);
  expectSoundLog(origin);
});

test('every commit that phaseline words passes commitlint, and names the agent', async () => {
  const phases = [
    { id: 'api', name: 'REST API', parallel: true },
    { id: 'bug', name: 'Stop the leak.', category: 'Fix' },
  ];
  const repo = Repo.create({ phases, rules: { commit_style: 'conventional' } });
  const agent = await repo.agent();
  await agent.call('checkpoint', { label: 'Before' });
  await agent.work('bug', { 'bug.txt': '1\n' });
  await agent.call('fail_phase', failed('bug'));
  await agent.work('api', { 'api.txt': '1\n' }, { executor_name: 'builder' });
  await agent.call('commit_phase', {
    phase_id: 'api',
    commit_message: 'feat: mine\n\nCo-authored-by: Model <m@example.com>',
  });
  await agent.call('update_phase', { phase_id: 'api', status: 'pending' });
  await agent.land('bug');
  await agent.work('api', { 'api.txt': '2\n' }, { executor_name: 'builder' });
  await agent.call('complete_phase', done('api', { summary: `Long ${'word '.repeat(60)}${'x'.repeat(200)}` }));
  const landed = repo.git('rev-parse', 'HEAD');
  await agent.call('rewind', { to: 'Before' });

  for (const message of messagesOf(repo)) await expectConventional(message);
  expect(repo.git('log', '--first-parent', '-2', '--format=%s', landed)).toBe(
    'feat(api): `REST` API\nfix(bug): stop the leak',
  );
  const trailers = (key) =>
    repo.git('log', `--format=%(trailers:key=${key},valueonly,separator=%x20)`, `${landed}^..${landed}`);
  expect(trailers('Phaseline-Agent').split('\n')).toEqual(Array(5).fill('builder'));
  expect(trailers('Co-authored-by').trim()).toBe('Model <m@example.com>');
});

test('any id, name and summary give a conventional message whose seals read back', async () => {
  const text = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.string({ unit: fc.constantFrom(...'Aa É.:()!#\n😀', '): '), maxLength: 400, size: 'max' }),
  );
  const property = fc.asyncProperty(text, text, text, async (id, name, summary) => {
    const seal = { id: 'a'.repeat(12), digest: 'b'.repeat(20), phase: `p${id}` };
    const message = {
      subject: name,
      phase: { id: seal.phase, name },
      body: quoteForCommit(summary),
      trailers: [sealTrailer(seal)],
    };
    const composed = composeMessage(message, 'conventional');
    await expectConventional(composed);
    expect(readTrailers(composed).seals).toEqual([seal]);
  });
  await fc.assert(property, { seed: 12, numRuns: 300 });
});

test.each([98, 99, 180])('a trailer with %d blanks in a row reads back', (blanks) => {
  const phase = `a${' '.repeat(blanks)}b`;
  expect(readTrailers(withTrailers('Work', [`Phaseline-Phase: ${phase}`])).phase).toBe(phase);
});

test("an agent's message cannot carry a trailer of ours", () => {
  expect(readTrailers(withTrailers('Work\n\nPhaseline-Work: theirs', ['Phaseline-Work: ours']))).toEqual({
    seals: [],
    work: 'ours',
  });
});

test('a hook that rejects the summary as a message gets the conventional form', async () => {
  const repo = Repo.create({ phases: ['a'] });
  writeScript(repo.path('.git/hooks/commit-msg'), CONVENTIONAL_HOOK);

  const reply = await (await repo.agent()).land('a');

  expect(repo.git('log', '-1', '--format=%s', 'main^2^')).toBe('feat(a): phase a');
  expect(said(reply)).toContain('commit_style: conventional');
});

test('a hook that rejects that too is told from one that rejects the work, and costs a run no attempt', async () => {
  const repo = Repo.create({ phases: ['a'] });
  writeScript(repo.path('.git/hooks/commit-msg'), 'grep -q JIRA- "$1" || { echo "name a ticket"; exit 1; }');
  const agent = await repo.agent();

  const { unfinished, failed } = repo.cli(['--json', 'run', '--', 'touch', 'a.txt']).json;

  expect(failed).toEqual([]);
  expect(unfinished).toMatchObject([
    { code: 'HOOK_FAILED', message: expect.stringMatching(/trouble is the message.*name a ticket/s) },
  ]);
  await agent.call('commit_phase', step('a', { commit_message: 'JIRA-1 Work' }));
  await agent.call('complete_phase', done('a'));
});

test('init sets commit_style where commitlint is used, and doctor recommends it where SPEC.md lacks it', () => {
  const repo = Repo.create({ files: { 'commitlint.config.js': '' } });

  repo.cli(['init']);

  expect(repo.read('SPEC.md')).toMatch(/^# .*commitlint\ncommit_style: conventional$/m);
  repo.edit('SPEC.md', 'commit_style: conventional\n', '');
  expect(repo.cli(['doctor']).stdout).toContain('commit_style: conventional');
});

test.each(['merge_style: rebase', 'commit_style: [ours]'])(
  'a value of its own for a new key only warns: %s',
  (line) => {
    const repo = Repo.create({ phases: ['a'], files: { 'SPEC.md': `---\n${line}\n---\n` } });

    expect(repo.cli(['validate', '--json']).json).toMatchObject({
      valid: true,
      warnings: [expect.stringContaining(line.split(':')[0])],
    });
  },
);
