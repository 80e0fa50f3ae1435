// @module-tag slow
import stringWidth from 'string-width';
import { describe, expect, test } from 'vitest';
import { clip, table } from '../../../src/faces/cli/terminal/output.js';
import { COMMAND_WORDING } from '../../../src/faces/cli/wording.js';
import { AGAIN, advice, CALL, START_RESUMING, startHint, toolNamed, word } from '../../../src/model/refusal.js';
import { startCli, until } from '../../support/background.js';
import { Repo } from '../../support/repo.js';

const ESC = '\x1b';

describe('the command line', () => {
  test('takes a phase from add to landed', () => {
    const repo = Repo.create();
    repo.cli(['add', 'db', 'Database']);
    const fields = ['--depends-on', 'db', '--parallel', '--file-scope', 'src/{a,b}/**,x[,]', '--file-scope', 'docs'];
    repo.cli(['add', 'api', 'API', ...fields, '--verify', 'echo a,b', '--priority', 'urgency=5,effort=2']);
    expect(repo.cli(['show', 'api', '--json']).json).toMatchObject({
      depends_on: ['db'],
      file_scope: ['src/{a,b}/**', 'x[,]', 'docs'],
      verify: ['echo a,b'],
      priority: { urgency: 5, effort: 2 },
    });
    repo.cli(['start', '--executor', 'Sam']);
    expect(repo.cli([]).stdout).toMatch(/Running\n +db +Sam +attempt 1, for .* idle \d/);
    repo.write('db.sql', 'create\n');
    expect(repo.cli(['commit', 'db', '-m', 'Add it']).stdout).toContain('1 file: db.sql');
    expect(repo.cli(['diff', 'db']).stdout).toContain('\n+create');
    expect(repo.cli(['complete', 'db', '-s', 'Done']).stdout).toContain('Ready now: api');
    expect(repo.cli([]).stdout).toMatch(/1\/2 done.*Next: phaseline start api\n$/s);
  });

  test('update clears fields, and lets a person alone change the checks', () => {
    const repo = Repo.create({ phases: ['a', { id: 'b', depends_on: ['a'], parallel: true, verify: 'false' }] });
    expect(repo.cli(['update', 'b', '--verify', 'true'], { env: { CLAUDECODE: '1' } }).status).toBe(1);
    expect(repo.cli(['update', 'b', '--verify', 'true', '--depends-on', 'nope']).status).toBe(1);
    expect(repo.cli(['show', 'b', '--json']).json.verify).toEqual(['false']);
    const { json } = repo.cli(['update', 'b', '--verify', 'true', '--depends-on', '', '--no-parallel', '--json']);
    expect(json).toMatchObject({ verify: ['true'], depends_on: [], parallel: false });
    expect(repo.read('AGENTS.md')).toContain('checks changed');
  });

  test('approves exactly what diff showed, or for later', () => {
    const repo = Repo.create({ phases: ['a', 'b'], rules: { require_approval: true } });
    expect(repo.cli(['start', 'a']).stderr).toContain('hint: To approve it, run: phaseline approve a');
    expect(repo.cli(['start', 'a'], { env: { CLAUDECODE: '1' } }).stderr).toContain('Ask the person');
    const approve = () => /phaseline (approve .*)/.exec(repo.cli(['diff', 'a']).stdout)[1].split(' ');
    const stale = approve();
    repo.cli(['update', 'a', '--name', 'Other']);
    expect(repo.cli(stale).status).toBe(1);
    expect(repo.cli(approve()).status).toBe(0);
    expect(repo.cli(['approve', 'b', '--later', '--json']).json).toMatchObject({
      status: 'deferred',
      approved_via: 'cli',
    });
  });

  test("--json is the tool's reply, for a refusal too", async () => {
    const repo = Repo.create({ phases: ['a', 'b', 'c'] });
    const agent = await repo.agent();
    expect(repo.cli(['--json']).json).toEqual(await agent.call('get_project_state'));
    expect(repo.cli(['status', '--limit', '1', '--cursor', '1', '--json']).json).toEqual(
      await agent.call('get_project_state', { limit: 1, cursor: '1' }),
    );
    expect(repo.cli(['show', 'x', '--json'])).toMatchObject({
      status: 1,
      json: await agent.try('get_phase', { phase_id: 'x' }),
    });
  });

  test('wrong usage exits 2, with a suggestion', () => {
    const repo = Repo.create({ phases: ['a'] });
    expect(repo.cli(['stauts'])).toMatchObject({ status: 2, stderr: expect.stringContaining('Did you mean status?') });
    expect(repo.cli(['status', '--wacth'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('Did you mean --watch?'),
    });
    for (const args of [['update', 'a'], ['run'], ['run', '-j', '0', '--', 'true'], ['complete', 'a']])
      expect(repo.cli(args).status).toBe(2);
    expect(repo.cli(['--help'])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/Set up:\n +init.*Examples:/s),
    });
  });

  test("users' escape sequences never reach the terminal, and colour obeys NO_COLOR", () => {
    const text = `x${ESC}[2J${ESC}]0;title\x07\x9b1my`;
    const repo = Repo.create();
    const run = (...args) => {
      const { stdout, stderr } = repo.cli(args);
      expect(stdout + stderr).not.toBe('');
      expect(stdout + stderr).not.toMatch(/(?!\n)\p{Cc}/u);
      return stdout;
    };
    run('add', 'a', text, '--description', text, '--category', text);
    run('start', 'a', '--executor', text);
    repo.write('file.txt', `${text}\n`);
    expect(run('diff', 'a')).toContain('title');
    for (const args of [['status'], ['graph'], ['show', 'a'], ['show', 'a', '--json'], ['show', text], [text]])
      run(...args);
    run('fail', 'a', '-e', text);
    run('show', 'a');
    expect(repo.cli([], { env: { FORCE_COLOR: '1' } }).stdout).toContain(`${ESC}[31m`);
    expect(repo.cli([], { env: { FORCE_COLOR: '1', NO_COLOR: '1' } }).stdout).not.toContain(ESC);
  });

  test('status --watch follows a hand edit', async () => {
    const repo = Repo.create({ phases: ['a'] });
    const watch = startCli(repo, ['status', '--watch']);
    await until(() => watch.output.includes('Phase a'));
    repo.edit('PLAN.md', 'Phase a', 'Renamed');
    await until(() => watch.output.includes('Renamed'));
    watch.child.kill('SIGINT');
    expect(await watch.exit).toBe(0);
  });

  test('graph gives waves and the critical path', () => {
    const repo = Repo.create({
      phases: ['a', 'side', { id: 'b', depends_on: ['a'] }, { id: 'c', depends_on: ['b', 'side'] }],
    });
    expect(repo.cli(['graph', '--json']).json).toMatchObject({
      waves: [['a', 'side'], ['b'], ['c']],
      critical_path: ['a', 'b', 'c'],
    });
    expect(repo.cli(['graph']).stdout).toMatch(/Wave 3 .* c .*← b, side\n\n.*a → b → c/);
    expect(repo.cli(['graph', '--mermaid']).stdout).toMatch(/^flowchart LR\n/);
  });
});

