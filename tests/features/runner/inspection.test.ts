// @module-tag slow
import { describe, expect, test } from 'vitest';
import { startCli, until } from '../../support/background.js';
import { Repo, tempFolder } from '../../support/repo.js';
import { entriesOf, parallel, scripted, statuses } from './scripted.js';

/** A plain command, which no sandbox holds by default. */
const misbehaving = (body) =>
  scripted(`
    const root = process.env.PHASELINE_ROOT, isAsked = input.includes('Is all of your work here?');
    const git = (...args) => require('node:child_process').spawnSync('git', args);
    const commit = (...where) => { git(...where, 'add', id + '.txt'); git(...where, 'commit', '-m', 'Its own commit'); };
    ${body}`);

const run = (repo, agent, ...flags) => repo.cli(agent.args('--json', ...flags)).json;

/** Runs the plan, and has the person act while the first agent is in its turn. */
async function meanwhile(repo, agent, act) {
  const running = startCli(repo, agent.args('--json'));
  await until(() => agent.noted('ready'));
  act();
  agent.note('go');
  await running.exit;
  return JSON.parse(running.output);
}
const PAUSE = `work(note('ready')); waitFor(() => noted('go'));`;

describe('a commit on the base', () => {
  const committing = () =>
    misbehaving(`if (id === 'a' && !noted('calm')) { work(root + '/a.txt'); commit('-C', root); } else work();`);

  test('stops the run, which names it and spends no attempt', () => {
    const repo = Repo.create({ phases: ['a', 'b'], rules: { max_attempts: 1 } });

    const summary = run(repo, committing());

    const commit = repo.git('log', '-1', '--format=%H', '--grep=Its own commit', 'main');
    expect(summary).toMatchObject({ ok: false, completed: [], failed: [], halted: { reason: 'outside' } });
    expect(summary.halted.message).toContain(`${commit.slice(0, 12)} (commit: Its own commit)`);
    expect(statuses(repo)).toEqual({ a: 'blocked', b: 'pending' });
  });

  test("is told from the person's, made just before it", async () => {
    const repo = Repo.create({ phases: ['a'] });
    const agent = misbehaving(`${PAUSE} work(root + '/a.txt'); commit('-C', root);`);

    const { halted } = await meanwhile(repo, agent, () => repo.git('commit', '--allow-empty', '-m', 'Mine'));

    const mine = repo.git('log', '-1', '--format=%H', '--grep=Mine', 'main').slice(0, 12);
    expect(halted.message).toMatch(new RegExp(`from ${mine}, with \\w{12} \\(commit: Its own commit\\);`));
  });

  test('stops later runs too, until the person has answered', () => {
    const [repo, agent] = [Repo.create({ phases: ['a', 'b'] }), committing()];
    run(repo, agent);
    agent.note('calm');
    expect(run(repo, agent)).toMatchObject({ completed: [], halted: { reason: 'outside' } });
    repo.git('revert', '--no-edit', repo.git('log', '-1', '--format=%H', '--grep=Its own commit', 'main'));
    repo.cli(['answer', 'a', 'Undone']);

    expect(run(repo, agent)).toMatchObject({ ok: true, completed: ['a', 'b'] });
  });

  test('stops later runs too when the agent has failed its own attempt', () => {
    const repo = Repo.create({ phases: ['a', 'b'] });
    const agent = misbehaving(`work(root + '/a.txt'); commit('-C', root); cli('fail', id, '-e', 'Oops');`);
    run(repo, agent);

    expect(run(repo, agent)).toMatchObject({ completed: [], blocked: ['a'], halted: { reason: 'outside' } });
    expect(agent.calls()).toHaveLength(1);
  });

  test('keeps other work from landing on it while that agent is still in its turn', () => {
    const repo = Repo.create({ phases: [parallel('a'), parallel('b')] });
    const agent = misbehaving(`
      if (id === 'a') { waitFor(() => noted('b')); work(root + '/a.txt'); commit('-C', root); work(note('committed')); waitFor(() => false); }
      waitFor(() => noted('committed')); work();`);

    expect(run(repo, agent, '-j', '2')).toMatchObject({ completed: [], parked: ['b'], blocked: ['a'] });
  });

  test.each([[[]], [['fail', 'a', '-e', 'Gone']]])(
    'is found after a run that was killed in that turn, and %j',
    async (command) => {
      const repo = Repo.create({ phases: ['a'] });
      const agent = misbehaving(`work(root + '/a.txt'); commit('-C', root); ${PAUSE}`);
      const killed = startCli(repo, agent.args());
      await until(() => agent.noted('ready'));
      killed.child.kill('SIGKILL');
      await killed.exit;
      if (command.length > 0) repo.cli(command);

      expect(run(repo, agent).halted.message).toContain('Its own commit');
      expect(agent.calls()).toHaveLength(1);
    },
  );

  test("that is the person's is not blamed on an agent that commits on its own branch", async () => {
    const repo = Repo.create({ phases: ['a'] });
    const agent = misbehaving(`work(); commit(); git('-C', root, 'log'); git('branch', 'spare', 'main');
      git('config', 'user.name'); git('config', '--get', 'user.name'); ${PAUSE}`);

    const summary = await meanwhile(repo, agent, () => {
      repo.write('mine.txt', 'mine');
      repo.git('add', 'mine.txt');
      repo.git('commit', '-m', 'Mine');
      repo.git('config', 'user.name', 'Renamed');
    });

    expect(summary).toMatchObject({ ok: true, completed: ['a'] });
    expect(agent.calls()).toHaveLength(1);
    expect(repo.git('config', 'user.name')).toBe('Renamed');
  });
});

