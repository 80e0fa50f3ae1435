// history and its subcommands, which read the history and manage its sessions.

import { type Command, Option } from 'commander';
import { Call } from '../../../core/call.js';
import type { SessionSummary } from '../../../core/history/history.js';
import { readTree } from '../../../core/history/read-tree.js';
import { emptyTree, type HistoryTree, type PhaseDifference } from '../../../core/history/tree.js';
import type { Reply } from '../../../core/operation.js';
import type { Project } from '../../../core/project.js';
import {
  type Comparison,
  compareEntries,
  type EntryRow,
  entryRow,
  getHistory,
  listEntries,
} from '../../../features/history/get-history.js';
import { historyAsJson, historyAsMarkdown, historyInfo, layOutTree } from '../../../features/history/render.js';
import * as stored from '../../../features/history/sessions.js';
import type { Json, JsonObject } from '../../../model/json.js';
import { counted, shortList } from '../../../model/names.js';
import { Refusal } from '../../../model/refusal.js';
import type { CliCommand } from '../command.js';
import type { CliContext } from '../context.js';
import { formatOption, wholeNumber } from '../flags.js';
import { askLine, confirm } from '../terminal/input.js';
import { bold, colour, indent, lines, oneLine, plain, print, printWarnings } from '../terminal/output.js';

