import { type Command, Option } from 'commander';
import { formatOption, limitOption } from '../history/options.js';
import { examples } from './usage.js';

const reading = () => import('../history/reading.js');
const managing = () => import('../history/managing.js');

function addReading(history: Command): void {
  history
    .command('tree')
    .description('Draw the turns with their branches; the active one is starred.')
    .addHelpText('after', examples('history tree', 'history tree --file session.jsonl'))
    .action(async (_options, command: Command) => (await reading()).printTree(command));
  history
    .command('info')
    .description("Show a session's id, turns, model, tokens and capsules.")
    .addHelpText('after', examples('history info'))
    .action(async (_options, command: Command) => (await reading()).printInfo(command));
  history
    .command('compare <a> [b]')
    .description('Show the phases and files that differ between two turns or checkpoints; b is the head by default.')
    .addHelpText('after', examples('history compare with-rest with-graphql'))
    .action(async (a: string, b: string | undefined, _options, command: Command) =>
      (await reading()).printComparison(command, b === undefined ? [a] : [a, b]),
    );
  history
    .command('export')
    .description('Print a whole session as Markdown or JSON.')
    .addOption(formatOption('md', 'json'))
    .addHelpText('after', examples('history export --format json > session.json'))
    .action(async ({ format }, command: Command) => (await reading()).printExport(command, format));
}

function addManaging(history: Command): void {
  const add = (usage: string): Command =>
    history.command(usage).hook('preAction', (command) => {
      const { file, session } = history.opts();
      if (file !== undefined || (session !== undefined && command.name() !== 'continue'))
        command.error(`error: history ${command.name()} takes no ${file === undefined ? '--session' : '--file'}`);
    });
  add('list')
    .description('List the last 50 sessions; the current one is starred.')
    .addHelpText('after', examples('history list'))
    .action(async (_options, command: Command) => (await managing()).printSessions(command));
  add('new')
    .description('Begin an empty session. The last hand-over note comes along.')
    .option('--model <name>', 'the model that will do the work')
    .addHelpText('after', examples('history new'))
    .action(async ({ model }, command: Command) => (await managing()).beginSession(command, model));
  add('continue [id]')
    .description('Make an earlier session the current one; without an id, pick from the last 50.')
    .addHelpText('after', examples('history continue 3fa9'))
    .action(async (id: string | undefined, _options, command: Command) =>
      (await managing()).takeUpSession(command, id ?? history.opts().session),
    );
  add('prune')
    .description('Delete old sessions, and offer to drop the saved work of old failed attempts.')
    .option('--older-than <age>', 'an age such as 12h, 30d or 2w, or a date', '30d')
    .option('-y, --yes', 'drop the saved attempts too, without asking')
    .option('--dry-run', 'only say what would go')
    .addHelpText('after', examples('history prune --older-than 30d'))
    .action(async (options, command: Command) => (await managing()).pruneHistory(command, options));
}

export function addHistoryCommands(program: Command): void {
  const history = program
    .command('history')
    .description('Show the latest turns, or work with the history tree and its sessions.')
    .option('--session <id>', 'read this session instead of the current one')
    .addOption(new Option('--file <path>', 'read this JSONL file; needs no repository').conflicts('session'))
    .addOption(limitOption('how many turns or sessions to list (default: 50)'))
    .addHelpText('after', examples('history', 'history tree'))
    .action(async (_options, command: Command) => (await reading()).printTurns(command));
  addReading(history);
  addManaging(history);

  program
    .command('checkpoint <label>')
    .description('Name this point so that rewind can return to it, and leave a hand-over note.')
    .option('--capsule <text>', 'a note for whoever goes on from here')
    .option('--phase <id>', 'keep the note with this phase')
    .option('--model <name>', 'the model that did the work')
    .option('--tokens <count>', 'tokens used since the last checkpoint')
    .addHelpText('after', examples('checkpoint before-api --capsule "Schema is done; try REST first."'))
    .action(async (label: string, { phase, ...options }, command: Command) =>
      (await import('../history/turns.js')).makeCheckpoint(command, { label, phase_id: phase, ...options }),
    );
  program
    .command('rewind <to>')
    .description('Take plan and code to a turn or checkpoint, by a new commit. Nothing is lost.')
    .option('--dry-run', 'only say what would change')
    .addHelpText('after', examples('rewind before-api --dry-run'))
    .action(async (to: string, { dryRun }, command: Command) =>
      (await import('../history/turns.js')).rewindTo(command, { to, dry_run: dryRun }),
    );
}
