// @module-tag slow
import { expect, test } from 'vitest';
import { Repo } from '../../support/repo.js';
import { entriesOf, parallel, scripted, standIns, statuses } from './scripted.js';

const SAID = {
  turns: 'Reached max turns',
  spanish: 'No pude terminar la tarea.',
  fine: 'Added support for partial refunds, in judge.py:3: verdict: str',
  wide: 'VERDICT：gave up',
  unknown: 'VERDICT: failed - no API',
};
const speaking = () => ({
  repo: Repo.create({ phases: Object.keys(SAID).map((id) => parallel(id)), rules: { max_attempts: 1 } }),
  said: `${JSON.stringify(SAID)}[id]`,
});

test('a command that speaks without a verdict waits for a person, whatever its words', () => {
  const { repo, said } = speaking();

  const { json } = repo.cli(scripted(`work(); console.log(${said});`).args('--json'));

  expect(json).toMatchObject({ completed: [], locked: ['wide'], blocked: ['turns', 'spanish', 'fine', 'unknown'] });
  expect(json.unfinished[0].message).toMatch(/Reached max turns.*--verdict exit/s);
  expect(repo.git('show', 'feature/fine:fine.txt')).toBe('fine');
});

test('under --verdict exit, only a verdict line holds a command back', () => {
  const { repo, said } = speaking();

  const { json } = repo.cli(scripted(`work(); console.log(${said});`).args('--verdict', 'exit', '--json'));

  expect(json).toMatchObject({ completed: ['turns', 'spanish', 'fine'], locked: ['wide'], blocked: ['unknown'] });
});

test('a command that prints nothing on stdout is done, and one that opens /dev/stdout has spoken', () => {
  const repo = Repo.create({ phases: [parallel('quiet'), parallel('device')] });
  const line = `touch $PHASELINE_PHASE.txt; echo I could not tell >&2; [ -f quiet.txt -a ! -f device.txt ] || echo Hm > /dev/stdout`;

  expect(repo.cli(['run', '--json', '--', line]).json).toMatchObject({ completed: ['quiet'], blocked: ['device'] });
});

test('an --agent without a verdict is asked once more, and its summary is not judged', () => {
  const { repo, said } = speaking();
  const agent = standIns(repo, `work(); answer((resumed && id === 'fine' ? 'VERDICT: done - ' : '') + ${said});`);

  repo.cli(['run', '--agent', 'claude']);

  expect(statuses(repo)).toEqual({
    turns: 'blocked',
    spanish: 'blocked',
    fine: 'completed',
    wide: 'failed',
    unknown: 'blocked',
  });
  expect(agent.calls().filter(({ input }) => input.includes('Your verdict is missing'))).toHaveLength(4);
  expect(entriesOf(repo)[0]).toMatchObject({ summary: SAID.fine });
  expect(agent.calls()[0].input).toMatch(/VERDICT: question.*a program, a key or a permission is missing/);
});

test('--verdict exit is refused with an --agent', () => {
  const repo = Repo.create({ phases: ['a'] });
  standIns(repo, '');

  expect(repo.cli(['run', '--json', '--agent', 'claude', '--verdict', 'exit']).json.error.code).toBe(
    'INVALID_ARGUMENT',
  );
});
