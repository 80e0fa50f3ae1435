const revising = (action, more) => ['revise_plan', { action, phase_id: 'a', ...more }];

function addBrief(repo) {
  repo.write('PLAN.md', `${repo.read('PLAN.md')}## a\n\nThe brief.\n`);
}

export const PLAN_SCENARIOS = [
  { name: 'split', prepare: addBrief, call: revising('split', { into: ['first', 'a', 'last'] }) },
  {
    name: 'rename of a parked phase',
    call: revising('rename', { to: 'z' }),
    async prepare(repo, agent) {
      addBrief(repo);
      await agent.work('a', { 'first.txt': 'first\n' });
      await agent.call('update_phase', { phase_id: 'a', status: 'deferred' });
    },
  },
  {
    name: 'archive',
    call: ['archive'],
    isCommand: true,
    async prepare(repo, agent) {
      addBrief(repo);
      await agent.land('a');
    },
  },
].map((scenario) => ({ parallel: false, slow: true, fault: 'kill -9', ...scenario }));
