// @module-tag slow
import { expect, test } from 'vitest';
import { SCENARIOS } from './scenarios.js';
import { Stage } from './stage.js';
import { killPoints } from './trials.js';

// The root's return and the start are two transactions, so a read may find the first done alone.
test.skipIf(process.platform === 'win32')('a start that brings a detached root back survives kill -9', async () => {
  const failure = SCENARIOS.find(({ name }) => name === 'fail during a hotfix');
  const stage = await Stage.set({
    parallel: false,
    async prepare(repo, agent) {
      await failure.prepare(repo, agent);
      await agent.call(...failure.call);
      repo.at('hotfix').edit('PLAN.md', 'Their b', 'Their own b');
      repo.at('hotfix').commitAll('Go on');
      repo.git('worktree', 'remove', 'hotfix');
    },
    call: ['start_phase', { phase_id: 'a' }],
    again: ['start_phase', { phase_id: 'a', resume: true }],
  });
  expect(stage.after.workspace.plan).toMatch(/# typed by hand.*Their own b/s);
  const points = killPoints(stage.effects).filter(({ how, effect }) => how === 'after' && /reset|switch/.test(effect));
  expect(points.length).toBeGreaterThan(1);
  for (const point of points) {
    stage.restore();
    expect((await stage.strike(point)).killed).toBe(true);
    await stage.expectRepeatable();
  }
});
