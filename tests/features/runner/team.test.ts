// @module-tag slow
import { expect, test } from 'vitest';
import { startCli, until } from '../../support/background.js';
import { createTeam } from '../team/team.js';

const AGENT = ['--', process.execPath, '-e', "require('fs').writeFileSync(process.env.PHASELINE_PHASE + '.txt', '')"];
const phases = [
  { id: 'a', parallel: true },
  { id: 'b', parallel: true, depends_on: ['a'] },
];

test('a run goes on once another clone has landed what it waits for', async () => {
  const {
    origin,
    clones: [ours, theirs],
  } = createTeam(2, { phases });
  theirs.cli(['start', 'a']);
  const run = startCli(ours, ['run', '--wait', '9999', ...AGENT]);
  await until(() => run.output.includes('Waiting for a'));
  theirs.cli(['complete', 'a', '-s', 'Done']);
  expect(await run.exit).toBe(0);
  expect(origin.git('ls-tree', '--name-only', 'main', 'a.txt', 'b.txt')).toBe('b.txt');
});

test('a phase that is pushed for a pull request counts as waiting, not as failed', () => {
  const [clone] = createTeam(1, { phases, rules: { land: 'push' } }).clones;
  expect(clone.cli(['run', '--json', ...AGENT]).json).toMatchObject({
    published: ['a'],
    completed: [],
    failed: [],
    waiting: ['b'],
  });
});
