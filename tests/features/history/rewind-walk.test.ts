// @module-tag slow
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { project } from './story.js';

const round = fc.tuple(fc.constantFrom('land', 'add', 'rename', 'defer'), fc.nat(99));
/** Every rewind leaves a line on which something landed, so that later ones cross between such lines. */
const steps = fc.sample(round, { seed: 7, numRuns: 10 }).flatMap(([kind, n]) => [
  [kind, n],
  ['land', n],
  ['rewind', n],
]);

it('comes back to the same plan and code at any checkpoint, by any way through the tree', async () => {
  const { repo, agent } = await project({ files: { 'all.txt': '' } });
  const look = async () => ({
    phases: (await agent.call('get_project_state')).phases.toSorted((a, b) => a.id.localeCompare(b.id)),
    code: repo.git('ls-files', '-s', '*.txt'),
  });
  const seen = [];
  let crossings = 0;
  for (const [kind, n] of steps) {
    const now = await look();
    seen.push([(await agent.call('checkpoint', { label: 'here' })).turn, now]);
    const open = now.phases.filter(({ status }) => status !== 'completed');
    const phase_id = open[n % open.length]?.id;
    const name = `Step ${seen.length}`;
    if (kind === 'rewind') {
      const [to, then] = seen[n % seen.length];
      const { undone, redone, kept } = await agent.call('rewind', { to });
      expect(await look()).toEqual(then);
      expect(kept).toEqual([]);
      if (undone.length > 0 && redone.length > 0) crossings++;
    } else if (kind === 'add' || !phase_id) {
      await agent.call('add_phases', { phases: [{ id: `x${now.phases.length}`, name }] });
    } else if (kind === 'land') await agent.land(phase_id, { [`${phase_id}.txt`]: name, 'all.txt': name });
    else await agent.call('update_phase', kind === 'rename' ? { phase_id, name } : { phase_id, status: 'deferred' });
  }
  expect(crossings).toBeGreaterThan(1);
  expect(repo.clone().cli(['audit', 'verify']).status).toBe(0);
}, 120_000);
