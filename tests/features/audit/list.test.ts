// @module-tag slow
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { readTime } from '../../../src/model/period.js';
import { project } from '../history/story.js';

const listed = (repo, args, options) =>
  repo
    .cli(['audit', '--json', ...args], options)
    .json.records.map(({ phase }) => phase)
    .join(' ');

describe('listing the audit log', () => {
  it('filters across the archives, and reads only the newest for a limit', async () => {
    const ids = [...'abcdefgh'];
    const { repo, agent } = await project({ phases: ids });
    for (const phase_id of ids) {
      await agent.work(phase_id, { [`${phase_id}.txt`]: 'x' }, { executor_name: phase_id < 'c' ? 'Ann' : 'Bo' });
      await agent.call('complete_phase', { phase_id, summary: `=1+1 ${'word '.repeat(1000)}` });
    }
    const today = repo.cli(['audit', '--json']).json.records[0].date.slice(0, 10);
    expect(listed(repo, [])).toBe(ids.join(' '));
    expect(listed(repo, ['--executor', 'ann'])).toBe('a b');
    expect(listed(repo, ['--phase', 'a', '--since', today, '--until', today])).toBe('a');
    expect(listed(repo, ['--until', '1d'])).toBe('');
    expect(repo.cli(['audit', '--phase', 'a', '--format', 'csv']).stdout).toContain("'=1+1");
    expect(repo.cli(['audit', '--phase', 'a']).stdout).toMatch(/^# Audit log[\s\S]*Executor: `Ann`/);
    expect(JSON.parse(repo.cli(['audit', '--format', 'json']).stdout).records).toHaveLength(8);
    expect(repo.cli(['audit', '--format', 'xml']).status).toBe(2);

    const oldest = repo.path(`.phaseline/audit/${readdirSync(repo.path('.phaseline/audit')).sort()[0]}`);
    rmSync(oldest);
    mkdirSync(oldest);
    expect(repo.cli(['audit', '--json', '-n', '1']).json).toMatchObject({ records: [{ phase: 'h' }], more: true });
  });

  it("finds the attempts that touched a file or folder, also beyond an entry's list", async () => {
    const { repo, agent } = await project();
    const many = (folder) =>
      Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`${folder}/${n + 100}.txt`, 'x']));
    await agent.land('a', { ...many('gen'), 'src/late[1].txt': 'a' });
    await agent.land('b', { 'src/b.txt': 'b', 'srcs.txt': 'b' });
    await agent.work('c', { ...many('more'), 'src/c.txt': 'c' });
    await agent.call('fail_phase', { phase_id: 'c', error_log: 'No' });
    expect(repo.read('AGENTS.md')).not.toContain('late[1]');

    expect(listed(repo, ['--path', 'src/late[1].txt'])).toBe('a');
    expect(listed(repo, ['--path', './src/'])).toBe('a b c');
    expect(listed(repo, ['--path', 'b.txt'], { cwd: repo.path('src') })).toBe('b');
    expect(listed(repo, ['--path', 'sr'])).toBe('');
    const clone = repo.clone(`file://${repo.root}`).cli(['audit', '--json', '--path', 'src']).json;
    expect(clone).toMatchObject({
      records: [{ phase: 'a' }, { phase: 'b' }],
      warnings: [expect.stringContaining('"c"')],
    });
  });

  it.each([
    ['2026-03-01', '2026-03-01T00:00:00.000Z', '2026-03-01T23:59:59.999Z'],
    ['2026-03-01 14:30', '2026-03-01T14:30:00.000Z', '2026-03-01T14:30:59.999Z'],
    ['2026-03-01T14:30:05+02:00', '2026-03-01T12:30:05.000Z', '2026-03-01T12:30:05.000Z'],
  ])('reads %s', (typed, ...ends) => {
    expect(Object.values(readTime('since', typed)).map((time) => new Date(time).toISOString())).toEqual(ends);
  });

  it.each(['01/02/2026', '2026-02-30', 'soon', '7'])('does not guess at %s', (typed) => {
    expect(() => readTime('since', typed)).toThrow('not a date or an age');
  });
});
