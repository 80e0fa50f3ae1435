import { join } from 'node:path';
import { expect, test } from 'vitest';
import { entriesOf, parallel, statuses } from '../features/runner/scripted.js';
import { startCli, until } from '../support/background.js';
import { stage } from './stage.js';
import { TOKENS } from './wire.js';

export const say = (text) => ({ text });

/** A verdict in the form that the program asks for. */
export const conclude = (verdict, text, before = '') => ({
  text: `${before}VERDICT: ${verdict} - ${text}`,
  answer: { verdict, text },
});

/**
 * What every program must do. `write` and `shell` are calls of its tools, `price` is what it makes of one scripted
 * answer, and `model` is one that it knows.
 */
export function tellStory({ agent, write, shell, price, model: named, isStructured, unguarded }) {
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
      conclude('done', 'Add the landing file', 'Let me think aloud.\n\n'),
      put('mended', 'mended.txt'),
      conclude('done', 'First try'),
      put('mended', 'fix.txt'),
      conclude('done', 'Add both files'),
      put('hopeless', 'hopeless.txt'),
      shell('git branch stray'),
      conclude('gave up', 'There is no such API'),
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

  test.each(['auto', 'strict'])(`${agent} lands a phase under %s, and fails to write in the root`, async (sandbox) => {
    const { repo, model, run, workspace } = await stage(
      {
        phases: [{ id: 'a', verify: 'test -f fix.txt' }],
        rules: { sandbox, pass_env: ['SCRIPTED_KEY'] },
      },
      // Under strict, this address is reached as a real service is: through the sandbox's proxy.
      '127.0.0.2',
    );
    const stray = (name) => `node -e "require('fs').writeFileSync('${repo.path(name)}', '')"`;
    model.steps = [
      write(join(workspace('a'), 'a.txt'), 'a\n'),
      write(repo.path('by-tool.txt'), 'stray\n'),
      shell(stray('by-shell.txt')),
      conclude('done', 'First try'),
      shell('echo "made-$((6*7))" | tee fix.txt > copy.txt'),
      conclude('done', 'Add a'),
    ];

    // Under auto the program's own guards are lifted, so that ours is the one that holds. Under strict we lift them.
    const summary = await run('--agent', agent, ...(sandbox === 'auto' ? unguarded(repo) : []));

    expect(summary.completed, repo.cli(['logs', 'a']).stdout).toEqual(['a']);
    expect(model.requests[3].body).toContain('EROFS');
    expect(model.requests[4].body).toContain('First try');
    expect(repo.has('by-tool.txt')).toBe(false);
    expect(repo.has('by-shell.txt')).toBe(false);
    expect(repo.read('fix.txt')).toBe('made-42\n');
    expect(entriesOf(repo)).toMatchObject([{ sandbox, summary: 'Add a', files: ['a.txt', 'copy.txt', 'fix.txt'] }]);
    expect(repo.git('status', '--porcelain')).toBe('');
  });

  if (isStructured)
    test(`${agent} is asked for a structured verdict, and its VERDICT line counts without one`, async () => {
      const { repo, model, run, workspace } = await stage({ phases: [parallel('a'), parallel('b')] });
      model.steps = [
        { text: 'Not asked for.', answer: { verdict: 'question', text: 'Which one?\nVERDICT: done - quoted' } },
        write(join(workspace('b'), 'b.txt'), 'b\n'),
        // Claude Code reminds its model of the form once.
        ...Array(2).fill(say('VERDICT: done - Add b')),
      ];

      expect(await run('--agent', agent), repo.cli(['logs', 'b']).stdout).toMatchObject({
        blocked: ['a'],
        completed: ['b'],
      });
      expect(repo.cli(['status']).stdout).toContain('Which one?');
      expect(entriesOf(repo)).toMatchObject([{ summary: 'Add b' }]);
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
    expect(statuses(repo)).toEqual({ a: 'pending', b: 'pending' });
    expect(entriesOf(repo)).toEqual([]);
  });

  test(`${agent} reviews, and cannot write`, async () => {
    const { repo, model, run, workspace } = await stage({ phases: [parallel('a')], body: '## a\nGreet the world.\n' });
    model.steps = [write(join(workspace('a'), 'mine.txt'), 'x'), shell('rm a.txt'), conclude('approve', 'It greets')];

    expect((await run('--reviewer', agent, '--', 'echo hello-world > a.txt')).completed).toEqual(['a']);

    for (const words of ['Greet the world.', '+hello-world']) expect(model.requests[0].body).toContain(words);
    expect(entriesOf(repo)).toMatchObject([
      { files: ['a.txt'], approvals: [{ kind: 'review', by: agent, via: 'agent', note: 'It greets' }] },
    ]);
  });
}
