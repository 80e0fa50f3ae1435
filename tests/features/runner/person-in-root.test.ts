import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { CLI, Repo } from '../../support/repo.js';
import { until } from '../../support/watch.js';
import { entriesOf, parallel, scripted, statuses } from './scripted.js';

const slow = { tags: 'slow' };
const files = { 'notes.md': 'one\n\n\n\n\ntwo\n', 'staged.md': 'old\n' };
const SEQUENCE = ['a', { id: 'b', depends_on: ['a'] }];

/** A run whose agent does `body`, and then holds its turn until `agent.note('go')`. */
async function midTurn(repo, body = 'work()', flags = []) {
  const agent = scripted(`${body}; fs.writeFileSync(note('worked'), ''); waitFor(() => noted('go'));`);
  const child = spawn(process.execPath, [CLI, ...agent.args(...flags)], { cwd: repo.root, env: repo.env });
  onTestFinished(() => void child.kill());
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  const closed = once(child, 'close');
  await until(() => agent.noted('worked'));
  return {
    agent,
    says: (text) => until(() => output.includes(text)),
    end: async () => ({ status: (await closed)[0], output }),
  };
}

/** An agent with no sandbox is also asked, at no cost, whether files that changed in the root are its work. */
const turnsOf = (agent) => agent.calls().filter(({ input }) => !input.includes('Is all of your work here'));

function expectLandedAtFirstGo(repo, agent, ids = ['a', 'b']) {
  expect(turnsOf(agent).map(({ id }) => id)).toEqual(ids);
  expect(entriesOf(repo).map(({ outcome, files }) => [outcome, files])).toEqual(
    ids.map((id) => ['completed', [`${id}.txt`]]),
  );
}

test("a person's edits, staged changes, new files and commits stay theirs", async () => {
  const repo = Repo.create({ phases: SEQUENCE, files });
  repo.write('before.txt', 'was here first\n');
  const run = await midTurn(repo);
  repo.write('own.txt', 'own\n');
  repo.git('add', 'own.txt');
  repo.git('commit', '-q', '-m', 'Own work');
  repo.write('staged.md', 'staged\n');
  repo.git('add', 'staged.md');
  repo.write('staged.md', 'edited again\n');
  repo.write('notes.md', 'edited\n');
  repo.write('new.txt', 'new\n');
  run.agent.note('go');
  expect(await run.end()).toMatchObject({ status: 0 });
  expect(repo.git('status', '--porcelain')).toBe(' M notes.md\nMM staged.md\n?? before.txt\n?? new.txt');
  expect(repo.git('show', ':staged.md')).toBe('staged');
  expect(repo.read('staged.md')).toBe('edited again\n');
  expect(repo.git('show', 'main:own.txt')).toBe('own');
  expectLandedAtFirstGo(repo, run.agent);
});

test("an agent that gives up takes none of the person's files along", slow, async () => {
  const repo = Repo.create({ phases: ['a'], rules: { max_attempts: 1 }, files });
  const run = await midTurn(repo, "work(); console.log('VERDICT: gave up: too hard')");
  repo.write('notes.md', 'edited\n');
  repo.git('add', 'notes.md');
  repo.write('new.txt', 'new\n');
  run.agent.note('go');
  await run.end();
  expect(repo.git('status', '--porcelain')).toBe('M  notes.md\n?? new.txt');
  expect(entriesOf(repo)).toMatchObject([{ outcome: 'failed', files: ['a.txt'] }]);
});

test("a person's new file is not taken for the misplaced work of a phase that may be empty", slow, async () => {
  const repo = Repo.create({ phases: [{ id: 'a', allow_empty: true }] });
  const run = await midTurn(repo, '');
  repo.write('new.txt', 'new\n');
  run.agent.note('go');
  expect(await run.end()).toMatchObject({ status: 0 });
  expect(turnsOf(run.agent)).toHaveLength(1);
  expect(repo.git('status', '--porcelain')).toBe('?? new.txt');
});

const EDIT_NOTES = "work('notes.md', 'ONE\\n\\n\\n\\n\\ntwo')";

test('a landing waits for a file that the person is editing, and the next run needs no agent', slow, async () => {
  const repo = Repo.create({ phases: ['a'], files });
  const run = await midTurn(repo, EDIT_NOTES);
  repo.edit('notes.md', 'two', 'TWO');
  run.agent.note('go');
  const { status, output } = await run.end();
  expect(status).toBe(1);
  expect(output).toMatch(/waits for you.*notes\.md.*no attempt was spent/);
  expect(repo.read('notes.md')).toBe('one\n\n\n\n\nTWO\n');
  repo.git('commit', '-q', '-m', 'Own edit', 'notes.md');
  expect(repo.cli(run.agent.args()).status).toBe(0);
  expect(repo.read('notes.md')).toBe('ONE\n\n\n\n\nTWO\n');
  expect(turnsOf(run.agent)).toHaveLength(1);
});

