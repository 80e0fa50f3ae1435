// @module-tag slow
import { expect, test } from 'vitest';
import { entriesOf } from '../../features/runner/scripted.js';
import { Repo } from '../../support/repo.js';
import { done, failed, said } from '../../support/watch.js';

const COMMENTS = Array.from({ length: 40 }, (_, at) => `a.txt:${at}: ${'Say "größer" here. '.repeat(11)}\n> line ${at}`)
  .join('\n\n')
  .replaceAll(' \n', '\n');
const USAGE = { input_tokens: 100, cost_usd: 0.5 };

async function atGate(report = {}, phases = ['a', { id: 'b', depends_on: ['a'] }], rules = {}) {
  const repo = Repo.create({ phases, rules: { require_review: true, ...rules } });
  const agent = await repo.agent();
  await agent.work('a', { 'a.txt': 'wrong\n' });
  expect((await agent.refused('complete_phase', done('a', report))).code).toBe('REVIEW_REQUIRED');
  return { repo, agent };
}

/** The pages that follow a first one, as `complete_phase` gives them. */
async function allPages(agent, first) {
  const pages = [first];
  while (pages.at(-1).review_pages_left) pages.push(await agent.refused('complete_phase', done('a')));
  for (const page of pages) expect(Buffer.byteLength(JSON.stringify(page))).toBeLessThanOrEqual(8000);
  return pages.map(({ review_note }) => review_note).join('\n\n');
}

async function readByCursor(agent, phase_id) {
  const pages = [await agent.call('get_phase', { phase_id })];
  while (pages.at(-1).next_cursor)
    pages.push(await agent.call('get_phase', { phase_id, cursor: pages.at(-1).next_cursor }));
  return pages.map(({ review_note }) => review_note).join('\n\n');
}

test('40 comments reach the agent in pages, and nothing is put up for review before the last', async () => {
  const { repo, agent } = await atGate();
  expect(Buffer.byteLength(COMMENTS)).toBeGreaterThan(9000);
  repo.cli(['deny', 'a', '--note', COMMENTS]);
  const first = await agent.refused('complete_phase', done('a'));
  repo.write('a.txt', 'right\n');
  expect(await allPages(agent, first)).toBe(COMMENTS);
  expect((await agent.refused('complete_phase', done('a'))).denied).toBeUndefined();
  expect(await readByCursor(agent, 'a')).toBe(COMMENTS);
});

test('a new attempt in another clone gets them whole from an archive, even beside a long brief', async () => {
  const { repo, agent } = await atGate({}, [{ id: 'a', description: 'Do it. '.repeat(2000) }], { audit_size: 4 });
  repo.cli(['deny', 'a', '--note', COMMENTS]);
  await agent.call('fail_phase', failed('a'));
  expect(repo.read('AGENTS.md')).not.toContain('größer');
  const clone = repo.clone();
  expect(clone.cli(['audit', 'verify']).status).toBe(0);
  const next = await clone.agent();
  expect(await allPages(next, await next.work('a', { 'a.txt': 'right\n' }))).toBe(COMMENTS);
});

test('a terminal gets them at once', () => {
  const repo = Repo.create({ phases: ['a'] });
  repo.cli(['start', 'a']);
  repo.write('a.txt', 'wrong\n');
  repo.cli(['deny', 'a', '--note', COMMENTS]);
  expect(repo.cli(['complete', 'a', '-s', 'Done']).stderr).toContain(COMMENTS);
  repo.write('a.txt', 'right\n');
  expect(repo.cli(['complete', 'a', '-s', 'Done']).status).toBe(0);
});

test('a note that is too long to keep is refused', async () => {
  const { repo } = await atGate();
  expect(repo.cli(['deny', 'a', '--json', '--note', 'x '.repeat(40_000)]).json.error.code).toBe('LIMIT_EXCEEDED');
  expect(repo.cli(['show', 'a', '--json']).json.reviews).toBeUndefined();
});

test('a note with an approval goes to the phases that depend on it, and earlier denials do not', async () => {
  const { repo, agent } = await atGate();
  repo.cli(['deny', 'a', '--note', 'Not yet']);
  expect(repo.cli(['approve', 'a', '--note', 'Rename it later\na.txt:1: Typo']).stderr).toBe('');
  await agent.call('complete_phase', done('a'));
  const { dependencies } = await agent.work('b');
  expect(dependencies).toMatchObject([{ phase_id: 'a', review_note: 'Rename it later\na.txt:1: Typo' }]);
  expect(repo.cli(['start', 'b', '--resume']).stdout).toContain('a.txt:1: Typo');
});

test('a long note with an approval can be read in pages after the landing', async () => {
  const { repo, agent } = await atGate();
  repo.cli(['approve', 'a', '--note', COMMENTS]);
  await agent.call('complete_phase', done('a'));
  expect(await readByCursor(agent, 'a')).toBe(COMMENTS);
});

test('a person is told when no agent will get the note of an approval', async () => {
  const { repo } = await atGate({}, ['a']);
  expect(said(repo.cli(['approve', 'a', '--json', '--note', 'Typo']).json)).toContain('only to the audit log');
});

test.each([
  ['leaves them out', {}, { usage: USAGE, problems: 'Slow' }],
  ['repeats them', { usage: USAGE, problems: 'Slow' }, { usage: USAGE, problems: 'Slow' }],
  ['has new ones', { usage: { cost_usd: 2 }, problems: '' }, { usage: { ...USAGE, cost_usd: 2 }, problems: undefined }],
])('usage and problems that met the gate are in the entry once, when the last call %s', async (_how, last, kept) => {
  const { repo, agent } = await atGate({ usage: USAGE, problems: 'Slow' });
  await agent.refused('complete_phase', done('a'));
  repo.cli(['approve', 'a']);
  await agent.call('complete_phase', done('a', last));
  const [{ usage, problems }] = entriesOf(repo);
  expect({ usage, problems }).toEqual(kept);
});

test('they are in the entry of an attempt that is then given up', async () => {
  const { repo, agent } = await atGate({ usage: USAGE, problems: 'Slow' });
  await agent.call('fail_phase', failed('a'));
  expect(entriesOf(repo)).toMatchObject([{ outcome: 'failed', usage: USAGE, problems: 'Slow' }]);
});
