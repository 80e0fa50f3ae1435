// @module-tag slow
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readLog } from '../../../src/files/audit-log/log-file.js';
import { renderRecords } from '../../../src/files/audit-log/record-text.js';
import { redactionLine } from '../../../src/files/audit-log/redaction.js';
import { digestOf, sealRecord } from '../../../src/files/audit-log/seal-record.js';
import { Repo } from '../../support/repo.js';
import { entriesOf } from '../runner/scripted.js';
import { createTeam, expectSoundLog, mergePullRequest, protectMain, sync } from '../team/team.js';

const SECRET = 'liquorice';
const summary = `Ran mysql -p${SECRET} as quince\nAll is well`;

async function leak(repo) {
  const agent = await repo.agent();
  await agent.work('a', { 'a.txt': 'a\n' });
  await agent.call('complete_phase', { phase_id: 'a', summary });
  return agent;
}

async function leaked(rules) {
  const repo = Repo.create({ phases: ['a', 'b'], rules });
  return { repo, agent: await leak(repo), id: entriesOf(repo)[0].id };
}

const redact = (repo, id, text = SECRET, options = {}) =>
  repo.cli(['audit', 'redact', id, text, '--json'], options).json;
const verified = (repo) => repo.cli(['audit', 'verify', '--json']).json;

function expectGone(repo) {
  const clone = repo.clone();
  expect(() => clone.git('grep', SECRET)).toThrow();
  expect(verified(clone)).toMatchObject({ ok: true, redacted: [entriesOf(clone)[0].id] });
}

/** Logs enough for the older records to move to an archive. */
async function fillLog(agent) {
  for (let n = 0; n < 18; n++)
    await agent.call('update_phase', {
      phase_id: 'b',
      status: n % 2 ? 'pending' : 'blocked',
      reason: 'Long. '.repeat(150),
    });
}

test('the text goes, the log verifies, and the reply says that Git keeps it', async () => {
  const { repo, agent, id } = await leaked();
  const { stdout } = repo.cli(['audit', 'redact', id, '-'], { input: `${SECRET}\n` });
  expect(stdout).toContain("Git's history keeps the old text");
  expect(entriesOf(repo)[0].summary).toBe('Ran mysql -p[redacted] as quince\nAll is well');
  expect(repo.read('AGENTS.md')).toMatch(/redacted.* by `Tester`/);
  expect(repo.git('status', '--porcelain')).toBe('');
  await agent.land('b');
  expectGone(repo);
});

test('the command records the text nowhere, even when it is refused', async () => {
  const { repo, id } = await leaked();
  expect(redact(repo, id, 'nougat').error.code).toBe('INVALID_ARGUMENT');
  const history = () =>
    readdirSync(repo.path('.git/phaseline/history'))
      .map((name) => repo.read(`.git/phaseline/history/${name}`))
      .join();
  const before = history().split(SECRET).length;
  redact(repo, id);
  expect(history()).toContain('audit_redact');
  expect(history()).not.toContain('nougat');
  expect(history().split(SECRET).length).toBe(before);
  expect(repo.git('log', '-1', '--format=%B')).not.toContain(SECRET);
});

test('an agent, an unknown id and an empty text are refused', async () => {
  const { repo, id } = await leaked();
  const replies = [
    redact(repo, id, SECRET, { env: { PHASELINE_AGENT: 'bot' } }),
    redact(repo, 'nothing'),
    redact(repo, id, ' '),
  ];
  expect(replies.map(({ error }) => error.code)).toEqual(['APPROVAL_REQUIRED', 'PHASE_NOT_FOUND', 'INVALID_ARGUMENT']);
  expect(repo.read('AGENTS.md')).toContain(SECRET);
});

test('a repeat changes nothing, and a second text can follow', async () => {
  const { repo } = await leaked();
  const { commit } = redact(repo, 'a');
  expect(redact(repo, 'a').redacted).toEqual([]);
  expect(repo.git('rev-parse', 'HEAD')).toBe(commit);
  redact(repo, 'a', 'quince');
  expect(entriesOf(repo)[0].summary).toBe('Ran mysql -p[redacted] as [redacted]\nAll is well');
  expectGone(repo);
});

test.each([false, true])(
  'it mends an entry that was edited by hand (committed: %s), and puts nothing back',
  async (isCommitted) => {
    const { repo, id } = await leaked();
    repo.edit('AGENTS.md', `${SECRET} as quince`, 'XXX as');
    if (isCommitted) repo.commitAll('Take it out');
    expect(verified(repo).error.hint).toContain('audit redact');
    const { warnings } = redact(repo, id);
    expect(repo.read(/kept in (\S+)\./.exec(warnings.join())[1])).toContain('-pXXX');
    expect(entriesOf(repo)[0].summary).toBe('Ran mysql -p[redacted] as [redacted]\nAll is well');
    expectGone(repo);
  },
);

test('it reaches an archive', async () => {
  const { repo, agent, id } = await leaked();
  await fillLog(agent);
  await agent.land('b');
  expect(repo.git('grep', '-l', SECRET)).toMatch(/^\.phaseline\/audit\/\S+$/);
  redact(repo, id);
  expect(repo.git('status', '--porcelain')).toBe('');
  expectGone(repo);
});

