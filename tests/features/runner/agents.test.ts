// @module-tag slow
import { chmodSync, readFileSync, renameSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startCli, until } from '../../support/background.js';
import { Repo } from '../../support/repo.js';
import { entriesOf, PRICE, parallel, scripted, standIns, statuses } from './scripted.js';

const run = (repo, ...args) => repo.cli(['run', '--json', ...args]).json;
const isResumed = ({ args }) => args.includes('--resume') || args.includes('resume');

test('a hook, the scope and a check each go back to the session, until the repairs are spent', () => {
  const repo = Repo.create({
    phases: [parallel('a', { verify: 'grep -q good a.txt' }), parallel('b', { verify: 'false' })],
    rules: { scope: 'enforce', max_attempts: 1 },
  });
  repo.write('.git/hooks/pre-commit', '#!/bin/sh\n! grep -qs untidy a.txt\n');
  chmodSync(repo.path('.git/hooks/pre-commit'), 0o755);
  const agent = standIns(
    repo,
    `if (id === 'b') work();
    else if (!resumed) { work('a.txt', 'untidy'); work('stray.txt'); }
    else if (input.includes('HOOK_FAILED')) work();
    else if (input.includes('SCOPE_VIOLATION')) fs.rmSync('stray.txt');
    else if (input.includes('VERIFY_FAILED')) work('a.txt', 'good');
    answer('VERDICT: done - Write ' + id);`,
  );

  expect(run(repo, '--agent', 'claude', '--repairs', '3')).toMatchObject({ completed: ['a'], locked: ['b'] });

  expect(agent.calls().map(isResumed)).toEqual([false, true, true, true, false, true, true, true]);
  expect(entriesOf(repo)).toMatchObject([
    {
      attempt: 1,
      problems: 'Repaired in place after: HOOK_FAILED, SCOPE_VIOLATION, VERIFY_FAILED.',
      usage: { cost_usd: 4 * PRICE, input_tokens: 400, model: 'usual' },
    },
    { outcome: 'failed', usage: { cost_usd: 4 * PRICE } },
  ]);
});

test('the script for a check runs as the agent is told to, in a project whose path has a blank', () => {
  const repo = Repo.create({ phases: [parallel('a', { verify: 'true && test -f a.txt' })] }).at('../my project');
  renameSync(repo.path('../project'), repo.root);
  standIns(
    repo,
    `work();
    require('node:child_process').execSync(/Run it as: (.*)/.exec(input)[1]);
    answer('VERDICT: done - Write a');`,
  );

  expect(run(repo, '--agent', 'claude')).toMatchObject({ completed: ['a'] });
});

test('under clean checks, a missing proof goes back to the session, and so does a conflict', () => {
  const repo = Repo.create({
    phases: [parallel('a'), parallel('b')],
    rules: {
      checks: 'clean',
      prove: 'test-*',
      verify: 'for test in test-*; do [ ! -f $test ] || sh $test || exit 1; done',
    },
  });
  const agent = standIns(
    repo,
    `waitFor(() => noted('a') && noted('b'));
    if (!resumed) { work(); work('README.md'); }
    if (input.includes('PROOF_FAILED')) work('test-' + id, 'test -f ' + id + '.txt');
    if (input.includes('MERGE_CONFLICT')) work('README.md', 'both');
    answer('VERDICT: done - Write ' + id);`,
  );

  expect(run(repo, '--agent', 'codex', '-j', '2', '--repairs', '1')).toMatchObject({ ok: true, failed: [] });

  expect(repo.read('README.md')).toBe('both\n');
  expect(agent.calls().filter(isResumed)).toHaveLength(3);
  for (const { phase, proof, problems } of entriesOf(repo)) {
    expect(proof.tests).toEqual([`test-${phase}`]);
    expect(problems).toBe('Repaired in place after: PROOF_FAILED.');
  }
});

