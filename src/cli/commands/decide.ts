import { type Command, Option } from 'commander';
import { APPROVAL_MODES } from '../../plan/phase.js';
import { examples } from './usage.js';

const views = (): Promise<typeof import('../views/decide.js')> => import('../views/decide.js');

const SEEN = ['--seen <hash>', 'refuse if it has changed since phaseline diff gave this hash'] as const;

export function addDecisionCommands(program: Command): void {
  program
    .command('approve <id>')
    .summary('Let a phase start, or its commit land.')
    .description('Let a phase start. For a running phase this is the review of its latest commit.')
    .option('--note <text>', 'a note for the agent and the audit log')
    .addOption(new Option('--mode <mode>', 'delayed defers the phase').choices(APPROVAL_MODES))
    .addOption(new Option('--later', 'short for --mode delayed').implies({ mode: 'delayed' }))
    .option(...SEEN)
    .addHelpText('after', examples('approve api', 'approve docs --later --note "After the release"'))
    .action(async (id: string, flags, command: Command) => (await views()).runVerdict(command, id, 'approved', flags));
  program
    .command('deny <id>')
    .summary('Refuse a phase, or ask for changes to its work.')
    .description('Keep a phase from starting. For a running phase this asks for changes, and its agent gets the note.')
    .option('--note <text>', 'why, or what to change')
    .option(...SEEN)
    .addHelpText('after', examples('deny api --note "Keep the v1 routes"'))
    .action(async (id: string, flags, command: Command) => (await views()).runVerdict(command, id, 'denied', flags));
  program
    .command('unlock <id>')
    .description('Give a locked phase a new set of attempts.')
    .option('--note <text>', 'a note for the audit log')
    .addHelpText('after', examples('unlock api --note "The test database is back"'))
    .action(async (id: string, { note }, command: Command) => (await views()).runUnlock(command, id, note));
}
