// @module-tag slow
import { expect, test } from 'vitest';
import { startCli, until } from '../../support/background.js';
import { Repo } from '../../support/repo.js';
import { parallel, scripted } from './scripted.js';

const COMMENTS = Array.from({ length: 40 }, (_, at) => `a.txt:${at}:${' Use a constant.'.repeat(15)}`).join('\n\n');
const HEARD = "input.includes('Use a constant')";

async function deniedInTurn(body, ...flags) {
  const repo = Repo.create({ phases: [parallel('a')] });
  const agent = scripted(
    `work('a.txt', 'wrong'); fs.writeFileSync(note('wrote'), ''); waitFor(() => noted('go')); ${body}`,
  );
  const run = startCli(repo, agent.args(...flags));
  await until(() => agent.noted('wrote'));
  repo.cli(['deny', 'a', '--note', COMMENTS]);
  return { repo, agent, run };
}

test("a denial in the agent's turn gets another turn with all of it, although no repair is left", async () => {
  const { repo, agent, run } = await deniedInTurn(`work('a.txt', ${HEARD} ? 'right' : 'worse')`, '--repairs', '0');
  agent.note('go');
  expect(await run.exit, run.output).toBe(0);
  expect(repo.read('a.txt')).toBe('right\n');
  expect(agent.calls().map(({ input }) => input.split(COMMENTS).length - 1)).toEqual([0, 1]);
});

test('an agent that takes no notice of a denial lands nothing', async () => {
  const { repo, agent, run } = await deniedInTurn('');
  agent.note('go');
  expect(await run.exit).toBe(1);
  expect(repo.has('a.txt')).toBe(false);
  expect(agent.calls().at(-1).input).toContain(COMMENTS);
});

test('a denial reaches the agent of the next run, when this one is killed', async () => {
  const { repo, agent, run } = await deniedInTurn(`if (${HEARD}) work('a.txt', 'right')`);
  run.child.kill('SIGKILL');
  agent.note('go');
  await run.exit;
  expect(repo.cli(agent.args()).status).toBe(0);
  expect(repo.read('a.txt')).toBe('right\n');
});

test('when round two fails a check, the repair and the next attempt have the comments', () => {
  const repo = Repo.create({ phases: ['a'], rules: { require_review: true, verify: ['! grep -q broken a.txt'] } });
  const agent = scripted(
    `work('a.txt', input.includes('This is attempt 2') ? 'right' : ${HEARD} ? 'broken' : 'wrong')`,
  );
  repo.cli(agent.args());
  repo.cli(['deny', 'a', '--note', COMMENTS]);
  expect(repo.cli(agent.args('--json', '--repairs', '1')).json.awaiting_review).toEqual(['a']);
  expect(agent.calls().map(({ input }) => input.includes(COMMENTS))).toEqual([false, true, true, true]);
  expect(repo.cli(['diff', 'a', '--json']).json.reviews).toMatchObject([{ status: 'denied', note: COMMENTS }]);
});

test("the notes of a phase's approval and of its dependency's review are in the prompt", () => {
  const phases = [
    { id: 'a', require_review: true },
    { id: 'b', depends_on: ['a'], require_approval: true },
  ];
  const [repo, agent] = [Repo.create({ phases }), scripted()];
  repo.cli(agent.args());
  repo.cli(['approve', 'a', '--note', COMMENTS]);
  repo.cli(['approve', 'b', '--note', 'Keep it small']);
  expect(repo.cli(agent.args()).status).toBe(0);
  expect(agent.calls().at(-1).input).toContain(COMMENTS);
  expect(agent.calls().at(-1).input).toContain('Keep it small');
});
