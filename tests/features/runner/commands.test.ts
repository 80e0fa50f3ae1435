// @module-tag slow
import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startCli } from '../../support/background.js';
import { Repo } from '../../support/repo.js';
import { heldCommand, until } from '../../support/watch.js';
import { entriesOf, parallel, scripted, statuses } from './scripted.js';

test('a command that changes nothing leaves a question, and goes on with the answer', () => {
  const repo = Repo.create({
    phases: [parallel('asks'), parallel('next', { depends_on: ['asks'] }), parallel('looks', { allow_empty: true })],
  });
  const agent = scripted(`
    if (id === 'next' || input.includes('Use Postgres')) work();
    else if (id === 'asks') console.log('Which database? My TOKEN=hunter2hunter2');`);

  const { status, stdout } = repo.cli(agent.args());

  expect(status).toBe(1);
  expect(statuses(repo)).toEqual({ asks: 'blocked', next: 'pending', looks: 'completed' });
  expect(stdout).toMatch(
    /Waiting for you\n +asks .*Which database\?.*\n +Waiting on it: next\n.*phaseline answer asks/,
  );
  expect(repo.read('PLAN.md')).toContain('Which database? My TOKEN=[masked]');
  repo.cli(['update', '--status', 'pending', '--resolution', 'Use Postgres', 'asks']);
  expect(repo.cli(agent.args('--json')).json).toMatchObject({ ok: true, completed: ['asks', 'next'], failed: [] });
  expect(entriesOf(repo).map(({ attempt }) => attempt)).toEqual([1, 1, 1]);
});

test('a command that is out of quota stops the run, and one phase that it cannot do does not', () => {
  const repo = Repo.create({ phases: [...'abcde'].map((id) => parallel(id)), rules: { max_attempts: 1 } });
  const agent = scripted(
    `if (id === 'a' || !noted('paid')) { console.error('Out of quota'); process.exit(1); } work();`,
  );
  const tip = repo.git('rev-parse', 'main');

  const { status, stdout } = repo.cli(agent.args());

  expect(status).toBe(1);
  expect(agent.calls()).toHaveLength(3);
  expect(repo.git('rev-parse', 'main')).toEqual(tip);
  expect(stdout).toMatch(/Stopped after.*without changing anything.*Out of quota.*No attempt was spent/s);
  agent.note('paid');
  expect(repo.cli(agent.args('--json')).json).toMatchObject({
    completed: [...'bcde'],
    failed: [],
    unfinished: [{ phase_id: 'a', code: 'AGENT_FAILED' }],
  });
});

test('a command reads /dev/stdin, lands under hooks that mend and lint, and only its summary is kept', () => {
  const repo = Repo.create({
    phases: ['a', 'b'],
    body: '## a\nLay the ground.\n',
    files: {
      '.hooks/pre-commit':
        '#!/bin/sh\ngrep -q mended "$(ls ?.txt | tail -1)" || { echo mended >> "$(ls ?.txt | tail -1)"; exit 1; }\n',
      '.hooks/commit-msg': '#!/bin/sh\nhead -1 "$1" | grep -Eq "^[a-z]+(\\(.+\\))?: "\n',
    },
  });
  for (const hook of ['pre-commit', 'commit-msg']) chmodSync(repo.path(`.hooks/${hook}`), 0o755);
  repo.commitAll('Add hooks');
  repo.git('config', 'core.hooksPath', '.hooks');
  const line = `cat /dev/stdin | tee $PHASELINE_PHASE.txt; echo Pondering; [ -f b.txt ] || echo 'VERDICT: done - Lay it'; echo 'Spent: 3 cents'`;

  expect(repo.cli(['run', '--json', '--verdict', 'exit', '--', line]).json).toMatchObject({
    completed: ['a', 'b'],
    failed: [],
  });

  expect(repo.read('a.txt')).toMatch(/Lay the ground\..*mended\n$/s);
  expect(entriesOf(repo).map(({ summary }) => summary)).toEqual(['Lay it', 'Phase b']);
  expect(repo.git('log', '--format=%B')).not.toMatch(/Pondering|cents/);
  expect(repo.cli(['logs', 'a']).stdout).toContain('Pondering');
});

test('a command may give up in words, be repaired on request, and is ended when it falls silent', () => {
  const repo = Repo.create({
    phases: [parallel('quits'), parallel('admits'), parallel('mends', { verify: 'test -f fix.txt' })],
    rules: { max_attempts: 1 },
  });
  const agent = scripted(`work(input.includes('VERIFY_FAILED') ? 'fix.txt' : undefined);
    console.log({ quits: 'VERDICT: gave up - too hard', admits: 'I could not do this', mends: 'VERDICT: done' }[id]);`);
  expect(repo.cli(agent.args('--repairs', '1', '--json')).json).toMatchObject({
    completed: ['mends'],
    locked: ['quits'],
    blocked: ['admits'],
  });
  expect(repo.has('mends.txt')).toBe(true);
  expect(repo.has('admits.txt')).toBe(false);

  const silent = Repo.create({ phases: [parallel('a')] });
  const { halted, failed } = silent.cli(['run', '--json', '--idle', '1', '--', 'sleep', '500']).json;
  expect(halted.message).toEqual(expect.stringContaining('after 1 s of silence'));
  expect(failed).toEqual([]);
});

