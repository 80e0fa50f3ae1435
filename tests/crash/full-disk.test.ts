// @module-tag slow
import { expect, test } from 'vitest';
import { SCENARIOS } from './scenarios.js';
import { Stage } from './stage.js';
import { trials } from './trials.js';

trials('a disk that fills up', {
  quickOnly: /start in a worktree|complete in the root|update/,
  teams: /claim|sync/,
  quick: 2,
  pointsOf: ({ effects }) =>
    effects.flatMap(({ name, target }, at) =>
      /^(write|append|copy|mkdir|link)/.test(name) ? { at, how: 'full', target } : [],
    ),
  async trial(stage, point) {
    const { reply } = await stage.strike(point);
    // Only tidying up may fail without a refusal, and then the reply says so.
    if (reply.error) expect(reply.error.code).toBe('WRITE_FAILED');
    else expect(reply.warnings.join()).toContain('ENOSPC');
    await stage.expectAllOrNothing();
    await stage.expectRepeatable();
  },
});

test.skipIf(process.platform === 'win32')("a read after a person's commit is answered on a full disk", async () => {
  const stage = await Stage.set(SCENARIOS.find(({ name }) => name === 'update'));
  const read = ['get_phase', { phase_id: 'a' }];
  const commit = () => stage.repo.git('commit', '--allow-empty', '-m', 'Mine');
  commit();
  const at = (await stage.effectsOf(read)).findIndex(({ name }) => name === 'mkdirSync');
  commit();

  const { reply } = await stage.strike({ at, how: 'full' }, read);
  expect(reply.error).toBeUndefined();
  expect(reply.warnings).toEqual([expect.stringContaining('The disk is full')]);
});
