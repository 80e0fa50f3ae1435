import { describe, expect, test } from 'vitest';
import { Repo } from '../support/repo.js';
import { done, expectTidy, said, step } from '../support/watch.js';
import { controlFiles, faults, featureBranch, freshClone, squashIntoMain, verify } from './rewriting.js';

const slow = { tags: 'slow' };
const diffOf = (repo, id) => repo.cli(['diff', id, '--json']).json;
const reworded = { GIT_SEQUENCE_EDITOR: 'sed -i.bak s/^pick/reword/', GIT_EDITOR: 'echo Reworded >' };

const REWRITES = {
  rebase: (repo) => repo.git('rebase', '-q', 'main'),
  'pull --rebase': (repo) => repo.git('pull', '-q', '--rebase', '.', 'main'),
  'rebase --rebase-merges': (repo) => repo.git('rebase', '-q', '--rebase-merges', 'main'),
  'cherry-pick': (repo) => {
    repo.git('switch', '-q', 'main');
    repo.git(
      'cherry-pick',
      ...repo.git('rev-list', '--reverse', '--topo-order', '--no-merges', 'main..work').split('\n'),
    );
  },
  amend: (repo) => repo.git('commit', '-q', '--amend', '-m', 'Reworded'),
  'rewording every commit': (repo) =>
    new Repo(repo.root, { ...repo.env, ...reworded }).git('rebase', '-q', '-i', 'main'),
  squash: squashIntoMain,
};

describe.each(['merge', 'squash'])('with merge_style: %s', (merge_style) => {
  for (const [name, rewrite] of Object.entries(REWRITES)) {
    const isQuick = merge_style === 'merge' && name === 'rebase';
    test(`plan, spec and log come whole through ${name}`, isQuick ? {} : slow, async () => {
      const { repo, agent, files } = await featureBranch({ merge_style });

      rewrite(repo);

      expect(controlFiles(repo)).toEqual(files);
      const clone = freshClone(repo);
      expect(verify(clone)).toMatchObject({ ok: true, verified: 5, unsealed: [] });
      // Its own commits tell a phase's work apart, unless they were squashed, or reworded and mixed with others'.
      const isReworded = name === 'rewording every commit' || (name === 'amend' && merge_style === 'squash');
      const isMixed = name === 'squash' || (isReworded && merge_style === 'merge');
      expect(said(diffOf(clone, 'b')).includes('is shown whole')).toBe(isReworded && !isMixed);
      const seen = diffOf(clone, 'b');
      expect(seen.files).toEqual(['b.txt']);
      if (isMixed) {
        expect(seen.diff).toBe('');
        expect(said(seen)).toEqual(expect.stringContaining('cannot be told from other changes'));
      } else expect(seen.diff).toMatch(/^diff --git a\/b.txt[^@]*@@ -0,0 \+1,2 @@\n\+one\n\+two$/);
      expect(diffOf(repo, 'b').diff).toContain('+one\n+two');

      expect(await agent.call('rewind', { to: 'after a' })).toMatchObject({
        undone: ['b', 'c'],
        files: ['b.txt', 'c.txt'],
      });
      expect(['a.txt', 'b.txt', 'c.txt'].map((file) => repo.has(file))).toEqual([true, false, false]);
      await agent.land('d');
      expect(verify(repo).ok).toBe(true);
    });
  }
});

test('after a squash, verify says how records are sealed, and still catches what was tampered with', slow, async () => {
  const { repo, agent } = await featureBranch();
  squashIntoMain(repo);
  await agent.land('d');
  const clone = freshClone(repo);
  const log = clone.read('AGENTS.md');
  const [entryOfC] = /^### Phase `c`[\s\S]*?-->\n/m.exec(log);

  expect(verify(clone).sealed.map(({ by }) => by)).toEqual([...Array(5).fill('record'), 'commit']);
  expect(clone.cli(['audit', 'verify']).stdout).toMatch(
    /history was rewritten.*1 sealed by a commit.*5 sealed by their own/s,
  );
  const tampered = (text) => {
    clone.write('AGENTS.md', text);
    const uncommitted = faults(clone);
    clone.commitAll('Tamper');
    expect(faults(clone)).toEqual(uncommitted);
    return uncommitted;
  };
  expect(tampered(log.replace('Did c', 'Did more'))).toEqual(['altered c']);
  expect(tampered(log.replace('Not needed', 'Done'))).toEqual(['altered e']);
  expect(tampered(log.replace(entryOfC, ''))).toContain('removed c');
  const copy = entryOfC.replace('`c`', '`e`').replace(/entry \w+/, 'entry abcdefabcdef');
  expect(tampered(log.replace(entryOfC, `${entryOfC}\n${copy}`))).toContain('invented e');
  clone.write('AGENTS.md', log);
  expect(verify(clone).ok).toBe(true);
});

