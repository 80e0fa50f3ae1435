import { describe, expect, it } from 'vitest';
import { project, refusedRewind, snapshot, statuses } from './story.js';

describe('rewinding landed work', () => {
  it("undoes and redoes phases by new commits, and keeps other people's commits", async () => {
    const { repo, agent } = await project();
    await agent.land('a');
    const { turn } = await agent.call('checkpoint', { label: 'before' });
    await agent.land('b');
    await agent.land('c');
    repo.write('notes.txt', 'mine\n');
    const oldTip = repo.commitAll('Unrelated');
    const oldHead = (await agent.call('get_history')).head;
    const oldLog = repo.read('AGENTS.md');

    const untouched = await snapshot(repo, agent);
    const { dry_run, ...foreseen } = await agent.call('rewind', { to: 'before', dry_run: true });
    expect(dry_run).toBe(true);
    expect(await snapshot(repo, agent)).toEqual(untouched);
    const reply = await agent.call('rewind', { to: 'before' });

    expect(reply).toMatchObject({ undone: ['c', 'b'], redone: [], files: ['b.txt', 'c.txt'], previous_head: oldHead });
    expect(reply).toMatchObject(foreseen);
    expect(['a.txt', 'b.txt', 'c.txt', 'notes.txt'].filter((file) => repo.has(file))).toEqual(['a.txt', 'notes.txt']);
    expect(await statuses(agent)).toEqual({ a: 'completed', b: 'pending', c: 'pending' });
    expect(repo.git('log', '-1', '--format=%H %P')).toBe(`${reply.commit} ${oldTip}`);
    expect(repo.git('status', '--porcelain')).toBe('');
    const newLines = repo
      .read('AGENTS.md')
      .split('\n')
      .filter((line) => !oldLog.split('\n').includes(line));
    expect(newLines.filter((line) => !line.startsWith('decisions_logged:'))).toEqual([
      expect.stringMatching(/rewound.*undid c, b/),
    ]);
    const history = await agent.call('get_history');
    expect(history.head).toBe(reply.head);
    expect(history.turns.at(-1)).toMatchObject({ parent: turn, abandoned: oldHead });
    expect(await agent.call('rewind', { to: 'before' })).toMatchObject({ already: true, undone: [] });

    expect(await agent.call('rewind', { to: oldHead })).toMatchObject({ undone: [], redone: ['b', 'c'] });
    expect(repo.git('diff', '--name-only', oldTip, 'main')).toBe('AGENTS.md');
    expect(repo.read('b.txt')).toBe('b\n');
    expect(await statuses(agent)).toEqual({ a: 'completed', b: 'completed', c: 'completed' });
  });

  it('lands a phase another way, and goes back and forth between the two', async () => {
    const { repo, agent } = await project();
    await agent.call('checkpoint', { label: 'fork' });
    const first = await agent.land('b', { 'b.txt': 'one way\n', 'one.txt': '1\n' });
    await agent.call('checkpoint', { label: 'one' });
    await agent.call('rewind', { to: 'fork' });
    const second = await agent.land('b', { 'b.txt': 'another way\n' });
    await agent.call('checkpoint', { label: 'another' });

    for (const [to, landing] of [
      ['one', first],
      ['another', second],
      ['one', first],
    ]) {
      expect(await agent.call('rewind', { to })).toMatchObject({ undone: ['b'], redone: ['b'] });
      expect([repo.read('b.txt'), repo.has('one.txt')]).toEqual([`${to} way\n`, to === 'one']);
      const again = await agent.call('complete_phase', { phase_id: 'b', summary: 'Again' });
      expect(again).toMatchObject({ already: true, merge_commit: landing.merge_commit });
    }
    await agent.call('rewind', { to: 'fork' });
    expect(repo.has('b.txt')).toBe(false);
    expect((await agent.work('b')).attempt).toBe(3);
  });

  it('refuses a conflict with a later commit', async () => {
    const { repo, agent } = await project();
    await agent.call('checkpoint', { label: 'start' });
    await agent.land('b');
    await agent.land('c');
    repo.write('b.txt', 'improved by hand\n');
    repo.commitAll('Improve b');
    expect(await refusedRewind(repo, agent, 'start')).toMatchObject({ phase_id: 'b', files: ['b.txt'] });
    expect(repo.has('c.txt')).toBe(true);
  });
});