test('it reaches a decision that no commit holds yet', async () => {
  const repo = Repo.create({ phases: ['a'] });
  const agent = await repo.agent();
  await agent.call('update_phase', { phase_id: 'a', status: 'blocked', reason: summary });
  await agent.call('update_phase', { phase_id: 'a', status: 'pending' });
  expect(redact(repo, 'a').redacted).toHaveLength(1);
  expect(repo.git('log', '-p')).not.toContain(SECRET);
  expect(verified(repo.clone())).toMatchObject({ ok: true, unsealed: [] });
});

test('a typed line of redaction cannot cover a change of words', async () => {
  const { repo } = await leaked();
  const [entry] = readLog(Buffer.from(repo.read('AGENTS.md'))).records;
  const forged = sealRecord({ ...entry, summary: 'Ran [redacted] and all the tests', seal: undefined });
  const about = { type: 'decision', id: '0123456789ab', date: entry.date, via: 'cli', by: 'Tester' };
  const line = sealRecord({ ...about, ...redactionLine(entry.id, [digestOf(entry)], digestOf(forged)) });
  repo.edit('AGENTS.md', renderRecords([entry]), renderRecords([forged, line]));
  expect(verified(repo).error.problems).toMatchObject([{ kind: 'altered', id: entry.id }]);
});

test.each([
  ['has added to the log', {}, (agent) => agent.land('b')],
  ['has archived the entry', {}, (agent) => fillLog(agent).then(() => agent.land('b'))],
  ['adds to the archive that has it', { audit_size: 2 }, fillLog],
])('the text stays out when a clone that %s is merged', async (_what, rules, goOn) => {
  for (const redactorIsFirst of [true, false]) {
    const { origin, clones } = createTeam(2, { phases: ['a', 'b'], rules });
    const [redactor, other] = clones;
    const agent = await leak(other);
    sync(redactor);
    redact(redactor, 'a');
    await goOn(agent);
    for (const clone of redactorIsFirst ? [redactor, other, redactor] : [other, redactor, other]) sync(clone);
    expectGone(origin);
    for (const clone of clones) expect(verified(clone)).toMatchObject({ ok: true });
  }
});

test("on a protected base it reaches a pull request's record file, and is offered on a branch", async () => {
  const { origin, clones } = createTeam(1, { phases: ['a'], rules: { land: 'push' } });
  const [clone] = clones;
  protectMain(origin);
  await leak(clone);
  mergePullRequest(origin, 'feature/a', '--squash');
  sync(clone);
  redact(clone, 'a');
  expect(clone.git('status', '--porcelain')).toBe('');
  const [branch] = /phaseline\/commits-\w+/.exec(sync(clone).warnings.join());
  mergePullRequest(origin, branch, '--no-ff');
  expectGone(origin);
  expectSoundLog(origin);
});

test("when a person's own pull brings the text back in an archive, verify fails and the same command mends it", async () => {
  const { clones } = createTeam(2, { phases: ['a', 'b'] });
  const [redactor, other] = clones;
  const agent = await leak(other);
  sync(redactor);
  redact(redactor, 'a');
  await fillLog(agent);
  await agent.land('b');
  redactor.git('pull', '-q', '--no-rebase', '--no-edit');
  expect(verified(redactor).error.hint).toContain('audit redact');
  redact(redactor, 'a');
  expectGone(redactor);
});

test.each(['--squash', '--no-ff'])(
  'a protected base follows the remote once the redaction is in by %s',
  async (how) => {
    const { origin, clones } = createTeam(1, { phases: ['a', 'b'], rules: { land: 'push' } });
    const [clone] = clones;
    protectMain(origin);
    const agent = await leak(clone);
    mergePullRequest(origin, 'feature/a', '--squash');
    sync(clone);
    redact(clone, 'a');
    const offered = () => /phaseline\/commits-\w+/.exec(sync(clone).warnings?.join() ?? '')?.[0];
    const branch = offered();
    await agent.land('b');
    mergePullRequest(origin, 'feature/b', '--squash');
    expect(offered()).toBe(branch);
    mergePullRequest(origin, branch, how);
    expect(offered()).toBeUndefined();
    expect(clone.git('rev-parse', 'main')).toBe(origin.git('rev-parse', 'main'));
    expectGone(origin);
    expect(verified(clone)).toMatchObject({ ok: true });
  },
);

test.each([
  ['complete_phase', { summary: 'Done' }],
  ['fail_phase', { error_log: 'Gave up' }],
])('it leaves the root to a phase that runs there, and holds after %s', async (tool, words) => {
  const { repo, agent, id } = await leaked();
  await agent.work('b', { 'b.txt': 'b\n' });
  expect(redact(repo, id).redacted).toEqual([{ id, phase: 'a' }]);
  expect(repo.git('branch', '--show-current')).toBe('feature/b');
  expect(repo.read('b.txt')).toBe('b\n');
  expect(verified(repo)).toMatchObject({ ok: true });
  await agent.call(tool, { phase_id: 'b', ...words });
  expect(repo.read('AGENTS.md')).not.toContain(SECRET);
  expect(verified(repo)).toMatchObject({ ok: true });
  expectGone(repo);
});
