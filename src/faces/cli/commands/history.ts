// history and its subcommands, which read the history and manage its sessions.

import { type Command, Option } from 'commander';
import { Call } from '../../../core/call.js';
import { readTree } from '../../../core/history/read-tree.js';
import { emptyTree, type HistoryTree } from '../../../core/history/tree.js';
import type { Reply } from '../../../core/operation.js';
import type { Project } from '../../../core/project.js';
import { compareEntries, getHistory, listEntries } from '../../../features/history/get-history.js';
import { historyAsJson, historyAsMarkdown, historyInfo } from '../../../features/history/render.js';
import {
  continueSession,
  damageWarnings,
  listHistorySessions,
  newSession,
  openHistory,
  pruneSessions,
} from '../../../features/history/sessions.js';
import type { JsonObject } from '../../../model/json.js';
import { counted } from '../../../model/names.js';
import { Refusal } from '../../../model/refusal.js';
import type { CliCommand } from '../command.js';
import type { CliContext } from '../context.js';
import { formatOption, limitOption } from '../flags.js';
import { askLine, confirm } from '../terminal/input.js';
import { lines, oneLine, print, printWarnings } from '../terminal/output.js';
import { renderComparison, renderInfo, renderTree, renderTurns, sessionLine } from '../views/history.js';

export function addCommands(program: CliCommand): void {
  const history = program
    .add('history', 'Show the latest turns, or work with the history tree and its sessions.')
    .option('--session <id>', 'read this session instead of the current one')
    .addOption(new Option('--file <path>', 'read this JSONL file; needs no repository').conflicts('session'))
    .addOption(limitOption('how many turns or sessions to list (default: 50)'))
    .examples('history', 'history tree')
    .does((cli) => {
      const { file, session, limit } = cli.flags;
      if (file === undefined) return cli.run(getHistory, { session, limit }, renderTurns);
      return withTree(cli, (tree) => listEntries(tree, limit ?? 50), renderTurns);
    });
  history
    .add('tree', 'Draw the turns with their branches; the active one is starred.')
    .examples('history tree', 'history tree --file session.jsonl')
    .does((cli) =>
      withTree(
        cli,
        (tree) => listEntries(tree),
        (_, tree) => renderTree(tree),
      ),
    );
  history
    .add('info', "Show a session's id, turns, model, tokens and capsules.")
    .examples('history info')
    .does((cli) => withTree(cli, historyInfo, renderInfo));
  history
    .add(
      'compare <a> [b]',
      'Show the phases and files that differ between two turns or checkpoints; b is the head by default.',
    )
    .examples('history compare with-rest with-graphql')
    .does((cli, ...names) => withTree(cli, (tree, project) => compareEntries(tree, names, project), renderComparison));
  history
    .add('export', 'Print a whole session as Markdown or JSON.')
    .addOption(formatOption('md', 'json'))
    .examples('history export --format json > session.json')
    .does((cli) =>
      withTree(cli, historyAsJson, (json, tree) =>
        cli.flags.format === 'json' ? JSON.stringify(json, null, 2) : historyAsMarkdown(tree),
      ),
    );
  addSessionCommands(history);
}

function addSessionCommands(history: CliCommand): void {
  const refuseSource = (command: Command): void => {
    const { file, session } = history.opts();
    if (file !== undefined || (session !== undefined && command.name() !== 'continue'))
      command.error(`error: history ${command.name()} takes no ${file === undefined ? '--session' : '--file'}`);
  };
  const add = (usage: string, summary: string) => history.add(usage, summary).hook('preAction', refuseSource);
  add('list', 'List the last 50 sessions; the current one is starred.')
    .examples('history list')
    .does((cli) =>
      cli.run(
        listHistorySessions,
        { limit: history.opts().limit },
        ({ sessions }) => sessions.map(sessionLine).join('\n') || NO_SESSIONS,
      ),
    );
  add('new', 'Begin an empty session. The last hand-over note comes along.')
    .option('--model <name>', 'the model that will do the work')
    .examples('history new')
    .does((cli) =>
      cli.run(newSession, cli.flags, ({ session, previous }) =>
        lines(`Began history session ${session}.`, previous && `To return: phaseline history continue ${previous}`),
      ),
    );
  add('continue [id]', 'Make an earlier session the current one; without an id, pick from the last 50.')
    .examples('history continue 3fa9')
    .does(async (cli, id) => {
      const session = id ?? history.opts().session ?? (await pickSession(cli));
      if (session === undefined) return;
      await cli.run(continueSession, { session }, (now) => `Continuing history session ${now.session}.`);
    });
  add('prune', 'Delete old sessions, and offer to drop the saved work of old failed attempts.')
    .option('--older-than <age>', 'an age such as 12h, 30d or 2w, or a date', '30d')
    .option('-y, --yes', 'drop the saved attempts too, without asking')
    .option('--dry-run', 'only say what would go')
    .examples('history prune --older-than 30d')
    .does(pruneHistory);
}