test('work lands only once a verdict follows, and a lost session starts anew', () => {
  const repo = Repo.create({ phases: [parallel('vague'), parallel('fine'), parallel('asks')] });
  const agent = standIns(
    repo,
    `work();
    if (id === 'asks') answer(input.includes('Port 80') ? 'VERDICT: done - Listen' : 'VERDICT: question - Which port?');
    answer(!resumed ? 'I could not do this' : id === 'fine' ? 'VERDICT: done - It works after all' : 'Done.');`,
  );
  expect(run(repo, '--agent', 'claude')).toMatchObject({ completed: ['fine'], blocked: ['vague', 'asks'], failed: [] });
  expect(repo.cli(['show', 'vague', '--json']).json.blocker).toMatch(/^I could not do this.*gave no verdict/s);

  agent.note('forgetful');
  repo.cli(['update', 'asks', '--status', 'pending', '--resolution', 'Port 80']);
  expect(run(repo, '--agent', 'claude').completed).toEqual(['asks']);
  expect(entriesOf(repo).at(-1)).toMatchObject({ attempt: 1, usage: { cost_usd: 2 * PRICE } });
});

test('at a limit the next agent takes the work over, and a phase chooses only among the adapters', () => {
  const repo = Repo.create({
    phases: [
      parallel('own', { agent: 'codex', model: 'small' }),
      parallel('odd', { agent: 'touch owned', model: '--oss' }),
      parallel('limited'),
      parallel('later', { depends_on: ['limited'] }),
    ],
    rules: { max_attempts: 1 },
  });
  const agent = standIns(
    repo,
    `if (name === 'claude' && id === 'limited') { work('begun.txt'); limit(9999); }
    work(); answer('VERDICT: done - Write it');`,
  );

  const summary = run(repo, '--agent', 'claude,codex', '--model', 'big', '--', '--effort', 'low');

  expect(summary).toMatchObject({ ok: true, failed: [], parked: [] });
  expect(summary.warnings).toContainEqual(expect.stringContaining('"touch owned" is none of'));
  expect(entriesOf(repo).map(({ executor, usage }) => [executor, usage.model])).toEqual([
    ['codex', 'small'],
    ['claude', 'big'],
    ['codex', undefined],
    ['codex', undefined],
  ]);
  expect(agent.calls().map(({ args }) => args.includes('--effort'))).toEqual([false, true, true, false, false]);
  expect(repo.has('begun.txt')).toBe(true);
});

test('a limit on cost or tokens stops new work and parks what runs; one that cannot be held is refused', () => {
  const repo = Repo.create({
    phases: [parallel('a'), parallel('slow'), parallel('c'), parallel('d', { agent: 'codex' })],
  });
  const agent = standIns(
    repo,
    `work();
    process.on('SIGINT', () => answer('Half of it is there.'));
    if (id === 'slow') { speak('Working'); work(note('wrote')); setInterval(() => {}, 1000); }
    else { waitFor(() => noted('wrote')); answer('VERDICT: done - Write it'); }`,
  );
  for (const [args, words] of [
    [['--agent', 'codex', '--budget', '1'], 'codex reports no cost'],
    [['--agent', 'claude', '--budget', '1'], 'the agent of phase "d"'],
    [['--max-tokens', '5', '--', 'true'], 'reports no tokens'],
    [['--agent', 'cluade'], 'Did you mean "claude"'],
  ])
    expect(run(repo, ...args).error.message).toContain(words);
  repo.cli(['update', 'd', '--status', 'skipped']);

  const spent = run(repo, '--agent', 'claude', '-j', '2', '--budget', String(PRICE));

  expect(spent).toMatchObject({ halted: { reason: 'budget' }, completed: ['a'], parked: ['slow'], failed: [] });
  expect(repo.git('show', 'feature/slow:slow.txt')).toBe('slow');
  expect(run(repo, '--agent', 'claude', '--max-tokens', '100')).toMatchObject({ completed: [], parked: ['slow'] });
  expect(agent.noted('c')).toBe(false);
});

