/** A phase runs, and a rule was loosened meanwhile. */
async function prepare(repo, agent) {
  await agent.work('a', { 'a.txt': 'a\n' });
  repo.edit('SPEC.md', '---\n', '---\nverify_retries: 5\n');
}

export const RULE_SCENARIOS = [
  { name: 'approve --rules', call: ['approve', '--rules'], isCommand: true },
  // The copy of the typed text may be there already.
  { name: 'deny --rules', call: ['deny', '--rules'], isCommand: true, stepwise: true },
  {
    name: 'complete while a rule is held',
    call: ['complete_phase', { phase_id: 'a', summary: 'Done' }],
    stepwise: true,
  },
].map((scenario) => ({ parallel: true, slow: true, fault: 'kill -9', prepare, ...scenario }));
