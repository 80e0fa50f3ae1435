// @module-tag slow
import { describe, expect, it } from 'vitest';
import { project } from '../../features/history/story.js';
import { Repo, tempFolder } from '../../support/repo.js';

const withoutIds = (text) => text.replace(/[0-9a-f]{12} {2}\S+ \S+ {2}| {2}\(.*\)/g, '').trimEnd();

describe('the history commands', () => {
  it('checkpoint, rewind, and draw the branches with the active turn starred', async () => {
    const { repo, agent } = await project();
    repo.cli(['checkpoint', 'fork', '--capsule', 'Try\n# REST', '--model', 'm-1', '--tokens', '1200']);
    await agent.land('a');
    expect(repo.cli(['rewind', 'fork', '--dry-run']).stdout).toMatch(/Undone +a\n +Files +a.txt\nNothing was changed/);
    const [, back] = /phaseline rewind (\w+)/.exec(repo.cli(['rewind', 'fork']).stdout);
    repo.cli(['checkpoint', 'again', '--tokens', '300']);

    expect(withoutIds(repo.cli(['history', 'tree']).stdout)).toBe(
      ['● fork', '├─○ start_phase a', '│ ○ complete_phase a', '● rewind to fork', '* again'].join('\n'),
    );
    expect(repo.cli(['history', '--json']).json).toEqual(await agent.call('get_history'));
    expect(repo.cli(['history', 'info', '--json']).json).toMatchObject({
      turns: 5,
      branches: 2,
      model: 'm-1',
      tokens: 1500,
      capsules: [{ text: 'Try\n# REST', active: true }],
    });
    expect(repo.cli(['history', 'compare', back, 'again']).stdout).toMatch(
      /a: status completed → pending.*\nFiles:\n {2}a.txt/,
    );
    const markdown = repo.cli(['history', 'export']).stdout;
    expect(markdown).toContain('`complete_phase a` (abandoned)');
    expect(markdown).not.toMatch(/^# REST/m);
    expect(JSON.parse(repo.cli(['history', 'export', '--format', 'json']).stdout).turns).toHaveLength(5);
  });

  it("open another tool's file outside any repository, and warn of its damage", () => {
    const folder = new Repo(tempFolder(), Repo.create().env);
    const records = [
      { type: 'meta', sessionId: 'abc', created: '2026-01-01T00:00:00Z', model: 'other' },
      { type: 'user', turnId: 't1', parentTurnId: null, content: 'Hello \u001b[2Jthere' },
      { type: 'assistant', turnId: 't2', parentTurnId: 't1', content: 'One', usage: { input: 5, output: 2 } },
      { type: 'assistant', turnId: 't3', parentTurnId: 't1', content: 'Two', timestamp: '2026-01-01T05:30:00+05:30' },
    ];
    folder.write('s.jsonl', `${records.map((record) => JSON.stringify(record)).join('\n')}\n{"type":"us`);
    const run = (...args) => folder.cli(['history', ...args, '--file', 's.jsonl']);
    expect(run('tree')).toMatchObject({
      status: 0,
      stdout: '● t1  Hello there\n├─○ t2  One\n* t3  2026-01-01 00:00Z  Two\n',
      stderr: expect.stringContaining('damaged at line 5'),
    });
    expect(run('info', '--json').json).toMatchObject({ session: 'abc', model: 'other', tokens: 7 });
    expect(run('compare', 't2', 't3').stdout).toContain('They part at t1');
    expect(run('export').stdout).toContain('`t3` `Two` (head)');
    expect(run('prune').status).toBe(2);
  });

  it('begin, list and continue sessions', () => {
    const repo = Repo.create({ phases: ['a'] });
    const first = repo.cli(['checkpoint', 'one', '--json']).json.session;
    const second = repo.cli(['history', 'new', '--json']).json.session;
    expect(repo.cli(['history', 'list']).stdout).toMatch(
      new RegExp(`^\\* ${second}.*\n {2}${first}.*1 turn {2}one\n$`),
    );
    expect(repo.cli(['history', 'tree', '--session', first]).stdout).toContain('one');
    expect(repo.cli(['history', 'continue'])).toMatchObject({ status: 1, stdout: expect.stringContaining(first) });
    repo.cli(['history', 'continue', first.slice(0, 8)]);
    expect(repo.cli(['checkpoint', 'two', '--json']).json.session).toBe(first);
  });

  it('prune old sessions, and saved attempts only on a yes', async () => {
    const { repo, agent } = await project();
    await agent.work('a', { 'a.txt': 'a' });
    const { saved_ref } = await agent.call('fail_phase', { phase_id: 'a', error_log: 'No' });
    const { previous } = repo.cli(['history', 'new', '--json']).json;
    const prune = (...args) => repo.cli(['history', 'prune', '--json', '--older-than', ...args], { input: 'y\n' }).json;
    const saved = () => repo.git('for-each-ref', '--format=%(refname)', 'refs/phaseline/attempts');

    expect(prune('30d', '--yes')).toEqual({ sessions: [], dropped_attempts: [], kept_attempts: [] });
    expect(prune('30').error.code).toBe('INVALID_ARGUMENT');
    expect(prune('0d', '--yes', '--dry-run')).toMatchObject({ sessions: [previous], dry_run: true });
    expect(prune('0d')).toMatchObject({ sessions: [previous], kept_attempts: [{ ref: saved_ref }] });
    expect(saved()).toBe(saved_ref);
    expect(prune('0d', '--yes')).toMatchObject({ sessions: [], dropped_attempts: [{ ref: saved_ref }] });
    expect(saved()).toBe('');
    expect((await agent.work('a')).attempt).toBe(2);
  });
});