test("a reviewer's request is repaired, its approval opens no gate, and one that writes does not count", () => {
  const repo = Repo.create({ phases: [parallel('a', { require_review: true }), parallel('b')] });
  const agent = standIns(
    repo,
    `if (isReview && id === 'b') work('planted.txt');
    if (isReview) answer(input.includes('+a\\n') ? 'VERDICT: changes - Shout it' : 'VERDICT: approve - Loud');
    work(undefined, input.includes('Shout it') ? 'A' : id); answer('VERDICT: done - Write it');`,
  );
  const args = ['--agent', 'claude', '--reviewer', 'codex'];
  const first = run(repo, ...args);
  expect(first.unfinished.map(({ code }) => code)).toEqual(['REVIEW_REQUIRED', 'DIRTY_TREE']);
  repo.cli(['update', 'b', '--status', 'skipped']);
  repo.cli(['approve', 'a']);

  expect(run(repo, ...args).completed).toEqual(['a']);

  expect(repo.read('a.txt')).toBe('A\n');
  expect(agent.calls().filter(({ id }) => id === 'a')).toHaveLength(4);
  expect(entriesOf(repo)).toMatchObject([
    { approvals: [{ by: 'codex', via: 'agent', note: 'Loud' }, { via: 'cli' }], usage: { input_tokens: 400 } },
  ]);
});

