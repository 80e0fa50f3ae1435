import type { Command } from 'commander';
import { examples, list, repeated } from './usage.js';

const views = (): Promise<typeof import('../views/plan.js')> => import('../views/plan.js');

function withFieldFlags(command: Command): Command {
  return command
    .option('--status <status>', 'pending, deferred, blocked or skipped')
    .option('--description <text>', 'what the phase is to do')
    .option('--depends-on <ids>', 'phases that must finish first (commas, or repeat)', list)
    .option('--parallel', 'run in its own worktree, beside others')
    .option('--no-parallel', 'run alone')
    .option('--file-scope <globs>', 'the files it will change (commas, or repeat)', list)
    .option('--verify <command>', "a check beside SPEC.md's (repeat for more)", repeated)
    .option('--priority <level>', 'high, medium, low, or factors as in urgency=5,effort=2')
    .option('--category <name>', 'a label of your own')
    .option('--blocker <text>', 'what holds it up');
}

export function addPlanCommands(program: Command): void {
  withFieldFlags(program.command('add <id> <name>'))
    .description('Add a phase to PLAN.md.')
    .option('--require-approval', 'a person approves it before it starts')
    .option('--require-review', 'a person reviews it before it lands')
    .addHelpText(
      'after',
      examples(
        'add schema "Database schema"',
        `add api "REST API" --depends-on schema --parallel --file-scope 'src/{api,auth}/**'`,
      ),
    )
    .action(async (id: string, name: string, flags, command: Command) =>
      (await views()).runAdd(command, id, { ...flags, name }),
    );
  withFieldFlags(program.command('update <id>').option('--name <text>', 'a new name'))
    .summary("Change a phase's fields or status.")
    .description("Change a phase's fields. An empty value clears one. A new status parks a running phase.")
    .option('--reason <text>', 'why, for the audit log')
    .addHelpText(
      'after',
      examples(
        'update api --priority high',
        'update api --status blocked --reason "No API key yet"',
        `update api --depends-on ''`,
      ),
    )
    .action(async (id: string, flags, command: Command) => (await views()).runUpdate(command, id, flags));
  program
    .command('validate')
    .description('Check the three files, and list every problem.')
    .addHelpText('after', examples('validate'))
    .action(async (_options, command: Command) => (await views()).runValidate(command));
  program
    .command('restore')
    .summary('Bring back a broken or lost control file.')
    .description('Bring back the last good copy of a broken file, or the state that git checkout, stash or reset took.')
    .addHelpText('after', examples('restore'))
    .action(async (_options, command: Command) => (await views()).runRestore(command));
}
