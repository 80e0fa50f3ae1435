import { commandAdder } from '../actions.js';
import type { CliCommand } from '../program.js';
import { list, repeated } from '../usage.js';

function withFieldFlags(command: CliCommand): CliCommand {
  return command
    .option('--status <status>', 'pending, deferred, blocked or skipped')
    .option('--description <text>', 'what the phase is to do')
    .option('--depends-on <ids>', 'phases that must finish first (commas, or repeat)', list)
    .option('--parallel', 'run in its own worktree, beside others')
    .option('--no-parallel', 'run alone')
    .option('--file-scope <globs>', 'the files it will change (commas, or repeat)', list)
    .option('--verify <command>', "a check beside SPEC.md's (repeat for more)", repeated)
    .option('--require-approval', 'a person approves it before it starts')
    .option('--require-review', 'a person reviews it before it lands')
    .option('--covers <heading>', 'a heading of SPEC.md that it fulfils (repeat for more)', repeated)
    .option('--priority <level>', 'high, medium, low, or factors as in urgency=5,effort=2')
    .option('--category <name>', 'a label of your own')
    .option('--blocker <text>', 'what holds it up');
}

export function addPlanCommands(program: CliCommand): void {
  const add = commandAdder(program, () => import('../views/plan.js'));
  withFieldFlags(add('add <id> <name>', 'Add a phase to PLAN.md.')).examples(
    'add schema "Database schema"',
    `add api "REST API" --depends-on schema --parallel --file-scope 'src/{api,auth}/**'`,
  );
  withFieldFlags(add('update <id>', "Change a phase's fields or status.").option('--name <text>', 'a new name'))
    .description("Change a phase's fields. An empty value clears one. A new status parks a running phase.")
    .option('--no-require-approval', 'take that gate off, as only a person may')
    .option('--no-require-review', 'take that gate off, as only a person may')
    .option('--resolution <text>', "how it was settled, such as the answer to an agent's question")
    .option('--reason <text>', 'why, for the audit log')
    .examples(
      'update api --priority high',
      'update api --status blocked --reason "No API key yet"',
      `update api --depends-on ''`,
    );
  const revising = (...usage: Parameters<typeof add>): CliCommand =>
    add(...usage).option('--reason <text>', 'why, for the audit log');
  revising('split <id> <parts...>', 'Replace a phase by its parts, each given as ID or ID=NAME.').examples(
    'split api api-read "api-write=Write endpoints"',
    'split api api api-docs --reason "The docs can wait"',
  );
  revising('rename <id> <new-id>', 'Give a phase another id. Its links, heading and records follow.').examples(
    'rename api rest-api',
  );
  revising('move <id>', 'Move a phase in the list: before another, or to the end.')
    .option('--before <id>', 'the phase that is to come next')
    .examples('move docs --before api');
  revising('remove <id>', 'Take an open phase out of the plan.').examples('remove docs --reason "Not in this release"');
  add('archive', 'Move the finished phases and their briefs to a committed file.')
    .option('--dry-run', 'only say what would move')
    .examples('archive --dry-run', 'archive');
  add('validate', 'Check the three files, and list every problem.').examples('validate');
  add('restore', 'Bring back a broken or lost control file.')
    .description('Bring back the last good copy of a broken file, or the state that git checkout, stash or reset took.')
    .examples('restore');
}
