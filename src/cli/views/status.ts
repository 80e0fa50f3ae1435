import type { RunningRow } from '../../attempt/describe-phase.js';
import type { Queue } from '../../attempt/queue-view.js';
import type { PhaseRow, ProjectState } from '../../operations/plan/get-project-state.js';
import { paragraphs } from '../../plan/names.js';
import { STATUSES } from '../../plan/phase.js';
import { type Cell, section, table } from '../columns.js';
import { colour, oneLine, plain } from '../terminal.js';
import { duration, since } from '../time.js';
import { statusCell } from './statuses.js';
import { questionLines } from './talk.js';

const BAR = 24;

function heading({ name, base, counts, remote_seen }: ProjectState): string[] {
  const title = `${colour.bold(oneLine(name ?? 'Plan'))} ${colour.dim(`on ${oneLine(base)}`)}`;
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

function remark(row: PhaseRow, { available, running }: ProjectState): Cell {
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

function queueLines({ checking, behind, waiting }: Queue): string {
  const time = (seconds: number): string => duration(seconds * 1000);
  const lines = [
    checking && `checking ${checking.phases.join(', ')}: ${checking.command}, for ${time(checking.seconds)}`,
    behind && `${behind} has the team's turn`,
    waiting.length > 0 &&
      `waiting: ${waiting.map(({ phase_id, seconds }) => `${phase_id} (${time(seconds)})`).join(', ')}`,
  ];
  return lines.flatMap((line) => (line ? oneLine(line) : [])).join('\n');
}

function staleLines({ stale_requirements = [], more_stale }: ProjectState): string {
  const more = more_stale ? [`and ${more_stale} more; phaseline report lists them`] : [];
  return section(
    'Changed in SPEC.md since they landed, so stale',
    [...stale_requirements.map(oneLine), ...more].join('\n'),
  );
}

function heldLines({ held }: ProjectState): string {
  if (!held) return '';
  const lines = [
    ...held.changes.map(oneLine),
    ...(held.more ? [`and ${held.more} more`] : []),
    colour.dim('To look:   git diff HEAD -- SPEC.md PLAN.md'),
    colour.dim(`To accept: phaseline approve --rules --seen ${held.seen}`),
    colour.dim('To undo:   phaseline deny --rules'),
    colour.dim('Your own commit of it on the base accepts it too.'),
  ];
  return section('Loosened while an agent was at work, so not in force', lines.join('\n'));
}

/** With `height`, phases that do not fit are left out. */
export function renderState(state: ProjectState, status?: string, height = Number.POSITIVE_INFINITY): string {
  const { phases, running, capsule, next_cursor } = state;
  const attempts = running.map((row) => ['', ...runningRow(row)]);
  const foot = paragraphs(
    running.length > 0 && `${colour.bold('Running')}\n${table(attempts, [1, 2]).join('\n')}`,
    questionLines(state.questions, state.more_questions),
    heldLines(state),
    staleLines(state),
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
  const lines = table(rows, [2, 3]);
  if (shown.length < phases.length) lines.push(colour.dim('… and more'));
  else if (next_cursor) lines.push(colour.dim(`… and more: add --all, or --cursor ${next_cursor}`));
  if (phases.length === 0 && status) lines.push(`No phase is ${oneLine(status)}.`);
  return paragraphs(heading(state).join('\n'), lines.join('\n'), foot);
}
