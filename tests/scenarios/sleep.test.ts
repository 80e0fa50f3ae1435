// @module-tag slow
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { entriesOf, scripted } from '../features/runner/scripted.js';
import { startCli, until } from '../support/background.js';
import { Repo } from '../support/repo.js';
import { heldCommand } from '../support/watch.js';

/** Seconds. The work itself takes a fraction of the limit, and the sleep alone is longer. */
const [LIMIT, SLEEP] = [6, 7];

/** To a process, being stopped is what a sleep of the machine is. Negative numbers are process groups. */
async function putToSleep(...pids) {
  for (const pid of pids) process.kill(pid, 'SIGSTOP');
  await sleep(SLEEP * 1000);
  for (const pid of pids) process.kill(pid, 'SIGCONT');
  // A limit that counted the sleep strikes now, before the work may end.
  await sleep(500);
}

/** Completes a phase whose check is held over a sleep. */
async function completeOverSleep(release) {
  const check = heldCommand();
  const repo = Repo.create({
    phases: ['a'],
    rules: { checks: 'clean', verify: [check.command], verify_timeout: LIMIT },
  });
  repo.cli(['start', 'a']);
  repo.write('a.txt', 'a\n');
  const completing = startCli(repo, ['complete', 'a', '-s', 'Done']);
  await check.started();
  await putToSleep(completing.child.pid);
  if (release) check.release();
  return { repo, status: await completing.exit, output: completing.output };
}

describe.skipIf(process.platform === 'win32')('a sleep of the machine', () => {
  test("counts neither towards verify_timeout nor in the check's seconds", async () => {
    const { repo, status } = await completeOverSleep(true);
    expect(status).toBe(0);
    expect(entriesOf(repo)[0].checks[0].seconds).toBeLessThan(SLEEP);
  });

  test('does not save a check that hangs', async () => {
    expect((await completeOverSleep(false)).output).toContain(`timed out after ${LIMIT} s`);
  });

  test.each(['--timeout', '--idle'])("counts neither towards run %s nor in the agent's seconds", async (flag) => {
    const repo = Repo.create({ phases: ['a'] });
    const agent = scripted('waitFor(() => noted("awake")); work()');
    const run = startCli(repo, agent.args(flag, String(LIMIT)));
    await until(() => agent.noted('a'));
    await putToSleep(run.child.pid, -agent.calls()[0].pid);
    agent.note('awake');
    expect(await run.exit).toBe(0);
    expect(agent.calls()).toHaveLength(1);
    expect(entriesOf(repo)[0].usage.seconds).toBeLessThan(SLEEP);
  });
});