test('a command that completes its own phase does not get round the reviewer, and spends no attempt', () => {
  const repo = Repo.create({ phases: ['a'] });
  standIns(repo, `answer(input.includes('+a\\n') ? 'VERDICT: changes - Shout it' : 'VERDICT: approve - Loud');`);
  const command = scripted(`work(undefined, input.includes('Shout it') ? 'A' : id);
    work('.env', 'PORT=1');
    cli('start', id, '--resume', '--executor', 'bot');
    const more = ['--problems', 'One letter', '--allow', '.env', '--cost-usd', '1.5'];
    const { status, stderr } = cli('complete', id, '-s', 'My own words', ...more);
    fs.writeFileSync(note('told'), stderr);
    process.exit(status);`);

  const { json } = repo.cli(command.args('--reviewer', 'codex', '--repairs', '1', '--json'));

  expect(json).toMatchObject({ completed: ['a'], failed: [] });
  expect(repo.read('a.txt')).toBe('A\n');
  expect(readFileSync(command.path('told'), 'utf8')).toMatch(/looks at the work.*End now/s);
  expect(entriesOf(repo)).toMatchObject([
    {
      executor: 'bot',
      summary: 'My own words',
      files: ['.env', 'a.txt'],
      usage: { cost_usd: 1.5 },
      approvals: [{ by: 'codex', via: 'agent' }],
    },
  ]);
  const report = repo.cli(['report']).stdout;
  expect(report).toMatch(/## Open problems\n\n- `a` .*: One letter\n\n## Landed.*Repaired.*review/s);
});

test('what a command says or does after such a completion still counts', () => {
  const phases = ['quits', 'asks', 'asked', 'hangs', 'idles'];
  const repo = Repo.create({ phases: phases.map((id) => parallel(id)), rules: { max_attempts: 1 } });
  standIns(repo, `answer('VERDICT: approve');`);
  const command = scripted(`if (id !== 'idles') work();
    if (id === 'asked') cli('ask', id, 'Which port?');
    cli('complete', id, '-s', 'My own words');
    if (id === 'quits') console.log('VERDICT: gave up - It corrupts data');
    if (id === 'asks') console.log('VERDICT: question - May I?');
    if (id === 'hangs') setInterval(() => {}, 1000);`);

  repo.cli(command.args('--reviewer', 'codex', '--timeout', '8'));

  expect(phases.map((id) => statuses(repo)[id])).toEqual(['failed', 'blocked', 'blocked', 'failed', 'blocked']);
  expect(repo.cli(['show', 'idles']).stdout).toMatch(/My own words.*allow_empty/s);
});

test('logs follows a phase from before its start, through its attempts, to its end', async () => {
  const repo = Repo.create({ phases: [parallel('a')] });
  const agent = standIns(
    repo,
    `if (once('tried')) { speak('Looking \\x1b[2Jaround'); waitFor(() => noted('seen')); answer('VERDICT: gave up - No'); }
    work(); answer('VERDICT: done - Yes');`,
  );
  expect(repo.cli(['logs', 'a']).stderr).toContain('has no log');
  const following = startCli(repo, ['logs', 'a', '-f']);
  const running = startCli(repo, ['run', '--agent', 'claude']);
  await until(() => following.output.includes('Looking around'));
  agent.note('seen');

  expect(await Promise.all([following.exit, running.exit])).toEqual([0, 0]);

  expect(following.output).toMatch(/attempt 1.*gave up - No.*attempt 2.*done - Yes\n\$0\.25, 100 tokens in/s);
  expect(following.output).not.toMatch(/"type":"(?:system|assistant|result)"/);
  expect(repo.cli(['logs', 'a', '--attempt', '1', '--raw']).stdout).toContain('"total_cost_usd":0.25');
  expect(running.output).toMatch(/Landed\n +a .*\$0\.50\n\nCost: \$0\.50/);
});

test('a run that is killed while a worktree is set up is picked up by the next', async () => {
  const repo = Repo.create({
    phases: [parallel('a')],
    rules: { setup: 'test -f "$HOME/begun" || { touch "$HOME/begun"; sleep 500; }' },
  });
  const killed = startCli(repo, ['run', '--', 'touch', 'a.txt']);
  await until(() => repo.has('../begun'));
  killed.child.kill('SIGKILL');
  await killed.exit;
  expect(run(repo, '--', 'touch', 'a.txt').completed).toEqual(['a']);
});

test('thirty phases come through a limit, a flaky check, a question, an impossible phase and kill -9', {
  timeout: 600_000,
}, async () => {
  const ids = Array.from({ length: 30 }, (_, at) => `p${at + 1}`);
  const [flaky, asks, impossible, limited, hangs] = ['p3', 'p24', 'p25', 'p11', 'p17'];
  const repo = Repo.create({
    phases: ids.map((id, at) =>
      parallel(id, {
        ...(at >= 5 && { depends_on: [ids[at - 5]] }),
        ...(id === flaky && { verify: 'test -f "$HOME/warm" || { touch "$HOME/warm"; exit 1; }' }),
      }),
    ),
    rules: { verify: 'test -f "$PHASELINE_PHASE.txt"' },
  });
  // As the real program does, it tells what it has spent when it is interrupted.
  const agent = standIns(
    repo,
    `process.on('SIGINT', () => answer('Interrupted'));
    if (id === '${limited}' && once('limit')) work(note('reset'), String(Date.now() + 3000));
    const left = noted('reset') ? Number(fs.readFileSync(note('reset'), 'utf8')) - Date.now() : 0;
    if (left > 0) limit(left / 1000);
    fs.appendFileSync(id + '.txt', 'x');
    if (id === '${hangs}' && once('hanging')) setInterval(() => {}, 1000);
    else answer({ ${asks}: 'VERDICT: question - Which?', ${impossible}: 'VERDICT: gave up - Impossible' }[id] ?? 'VERDICT: done - Write ' + id);`,
  );
  const killed = startCli(repo, ['run', '-j', '4', '--agent', 'claude']);
  await until(() => agent.noted('hanging') && killed.output.includes('met a limit'), 400_000);
  killed.child.kill('SIGKILL');
  await killed.exit;

  const summary = run(repo, '-j', '4', '--agent', 'claude');

  expect(summary).toMatchObject({ blocked: [asks], locked: [impossible], waiting: ['p29', 'p30'], remaining: 4 });
  const landable = ids.filter((id) => ![asks, impossible, 'p29', 'p30'].includes(id)).sort();
  const merges = repo.git('log', '--first-parent', '--format=%s').match(/(?<=^Merge phase )\w+/gm);
  expect(merges.sort()).toEqual(landable);
  expect(entriesOf(repo).flatMap(({ outcome, phase }) => (outcome === 'failed' ? phase : []))).toEqual(
    Array(3).fill(impossible),
  );

  repo.cli(['update', asks, '--status', 'pending']);
  repo.cli(['start', asks]);
  repo.cli(['complete', asks, '-s', 'Settled by hand']);
  const booked = (id) =>
    entries.filter(({ phase }) => phase === id).reduce((sum, { usage }) => sum + usage.cost_usd, 0);
  const [entries, bill] = [entriesOf(repo), agent.bill()];
  expect(ids.map(booked)).toEqual(ids.map((id) => bill.filter((each) => each === id).length * PRICE));
  expect(booked(hangs)).toEqual(2 * PRICE);
  expect(statuses(repo)[asks]).toBe('completed');
  expect(repo.cli(['audit', 'verify']).status).toBe(0);
});
