// @module-tag slow
import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, mkdirSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { SCENARIOS } from './scenarios.js';
import { Stage } from './stage.js';
import { killPoints, whileRecorded } from './trials.js';

const named = (name) => SCENARIOS.find((scenario) => scenario.name === name);
const isCall = (target) => (effect) => effect.name === 'git' && effect.target === target;

describe.skipIf(process.platform === 'win32')('what recovery leaves alone', () => {
  test('a value that a person changed after the crash stays as they typed it', async () => {
    const stage = await Stage.set(named('update'));
    const at = stage.effects.findLastIndex(({ target }) => target.endsWith('project/PLAN.md')) + 1;
    stage.restore();
    await stage.strike({ at, how: 'before' });
    stage.repo.edit('PLAN.md', 'Waiting', 'My own words');

    expect((await stage.agent.call('get_phase', { phase_id: 'a' })).blocker).toBe('My own words');
  });

  test("a landing that is finished with the root on the phase's branch counts, and a loosening there waits", async () => {
    const stage = await Stage.set(named('complete in the root'));
    const { repo, agent, effects } = stage;
    const points = whileRecorded(effects, killPoints(effects));
    stage.restore();
    await stage.strike(points.find(({ effect, how }) => effect === 'git update-ref' && how === 'after'));
    repo.git('commit', '-qm', 'Meanwhile', '--', 'PLAN.md');
    repo.edit('SPEC.md', '---\n', '---\nverify_retries: 5\n');

    const { phases, held } = await agent.call('get_project_state');

    expect(repo.git('branch', '--show-current')).toBe('feature/a');
    expect(phases.find(({ id }) => id === 'a').status).toBe('completed');
    expect(held.changes).toEqual([expect.stringContaining('verify_retries')]);
  });

  test("an index.lock that appears after the crash is someone else's", async () => {
    const stage = await Stage.set(named('commit in the root'));
    stage.restore();
    await stage.strike({ at: stage.effects.findIndex(isCall('update-index')), how: 'after' });
    stage.repo.write('.git/index.lock', '');

    expect((await stage.agent.refused(...stage.again)).code).toBe('REPO_BUSY');
    rmSync(stage.repo.path('.git/index.lock'));
    await stage.expectRepeatable();
  });

  test('a denial of rules is finished and logged, if the disk fills up once SPEC.md is put back', async () => {
    const stage = await Stage.set(named('deny --rules'));
    const putBack = stage.effects.findIndex((e) => e.name === 'renameSync' && e.target.endsWith('project/SPEC.md'));
    const at = stage.effects.findIndex(({ name }, n) => n > putBack && name.startsWith('write'));
    stage.restore();

    const { reply } = await stage.strike({ at, how: 'full' });

    expect(reply.error.code).toBe('WRITE_FAILED');
    expect(stage.repo.read('SPEC.md')).not.toContain('verify_retries');
    expect((await stage.picture()).outcome).toEqual(stage.after.outcome);
  });

  test.each(['complete in a worktree', 'fail in the root'])('a read-only plan refuses %s whole', async (name) => {
    const stage = await Stage.set(named(name));
    stage.restore();
    chmodSync(stage.repo.path('PLAN.md'), 0o444);

    expect(await stage.agent.refused(...stage.again)).toMatchObject({
      code: 'WRITE_FAILED',
      message: expect.stringContaining('read-only'),
    });
    await stage.expectAllOrNothing();
    chmodSync(stage.repo.path('PLAN.md'), 0o644);
    await stage.expectRepeatable();
  });
});

// Mounting takes root, so this is part of the full set only, and is skipped where it is not allowed.
test
  .runIf(process.env.PHASELINE_CRASH === 'all')
  .for(SCENARIOS.filter(({ name }) => !/^(update|commit|team)/.test(name)))(
  '$name survives a real disk with ever more room',
  { timeout: 1_800_000 },
  async (scenario, { skip }) => {
    const stage = await Stage.set(scenario);
    const { root } = stage.repo;
    rmSync(root, { recursive: true });
    mkdirSync(root);
    if (spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=2m', 'tmpfs', root]).status !== 0) skip('cannot mount');
    onTestFinished(() => execFileSync('umount', ['-l', root]));
    const filler = join(root, '.git', 'filler');
    let refusals = 0;
    for (let pages = 0; refusals === pages; pages++) {
      stage.restore();
      const { bavail, bsize } = statfsSync(root);
      writeFileSync(filler, Buffer.alloc((bavail - pages) * bsize));
      const { error } = await stage.try(scenario.call);
      rmSync(filler);
      if (error) refusals++;
      expect(error?.code ?? 'WRITE_FAILED', `${pages} pages: ${error?.message}`).toBe('WRITE_FAILED');
      await stage.expectAllOrNothing();
      await stage.expectRepeatable();
    }
    expect(refusals).toBeGreaterThan(0);
    process.stdout.write(`${scenario.name}: survived ${refusals} amounts of room that were too small\n`);
  },
);