test('columns line up around wide characters, and give way on a narrow screen', () => {
  const rows = ['数据库的表结构和索引设计', 'plain', '👩‍💻 é'].map((name) => [name, 'end']);
  expect(table(rows, [0], 200).map((line) => stringWidth(line))).toEqual([29, 29, 29]);
  expect(table(rows, [0], 20).map((line) => stringWidth(line))).toEqual([19, 19, 19]);
  expect(clip('数据库', 4)).toBe('数…');
});

test.each([
  [startHint('my phase', true), 'Call start_phase for "my phase" first.', "First run: phaseline start 'my phase'"],
  [
    advice`${toolNamed('get_project_state')} lists the ids.`,
    'get_project_state lists the ids.',
    'phaseline status lists the ids.',
  ],
  [
    advice`${CALL} ${START_RESUMING} to rebuild it.`,
    'Call start_phase with resume: true to rebuild it.',
    'Run phaseline start --resume to rebuild it.',
  ],
  [
    advice`Finish ${'get_phase, call again'} with ${toolNamed('complete_phase')}, then ${AGAIN}.`,
    'Finish get_phase, call again with complete_phase, then call again.',
    'Finish get_phase, call again with phaseline complete, then run it again.',
  ],
])("each face words a hint its own way, and leaves users' text alone: %s", (hint, forTools, forTerminal) => {
  expect(word(hint)).toBe(forTools);
  expect(word(hint, COMMAND_WORDING)).toBe(forTerminal);
});

test('a repeated failure is worded for whoever repeats it', async () => {
  const repo = Repo.create({ phases: ['a'], rules: { max_attempts: 1 } });
  repo.cli(['start', 'a']);
  expect(repo.cli(['fail', 'a', '-e', 'Broke']).stdout).toContain('To allow more attempts, run: phaseline unlock a');

  const { next } = await (await repo.agent()).call('fail_phase', { phase_id: 'a', error_log: 'Broke' });

  expect(next).toContain("Unlocking is theirs to do, not an agent's");
});