test.each([
  ['altered', (log) => log.replace('Did c', 'Did more'), 'altered c'],
  ['removed', (log) => log.replace(/^### Phase `c`[\s\S]*?-->\n/m, ''), 'removed c'],
  ['removed, of a failure,', (log) => log.replace(/^### Phase `a` failed[\s\S]*?-->\n/m, ''), 'removed a'],
])('an entry that was %s before the squash is caught too', slow, async (_, change, fault) => {
  const { repo } = await featureBranch();
  repo.write('AGENTS.md', change(repo.read('AGENTS.md')));
  repo.commitAll('Tamper');
  squashIntoMain(repo);

  expect(faults(freshClone(repo))).toContain(fault);
  expect(repo.cli(['audit', 'reseal', '--json']).json.resealed).toEqual([]);
});

test('a rewind through a squash says so plainly once the old commits are gone', slow, async () => {
  const { repo, agent } = await featureBranch();
  squashIntoMain(repo);
  repo.git('reflog', 'expire', '--expire=now', '--all');
  repo.git('gc', '-q', '--prune=now');

  expect(await agent.refused('rewind', { to: 'after a' })).toMatchObject({
    code: 'REWIND_CONFLICT',
    message: expect.stringContaining('cannot be told from other changes'),
  });
});

test('audit --path finds a file that a large entry leaves out, after a rebase', slow, async () => {
  const { repo, agent } = await featureBranch();
  await agent.land('d', Object.fromEntries(Array.from({ length: 60 }, (_, n) => [`many/${100 + n}`, `${n}\n`])));
  repo.git('rebase', '-q', 'main');

  expect(freshClone(repo).cli(['audit', '--path', 'many/159', '--json']).json).toMatchObject({
    records: [{ phase: 'd' }],
  });
});

test("work with the agent's own commits is not shown in part", slow, async () => {
  const { repo, agent } = await featureBranch();
  await agent.work('d', { 'd.txt': 'own\n' });
  repo.git('add', 'd.txt');
  repo.git('commit', '-qm', 'By the agent');
  repo.write('d.txt', 'own\nours\n');
  await agent.call('complete_phase', done('d'));
  repo.git('rebase', '-q', 'main');

  expect(said(diffOf(freshClone(repo), 'd'))).toContain('cannot be told');
});

test('a phase that was parked twice while others landed rebases without a conflict', slow, async () => {
  const { repo, agent } = await featureBranch();
  await agent.call('add_phases', { phases: ['x', 'y'].map((id) => ({ id, name: id })) });
  for (const other of ['x', 'y']) {
    await agent.work('d', { [`d-${other}.txt`]: 'd\n' });
    await agent.call('commit_phase', step('d'));
    await agent.call('update_phase', { phase_id: 'd', status: 'pending' });
    await agent.land(other);
  }
  await agent.land('d');
  const files = controlFiles(repo);

  repo.git('rebase', '-q', 'main');

  expect(controlFiles(repo)).toEqual(files);
  expect(verify(repo).ok).toBe(true);
});

describe('a base that changes under a running phase', () => {
  async function onBadLanding(files = { 'b.txt': 'b\n' }) {
    const repo = Repo.create({ phases: ['bad', 'b'].map((id) => ({ id, parallel: true })) });
    const agent = await repo.agent();
    await agent.land('bad');
    const workspace = repo.at((await agent.work('b', files)).workspace);
    await agent.call('commit_phase', step('b'));
    repo.git('reset', '-q', '--hard', 'HEAD^');
    return { repo, agent, workspace };
  }

  test('a landing that was reset off the base does not come back', async () => {
    const { repo, agent } = await onBadLanding();
    const before = repo.git('rev-parse', 'feature/b');

    const reply = await agent.call('complete_phase', done('b'));

    expect(reply.files_changed).toBe(1);
    expect(repo.has('bad.txt')).toBe(false);
    expect(repo.has('b.txt')).toBe(true);
    expect(repo.git('log', '--topo-order', '--format=%s')).toMatch(
      /^Merge phase b.*\nRecord phase b\nStep\nInitial commit$/,
    );
    expect(repo.git('rev-parse', /refs\/phaseline\/\S+(?=\.$)/m.exec(said(reply))[0])).toBe(before);
    expectTidy(repo);
  });

  test('work that builds on it is a conflict, until the agent has dealt with that', slow, async () => {
    const { repo, agent, workspace } = await onBadLanding({ 'bad.txt': 'bad\nmore\n', 'b.txt': 'b\n' });

    for (const _call of [1, 2])
      expect(await agent.refused('complete_phase', done('b'))).toMatchObject({
        code: 'MERGE_CONFLICT',
        files: ['bad.txt'],
      });

    workspace.git('rm', '-q', 'bad.txt');
    await agent.call('complete_phase', done('b'));
    expect(repo.has('bad.txt')).toBe(false);
    expect(repo.has('b.txt')).toBe(true);
    expect(repo.git('log', '--format=%s')).not.toContain('phase bad');
  });

  test.each(['commit_phase', 'git'])(
    "the phase's own commit (by %s) lands, although a person tried it on the base and took it off",
    slow,
    async (by) => {
      const repo = Repo.create({ phases: [{ id: 'b', parallel: true }], rules: { verify: 'test -f OK' } });
      const agent = await repo.agent();
      const workspace = repo.at((await agent.work('b', { 'b.txt': 'b\n' })).workspace);
      if (by === 'git') workspace.commitAll('Step');
      else await agent.call('commit_phase', step('b'));
      repo.write('bad.txt', 'bad\n');
      repo.git('add', 'bad.txt');
      repo.git('commit', '-qm', 'Bad');
      repo.git('merge', '-q', '--no-edit', 'feature/b');
      await agent.refused('complete_phase', done('b'));
      repo.git('reset', '-q', '--keep', 'HEAD~2');
      workspace.write('OK', '');

      expect(diffOf(repo, 'b').diff).toContain('b.txt');
      await agent.call('complete_phase', done('b'));

      expect(repo.has('bad.txt')).toBe(false);
      expect(repo.has('b.txt')).toBe(true);
    },
  );

  test.each(['phaseline', 'git merge', 'git rebase'])('nor does it when %s had taken it in', slow, async (who) => {
    const repo = Repo.create({
      phases: ['bad', 'b'].map((id) => ({ id, parallel: true })),
      rules: { verify: '! test -f FAIL' },
    });
    const agent = await repo.agent();
    const workspace = repo.at((await agent.work('b', { FAIL: '', 'b.txt': 'b\n' })).workspace);
    await agent.call('commit_phase', step('b'));
    await agent.land('bad');
    if (who !== 'phaseline') workspace.git(who.slice(4), '-q', 'main');
    else await agent.refused('complete_phase', done('b'));
    repo.git('reset', '-q', '--hard', 'HEAD^');
    workspace.git('rm', '-q', 'FAIL');

    await agent.call('complete_phase', done('b'));

    expect(repo.has('bad.txt')).toBe(false);
    expect(repo.has('b.txt')).toBe(true);
  });

  test('a rebase of the base brings no commit in twice', slow, async () => {
    const { repo, agent } = await featureBranch();
    await agent.call('update_phase', { phase_id: 'd', parallel: true });
    await agent.work('d', { 'd.txt': 'd\n' });
    repo.git('rebase', '-q', '--autostash', 'main');

    await agent.call('complete_phase', done('d'));

    expect(repo.git('log', '--format=%s').match(/^Record phase a$/gm)).toHaveLength(1);
    expect(repo.has('theirs.txt')).toBe(true);
    expect(repo.has('d.txt')).toBe(true);
    expect(verify(repo).ok).toBe(true);
  });

  test.each([
    [false, {}],
    [true, { base_branch: 'master' }],
  ])('a renamed base is followed (parallel: %s, rules: %j)', async (parallel, rules) => {
    const repo = Repo.create({
      phases: [{ id: 'a', parallel }],
      branch: 'master',
      rules: { ...rules, verify: 'true' },
    });
    const agent = await repo.agent();
    await agent.work('a', { 'a.txt': 'a\n' });
    repo.git('branch', '-m', 'master', 'trunk');
    repo.edit('SPEC.md', '---\n', '---\nmax_attempts: 9\n');

    expect(await agent.call('get_project_state')).toMatchObject({
      base: 'trunk',
      warnings: [expect.stringContaining('max_attempts raised')],
    });
    repo.cli(['approve', '--rules']);
    await agent.call('complete_phase', done('a'));

    expectTidy(repo, 'trunk');
    expect(repo.cli(['doctor']).stdout.includes('base_branch: trunk')).toBe(parallel);
  });

  test('a base that was deleted gives way to the present one on resume', slow, async () => {
    const { repo, agent } = await featureBranch();
    await agent.call('update_phase', { phase_id: 'd', parallel: true });
    await agent.work('d', { 'd.txt': 'd\n' });
    repo.commitAll('Plan');
    squashIntoMain(repo);

    expect((await agent.refused('complete_phase', done('d'))).hint).toContain('resume: true');
    await agent.call('start_phase', { phase_id: 'd', resume: true });
    await agent.call('complete_phase', done('d'));

    expect(repo.git('log', '--format=%s')).not.toContain('phase a');
    expect(repo.has('d.txt')).toBe(true);
    expect(verify(repo).ok).toBe(true);
  });
});

describe('base_branch: HEAD', () => {
  test('a phase lands on the branch that it started on, and none starts on a detached HEAD', async () => {
    const repo = Repo.create({ phases: [{ id: 'a', parallel: true }, 'b'], rules: { base_branch: 'HEAD' } });
    const agent = await repo.agent();
    repo.git('switch', '-qc', 'work');
    await agent.work('a', { 'a.txt': 'a\n' });
    repo.git('switch', '-q', 'main');

    expect((await agent.refused('complete_phase', done('a'))).hint).toContain('git switch work');
    repo.git('switch', '-q', 'work');
    await agent.call('complete_phase', done('a'));

    expect(repo.git('diff', '--name-only', 'main', 'work')).toBe('AGENTS.md\nPLAN.md\na.txt');
    repo.git('switch', '-q', '--detach');
    expect(await agent.refused('start_phase', { phase_id: 'b' })).toMatchObject({
      code: 'WRONG_BRANCH',
      message: expect.stringContaining('detached'),
    });
  });

  test('a phase in the root finds its base again when the local state is gone', async () => {
    const repo = Repo.create({ phases: ['a'], rules: { base_branch: 'HEAD' } });
    const agent = await repo.agent();
    repo.git('switch', '-qc', 'work');
    await agent.work('a', { 'a.txt': 'a\n' });
    repo.write('.git/phaseline/state.json', '');

    await agent.call('start_phase', { phase_id: 'a', resume: true });
    await agent.call('complete_phase', done('a'));

    expect(repo.git('branch', '--show-current')).toBe('work');
    expect(repo.git('show', 'work:a.txt')).toBe('a');
  });
});

test('two features that each landed phases rebase onto each other through the merge driver', slow, async () => {
  const { repo, agent } = await featureBranch();
  repo.git('switch', '-qc', 'other', 'main');
  await agent.land('d');
  squashIntoMain(repo);

  repo.git('rebase', '-q', 'main', 'other');

  const { counts } = await agent.call('get_project_state');
  expect(counts.completed).toBe(4);
  expect(counts.skipped).toBe(1);
  expect(verify(freshClone(repo))).toMatchObject({ ok: true, verified: 6 });
});

test.each(['mine.txt', 'a.txt'])(
  "a rewind spares a person's change to %s that was squashed with the phase",
  slow,
  async (file) => {
    const middle = 'middle\n'.repeat(9);
    const repo = Repo.create({
      phases: ['a'],
      rules: { base_branch: 'HEAD', merge_style: 'squash' },
      files: { 'a.txt': middle },
    });
    const agent = await repo.agent();
    repo.git('switch', '-qc', 'work');
    await agent.call('checkpoint', { label: 'before' });
    await agent.land('a', { 'a.txt': `ours\n${middle}` });
    const message = repo.git('log', '-1', '--format=%B');
    repo.write(file, `${repo.has(file) ? repo.read(file) : ''}mine\n`);
    repo.commitAll('Mine');
    repo.git('reset', '-q', '--soft', 'main');
    repo.commitAll(`The feature (#1)\n\n* Mine\n\n* ${message}`);

    await agent.call('rewind', { to: 'before' });

    expect(repo.read(file)).toMatch(/mine\n$/);
    expect(repo.read('a.txt')).not.toContain('ours');
  },
);

test.each(['merge', 'squash'])(
  'a restored entry whose code was reset away never verifies (merge_style: %s)',
  slow,
  async (merge_style) => {
    const repo = Repo.create({ phases: ['a', 'b', 'c'], rules: { merge_style }, commit: false });
    new Repo(repo.root, { ...repo.env, GIT_COMMITTER_DATE: '2020-01-01T00:00:00Z' }).commitAll('Initial commit');
    const agent = await repo.agent();
    await agent.land('a');
    await agent.land('b', { 'README.md': 'Bad\n' });
    repo.git('reset', '-q', '--hard', 'HEAD^');

    expect(said(repo.cli(['restore', '--json']).json)).toMatch(
      /phase "b" is back, but its commit \w+ is not on this branch/,
    );
    expect(repo.cli(['audit', 'reseal', '--json']).json.resealed).toEqual([]);
    await agent.land('c');

    expect(faults(freshClone(repo))).toEqual(['missing_merge b']);
  },
);

test('totals that are there twice, from both sides of a conflict, do no harm', async () => {
  const repo = Repo.create({ phases: ['a', 'b'] });
  const agent = await repo.agent();
  await agent.land('a');
  repo.edit('AGENTS.md', 'attempts_completed: 1\n', 'attempts_completed: 0\nattempts_completed: 1\n');

  expect((await agent.land('b')).warnings).toBeUndefined();

  expect(repo.read('AGENTS.md').match(/attempts_completed.*/g)).toEqual(['attempts_completed: 2']);
});
