import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { done, heldCommand, said, writeScript } from '../../support/watch.js';
import { createTeam, refsOf } from './team.js';

test.each([true, false])(
  'a start during the teardown of a failed setup waits for it, and is then judged on its own (resume: %s)',
  async (resume) => {
    const teardown = heldCommand();
    const rules = { setup: 'test -f "$PHASELINE_ROOT/../mended"', teardown: teardown.command };
    const { origin, clones } = createTeam(1, { phases: [{ id: 'a', parallel: true }], rules });
    const [clone] = clones;
    const agent = await clone.agent();
    const first = agent.refused('start_phase', { phase_id: 'a' });
    await teardown.started();
    clone.write('../mended', '');

    const second = agent.call('start_phase', { phase_id: 'a', resume });
    await expect.poll(() => refsOf(origin), { timeout: 60_000 }).toEqual(['refs/heads/main']);
    teardown.release();

    expect((await first).code).toBe('SETUP_FAILED');
    expect(await second).toMatchObject({ status: 'in_progress', attempt: 1 });
    expect(refsOf(origin)).toEqual(['refs/heads/main', 'refs/phaseline/claims/a']);
  },
);

test('a claim that cannot be given back is named, and sync releases it', async () => {
  const { origin, clones } = createTeam(1, { phases: ['a'] });
  const [clone] = clones;
  origin.write('hooks/update', '#!/bin/sh\ncase $3 in *[!0]*) ;; *) echo "no deleting"; exit 1;; esac\n');
  chmodSync(origin.path('hooks/update'), 0o755);
  clone.write('unsaved.txt', 'mine');

  const reply = await (await clone.agent()).try('start_phase', { phase_id: 'a' });

  expect(reply.error.code).toBe('DIRTY_TREE');
  expect(said(reply)).toMatch(/claim on phase "a" could not be given back.*no deleting/s);
  origin.write('hooks/update', '#!/bin/sh\n');
  expect(clone.cli(['sync']).status).toBe(0);
  expect(refsOf(origin)).toEqual(['refs/heads/main']);
});

test("a landing does not take this clone's newer claims for lost", async () => {
  const phases = ['a', 'b'].map((id) => ({ id, parallel: true }));
  const { origin, clones } = createTeam(1, { phases });
  const agent = await clones[0].agent();
  await agent.work('a', { 'a.txt': 'a' });
  // The hook runs between the landing's look at the remote and its push.
  const hook = heldCommand();
  writeScript(clones[0].path('.git/hooks/pre-commit'), hook.command);
  const landing = agent.call('complete_phase', done('a'));
  await hook.started();
  await agent.work('b', { 'b.txt': 'b' });
  hook.release();
  await landing;

  await agent.call('complete_phase', done('b'));

  expect(origin.git('show', 'main:a.txt', 'main:b.txt')).toBe('ab');
});
