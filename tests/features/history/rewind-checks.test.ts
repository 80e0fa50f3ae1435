// @module-tag slow
import { describe, expect, test } from 'vitest';
import { startCli } from '../../support/background.js';
import { specOf } from '../../support/repo.js';
import { heldCommand, said, until, writeScript } from '../../support/watch.js';
import { project, refusedRewind, snapshot, statuses } from './story.js';

const NOTING = 'ls *.txt >> "$HOME/checked"; echo . >> "$HOME/checked"';
const rewinds = (repo) => repo.git('log', '--format=%s', '--grep=^Rewind').split('\n').filter(Boolean).length;

/** Phase a has landed since the checkpoint "start". The checks are given afterwards, so they run only for a rewind. */
async function landed(rules, options = {}) {
  const { repo, agent } = await project(options);
  await agent.call('checkpoint', { label: 'start' });
  await agent.land('a');
  repo.write('SPEC.md', specOf({ checks: 'clean', ...rules }));
  repo.commitAll('Rules');
  await agent.call('checkpoint', { label: 'landed' });
  return { repo, agent };
}

async function failedRewind(repo, agent, to) {
  const before = await snapshot(repo, agent);
  const error = await agent.refused('rewind', { to });
  expect(error.code).toBe('VERIFY_FAILED');
  expect(await snapshot(repo, agent)).toEqual(before);
  return error;
}

describe.each(['clean', 'workspace'])('under checks: %s', (checks) => {
  test('the checks run on the result, and the reply has them', async () => {
    const { repo, agent } = await landed({ checks, verify: NOTING }, { files: { 'old.txt': '' } });
    repo.write('untracked.txt', '');
    const reply = await agent.call('rewind', { to: 'start' });
    expect(reply).toMatchObject({ undone: ['a'], checks: [{ command: NOTING, passed: true }] });
    expect(repo.read('../checked')).toBe('old.txt\n.\n');
  });

  test('work that a later commit needs is not undone, even by a person', async () => {
    const { repo, agent } = await landed({ checks, verify: 'test ! -f needs-a || cat a.txt' });
    repo.write('needs-a', '');
    repo.commitAll('Use a');
    expect((await failedRewind(repo, agent, 'start')).message).toMatch(/^The rewind was not made.*a\.txt/s);
    expect(repo.cli(['rewind', 'start', '--json']).json.error.code).toBe('VERIFY_FAILED');
  });

  test.each([
    ['rewind', { to: 'start' }],
    ['revert_phase', { phase_id: 'a' }],
  ])('the log says where a %s was checked, unless in the clean checkout', async (tool, args) => {
    const { repo, agent } = await landed({ checks, verify: 'true' });
    await agent.call(tool, args);
    expect(/\*\*re(wound|verted)\*\*.*checked next to the root/.test(repo.read('AGENTS.md'))).toBe(
      checks === 'workspace',
    );
    expect(repo.clone().cli(['audit', 'verify']).status).toBe(0);
  });
});

test('work that no longer fits is not redone', async () => {
  const { repo, agent } = await landed({ verify: 'test ! -f a.txt || test ! -f against-a' });
  await agent.call('rewind', { to: 'start' });
  repo.write('against-a', '');
  repo.commitAll('Go another way');
  await failedRewind(repo, agent, 'landed');
});

test('a dry run runs no check', async () => {
  const { repo, agent } = await landed({ verify: NOTING });
  expect(await agent.call('rewind', { to: 'start', dry_run: true })).not.toHaveProperty('checks');
  expect(repo.has('../checked')).toBe(false);
});

test('a rewind of the plan alone runs no check, and does not wait for those of others', async () => {
  const check = heldCommand();
  const { repo, agent } = await landed({ verify: check.command });
  const reverting = startCli(repo, ['revert', 'a']);
  await check.started();
  await agent.call('update_phase', { phase_id: 'b', status: 'skipped', reason: 'No' });
  expect(await agent.call('rewind', { to: 'landed' })).toMatchObject({ changed: ['b'], files: [] });
  check.release();
  expect(await reverting.exit).toBe(0);
  expect(check.runs()).toBe(1);
});

