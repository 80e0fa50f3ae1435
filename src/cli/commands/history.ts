import { type Command, Option } from 'commander';
import { commandAdder } from '../actions.js';
import type { CliCommand } from '../program.js';
import { formatOption, limitOption } from '../usage.js';

const reading = () => import('../history/reading.js');

function addReading(history: CliCommand): void {
  const add = commandAdder(history, reading);
  add('tree', 'Draw the turns with their branches; the active one is starred.').examples(
    'history tree',
    'history tree --file session.jsonl',
  );
  add('info', "Show a session's id, turns, model, tokens and capsules.").examples('history info');
  add(
    'compare <a> [b]',
    'Show the phases and files that differ between two turns or checkpoints; b is the head by default.',
  ).examples('history compare with-rest with-graphql');
  add('export', 'Print a whole session as Markdown or JSON.')
    .addOption(formatOption('md', 'json'))
    .examples('history export --format json > session.json');
}

function addManaging(history: CliCommand): void {
  const addAction = commandAdder(history, () => import('../history/managing.js'));
  const refuseSource = (command: Command): void => {
    const { file, session } = history.opts();
    if (file !== undefined || (session !== undefined && command.name() !== 'continue'))
      command.error(`error: history ${command.name()} takes no ${file === undefined ? '--session' : '--file'}`);
  };
  const add: typeof addAction = (usage, summary) => addAction(usage, summary).hook('preAction', refuseSource);
  add('list', 'List the last 50 sessions; the current one is starred.').examples('history list');
  add('new', 'Begin an empty session. The last hand-over note comes along.')
    .option('--model <name>', 'the model that will do the work')
    .examples('history new');
  add('continue [id]', 'Make an earlier session the current one; without an id, pick from the last 50.').examples(
    'history continue 3fa9',
  );
  add('prune', 'Delete old sessions, and offer to drop the saved work of old failed attempts.')
    .option('--older-than <age>', 'an age such as 12h, 30d or 2w, or a date', '30d')
    .option('-y, --yes', 'drop the saved attempts too, without asking')
    .option('--dry-run', 'only say what would go')
    .examples('history prune --older-than 30d');
}

export function addHistoryCommands(program: CliCommand): void {
  const addHistory = commandAdder(program, reading);
  const history = addHistory('history', 'Show the latest turns, or work with the history tree and its sessions.')
    .option('--session <id>', 'read this session instead of the current one')
    .addOption(new Option('--file <path>', 'read this JSONL file; needs no repository').conflicts('session'))
    .addOption(limitOption('how many turns or sessions to list (default: 50)'))
    .examples('history', 'history tree');
  addReading(history);
  addManaging(history);

  const add = commandAdder(program, () => import('../history/turns.js'));
  add('checkpoint <label>', 'Name this point so that rewind can return to it, and leave a hand-over note.')
    .option('--capsule <text>', 'a note for whoever goes on from here')
    .option('--phase <id>', 'keep the note with this phase')
    .option('--model <name>', 'the model that did the work')
    .option('--tokens <count>', 'tokens used since the last checkpoint')
    .examples('checkpoint before-api --capsule "Schema is done; try REST first."');
  add('rewind <to>', 'Take plan and code to a turn or checkpoint, by a new commit. Nothing is lost.')
    .option('--dry-run', 'only say what would change')
    .examples('rewind before-api --dry-run');
  add('revert <id>', 'Undo one landed phase by a new commit, through the checks. Later work stays.')
    .option('--with-dependents', 'also undo the completed phases that depend on it')
    .option('--dry-run', 'only say what would change, and run no check')
    .examples('revert api --dry-run', 'revert schema --with-dependents');
}
