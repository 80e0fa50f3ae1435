import { Option } from 'commander';
import { APPROVAL_MODES } from '../../plan/phase.js';
import { commandAdder } from '../actions.js';
import type { CliCommand } from '../program.js';

const SEEN = ['--seen <hash>', 'refuse if it has changed since phaseline diff or status gave this hash'] as const;

export function addDecisionCommands(program: CliCommand): void {
  const add = commandAdder(program, () => import('../views/decide.js'));
  add('approve [id]', 'Let a phase start, its commit land, or a rule loosen.')
    .description('Let a phase start. For a running phase this is the review of its latest commit.')
    .option('--note <text>', 'a note for the agent and the audit log')
    .addOption(new Option('--mode <mode>', 'delayed defers the phase').choices(APPROVAL_MODES))
    .addOption(new Option('--later', 'short for --mode delayed').implies({ mode: 'delayed' }))
    .option('--rules', 'accept what was loosened in SPEC.md and PLAN.md while an agent was at work')
    .option(...SEEN)
    .examples('approve api', 'approve --rules', 'approve docs --later --note "After the release"');
  add('deny [id]', 'Refuse a phase, or ask for changes to its work.')
    .description('Keep a phase from starting. For a running phase this asks for changes, and its agent gets the note.')
    .option('--note <text>', 'why, or what to change')
    .option('--rules', 'undo what was loosened in SPEC.md and PLAN.md while an agent was at work')
    .option(...SEEN)
    .examples('deny api --note "Keep the v1 routes"', 'deny --rules');
  add('ask <id> <question...>', 'Put a question about a phase to the person.')
    .description(
      'Put a question about a phase to the person. It shows in status, and run leaves the phase until it is answered.',
    )
    .option('-o, --option <text...>', 'the answers to choose from')
    .addOption(new Option('--options <text...>').hideHelp())
    .examples('ask api "Which port?" --option 80 --option 8080');
  add('answer <id> <text...>', "Answer a phase's question.")
    .description("Answer a phase's oldest open question. With a question's id, answer that one, or change its answer.")
    .examples('answer api "Use port 8080"');
  add('unlock <id>', 'Give a locked phase a new set of attempts.')
    .option('--note <text>', 'a note for the audit log')
    .examples('unlock api --note "The test database is back"');
}