test('a commit that arrives during the checks is kept, and checked', async () => {
  const arrive = 'cd "$PHASELINE_ROOT"; touch late.txt; git add late.txt; git commit -qm Meanwhile';
  const { repo, agent } = await landed({ verify: `${NOTING}; test -f late.txt || { ${arrive}; }` });
  await agent.call('rewind', { to: 'start' });
  expect(repo.read('../checked')).toBe('.\nlate.txt\n.\n');
  expect(repo.has('late.txt')).toBe(true);
  expect(rewinds(repo)).toBe(1);
});

test('a phase that lands while the rewind waits is not undone unseen', async () => {
  const check = heldCommand();
  const { repo, agent } = await landed(
    { verify: check.command },
    { phases: ['a', { id: 'b', parallel: true, file_scope: ['b.txt'] }] },
  );
  const landing = agent.land('b');
  await check.started();
  const other = await repo.agent({ env: { PHASELINE_PATIENCE: '0.2' } });
  expect((await other.call('rewind', { to: 'start' })).status).toBe('verifying');
  check.release();
  await landing;
  expect((await collect(other, 'start')).error).toMatchObject({ code: 'REWIND_CONFLICT', phase_id: 'b' });
  expect(await statuses(agent)).toEqual({ a: 'completed', b: 'completed' });
});

test('the post-merge hook runs after it', async () => {
  const { repo, agent } = await landed({});
  writeScript(repo.path('.git/hooks/post-merge'), 'touch "$HOME/hooked"');
  await agent.call('rewind', { to: 'start' });
  expect(repo.has('../hooked')).toBe(true);
});

test('the command line names the checks that passed', async () => {
  const { repo } = await landed({ verify: 'true' });
  expect(repo.cli(['rewind', 'start']).stdout).toMatch(/^Rewound to "start".*Passed {3}true\nTo take it back/s);
});

async function collect(agent, to) {
  for (;;) {
    const reply = await agent.try('rewind', { to });
    if (reply.status !== 'verifying') return reply;
  }
}

describe('checks that outlast the patience of a client', () => {
  async function verifying() {
    const check = heldCommand();
    const { repo, agent } = await landed({ verify: check.command });
    const hasty = await repo.agent({ env: { PHASELINE_PATIENCE: '0.2' } });
    const reply = await hasty.call('rewind', { to: 'start' });
    await check.started();
    return { repo, agent, hasty, check, reply };
  }

  test('are answered with "verifying", and the same call collects the result', async () => {
    const { repo, hasty, check, reply } = await verifying();
    expect(reply).toMatchObject({
      status: 'verifying',
      label: 'start',
      undone: [],
      next: expect.stringContaining('Call again'),
    });
    expect((await hasty.call('rewind', { to: 'start' })).status).toBe('verifying');
    expect(repo.has('a.txt')).toBe(true);
    check.release();
    expect(await collect(hasty, 'start')).toMatchObject({ undone: ['a'], checks: [{ passed: true }] });
    expect(check.runs()).toBe(1);
    expect(rewinds(repo)).toBe(1);
  });

  test('do not rewind twice when work has landed before the result is collected', async () => {
    const { repo, agent, hasty, check } = await verifying();
    check.release();
    await until(() => rewinds(repo) === 1);
    await agent.land('b');
    const reply = await collect(hasty, 'start');
    expect(reply.undone).toEqual(['a']);
    expect(repo.has('b.txt')).toBe(true);
    expect(rewinds(repo)).toBe(1);
    expect(said(reply)).toContain('before the latest turns');
  });

  test('tell of their failure without running again', async () => {
    const { hasty, check } = await verifying();
    check.release(1);
    await check.gone();
    expect((await collect(hasty, 'start')).error.code).toBe('VERIFY_FAILED');
    expect(check.runs()).toBe(1);
  });
});

