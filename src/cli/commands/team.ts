import { Argument } from 'commander';
import { commandAdder } from '../actions.js';
import type { CliCommand } from '../program.js';

export function addTeamCommands(program: CliCommand): void {
  const add = commandAdder(program, () => import('../views/team.js'));
  add('sync', "Exchange the plan, the audit log and the base branch with the team's remote.")
    .addHelpText('after', '\nNeeds "remote: origin" in SPEC.md.')
    .examples('sync');
  add(
    'merge-driver',
    'Merge PLAN.md by phase or AGENTS.md by entry. Git runs this; --install sets it up, as sync does.',
  )
    .addArgument(new Argument('[kind]').choices(['plan', 'log']))
    .argument('[files...]', "Git's %O %A %B")
    .option('--install', 'set the driver up in this clone')
    .examples('merge-driver --install');
}
