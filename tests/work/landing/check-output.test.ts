import { expect, test } from 'vitest';
import { Repo } from '../../support/repo.js';

test("a test tool's unignored output does not land, and the checks run once", async () => {
  const verify =
    'mkdir -p .nyc_output coverage; date > .nyc_output/$$.json; date > coverage/lcov.info; echo >> .git/runs';
  const repo = Repo.create({ phases: ['a'], rules: { checks: 'workspace', verify } });
  const { warnings } = await (await repo.agent()).land('a', { 'src/coverage/report.js': '' });

  expect(repo.git('diff', '--name-only', 'main^', 'main').split('\n')).toEqual([
    'AGENTS.md',
    'PLAN.md',
    'src/coverage/report.js',
  ]);
  expect(repo.read('.git/runs')).toBe('\n');
  expect(repo.git('status', '--porcelain')).toBe('');
  expect(warnings.join()).toContain('.nyc_output, coverage');
  expect(repo.has('.phaseline/trash/a-1/check-output/coverage/lcov.info')).toBe(true);
});

test('other files that appear during failing checks stay, and are named', async () => {
  const repo = Repo.create({ phases: ['a'], rules: { checks: 'workspace', verify: 'touch result.log; false' } });
  const agent = await repo.agent();
  await agent.work('a');
  const { error, warnings } = await agent.try('complete_phase', { phase_id: 'a', summary: 'Done' });
  expect(error.code).toBe('VERIFY_FAILED');
  expect(repo.has('result.log')).toBe(true);
  expect(warnings.join()).toContain('result.log');
});
