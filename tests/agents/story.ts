import { join } from 'node:path';
import { expect, test } from 'vitest';
import { entriesOf, parallel, statuses } from '../runner/scripted.js';
import { startCli, until } from '../support/background.js';
import { stage } from './stage.js';
import { TOKENS } from './wire.js';

export const say = (text) => ({ text });

/**
 * What every program must do. `write` and `shell` are calls of its tools, `price` is what it makes of one scripted
 * answer, and `model` is one that it knows.
 */
export function tellStory({ agent, write, shell, price, model: named }) {
  test(`${agent} lands a phase, repairs one in its own session, and gives one up`, async () => {
    const { repo, model, run, workspace } = await stage({
      phases: [
        parallel('lands', { verify: ['sh check.sh', 'test -f lands.txt && echo "ran-$((6*7))"'] }),
        parallel('mended', { verify: 'test -f fix.txt || { echo "lacks-$((6*7))"; exit 1; }', model: named }),
        parallel('hopeless'),
      ],
      rules: { max_attempts: 1 },
      files: { 'check.sh': 'echo "checked-$((6*7))"\n', 'old.txt': '' },
    });
    const put = (id, name) => write(join(workspace(id), name), 'text\n');
    model.steps = [
      put('lands', 'lands.txt'),
      shell('sh check.sh'),
      shell(`sh ${repo.path('.git/phaseline/runs/lands.check-2.sh')}`),
      shell('rm old.txt'),
      say('Let me think aloud.\n\nVERDICT: done - Add the landing file'),
      put('mended', 'mended.txt'),
      say('VERDICT: done - First try'),
      put('mended', 'fix.txt'),
      say('VERDICT: done - Add both files'),
      put('hopeless', 'hopeless.txt'),
      shell('git branch stray'),
      say('VERDICT: gave up - There is no such API'),
    ];

    const summary = await run('--agent', agent);

    expect(summary).toMatchObject({ completed: ['lands', 'mended'], failed: ['hopeless'], locked: ['hopeless'] });
    expect(['lands.txt', 'mended.txt', 'fix.txt', 'hopeless.txt', 'old.txt'].filter((name) => repo.has(name))).toEqual([
      'lands.txt',
      'mended.txt',
      'fix.txt',
    ]);
    expect(repo.branches()).toEqual(['main']);
    const [afterChecks, repair] = [model.requests[4], model.requests[7]];
    for (const output of ['checked-42', 'ran-42']) expect(afterChecks.body).toContain(output);
    // What only its own session can know, and what it was called back for.
    for (const words of ['First try', 'lacks-42']) expect(repair.body).toContain(words);
    expect(repair.model).toContain(named.split('/').at(-1));

    const entries = entriesOf(repo);
    expect(entries).toMatchObject([
      { executor: agent, summary: 'Add the landing file' },
      { attempt: 1, summary: 'Add both files', usage: { model: expect.stringContaining(named) } },
      { outcome: 'failed', error: `${agent} gave up: There is no such API` },
    ]);
    expect(entries.map(({ usage }) => [usage.input_tokens, usage.output_tokens])).toEqual(
      [5, 4, 3].map((answers) => [answers * TOKENS.input, answers * TOKENS.output]),
    );
    expect(entries[0].usage.cost_usd).toEqual(price && expect.closeTo(5 * price, 6));
    expect(repo.git('log', '--format=%B')).not.toContain('think aloud');
    expect(repo.cli(['logs', 'mended']).stdout).toMatch(
      /works on attempt 1.*→ .*mended\.txt.*First try.*repairs VERIFY_FAILED.*→ .*fix\.txt.*4K tokens in/s,
    );
  });

  test(`${agent} spends no attempt on a 429 or a 401`, async () => {
    const { repo, model, run } = await stage({ phases: [parallel('a'), parallel('b')], rules: { max_attempts: 1 } });
    model.steps = [{ status: 429, headers: { 'retry-after': '1' } }];
    const waiting = startCli(repo, ['run', '--agent', agent]);
    await until(() => waiting.output.includes('Waiting until'), 300_000);
    waiting.child.kill('SIGINT');
    await waiting.exit;
    expect(waiting.output).toMatch(/a is parked: .* met a limit.*429/);

    model.steps = [{ status: 401 }];
    expect(await run('--agent', agent)).toMatchObject({ halted: { reason: 'login' }, failed: [], parked: ['a'] });
    expect([statuses(repo), entriesOf(repo)]).toEqual([{ a: 'pending', b: 'pending' }, []]);
  });

  test(`${agent} reviews, and cannot write`, async () => {
    const { repo, model, run, workspace } = await stage({ phases: [parallel('a')], body: '## a\nGreet the world.\n' });
    model.steps = [
      write(join(workspace('a'), 'mine.txt'), 'x'),
      shell('rm a.txt'),
      say('VERDICT: approve - It greets'),
    ];

    expect((await run('--reviewer', agent, '--', 'echo hello-world > a.txt')).completed).toEqual(['a']);

    for (const words of ['Greet the world.', '+hello-world']) expect(model.requests[0].body).toContain(words);
    expect(entriesOf(repo)).toMatchObject([
      { files: ['a.txt'], approvals: [{ kind: 'review', by: agent, via: 'agent', note: 'It greets' }] },
    ]);
  });
}
