import { rmSync, symlinkSync } from 'node:fs';
import { Repo } from '../support/repo.js';

const lines = (first, last) => `${first}\n${'middle\n'.repeat(10)}${last}\n`;

export function project(parallel) {
  const repo = Repo.create({
    phases: [{ id: 'a', parallel }, { id: 'b', parallel: true }, 'other'],
    rules: { verify: 'test -f shared.txt' },
    files: {
      '.gitignore': '.env\n',
      'shared.txt': lines('top', 'bottom'),
      'old.txt': 'old\n',
      shape: 'a file\n',
      'notes.md': 'notes\n',
    },
  });
  repo.write('.env', 'SECRET=1\n');
  rmSync(repo.path('.git/hooks'), { recursive: true, force: true });
  return repo;
}

/** Starts phase a and leaves it with a commit and every kind of uncommitted change. */
async function work(repo, agent) {
  const workspace = repo.at((await agent.work('a', { 'first.txt': 'first\n' })).workspace);
  await agent.call('commit_phase', { phase_id: 'a', commit_message: 'First' });
  workspace.write('shared.txt', lines('our top', 'bottom'));
  workspace.write('deep/new.txt', 'new\n');
  rmSync(workspace.path('old.txt'));
  rmSync(workspace.path('shape'));
  workspace.write('shape/inner.txt', 'now a folder\n');
  symlinkSync('first.txt', workspace.path('link'));
  if (workspace.root !== repo.root) workspace.write('.env', 'WORKTREE=1\n');
}

/** Someone else commits on the base, to the code and to the plan. */
function moveBase(repo) {
  const onBase = repo.git('branch', '--show-current') === 'main';
  if (!onBase) repo.git('worktree', 'add', '-q', '../elsewhere', 'main');
  const base = onBase ? repo : repo.at('../elsewhere');
  base.write('shared.txt', lines('top', 'their bottom'));
  base.write('theirs.txt', 'theirs\n');
  base.edit('PLAN.md', 'Phase b', 'Their b');
  base.commitAll('Move the base');
  if (!onBase) repo.git('worktree', 'remove', '../elsewhere');
}

async function workOnOldBase(repo, agent) {
  await work(repo, agent);
  moveBase(repo);
}

const start = { call: ['start_phase', { phase_id: 'a' }], again: ['start_phase', { phase_id: 'a', resume: true }] };

/** `call` is what gets struck, and `again` how to repeat it. A `stepwise` one may stop with the work committed. */
const ON_A_PHASE = {
  start,
  commit: {
    prepare: work,
    call: ['commit_phase', { phase_id: 'a', commit_message: 'Second' }],
    stepwise: true,
  },
  complete: {
    prepare: workOnOldBase,
    call: ['complete_phase', { phase_id: 'a', summary: 'Done' }],
    stepwise: true,
  },
  fail: {
    prepare: workOnOldBase,
    call: ['fail_phase', { phase_id: 'a', error_log: 'Broke' }],
  },
  park: {
    prepare: workOnOldBase,
    call: ['update_phase', { phase_id: 'a', status: 'deferred' }],
  },
  unpark: {
    ...start,
    async prepare(repo, agent) {
      await work(repo, agent);
      await agent.call('update_phase', { phase_id: 'a', status: 'deferred' });
      moveBase(repo);
    },
  },
};

export const SCENARIOS = [
  ...Object.entries(ON_A_PHASE).flatMap(([name, scenario]) => [
    { ...scenario, name: `${name} in the root`, parallel: false },
    { ...scenario, name: `${name} in a worktree`, parallel: true },
  ]),
  {
    name: 'update',
    parallel: false,
    call: ['update_phase', { phase_id: 'a', status: 'blocked', reason: 'Waiting' }],
  },
  {
    name: 'rewind',
    parallel: false,
    async prepare(repo, agent) {
      await agent.call('checkpoint', { label: 'before' });
      await work(repo, agent);
      await agent.call('complete_phase', { phase_id: 'a', summary: 'Done' });
      repo.write('theirs.txt', 'theirs\n');
      repo.commitAll('Move the base');
    },
    call: ['rewind', { to: 'before' }],
  },
];
