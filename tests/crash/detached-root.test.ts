// @module-tag slow
import { expect, test } from 'vitest';
import { done, failed } from '../support/watch.js';
import { Stage } from './stage.js';
import { killPoints } from './trials.js';

test.skipIf(process.platform === 'win32').for([
  ['a landing with the root detached', ['complete_phase', done('a')]],
  ['a failure with the root detached', ['fail_phase', failed('a')]],
])('%s survives kill -9', async ([, call]) => {
  const stage = await Stage.set({
    parallel: true,
    async prepare(repo, agent) {
      await agent.work('a', { 'a.txt': 'a\n' });
      repo.git('switch', '-q', '--detach');
    },
    call,
    again: call,
    stepwise: true,
  });
  const points = killPoints(stage.effects).filter(({ effect }) => /merge -q|update-ref/.test(effect));
  expect(points.length).toBeGreaterThan(1);
  for (const point of points) {
    stage.restore();
    expect((await stage.strike(point)).killed).toBe(true);
    await stage.expectRepeatable();
  }
});