test('the same run lands it, once the person has committed', slow, async () => {
  const repo = Repo.create({ phases: [{ ...parallel('a'), file_scope: ['notes.md'] }, parallel('b')], files });
  const body = `if (id === 'a') ${EDIT_NOTES}; else { work(); waitFor(() => noted('b may end')); }`;
  const run = await midTurn(repo, body, ['-j', '2']);
  repo.edit('notes.md', 'two', 'TWO');
  run.agent.note('go');
  await run.says('waits for you');
  repo.git('commit', '-q', '-m', 'Own edit', 'notes.md');
  await until(() => repo.read('notes.md').startsWith('ONE'));
  run.agent.note('b may end');
  expect(await run.end()).toMatchObject({ status: 0 });
  expect(turnsOf(run.agent)).toHaveLength(2);
});

/** A branch whose `notes.md` conflicts with main's. */
function withSideBranch(rules = {}) {
  const repo = Repo.create({ phases: SEQUENCE, rules, files });
  repo.git('switch', '-q', '-c', 'side');
  repo.write('notes.md', 'side\n');
  repo.commitAll('Side');
  repo.git('switch', '-q', 'main');
  repo.write('notes.md', 'main\n');
  repo.commitAll('Main');
  return repo;
}

test.for([
  ['a switch to another branch', {}, ['switch', '-q', 'side'], ['switch', '-q', 'main']],
  ['a switch under base_branch: HEAD', { base_branch: 'HEAD' }, ['switch', '-q', 'side'], ['switch', '-q', 'main']],
  ['a merge', {}, ['merge', 'side'], ['merge', '--abort']],
  ['a rebase', {}, ['rebase', '--autostash', 'side'], ['rebase', '--abort']],
])('the run waits out %s in the root, and goes on', slow, async ([, rules, leave, back]) => {
  const repo = withSideBranch(rules);
  const run = await midTurn(repo, 'work()', ['--wait', '3600']);
  if (leave[0] === 'switch') repo.git(...leave);
  else expect(() => repo.git(...leave)).toThrow();
  const look = () => [
    repo.git('status', '--porcelain', '-b'),
    repo.git('rev-parse', 'main', 'side'),
    repo.read('PLAN.md'),
  ];
  const before = look();
  run.agent.note('go');
  await run.says('waits for you');
  expect(look()).toEqual(before);
  repo.git(...back);
  expect(await run.end()).toMatchObject({ status: 0 });
  expectLandedAtFirstGo(repo, run.agent);
});

test('a root that stays on a branch with another plan ends the run, which works none of that plan', slow, async () => {
  const repo = Repo.create({ phases: SEQUENCE, files });
  repo.git('switch', '-q', '-c', 'side');
  repo.write('PLAN.md', '---\nphases:\n  - id: other\n    name: Other\n---\n');
  repo.commitAll('Another plan');
  repo.git('switch', '-q', 'main');
  const run = await midTurn(repo, 'work()', ['--wait', '0']);
  repo.git('stash', '-q');
  repo.git('switch', '-q', 'side');
  run.agent.note('go');
  const { status, output } = await run.end();
  expect(status).toBe(1);
  expect(output).toMatch(/is on "side", not on "main"\. All work is kept for the next run\.\n.*git switch main/);
  expect(repo.git('status', '--porcelain')).toBe('');
  repo.git('switch', '-q', 'main');
  repo.git('stash', 'pop', '-q');
  expect(repo.cli(run.agent.args()).status).toBe(0);
  expectLandedAtFirstGo(repo, run.agent);
});

test('a phase that was parked in the root goes on in a worktree of run', slow, async () => {
  const repo = Repo.create({ phases: ['a'] });
  const server = await repo.agent();
  await server.work('a', { 'begun.txt': 'begun\n' });
  await server.call('update_phase', { phase_id: 'a', status: 'pending' });
  expect(repo.cli(scripted("work('a.txt', process.cwd())").args()).status).toBe(0);
  expect(repo.read('a.txt')).toContain('.phaseline/worktrees/');
  expect(repo.read('begun.txt')).toBe('begun\n');
  expect(entriesOf(repo)).toMatchObject([{ outcome: 'completed', attempt: 1 }]);
});

test('a phase that run parked in a worktree goes on in the root', slow, async () => {
  const repo = Repo.create({ phases: ['a'] });
  repo.cli(scripted("work(); cli('update', 'a', '--status', 'deferred')").args());
  const server = await repo.agent();
  await server.call('update_phase', { phase_id: 'a', status: 'pending' });
  expect((await server.work('a')).workspace).toBe(repo.root);
  await server.call('complete_phase', { phase_id: 'a', summary: 'Done' });
  expect(entriesOf(repo)).toMatchObject([{ outcome: 'completed', attempt: 1, files: ['a.txt'] }]);
});

test('workspace: root keeps only the sequential phases in the root', slow, () => {
  const repo = Repo.create({ phases: ['a', parallel('b')], rules: { workspace: 'root' } });
  expect(repo.cli(scripted("work(id + '.txt', process.cwd())").args()).status).toBe(0);
  expect(statuses(repo)).toEqual({ a: 'completed', b: 'completed' });
  expect(repo.read('a.txt')).toBe(`${repo.root}\n`);
  expect(repo.read('b.txt')).toBe(`${repo.root}/.phaseline/worktrees/b\n`);
});
