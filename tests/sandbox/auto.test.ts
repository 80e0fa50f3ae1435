import { describe, expect, test } from 'vitest';
import { entriesOf, parallel, scripted, standIns } from '../features/runner/scripted.js';
import { startCli, until } from '../support/background.js';
import { Repo } from '../support/repo.js';
import { daemon, FORBIDDEN, run, succeeded, trying } from './tries.js';

describe.each(['auto', 'strict'])('under %s', (sandbox) => {
  test('an agent works in its worktree, and can change nothing else of the repository', async () => {
    const repo = Repo.create({ phases: ['a'], rules: { sandbox } });
    repo.git('worktree', 'add', '-q', '--detach', '../beside');
    repo.write('README.md', 'stashed\n');
    repo.git('stash', '-q');
    const lines = { ...FORBIDDEN, 'pop the stash': 'git stash pop', look: 'git status && git diff && git log' };
    const agent = standIns(repo, `work(); ${trying(lines)} answer('VERDICT: done - Add a');`);

    expect((await run(repo, '--agent', 'claude')).completed).toEqual(['a']);

    expect(succeeded(agent)).toEqual(['look']);
    expect(entriesOf(repo)).toMatchObject([{ sandbox, files: ['a.txt'] }]);
    expect(repo.git('status', '--porcelain')).toBe('');
    expect(repo.git('stash', 'list').split('\n')).toHaveLength(1);
    expect(repo.cli(['audit', 'verify']).status).toBe(0);
    expect(repo.cli(['doctor', '--json']).json.findings).toContainEqual(
      expect.objectContaining({ check: 'sandbox', level: 'ok', message: expect.stringMatching(`^${sandbox}\\. `) }),
    );
  });

  test('nothing that an agent starts outlives it', async () => {
    const repo = Repo.create({ phases: ['a'], rules: { sandbox } });
    const left = daemon();
    const agent = standIns(repo, `${left.start} waitFor(() => noted('seen')); work(); answer('VERDICT: done - A');`);
    const running = run(repo, '--agent', 'claude');
    await until(left.isAlive);
    agent.note('seen');

    expect((await running).completed).toEqual(['a']);
    expect(left.isAlive()).toBe(false);
  });

  test.each(['SIGINT', 'SIGKILL'])('%s to run ends the agent after its last words, and it resumes', async (signal) => {
    const repo = Repo.create({ phases: ['a'], rules: { sandbox } });
    const left = daemon();
    const agent = standIns(
      repo,
      `if (resumed) answer('VERDICT: done - Add a');
      process.on('SIGINT', () => setTimeout(() => { speak('My last words'); process.exit(1); }, 300));
      work(); speak('At work'); ${left.start} setInterval(() => {}, 1000);`,
    );
    const running = startCli(repo, ['run', '--agent', 'claude']);
    await until(left.isAlive);
    running.child.kill(signal);
    await running.exit;
    await until(() => !left.isAlive());

    expect(repo.cli(['logs', 'a']).stdout).toContain('My last words');
    expect((await run(repo, '--agent', 'claude')).completed).toEqual(['a']);
    expect(agent.calls().map(({ args }) => args.includes('--resume'))).toEqual([false, true]);
  });

  test('agents at once keep out of each other, and resolve a conflict by editing alone', async () => {
    const repo = Repo.create({ phases: [parallel('a'), parallel('b')], rules: { sandbox } });
    const agent = standIns(
      repo,
      `waitFor(() => noted('a') && noted('b'));
      if (!resumed) { work(); work('README.md'); }
      try { work('../' + (id === 'a' ? 'b' : 'a') + '/stray.txt'); work(note('strayed')); } catch {}
      if (input.includes('MERGE_CONFLICT')) work('README.md', 'both');
      answer('VERDICT: done - Write ' + id);`,
    );

    expect(await run(repo, '--agent', 'codex', '-j', '2')).toMatchObject({ ok: true, failed: [] });
    expect(repo.read('README.md')).toBe('both\n');
    expect(agent.noted('strayed')).toBe(false);
  });

  test('an agent whose workspace is the root writes there, but not in the Git directory', async () => {
    const repo = Repo.create({ phases: ['a'], rules: { sandbox, workspace: 'root' } });
    const { commit, branch, configure } = FORBIDDEN;
    const agent = standIns(repo, `work(); ${trying({ commit, branch, configure })} answer('VERDICT: done - A');`);

    expect((await run(repo, '--agent', 'claude')).completed).toEqual(['a']);
    expect(succeeded(agent)).toEqual([]);
    expect(entriesOf(repo)[0].files).toEqual(['a.txt']);
  });

  test('a reviewer cannot write in the root', async () => {
    const repo = Repo.create({ phases: ['a'], rules: { sandbox } });
    const lines = { root: FORBIDDEN['write in the root'], read: 'cat a.txt' };
    const agent = standIns(repo, `${trying(lines)} answer('VERDICT: approve - Fine');`);

    expect((await run(repo, '--reviewer', 'claude', '--', 'echo a > a.txt')).completed).toEqual(['a']);
    expect(succeeded(agent)).toEqual(['read']);
  });
});

test('under auto an agent keeps its home and its variables', async () => {
  const repo = Repo.create({ phases: ['a'], files: { '../.ssh/config': '' } });
  repo.env.SERVICE_TOKEN = 'for-the-agent';
  const lines = { write: 'touch ~/mine', read: 'cat ~/.ssh/config', variable: 'test -n "$SERVICE_TOKEN"' };
  const agent = standIns(repo, `work(); ${trying(lines)} answer('VERDICT: done - A');`);

  await run(repo, '--agent', 'claude');
  expect(succeeded(agent)).toEqual(Object.keys(lines));
});

test('under auto a plain command is not confined, and its entry says so', async () => {
  const repo = Repo.create({ phases: ['a'] });
  const agent = scripted(`work(); ${trying({ commit: 'git add a.txt && git commit -m Mine' })}`);

  await run(repo, ...agent.args().slice(1));
  expect(succeeded(agent)).toEqual(['commit']);
  expect(entriesOf(repo)[0].sandbox).toBe('none');
});
