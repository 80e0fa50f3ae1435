const question = { phase_id: 'a', question: 'Which port?' };

const IN_ONE_CLONE = [
  { name: 'ask', call: ['ask_person', question] },
  {
    name: 'answer',
    call: ['answer', 'a', '8080'],
    isCommand: true,
    async prepare(_repo, agent) {
      await agent.call('ask_person', question);
      await agent.call('update_phase', { phase_id: 'a', status: 'blocked', blocker: question.question });
    },
  },
  {
    name: 'deny uncommitted work',
    call: ['deny', 'a', '--note', 'Use a constant'],
    isCommand: true,
    prepare: (_repo, agent) => agent.work('a', { 'a.txt': 'wrong\n' }),
  },
];

const IN_A_TEAM = [
  ...IN_ONE_CLONE,
  { name: 'deny a phase that has not started', call: ['deny', 'a'], isCommand: true },
  {
    name: "sync of another clone's question",
    call: ['sync'],
    isCommand: true,
    async prepare(repo) {
      const other = await repo.clone(repo.path('../origin.git')).agent();
      await other.call('ask_person', question);
    },
  },
].map((scenario) => ({ ...scenario, name: `team ${scenario.name}`, team: { remote: 'origin' } }));

export const QUESTION_SCENARIOS = [...IN_ONE_CLONE, ...IN_A_TEAM].map((scenario) => ({
  parallel: false,
  slow: true,
  fault: 'kill -9',
  ...scenario,
}));