test('complete and fail record the usage that they are given', async () => {
  const repo = Repo.create({ phases: ['a'] });
  const agent = await repo.agent();
  const usage = { seconds: 12.5, model: 'odd, `model`', input_tokens: 1200, output_tokens: 30, cost_usd: 0.000125 };
  await agent.work('a');
  expect((await agent.refused('fail_phase', { phase_id: 'a', error_log: 'No', usage: { cost_usd: -1 } })).code).toBe(
    'INVALID_ARGUMENT',
  );
  await agent.call('fail_phase', { phase_id: 'a', error_log: 'No', usage });
  await agent.work('a');
  repo.cli(['fail', 'a', '-e', 'Nor now', '--input-tokens', '7']);
  await agent.work('a');
  repo.cli(['complete', 'a', '-s', 'Done', '--cost-usd', '1.5', '--model', 'm']);

  expect(entriesOf(repo).map((entry) => entry.usage)).toEqual([
    usage,
    { input_tokens: 7 },
    { cost_usd: 1.5, model: 'm' },
  ]);
  expect(repo.read('AGENTS.md')).toContain('- Usage: 12.5 s, 1200 tokens in, 30 tokens out, 0.000125 USD, model ');
  expect(repo.cli(['audit', '--format', 'csv']).stdout).toMatch(/cost_usd.*0\.000125/s);
  expect(repo.cli(['audit', 'verify']).status).toBe(0);
});

test('behind a test that does not end, run and status say what runs and who waits, and those then land together', async () => {
  const hung = heldCommand();
  const phases = [
    parallel('a', { verify: hung.command }),
    parallel('b'),
    parallel('c'),
    parallel('d', { depends_on: ['a'] }),
  ];
  const repo = Repo.create({ phases, rules: { checks: 'clean', verify: 'true' } });
  const agent = `test $PHASELINE_PHASE = a || until test -e ~/go; do sleep 0.05; done; touch $PHASELINE_PHASE.txt`;
  const first = startCli(repo, ['run', '-j', '3', '--', 'sh', '-c', agent]);
  await hung.started();
  repo.write('../go', '');
  await until(() => /a: Running \S+held\.sh.*; waiting: [bc], [bc]/.test(first.output));
  expect(first.output).toMatch(/b: Waiting for another phase to land: \S+held\.sh runs for a/);
  expect(repo.cli(['status']).stdout).toMatch(/^ +b .* for \S+ ?s? +queued$/m);
  const second = startCli(repo, ['run', '--', 'sh', '-c', agent]);
  await until(() => /running elsewhere\. a: Running \S+held\.sh/.test(second.output));
  second.child.kill('SIGKILL');
  await second.exit;

  hung.release();
  expect(await first.exit).toBe(0);
  expect(entriesOf(repo).find(({ phase }) => phase === 'b').checked_with).toContain('c');
});

test('work that is half done waits through a second question, and a repeated answer arrives', () => {
  const repo = Repo.create({ phases: [parallel('a')] });
  const agent = scripted(`
    if (!fs.existsSync('a.txt')) { work(); console.log('VERDICT: question - Is it TCP?'); }
    else console.log(input.includes('port 80?\\nTester answered: yes') ? 'VERDICT: done - Serve' : 'VERDICT: question - Is it port 80?');`);
  for (const question of ['Is it TCP?', 'Is it port 80?']) {
    expect(repo.cli(agent.args()).stdout).toContain(`a waits for you: ${question}`);
    repo.cli(['update', '--status', 'pending', '--resolution', 'yes', 'a']);
  }
  expect(repo.cli(agent.args('--json')).json.completed).toEqual(['a']);
});

test('a command that is out of quota spends no attempt by writing a log of its own', () => {
  const repo = Repo.create({ phases: [parallel('a')], rules: { max_attempts: 1 } });
  const agent = scripted(
    `work('history.log', Math.random()); console.log('429: usage limit reached'); process.exit(1);`,
  );
  expect(repo.cli(agent.args('--json')).json).toMatchObject({ failed: [], halted: { reason: 'failing' } });
});

test.each(['gave up', 'question', 'done'])(
  'an agent in the root that takes the checks away and says "%s" frees no later phase from them',
  (verdict) => {
    const repo = Repo.create({
      phases: ['a', 'b'],
      rules: { verify: 'test ! -e b.txt', workspace: 'root', max_attempts: 1 },
    });
    const agent =
      scripted(`id === 'a' ? fs.writeFileSync('SPEC.md', fs.readFileSync('SPEC.md', 'utf8').replace(/verify.*\\n/, '')) : work();
      console.log('VERDICT: ' + (id === 'a' ? '${verdict}' : 'done') + ' - so');`);
    const { held, completed } = repo.cli(agent.args('--json')).json;
    expect(completed).not.toContain('b');
    expect(held).toEqual([expect.stringContaining('verify "test ! -e b.txt" was removed')]);
    expect(repo.cli(agent.args()).stdout).toMatch(/Loosenings that wait for you.*approve --rules/s);
  },
);

test('writing the spec in the root is work, and "done" without any is explained', () => {
  const repo = Repo.create({ phases: ['spec', parallel('copy'), 'idle'], rules: { workspace: 'root' } });
  const agent = scripted(
    `if (id !== 'idle') fs.appendFileSync('SPEC.md', 'More\\n'); console.log('VERDICT: done - so');`,
  );
  expect(repo.cli(agent.args('--json')).json).toMatchObject({ completed: ['spec'], blocked: ['copy', 'idle'] });
  expect(repo.read('PLAN.md')).toContain('allow_empty');
  expect(repo.git('show', 'main:SPEC.md')).toContain('More');
});
