import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { processName } from '../../src/platform/live-processes.js';
import { startCli, until } from '../support/background.js';
import { Repo } from '../support/repo.js';
import { writeScript } from '../support/watch.js';
import { PLAN_SCENARIOS } from './plan-scenarios.js';
import { QUESTION_SCENARIOS } from './question-scenarios.js';
import { RECORD_SCENARIOS } from './record-scenarios.js';
import { RULE_SCENARIOS } from './rule-scenarios.js';

const lines = (first, last) => `${first}\n${'middle\n'.repeat(10)}${last}\n`;

/** The clean checkout adds the same steps to any landing, so only the scenarios that ask for it have them. */
export function project({ parallel, team, rules, lands }) {
  const repo = Repo.create({
    phases: [
      { id: 'a', parallel, ...(lands && { file_scope: ['[!b]*', '[!b]*/**'] }) },
      { id: 'b', parallel: true, ...(lands && { file_scope: ['b.txt'] }) },
      'other',
    ],
    rules: { checks: 'workspace', verify: 'test -f shared.txt', ...team, ...rules },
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
  if (!team) return repo;
  repo.git('clone', '-q', '--bare', '--template=', '.', '../origin.git');
  repo.git('remote', 'add', 'origin', repo.path('../origin.git'));
  repo.git('fetch', '-q');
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

/** The same, in another clone, so that only the remote has it. */
function moveRemoteBase(repo) {
  const other = repo.clone(repo.path('../origin.git'));
  moveBase(other);
  other.git('push', '-q');
}

async function workOnOldRemoteBase(repo, agent) {
  await work(repo, agent);
  moveRemoteBase(repo);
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

const team = { remote: 'origin' };
const landing = { ...ON_A_PHASE.complete, prepare: workOnOldRemoteBase };

/** `team` holds the rules that SPEC.md gains. One that is `slow` stays out of `npm test`. */
const IN_A_TEAM = [
  { ...start, name: 'team claim', parallel: true },
  { ...ON_A_PHASE.commit, name: 'team commit', parallel: true },
  { ...landing, name: 'team landing from the root', parallel: false },
  { ...landing, name: 'team landing from a worktree', parallel: true, slow: false, quick: 1 },
  { ...ON_A_PHASE.fail, name: 'team failure', parallel: false, prepare: workOnOldRemoteBase },
  { ...landing, name: 'team pull request', parallel: true, prepare: work, team: { ...team, land: 'push' } },
  { name: 'team sync', parallel: false, prepare: (repo) => moveRemoteBase(repo), call: ['sync'], isCommand: true },
].map((scenario) => ({ team, slow: true, ...scenario }));

/** These add few steps to the ones above, so only `kill -9` is tried on them. */
const WITH_REWRITING = [
  { ...ON_A_PHASE.complete, name: 'squash in the root', parallel: false, rules: { merge_style: 'squash' } },
  { ...ON_A_PHASE.complete, name: 'squash in a worktree', parallel: true, rules: { merge_style: 'squash' } },
  {
    ...ON_A_PHASE.complete,
    name: 'complete on a base that was reset',
    parallel: true,
    async prepare(repo, agent) {
      repo.write('reset.txt', 'taken back\n');
      repo.commitAll('A mistake');
      await work(repo, agent);
      repo.git('reset', '-q', '--keep', 'HEAD^');
    },
  },
  {
    name: 'reseal',
    parallel: false,
    call: ['audit', 'reseal'],
    isCommand: true,
    async prepare(repo, agent) {
      await agent.land('a');
      repo.edit('AGENTS.md', /, seal \w+/, '');
      repo.git('reset', '-q', '--soft', 'HEAD^');
      repo.commitAll('Squashed');
    },
  },
].map((scenario) => ({ slow: true, fault: 'kill -9', ...scenario }));

/** Phase b waits in the queue. Its process is stopped, so that it is there to be landed by every call for phase a. */
async function workBesideRider(repo, agent) {
  await agent.work('b', { 'b.txt': 'b\n' });
  await work(repo, agent);
  mkdirSync(repo.path(`.git/phaseline/landing-slot/${processName()}`), { recursive: true });
  const rider = startCli(repo, ['complete', 'b', '--summary', 'Done']);
  await until(
    async () => (await agent.call('get_project_state')).queue && repo.has('.git/phaseline/landing-slot.queue'),
  );
  rider.child.kill('SIGSTOP');
  for (const name of ['landing-slot', 'landing-slot.queue'])
    rmSync(repo.path(`.git/phaseline/${name}`), { recursive: true });
}

const batch = {
  ...ON_A_PHASE.complete,
  parallel: true,
  rules: { checks: 'clean' },
  slow: true,
  fault: 'kill -9',
  prepare: workBesideRider,
  lands: 2,
};

/** Phase a gets the worktree that b has left, and leaves it for the next. */
function reusing(name, scenario) {
  const setup = 'mkdir node_modules && cp notes.md node_modules';
  async function prepare(repo, agent) {
    repo.write('.git/info/exclude', 'node_modules\n');
    await agent.land('b');
    await scenario.prepare(repo, agent);
  }
  const rules = { reuse_worktrees: true, setup, setup_inputs: ['notes.md'] };
  return { ...scenario, name: `${name} with reuse`, parallel: true, slow: true, rules, prepare };
}

const rewind = {
  parallel: false,
  async prepare(repo, agent) {
    await agent.call('checkpoint', { label: 'before' });
    await work(repo, agent);
    await agent.call('complete_phase', { phase_id: 'a', summary: 'Done' });
    repo.write('theirs.txt', 'theirs\n');
    repo.commitAll('Move the base');
    if (repo.git('remote')) repo.git('push', '-q', 'origin', 'main');
  },
  call: ['rewind', { to: 'before' }],
  hasCheckout: true,
};

export const SCENARIOS = [
  ...Object.entries(ON_A_PHASE).flatMap(([name, scenario]) => [
    { ...scenario, name: `${name} in the root`, parallel: false },
    { ...scenario, name: `${name} in a worktree`, parallel: true },
  ]),
  {
    ...ON_A_PHASE.complete,
    name: 'complete in a new clean checkout',
    parallel: true,
    rules: { checks: 'clean' },
    fault: 'kill -9',
  },
  {
    ...ON_A_PHASE.complete,
    name: 'complete with a file that the checks generate',
    generates: 'notes.md',
    parallel: false,
    slow: true,
    fault: 'kill -9',
    rules: { checks: 'clean', copy: ['.env'], setup: 'touch made', verify: 'test -e made && ls *.txt > notes.md' },
    async prepare(repo, agent) {
      await agent.land('b');
      await work(repo, agent);
    },
  },
  {
    ...ON_A_PHASE.commit,
    name: 'commit under a hook',
    parallel: false,
    async prepare(repo, agent) {
      await work(repo, agent);
      writeScript(repo.path('.git/hooks/pre-commit'), 'exit 0');
    },
  },
  {
    name: 'update',
    parallel: false,
    call: ['update_phase', { phase_id: 'a', status: 'blocked', reason: 'Waiting' }],
  },
  { ...rewind, name: 'rewind', rules: { checks: 'clean' } },
  { ...rewind, name: 'rewind checked in the root', rules: { checks: 'workspace' }, slow: true, fault: 'kill -9' },
  { ...rewind, name: 'team rewind', rules: { checks: 'clean' }, slow: true, fault: 'kill -9', team },
  ...[undefined, team].map((team) => ({
    name: team ? 'team revert' : 'revert',
    parallel: false,
    slow: true,
    fault: 'kill -9',
    team,
    async prepare(_repo, agent) {
      await agent.land('a');
      await agent.land('b');
    },
    call: ['revert_phase', { phase_id: 'a' }],
    hasCheckout: true,
  })),
  ...duringHotfix(),
  {
    ...start,
    name: 'start over a stale folder',
    parallel: true,
    slow: true,
    kept: 'the only copy',
    async prepare(repo, agent) {
      // Another phase has had phaseline make the folder of worktrees, and hide it from Git.
      await agent.land('b');
      repo.write('.phaseline/worktrees/a/stale.txt', 'the only copy\n');
    },
  },
  reusing('start', { ...start, prepare: moveBase, kept: 'their bottom' }),
  reusing('fail', ON_A_PHASE.fail),
  reusing('complete', { ...ON_A_PHASE.complete, fault: 'kill -9' }),
  ...WITH_REWRITING,
  ...PLAN_SCENARIOS,
  ...QUESTION_SCENARIOS,
  ...RULE_SCENARIOS,
  ...IN_A_TEAM,
  ...RECORD_SCENARIOS,
  { ...batch, name: 'a batch' },
  { ...batch, name: 'team batch', team },
];

/** A person has the base in a worktree of their own. It is inside the root, so that it is saved and compared with it. */
function duringHotfix() {
  async function prepare(repo, agent) {
    await workOnOldBase(repo, agent);
    repo.write('.git/info/exclude', `${repo.read('.git/info/exclude')}/hotfix/\n`);
    repo.git('worktree', 'add', '-q', 'hotfix', 'main');
    repo.write('hotfix/notes.md', 'half a thought\n');
  }
  return [
    { ...ON_A_PHASE.complete, name: 'complete during a hotfix', parallel: false, slow: true, prepare },
    { ...ON_A_PHASE.fail, name: 'fail during a hotfix', parallel: false, slow: true, prepare },
  ];
}