/** The session that the options name. A file needs no project. */
async function openTree(cli: CliContext): Promise<{ tree: HistoryTree; project?: Project }> {
  const { file, session } = cli.command.optsWithGlobals<{ file?: string; session?: string }>();
  if (file !== undefined) return { tree: readTree(file) };
  const { project, caller } = await cli.open(true);
  const history = await openHistory(project, new Call('history', {}, caller));
  return { tree: history.tree(session) ?? emptyTree(history.session()), project };
}

/** Prints a reply that is made from the whole tree, and warns of the lines that could not be read. */
async function withTree<T extends JsonObject>(
  cli: CliContext,
  replyOf: (tree: HistoryTree, project?: Project) => T | Promise<T>,
  render: (reply: T, tree: HistoryTree) => string,
): Promise<void> {
  const { tree, project } = await openTree(cli);
  const [reply, warnings] = [await replyOf(tree, project), damageWarnings(tree)];
  cli.print(warnings.length > 0 ? { ...reply, warnings } : reply, (whole) => render(whole, tree));
  if (!cli.wantsJson) printWarnings(warnings);
}

const NO_SESSIONS = 'There is no history session yet.';

async function pickSession(cli: CliContext): Promise<string | undefined> {
  const { sessions } = await cli.quietly(listHistorySessions, {});
  if (sessions.length === 0) throw new Refusal('INVALID_ARGUMENT', NO_SESSIONS, 'The first change begins one.');
  if (!cli.wantsJson)
    print(sessions.map((session, at) => `${String(at + 1).padStart(2)} ${sessionLine(session)}`).join('\n'));
  if (!cli.canAsk) {
    const message = 'No session was named, and there is no terminal to ask on.';
    throw new Refusal('INVALID_ARGUMENT', message, 'Run: phaseline history continue <id>', {
      sessions: sessions.map(({ id }) => id),
    });
  }
  for (;;) {
    const answer = await askLine(`Continue which? (1-${sessions.length} or an id; Enter to cancel) `);
    if (!answer) return undefined;
    // One or two digits are a row's number, never the start of an id.
    if (!/^\d{1,2}$/.test(answer)) return answer;
    const picked = sessions[Number(answer) - 1];
    if (picked) return picked.id;
  }
}

function renderAttempts(verb: string, attempts: Reply<typeof pruneSessions>['kept_attempts']): string[] {
  const rows = attempts.map(
    ({ ref, commit, date }) => `  ${oneLine(`${commit.slice(0, 12)} ${date.slice(0, 10)} ${ref}`)}`,
  );
  return rows.length > 0 ? [`${verb} ${counted(rows.length, 'saved attempt')} of that age:`, ...rows] : [];
}

async function pruneHistory(cli: CliContext): Promise<void> {
  const { older_than, yes, dry_run } = cli.flags;
  const asking = cli.canAsk && !dry_run;
  const reply = await cli.run(pruneSessions, { older_than, drop_attempts: yes, dry_run }, (pruned) => {
    const { sessions, dropped_attempts, kept_attempts } = pruned;
    const deleted = `${dry_run ? 'Would delete' : 'Deleted'} ${counted(sessions.length, 'history session')}: ${sessions.join(', ')}`;
    return [
      sessions.length > 0 ? deleted : 'No history session to delete; the current one always stays.',
      ...renderAttempts(dry_run ? 'Would drop' : 'Dropped', dropped_attempts),
      ...renderAttempts('Found', kept_attempts),
      ...(kept_attempts.length > 0 && !asking ? ['They were kept. To drop them too, add --yes.'] : []),
    ].join('\n');
  });
  const only = reply?.kept_attempts.map(({ ref }) => ref) ?? [];
  if (!asking || only.length === 0) return;
  if (!(await confirm('They are the only copy of that work. Drop them? (y/N) '))) return print('They were kept.');
  await cli.run(pruneSessions, { older_than, drop_attempts: true, only }, ({ dropped_attempts }) => {
    return `Dropped ${counted(dropped_attempts.length, 'saved attempt')}.`;
  });
}
