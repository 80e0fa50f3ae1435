// @module-tag slow
import { rmSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { planOf, Repo, specOf } from '../../support/repo.js';
import { project, refusedRewind, snapshot, statuses } from './story.js';

/** A checkpoint after phase a, then two more landings and a person's commit. */
async function pastCheckpoint() {
  const { repo, agent } = await project();
  await agent.land('a');
  const { turn } = await agent.call('checkpoint', { label: 'before' });
  await agent.land('b');
  await agent.land('c');
  repo.write('notes.txt', 'mine\n');
  const oldTip = repo.commitAll('Unrelated');
  const oldHead = (await agent.call('get_history')).head;
  const oldLog = repo.read('AGENTS.md');
  return { repo, agent, turn, oldTip, oldHead, oldLog };
}

describe('rewinding landed work', () => {
  it('says in a dry run what it would do, and changes nothing', async () => {
    const { repo, agent } = await pastCheckpoint();

    const untouched = await snapshot(repo, agent);
    const { dry_run, ...foreseen } = await agent.call('rewind', { to: 'before', dry_run: true });
    expect(dry_run).toBe(true);
    expect(await snapshot(repo, agent)).toEqual(untouched);
    expect(await agent.call('rewind', { to: 'before' })).toMatchObject(foreseen);
  });

  it("undoes phases by a new commit, and keeps other people's commits", async () => {
    const { repo, agent, turn, oldTip, oldHead, oldLog } = await pastCheckpoint();

    const reply = await agent.call('rewind', { to: 'before' });

    expect(reply).toMatchObject({ undone: ['c', 'b'], redone: [], files: ['b.txt', 'c.txt'], previous_head: oldHead });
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
  });

  it('redoes the phases when it goes back to where it came from', async () => {
    const { repo, agent, oldTip, oldHead } = await pastCheckpoint();
    await agent.call('rewind', { to: 'before' });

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
      expect(repo.read('b.txt')).toBe(`${to} way\n`);
      expect(repo.has('one.txt')).toEqual(to === 'one');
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

  it('never touches ignored, untracked or edited files', async () => {
    const { repo, agent } = await project({ files: { '.gitignore': '*.log\n' } });
    await agent.call('checkpoint', { label: 'start' });
    await agent.land('b', { 'lib/b.txt': 'b\n' });
    const { turn } = await agent.call('checkpoint', { label: 'done' });
    const mine = { 'lib/run.log': 'ignored\n', 'lib/draft.txt': 'untracked\n', 'README.md': 'edited\n' };
    for (const [path, text] of Object.entries(mine)) repo.write(path, text);
    repo.write('lib/b.txt', 'half an edit\n');
    expect((await refusedRewind(repo, agent, 'start', 'DIRTY_TREE')).files).toEqual(['lib/b.txt']);
    repo.git('checkout', 'lib/b.txt');

    await agent.call('rewind', { to: 'start' });
    for (const [path, text] of Object.entries(mine)) expect(repo.read(path)).toBe(text);
    expect(repo.git('status', '--porcelain', '-uall')).toBe(' M README.md\n?? lib/draft.txt');

    repo.write('.git/info/exclude', 'b.txt\n');
    repo.write('lib/b.txt', 'ignored now\n');
    await refusedRewind(repo, agent, turn, 'DIRTY_TREE');
    expect(repo.read('lib/b.txt')).toBe('ignored now\n');
    rmSync(repo.path('lib/b.txt'));
    expect((await agent.call('rewind', { to: turn })).redone).toEqual(['b']);
  });

  it('refuses while an affected or a dependent phase runs, but not for an unrelated one', async () => {
    const lane = (id, more) => ({ id, parallel: true, file_scope: [`${id}.txt`], ...more });
    const { repo, agent } = await project({ phases: [lane('a'), lane('b'), lane('c'), lane('old')] });
    await agent.work('old');
    await agent.call('checkpoint', { label: 'start' });
    await agent.land('a');
    await agent.work('b');
    expect((await refusedRewind(repo, agent, 'start')).phase_id).toBe('b');
    await agent.call('fail_phase', { phase_id: 'b', error_log: 'No' });
    const plan = repo.read('PLAN.md');
    repo.edit('PLAN.md', 'name: "Phase old"', 'name: "Phase old"\n    depends_on: [a]');
    expect((await refusedRewind(repo, agent, 'start')).message).toContain('"old" is running, and depends on "a"');
    repo.write('PLAN.md', plan);

    expect((await agent.call('rewind', { to: 'start' })).undone).toEqual(['a']);
    expect(await statuses(agent)).toEqual({ old: 'in_progress', a: 'pending', b: 'pending', c: 'pending' });
    await agent.call('complete_phase', { phase_id: 'old', summary: 'Done' });
    expect(repo.has('a.txt')).toBe(false);
    expect(repo.cli(['audit', 'verify']).status).toBe(0);
  });

  it("refuses to pass a running phase's commit, which it could not undo", async () => {
    const { repo, agent } = await project();
    await agent.work('a', { 'a.txt': 'a\n' });
    await agent.call('checkpoint', { label: 'mid' });
    await agent.call('commit_phase', { phase_id: 'a', commit_message: 'Add a' });
    expect((await refusedRewind(repo, agent, 'mid')).phase_id).toBe('a');
    await agent.call('complete_phase', { phase_id: 'a', summary: 'Done' });
    await agent.call('rewind', { to: 'mid' });
    expect((await statuses(agent)).a).toBe('pending');
    expect(repo.branches()).toEqual(['main']);
  });

  it('refuses a landing that is no longer on the base', async () => {
    const { repo, agent } = await project();
    await agent.land('a');
    await agent.call('checkpoint', { label: 'start' });
    await agent.land('b');
    repo.git('reset', '-q', '--hard', 'HEAD~1');
    expect((await refusedRewind(repo, agent, 'start')).message).toContain('no longer on main');
  });

  it('leaves SPEC.md and the archives of the log alone, in a package of a monorepo', async () => {
    const ids = ['a', 'b', 'c', 'd', 'e', 'f'];
    const top = Repo.create({ files: { 'pkg/PLAN.md': planOf(ids), 'pkg/SPEC.md': specOf({ max_attempts: 3 }) } });
    const repo = top.at('pkg');
    const agent = await repo.agent();
    await agent.call('checkpoint', { label: 'start' });
    repo.edit('SPEC.md', '3', '2');
    for (const id of ids) {
      await agent.work(id, { [`${id}.txt`]: id });
      await agent.call('complete_phase', { phase_id: id, summary: `${id} `.repeat(3000) });
    }
    const archives = repo.git('ls-files', '.phaseline/audit');
    expect(archives).not.toBe('');
    expect((await agent.call('rewind', { to: 'start' })).files).toEqual(ids.map((id) => `${id}.txt`));
    expect(repo.git('ls-files', '.phaseline/audit')).toContain(archives);
    expect(repo.read('SPEC.md')).toContain('max_attempts: 2');
    expect(repo.git('status', '--porcelain')).toBe('');
    expect(top.clone().at('pkg').cli(['audit', 'verify', '--json']).json).toMatchObject({ ok: true, verified: 7 });
  });
});
