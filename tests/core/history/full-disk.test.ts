import { existsSync, readdirSync, renameSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Repo } from '../../support/repo.js';

test.runIf(existsSync('/dev/full'))('an entry that a full disk did not take is added by the next call', async () => {
  const repo = Repo.create({ phases: ['a'] });
  const agent = await repo.agent();
  await agent.call('checkpoint', { label: 'before' });
  const name = readdirSync(repo.path('.git/phaseline/history')).find((each) => each.endsWith('.jsonl'));
  const [file, aside] = [repo.path(`.git/phaseline/history/${name}`), repo.path('.git/aside')];
  renameSync(file, aside);
  symlinkSync('/dev/full', file);

  const refusal = await agent.refused('update_phase', { phase_id: 'a', status: 'deferred' });
  renameSync(aside, file);

  expect(refusal).toMatchObject({ code: 'WRITE_FAILED', hint: expect.stringContaining('The next call finishes it') });
  expect((await agent.call('get_project_state')).phases[0].status).toBe('deferred');
  expect((await agent.call('get_history')).turns.map(({ label }) => label)).toContain('update_phase a');
});
