import { setTimeout as sleep } from 'node:timers/promises';
import { Option } from 'commander';
import { perform } from '../../../core/operation.js';
import { getProjectState, type PlanRow, type ProjectState } from '../../../features/plans/get-project-state.js';
import { LIMITS } from '../../../model/limits.js';
import { paragraphs } from '../../../model/names.js';
import { STATUSES } from '../../../model/phase.js';
import type { Refusal } from '../../../model/refusal.js';
import type { QueueStatus, RunningRow } from '../../../work/attempt/describe-phase.js';
import type { CliCommand } from '../command.js';
import type { CliContext } from '../context.js';
import { wholeNumber } from '../flags.js';
import { canRedraw } from '../terminal/live.js';
import { bold, type Cell, colour, duration, lines, oneLine, plain, section, since, table } from '../terminal/output.js';
import { questionLines, statusCell } from '../views/phase.js';
import { COMMAND_WORDING } from '../wording.js';

export function addCommands({ add }: CliCommand): void {
  add('status', 'Show the phases, what runs and the next step.')
    .option('--status <status>', 'list only phases with this status')
    .option('--limit <rows>', 'how many phases to list (default: 50)', wholeNumber(1))
    .addOption(new Option('--all', 'list every phase').conflicts('limit'))
    .option('--cursor <cursor>', 'go on from an earlier page')
    .option('-w, --watch', 'stay, and follow changes')
    .examples('status --watch', 'status --status failed --all')
    .does((cli) => {
      const { status, cursor, all, limit, watch } = cli.flags;
      const args = { status, cursor, limit: all ? LIMITS.phases : limit };
      return watch ? watchState(cli, args) : cli.run(getProjectState, args, (state) => renderState(state, status));
    });
}

const BAR = 24;

function heading({ name, base, counts, remote_seen }: ProjectState): string[] {
  const title = `${bold(name ?? 'Plan')} ${colour.dim(`on ${oneLine(base)}`)}`;
  if (counts.total === 0) return [title];
  const done = counts.completed + counts.skipped;
  const filled = Math.floor((BAR * done) / counts.total);
  const bar = colour.green('█'.repeat(filled)) + colour.dim('░'.repeat(BAR - filled));
  const parts = STATUSES.filter((status) => counts[status] > 0).map((status) =>
    statusCell(status).paint(`${counts[status]} ${status.replace('_', ' ')}`),
  );
  if (remote_seen)
    parts.push(colour.dim(`remote seen ${Date.parse(remote_seen) ? `${since(remote_seen)} ago` : remote_seen}`));
  return [`${title}  ${bar} ${done}/${counts.total} done`, parts.join(colour.dim(' · '))];
}

function remark(row: PlanRow, { available, running }: ProjectState): Cell {
  const say = (text: string, paint: (text: string) => string): Cell => ({ text: oneLine(text), paint });
  if (row.progress) return say(`review session, ${row.progress}`, colour.dim);
  if (row.locked) return say('needs unlocking', colour.red);
  if (row.approval === 'denied') return say('denied', colour.red);
  if (row.asks) return say('waits for an answer', colour.yellow);
  if (running.some(({ id }) => id === row.id)) return '';
  if (row.waits_for) return say(`waits for ${row.waits_for.join(', ')}`, colour.dim);
  if (row.approval === 'required') return say('needs approval', colour.yellow);
  return available.includes(row.id) ? say(row.parallel ? 'ready, parallel' : 'ready', colour.green) : '';
}

function runningRow(row: RunningRow): Cell[] {
  const { id, executor, machine, attempt, started_at, last_activity, state, pull_request } = row;
  const isBusy = state === 'verifying' || state === 'queued';
  const quiet = Date.now() - Date.parse(last_activity) > 15 * 60_000;
  return [
    { text: oneLine(id), paint: colour.bold },
    oneLine(machine ? `${executor} on ${machine}` : executor),
    { text: `attempt ${attempt}, for ${since(started_at)}`, paint: colour.dim },
    { text: isBusy ? '' : `idle ${since(last_activity)}`, paint: quiet ? colour.yellow : colour.dim },
    { text: oneLine(pull_request ?? state ?? ''), paint: state === 'checks failed' ? colour.red : colour.yellow },
  ];
}

function queueLines({ checking, behind, waiting }: QueueStatus): string {
  const time = (seconds: number): string => duration(seconds * 1000);
  const tickets = waiting.map(({ phase_id, seconds }) => `${phase_id} (${time(seconds)})`);
  return lines(
    checking && oneLine(`checking ${checking.phases.join(', ')}: ${checking.command}, for ${time(checking.seconds)}`),
    behind && oneLine(`${behind} holds the lease on the base`),
    tickets.length > 0 && oneLine(`waiting: ${tickets.join(', ')}`),
  );
}

