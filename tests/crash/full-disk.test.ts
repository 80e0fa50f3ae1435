import { expect } from 'vitest';
import { trials } from './trials.js';

trials('a disk that fills up', {
  quickOnly: /start in a worktree|complete in the root|update/,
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
