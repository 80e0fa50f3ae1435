import { availableParallelism } from 'node:os';
import { afterAll, expect, test } from 'vitest';
import { SCENARIOS } from './scenarios.js';
import { Stage } from './stage.js';
import { TeamStage } from './team-stage.js';

const setting = process.env.PHASELINE_CRASH;
/** Narrows the points down to those whose description matches, for going back to one that failed. */
const WANTED = new RegExp(process.env.PHASELINE_CRASH_POINT ?? '');
/** The other scenarios are sampled by `npm run test:slow`. */
const IN_NPM_TEST = /^(complete in|fail in the root|team landing)/;
const ALL = setting === 'all';
/** 0 or 1: of all the points, only every second one, beginning with that. */
const HALF = process.env.PHASELINE_CRASH_HALF;

/** Evenly spread, and shifted from one scenario to the next so that together they cover more. */
export function sample(points, count, shift) {
  if (ALL && HALF && points.length > 1) return points.filter((_, n) => n % 2 === Number(HALF));
  if (ALL || points.length <= count) return points;
  return Array.from({ length: count }, (_, n) => points[Math.floor(((n + shift) * points.length) / count)]);
}

/** The effects from the intent's record to its removal, or all of them for an operation that records none. */
export function whileRecorded(effects, points) {
  const isIntent = ({ target }) => target.endsWith('intent.json');
  const [first, last] = [
    effects.findLastIndex((e) => isIntent(e) && e.name === 'renameSync'),
    effects.findLastIndex(isIntent),
  ];
  return first < 0 ? points : points.filter(({ at }) => at > first && at <= last);
}

/**
 * One test for each scenario. `pointsOf` discovers where a fault can strike, and `trial` strikes at one such point and
 * checks what follows. PHASELINE_CRASH is `all`, or how many points to try for each scenario. Of the scenarios
 * with a remote, those that `teams` matches are tried.
 */
export function trials(title, { pointsOf, trial, quick, only = /./, quickOnly = only, teams }) {
  if (process.platform === 'win32') return test.skip(title);
  const tally = { tried: 0, survived: 0 };
  afterAll(() => process.stdout.write(`${title}: ${tally.survived} of ${tally.tried} points survived\n`));
  const scenarios = SCENARIOS.filter(
    ({ name, team, fault = title }) => fault === title && (team ? teams : setting ? only : quickOnly)?.test(name),
  );
  for (const [index, scenario] of scenarios.entries()) {
    const options = { timeout: 1_800_000, tags: scenario.slow || !IN_NPM_TEST.test(scenario.name) ? ['slow'] : [] };
    test(`${scenario.name} survives ${title}`, options, async () => {
      const stages = [];
      const failures = [];
      let points = [];
      while (stages.length < (ALL ? Math.min(availableParallelism(), 4) : 1)) {
        stages.push(await (scenario.team ? TeamStage : Stage).set(scenario));
        points = (await pointsOf(stages.at(-1))).filter((point) => WANTED.test(JSON.stringify(point)));
      }
      const waiting = [...sample(points, Number(setting) || scenario.quick || quick, (0.618 * (index + 1)) % 1)];
      expect(waiting.length).toBeGreaterThan(0);
      if (setting) process.stdout.write(`${scenario.name}, ${title}: ${points.length} points\n`);
      const work = async (stage) => {
        for (let point = waiting.shift(); point; point = waiting.shift()) {
          tally.tried++;
          try {
            stage.restore();
            await trial(stage, point);
            tally.survived++;
          } catch (error) {
            error.message = `At ${JSON.stringify(point)}: ${error.message}`;
            failures.push(error);
          }
        }
      };
      await Promise.all(stages.map(work));
      if (failures.length === 0) return;
      failures[0].message += `\n${failures
        .map(({ message }) => message.slice(0, 300))
        .slice(1, 30)
        .join('\n')}`;
      throw failures[0];
    });
  }
}

const READS = /^(status|diff|config|merge-base|rev-list|rev-parse|cat-file|log|ls-files|ls-tree|for-each-ref|var)$/;

/** Before each effect, which is also after the one before it; halfway through each write; and around each Git call. */
export function killPoints(effects) {
  return effects.flatMap((effect, at) => {
    // Just after a Git call, the disk is as it is at one of that call's own points.
    const ways = effects[at - 1]?.name === 'git' && effect.name !== 'git' ? [] : ['before'];
    if (effect.name === 'git' && !READS.test(effect.target)) ways.push('after', 'orphan');
    if (/^(write|append)/.test(effect.name)) ways.push('torn');
    return ways.map((how) => ({ at, how, effect: `${effect.name} ${effect.target.split('/').slice(-2).join('/')}` }));
  });
}

/** A write to a draft, which is named by its descriptor; a lock; a scratch file. */
const PASSING = /^\d+$|lock|\/phaseline\/tmp/;

/**
 * After each Git call and each file change that lasts, and with a fetch or a push living on. The moments in between
 * differ only by drafts and locks, which the scenarios without a remote try.
 */
export function teamKillPoints(effects) {
  return killPoints(effects).filter(({ at, how }) => {
    if (how === 'before') return at > 0 && effects[at - 1].name !== 'git' && !PASSING.test(effects[at - 1].target);
    return how === 'after' || (how === 'orphan' && /^(fetch|push)$/.test(effects[at].target));
  });
}