export function addCommands(program: CliCommand): void {
  const history = program
    .add('history', 'Show the latest turns, or work with the history tree and its sessions.')
    .option('--session <id>', 'read this session instead of the current one')
    .addOption(new Option('--file <path>', 'read this JSONL file; needs no repository').conflicts('session'))
    .option('-n, --limit <count>', 'how many turns or sessions to list (default: 50)', wholeNumber(1))
    .examples('history', 'history tree')
    .does((cli) => {
      const { file, session, limit } = cli.flags;
      if (file === undefined) return cli.run(getHistory, { session, limit }, renderTurns);
      return withTree(cli, (tree) => listEntries(tree, limit ?? 50), renderTurns);
    });
  history
    .add('tree', 'Draw the turns with their branches; the active one is starred.')
    .examples('history tree', 'history tree --file session.jsonl')
    .does((cli) => withTree(cli, (tree) => listEntries(tree), renderTree));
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

  const refuseSource = (command: Command): void => {
    const { file, session } = history.opts();
    if (file !== undefined || (session !== undefined && command.name() !== 'continue'))
      command.error(`error: history ${command.name()} takes no ${file === undefined ? '--session' : '--file'}`);
  };
  const add = (usage: string, summary: string) => history.add(usage, summary).hook('preAction', refuseSource);
  add('list', 'List the last 50 sessions; the current one is starred.')
    .examples('history list')
    .does((cli) => cli.run(stored.listHistorySessions, { limit: history.opts().limit }, renderSessions));
  add('new', 'Begin an empty session. The last hand-over note comes along.')
    .option('--model <name>', 'the model that will do the work')
    .examples('history new')
    .does((cli) =>
      cli.run(stored.newSession, cli.flags, ({ session, previous }) =>
        lines(`Began history session ${session}.`, previous && `To return: phaseline history continue ${previous}`),
      ),
    );
  add('continue [id]', 'Make an earlier session the current one; without an id, pick from the last 50.')
    .examples('history continue 3fa9')
    .does(async (cli, id) => {
      const session = id ?? history.opts().session ?? (await pickSession(cli));
      if (session === undefined) return;
      await cli.run(stored.continueSession, { session }, (now) => `Continuing history session ${now.session}.`);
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
  const history = await stored.openHistory(project, new Call('history', {}, caller));
  return { tree: history.tree(session) ?? emptyTree(history.session()), project };
}

/** Prints a reply that is made from the whole tree, and warns of the lines that could not be read. */
async function withTree<T extends JsonObject>(
  cli: CliContext,
  replyOf: (tree: HistoryTree, project?: Project) => T | Promise<T>,
  render: (reply: T, tree: HistoryTree) => string,
): Promise<void> {
  const { tree, project } = await openTree(cli);
  const [reply, warnings] = [await replyOf(tree, project), stored.damageWarnings(tree)];
  cli.print(warnings.length > 0 ? { ...reply, warnings } : reply, (whole) => render(whole, tree));
  if (!cli.wantsJson) printWarnings(warnings);
}

const NO_SESSIONS = 'There is no history session yet.';

const renderSessions = ({ sessions }: Reply<typeof stored.listHistorySessions>): string =>
  lines(sessions.map(sessionLine)) || NO_SESSIONS;

async function pickSession(cli: CliContext): Promise<string | undefined> {
  const { sessions } = await cli.quietly(stored.listHistorySessions, {});
  if (sessions.length === 0) throw new Refusal('INVALID_ARGUMENT', NO_SESSIONS, 'The first change begins one.');
  if (!cli.wantsJson)
    print(sessions.map((session, at) => `${String(at + 1).padStart(2)} ${sessionLine(session)}`).join('\n'));
  if (!cli.canAsk) {
    const message = 'No session was named, and there is no terminal to ask on.';
    const details = { sessions: sessions.map(({ id }) => id) };
    throw new Refusal('INVALID_ARGUMENT', message, 'Run: phaseline history continue <id>', details);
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

function renderAttempts(verb: string, attempts: Reply<typeof stored.pruneSessions>['kept_attempts']): string[] {
  const rows = attempts.map(({ ref, commit, date }) => oneLine(`${commit.slice(0, 12)} ${date.slice(0, 10)} ${ref}`));
  return rows.length > 0 ? [`${verb} ${counted(rows.length, 'saved attempt')} of that age:`, ...rows.map(indent)] : [];
}

async function pruneHistory(cli: CliContext): Promise<void> {
  const { older_than, yes, dry_run } = cli.flags;
  const asking = cli.canAsk && !dry_run;
  const reply = await cli.run(stored.pruneSessions, { older_than, drop_attempts: yes, dry_run }, (pruned) => {
    const { sessions, dropped_attempts, kept_attempts } = pruned;
    const deleted = `${dry_run ? 'Would delete' : 'Deleted'} ${counted(sessions.length, 'history session')}: ${sessions.join(', ')}`;
    return lines(
      sessions.length > 0 ? deleted : 'No history session to delete; the current one always stays.',
      renderAttempts(dry_run ? 'Would drop' : 'Dropped', dropped_attempts),
      renderAttempts('Found', kept_attempts),
      kept_attempts.length > 0 && !asking && 'They were kept. To drop them too, add --yes.',
    );
  });
  const only = reply?.kept_attempts.map(({ ref }) => ref) ?? [];
  if (!asking || only.length === 0) return;
  if (!(await confirm('They are the only copy of that work. Drop them? (y/N) '))) return print('They were kept.');
  await cli.run(stored.pruneSessions, { older_than, drop_attempts: true, only }, ({ dropped_attempts }) => {
    return `Dropped ${counted(dropped_attempts.length, 'saved attempt')}.`;
  });
}

const NO_TURNS = 'No turns yet. Every change that phaseline makes adds one.';

function minuteOf(timestamp: string): string {
  const zoned = /^\d{4}-\d\d-\d\d[T ].*(Z|[+-]\d\d:?\d\d)$/.test(timestamp);
  const time = (zoned && new Date(timestamp).toJSON()) || timestamp;
  return oneLine(time).replace(/^(\d{4}-\d\d-\d\d)T(\d\d:\d\d).*Z$/, '$1 $2Z');
}

function turnLine({ id, label, timestamp, checkpoint, capsule, landed, abandoned }: EntryRow): string {
  const flags = [checkpoint && 'checkpoint', capsule && 'capsule'];
  const notes = [...flags, landed && `landed ${landed.slice(0, 12)}`, abandoned && `left ${abandoned}`].filter(Boolean);
  const name = checkpoint ? bold(label) : oneLine(label);
  const note = notes.length > 0 ? colour.cyan(`(${oneLine(notes.join(', '))})`) : '';
  return [colour.yellow(oneLine(id)), colour.dim(minuteOf(timestamp)), name, note].filter(Boolean).join('  ');
}

function renderTurns({ head, total, turns }: { head: string | null; total: number; turns: EntryRow[] }): string {
  const earlier = total - turns.length;
  const rows = turns.map((row) => `${row.id === head ? '*' : ' '} ${turnLine(row)}`);
  if (earlier > 0) rows.unshift(colour.dim(`  ${counted(earlier, 'earlier turn')}; phaseline history tree shows all`));
  return lines(rows) || NO_TURNS;
}

function renderTree(_: unknown, tree: HistoryTree): string {
  const rows = layOutTree(tree).map(({ entry: turn, lines: rails, current }) => {
    const mark = turn.id === tree.head ? colour.green(colour.bold('*')) : current ? '●' : '○';
    return `${rails}${mark} ${turnLine(entryRow(turn))}`;
  });
  return rows.join('\n') || NO_TURNS;
}

function renderInfo(info: ReturnType<typeof historyInfo>): string {
  const facts = {
    Session: info.session,
    Created: info.created ? minuteOf(info.created) : 'unknown',
    Turns: info.branches > 1 ? `${info.turns}, on ${info.branches} branches` : info.turns,
    Head: info.head ?? 'none',
    Refusals: info.refusals,
    Model: info.model ?? 'not given',
    Tokens: info.tokens || 'not given',
    Checkpoints: shortList(info.checkpoints, 20) || 'none',
    Capsules: info.capsules.length,
  };
  const capsules = info.capsules.map(({ label, phase, turn, text, active }) => {
    const about = [`turn ${turn}`, phase !== undefined && `phase ${phase}`, active && 'active'].filter(Boolean);
    return `\n${colour.bold(oneLine(label) || 'Capsule')} (${oneLine(about.join(', '))})\n${plain(text).trimEnd().replace(/^/gm, '  ')}`;
  });
  return lines(...Object.entries(facts).map(([name, value]) => `${name.padEnd(13)}${oneLine(value)}`), capsules);
}

function differenceOf({ id, a, b }: PhaseDifference): string {
  if (!a || !b) return `${id}: only in ${a ? 'A' : 'B'}`;
  const shown = (key: string, value: Json | undefined = null): string => {
    if (value === null) return 'none';
    return typeof value === 'string' ? value.slice(0, key === 'landed' ? 12 : 80) : JSON.stringify(value);
  };
  const changes = Object.keys({ ...a, ...b }).map((key) => `${key} ${shown(key, a[key])} → ${shown(key, b[key])}`);
  return `${id}: ${changes.join(', ')}`;
}

function renderComparison({ a, b, ancestor, only_a, only_b, phases, files }: Comparison): string {
  const section = (name: string, items: readonly string[]): string[] =>
    items.length === 0 ? [`${name}: the same`] : [`${name}:`, ...items.map((item) => `  ${oneLine(item)}`)];
  return [
    oneLine(`A: ${a.id} ${a.label} (${counted(only_a, 'turn')} of its own)`),
    oneLine(`B: ${b.id} ${b.label} (${counted(only_b, 'turn')} of its own)`),
    ancestor ? oneLine(`They part at ${ancestor.id} ${ancestor.label}`) : 'They have no turn in common.',
    ...section('Phases', phases.map(differenceOf)),
    ...(files ? section('Files', files) : ['Files: not known without the commits of both turns']),
  ].join('\n');
}

function sessionLine(session: SessionSummary & { current: boolean }): string {
  const { id, updated, turns, label = '', current } = session;
  const cells = [colour.yellow(id), colour.dim(minuteOf(updated)), counted(turns, 'turn').padStart(10), oneLine(label)];
  return `${current ? '*' : ' '} ${cells.join('  ')}`.trimEnd();
}