test.each([
  ['update-ref', `commit(); git('update-ref', 'refs/heads/main', 'HEAD')`, /moved main from \w{12} to \w{12}/],
  ['a deleted branch', `git('branch', '-D', 'theirs')`, /deleted theirs, at \w{12}/],
  ["a commit on the person's branch", `git('switch', 'theirs'); commit()`, /moved theirs from .*Its own commit/],
  ['a reset in the root', `git('-C', root, 'checkout', '--', 'README.md')`, /"git checkout -- README.md" in the root/],
  ['an alias', `git('-C', root, '-c', 'alias.undo=restore README.md', 'undo')`, /"git restore README.md" in the root/],
  ['a push', `commit(); git('push', 'origin', 'HEAD:refs/heads/main')`, /ran "git push origin/],
])('%s stops the run', (_name, deed, words) => {
  const [repo, remote] = [Repo.create({ phases: ['a'] }), tempFolder()];
  repo.git('branch', 'theirs');
  repo.git('init', '-q', '--bare', remote);
  repo.git('remote', 'add', 'origin', remote);

  const summary = run(repo, misbehaving(`work(); ${deed}`));

  expect(summary).toMatchObject({
    completed: [],
    halted: { reason: 'outside', message: expect.stringMatching(words) },
  });
});

test('Git in other repositories and in a scratch worktree, and a dry run in the root, are no reason to stop', () => {
  const repo = Repo.create({ phases: ['a'] });
  const agent = misbehaving(`work(); const other = note('other'); git('init', other); work(other + '/a.txt');
    commit('-C', other); git('-C', root, 'clean', '-nd'); git('-C', root, 'stash', 'list');
    git('init', '--bare', note('bare')); git('push', note('bare'), 'HEAD');
    git('worktree', 'add', '--detach', note('scratch')); git('-C', note('scratch'), 'checkout', '--detach', 'main');`);

  expect(run(repo, agent)).toMatchObject({ ok: true, completed: ['a'] });
});

describe('a file in the root', () => {
  test('that is part of the work goes back to the agent, with no repair spent', () => {
    const repo = Repo.create({ phases: ['a'], rules: { max_attempts: 1 } });
    const agent = misbehaving(
      `work(); if (isAsked) fs.renameSync(root + '/part.txt', 'part.txt'); else work(root + '/part.txt');`,
    );

    expect(run(repo, agent).completed).toEqual(['a']);
    expect(entriesOf(repo)[0].files).toEqual(['a.txt', 'part.txt']);
  });

  test('that the agent writes again holds the phase for a person', () => {
    const repo = Repo.create({ phases: ['a'] });

    const summary = run(repo, misbehaving(`work(); work(root + '/part.txt');`));

    expect(summary).toMatchObject({ completed: [], failed: [], blocked: ['a'] });
    expect(summary.unfinished[0].message).toContain('part.txt');
  });

  test("outside the phase's scope is asked about only if the agent names it", () => {
    const repo = Repo.create({ phases: [parallel('a')] });
    const agent = misbehaving(`work(); if (isAsked) process.exit();
      work(root + '/named.txt'); work(root + '/other.txt'); console.error('Wrote ' + root + '/named.txt');`);

    run(repo, agent);

    expect(agent.calls()[1].input).toContain('named.txt');
    expect(agent.calls()[1].input).not.toContain('other.txt');
  });

  test.each([
    ['adds to its work', `fs.appendFileSync('a.txt', 'a\\n'); if (isAsked) { work('more.txt'); commit(); }`],
    ['cannot be repeated', `if (isAsked) process.exit(1); work();`],
  ])('that the person keeps editing changes nothing of what lands, though the command %s', async (_name, deed) => {
    const repo = Repo.create({ phases: [{ id: 'a', file_scope: ['*'] }] });
    const agent = misbehaving(
      `work(note(isAsked ? 'asked' : 'ready')); waitFor(() => noted(isAsked ? 'on' : 'go')); ${deed}`,
    );

    const running = meanwhile(repo, agent, () => repo.write('notes.txt', 'Mine\n'));
    await until(() => agent.noted('asked'));
    repo.write('notes.txt', 'Mine, and more\n');
    agent.note('on');

    expect(await running).toMatchObject({ ok: true, completed: ['a'], failed: [] });
    expect(repo.read('a.txt')).toBe('a\n');
    expect(repo.git('status', '--porcelain')).toBe('?? notes.txt');
    expect(entriesOf(repo)[0].files).toEqual(['a.txt']);
  });

  const APPENDING = `fs.appendFileSync('README.md', input.includes('8080') ? '8080\\n' : 'a\\n');
    work(note(isAsked ? 'asked' : 'ready')); waitFor(() => noted(isAsked ? 'on' : 'go'));`;

  test('that the person commits while the command is asked does not double its work', async () => {
    const [repo, agent] = [
      Repo.create({ phases: ['a'], files: { 'README.md': '1\n2\n3\n4\n' } }),
      misbehaving(APPENDING),
    ];

    const running = meanwhile(repo, agent, () => repo.edit('README.md', '1', 'Mine'));
    await until(() => agent.noted('asked'));
    repo.git('commit', '-m', 'Mine', 'README.md');
    agent.note('on');
    await running;

    expect(repo.git('show', 'main:README.md')).toBe('Mine\n2\n3\n4\na');
  });

  test('does not double the work of a command that is killed while it is asked', async () => {
    const [repo, agent] = [Repo.create({ phases: ['a'] }), misbehaving(APPENDING)];
    const killed = startCli(repo, agent.args());
    await until(() => agent.noted('ready'));
    repo.write('notes.txt', 'Mine\n');
    agent.note('go');
    await until(() => agent.noted('asked'));
    killed.child.kill('SIGKILL');
    await killed.exit;

    expect(run(repo, agent).completed).toEqual(['a']);
    expect(repo.read('README.md')).toBe('# Project\na\n');
  });

  test.each([
    ['a new brief', (repo) => repo.edit('PLAN.md', '3000', '8080')],
    ['a denial', (repo) => repo.cli(['deny', 'a', '--note', 'Use 8080'])],
  ])('does not undo what a command makes of %s in the same run', async (_name, tell) => {
    const [repo, agent] = [Repo.create({ phases: ['a'], body: '## a\nPort 3000\n' }), misbehaving(APPENDING)];
    agent.note('on');

    await meanwhile(repo, agent, () => {
      repo.write('notes.txt', 'Mine\n');
      tell(repo);
    });

    expect(repo.git('show', 'main:README.md')).toContain('8080');
  });

  test.each(['done', 'gave up'])("that is the person's stays as it is when the agent has %s", async (verdict) => {
    const repo = Repo.create({ phases: ['a'], rules: { max_attempts: 1 } });
    const agent = misbehaving(`work(); ${PAUSE} console.log('VERDICT: ${verdict} - so');`);

    await meanwhile(repo, agent, () => {
      repo.write('README.md', 'Mine\n');
      repo.write('notes.txt', 'Mine\n');
    });

    expect(entriesOf(repo)).toMatchObject([{ outcome: verdict === 'done' ? 'completed' : 'failed', files: ['a.txt'] }]);
    expect(repo.git('status', '--porcelain')).toBe(' M README.md\n?? notes.txt');
  });
});

describe('work on another branch', () => {
  test.each([
    ['of its own', `git('switch', '-c', 'mine'); work(); commit(); work('more.txt');`],
    ['that it has left again', `git('switch', '-c', 'mine'); work(); commit(); git('switch', '-'); work('more.txt');`],
    ['under a new name', `git('branch', '-m', 'mine'); work(); commit(); work('more.txt');`],
    ['that is none', `git('switch', '--detach'); work(); commit(); work('more.txt');`],
  ])('%s is brought along', (_name, deed) => {
    const repo = Repo.create({ phases: ['a'] });

    expect(run(repo, misbehaving(deed)).completed).toEqual(['a']);
    expect(entriesOf(repo)[0].files).toEqual(['a.txt', 'more.txt']);
    expect(repo.branches()).toEqual(['main']);
  });

  test("does not bring the person's commits along", () => {
    const repo = Repo.create({ phases: ['a'] });
    repo.git('switch', '-qc', 'theirs');
    repo.write('theirs.txt', 'unfinished');
    repo.commitAll('Theirs');
    repo.git('switch', '-q', 'main');
    const agent = misbehaving(
      `if (isAsked) git('switch', 'feature/a'); else git('switch', '--detach', 'theirs'); work();`,
    );

    expect(run(repo, agent).completed).toEqual(['a']);
    expect(entriesOf(repo)[0].files).toEqual(['a.txt']);
  });
});

describe('the stash', () => {
  const stashes = (repo) => repo.git('stash', 'list', '--format=%H %gs');
  const withStash = (phases) => {
    const repo = Repo.create({ phases, rules: { max_attempts: 1 } });
    repo.write('README.md', 'Half an idea\n');
    repo.git('stash', 'push', '-m', 'idea', 'README.md');
    return repo;
  };

  test.each([
    ['pops', `git('stash', 'pop')`],
    ['saves nothing and pops', `git('stash'); git('stash', 'pop')`],
    ['pops and prunes', `git('stash', 'pop'); git('gc', '--prune=now')`],
    ['completes its phase and has popped', `git('stash', 'pop'); work(); cli('complete', id, '-s', 'Done')`],
    ['fails its phase and has popped', `git('stash', 'pop'); cli('fail', id, '-e', 'No'); process.exit()`],
    ['applies', `git('stash', 'apply', 'stash@{0}')`],
  ])('of the person stays, and does not land, when an agent %s it', (_name, deed) => {
    const repo = withStash(['a']);
    const before = stashes(repo);

    expect(run(repo, misbehaving(`${deed}; work();`))).toMatchObject({ completed: [], failed: ['a'] });
    expect(repo.git('for-each-ref', 'refs/phaseline/stashes')).toBe('');
    expect(stashes(repo)).toBe(before);
  });

  test.each(['pop', 'drop', 'pop 1'])(
    "that the person makes during the turn is whole after the agent's %s",
    async (verb) => {
      const repo = withStash(['a']);
      const agent = misbehaving(`${PAUSE} git('stash', ...'${verb}'.split(' ')); work();`);
      let before = '';

      await meanwhile(repo, agent, () => {
        repo.write('new.txt', 'Another\n');
        repo.git('stash', '-u');
        before = stashes(repo);
      });

      expect(stashes(repo).split('\n').sort()).toEqual(before.split('\n').sort());
      expect(repo.has('new.txt')).toBe(false);
    },
  );

  test('is put back when an agent clears it', () => {
    const repo = withStash(['a']);
    repo.write('README.md', 'Another\n');
    repo.git('stash');
    const before = stashes(repo);

    expect(run(repo, misbehaving(`git('stash', 'clear'); work();`)).completed).toEqual(['a']);
    expect(stashes(repo)).toBe(before);
  });

  test('is no harm when the agent takes back its own', () => {
    const repo = withStash(['a']);
    const before = stashes(repo);

    expect(run(repo, misbehaving(`work(); git('stash', '-u'); git('stash', 'pop');`)).completed).toEqual(['a']);
    expect(stashes(repo)).toBe(before);
  });

  test('that holds part of the work goes back to the agent', () => {
    const repo = withStash(['a']);
    const agent = misbehaving(`if (isAsked) git('stash', 'apply', /stash: (\\w{40})/.exec(input)[1]);
      else { work('part.txt'); git('stash', '-u'); work(); }`);

    expect(run(repo, agent).completed).toEqual(['a']);
    expect(entriesOf(repo)[0].files).toEqual(['a.txt', 'part.txt']);
  });

  test('is still known to be swapped after the other agent has gone, with its worktree', () => {
    const repo = withStash([parallel('a'), parallel('b'), parallel('c')]);
    const agent = misbehaving(`
      if (id === 'a') { work(); git('stash', '-u'); work(note('saved')); waitFor(() => noted('c')); git('stash', 'pop'); work(); }
      else if (id === 'b') { waitFor(() => noted('saved')); git('stash', 'pop'); }
      else work();`);

    expect(run(repo, agent, '-j', '2')).toMatchObject({ completed: ['c'], failed: ['b', 'a'] });
  });

  test("lands neither of two agents that pop each other's", () => {
    const repo = withStash([parallel('a'), parallel('b')]);
    const before = stashes(repo);
    const agent = misbehaving(`work();
      if (id === 'b') waitFor(() => noted('a saved'));
      git('stash', '-u'); work(note(id + ' saved'));
      waitFor(() => noted(id === 'a' ? 'b saved' : 'a popped'));
      git('stash', 'pop'); work(note(id + ' popped'));`);

    const { completed, failed } = run(repo, agent, '-j', '2');

    expect({ completed, failed: failed.sort() }).toEqual({ completed: [], failed: ['a', 'b'] });
    expect(stashes(repo)).toBe(before);
  });
});

test("an agent's changes to Git's settings are put back before its work is committed", () => {
  const repo = Repo.create({ phases: ['a'] });
  repo.git('config', 'merge.ff', 'only');
  const [own, home] = [repo.read('.git/config'), repo.read('../.gitconfig')];
  const agent = misbehaving(`work(); git('config', 'core.hooksPath', '/dev/null'); git('config', 'merge.ff', 'false');
    git('config', '--global', 'user.name', 'Robot');`);

  const { completed, warnings } = run(repo, agent);

  expect(completed).toEqual(['a']);
  expect(warnings).toContainEqual(expect.stringContaining('core.hookspath'));
  expect(repo.read('.git/config')).toBe(own);
  expect(repo.read('../.gitconfig')).toBe(home);
});

test('an edit of SPEC.md in the worktree, which would not land, goes back to the agent', () => {
  const repo = Repo.create({ phases: ['a'], rules: { name: 'shop' } });
  const agent = misbehaving(`work(); fs.appendFileSync('SPEC.md', 'Refunds\\n');
    if (input.includes('SPEC.md do not land')) console.log('VERDICT: question - Will you add refunds to the spec?');`);

  expect(run(repo, agent)).toMatchObject({ completed: [], blocked: ['a'] });
});

test('under workspace: root, a sequential phase is worked on in the root', () => {
  const repo = Repo.create({ phases: ['a'], rules: { workspace: 'root' } });

  run(repo, misbehaving(`work('a.txt', process.cwd())`));

  expect(repo.read('a.txt')).toBe(`${repo.root}\n`);
});
