// @module-tag slow
import { readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { project, refusedRewind, statuses } from './story.js';

const phase = (agent, phase_id) => agent.call('get_phase', { phase_id });

async function marked(options) {
  const story = await project(options);
  await story.agent.call('checkpoint', { label: 'start' });
  return story;
}

describe('rewinding the plan', () => {
  it('takes back and redoes what tools changed, with no commit and no clean root', async () => {
    const { repo, agent } = await marked();
    await agent.call('add_phases', {
      phases: [
        { id: 'x', name: 'X', depends_on: ['a'] },
        { id: 'y', name: 'Y', depends_on: ['x'] },
      ],
    });
    await agent.call('update_phase', { phase_id: 'a', name: 'Renamed', description: 'New' });
    await agent.call('update_phase', { phase_id: 'b', status: 'skipped' });
    const tip = repo.git('rev-parse', 'main');
    repo.git('switch', '-qc', 'elsewhere');
    repo.write('README.md', 'dirty\n');

    const reply = await agent.call('rewind', { to: 'start' });
    expect(reply).toMatchObject({ undone: [], changed: ['b', 'a'], removed: ['y', 'x'], kept: [] });
    expect(await statuses(agent)).toEqual({ a: 'pending', b: 'pending', c: 'pending' });
    expect(repo.read('PLAN.md')).not.toMatch(/Renamed|New/);
    await agent.call('rewind', { to: reply.previous_head });
    expect(await statuses(agent)).toEqual({ a: 'pending', b: 'skipped', c: 'pending', x: 'pending', y: 'pending' });
    expect(await phase(agent, 'y')).toMatchObject({ name: 'Y', depends_on: ['x'] });
    expect(await phase(agent, 'a')).toMatchObject({ name: 'Renamed', description: 'New' });
    expect(repo.git('rev-parse', 'HEAD')).toEqual(tip);
    expect(repo.read('README.md')).toBe('dirty\n');
  });

  it('takes back a phase whose history entry has a lenient key as it was typed', async () => {
    const { repo, agent } = await marked();
    await agent.call('add_phases', { phases: [{ id: 'x', name: 'X', covers: ['Login'] }] });
    const name = readdirSync(repo.path('.git/phaseline/history')).find((each) => each.endsWith('.jsonl'));
    const file = `.git/phaseline/history/${name}`;
    expect(repo.read(file)).toContain('["Login"]');
    repo.write(file, repo.read(file).replaceAll('["Login"]', '"Login"'));
    expect(JSON.parse(repo.cli(['rewind', 'start', '--json']).stdout)).toMatchObject({ removed: ['x'], kept: [] });
  });

  it('lets no agent take off a check that a person added', async () => {
    const { repo, agent } = await marked();
    await agent.call('add_phases', { phases: [{ id: 'x', name: 'X' }] });
    for (const id of ['a', 'x']) repo.cli(['update', id, '--verify', 'npm test']);
    const { kept } = await agent.call('rewind', { to: 'start' });
    expect(kept).toContainEqual({ phase: 'a', why: expect.stringContaining('keeps its verify') });
    for (const id of ['a', 'x']) expect((await phase(agent, id)).verify).toEqual(['npm test']);

    repo.cli(['update', 'b', '--verify', 'npm test']);
    repo.cli(['rewind', 'start']);
    expect(repo.read('PLAN.md').match(/npm test/g)).toHaveLength(2);
  });

  it('keeps phases and fields that were written by hand, and what they need', async () => {
    const { repo, agent } = await marked();
    const added = ['base', 'needed', 'edited', 'spare'].map((id) => ({ id, name: `Tool ${id}` }));
    added[1].depends_on = ['base'];
    await agent.call('add_phases', { phases: added });
    await agent.call('update_phase', { phase_id: 'a', name: 'By tool', category: 'tool' });
    await agent.land('b');
    repo.edit('PLAN.md', 'By tool', 'By hand');
    repo.edit('PLAN.md', 'Tool edited', 'Mine now');
    repo.edit('PLAN.md', 'phases:\n', 'phases:\n  - id: mine # typed\n    name: Mine\n    depends_on: [needed]\n');

    const reply = await agent.call('rewind', { to: 'start' });
    expect(reply.removed).toEqual(['spare']);
    expect(reply.kept.map((kept) => kept.phase).sort()).toEqual(['a', 'base', 'edited', 'needed']);
    expect(Object.keys(await statuses(agent))).toEqual(['mine', 'a', 'b', 'c', 'base', 'needed', 'edited']);
    expect(repo.read('PLAN.md')).toMatch(/# typed[\s\S]*By hand[\s\S]*Mine now/);
    expect(repo.read('PLAN.md')).not.toContain('category');
  });

  it('saves a comment that was typed inside a phase that goes', async () => {
    const { repo, agent } = await marked();
    await agent.call('add_phases', { phases: [{ id: 'x', name: 'Extra' }] });
    repo.edit('PLAN.md', /(name: "?Extra"?)/, '$1 # ask Kim first');
    const { removed, warnings } = await agent.call('rewind', { to: 'start' });
    expect(removed).toEqual(['x']);
    expect(repo.read(/kept in (\S+)\.$/.exec(warnings[0])[1])).toContain('# ask Kim first');
  });

  it('takes a review session back item by item, then out of the plan, and redoes it', async () => {
    const { repo, agent } = await marked();
    const { session_file } = await agent.call('obo_create', {
      title: 'Review',
      items: [{ title: 'One' }, { title: 'Two' }],
    });
    const opened = await statuses(agent);
    await agent.call('checkpoint', { label: 'opened' });
    for (const item_id of [1, 2]) {
      await agent.call('obo_mark_in_progress', { session_file, item_id });
      await agent.call('obo_mark_complete', { session_file, item_id, resolution: 'Fine' });
    }
    const closed = await statuses(agent);
    const { previous_head, kept } = await agent.call('rewind', { to: 'opened' });
    expect(await statuses(agent)).toEqual(opened);
    expect(kept).toEqual([]);
    expect((await agent.call('rewind', { to: 'start' })).removed).toHaveLength(3);
    await agent.call('rewind', { to: previous_head });
    expect(await statuses(agent)).toEqual(closed);
    await agent.land('a');
    expect(repo.cli(['audit', 'verify']).status).toBe(0);
  });

  it('leaves a phase that runs elsewhere running, and names a finished one that loses its footing', async () => {
    const { repo, agent } = await marked({
      phases: ['a', { id: 'b', depends_on: ['a'] }, { id: 'c', status: 'in_progress' }],
    });
    await agent.call('update_phase', { phase_id: 'c', category: 'later' });
    await agent.land('a');
    await (await repo.agent({ args: ['--no-history'] })).land('b');
    const { kept } = await agent.call('rewind', { to: 'start' });
    expect(kept).toEqual([{ phase: 'b', why: 'stays completed, although it depends on "a"' }]);
    expect(await statuses(agent)).toEqual({ a: 'pending', b: 'completed', c: 'in_progress' });
  });

  it('swaps two phases that different lines added under one id', async () => {
    const { agent } = await marked();
    await agent.call('add_phases', { phases: [{ id: 'x', name: 'First', depends_on: ['a'] }] });
    const { previous_head } = await agent.call('rewind', { to: 'start' });
    await agent.call('add_phases', { phases: [{ id: 'x', name: 'Second', category: 'two' }] });
    await agent.call('rewind', { to: previous_head });
    const x = await phase(agent, 'x');
    expect(x.name).toBe('First');
    expect(x.depends_on).toEqual(['a']);
    expect(x.category).toBeUndefined();
  });

  it('refuses to make a cycle with a later hand edit', async () => {
    const { repo, agent } = await marked({ phases: [{ id: 'a', depends_on: ['b'] }, 'b'] });
    await agent.call('update_phase', { phase_id: 'a', depends_on: [] });
    repo.edit('PLAN.md', '"Phase b"', '"Phase b"\n    depends_on: [a]');
    expect((await refusedRewind(repo, agent, 'start')).message).toContain('cycle');
  });

  it('keeps attempt counts, locks, and added phases that failed or are parked', async () => {
    const { agent } = await marked({ rules: { max_attempts: 2 } });
    await agent.call('add_phases', {
      phases: [
        { id: 'x', name: 'X' },
        { id: 'y', name: 'Y' },
      ],
    });
    for (const phase_id of ['a', 'a', 'x']) {
      await agent.work(phase_id);
      await agent.call('fail_phase', { phase_id, error_log: 'No' });
    }
    await agent.work('y', { 'y.txt': 'half\n' });
    await agent.call('update_phase', { phase_id: 'y', status: 'deferred' });

    expect((await agent.call('rewind', { to: 'start' })).removed).toEqual([]);
    expect(await phase(agent, 'a')).toMatchObject({ status: 'failed', attempts: 2, locked: true });
    expect((await agent.refused('start_phase', { phase_id: 'a' })).code).toBe('PHASE_LOCKED');
    expect(await phase(agent, 'x')).toMatchObject({ status: 'pending', attempts: 1 });
    expect((await agent.work('x')).attempt).toBe(2);
  });

  it('does not let an agent skip a locked phase by going to a line where it was skipped', async () => {
    const { agent } = await marked({ rules: { max_attempts: 1 } });
    await agent.call('update_phase', { phase_id: 'a', status: 'skipped' });
    const { previous_head } = await agent.call('rewind', { to: 'start' });
    await agent.work('a');
    await agent.call('fail_phase', { phase_id: 'a', error_log: 'No' });
    expect((await agent.call('rewind', { to: previous_head })).kept).toEqual([{ phase: 'a', why: 'stays locked' }]);
    expect((await statuses(agent)).a).toBe('failed');
  });
});

describe("rewinding a person's verdicts", () => {
  const gated = { rules: { require_approval: true } };
  const refusal = async (agent) => (await agent.refused('start_phase', { phase_id: 'a' })).code;

  it('takes an approval back, and returns it with the redo', async () => {
    const { repo, agent } = await marked(gated);
    repo.cli(['approve', 'a']);
    const { previous_head } = await agent.call('rewind', { to: 'start' });
    expect(await refusal(agent)).toBe('APPROVAL_REQUIRED');
    await agent.call('rewind', { to: previous_head });
    expect((await agent.work('a')).status).toBe('in_progress');
  });

  it('lifts no denial, and restores no approval that was denied since', async () => {
    const { repo, agent } = await marked(gated);
    repo.cli(['approve', 'a']);
    await agent.call('checkpoint', { label: 'approved' });
    repo.cli(['deny', 'a']);
    for (const to of ['approved', 'start']) {
      await agent.call('rewind', { to });
      expect(await refusal(agent)).toBe('APPROVAL_DENIED');
    }
    repo.write('PLAN.md', repo.git('show', 'HEAD:PLAN.md').replace('Phase c', 'Phase C'));
    await agent.call('rewind', { to: 'approved' });
    expect(await refusal(agent)).toBe('APPROVAL_REQUIRED');
  });

  it('does not let an agent bring back work that was denied since', async () => {
    const { repo, agent } = await marked();
    await agent.land('a');
    const { previous_head } = await agent.call('rewind', { to: 'start' });
    repo.cli(['deny', 'a']);
    expect((await refusedRewind(repo, agent, previous_head)).message).toContain('denied');
  });
});
