// @module-tag slow
import { expect, test } from 'vitest';
import { entriesOf, scripted } from '../features/runner/scripted.js';
import { Stage } from './stage.js';
import { sample, teamKillPoints } from './trials.js';

/** Does its `deed` in the run that is struck, and only its work in the next. */
const agentWho = (deed) =>
  scripted(`
    const git = (...args) => require('node:child_process').spawnSync('git', args);
    const commit = (top) => { work(top + '/extra.txt'); git('-C', top, 'add', 'extra.txt'); git('-C', top, 'commit', '-m', 'Its own'); };
    work();
    if (id === 'a' && (process.env.CRASH_AT || process.env.CRASH_LOG)) { ${deed} }`);

/** From the end of the first turn until the trace of its Git commands is gone. */
function whileInspecting(effects) {
  const removalOf = (pattern) => effects.findIndex(({ name, target }) => name === 'rmSync' && pattern.test(target));
  const [first, last] = [removalOf(/\.out$/), removalOf(/\/turns\/.*\.jsonl$/)];
  return teamKillPoints(effects).filter(({ at }) => at > first && at <= last + 1);
}

const stashesOf = (repo) => repo.git('stash', 'list', '--format=%H %gs');
const landedOf = (repo) => entriesOf(repo).find(({ phase, outcome }) => phase === 'a' && outcome === 'completed');

const CASES = [
  {
    name: 'the stash and the settings come back',
    deed: `git('stash', 'pop'); git('config', 'gc.auto', '7');`,
    check(repo) {
      expect(landedOf(repo).files).toEqual(['a.txt']);
      expect(repo.read('.git/config')).not.toContain('auto = 7');
    },
  },
  {
    name: 'work on its own branch is kept',
    deed: `git('switch', '-c', 'mine'); commit('.');`,
    check: (repo) => expect(landedOf(repo).files).toEqual(['a.txt', 'extra.txt']),
  },
  {
    name: 'a commit on the base stops the run',
    deed: 'commit(process.env.PHASELINE_ROOT);',
    check(repo, summary, call) {
      expect(summary).toMatchObject({ completed: [], halted: { message: expect.stringContaining('Its own') } });
      expect(repo.cli(['answer', 'a', 'It is to stay'])).toMatchObject({ status: 0 });
      expect(repo.cli(call).json).toMatchObject({ ok: true });
    },
  },
];

test.skipIf(process.platform === 'win32').for(CASES)('after kill -9, $name', async ({ deed, check }) => {
  const call = agentWho(deed).args('--json');
  const stage = await Stage.set({
    call,
    isCommand: true,
    parallel: false,
    prepare(repo) {
      repo.write('notes.md', 'Half an idea\n');
      repo.git('stash', 'push', '-m', 'idea', 'notes.md');
    },
  });
  const { repo } = stage;
  stage.restore();
  const stashes = stashesOf(repo);
  const points = sample(whileInspecting(stage.effects), 3, 0.5);
  expect(points.length).toBeGreaterThan(1);
  for (const point of points) {
    stage.restore();
    expect((await stage.strike(point)).killed).toBe(true);
    try {
      check(repo, repo.cli(call).json, call);
      expect(stashesOf(repo)).toBe(stashes);
      expect(repo.git('for-each-ref', 'refs/phaseline/stashes')).toBe('');
      stage.expectSound();
    } catch (error) {
      error.message = `At ${JSON.stringify(point)}: ${error.message}`;
      throw error;
    }
  }
});