function heldLines({ changes, more, seen }: NonNullable<ProjectState['held']>): string {
  return section(
    'Loosened while an agent was at work, so not in force',
    changes.map(oneLine),
    more && `and ${more} more`,
    colour.dim('To look:   git diff HEAD -- SPEC.md PLAN.md'),
    colour.dim(`To accept: phaseline approve --rules --seen ${seen}`),
    colour.dim('To undo:   phaseline deny --rules'),
    colour.dim('Your own commit of it on the base accepts it too.'),
  );
}

/** With `height`, phases that do not fit are left out. */
function renderState(state: ProjectState, status?: string, height = Number.POSITIVE_INFINITY): string {
  const { phases, running, capsule, next_cursor } = state;
  const attempts = running.map((row) => ['', ...runningRow(row)]);
  const moreStale = state.more_stale && `and ${state.more_stale} more; phaseline report lists them`;
  const foot = paragraphs(
    running.length > 0 && `${colour.bold('Running')}\n${table(attempts, [1, 2]).join('\n')}`,
    questionLines(state.questions, state.more_questions),
    state.held && heldLines(state.held),
    section('Changed in SPEC.md since they landed, so stale', state.stale_requirements?.map(oneLine), moreStale),
    state.queue && section('Merge queue', queueLines(state.queue)),
    capsule && section('Hand-over note', plain(capsule.text).trim().split('\n').slice(0, 6).join('\n')),
    `${colour.bold('Next:')} ${oneLine(state.next)}`,
  );
  const shown = phases.slice(0, Math.max(1, height - foot.split('\n').length - 6));
  const rows = shown.map((row) => [
    statusCell(row.status, row.locked),
    { text: oneLine(row.id), paint: colour.bold },
    oneLine(row.name),
    remark(row, state),
  ]);
  const list = table(rows, [2, 3]);
  if (shown.length < phases.length) list.push(colour.dim('… and more'));
  else if (next_cursor) list.push(colour.dim(`… and more: add --all, or --cursor ${next_cursor}`));
  if (phases.length === 0 && status) list.push(`No phase is ${oneLine(status)}.`);
  return paragraphs(heading(state).join('\n'), list.join('\n'), foot);
}

/** The alternate screen, with no cursor, and back. */
const ENTER = '\x1b[?1049h\x1b[?25l';
const LEAVE = '\x1b[?25h\x1b[?1049l';

function renderRefusal(refusal: Refusal): string {
  const { code, message, hint } = refusal.worded(COMMAND_WORDING);
  return `${colour.red(code)} ${plain(message)}\n${plain(hint)}`;
}

/** Repeats the status until Ctrl-C. A terminal is redrawn; a pipe gets the reply again whenever it changes. */
async function watchState(cli: CliContext, args: { status?: string }): Promise<void> {
  const { project, caller } = await cli.open(true);
  // With `patience`, the caller counts as long-lived, so a team's remote is fetched in the background.
  const watcher = { ...caller, patience: 45_000 };
  const { stdout } = process;
  const screen = canRedraw(stdout) && !cli.wantsJson;
  const stop = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stop.abort());
  stdout.once('error', () => stop.abort());
  let last = '';
  if (screen) stdout.write(ENTER);
  try {
    while (!stop.signal.aborted) {
      const outcome = await perform(getProjectState, args, () => project, watcher);
      // A plan that is broken may be mended in a moment; a wrong argument will not be.
      if (!outcome.ok && outcome.refusal.code === 'INVALID_ARGUMENT') throw outcome.refusal;
      const warnings = outcome.warnings.map((warning) => `${colour.yellow('warning:')} ${oneLine(warning)}`);
      // Warnings and the next step are prose, which may wrap.
      const height = screen ? (stdout.rows || 24) - 2 * warnings.length - 1 : undefined;
      const body = outcome.ok ? renderState(outcome.reply, args.status, height) : renderRefusal(outcome.refusal);
      const text = [body, ...warnings].join('\n');
      const current = screen ? `${stdout.columns} ${text}` : JSON.stringify(outcome.json);
      if (current !== last) {
        if (screen) stdout.write(`\x1b[H${text.replaceAll('\n', '\x1b[K\n')}\x1b[J`);
        else cli.print(outcome.json, () => `${text}\n\n`);
      }
      last = current;
      await sleep(500, undefined, { signal: stop.signal }).catch(() => {});
    }
  } finally {
    if (screen) stdout.write(LEAVE);
  }
}
