import { commandAdder } from '../actions.js';
import type { CliCommand } from '../program.js';

function withItems(command: CliCommand): CliCommand {
  return command.requiredOption('-i, --input-file <file>', 'a JSON list of items; - for standard input');
}

function withTitle(command: CliCommand): CliCommand {
  return withItems(command)
    .option('--title <text>', "the session's title; default: the one in the file")
    .option('--description <text>', 'what the session is about');
}

export function addOboCommands(program: CliCommand): void {
  const obo = program
    .command('obo')
    .description('Go through findings one by one, in review sessions.')
    .option('-s, --session <session>', "the session's file name or id (default: the one that is open)")
    .option('-b, --base-dir <dir>', 'the same as --root')
    .examples('obo create --title "Security review" -i items.json', 'obo review')
    .on('option:base-dir', (dir: string) => program.setOptionValue('root', dir));

  const addAction = commandAdder(obo, () => import('../obo/actions.js'));
  const add = (usage: Parameters<typeof addAction>[0], description: string, example = ''): CliCommand =>
    addAction(usage, description).examples(`obo ${usage.split(' ')[0]} ${example}`.trimEnd());

  add('review', 'Decide on each item in turn: one key at a terminal, or one line each from a pipe.');
  add('sessions', 'List the sessions.', '--status active').option(
    '--status <status>',
    'active, paused, completed, cancelled or incomplete',
  );
  add('status', "Show a session's progress.");
  withTitle(add('create', 'Open a session, named by --session if given.', '--title "Security review" -i items.json'));
  withItems(add('merge', 'Add items to a session.', '-i more.json'));
  add('complete-session', 'Close a session whose items are all completed or skipped.');
  add('list', 'List the items, highest priority first.', '--status pending').option(
    '--status <status>',
    'only items with this status',
  );
  add('next', 'Show the next item.');
  add('show <id>', 'Show an item.', '3');
  add('complete <id> <resolution...>', 'Close an item that needs no branch.', '3 "Works as designed"');
  add('skip <id> [reason...]', 'Close an item without acting on it.', '3 "Duplicate of 1"');
  add('in-progress <id>', 'Mark the item under discussion.', '3');
  add('block <id> <blocker...>', 'Set an item aside.', '3 "Waiting for the API key"');
  add('approve <id> [status]', 'Record approved (the default), denied or unreviewed.', '3 approved --mode delayed')
    .option('--mode <mode>', 'immediate, or delayed, which defers the item')
    .option('--note <text>', 'a note for the agent and the audit log')
    .option('--lifecycle-status <status>', 'a status to set too, such as skipped');
  add('update <id> <field> <value>', 'Change one field of an item.', '3 urgency 5');
  withTitle(add('create-child', 'Open a nested session, and pause this one.', '--title "Which cache?" -i items.json'))
    .option('--child-session <name>', "the new session's name")
    .option('--parent-item-id <id>', 'the item that it comes from, which is blocked meanwhile');
  add('complete-child [resolution...]', 'Finish a nested session, and resume its parent.', '"Keep Redis"')
    .option('--child-session <name>', 'the nested session (default: --session, else the one that is open)')
    .option('--resolution <text>', 'what came of it');
}
