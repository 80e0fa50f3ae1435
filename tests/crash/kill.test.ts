import { expect } from 'vitest';
import { hasGitChild } from '../../src/platform/live-processes.js';
import { until } from '../support/background.js';
import { killPoints, teamKillPoints, trials } from './trials.js';

trials('kill -9', {
  quick: 2,
  teams: /./,
  pointsOf: ({ effects, scenario }) => (scenario.team ? teamKillPoints(effects) : killPoints(effects)),
  async trial(stage, point) {
    const { killed, pid } = await stage.strike(point);
    expect(killed).toBe(true);
    // A read does not wait for a Git that lives on in the checkout of the checks. The first read after it clears up.
    if (point.how === 'orphan' && stage.scenario.hasCheckout) {
      await stage.agent.call('get_project_state');
      await until(() => !hasGitChild(String(pid)));
    }
    await stage.expectAllOrNothing();
    await stage.expectRepeatable();
  },
});
