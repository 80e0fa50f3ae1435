import { mergePullRequest, protectMain } from '../features/team/team.js';

const onProtectedBase = { team: { remote: 'origin', land: 'push' }, slow: true };

function protectedOrigin(repo) {
  const origin = repo.at('../origin.git');
  protectMain(origin);
  return origin;
}

export const RECORD_SCENARIOS = [
  {
    name: 'redact',
    slow: true,
    parallel: false,
    prepare: (_repo, agent) => agent.land('a', { 'a.txt': 'landed work\n' }),
    kept: 'landed work',
    call: ['audit', 'redact', 'a', 'Did'],
    isCommand: true,
  },
  {
    ...onProtectedBase,
    name: 'team sync that folds a merged pull request',
    parallel: true,
    async prepare(repo, agent) {
      await agent.land('a');
      mergePullRequest(protectedOrigin(repo), 'feature/a', '--squash');
    },
    call: ['sync'],
    isCommand: true,
  },
  {
    ...onProtectedBase,
    name: 'team failure that is held back',
    parallel: false,
    async prepare(repo, agent) {
      protectedOrigin(repo);
      await agent.work('a', { 'first.txt': 'first\n' });
    },
    call: ['fail_phase', { phase_id: 'a', error_log: 'Broke' }],
  },
];