test('a cancelled call ends the checks, and the next one starts them again', async () => {
  const check = heldCommand();
  const { repo, agent } = await landed({ verify: check.command });
  const cancel = new AbortController();
  const reply = agent.try('rewind', { to: 'start' }, { signal: cancel.signal }).catch(() => 'cancelled');
  await check.started();
  cancel.abort();
  await check.gone();
  expect(await reply).toBe('cancelled');
  expect(rewinds(repo)).toBe(0);
  check.release();
  expect((await agent.call('rewind', { to: 'start' })).undone).toEqual(['a']);
});

test('Ctrl-C ends the checks, and nothing has changed', async () => {
  const check = heldCommand();
  const { repo, agent } = await landed({ verify: check.command });
  const before = await snapshot(repo, agent);
  const rewinding = startCli(repo, ['rewind', 'start']);
  await check.started();
  rewinding.child.kill('SIGINT');
  expect(await rewinding.exit).toBe(1);
  expect(rewinding.output).toEqual(expect.stringContaining('stopped, and not made'));
  expect(await snapshot(repo, agent)).toEqual(before);
});

describe('it is for a person to rewind', () => {
  const gated = (repo, agent, to) => refusedRewind(repo, agent, to, 'REVIEW_REQUIRED');

  async function landReviewed(repo, agent, id) {
    await agent.work(id, { [`${id}.txt`]: '' });
    expect((await agent.refused('complete_phase', { phase_id: id, summary: 'Done' })).code).toBe('REVIEW_REQUIRED');
    expect(repo.cli(['approve', id]).status).toBe(0);
    await agent.call('complete_phase', { phase_id: id, summary: 'Done' });
  }

  test('a protected file, by the command that the hint gives', async () => {
    const { repo, agent } = await landed({ protect: 'a.txt' });
    const { message, hint } = await gated(repo, agent, 'start');
    expect(message).toContain('changes the protected a.txt');
    expect(repo.cli(/phaseline (rewind \w+)$/.exec(hint)[1].split(' ')).status).toBe(0);
    expect(repo.has('a.txt')).toBe(false);
  });

  test('a phase that needs review, and to bring it back', async () => {
    const { repo, agent } = await landed({ require_review: true });
    expect((await gated(repo, agent, 'start')).message).toContain('undoes "a", which needs review');
    expect(repo.cli(['rewind', 'start']).status).toBe(0);
    expect((await gated(repo, agent, 'landed')).message).toContain('brings back "a"');
  });

  test('a phase that needs review, and that the rewind takes out of the plan', async () => {
    const { repo, agent } = await project();
    await agent.call('checkpoint', { label: 'start' });
    await agent.call('add_phases', { phases: [{ id: 'new', name: 'New', require_review: true }] });
    await landReviewed(repo, agent, 'new');
    expect((await gated(repo, agent, 'start')).message).toContain('needs review');
    expect(repo.cli(['rewind', 'start', '--json']).json.removed).toEqual(['new']);
  });

  test('a phase that got its require_review, and another id, after it landed', async () => {
    const { repo, agent } = await landed({});
    await agent.call('revise_plan', { action: 'rename', phase_id: 'a', to: 'first' });
    repo.edit('PLAN.md', 'status: completed', 'status: completed\n    require_review: true');
    await gated(repo, agent, 'start');
  });

  test('a landing that a person reviewed, whatever the rules are now; so it is to revert it', async () => {
    const { repo, agent } = await project({ rules: { require_review: true } });
    await agent.call('checkpoint', { label: 'start' });
    await landReviewed(repo, agent, 'a');
    repo.write('SPEC.md', specOf({ require_review: false }));
    repo.commitAll('No more reviews');
    expect((await gated(repo, agent, 'start')).message).toContain('which a person reviewed');
    expect((await agent.refused('revert_phase', { phase_id: 'a' })).code).toBe('REVIEW_REQUIRED');
  });
});
