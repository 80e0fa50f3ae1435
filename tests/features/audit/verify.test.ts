// @module-tag slow
import { rmSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { appendRecords, readLog } from '../../../src/files/audit-log/log-file.js';
import { sealTrailers } from '../../../src/files/audit-log/trailers.js';
import { planOf, Repo } from '../../support/repo.js';
import { project } from '../history/story.js';

const verify = (repo) => repo.cli(['audit', 'verify', '--json']).json;
const recordsOf = (repo) => readLog(Buffer.from(repo.read('AGENTS.md'))).records;
const freshClone = (repo) => repo.clone(`file://${repo.root}`);
const markCompleted = (repo, id) =>
  repo.edit('PLAN.md', new RegExp(`"Phase ${id}"(\\n    status: .*)?`), `"Phase ${id}"\n    status: completed`);

const sealedByCommits = (verified) => ({
  ok: true,
  verified,
  sealed: Array(verified).fill(expect.objectContaining({ by: 'commit' })),
  unsealed: [],
});

function faults(repo) {
  const { status, json } = repo.cli(['audit', 'verify', '--json']);
  expect(status).toBe(1);
  expect(json.error?.code).toBe('AUDIT_FAILED');
  return json.error.problems.map(({ kind, phase }) => `${kind} ${phase}`);
}

function append(repo, record) {
  repo.write('AGENTS.md', appendRecords(readLog(Buffer.from(repo.read('AGENTS.md'))), [record]).log.bytes);
}

async function worked(options) {
  const story = await project({ phases: ['a', 'b', 'c', 'd', { id: 'old', status: 'completed' }], ...options });
  await story.agent.land('a');
  await story.agent.work('b', { 'b.txt': 'bad' });
  await story.agent.call('fail_phase', { phase_id: 'b', error_log: 'Broken' });
  await story.agent.land('b');
  return story;
}

describe('audit verify', () => {
  it('passes in a fresh clone, whatever the line ends, and lists unsealed decisions', async () => {
    const { repo, agent } = await worked();
    await agent.call('update_phase', { phase_id: 'c', status: 'skipped' });
    expect(verify(repo)).toEqual({
      ...sealedByCommits(3),
      unsealed: [{ id: expect.any(String), action: 'skipped', phase: 'c' }],
    });
    repo.commitAll('Skip c');
    const clone = freshClone(repo);
    clone.write('AGENTS.md', clone.read('AGENTS.md').replaceAll('\n', '\r\n'));
    expect(verify(clone)).toEqual({
      ok: true,
      verified: 4,
      sealed: [...sealedByCommits(3).sealed, { id: expect.any(String), phase: 'c', by: 'record' }],
      unsealed: [],
    });
  });

  it('names a record that was altered, removed or invented', async () => {
    const clone = freshClone((await worked()).repo);
    const log = clone.read('AGENTS.md');
    const [a] = recordsOf(clone);
    clone.edit('AGENTS.md', 'Did a', 'Did more');
    expect(faults(clone)).toEqual(['altered a']);
    expect(clone.cli(['audit', 'verify']).stderr).toContain(`Phase "a": record ${a.id} was altered`);
    clone.write('AGENTS.md', log.replace(/^###[\s\S]*?(?=^###)/m, ''));
    expect(faults(clone)).toEqual(['removed a']);
    clone.write('AGENTS.md', log);
    append(clone, { ...a, id: 'abcdefabcdef', phase: 'c' });
    expect(faults(clone)).toEqual(['invented c']);
    rmSync(clone.path('AGENTS.md'));
    expect(faults(clone).sort()).toEqual(['removed a', 'removed b', 'removed b']);
  });

  it('names an entry whose merge was dropped', async () => {
    const { repo } = await worked();
    const message = repo.git('log', '-1', '--format=%B');
    repo.git('reset', '-q', '--soft', 'HEAD~1');
    repo.git('rm', '-qf', 'b.txt');
    repo.commitAll(message);
    expect(faults(repo)).toEqual(['missing_merge b']);
    expect(faults(freshClone(repo))).toEqual(['missing_merge b']);
  });

  it('names an open phase that was marked completed, but not one whose branch a person merged', async () => {
    const { repo, agent } = await worked();
    markCompleted(repo, 'c');
    repo.commitAll('Claim c');
    const clone = freshClone(repo);
    expect(faults(clone)).toEqual(['missing_merge c']);
    await (await clone.agent()).land('d');
    expect(faults(clone)).toEqual(['missing_merge c']);

    await agent.land('d');
    expect(faults(repo)).toEqual(['missing_merge c']);
    repo.git('switch', '-qc', 'feature/c');
    repo.commitAll('Do c');
    repo.git('switch', '-q', 'main');
    repo.git('merge', '-q', '--no-ff', '--no-edit', 'feature/c');
    expect(verify(repo).ok).toBe(true);
  });

  it('follows rewinds', async () => {
    const { repo, agent } = await worked();
    await agent.call('checkpoint', { label: 'start' });
    await agent.land('c');
    const { previous_head } = await agent.call('rewind', { to: 'start' });
    const clone = freshClone(repo);
    expect(verify(clone)).toEqual(sealedByCommits(5));
    markCompleted(clone, 'c');
    expect(faults(clone)).toEqual(['missing_merge c']);
    await agent.call('rewind', { to: previous_head });
    await agent.land('d');
    expect(verify(freshClone(repo))).toEqual(sealedByCommits(7));
  });

  it("finds seals behind a person's pull, on another branch, and while a phase runs", async () => {
    const { repo, agent } = await worked();
    const clone = freshClone(repo);
    clone.commitAll('Mine');
    await agent.land('c');
    clone.git('pull', '-q', '--no-rebase', '--no-edit');
    expect(verify(clone)).toEqual(sealedByCommits(4));
    clone.git('switch', '-qc', 'earlier', 'HEAD~1');
    expect(verify(clone)).toMatchObject({ verified: 3, warnings: [expect.stringContaining('not on main')] });
    await agent.work('d', { 'd.txt': 'd' });
    await agent.call('commit_phase', { phase_id: 'd', commit_message: 'Add d' });
    expect(verify(repo)).toEqual(sealedByCommits(4));
  });

  it('says what a shallow clone cannot show, and checks the rest', async () => {
    const { repo } = await worked();
    repo.git('clone', '-q', '--depth=1', `file://${repo.root}`, '../shallow');
    const clone = repo.at('../shallow');
    expect(verify(clone)).toMatchObject({ verified: 1, unchecked: 2, warnings: [expect.stringContaining('shallow')] });
    clone.edit('AGENTS.md', 'Did b', 'Did more');
    expect(faults(clone)).toEqual(['altered b']);
  });

  it('keeps the projects of a monorepo apart, also after one has moved', async () => {
    const top = Repo.create({ files: { 'one/PLAN.md': planOf(['a', 'b']), 'two/PLAN.md': planOf(['a', 'b']) } });
    const [one, two] = [top.at('one'), top.at('two')];
    for (const repo of [one, two]) for (const id of ['a', 'b']) await (await repo.agent()).land(id);
    for (const repo of [one, two]) expect(verify(repo)).toEqual(sealedByCommits(2));
    append(one, recordsOf(two)[0]);
    expect(faults(one)).toEqual(['invented a']);
    top.git('mv', 'two', 'three');
    const moved = top.at('three');
    expect(verify(moved).verified).toBe(2);
    moved.edit('AGENTS.md', /^###[\s\S]*?(?=^###)/m, '');
    expect(faults(moved)).toEqual(['removed a']);
  });

  it('takes work that was squashed by a pull request, if that commit is on the base', async () => {
    const { repo } = await worked();
    const record = (phase, merged_as) => {
      const entry = {
        ...recordsOf(repo)[0],
        id: phase.repeat(12),
        phase,
        commit: 'f'.repeat(40),
        merged_as,
        seal: undefined,
      };
      append(repo, entry);
      markCompleted(repo, phase);
      for (const _clone of [1, 2]) repo.commitAll(`Record the merge\n\n${sealTrailers([entry]).join('\n')}`);
    };
    record('c', repo.commitAll('Squashed c'));
    expect(verify(freshClone(repo))).toEqual(sealedByCommits(4));
    record('d', repo.git('commit-tree', '-m', 'Elsewhere', 'HEAD^{tree}'));
    expect(faults(repo)).toEqual(['missing_merge d']);
  });
});
