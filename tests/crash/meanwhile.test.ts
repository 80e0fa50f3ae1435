// @module-tag slow
import { expect } from 'vitest';
import { auditOf, filesIn } from './picture.js';
import { killPoints, trials, whileRecorded } from './trials.js';

const afterGitOrRename = ({ effects }) =>
  whileRecorded(effects, killPoints(effects)).filter(
    ({ at, how }) => how === 'after' || (how === 'before' && effects[at - 1]?.name === 'renameSync'),
  );

/** On disk, in the trash, or in a commit that a ref holds. */
function expectSomewhere(repo, text) {
  const onDisk = Object.values(filesIn(repo.root)).some((file) => file.includes(text));
  expect(onDisk || repo.git('log', '--all', '--format=%H', '-S', text) !== '', `"${text}" is kept`).toBe(true);
}

trials('a person at work between the crash and the next call', {
  quickOnly: /complete in a worktree|fail in the root|update/,
  quick: 2,
  pointsOf: (stage) =>
    afterGitOrRename(stage).flatMap((point) => [false, true].map((commits) => ({ ...point, commits }))),
  async trial(stage, point) {
    const { repo, agent } = stage;
    expect((await stage.strike(point)).killed).toBe(true);
    repo.edit('PLAN.md', 'Phase other', 'Renamed meanwhile');
    repo.write('notes.md', 'a note made meanwhile\n');
    if (point.commits) repo.git('commit', '-qm', 'Meanwhile', '--', 'notes.md', 'PLAN.md');
    else if (/fail|park in/.test(stage.scenario.name)) repo.write('shared.txt', 'a file rewritten meanwhile\n');
    const rewritten = repo.read('shared.txt').includes('meanwhile');

    await agent.call('get_project_state');
    const { error } = await stage.try(stage.again);

    // What the person left in the root may be in the way; that is theirs to settle.
    if (error) expect(error.code, error.message).toMatch(/DIRTY_TREE|WRONG_WORKSPACE/);
    else expect(auditOf(repo)).toEqual(stage.after.outcome.audit);
    expect(repo.read('PLAN.md')).toMatch(/# typed by hand.*Renamed meanwhile/s);
    expect(repo.read('.env')).toBe('SECRET=1\n');
    expectSomewhere(repo, 'a note made meanwhile');
    if (rewritten) expectSomewhere(repo, 'a file rewritten meanwhile');
    if (point.commits) expect(repo.git('log', '--all', '--format=%s')).toContain('Meanwhile');
    if (stage.scenario.prepare) expectSomewhere(repo, stage.scenario.kept ?? 'now a folder');
    stage.expectSound();
  },
});

const READ = ['get_project_state', {}];

trials('a second crash, during recovery', {
  only: /(complete|fail) in|unpark in the root/,
  quickOnly: /complete in a worktree/,
  quick: 2,
  async pointsOf(stage) {
    // On either side of the commit point, one recovery has the most to undo and the other the most to finish.
    const points = [];
    for (const first of afterGitOrRename(stage)
      .filter(({ how }) => how === 'after')
      .slice(0, 2)) {
      stage.restore();
      await stage.strike(first);
      stage.save(`crashed-${first.at}`);
      const seconds = killPoints(await stage.effectsOf(READ)).filter(({ effect }) => /^(git|rename)/.test(effect));
      points.push(...seconds.map((second) => ({ first: first.at, ...second })));
    }
    return points;
  },
  async trial(stage, point) {
    stage.restore(`crashed-${point.first}`);
    expect((await stage.strike(point, READ)).killed).toBe(true);
    await stage.expectAllOrNothing();
    await stage.expectRepeatable();
  },
});
