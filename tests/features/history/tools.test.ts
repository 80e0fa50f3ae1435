// @module-tag slow
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { History } from '../../../src/core/history/history.js';
import { Repo } from '../../support/repo.js';
import { project, refusedRewind } from './story.js';

describe('the history tools', () => {
  it('are among the core tools', async () => {
    const agent = await Repo.create().agent({ args: ['--tools', 'core'] });
    const list = await agent.client.listTools();
    expect(list.tools.map(({ name }) => name)).toEqual(expect.arrayContaining(['get_history', 'checkpoint', 'rewind']));
  });

  it('hand a new agent the note of the current line, also in a new session', async () => {
    const { repo, agent } = await project();
    const note = async () => (await (await repo.agent()).call('get_project_state')).capsule?.text;
    await agent.call('checkpoint', { label: 'one', capsule: 'First note' });
    await agent.call('checkpoint', { label: 'two', capsule: 'Second note' });
    await agent.call('rewind', { to: 'one' });
    await agent.work('a');
    await agent.call('checkpoint', { label: 'mid', capsule: 'Half of a', phase_id: 'a' });
    expect(await note()).toBe('First note');
    for (const _ of [1, 2]) repo.cli(['history', 'new']);
    expect(await note()).toBe('First note');
    expect((await agent.call('get_history')).turns).toEqual([]);
    expect((await agent.call('start_phase', { phase_id: 'a', resume: true })).capsule.text).toBe('Half of a');
  });

  it('compare two lines by phases and files', async () => {
    const { agent } = await project();
    const { turn } = await agent.call('checkpoint', { label: 'fork' });
    const first = await agent.land('a', { 'rest.txt': '1' });
    await agent.call('checkpoint', { label: 'rest' });
    await agent.call('rewind', { to: 'fork' });
    const second = await agent.land('a', { 'graph.txt': '1' });
    await agent.call('update_phase', { phase_id: 'b', status: 'skipped' });
    expect((await agent.call('get_history', { compare: 'rest' })).compare).toMatchObject({
      ancestor: { id: turn },
      files: ['graph.txt', 'rest.txt'],
      phases: [
        { id: 'a', a: { landed: first.merge_commit }, b: { landed: second.merge_commit } },
        { id: 'b', a: { status: 'pending' }, b: { status: 'skipped' } },
      ],
    });
  });

  it('name what is wrong with a call', async () => {
    const { repo, agent } = await project();
    expect(await agent.call('get_history')).toEqual({ session: null, head: null, total: 0, turns: [] });
    expect((await agent.refused('rewind', { to: 'x' })).message).toContain('no turns yet');
    await agent.call('checkpoint', { label: 'before-api' });
    expect((await agent.refused('rewind', { to: 'before-apj' })).message).toContain('before-api');
    expect((await agent.refused('checkpoint', { label: 'x', phase_id: 'z' })).code).toBe('PHASE_NOT_FOUND');
    repo.write('SPEC.md', '---\nhistory: false\n---\n');
    expect((await agent.refused('checkpoint', { label: 'x' })).message).toContain('history: false');
  });

  it('open a file with a torn last line, and do not rewind through a damaged turn', async () => {
    const { repo, agent } = await project();
    const { session } = await agent.call('checkpoint', { label: 'start' });
    await agent.land('a');
    const file = repo.path(`.git/phaseline/history/${session}.jsonl`);
    appendFileSync(file, '{"type":"user","turnId":"ab');
    expect(await agent.call('get_history')).toMatchObject({ total: 3, warnings: [expect.stringContaining('damaged')] });
    await agent.call('checkpoint', { label: 'end' });
    expect((await agent.call('get_history')).warnings).toBeUndefined();
    writeFileSync(file, readFileSync(file, 'utf8').replace(/"landed":.*/, ''));
    expect((await refusedRewind(repo, agent, 'start')).message).toContain('damaged');
  });

  it('read only the end of a long history, unless the target is further back', async () => {
    const { repo, agent } = await project();
    const { session } = await agent.call('checkpoint', { label: 'far' });
    await agent.call('update_phase', { phase_id: 'a', status: 'skipped' });
    const history = new History(repo.path('.git/phaseline/history'));
    const filler = { tool: 'filler', args: {}, result: {}, label: 'filler '.repeat(25), changes: [] };
    for (let n = 0; n < 400; n++) history.append(history.prepare(filler));
    // Only a reader that goes back to the start sees this line.
    const file = repo.path(`.git/phaseline/history/${session}.jsonl`);
    writeFileSync(file, readFileSync(file, 'utf8').replace('\n', '\nnoise\n'));
    await agent.call('checkpoint', { label: 'near' });
    await agent.land('b');

    const listed = await agent.call('get_history');
    expect(JSON.stringify(listed).length).toBeLessThan(8192);
    expect(listed.turns.at(-1).id).toEqual(listed.head);
    expect(listed.total).toBe(405);
    expect(listed.warnings).toBeUndefined();
    const near = await agent.call('rewind', { to: 'near' });
    expect(near.undone).toEqual(['b']);
    expect(near.warnings).toBeUndefined();
    expect(await agent.call('rewind', { to: 'far' })).toMatchObject({
      changed: ['a'],
      warnings: [expect.stringContaining('line 2')],
    });
  });
});
