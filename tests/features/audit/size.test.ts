import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { applyChanges } from '../../../src/core/store/changes.js';
import { add, entry, many } from '../../files/audit/samples.js';
import { CLI, Repo } from '../../support/repo.js';
import { createTeam, expectSoundLog, sync } from '../team/team.js';

const archivesOf = (repo) => readdirSync(repo.path('.phaseline/audit'));
const phasesIn = (repo) => repo.cli(['audit', '--json']).json.records.map(({ phase }) => phase);
const sectionOf = (repo) => repo.read('AGENTS.md').replace(/^[^<]*/, '');

test('a small log keeps one archive, and every reader sees all of it', { tags: 'slow' }, async () => {
  const repo = Repo.create({ phases: ['a', 'b', 'c'], rules: { audit_size: 0.7 } });
  const agent = await repo.agent();
  await agent.work('a');
  await agent.call('fail_phase', { phase_id: 'a', error_log: 'It broke' });
  await agent.land('b');
  await agent.land('c');
  expect(sectionOf(repo).length).toBeLessThanOrEqual(700);
  expect(archivesOf(repo)).toHaveLength(1);
  expect(repo.git('status', '--porcelain')).toBe('');
  expect((await agent.call('get_phase', { phase_id: 'a' })).previous_attempts).toMatchObject([{ error: 'It broke' }]);
  expect(repo.clone().cli(['audit', 'verify', '--json']).json).toMatchObject({ ok: true, verified: 3 });
});

test('a lower size takes effect at the next write, though that logs nothing', async () => {
  const repo = Repo.create({ phases: ['a'], rules: {}, files: { 'AGENTS.md': add(undefined, ...many(0, 12)).bytes } });
  repo.edit('SPEC.md', '---\n', '---\naudit_size: 2 KB\n');
  await (await repo.agent()).call('add_phases', { phases: [{ id: 'b', name: 'B' }] });
  expect(Buffer.byteLength(sectionOf(repo))).toBeLessThanOrEqual(2000);
  expect(sectionOf(repo)).toContain('| `api-9` | `REST API` | [1, completed](.phaseline/audit/');
  expect(phasesIn(repo)).toHaveLength(12);
});

test('a replay gives the same log and archive, and adds nothing once the log is written', () => {
  const limit = { bytes: 1000, writer: 'aaaaaaaa', tag: 'aaaaaaaa-1' };
  const changes = [1, 2, 3].map((n) => ({ records: [entry(n)], limit }));
  const first = applyChanges(undefined, { log: add(undefined, entry(0)) }, changes);
  expect(first.archives.size).toBe(1);
  expect(applyChanges(undefined, { log: add(undefined, entry(0)) }, JSON.parse(JSON.stringify(changes)))).toEqual(
    first,
  );
  expect(applyChanges(undefined, first.documents, changes)).toEqual({ ...first, archives: new Map() });
});

test('decisions that a reset takes out of a committed archive are restored', { tags: 'slow' }, async () => {
  const repo = Repo.create({ phases: ['a', 'b', 'c', 'd', 'e'], rules: { audit_size: 0 } });
  const agent = await repo.agent();
  await agent.land('a');
  await agent.land('b');
  for (const phase_id of ['c', 'd', 'e']) await agent.call('update_phase', { phase_id, status: 'skipped' });
  repo.git('reset', '-q', '--hard');
  expect((await agent.call('get_project_state')).warnings.join()).toContain('3 of the records');
  expect(repo.cli(['restore']).status).toBe(0);
  expect(phasesIn(repo)).toEqual(['a', 'b', 'c', 'd', 'e']);
});

test('clones that land in turn keep an archive each', { tags: 'slow' }, async () => {
  const ids = ['a', 'b', 'c', 'd', 'e', 'f'];
  const { origin, clones } = createTeam(2, { phases: [...ids, 'x', 'y', 'z'], rules: { audit_size: 1 } });
  const agents = [await clones[0].agent(), await clones[1].agent()];
  for (const [n, id] of ids.entries()) {
    await agents[n % 2].work(id, { [id]: id });
    if (n > 2) await agents[0].call('update_phase', { phase_id: 'xyz'[n - 3], status: 'skipped' });
    await agents[n % 2].call('complete_phase', { phase_id: id, summary: id });
  }
  for (const clone of [...clones, clones[0]]) sync(clone);
  const fresh = origin.clone();
  expect(archivesOf(fresh)).toHaveLength(2);
  expect(phasesIn(fresh).sort()).toEqual([...ids, 'x', 'y', 'z']);
  expect(fresh.read('AGENTS.md')).toContain('attempts_completed: 6\nattempts_failed: 0\ndecisions_logged: 3\n');
  expectSoundLog(origin);
});

test('a pull through the merge driver joins two small logs', { tags: 'slow' }, async () => {
  const repo = Repo.create({ phases: ['a', 'b', 'c', 'd', 'e', 'f', 'g'], rules: { audit_size: 1.5 } });
  const agent = await repo.agent();
  for (const id of 'abc') await agent.land(id);
  const clone = repo.clone();
  const other = await clone.agent();
  for (const id of 'de') await agent.land(id);
  for (const id of 'fg') await other.land(id);
  clone.git('config', 'merge.log.driver', `node '${CLI}' merge-driver log %O %A %B`);
  clone.write('.git/info/attributes', 'AGENTS.md merge=log\n');
  clone.git('pull', '-q', '--no-rebase', '--no-edit');
  expect(phasesIn(clone).sort().join('')).toBe('abcdefg');
  expect(clone.read('AGENTS.md')).toContain('attempts_completed: 7\n');
  expect(clone.read('AGENTS.md').match(/\| Date/g)).toHaveLength(1);
  expect(clone.cli(['audit', 'verify', '--json']).json).toMatchObject({ ok: true, verified: 7 });
});
