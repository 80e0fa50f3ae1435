import { expect } from 'vitest';
import { killPoints, trials } from './trials.js';

trials('kill -9', {
  quick: 2,
  pointsOf: (stage) => killPoints(stage.effects),
  async trial(stage, point) {
    expect((await stage.strike(point)).killed).toBe(true);
    await stage.expectAllOrNothing();
    await stage.expectRepeatable();
  },
});
