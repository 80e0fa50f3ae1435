const question = { phase_id: 'a', question: 'Which port?' };

export const QUESTION_SCENARIOS = [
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
].map((scenario) => ({ parallel: false, slow: true, fault: 'kill -9', ...scenario }));
